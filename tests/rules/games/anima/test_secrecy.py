"""What the players read about concealed and hidden foes."""

import pytest

from support.anima import start_hero_duel
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.views.log_formatter import format_entry


def get_player_text(driver, line):
    return format_entry(driver.session.run_line(line), AUDIENCE)


def test_player_log_omits_foe_numbers():
    driver = start_hero_duel("Warrior")
    text = format_entry(driver.session.run_line("attack Bob modifier=80"), AUDIENCE)
    assert "Ann hits Bob.\nBob is hurt." in text
    assert "Block 90" not in text


@pytest.mark.parametrize(
    ("line", "trait", "ratings"),
    [
        ("contest Ann DEX Bob", "Dexterity", (1, 2)),
        ("contest Bob DEX Ann", "Dexterity", (1, 2)),
        ("contest Ann Jump Bob modifier=500", "Secondaries", (10, 30)),
        ("attack Bob modifier=-500 counter=never", "Block", (190, 150)),
        ("damage Bob 10", '"Life Points"', (100, 200)),
        ("check Bob PhR vs 200", "PhR", (10, 30)),
    ],
)
def test_player_log_is_independent_of_foe_rating(line, trait, ratings):
    first, second = (
        get_player_text(start_hero_duel("Warrior", f"buy Bob {trait} {rating}"), line) for rating in ratings
    )
    assert first == second != ""


@pytest.mark.parametrize(
    "line",
    [
        "attack Bob modifier=-500 counter=never",
        "contest Ann Notice Bob Hide",
        "check Bob Jump vs Zen",
        "force treat Bob by=Bob modifier=-500",
        "force treat Bob by=Ann",
        "force use Creeping Ann by=Bob modifier=-500",
    ],
)
def test_player_log_omits_hidden_foe(line):
    driver = start_hero_duel("Wizard", 'buy Bob "Creeping Dread" 1', "hide Bob")
    assert get_player_text(driver, line).replace("Forced by the GM.", "").strip() == ""
