"""Export, import, validation and editing of character files."""

import json
import os
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import asdict

from support.cli import read_database_rows, run_cli, run_failing_cli
from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine.command import Action
from tableside.rules.engine.executor import force_action
from tableside.rules.sheet.validation import validate_sheet
from tableside.saves.formats.character_file import canonicalize_sheet
from tableside.saves.session import character_file_session
from tableside.saves.session.campaign_session import Session

SOURCE_PATH, TARGET_PATH, SHEET_PATH = Path("home.tableside"), Path("away.tableside"), Path("kaede.toml")
PACK = """game = "randomanime"
[weapons.Katana]
size = 3
damage = 4
[weapons."Secret lance"]
size = 3
damage = 9
"""


def replace_in_file(old, new, path=SHEET_PATH):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def read_sheet(path, name):
    campaign = Session.open(str(path)).campaign
    return next(campaign.get_sheet(character) for character in campaign.list_characters() if character.name == name)


@pytest.fixture
def source():
    """Export Kaede, who has a custom weapon, from `SOURCE_PATH`, and create an empty campaign at `TARGET_PATH`."""
    driver = CampaignDriver("randomanime", "end", demo=True, path=SOURCE_PATH)
    Path("pack.toml").write_text(PACK)
    run_cli("import", SOURCE_PATH, "pack.toml")
    driver.run("buy Kaede Katana 1", "give Kaede Rope x2", "money Kaede 7", "memo Kaede a spy")
    driver.run("macro by=Kaede slash 2d6+5")
    run_cli("export", SOURCE_PATH, "Kaede", "-o", SHEET_PATH)
    CampaignDriver("randomanime", path=TARGET_PATH)
    return driver


@pytest.mark.parametrize("game", ALL_GAMES)
@pytest.mark.parametrize("suffix", [".toml", ".json"])
def test_exported_character_imports_equal_for_each_creation_method(game, suffix):
    templates = {"Zoë [b]": "random", "Half": "blank", "Old": "paper", "Mook": "quick"}
    lines = [f'create "{name}" from={template}' for name, template in templates.items()]
    driver = CampaignDriver(game, *lines, demo=True, path=SOURCE_PATH)
    target = CampaignDriver(game, path=TARGET_PATH)
    for name in (*templates, driver.view.get_name(driver.view.character_ids[0])):
        run_cli("export", SOURCE_PATH, name, "-o", f"c{suffix}", "--force")
        assert f"{name} is imported." in run_cli("import", TARGET_PATH, f"c{suffix}").out
        target.reopen()
        imported, original = target.get_character(name), driver.get_character(name)
        assert target.campaign.get_sheet(imported) == driver.campaign.get_sheet(original)
        assert (imported.name, imported.is_hero, imported.side) == (name, original.is_hero, original.side)
        run_cli("check", f"c{suffix}", status=int(bool(driver.validate_sheet(name).errors)))


@pytest.mark.parametrize("game", ALL_GAMES)
@settings(max_examples=5)
@given(st.randoms(use_true_random=False), st.sampled_from([str.upper, str.lower, str.swapcase]))
def test_canonicalize_sheet_ignores_letter_case(game, rng, change_case):
    builder = Session.create_in_memory(game, "Test").campaign.builder
    sheet = builder.copy_template(rng.choice(list(builder.get_templates())))
    recased_sheet = type(sheet)(
        ratings={change_case(key): value for key, value in sheet.ratings.items()},
        choices={change_case(key): change_case(value) for key, value in sheet.choices.items()},
    )
    assert canonicalize_sheet(builder, sheet) == sheet
    canonical_sheet = canonicalize_sheet(builder, recased_sheet)
    # Names that the builder does not list keep their changed case.
    assert validate_sheet(builder, canonical_sheet).budgets == validate_sheet(builder, sheet).budgets
    assert validate_sheet(builder, canonical_sheet).errors == validate_sheet(builder, sheet).errors == []
    assert builder.list_derived_stats(canonical_sheet) == builder.list_derived_stats(sheet)


def test_import_upper_case_file_with_bom_and_crlf_gives_same_sheet(source):
    text = re.sub(r"TRUE|FALSE", lambda match: match[0].lower(), SHEET_PATH.read_text().upper())
    text = text.replace("KAEDE", "Kaede").replace("WEAPONS.KATANA", "WEAPONS.Katana")
    SHEET_PATH.write_bytes(("\ufeff" + text.replace("\n", "\r\n\r\n")).encode())
    run_cli("import", TARGET_PATH, SHEET_PATH)
    assert read_sheet(TARGET_PATH, "Kaede") == read_sheet(SOURCE_PATH, "Kaede")


def test_import_includes_belongings_omits_secrets_and_undoes_in_one_step(source):
    assert not re.search("spy|note|Secret lance", SHEET_PATH.read_text())
    before = read_database_rows(TARGET_PATH)["objects"]
    run_cli("import", TARGET_PATH, SHEET_PATH)
    target = Session.open(str(TARGET_PATH))
    belongings = target.view.get_belongings(target.view.character_ids[0])
    assert (belongings.items, belongings.money, belongings.memo) == ({"Rope": 2}, 7, "")
    assert target.campaign.rulebook.weapons["Katana"].damage == 4
    assert "= 8" in run_cli("do", TARGET_PATH, "roll by=Kaede slash", "--dice", "1,2").out
    run_cli("do", TARGET_PATH, "undo", "undo")
    assert read_database_rows(TARGET_PATH)["objects"] == before


def test_import_with_unknown_gimmick_is_refused_unless_forced(source):
    replace_in_file('"gear:Sword" = 1', '"gear:Sword" = 1\n"gimmick:Moon Prism" = 1')
    before = read_database_rows(TARGET_PATH)
    assert "the gimmick “Moon Prism”" in run_failing_cli("import", TARGET_PATH, SHEET_PATH)
    assert read_database_rows(TARGET_PATH) == before
    assert "the gimmick “Moon Prism”" in run_cli("check", SHEET_PATH, status=1).out
    assert "the gimmick “Moon Prism”" in run_cli("import", TARGET_PATH, SHEET_PATH, "--force").out
    assert read_sheet(TARGET_PATH, "Kaede")["gimmick:Moon Prism"] == 1


def test_reimport_shows_differences_and_requires_replace(source):
    source.run("award 30 Kaede", "damage Kaede 3")
    run_cli("export", SOURCE_PATH, "Kaede", "-o", SHEET_PATH, "--force")
    file_session = character_file_session.CharacterFileSession(str(SHEET_PATH))
    for line in ("buy Kaede Riding +1", "money Kaede -2", "take Kaede Rope x2"):
        file_session.run_line(line)
    before = read_database_rows(SOURCE_PATH)
    output = run_cli("import", SOURCE_PATH, SHEET_PATH, status=1)
    price = file_session.campaign.get_sheet(file_session.campaign.list_characters()[0]).ledger[0].price
    assert set(output.out.splitlines()) == {
        "Money: 7 → 5",
        "Riding: 3 → 4",
        "Carried, Rope: 2 → none",
        f"Paid for Riding: none → {price}",
    }
    assert "--replace" in output.err and read_database_rows(SOURCE_PATH) == before
    run_cli("import", SOURCE_PATH, SHEET_PATH, "--replace")
    source.reopen()
    assert source.campaign.get_sheet(source.get_character("Kaede"))["skill:Riding"] == 4
    assert (source.get_meters("Kaede")["hp"], source.view.get_belongings(source.get_character("Kaede").id).memo) == (
        26,
        "a spy",
    )
    assert "Kaede II is imported." in run_cli("import", SOURCE_PATH, SHEET_PATH, "--name", "Kaede II").out


def test_import_with_conflicting_content_requires_replace(source):
    replace_in_file("damage = 4", "damage = 6")
    output = run_cli("import", SOURCE_PATH, SHEET_PATH, "--name", "Twin", status=1)
    assert "damage 4 → 6" in output.out and "weapons Katana" in output.err
    for flags, damage in ((["--keep-rules"], 4), ([], 6)):
        assert "Katana" in run_cli("import", SOURCE_PATH, SHEET_PATH, "--replace", *flags).out
        assert Session.open(str(SOURCE_PATH)).campaign.rulebook.weapons["Katana"].damage == damage


def test_file_settings_apply_to_check_but_not_to_import(source):
    Path("pack.toml").write_text('game = "randomanime"\n[settings]\nmr_cap = 3')
    run_cli("import", SOURCE_PATH, "pack.toml")
    run_cli("export", SOURCE_PATH, "Kaede", "-o", SHEET_PATH, "--force")
    replace_in_file("mr = 3", "mr = 4")
    assert "Movement Rate is capped at 3" in run_cli("check", SHEET_PATH, status=1).out
    assert "differs in settings mr_cap" in run_cli("import", TARGET_PATH, SHEET_PATH, "--replace").out
    assert Session.open(str(TARGET_PATH)).campaign.rulebook.settings.mr_cap != 3


def test_campaign_toml_export_imports_as_pack(source):
    run_cli("export", SOURCE_PATH, "-o", "own.toml")
    run_cli("import", TARGET_PATH, "own.toml")
    assert asdict(Session.open(str(TARGET_PATH)).campaign.rulebook) == asdict(source.campaign.rulebook)
    assert "not a character" in run_failing_cli("check", "own.toml")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("earned", "earnt", "Did you mean earned?"),
        ("skill:Riding", "attribute:Strenth", "Did you mean attribute:Strength?"),
        ('name = "Kaede"', 'name = "Kaede', "line 4"),
        ('name = "Kaede"', f'name = "{"K" * 61}"', "at most 60"),
        ("hp = 29", 'hp = "lots"', "sheet.ratings.hp"),
        ("hp = 29", "hp = 1000000", "sheet.ratings.hp"),
        ("hp = 29", "hp = 29\nHP = 30", "given twice"),
        ("hp = 29", f"hp = {'[' * 99}{']' * 99}", "nested"),
        ("ledger = []", 'ledger = [["hp", 1]]', "ledger"),
        ("damage = 4", "dammage = 4", "Did you mean damage?"),
        ("format_version = 1", "format_version = 2\nwings = 2", "newer"),
        ('"randomanime"', '"exalted"', "It is for Exalted"),
    ],
    ids=lambda text: text[:24],
)
def test_import_invalid_file_names_cause_and_changes_nothing(source, old, new, cause):
    replace_in_file(old, new)
    before, error_message = read_database_rows(TARGET_PATH), run_failing_cli("import", TARGET_PATH, SHEET_PATH)
    assert "kaede.toml" in error_message and cause in error_message
    assert read_database_rows(TARGET_PATH) == before


def test_check_illegal_sheet_lists_problems(source):
    assert "Kaede is legal" in run_cli("check", SHEET_PATH).out
    replace_in_file('"attribute:Strength" = 5', '"attribute:Strength" = 8')
    assert "illegal: Strength is capped at 7." in run_cli("check", SHEET_PATH, status=1).out
    result = json.loads(run_cli("check", SHEET_PATH, "--json", status=1).out)
    assert (result["legal"], result["problems"][0]["trait"]) == (False, "attribute:Strength")


@pytest.mark.parametrize("suffix", [".toml", ".json", ".md", ".html"])
def test_players_export_omits_secret_characters_and_names(source, suffix):
    source.run("add Ogre", "reveal Ogre", "add Lurker", "hide Lurker", "alias Kaede Stranger")
    output_path = Path(f"out{suffix}")
    assert "kept from the players" in run_failing_cli("export", SOURCE_PATH, "Ogre", "-o", output_path, "--players")
    assert "No character is called" in run_failing_cli("export", SOURCE_PATH, "Lurker", "-o", output_path, "--players")
    run_cli("export", SOURCE_PATH, "Stranger", "-o", output_path, "--players")
    assert not re.search("Kaede|spy", output_path.read_text("utf-8"))


# Character file sessions


@pytest.mark.parametrize("game", ALL_GAMES)
def test_character_file_session_saves_each_change_and_undo(game):
    character_file_session.create_character_file(
        "zoë.json", game, template="random", dice_source=create_random_source(1)
    )
    session = character_file_session.CharacterFileSession("zoë.json")
    for line, money in (("money zoë 9", 9), ("roll 1d6", 9), ("undo", 9), ("undo", 0)):
        session.run_line(line)
        stored = json.loads(Path("zoë.json").read_bytes())
        amounts = (stored["sheet"]["ratings"].get("credits", 0), stored["belongings"]["money"])
        assert amounts == ((money, 0) if game == "anomaly" else (0, money))
    with expect_error("nothing_to_undo"):
        session.run_line("undo")
    assert "is legal" in run_cli("check", "zoë.json").out


def test_character_file_session_preserves_content_mode_and_single_character(source):
    SHEET_PATH.chmod(0o600)
    session = character_file_session.CharacterFileSession(str(SHEET_PATH))
    session.run_line("buy Kaede Katana 0")
    assert "Katana" in tomllib.loads(SHEET_PATH.read_text())["content"]["weapons"]
    assert SHEET_PATH.stat().st_mode & 0o777 == 0o600
    for line in ("delete Kaede", "create Other"):
        with expect_error("campaign_required"):
            session.run_line(line)


@pytest.mark.parametrize(
    "change_file", [lambda: replace_in_file("money = 7", "money = 70"), lambda: os.rename(SHEET_PATH, "moved.toml")]
)
def test_character_file_changed_or_moved_externally_is_not_overwritten(source, change_file):
    session = character_file_session.CharacterFileSession(str(SHEET_PATH))
    change_file()
    before = {path: path.read_bytes() for path in Path().glob("*.toml")}
    with expect_error("file_changed", SHEET_PATH):
        session.run_line("money Kaede 1")
    assert session.view.get_belongings(session.view.character_ids[0]).money == 7
    assert {path: path.read_bytes() for path in Path().glob("*.toml")} == before


def test_documented_example_character_is_legal():
    manual = (Path(__file__).parents[3] / "docs" / "formats.md").read_text("utf-8")
    SHEET_PATH.write_text(re.search("```toml\n(.*?)```", manual, re.S)[1], "utf-8")
    assert run_cli("check", SHEET_PATH).out.startswith("Zoë is legal")


def test_import_reports_rules_forced_in_character_file(source):
    file_session = character_file_session.CharacterFileSession(str(SHEET_PATH))
    file_session.submit_action(
        force_action(Action(file_session.parse_command("buy Kaede Strength 8"))), is_interactive=False
    )
    assert "capped at 7. Forced" in run_cli("import", TARGET_PATH, SHEET_PATH).out
