"""The manual's examples run, its links resolve, and it lists every key and command."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from support.app import run_app
from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.games import load_game
from tableside.tui import preferences
from tableside.tui.cli import main
from tableside.tui.cli.hosting import run_serve
from tableside.tui.cli.parser import SUBCOMMANDS, parse_arguments

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
REFERENCE_TEXT = (ROOT / "docs/commands.md").read_text()
KEY_LABELS = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "esc", "pageup": "pgup", "pagedown": "pgdn"}
ALTERNATIVE_KEYS = {"delete", "shift+tab"}


def list_shell_lines(page):
    return re.findall(r"^\$ tableside\b(.*)", page.read_text(), re.MULTILINE)


@pytest.mark.parametrize("page", [*filter(list_shell_lines, PAGES)], ids=lambda page: page.stem)
def test_page_examples_run_in_order(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "docs/examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    for line in list_shell_lines(page):
        argv = shlex.split(line, comments=True)
        if parse_arguments(argv).run is not run_serve:  # the server never returns
            exit_code, error = main(argv), capsys.readouterr().err
            assert exit_code == 0 or "needs a terminal" in error, f"{line}: {error}"


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_page_relative_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in list_anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("game", ALL_GAMES)
def test_reference_lists_each_command_once_with_its_key(game):
    rows = re.findall(
        r"^\| (`.*?) \|(.*)", REFERENCE_TEXT.partition("\n## Commands")[2].partition("\n| JSON")[0], re.MULTILINE
    )
    rows = [(usage, rest) for usage, rest in rows if "(games/" not in rest or f"(games/{game}.md" in rest]
    keys = {name: definition.key for name, definition in load_game(game).command_registry.items()}
    keys |= {f"tableside {name}": "" for name in SUBCOMMANDS if name != "play"}
    for name, key in keys.items():
        matching_rows = [usage + rest for usage, rest in rows if re.search(rf"`{name}[ `]", usage)]
        assert len(matching_rows) == 1, name
        assert not key or f"`{key}`" in matching_rows[0], name


async def test_reference_lists_every_key_of_every_page():
    async with run_app(CampaignDriver("randomanime", "map new 9 9", "journal Inn Text", demo=True)) as driver:
        keys = set()
        for key in ("3", "m", "escape", "#", "escape", "1", "4", "5", "6", "2"):
            await driver.press(key)
            keys.update(*(each.keys.split() for each in driver.app.main_screen.key_dispatcher.list_bindings()))
    labels = {re.sub(r"\w+$", lambda name: KEY_LABELS.get(name[0], name[0]), key) for key in keys - ALTERNATIVE_KEYS}
    assert [label for label in labels if not label.isdigit() and f"`{label}`" not in REFERENCE_TEXT] == []


def test_example_config_loads():
    (example,) = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/config.md").read_text(), re.DOTALL)
    preferences.get_config_path().parent.mkdir(parents=True)
    preferences.get_config_path().write_text(example)
    assert preferences.load_preferences() == (
        preferences.Preferences("textual-light", True, {"j": "down", "f2": ":rest night"}),
        "",
    )
