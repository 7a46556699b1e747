"""Applies modifiers to the distribution of one die, independently of the rest of its pool."""

from collections.abc import Sequence

import numpy as np

from tableside.rules.dice.computation_budget import ComputationBudget, build_too_large_error
from tableside.rules.dice.probability_mass import (
    IMPOSSIBLE,
    MAX_VALUE,
    ProbabilityMass,
    add_independent,
    build_mass,
    merge_cases,
    sum_geometric_chain,
)
from tableside.rules.dice.syntax_tree import Clamp, Compound, DiceModifier, DiceNode, Explode, Reroll, TriggeredModifier


def build_constant_mass(value: int) -> ProbabilityMass:
    return ProbabilityMass(value, np.ones(1))


class DieDistribution:
    """The distribution of a single die of the term `dice`."""

    def __init__(self, dice: DiceNode, budget: ComputationBudget) -> None:
        self.dice = dice
        self.budget = budget
        sides = len(dice.faces)
        self.initial = ProbabilityMass(dice.faces[0], np.zeros(sides) + 1 / sides)
        self._explosion_cache: dict[tuple[DiceModifier, ...], ProbabilityMass] = {}

    def split_by_trigger(
        self, die: ProbabilityMass, trigger: TriggeredModifier
    ) -> tuple[ProbabilityMass, ProbabilityMass]:
        """Return the parts of `die` that match and do not match `trigger`."""
        self.budget.charge_cost(20_000 + (10 + 2 * len(trigger.conditions)) * len(die.chances))
        hit = trigger.matches_face(die.list_values())
        return die.scale_by(hit).trim_zeros(), die.scale_by(~hit).trim_zeros()

    def apply_modifier(self, die: ProbabilityMass, modifier: Clamp | Reroll | Compound) -> ProbabilityMass:
        budget = self.budget
        if isinstance(modifier, Clamp):
            limits = modifier.apply(die.low), modifier.apply(die.low + len(die.chances) - 1)
            if max(map(abs, limits)) > MAX_VALUE >> 20:
                raise build_too_large_error()
            return build_mass(np.minimum(np.maximum(die.list_values(), limits[0]), limits[1]), die.chances, budget)
        hit, miss = self.split_by_trigger(die, modifier)
        if hit is IMPOSSIBLE:
            return die
        replacement = self.initial
        if not modifier.is_once:
            repeat_case, stop_case = (hit, miss) if die is replacement else self.split_by_trigger(replacement, modifier)
            if isinstance(modifier, Compound):
                return merge_cases(
                    [miss, add_independent(hit, sum_geometric_chain(repeat_case, stop_case, budget), budget)], budget
                )
            replacement = stop_case.scale_by(1 / stop_case.sum_chances())
        return merge_cases([miss, replacement.scale_by(hit.sum_chances())], budget)

    def compute_score(self, die: ProbabilityMass, modifiers: Sequence[DiceModifier]) -> ProbabilityMass:
        """Return the score of `die` plus its explosions. `modifiers` must contain no Select."""
        for index, modifier in enumerate(modifiers):
            if die is IMPOSSIBLE:
                return die
            if isinstance(modifier, Explode):
                later_modifiers = modifiers[index + 1 :]
                hit, miss = (self.compute_score(case, later_modifiers) for case in self.split_by_trigger(die, modifier))
                if hit is not IMPOSSIBLE:
                    hit = add_independent(hit, self._compute_explosion_mass(modifier, later_modifiers), self.budget)
                return merge_cases([miss, hit], self.budget)
            assert isinstance(modifier, Clamp | Reroll | Compound)
            die = self.apply_modifier(die, modifier)
        if self.dice.success is None or die is IMPOSSIBLE:
            return die
        return build_mass(self.dice.compute_score(die.list_values()), die.chances, self.budget)

    def _compute_explosion_mass(self, explode: Explode, later_modifiers: Sequence[DiceModifier]) -> ProbabilityMass:
        """Return the total score of the dice that one explosion adds."""
        key = (explode, *later_modifiers)
        if key not in self._explosion_cache:
            if explode.is_once:
                self._explosion_cache[key] = self.compute_score(self.initial, later_modifiers)
            else:
                repeat_case, stop_case = (
                    self.compute_score(case, later_modifiers) for case in self.split_by_trigger(self.initial, explode)
                )
                self._explosion_cache[key] = sum_geometric_chain(repeat_case, stop_case, self.budget)
        return self._explosion_cache[key]
