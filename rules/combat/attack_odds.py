"""The exact odds of an attack, from the same steps that play runs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import msgspec

from tableside.rules.dice.term import Term
from tableside.rules.engine.prompts import AttackResolution, ChoiceRequest, Continuation, RollRequest
from tableside.rules.serialization import replace

TAKES_EFFECT = "takes effect"
"""The side effect of a hit whose target then fails the save against a step without damage."""
_NEGLIGIBLE_CHANCE = 1e-17


class AttackOdds(msgspec.Struct, frozen=True):
    hit_chance: float
    mean_damage: float
    drop_chance: float
    side_effect_chances: Mapping[str, float]
    damage_chances: Mapping[int, float]
    unit: str
    attack_count: int
    omitted_attack_count: int = 0


def _compute_chances(term: Term[Any]) -> Mapping[Any, float]:
    return term.compute_chances()


def compute_attack_odds(resolution: AttackResolution[Any]) -> AttackOdds:
    first_node = resolution.steps[0](resolution.initial_value) if resolution.steps else resolution.initial_value
    return compute_remaining_odds(resolution, 0, [(first_node, 1.0)])


def compute_remaining_odds(
    resolution: AttackResolution[Any], step_index: int, nodes: Sequence[tuple[Any, float]]
) -> AttackOdds:
    """Follow every path from `nodes`, the weighted positions within step `step_index`.

    Equal values are merged after each step, which keeps the number of paths small.
    """
    compute_chances = cache(_compute_chances)

    def accumulate_paths(node: Any, chance: float, totals: defaultdict[Any, float]) -> None:
        if not isinstance(node, Continuation):
            totals[node] += chance
            return
        request, resume = node.request, node.resume
        if isinstance(request, ChoiceRequest):
            accumulate_paths(resume(request.standing_answer), chance, totals)
            return
        term = request.term if isinstance(request, RollRequest) else request.contest
        for answer, answer_chance in compute_chances(term).items():
            if (path_chance := chance * answer_chance) > _NEGLIGIBLE_CHANCE:
                accumulate_paths(resume(answer), path_chance, totals)

    for next_step in (*resolution.steps[step_index + 1 :], None):
        values: defaultdict[Any, float] = defaultdict(float)
        for node, chance in nodes:
            accumulate_paths(node, chance, values)
        nodes = [(next_step(value) if next_step else value, chance) for value, chance in values.items()]
    return _summarize_outcomes(resolution, nodes)


def _summarize_outcomes(resolution: AttackResolution[Any], values: Sequence[tuple[Any, float]]) -> AttackOdds:
    hit_chance = drop_chance = 0.0
    side_effects: defaultdict[str, float] = defaultdict(float)
    damage: defaultdict[int, float] = defaultdict(float)
    for value, chance in values:
        outcome = resolution.get_outcome(value)
        hit_chance += chance * outcome.is_hit
        drop_chance += chance * outcome.drop_chance
        damage[outcome.damage] += chance
        for name in outcome.side_effects:
            side_effects[name] += chance
    return AttackOdds(
        hit_chance,
        sum(amount * chance for amount, chance in damage.items()),
        drop_chance,
        dict(sorted(side_effects.items())),
        dict(sorted(damage.items())),
        resolution.unit,
        resolution.attack_count,
        resolution.omitted_attack_count,
    )


def mix_chances[K](weighted: Iterable[tuple[float, Mapping[K, float]]]) -> dict[K, float]:
    mixed: defaultdict[K, float] = defaultdict(float)
    for weight, chances in weighted:
        for key, chance in chances.items():
            mixed[key] += weight * chance
    return dict(mixed)


def mix_attack_odds(weighted: Sequence[tuple[float, AttackOdds]]) -> AttackOdds:
    """Return the odds of an attack that has each of these odds with the given chance."""
    return replace(
        weighted[0][1],
        hit_chance=sum(weight * odds.hit_chance for weight, odds in weighted),
        mean_damage=sum(weight * odds.mean_damage for weight, odds in weighted),
        drop_chance=sum(weight * odds.drop_chance for weight, odds in weighted),
        side_effect_chances=mix_chances((weight, odds.side_effect_chances) for weight, odds in weighted),
        damage_chances=dict(sorted(mix_chances((weight, odds.damage_chances) for weight, odds in weighted).items())),
    )
