"""Late Legends on a map: hexes of 1 m, and an action for each move."""

from collections.abc import Sequence

from tableside.rules.engine import effects
from tableside.rules.engine.entities import CHARACTERS, Character
from tableside.rules.engine.map_rules import MapRules, Speed
from tableside.rules.games.late_legends import action_economy
from tableside.rules.games.late_legends.combatant import get_combatant
from tableside.rules.games.late_legends.profile import Profile
from tableside.rules.games.late_legends.schema import Rules
from tableside.rules.games.late_legends.state import GameContext, GameState, State
from tableside.rules.tactical_map.model import Tile
lazy from tableside.rules.games.late_legends import auras


class LateLegendsMapRules(MapRules[Rules, State, Profile]):
    """A summon has its caster's speed and reach, and moves for its caster's action."""

    is_move_divisible = has_single_reach = False

    def get_controller(self, campaign: GameState, character: Character) -> Character:
        return campaign.get_entity(CHARACTERS, campaign.get_state(character).summoner_id) or character

    def get_speed(self, campaign: GameState, character: Character) -> Speed:
        stats = get_combatant(campaign, self.get_controller(campaign, character)).stats
        return Speed(paid=stats.compute_stat("movement").total)

    def get_reach(self, campaign: GameState, character: Character) -> float:
        return campaign.get_profile(self.get_controller(campaign, character)).grips[0].range

    def can_pay_for_move(self, campaign: GameState, character: Character, reserved_actions: int) -> bool:
        return campaign.get_state(self.get_controller(campaign, character)).actions > reserved_actions

    def pay_for_move(self, context: GameContext, character: Character) -> None:
        character = self.get_controller(context.campaign, character)
        action_economy.pay_cost(context, character, {"actions": 1}, "A move")
        context.campaign.mark_effects_used(get_combatant(context.campaign, character).stats.compute_stat("movement"))
        effects.spend_stacks(context, character, "movement")

    def on_tiles_left(self, context: GameContext, character: Character, tiles: Sequence[Tile]) -> None:
        auras.apply_move_auras(context, character, tiles)
