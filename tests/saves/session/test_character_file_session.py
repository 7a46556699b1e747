"""Editing a hand-written character file preserves its layout, and allows only what the file can store."""

import random
import re
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
import tomli_w

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.content.type_coercion import get_type_info, omit_defaults, to_json_data
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine.command import Action, Command
from tableside.rules.errors import RuleError
from tableside.rules.views.log_formatter import format_entry
from tableside.saves.session import character_file_session

SHEET_PATH = Path("zoe.toml")
TOML_WITH_TABLES = """\
# Zoë, for Tuesdays
game = 'randomanime'
Name = "Zoë"   # with the dots

[sheet]
making = "paper"

[sheet.ratings]
  "ATTRIBUTE:strength" = 5   # from the farm
  "skill:Melee"        = 2   # ask Ana # twice
  "skill:Riding"       = 1

# Loot, not counted since May
[belongings]
note = "owes Bo"
items = { Rope = 2 }  # frayed
"""
TOML_WITH_DOTTED_KEYS = """\
game = "randomanime"
name = "Zoë"
sheet.making = "paper"  # as it stands
sheet.ratings."attribute:Strength" = 5
belongings.money = 7
role = "ally"
"""


def run_on_file(text, *lines):
    SHEET_PATH.write_bytes(text.encode())
    session = character_file_session.CharacterFileSession(str(SHEET_PATH))
    for line in lines:
        session.run_line(line)
    return SHEET_PATH.read_bytes().decode()


@pytest.mark.parametrize(
    ("bom", "line_ending"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")], ids=["LF", "BOM CRLF", "CR"]
)
@pytest.mark.parametrize(
    ("line", "old", "new"),
    [
        ("buy Zoë Strength 6", "= 5   # from", "= 6   # from"),
        ("rename Zoë Zed", '"Zoë"   #', '"Zed"   #'),
        ("take Zoë Rope", "Rope = 2", "Rope = 1"),
        ("buy Zoë Riding 0", '  "skill:Riding"       = 1\n', ""),
        ("buy Zoë Melee 0", '  "skill:Melee"', '# "skill:Melee"'),
        ("buy Zoë Dodge 3", "= 1\n", '= 1\n"skill:Dodge" = 3\n'),
        ("money Zoë 4", "# frayed\n", "# frayed\nmoney = 4\n"),
        ("macro luck 2d6", "# frayed\n", '# frayed\n\n[macros]\nluck = "2d6"\n'),
        ("roll 2d6", "", ""),
    ],
)
def test_edit_rewrites_only_changed_value_and_undo_restores_it(line, old, new, bom, line_ending):
    def encode_text(text):
        return bom + text.replace("\n", line_ending)

    assert run_on_file(encode_text(TOML_WITH_TABLES), line) == encode_text(TOML_WITH_TABLES.replace(old, new))
    assert run_on_file(encode_text(TOML_WITH_TABLES), line, "undo") == encode_text(TOML_WITH_TABLES)


def test_new_table_among_dotted_keys_captures_no_key():
    text = run_on_file(TOML_WITH_DOTTED_KEYS, "give Zoë Rope", "buy Zoë Melee 2")
    assert set(TOML_WITH_DOTTED_KEYS.splitlines()) <= set(text.splitlines())
    data = tomllib.loads(text)
    assert (data["role"], data["belongings"]) == ("ally", {"money": 7, "items": {"Rope": 1}})


def test_edit_that_would_invalidate_file_is_refused():
    """The file's row equals the built-in one, so the session has no override for it to remove."""
    row = CampaignDriver("randomanime").campaign.rulebook.weapons["Axe"]
    fields = omit_defaults(to_json_data(row), get_type_info(type(row)))
    text = TOML_WITH_TABLES + tomli_w.dumps({"content": {"weapons": {"Axe": fields}}})
    with expect_error("toml_edit_failed", SHEET_PATH):
        run_on_file(text, "rule strike weapons.Axe")
    assert SHEET_PATH.read_text("utf-8") == text


@pytest.mark.parametrize("game", ALL_GAMES)
def test_random_purchases_keep_comments_and_reopen_equal(game):
    character_file_session.create_character_file(str(SHEET_PATH), game, "Zoë", "random", create_random_source(1))
    lines = SHEET_PATH.read_text("utf-8").splitlines()
    SHEET_PATH.write_text("".join(f"{line}  # <{index}>\n" for index, line in enumerate(lines)), "utf-8")
    session, rng = character_file_session.CharacterFileSession(str(SHEET_PATH)), random.Random(1)
    [id] = session.view.character_ids

    def force_command(command_name, **arguments):
        session.submit_action(
            Action(Command(command_name, {"target": "Zoë", **arguments}, is_forced=True)), is_interactive=False
        )

    for step in range(16):
        if step == 8:
            with suppress(RuleError):
                force_command("lock")
            force_command("award", amount="500")
        validation = session.view.validate_sheet(id)
        rating_keys = [key for key, trait in validation.traits.items() if trait.kind == "rating"]
        trait = rng.choice([key for key in rating_keys if step % 2 or validation.sheet[key]])
        try:
            force_command("buy", trait=trait, value="+1" if step % 2 else "0")
        except RuleError as error:
            assert error.code != "toml_edit_failed"
    comment_indices = re.findall(r"# <(\d+)>", SHEET_PATH.read_text("utf-8"))
    assert set(comment_indices) == set(map(str, range(len(lines))))
    reopened = character_file_session.load_character_campaign(str(SHEET_PATH)).campaign
    assert reopened.get_sheet(reopened.list_characters()[0]) == session.view.validate_sheet(id).sheet


@pytest.mark.parametrize("line", ["damage Zoë 3", "effect Zoë Prone", "memo Zoë spy", "note hi", "start", "add Ogre"])
def test_command_that_needs_campaign_is_refused(line):
    with expect_error("campaign_required", line.split()[0]):
        run_on_file(TOML_WITH_TABLES, line)


def test_roll_with_cost_warns_that_state_is_not_saved():
    character_file_session.create_character_file(str(SHEET_PATH), "exalted", "Zoë", "random", create_random_source(1))
    session = character_file_session.CharacterFileSession(str(SHEET_PATH))
    [id] = session.view.character_ids
    meters = session.view.get_character(id).meters
    log_text = format_entry(session.run_line("check Zoë Melee willpower=success"), session.seat)
    assert "Note these yourself" in log_text and session.view.get_character(id).meters == meters
