"""The rules of criticals, as pure functions that play and the odds share."""

from functools import lru_cache
from itertools import pairwise

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.games.anima.combatant import Combatant
from tableside.rules.games.anima.dice_terms.open_rolls import D100
from tableside.rules.games.anima.schema import Aim, BodyPart, Location, Rules

CRITICAL_HALVING_THRESHOLD = 200
SERIOUS_FAILURE_MARGIN, MAIMING_FAILURE_MARGIN, MORTAL_FAILURE_MARGIN = 51, 101, 151
"""The minimum margin of the failed PhR check for each row of the critical table after the first."""


def is_critical(loss: int, life_points: int, death_threshold: int) -> bool:
    """A `loss` that reaches `death_threshold` kills without a critical."""
    return loss > 0 and 2 * loss >= life_points and life_points - loss > death_threshold


def halves_criticals(combatant: Combatant) -> bool:
    return combatant.profile.has_damage_resistance and combatant.rulebook.settings.exxet_damage_resistance


def compute_critical_level(total: int, is_halved: bool = False) -> int:
    """Return `total` with the part above `CRITICAL_HALVING_THRESHOLD` halved. `is_halved` then halves all of it."""
    return min(total, (total + CRITICAL_HALVING_THRESHOLD) // 2) // (1 + is_halved)


def get_location(rulebook: Rules, face: int) -> Location:
    rows = (row for row in rulebook.locations.values() if face <= row.up_to)
    return min(rows, key=lambda row: row.up_to, default=Location(name="body"))


def is_lethal(failure_margin: int, part: BodyPart) -> bool:
    return failure_margin >= MAIMING_FAILURE_MARGIN and part in ("head", "heart")


def is_knockout(failure_margin: int, part: BodyPart) -> bool:
    return failure_margin >= MORTAL_FAILURE_MARGIN or (failure_margin >= SERIOUS_FAILURE_MARGIN and part == "head")


@lru_cache(64)
def compute_part_probabilities(rulebook: Rules, aim: Aim | None) -> tuple[tuple[BodyPart, float], ...]:
    if aim:
        return ((aim.part, 1.0),)
    upper_bounds = sorted({min(row.up_to, 100) for row in rulebook.locations.values() if row.up_to > 0} | {100})
    return tuple(
        (get_location(rulebook, upper_bound).part, (upper_bound - lower_bound) / 100)
        for lower_bound, upper_bound in pairwise([0, *upper_bounds])
    )


def compute_drop_probability(
    opponent: Combatant, aim: Aim | None, loss: int, life_points: int, level_bonus: int = 0
) -> float:
    """Return the probability that `opponent`, who has `life_points`, falls or dies from a wound of `loss`."""
    is_up = opponent.status == "up"
    if life_points - loss <= opponent.death_threshold or (is_up and loss > life_points):
        return 1.0
    if not (is_up and is_critical(loss, life_points, opponent.death_threshold)):
        return 0.0
    resistance = opponent.stats.compute_resistance("PhR").total
    return compute_incapacitation_probability(
        resistance, compute_part_probabilities(opponent.rulebook, aim), loss + level_bonus, halves_criticals(opponent)
    )


@lru_cache(RULE_CACHE_SIZE)
def compute_incapacitation_probability(
    resistance: int, parts: tuple[tuple[BodyPart, float], ...], loss: int, is_halved: bool = False
) -> float:
    """Return the probability that a critical kills or knocks out, without enumerating its three d100 rolls."""
    margins = [compute_critical_level(loss + face, is_halved) - resistance for face in D100]
    total_probability = previous_probability = 0.0
    for threshold in (SERIOUS_FAILURE_MARGIN, MAIMING_FAILURE_MARGIN, MORTAL_FAILURE_MARGIN):
        part_probability = sum(
            probability for part, probability in parts if is_lethal(threshold, part) or is_knockout(threshold, part)
        )
        # Count the PhR faces that fail by at least `threshold`. A natural 100 never fails.
        face_count = sum([min(margin - threshold, 99) for margin in margins if margin > threshold])
        total_probability += (part_probability - previous_probability) * face_count / 10_000
        previous_probability = part_probability
    return total_probability
