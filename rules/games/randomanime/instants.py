"""Instants that are paid for, and apply to their owner's next attack or check."""

from collections.abc import Callable

from tableside.rules.engine.entities import Character
from tableside.rules.games.randomanime.combatant import Combatant, CombatStats, GameContext, get_combatant
from tableside.rules.games.randomanime.schema import Gimmick
from tableside.rules.serialization import replace


def list_available_instants(stats: CombatStats) -> list[Gimmick]:
    """Return the Instants that can modify a roll and are unused this turn."""
    instants = stats.profile.list_gimmicks("I")
    return [instant for instant in instants if instant.name not in stats.roll_state.used_instants and not instant.frees]


def list_primed_instants(combatant: Combatant) -> list[Gimmick]:
    return list(filter(None, map(combatant.rulebook.gimmicks.get, combatant.state.primed_instants)))


def consume_primed_instants(
    context: GameContext, character: Character, is_applicable: Callable[[Gimmick], bool]
) -> tuple[Gimmick, ...]:
    state = context.campaign.get_state(character)
    if not state.primed_instants:
        return ()
    primed = list_primed_instants(get_combatant(context.campaign, character))
    consumed = {instant.name: instant for instant in primed if is_applicable(instant)}
    remaining = tuple(name for name in state.primed_instants if name not in consumed)
    context.campaign.set_state(character, replace(state, primed_instants=remaining))
    return tuple(consumed.values())
