"""Export and import of a whole campaign as JSON."""

import json
import os
from pathlib import Path

import pytest

from support.cli import read_database_rows, run_cli, run_failing_cli
from support.play import ALL_GAMES, CampaignDriver
from tableside.saves.session.campaign_session import Session

PATH, EXPORT_PATH, IMPORTED_PATH = Path("f.tableside"), Path("out.json"), Path("new.tableside")


def export_campaign(game=ALL_GAMES[0]):
    lines = ['note Zoë [b] 龍 "q" \\n', "next", "effect Wolf dazzled 2 rounds", "next", "undo"]
    driver = CampaignDriver(game, "add Wolf", "dice Wolf table", *lines, demo=True, path=PATH)
    driver.session.screen_state = '{"page":"log"}'
    driver.start_action("roll by=Wolf 2d6")
    run_cli("export", PATH, "-o", EXPORT_PATH)
    return driver


@pytest.mark.parametrize("game", ALL_GAMES)
def test_campaign_round_trips_with_undo_and_redo_history(game):
    export_campaign(game)
    assert json.loads(EXPORT_PATH.read_text("utf-8"))["log"][-1]["text"].startswith("Undone")
    run_cli("import", IMPORTED_PATH, EXPORT_PATH)
    assert read_database_rows(IMPORTED_PATH) == read_database_rows(PATH)
    assert Session.open(str(IMPORTED_PATH)).list_pending_actions()[0].action.command.name == "roll"
    for line in ("redo", "undo", "undo", "undo"):
        assert run_cli("do", IMPORTED_PATH, line) == run_cli("do", PATH, line)
        assert run_cli("show", IMPORTED_PATH, "--json") == run_cli("show", PATH, "--json")


@pytest.mark.parametrize(
    "rewrite",
    [
        pytest.param(lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"), id="Windows"),
        pytest.param(lambda text: json.dumps(dict(reversed(json.loads(text).items()))), id="reversed"),
        pytest.param(lambda text: json.dumps(json.loads(text)), id="one line of ASCII"),
        pytest.param(lambda text: json.dumps(json.loads(text), sort_keys=True, indent=4), id="sorted"),
    ],
)
def test_reformatted_export_imports_equal(rewrite):
    driver = export_campaign()
    Path("renamed.txt").write_bytes(rewrite(EXPORT_PATH.read_text("utf-8")).encode())
    run_cli("import", IMPORTED_PATH, "renamed.txt")
    assert Session.open(str(IMPORTED_PATH)).campaign.stores == driver.campaign.stores
    assert run_cli("log", IMPORTED_PATH) == run_cli("log", PATH)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"number": 9, ', '"number": 9 ', "Expecting ',' delimiter"),
        ('"number": 9, ', '"numbr": 9, ', "unknown field `numbr`"),
        ('"number": 9, ', '"number": 8, ', "expected entry 9"),
        ('"number": 9, ', f'"number": {"9" * 5000}, ', "too long"),
        ('"number": 9, ', f'"number": {"[" * 100_000}', "nested too deep"),
        ('"number": 9, ', f'"number": {"[" * 40}{"]" * 40}, ', "nested too deep"),
        ('"standing": "undone"', '"standing": "undid"', "'undid' - at `$.standing`"),
        ('"verb": "effect"', '"verb": 7', "at `$.verb`"),
        ('[["effect"', '[["spell"', "“spell”"),
        ("  ]\n}", ", ]\n}", "Expecting value"),
        ('"places"', '"plaices"', "Did you mean places?"),
        ('"format_version": 2', '"format_version": 99', "newer"),
        ('"game": "', '"game": "no', "no game called"),
    ],
    ids=lambda text: text[:24],
)
def test_invalid_export_error_names_line_and_creates_no_file(old, new, cause):
    export_campaign()
    text = EXPORT_PATH.read_text("utf-8")
    EXPORT_PATH.write_text(text.replace(old, new, 1), "utf-8")
    error_message = run_failing_cli("import", IMPORTED_PATH, EXPORT_PATH)
    assert f"out.json, line {text[: text.index(old)].count(chr(10)) + 1}: " in error_message
    assert cause in error_message
    assert sorted(os.listdir()) == ["f.tableside", "out.json"]


def build_object_remover(type_name):
    return lambda data: data["objects"].remove(next(row for row in data["objects"] if row["kind"] == type_name))


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (build_object_remover("sheet"), "has no sheet"),
        (build_object_remover("character"), "missing character"),
        (lambda data: data["log"].clear(), "No entry of the log made"),
        (lambda data: data.pop("log"), "“log” is missing"),
        (lambda data: data["objects"].append(data["objects"][0]), "repeats an earlier one"),
        (lambda data: data["log"][0]["body"].update(time=10**18), "not a valid timestamp"),
    ],
)
def test_inconsistent_export_is_refused(edit, cause):
    export_campaign()
    edit(data := json.loads(EXPORT_PATH.read_text("utf-8")))
    EXPORT_PATH.write_text(json.dumps(data))
    assert cause in run_failing_cli("import", IMPORTED_PATH, EXPORT_PATH)
    assert not IMPORTED_PATH.exists()


def test_import_strips_terminal_controls():
    export_campaign()
    EXPORT_PATH.write_text(EXPORT_PATH.read_text("utf-8").replace("Wolf", "Wo\\u001b\\u202e\\ud800lf"), "utf-8")
    run_cli("import", IMPORTED_PATH, EXPORT_PATH)
    assert read_database_rows(IMPORTED_PATH) == read_database_rows(PATH)


def test_export_overwrites_only_with_force_and_never_the_campaign():
    export_campaign()
    EXPORT_PATH.write_text("mine")
    before = PATH.read_bytes()
    assert "--force" in run_failing_cli("export", PATH, "-o", EXPORT_PATH)
    assert EXPORT_PATH.read_text() == "mine"
    os.symlink(PATH, "link.json")
    os.link(PATH, "hard.json")
    for target in (PATH, "link.json", "hard.json"):
        assert "the campaign itself" in run_failing_cli("export", PATH, "-o", target, "--force")
    run_cli("export", PATH, "-o", EXPORT_PATH, "--force")
    assert "into a new file" in run_failing_cli("import", PATH, EXPORT_PATH)
    assert PATH.read_bytes() == before


@pytest.mark.parametrize(
    ("argv", "cause"),
    [
        (["-o", "x.json", "--players"], "no players' version"),
        (["-o", "x.toml", "--players"], "no players' version"),
        (["-o", "x.pdf"], ".md (a recap)"),
        (["-o", "x.html"], "give their name"),
        (["-o", "x.csv", "--evening", "all"], "Only a recap"),
        (["-o", "nowhere/x.json"], "No such file or directory"),
        (["Nobody", "-o", "x.md"], "No character is called “Nobody”"),
    ],
)
def test_export_with_invalid_arguments_is_refused(argv, cause):
    CampaignDriver(ALL_GAMES[0], demo=True, path=PATH)
    assert cause in run_failing_cli("export", PATH, *argv)
    assert os.listdir() == ["f.tableside"]
