"""Builds an `AttackResolution` for one attack on one or more targets, or for several attacks on one."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import zip_longest
from typing import Any, NamedTuple

from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import AttackOutcome, AttackResolution, Continuation, map_result
from tableside.rules.games.late_legends.attack import defense
from tableside.rules.games.late_legends.attack.defense import NO_DEFENSE, DefenseChoice
from tableside.rules.games.late_legends.attack.resolution import (
    AttackNode,
    AttackParameters,
    AttackState,
    HitResult,
    TargetedAttack,
    resolve_hit,
)
from tableside.rules.games.late_legends.combatant import Combatant, Health
from tableside.rules.games.late_legends.dice_terms import PERFECT_GRADE
from tableside.rules.serialization import replace

type TargetStates = Sequence[tuple[Character, AttackState]]


def _get_damage_unit(defender: Combatant) -> str:
    return "stacks" if defender.state.summoner_id else "damage"


def _is_dropped(defender: Combatant, new_health: Health) -> bool:
    return new_health.current <= 0 < defender.health.current


def _compute_outcome(parameters: AttackParameters, state: AttackState) -> AttackOutcome:
    hit = resolve_hit(parameters, state)
    is_dropped = _is_dropped(state.defender, hit.compute_defender_health(state.defender.health))
    flags = {
        "critical": state.critical_grade and not state.dodge_grade,
        "blocked": state.block_grade,
        "dodged": state.dodge_grade,
        "struck back": state.block_grade == PERFECT_GRADE,
    }
    side_effects = tuple(name for name, has_occurred in flags.items() if has_occurred)
    return AttackOutcome(not state.dodge_grade, hit.damage, is_dropped, side_effects)


def build_attack_resolution(
    parameters: AttackParameters, initial_states: TargetStates, later_attacks: Sequence[AttackParameters] = ()
) -> AttackResolution[AttackState]:
    """The steps are each target's defence, then one critical roll. The odds are for the first target."""
    (target, state), *secondary_targets = initial_states
    attack = TargetedAttack(parameters, target)

    def build_sequence() -> AttackResolution[Any]:
        if later_attacks:
            return _build_sequence_resolution([parameters, *later_attacks], target, state)
        return build_attack_resolution(parameters, initial_states[:1])

    steps: list[Callable[[AttackState], AttackNode]] = [attack.roll_defenses]
    for other, other_state in secondary_targets:
        steps += [partial(_roll_secondary_defense, TargetedAttack(parameters, other), other_state), _merge_secondary]
    return AttackResolution(
        target,
        state,
        [*steps, attack.roll_critical],
        partial(_compute_outcome, parameters),
        _get_damage_unit(state.defender),
        build_sequence if later_attacks or secondary_targets else None,
        1 + len(later_attacks),
    )


def _roll_secondary_defense(attack: TargetedAttack, initial_state: AttackState, primary: AttackState) -> AttackNode:
    return map_result(attack.roll_defenses(initial_state), lambda state: replace(primary, secondary_state=state))


def _merge_secondary(state: AttackState) -> AttackState:
    """Reduce `secondary_state` to a flag, so that the number of states does not grow with the target count."""
    assert state.secondary_state
    has_secondary_hit = state.has_secondary_hit or not state.secondary_state.dodge_grade
    return replace(state, secondary_state=None, has_secondary_hit=has_secondary_hit)


def list_final_states(step_states: Sequence[AttackState]) -> list[AttackState]:
    """Return each target's final state, given the value after each step of `build_attack_resolution`."""
    states = [step_states[0], *(state.secondary_state for state in step_states if state.secondary_state)]
    return [replace(state, critical_grade=step_states[-1].critical_grade) for state in states]


class _SequenceState(NamedTuple):
    attack_state: AttackState | None
    """The initial state of the next attack. None after the last, or once either side has dropped."""
    health: Health
    attacker_health: int
    """Health plus shield. Perfect blocks reduce it."""
    has_hit: bool = False
    damage: int = 0


type _SequenceNode = _SequenceState | Continuation[_SequenceState]
type _AttackResult = tuple[HitResult, bool, AttackState | None]


def _build_sequence_resolution(
    attacks: Sequence[AttackParameters], target: Character, initial_state: AttackState
) -> AttackResolution[_SequenceState]:
    defender, orders = initial_state.defender, target.standing_orders

    def predict_defense(combatant: Combatant, damage_type: str, reactions: int) -> DefenseChoice:
        default = defense.select_default_defense(combatant.stats, damage_type, reactions)
        roll_kind, on_failure = orders.get("defence.defence", ""), orders.get("defence.then")
        if roll_kind not in (NO_DEFENSE, *defense.list_affordable_rolls(damage_type, reactions)):
            roll_kind = default.roll_kind
        return DefenseChoice(roll_kind, default.retries_on_failure if on_failure is None else on_failure == "again")

    def accumulate_result(previous: _SequenceState, result: _AttackResult) -> _SequenceState:
        hit, is_hit, next_state = result
        health = hit.compute_defender_health(previous.health)
        attacker_health = previous.attacker_health - hit.reflected_damage.total
        if next_state is None or attacker_health <= 0 or _is_dropped(defender, health):
            next_state, attacker_health = None, 0
        return _SequenceState(
            next_state, health, attacker_health, previous.has_hit or is_hit, previous.damage + hit.damage
        )

    def build_step(
        parameters: AttackParameters, next_attack: AttackParameters | None
    ) -> Callable[[_SequenceState], _SequenceNode]:
        attack = TargetedAttack(parameters, target)

        def finish_attack(state: AttackState) -> _AttackResult:
            hit, next_state = resolve_hit(parameters, state), None
            if next_attack:
                choice = predict_defense(hit.defender, next_attack.damage_type, state.remaining_reactions)
                next_state = AttackState(hit.attacker, hit.defender, state.remaining_reactions, choice)
            return hit, not state.dodge_grade, next_state

        # Most sequence states differ only in health, which no roll reads, so they share one roll tree.
        @cache
        def build_roll_tree(state: AttackState) -> Any:
            return _chain_cached(
                attack.roll_defenses(state),
                lambda defended: _chain_cached(attack.roll_critical(defended), finish_attack),
            )

        def apply_attack(previous: _SequenceState) -> _SequenceNode:
            if previous.attack_state is None:
                return previous
            return map_result(build_roll_tree(previous.attack_state), partial(accumulate_result, previous))

        return apply_attack

    return AttackResolution(
        target,
        _SequenceState(initial_state, defender.health, sum(initial_state.attacker.health)),
        [build_step(*pair) for pair in zip_longest(attacks, attacks[1:])],
        lambda state: AttackOutcome(state.has_hit, state.damage, _is_dropped(defender, state.health)),
        _get_damage_unit(defender),
        attack_count=len(attacks),
    )


def _chain_cached(node: AttackNode, next_step: Callable[[AttackState], Any]) -> Any:
    """Like `map_result`, but each branch is computed only once."""
    if isinstance(node, Continuation):
        return Continuation(node.request, cache(lambda answer: _chain_cached(node.resume(answer), next_step)))
    return next_step(node)
