"""The in-app lines and the steps that the manual quotes work."""

import re
from functools import cache
from pathlib import Path

import pytest

from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.errors import RuleError
from tableside.rules.games import load_game
from tableside.rules.house_rules.step_references import list_step_labels, list_step_nodes

DOCS_DIRECTORY = Path(__file__).parents[1] / "docs"
PAGES = sorted(DOCS_DIRECTORY.rglob("*.md"))
PLACEHOLDER = re.compile(r"\b(N|X|ROW|[A-Z]{4,})\b|[|\[…]")
KI_ADEPT_LINES = ("rule set ki_accumulation no", 'create Ann from="Ki Adept"', "join Ann")
SETUP_LINES = {
    "rest ": ["end"],
    "auto foes": ["go b1"],
    "rule reset": ["rule edit Sword damage=4"],
    "rule rename Katana": ["rule copy Sword Katana"],
    "Ogre": ["add Ogre"],
    "Imp": ["add Imp"],
    "ask party": ["seat Ana", "assign Kaede Ana"],
    "accumulate": ["go Takeo"],
    "accumulate stop": ["accumulate ki"],
    "concentrate": ["create Ann from=Summoner", "join Ann", "go Ann"],
    "Willow": [*KI_ADEPT_LINES, "go b1"],
    "Thunder Draw": [*KI_ADEPT_LINES, "go Ann"],
    "design Ann": ['create Ann from="Ki Adept"', "set Ann Level 9"],
    "reckless": ["force set Celia Seraphite 1"],
    "Quick Draw": ['force set Ash "Quick Draw" 1'],
    "Snake Form": ['force set Mirel "Snake Form" 1'],
    "Hungry": ["force set Mirel Hungry 1"],
    "Flawless": ['force set Mirel "Flawless Handiwork" 1', "force set Mirel Craft 3"],
    "Emerald": ["add Mage grade=Dynast", *(f"force set {name} Emerald 1" for name in ("Mirel", "Tesk"))],
    "Emerald Mage": ["force set Mage Death 1", "set Mage Essence 4", "go Mage", "force use Death Mirel", "go Mirel"],
    "attack Bran": ["go r1"],
}
"""The lines that run on the demo before an example that contains the key."""
SKIPPED_EXAMPLES = {"use Sunburst Bo,Cy", "approve all", "damage dice"}
"""The first two need a worked power's state and a player's request. The last is a fragment of a step."""


@cache
def load_demo(game):
    return CampaignDriver(game, demo=True).session


def list_games(page):
    return [game for game in ALL_GAMES if page.stem.startswith(game)] or ALL_GAMES


def list_code_spans(text):
    text = re.sub(r"```.*?```", "", text, flags=re.DOTALL)
    spans = [span.replace("\n", " ") for span in re.findall(r"`:?([^`]+)`", text)]
    return [span for span in dict.fromkeys(spans) if not PLACEHOLDER.search(span)]


def is_valid_step(game, text):
    """Return whether `text` compiles, and to something other than an effect with an unknown label."""
    campaign = load_demo(game).campaign
    labels = list_step_labels(campaign, (text,))
    return bool(list_step_nodes(campaign, (text,))) and all(
        label in campaign.rulebook.conditions or f'"{label}"' in text for label in labels
    )


def run_lines(game, lines):
    """Run `lines` on a copy of the demo, and return the error message, or "" if there is none."""
    with load_demo(game).copy_to_memory(create_random_source(0)) as session:
        try:
            for line in lines:
                session.run_line(line)
        except RuleError as error:
            return f"{line}: {error}"
    return ""


def find_line_error(games, line):
    setup = [each for key, lines in SETUP_LINES.items() if key in line for each in lines]
    errors = []
    for game in games:
        errors.append(run_lines(game, [*setup, line]))
        if not errors[-1] or is_valid_step(game, line):
            return ""
    return errors[0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_quoted_line_runs_on_demo(page):
    games = list_games(page)
    names = {name for game in games for name in load_game(game).command_registry}
    prefixes = tuple(f"{name} " for name in names)
    text = page.read_text()
    block_lines = "".join(re.findall(r"```text\n(.*?)```", text, re.DOTALL)).splitlines()
    block_lines = block_lines if page.parent.name == "games" else []  # the other blocks are files and logs
    lines = [line for line in (*list_code_spans(text), *block_lines) if line.startswith(prefixes) and line not in names]
    errors = [find_line_error(games, line) for line in lines if line not in SKIPPED_EXAMPLES]
    assert [*filter(None, errors)] == []


def test_documented_steps_compile():
    tables = re.findall(r"^\| Step \|.*?\n\n", (DOCS_DIRECTORY / "powers.md").read_text(), re.MULTILINE | re.DOTALL)
    first_cells = [row.split("|")[1] for table in tables for row in table.strip().splitlines()]
    steps = list_code_spans("\n".join(first_cells))
    assert len(steps) > 30
    assert [step for step in steps if not any(is_valid_step(game, step) for game in ALL_GAMES)] == []
