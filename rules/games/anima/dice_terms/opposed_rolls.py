"""One open roll against another: a contest of abilities, and an attack against a defence."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

import msgspec
lazy import numpy as np

from tableside.rules.dice.opposed_roll import OPPOSED_OUTCOMES, MarginRoll, OpposedRoll, classify_margin
from tableside.rules.dice.term import Verdict
from tableside.rules.games.anima.dice_terms.open_rolls import AbilityCheck, AbilityResult
from tableside.rules.serialization import replace


class Exchange(msgspec.Struct, frozen=True):
    """The result of an attack roll against a defence roll."""

    margin: int
    fumble_level: int = 0
    """The level of the attacker's fumble, which is a miss with a margin of 0."""
    kind: Literal["", "short", "breach"] = ""
    """With "short" it did not reach its range. "breach" broke a shield, and its margin is against a defence of 0."""


def _compute_margin_probabilities(
    first_probabilities: Sequence[tuple[int, float]], second_probabilities: Sequence[tuple[int, float]]
) -> dict[int, float]:
    """Return the probability of each difference of two totals, by convolution: there are over a million pairs."""
    if not first_probabilities:
        return {}
    (first_totals, first_weights), (second_totals, second_weights) = (
        map(np.array, zip(*side, strict=True)) for side in (first_probabilities, second_probabilities)
    )
    margins = np.convolve(
        np.bincount(first_totals - first_totals.min(), first_weights),
        np.bincount(second_totals.max() - second_totals, second_weights),
    )
    min_margin = int(first_totals.min() - second_totals.max())
    return {margin: probability for margin, probability in enumerate(margins.tolist(), min_margin) if probability}


class OpposedAbilities(MarginRoll, frozen=True):
    """Two `AbilityCheck` rolls. Its value is the first total minus the second."""

    def combine_values(self, first: AbilityResult, second: AbilityResult) -> int:
        return first.total - second.total

    def compute_chances_given(self, first_chances: Mapping[AbilityResult, float]) -> Mapping[int, float]:
        return _compute_margin_probabilities(
            [(first.total, probability) for first, probability in first_chances.items()],
            [(second.total, probability) for second, probability in self.second.compute_chances().items()],
        )


class CombatCheck(AbilityCheck, frozen=True):
    """Either roll of an `OpposedAttack`. A negative total counts as 0."""

    def get_verdict(self, value: AbilityResult) -> Verdict:
        verdict = super().get_verdict(value)
        if value.total == _get_combat_total(value):
            return verdict
        return replace(verdict, total_text=f"{verdict.total_text or value.total}, which counts as 0")


def _get_combat_total(roll_result: AbilityResult) -> int:
    return max(0, roll_result.total)


class OpposedAttack(OpposedRoll[Exchange], frozen=True):
    """An Attack check against a Block or Dodge, which is not rolled if the attack fumbles."""

    def find_early_result(self, first: AbilityResult) -> Exchange | None:
        return Exchange(0, first.fumble_level) if first.fumble_level else None

    def combine_values(self, first: AbilityResult, second: AbilityResult) -> Exchange:
        return Exchange(_get_combat_total(first) - _get_combat_total(second))

    def compute_chances_given(self, first_chances: Mapping[AbilityResult, float]) -> Mapping[Exchange, float]:
        probabilities: dict[Exchange, float] = {}
        attacks = []
        for first, probability in first_chances.items():
            if (fumble := self.find_early_result(first)) is None:
                attacks.append((_get_combat_total(first), probability))
            else:
                probabilities[fumble] = probability
        for margin, probability in self._compute_margins(attacks).items():
            probabilities[Exchange(margin)] = probability
        return probabilities

    def _compute_margins(self, attacks: Sequence[tuple[int, float]]) -> dict[int, float]:
        defenses = [
            (_get_combat_total(roll), probability) for roll, probability in self.second.compute_chances().items()
        ]
        return _compute_margin_probabilities(attacks, defenses)

    def build_hit_probability_function(self) -> Callable[[int], float]:
        """Return a function from an additional attack bonus to the probability of a hit."""
        rolls = self.first.compute_chances().items()
        margins = self._compute_margins(
            [(roll.total, probability) for roll, probability in rolls if not roll.fumble_level]
        )
        base_probability = sum([probability for margin, probability in margins.items() if margin > 0])
        return lambda bonus: base_probability + sum([margins.get(-deficit, 0) for deficit in range(bonus)])

    def get_verdict(self, value: Exchange) -> Verdict:
        outcome = "fumble" if value.fumble_level else classify_margin(value.margin)
        return Verdict(value.margin, outcome, value.margin)

    def list_outcomes(self) -> Sequence[str]:
        return ("fumble", *OPPOSED_OUTCOMES)
