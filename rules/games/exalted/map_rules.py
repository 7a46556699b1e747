"""Exalted on a map: half a run is free, and the whole run takes the turn. Reaches are house defaults."""

from tableside.rules.engine.entities import Character
from tableside.rules.engine.map_rules import MapRules, Speed
from tableside.rules.games.exalted import action_economy
from tableside.rules.games.exalted.combatant import CLINCHED, PRONE, GameContext, GameState, get_combatant
from tableside.rules.games.exalted.profile import Profile
from tableside.rules.games.exalted.schema import Rules, Weapon
from tableside.rules.games.exalted.state import State
from tableside.rules.serialization import replace

RANGE_BANDS = 3
SHAPING = "Shaping"
TILE_COVER = "50% cover"
CHARGE_YARDS = 5


def get_weapon_range(weapon: Weapon) -> int:
    return weapon.range * RANGE_BANDS or (2 if weapon.long else 1)


class ExaltedMapRules(MapRules[Rules, State, Profile]):
    unit = "yard"
    has_single_reach = repeats_paid_move = False

    def get_speed(self, campaign: GameState, character: Character) -> Speed:
        yards = get_combatant(campaign, character).stats.run_distance
        return Speed(yards // 2, yards - yards // 2)

    def get_reach(self, campaign: GameState, character: Character) -> float:
        return get_weapon_range(get_combatant(campaign, character).stats.weapon)

    def find_restraint(self, campaign: GameState, character: Character) -> str:
        return next(
            (each.label for each in campaign.list_effects(character) if each.label in (PRONE, CLINCHED, SHAPING)), ""
        )

    def can_pay_for_move(self, campaign: GameState, character: Character, reserved_actions: int) -> bool:
        return not (reserved_actions or campaign.get_state(character).turn.declared_actions)

    def pay_for_move(self, context: GameContext, character: Character) -> None:
        action_economy.require_undeclared(context, character, "A run")
        turn = action_economy.get_turn(context, character)
        action_economy.set_turn(context, character, replace(turn, declared_actions=1, used_actions=1))
        context.log.add_message(character, " gives the turn to running.", origin="public")
