"""Ranks and the values derived from a sheet."""

from math import isqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tableside.rules.games.anomaly.profile import compute_points_for_rank, compute_rank
from tableside.rules.games.anomaly.schema import Settings

POOLS = ("Blood", "Endurance", "Nerve", "Stamina", "Swiftness", "Work")


def format_pool_maximums(play, name):
    return "/".join(play.get_derived_stats(name)[pool] for pool in POOLS)


def test_compute_rank_follows_point_table():
    ranks = [compute_rank(Settings(), points) for points in (0, 1, 2, 3, 5, 6, 9, 10, 24)]
    assert ranks == [0, 1, 1, 2, 2, 3, 3, 4, 6]


@given(st.integers(0, 5000))
def test_rank_points_are_triangular_within_and_beyond_table(points):
    expected = (isqrt(8 * points + 1) - 1) // 2
    assert compute_rank(Settings(), points) == expected
    assert compute_points_for_rank(Settings(), expected) == expected * (expected + 1) // 2


def test_gear_changes_effective_points(play):
    play.override_rule("gear.Boots", {"deltas": {"Quickness": 1}})
    assert format_pool_maximums(play.create_character("Bo"), "Bo") == "9/7/8/6/5/7"
    play.run("buy Bo Boots 1")
    assert format_pool_maximums(play, "Bo") == "9/8/8/7/6/7"
    assert play.validate_sheet("Bo").traits["attribute:Quickness"].result == ("→", "2")


def test_derived_combat_rolls_match_worked_example(play):
    derived = play.create_character("Bo").get_derived_stats("Bo")
    labels = ("Fight", "Parry", "Dodge", "vs shots", "Damage", "Toughness", "Initiative")
    assert [int(derived[label].split()[0]) for label in labels] == [5, 3, -1, -2, 7, 5, 3]


def test_heavy_lifter_raises_carry_capacity_but_not_bulk_limit(play):
    play.create_character("Bo").run('buy Bo "Heavy Lifter" 1')
    assert (play.get_derived_stats("Bo")["Carry"], play.get_derived_stats("Bo")["Bin"]) == ("135 kg", "90 kg")
    play.run('buy Bo "Heavy Lifter" 2')
    assert play.get_derived_stats("Bo")["Carry"] == "180 kg"


def test_boosts_add_effective_points(play):
    play.create_character("Ash").run('buy Ash "Willpower boost" 1', 'buy Ash "Body boost" 2')
    assert format_pool_maximums(play, "Ash") == "10/8/8/8/6/8"
    assert play.get_spent_points("Ash")["Attribute pts"] == 24


@pytest.mark.parametrize("table", ["traits", "perks", "flaws", "boons", "banes", "spells", "feats"])
def test_custom_row_deltas_change_derived_stats(play, table):
    play.override_rule(f"{table}.Odd", {"deltas": {"nerve": -2, "Melee": 2, "Profile": 1, "Luck": 1}})
    play.create_character("Ash").run("set Ash Odd 1")
    derived = play.get_derived_stats("Ash")
    assert (derived["Nerve"], derived["Fight"], derived["Profile"]) == ("4", "+4 ▲2", "1")
    assert any("“Luck”" in problem.message for problem in play.validate_sheet("Ash").problems)
