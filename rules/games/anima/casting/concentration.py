"""Concentrating on a psychic power or a summoning ritual. It counts game time, in or out of a fight."""

from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.durations import HOUR, MINUTE
from tableside.rules.engine.entities import Character
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.combatant import Combatant, GameContext, GameState, get_combatant
from tableside.rules.games.anima.state import Concentration, TurnState
from tableside.rules.serialization import replace

RITUAL = "Ritual"
"""The name under which a summoner concentrates."""
BONUS_STEP = 10


def _count_actions(turn: TurnState) -> int:
    return turn.action_count + turn.defense_count


def find_concentration(combatant: Combatant) -> Concentration | None:
    """Return the concentration of `combatant`, unless an action of this turn has ended it."""
    concentration = combatant.state.concentration
    if concentration is None or combatant.status != "up":
        return None
    is_passive = concentration.power_name != RITUAL and combatant.profile["Passive concentration"]
    return concentration if is_passive or _count_actions(combatant.turn) <= concentration.action_count else None


def count_seconds(campaign: GameState, concentration: Concentration) -> int:
    return max(0, campaign.clock.seconds - concentration.start_seconds)


def list_thresholds(combatant: Combatant) -> list[int]:
    """Return the seconds after which each further `BONUS_STEP` applies."""
    turn_seconds = combatant.rulebook.settings.turn_seconds
    return sorted([turn_seconds, 3 * turn_seconds, 5 * turn_seconds, MINUTE, HOUR])


def compute_bonus(combatant: Combatant, seconds: int) -> int:
    step_count = sum(seconds >= threshold for threshold in list_thresholds(combatant))
    return BONUS_STEP * step_count * max(0, 100 + combatant.profile["Concentration %"]) // 100


def set_concentration(context: GameContext, character: Character, concentration: Concentration | None) -> None:
    state = context.campaign.get_state(character)
    if state.concentration != concentration:
        context.campaign.set_state(character, replace(state, concentration=concentration))


def start_concentrating(context: GameContext, character: Character, name: str, target: Character | None) -> None:
    """It takes the turn's action. After another action, the time counts from the next turn."""
    campaign = context.campaign
    has_acted = action_economy.get_turn_state(context, character).action_count > 0
    action_economy.spend_action(context, character)
    start_seconds = campaign.clock.seconds + context.rulebook.settings.turn_seconds * has_acted
    action_count = _count_actions(action_economy.get_turn_state(context, character))
    set_concentration(context, character, Concentration(name, target.id if target else "", start_seconds, action_count))
    text = " begins a ritual" if name == RITUAL else redact_text(character, f" concentrates on {name}", " concentrates")
    context.log.add_message(character, text, ".")


def end_concentration(context: GameContext, character: Character) -> None:
    if context.campaign.get_state(character).concentration:
        set_concentration(context, character, None)
        context.log.add_message(character, " stops concentrating.", origin="public")


def settle_concentration(context: GameContext, character: Character) -> None:
    """Call this before the turn's state is reset."""
    if concentration := find_concentration(get_combatant(context.campaign, character)):
        set_concentration(context, character, replace(concentration, action_count=0))
    else:
        end_concentration(context, character)
