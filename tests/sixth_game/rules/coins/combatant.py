"""A character's current numbers. The profile is the sheet itself."""

from tableside.rules.engine.combatant import BaseCombatant
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.games.coins.dice_terms import Brawl
from tableside.rules.modifiers import Modifier, sum_modifiers


class Combatant(BaseCombatant):
    def compute_fields(self):
        self.max_hearts = self.profile["hearts"]
        self.hearts = max(0, self.max_hearts - self.state.lost_hearts)


get_combatant = Combatant.from_campaign


def build_brawl_request(campaign, character, modifier):
    combatant = get_combatant(campaign, character)
    might = Modifier("Might", combatant.profile["might"])
    total = sum_modifiers(might, *combatant.list_effect_modifiers("might"), modifier)
    return RollRequest(character, "brawl", Brawl(total.total), total)
