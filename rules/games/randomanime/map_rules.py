"""RandomAnime on a map, and riders. Yards, reaches and the riders' numbers are house defaults."""

from collections.abc import Callable
from functools import partial

from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.map_rules import MapRules, Speed
from tableside.rules.games.randomanime import action_economy
from tableside.rules.games.randomanime.combatant import GameContext, GameState, get_combatant
from tableside.rules.games.randomanime.profile import Profile
from tableside.rules.games.randomanime.schema import Rules, Settings, Weapon
from tableside.rules.games.randomanime.state import State


def get_weapon_range(settings: Settings, weapon: Weapon | None, is_thrown: bool = False) -> int:
    if weapon and (is_thrown or weapon.kind == "ranged"):
        return weapon.range or settings.spell_range
    return settings.pole_reach if weapon and weapon.kind == "pole" else 1


class RandomAnimeMapRules(MapRules[Rules, State, Profile]):
    """One normal move is free, and each run is a Standard action."""

    unit = "yard"
    has_single_reach = False

    def get_speed(self, campaign: GameState, character: Character) -> Speed:
        stats = get_combatant(campaign, character).stats
        yards = stats.compute_movement().total
        return Speed(yards, 0 if stats.has_heavy_weapon else yards)

    def get_reach(self, campaign: GameState, character: Character) -> float:
        return get_weapon_range(campaign.rulebook.settings, get_combatant(campaign, character).stats.weapon)

    def find_restraint(self, campaign: GameState, character: Character) -> str:
        return action_economy.find_restraint(campaign, character)

    def can_pay_for_move(self, campaign: GameState, character: Character, reserved_actions: int) -> bool:
        state = campaign.get_state(character)
        return state.remaining_actions + state.extra_actions > reserved_actions

    def pay_for_move(self, context: GameContext, character: Character, action_count: int = 1) -> None:
        action_economy.spend_action(context, character, "S", action_count)
        context.log.add_message(character, " runs, as a Standard action.", origin="house")

    def ask_move_payment(self, context: GameContext, form: Form, character: Character) -> Callable[[], object]:
        return partial(self.pay_for_move, context, character, action_economy.ask_action_count(context, form, character))
