"""Several attacks on one target as a single resolution, for the odds."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from tableside.rules.engine.prompts import AttackOutcome, AttackResolution, Continuation, map_result
from tableside.rules.games.anomaly.attack.choices import EXTRA_ATTACK_COST, DefenseChoices
from tableside.rules.games.anomaly.attack.resolution import AttackParameters, HitResult
from tableside.rules.games.anomaly.combatant import AIMING, Combatant
from tableside.rules.games.anomaly.damage import PanicOutcome, build_panic_effect, resolve_panic


class _SequenceState(NamedTuple):
    parameters: AttackParameters | None
    """None once the target has dropped or the attacker has no Stamina."""
    result: HitResult = HitResult()
    previous_outcome: AttackOutcome = AttackOutcome(False)
    """The combined outcome of the earlier attacks."""


type _SequenceNode = _SequenceState | Continuation[_SequenceState]


def _build_next_attack(first_attack: AttackParameters, attacker: Combatant, defender: Combatant) -> AttackParameters:
    """Return the next attack, assuming that both sides keep the choices of `first_attack`."""
    attack, defense = first_attack.attack.copy_for_next_attack(), first_attack.defense.copy_for_next_attack()
    attacker = attacker.with_cost_paid(EXTRA_ATTACK_COST)
    if first_attack.is_ranged:
        attacker = attacker.without_effect(AIMING)
    if defender.is_helpless:
        defense = DefenseChoices(defense.character, defense.weapon)
    elif defense.name:
        defense, cost = defense.compute_next_defense(defender)
        defender = defender.with_state(defender.state.record_defense()).with_cost_paid(cost)
    return AttackParameters(attack, attacker, defense, defender)


def _run_step(step: Callable[[AttackParameters, HitResult], object], state: _SequenceState) -> _SequenceNode:
    parameters, result, previous_outcome = state
    if parameters is None:
        return state
    return map_result(step(parameters, result), lambda value: _SequenceState(parameters, value, previous_outcome))


def _combine_outcomes(state: _SequenceState) -> AttackOutcome:
    parameters, result, previous = state
    if parameters is None:
        return previous
    current = parameters.build_outcome(result)
    side_effects = tuple(sorted({*previous.side_effects, *current.side_effects}))
    is_hit = previous.is_hit or current.is_hit
    return AttackOutcome(is_hit, previous.damage + current.damage, current.drop_chance, side_effects)


def build_attack_sequence(first_attack: AttackParameters, attack_count: int) -> AttackResolution[_SequenceState]:
    """Return `attack_count` attacks, each against the defender that results from the previous one."""
    build_next_attack = cache(partial(_build_next_attack, first_attack))
    target = first_attack.defense.character

    def advance_to_next_attack(state: _SequenceState) -> _SequenceNode:
        outcome = _combine_outcomes(state)
        if state.parameters is None or outcome.drop_chance:
            return _SequenceState(None, previous_outcome=outcome)
        attacker, defender, _ = state.parameters.compute_resulting_combatants(state.result)
        if attacker.pool_values["stamina"] <= 0:
            return _SequenceState(None, previous_outcome=outcome)

        @cache
        def continue_after_panic(panic: PanicOutcome) -> _SequenceState:
            after = defender if panic == "calm" else defender.with_effect(build_panic_effect(defender, panic))
            return _SequenceState(build_next_attack(attacker, after), previous_outcome=outcome)

        return map_result(resolve_panic(target, state.parameters.defender, defender), continue_after_panic)

    steps: list[Callable[[_SequenceState], _SequenceNode]] = [
        partial(_run_step, AttackParameters.resolve_hit),
        partial(_run_step, AttackParameters.resolve_damage),
        advance_to_next_attack,
    ]
    return AttackResolution(
        target, _SequenceState(first_attack), (steps * attack_count)[:-1], _combine_outcomes, attack_count=attack_count
    )
