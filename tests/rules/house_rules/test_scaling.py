"""Function call counts of pack import and random generation grow linearly with a table's row count."""

import cProfile
from functools import partial
from itertools import cycle
from random import Random

import pytest

from support.play import CampaignDriver
from support.rulings import import_pack
from tableside.rules.content.schema import get_rule_value, list_entry_names
from tableside.rules.house_rules import dry_run
from tableside.rules.sheet.validation import validate_sheet


def count_calls(function):
    with cProfile.Profile() as profile:
        function()
    return sum(entry.callcount for entry in profile.getstats())


def count_import_and_random_calls(game, table, row_count):
    play = CampaignDriver(game)
    rulebook = play.campaign.rulebook
    default_rows = cycle([get_rule_value(rulebook, f"{table}.{name}") for name in list_entry_names(rulebook, table)])
    rows = {f"Row {index}": next(default_rows) for index in range(row_count)}
    import_calls = count_calls(partial(import_pack, play, {table: rows}))
    builder, sheets = play.campaign.builder, []
    random_calls = count_calls(lambda: sheets.append(builder.generate_random_sheet(Random(1))))
    assert validate_sheet(builder, sheets[0]).errors == []
    return import_calls, random_calls


@pytest.mark.parametrize(
    ("game", "table"),
    [
        ("randomanime", "gimmicks"),
        ("anima", "powers"),
        ("exalted", "charms"),
        ("late-legends", "skills"),
        ("anomaly", "feats"),
    ],
)
def test_call_count_with_10x_rows_grows_at_most_12x(game, table, monkeypatch):
    monkeypatch.setattr(dry_run, "MAX_DRY_RUN_ROWS", 1)  # each simulated fight is linear, but slow
    small_counts, large_counts = (count_import_and_random_calls(game, table, count) for count in (100, 1000))
    assert large_counts[0] <= 12 * small_counts[0]
    assert large_counts[1] <= 12 * small_counts[1]
