import pytest
from hypothesis import given
from hypothesis import strategies as st

from tableside.rules.games.randomanime.health import Health, Injury


@pytest.mark.parametrize(
    ("before", "injury", "expected", "status"),
    [
        pytest.param((4, 0, 0, 0), Injury(damage=9), (0, 2, 0, 1), "down", id="18"),
        pytest.param((0, 2, 0, 1), Injury(damage=1), (0, 3, 0, 0), "down", id="19"),
        pytest.param((0, 3, 0, 0), Injury(damage=4), (0, 5, 0, 0), "dead", id="20"),
        pytest.param((20, 2, 0, 0), Injury(temporary_wounds=4), (20, 2, 3, 0), "down", id="21"),
        pytest.param((20, 2, 3, 0), Injury(wounds=2), (20, 4, 1, 0), "down", id="22a"),
        pytest.param((20, 4, 1, 0), Injury(wounds=1), (20, 5, 0, 0), "dead", id="22b"),
        pytest.param((20, 2, 3, 0), Injury(damage=3), (20, 3, 2, 1), "down", id="23a"),
        pytest.param((20, 3, 2, 1), Injury(damage=3), (20, 5, 0, 0), "dead", id="23b"),
        pytest.param((0, 2, 3, 0), Injury(damage=4), (0, 4, 1, 0), "down", id="24"),
        pytest.param((25, 0, 0, 0), Injury(wounds=5), (25, 5, 0, 0), "dead", id="Wounds kill at full HP"),
    ],
)
def test_apply_injury_matches_rulebook_examples(before, injury, expected, status):
    health = Health(*before).apply_injury(injury)
    assert (health, health.status) == (expected, status)


def test_wound_penalty_starts_at_second_wound():
    assert [Health(9, real_wounds).wound_penalty for real_wounds in range(5)] == [0, 0, -1, -2, -3]


@given(st.integers(0, 30), st.lists(st.integers(0, 12), max_size=6))
def test_damage_applied_in_parts_equals_damage_applied_at_once(hp, amounts):
    health = Health(hp)
    for amount in amounts:
        health = health.apply_injury(Injury(amount))
    assert health == Health(hp).apply_injury(Injury(sum(amounts)))


@given(st.integers(0, 4), st.integers(0, 20))
def test_temporary_wounds_never_kill(real_wounds, temporary_wounds):
    assert Health(10, real_wounds).apply_injury(Injury(temporary_wounds=temporary_wounds)).status != "dead"
