"""Losing and regaining Hearts."""

from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.events import DamageApplied
from tableside.rules.games.coins.combatant import get_combatant
from tableside.rules.games.coins.state import State


class HeartsLost(DamageApplied, frozen=True):
    def write_to(self, log):
        text = redact_text(self.character, f" loses {self.amount} of their Hearts", " is hurt")
        log.add_message(self.character, text, ".")


def change_hearts(campaign, character, delta):
    combatant = get_combatant(campaign, character)
    hearts = min(combatant.max_hearts, max(0, combatant.hearts + delta))
    campaign.set_state(character, State(combatant.max_hearts - hearts))


def apply_damage(context, character, amount):
    change_hearts(context.campaign, character, -amount)
    context.emit_event(HeartsLost(character, amount))
