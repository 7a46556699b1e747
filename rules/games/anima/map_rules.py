"""Anima on a map: a quarter of the Movement is free, and the rest is an active action."""

from tableside.rules.engine.entities import Character
from tableside.rules.engine.map_rules import MapRules, Speed
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.combatant import GameContext, GameState, get_combatant
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import Rules
from tableside.rules.games.anima.state import State

METRES_PER_FOOT = 0.3048
CHARGE_METRES = 4
PROJECTION_RANGES = {
    "spell": {"15ft": 40, "80ft": 80, "300ft": 120, "800ft": 140, "1500ft": 180, "3000ft": 240, "3mi": 280},
    "psychic": {"15ft": 40, "60ft": 80, "300ft": 120, "800ft": 140, "1500ft": 180, "1mi": 240, "10mi": 280},
}
"""The difficulty that the Projection must beat for each distance."""

_FEET_PER_UNIT = {"ft": 1, "mi": 5280}
_IMMOBILIZED = "Fully immobilised"


def get_projection_difficulty(power_kind: str, metres: float) -> int:
    """Return 0 for a kind of power whose range is not rolled for."""
    difficulty = 0
    for name, difficulty in PROJECTION_RANGES.get(power_kind, {}).items():
        if metres <= int(name[:-2]) * _FEET_PER_UNIT[name[-2:]] * METRES_PER_FOOT:
            return difficulty
    return difficulty


class AnimaMapRules(MapRules[Rules, State, Profile]):
    default_scale = 2
    has_single_reach = repeats_paid_move = False

    def get_speed(self, campaign: GameState, character: Character) -> Speed:
        metres = campaign.get_profile(character).feet_per_turn * METRES_PER_FOOT
        return Speed(metres / 4, metres * 3 / 4)

    def get_reach(self, campaign: GameState, character: Character) -> float:
        return get_combatant(campaign, character).held_equipment.main.weapon.range or 1

    def find_restraint(self, campaign: GameState, character: Character) -> str:
        return _IMMOBILIZED if campaign.find_effect(character, _IMMOBILIZED) else ""

    def can_pay_for_move(self, campaign: GameState, character: Character, reserved_actions: int) -> bool:
        combatant = get_combatant(campaign, character)
        return not combatant.turn.halt_reason and action_economy.count_remaining_actions(combatant) > reserved_actions

    def pay_for_move(self, context: GameContext, character: Character) -> None:
        action_economy.spend_action(context, character)
        context.log.add_message(character, " makes a full move, as an active action.", origin="public")
