"""`BufferedDice` yields uniform, reproducible faces."""

from collections import Counter
from math import sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tableside.rules.simulation.buffered_dice import BufferedDice


@pytest.mark.parametrize("sides", [6, 10, 20, 100, 255, 256, 1000])
def test_faces_are_uniformly_distributed(sides):
    source, die, expected_count = BufferedDice(sides), range(1, sides + 1), 200
    face_counts = Counter(face for _ in range(sides * expected_count // 8) for face in source(8, die))
    chi_square = sum((face_counts[face] - expected_count) ** 2 / expected_count for face in die)
    assert set(face_counts) == set(die)
    assert chi_square == pytest.approx(sides - 1, abs=4 * sqrt(2 * (sides - 1)))


@given(st.lists(st.integers(0, 700), max_size=8), st.integers(0, 99))
def test_face_sequence_is_independent_of_request_sizes(counts, seed):
    source, d10 = BufferedDice(seed), range(1, 11)
    batches = [source(count, d10) for count in counts]
    assert [len(batch) for batch in batches] == counts
    assert [face for batch in batches for face in batch] == [*BufferedDice(seed)(sum(counts), d10)]


def test_interleaved_die_sizes_stay_in_range():
    source, fate = BufferedDice(1), range(-1, 2)
    for _ in range(100):
        assert max(source(3, range(1, 101))) <= 100
        assert max(source(3, range(1, 7))) <= 6
        assert set(source(3, fate)) <= set(fate)


def test_stream_is_unaffected_by_draws_from_another():
    alone, interleaved, d10 = BufferedDice(7), BufferedDice(7), range(1, 11)
    interleaved.stream_key = ("Orc", "attack")
    other_faces = interleaved(99, d10)
    alone.stream_key = interleaved.stream_key = ("Ann", "attack")
    assert alone(99, d10) == interleaved(99, d10) != other_faces
