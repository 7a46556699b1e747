"""Scripted dice, and a term's distribution computed by enumerating every draw."""

from collections import defaultdict
from itertools import product

import pytest


def roll_with_faces(term, faces):
    """Return the value of `term` rolled with exactly `faces`."""
    remaining = list(faces)

    def draw(count, die):
        drawn, remaining[:count] = remaining[:count], []
        assert len(drawn) == count, f"{term} needs more dice than {faces}"
        assert all(face in die for face in drawn)
        return drawn

    value = term.roll_dice(draw)
    assert not remaining, f"{term} did not draw {remaining}"
    return value


def evaluate_faces(term, faces):
    """Return the total, outcome and margin of `term` rolled with exactly `faces`."""
    verdict = term.get_verdict(roll_with_faces(term, faces))
    return verdict.total, verdict.outcome, verdict.margin


class _DiceRequired(Exception):
    pass


def enumerate_rolls(term, max_draws):
    """Return each value's probability, and that of needing more than `max_draws` draws."""
    chances, truncated_chance = defaultdict(float), 0.0
    paths = [((), 1.0)]

    def draw(count, die):
        if (faces := next(script, None)) is None:
            raise _DiceRequired(count, die)
        return faces

    while paths:
        path, chance = paths.pop()
        script = iter(path)
        try:
            value = term.roll_dice(draw)
        except _DiceRequired as request:
            count, die = request.args
            if len(path) == max_draws:
                truncated_chance += chance
                continue
            path_chance = chance / len(die) ** count
            paths += [((*path, faces), path_chance) for faces in product(die, repeat=count)]
        else:
            chances[value] += chance
    return chances, truncated_chance


def assert_same_chances(actual, expected, tolerance=1e-9):
    for value in actual.keys() | expected.keys():
        assert abs(actual.get(value, 0) - expected.get(value, 0)) <= tolerance, value


def assert_rolls_match_chances(term, max_draws=2):
    """Truncated rolls may only increase a value's probability."""
    rolled, truncated_chance = enumerate_rolls(term, max_draws)
    chances = term.compute_chances()
    assert sum(chances.values()) == pytest.approx(1, abs=1e-9)
    assert_same_chances(chances, rolled, truncated_chance + 1e-12)
    for value, chance in rolled.items():
        assert chances.get(value, 0) >= chance - 1e-12, value


def assert_same_odds(actual, expected):
    assert_same_chances(actual.totals, expected.totals)
    assert_same_chances(actual.outcomes, expected.outcomes)
    assert actual.mean == pytest.approx(expected.mean, abs=1e-9)
