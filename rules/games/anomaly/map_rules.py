"""Anomaly on a map: an action for each Move, and cover that depends on the Profile."""

from collections.abc import Callable
from functools import partial

from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.map_rules import MapRules, Speed
from tableside.rules.games.anomaly import action_economy
from tableside.rules.games.anomaly.combatant import Cover, GameContext, GameState, get_combatant
from tableside.rules.games.anomaly.profile import Profile
from tableside.rules.games.anomaly.roll_modifiers import compute_move_distance
from tableside.rules.games.anomaly.schema import Feat, Rules, Weapon
from tableside.rules.games.anomaly.state import State
from tableside.rules.serialization import replace
lazy from tableside.rules.engine.battlefield import has_cover

_TILE_COVER_RATING = -1
"""A cover tile half hides a Normal body."""


def get_weapon_range(weapon: Weapon) -> int:
    """Beyond its range, a shot takes a penalty up to twice as far."""
    return 2 * weapon.range or 1


def get_shot_cover(campaign: GameState, attacker: Character, target: Character) -> Cover:
    """Return the cover that `target` has taken, or else that of the map."""
    defender = get_combatant(campaign, target)
    if defender.cover == "none" and campaign.battle_map and has_cover(campaign, attacker, target):
        return defender.get_cover(_TILE_COVER_RATING)
    return defender.cover


class AnomalyMapRules(MapRules[Rules, State, Profile]):
    default_grid = "square"
    is_move_divisible = has_single_reach = False

    def get_speed(self, campaign: GameState, character: Character) -> Speed:
        return Speed(paid=compute_move_distance(get_combatant(campaign, character).stats).total)

    def get_reach(self, campaign: GameState, character: Character) -> float:
        return get_weapon_range(get_combatant(campaign, character).stats.weapon)

    def find_restraint(self, campaign: GameState, character: Character) -> str:
        return action_economy.find_restraint(campaign, character)

    def can_pay_for_move(self, campaign: GameState, character: Character, reserved_actions: int) -> bool:
        return get_combatant(campaign, character).remaining_actions > reserved_actions

    def pay_for_move(self, context: GameContext, character: Character, feat: Feat | None = None) -> None:
        action_economy.resolve_action(
            context, action_economy.ActionDeclaration(character, action_economy.end_aim, feat)
        )

    def ask_move_payment(self, context: GameContext, form: Form, character: Character) -> Callable[[], object]:
        feat = action_economy.ask_free_action_feat(context, form, character, "move", None)
        return partial(self.pay_for_move, context, character, feat)

    def on_moved(self, context: GameContext, character: Character) -> None:
        if (state := context.campaign.get_state(character)).cover_rating is not None:
            context.campaign.set_state(character, replace(state, cover_rating=None))
