"""Correcting notes."""

import json

import pytest

from support.cli import run_cli
from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from support.seats import collect_visible_text, open_seat


def read_log(play, search_text=""):
    return [entry.text for entry in play.session.create_log_reader((), search_text).read_after()]


@pytest.mark.parametrize("game", ALL_GAMES)
def test_amend_replaces_note_in_log_and_search_until_undone(game):
    play = CampaignDriver(game, "note The duke arives", "note The gate falls", "amend 1 The duchess arrives")
    assert read_log(play) == ["The duchess arrives", "The gate falls", "Note 1 is corrected."]
    assert (read_log(play, "duchess"), read_log(play, "duke")) == (["The duchess arrives"], [])
    play.run("undo")
    assert (read_log(play, "duchess"), read_log(play, "duke")) == ([], ["The duke arives"])
    play.run("redo")
    assert read_log(play)[0] == "The duchess arrives"


def test_amended_note_reaches_exports_and_imported_copy(tmp_path):
    path = tmp_path / "a.tableside"
    CampaignDriver("randomanime", "note arives", "undo", "redo", "amend 1 arrives", path=path)
    for name in ("recap.md", "log.csv", "all.json"):
        run_cli("export", path, "-o", tmp_path / name)
    run_cli("import", tmp_path / "b.tableside", tmp_path / "all.json")
    texts = [(tmp_path / name).read_text() for name in ("recap.md", "log.csv")]
    texts += [str([entry["text"] for entry in json.loads((tmp_path / "all.json").read_text())["log"]])]
    texts += [str(run_cli("log", tmp_path / "b.tableside"))]
    assert [("arrives" in text, "arives" in text) for text in texts] == [(True, False)] * 4
    assert "corrected" not in texts[0]


def test_amended_secret_note_stays_secret():
    play = CampaignDriver("randomanime", "secret note A trap", "amend 1 A pit")
    visible_text = collect_visible_text(open_seat(play, "").session)
    assert "A pit" not in visible_text
    assert "corrected" not in visible_text


def test_player_amends_only_own_note_and_author_is_kept():
    play = CampaignDriver("randomanime", "seat Pat", "note Dawn")
    player = open_seat(play, "Pat")
    player.run("note Helo", "amend 3 Hello")
    with expect_error("not_a_note"):
        player.run("amend 2 Dusk")
    play.run("amend 3 Hello there")
    assert read_log(player, "Hello") == ["Pat: Hello there"]


def test_amend_without_arguments_opens_last_own_note():
    play = CampaignDriver("randomanime", "note One", "note Tow", "roll d6")
    form = play.start_action("amend")
    assert form.prompt.fields[0].value == "Tow"
    play.answer_prompt(form, text="Two")
    assert read_log(play)[:2] == ["One", "Two"]


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("amend 1 x", "not_a_note"),
        ("amend 2 x", "not_a_note"),
        ("amend 99 x", "not_a_note"),
        ("amend x", "invalid_argument"),
        ("amend 4", "unchanged_note"),
    ],
)
def test_amend_refuses_other_entries_and_missing_arguments(line, code):
    with expect_error(code):
        CampaignDriver("randomanime", "roll d6", "note Undone", "undo", "note Kept").run(line)
