"""An attack that must beat its range, or that breaks a shield if the shield stops it."""

from collections import defaultdict
from collections.abc import Mapping

from tableside.rules.games.anima.dice_terms.open_rolls import AbilityResult
from tableside.rules.games.anima.dice_terms.opposed_rolls import Exchange, OpposedAttack

_FALLS_SHORT = Exchange(0, kind="short")


class LimitedAttack(OpposedAttack, frozen=True):
    range_difficulty: int = 0
    """The total that the attack must beat, or 0."""
    breaks_shield: bool = False

    def find_early_result(self, first: AbilityResult) -> Exchange | None:
        is_short = self.range_difficulty and first.total <= self.range_difficulty
        return super().find_early_result(first) or (_FALLS_SHORT if is_short else None)

    def combine_values(self, first: AbilityResult, second: AbilityResult) -> Exchange:
        exchange = super().combine_values(first, second)
        return Exchange(max(0, first.total), kind="breach") if self.breaks_shield and exchange.margin <= 0 else exchange

    def compute_chances_given(self, first_chances: Mapping[AbilityResult, float]) -> Mapping[Exchange, float]:
        probabilities: defaultdict[Exchange, float] = defaultdict(float)
        defended = {}
        for first, probability in first_chances.items():
            if early_result := self.find_early_result(first):
                probabilities[early_result] += probability
            else:
                defended[first] = probability
        for exchange, probability in super().compute_chances_given(defended).items():
            if exchange.margin > 0 or not self.breaks_shield:
                probabilities[exchange] += probability
        if self.breaks_shield:
            defenses = sorted((max(0, roll.total), chance) for roll, chance in self.second.compute_chances().items())
            stop_chance = 0.0
            for first in sorted(defended, key=lambda roll: -roll.total):
                while defenses and defenses[-1][0] >= first.total:
                    stop_chance += defenses.pop()[1]
                probabilities[Exchange(max(0, first.total), kind="breach")] += defended[first] * stop_chance
        return {exchange: probability for exchange, probability in probabilities.items() if probability}
