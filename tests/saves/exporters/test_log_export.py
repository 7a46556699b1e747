"""The log as Markdown and as CSV."""

import csv
import time
from datetime import datetime
from pathlib import Path

import pytest

from support.cli import run_cli, run_failing_cli
from support.play import ALL_GAMES, CampaignDriver

PATH = Path("f.tableside")


def export_text(name, *flags):
    run_cli("export", PATH, "-o", name, "--force", *flags)
    return Path(name).read_text("utf-8-sig")


@pytest.fixture
def set_time(monkeypatch):
    def set_time(day, hour):
        monkeypatch.setattr(time, "time", datetime(2024, 3, day, hour).timestamp)

    set_time(1, 20)
    return set_time


def test_recap_formats_scenes_notes_and_fights(set_time):
    driver = CampaignDriver("randomanime", "create Ash", "buy Ash Strength 3", "scene The ford", path=PATH)
    driver.run("note Rain.", "note A mistake", "undo", "add Wolf init 9", "add Rat init 1")
    driver.run("join Ash init 5", "start", "next", "next", "next")
    driver.run("roll 1d6", "secret roll 1d8", dice="4,7")
    driver.run("end", "award 2", "macro slash 1d4")
    assert export_text("r.md", "--rolls") == (
        "# Test\n\n*RandomAnime Fantasy. The GM's recap, secrets included.*\n\n"
        "## Friday 1 March 2024, from 20:00\n\n### Scene 2: The ford\n\n> Rain.\n\n"
        "- Wolf joins the fight. *(secret)*\n- Rat joins the fight. *(secret)*\n"
        "- Ash joins the fight.\n\n"
        "### A fight\n\n**Round 1**\n\n- The fight begins with Wolf, Rat.\n\n**Round 2**\n\n"
        "- 1d6 [4] (typed) = 4\n- (secret): 1d8 [7] (typed) = 7 *(secret)*\n"
        "- The fight ends.\n- Ash gains 2 Style Points.\n"
    )


def test_story_recap_summarizes_fights_and_quotes_shared_pages(set_time):
    driver = CampaignDriver("randomanime", "create Ash", "scene The ford", "say Who goes there?", path=PATH)
    driver.run("journal Letter **Flee** <b> [x](http://a)", "journal Plot Treason", "share Letter", "roll 1d6")
    driver.run("check Ash Strength vs 2", dice="3,3")
    driver.run("add Wolf init 9", "add Ghost hidden=yes init 1", "join Ash init 5", "start", "attack Ash")
    driver.run("next", "next", "next", "damage Wolf,Ghost 999", "damage Ash 999", "undo", "end")
    assert export_text("r.md", "--players").partition("20:00\n\n")[2] == (
        "### Scene 2: The ford\n\n> GM says: Who goes there?\n\n**GM shares “Letter” with everyone.**\n\n"
        "> **Flee** &lt;b> [x]&#40;http://a)\n\n- Ash Strength: success.\n\n"
        "### A fight\n\n- The fight begins with Wolf.\n- Round 2: Wolf is dead.\n- The fight ends after 2 rounds.\n"
    )


@pytest.mark.parametrize("game", ALL_GAMES)
def test_players_export_is_unaffected_by_secret_entries(set_time, game):
    driver = CampaignDriver(game, "seat Sam", demo=True, path=PATH)
    driver.run("note After")
    file_names = ("r.md", "r.csv")
    expected = [export_text(name, "--players") for name in file_names]
    PATH.unlink()
    driver = CampaignDriver(game, "seat Sam", "secret roll 1d20 # poison", demo=True, path=PATH)
    driver.run("whisper to=Sam The duke did it", "note After")
    assert [export_text(name, "--players") for name in file_names] == expected
    assert all(
        "poison" in text and "The duke" in text for text in (export_text("r.md", "--rolls"), export_text("r.csv"))
    )


def test_play_sessions_are_split_at_long_pauses(set_time):
    driver = CampaignDriver(ALL_GAMES[0], "note one", path=PATH)
    for day, hour, line in (
        (2, 1, "note past midnight"),
        (8, 10, "note morning"),
        (8, 20, "note three"),
        (9, 12, "create Homework"),
    ):
        set_time(day, hour)
        driver.run(line)

    def list_notes(*flags):
        return [line[2:] for line in export_text("r.md", *flags).splitlines() if line[:1] == ">"]

    assert list_notes() == list_notes("--evening", "3") == ["three"]
    assert list_notes("--evening", "1") == list_notes("--evening", "2024-03-01") == ["one", "past midnight"]
    assert list_notes("--evening", "2024-03-08") == ["morning", "three"]
    assert list_notes("--evening", "ALL") == ["one", "past midnight", "morning", "three"]
    assert "3 (2024-03-08), 2" in run_failing_cli("export", PATH, "-o", "x.md", "--evening", "4")


def test_recap_without_play_is_refused():
    CampaignDriver(ALL_GAMES[0], "create Ash", path=PATH)
    assert "Nothing has been played" in run_failing_cli("export", PATH, "-o", "r.md")


def test_csv_log_contains_every_entry_and_escapes_formulas(set_time):
    notes = ["=1+1", "@SUM(A1)", "+1", "-2", 'Zoë, "龍"']
    CampaignDriver(ALL_GAMES[0], *[f"note {text}" for text in notes], "undo", path=PATH)
    rows = list(csv.DictReader(export_text("log.csv").splitlines()))
    assert [row["text"] for row in rows[:5]] == ["'=1+1", "'@SUM(A1)", "'+1", "'-2", notes[-1]]
    assert rows[4] | {"text": ""} == {
        "number": "5",
        "time": "2024-03-01 20:00:00",
        "round": "",
        "topic": "note",
        "verb": "note",
        "undone": "yes",
        "text": "",
    }
    assert rows[5]["verb"] == "undo"


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_csv_log_read_with_any_separator_has_no_formula_cell(set_time, delimiter):
    notes = ["a;=1+1;b", 'a;"=1+1";b', "a; @SUM(A1)", "a,=1+1,b", "a;+1;-2"]
    CampaignDriver(ALL_GAMES[0], *[f"note {text}" for text in notes], path=PATH)
    text = export_text("log.csv")
    cells = [cell for row in csv.reader(text.splitlines(), delimiter=delimiter) for cell in row]
    assert [cell for cell in cells if cell.lstrip(' "').startswith(("=", "+", "-", "@"))] == []
    assert '"a;\'=1+1;b"' in text
