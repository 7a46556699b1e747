import io
import json
import subprocess
import sys

import pytest

from support.cli import run_cli
from support.play import ALL_GAMES
from tableside.tui.cli import main


@pytest.fixture
def run_command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_command(*argv, status=0, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            exit_code = main(argv)
        except SystemExit as exit:
            exit_code = exit.code
        out, err = capsys.readouterr()
        assert exit_code == status, err
        return err if status else out

    run_command("new", "f.tableside", "--game", "randomanime")
    return run_command


def read_state(run_command, file="f.tableside"):
    return json.loads(run_command("show", file, "--json"))


def test_show_json_has_the_documented_fields(run_command):
    run_command("do", "f.tableside", "add A init 3", "add B init 9", "start", "damage a 7", "effect A Dazed 2 rounds")
    state = read_state(run_command)
    assert (state["round"], state["turn"], state["order"]) == (1, "B", ["B", "A"])
    first = state["characters"][0]
    assert (first["name"], first["effects"]) == ("A", ["Dazed"])
    assert first["meters"] == {
        "hp": {"now": 18, "max": 25},
        "wounds": {"now": 5, "max": 5},
        "mp": {"now": 10, "max": 10},
    }
    run_command("do", "f.tableside", "remove A", "undo")
    assert read_state(run_command) == state


@pytest.mark.parametrize("game", ALL_GAMES)
def test_new_demo_starts_with_a_fight_in_progress(run_command, game):
    run_command("new", "d", "--game", game, "--demo")
    state = read_state(run_command, "d")
    foe = next(
        character["name"]
        for character in state["characters"]
        if not character["hero"] and character["name"] in state["order"]
    )
    assert state["turn"] in run_command("do", "d", f'attack "{foe}"')
    assert foe in run_command("show", "d")
    assert all(json.loads(line)["text"] for line in run_command("log", "d", "--json").splitlines())


def test_new_with_existing_file_does_not_overwrite(run_command, tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert "already exists" in run_command("new", "notes", "--game", "anomaly", status=1)
    assert (tmp_path / "notes").read_text() == "mine"


def test_do_with_invalid_line_stops_at_that_line(run_command):
    message = run_command("do", "f.tableside", "add A", "damage Z 1", "add B", status=1)
    assert message.startswith("tableside: damage Z 1: ")
    assert "“Z”" in message
    assert read_state(run_command)["order"] == ["A"]


def test_do_stdin_accepts_bom_and_crlf_but_only_utf8(run_command):
    run_command("do", "f.tableside", "-", stdin="\ufeffADD Zoë\r\n\r\n  damage zoë 3 \r\n".encode())
    assert read_state(run_command)["characters"][0]["meters"]["hp"]["now"] == 22
    assert "UTF-8" in run_command("do", "f.tableside", "-", stdin=b"note caf\xe9", status=1)


@pytest.mark.parametrize(("dice", "expected_message"), [("3", "Too few"), ("3,4,5", "Too many"), ("3,7", "1 to 6")])
def test_do_with_invalid_dice_changes_nothing(run_command, dice, expected_message):
    assert expected_message in run_command("do", "f.tableside", "roll 2d6", "--dice", dice, status=1)
    assert run_command("log", "f.tableside") == ""


def test_do_with_same_seed_repeats_rolls(run_command):
    rolls = [run_command("do", "f.tableside", "roll 20d20", "--seed", seed) for seed in ("1", "1", "2")]
    assert rolls[0] == rolls[1] != rolls[2]


@pytest.mark.parametrize(
    ("argv", "status", "expected_message"),
    [
        (["shwo", "f.tableside"], 2, "Did you mean show?"),
        (["new", "x", "--game", "chess"], 2, "randomanime"),
        (["demo", "exaltd"], 2, "Did you mean exalted?"),
        (["do", "f.tableside"], 2, "LINE"),
        (["show", "missing"], 1, "tableside new missing"),
        (["show", "."], 1, "cannot be opened"),
        (["new", "no/such/directory", "--game", "anomaly"], 1, "cannot be written"),
        (["demo"], 1, "needs a terminal"),
        (["roll", "2d6r1"], 1, "2d6rr1"),
        (["odds", "2d6 + 4d6kh3!"], 1, "2d6 + 4d6kh3>>>!"),
    ],
)
def test_invalid_arguments_exit_with_a_message(run_command, argv, status, expected_message):
    assert expected_message in run_command(*argv, status=status)


def test_help_and_version_print_examples_and_release(run_command):
    assert "tableside roll 4d6kh3" in run_command("--help")
    assert run_command("--version").startswith("tableside 0.")


@pytest.mark.parametrize(
    "argv",
    [
        ["do", "demo", "add A x2", "roll 2d6"],
        ["show", "demo"],
        ["roll", "1d20"],
        ["forecast", "demo", "--runs", "3", "--cores", "1", "--add", "bandit"],
    ],
    ids=lambda argv: argv[0],
)
def test_headless_subcommand_imports_no_heavy_library(run_command, argv):
    run_command("new", "demo", "--game", "randomanime", "--demo")
    script = """
import sys
# As on Windows, these POSIX modules are unavailable. Where they exist, pathlib imports fcntl.
sys.modules.update(fcntl=None, termios=None)
from tableside.tui.cli import main
assert main() == 0
print({"textual", "rich", "numpy", "asyncssh", "jinja2", "xml", "python_calamine"} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", script, *argv], text=True)
    assert output.splitlines()[-1] == "set()"


def test_show_outside_fight_lists_foes_apart_from_party(tmp_path):
    path = tmp_path / "ford.tableside"
    run_cli("new", path, "--game", "randomanime", "--demo")
    run_cli("do", path, "add Troll", "memo Troll escaped", "end")
    party_text, _, others_text = run_cli("show", path).out.partition("\nOthers\n")
    assert "Kaede" in party_text
    assert "Troll" not in party_text
    assert "Troll" in others_text
