"""Import and export of content packs, including invalid files."""

import os
import tomllib
from pathlib import Path
from random import Random

import pytest
from msgspec.structs import asdict

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from support.rulings import import_pack, run_handler, simulate_play_session
from tableside.rules.content.rulebook import list_table_names
from tableside.rules.content.schema import coerce_rule_value
from tableside.rules.engine.entities import RULE_OVERRIDES, RuleOverride
from tableside.rules.errors import RuleError, RuleViolation
from tableside.rules.house_rules import overrides
from tableside.rules.sheet.model import Sheet
from tableside.rules.sheet.validation import validate_sheet
from tableside.saves.formats.content_pack import ImportConflictError, format_pack, read_pack, serialize_pack
from tableside.saves.formats.document_reader import convert_document, read_document

DOCS_DIRECTORY = Path(__file__).parents[3] / "docs"
EXAMPLE_DIRECTORY = DOCS_DIRECTORY / "examples"
HEADER = 'game = "randomanime"\n'
KATANA = "[weapons.Katana]\nsize = 3\ndamage = 4\n"


@pytest.fixture
def driver():
    return CampaignDriver("randomanime")


@pytest.fixture
def write_file(tmp_path):
    def write_file(content, name="pack.toml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(tmp_path / name)

    return write_file


@pytest.mark.parametrize("game", ALL_GAMES)
def test_example_pack_covers_every_table_round_trips_and_is_playable(game, write_file):
    driver, other_driver = CampaignDriver(game, demo=True), CampaignDriver(game)
    entry = import_pack(driver, EXAMPLE_DIRECTORY / f"{game}.toml", replace=True)
    table_names = {key.partition(".")[0] for key in driver.campaign.rulebook.ruled}
    assert table_names == {"settings", *list_table_names(driver.campaign.game.rulebook_type)}
    assert "not a known value" not in str(entry.parts)
    import_pack(other_driver, write_file(format_pack(driver.campaign)), replace=True)
    assert asdict(other_driver.campaign.rulebook) == asdict(driver.campaign.rulebook)
    simulate_play_session(driver, Random(0))


def test_documented_pack_and_spreadsheets_import(driver, write_file):
    manual = (DOCS_DIRECTORY / "house-rules.md").read_text(encoding="utf-8")
    import_pack(driver, write_file(manual.split("```toml\n")[2].split("```")[0]))
    import_pack(driver, write_file(manual.split("```csv\n")[2].split("```")[0], "weapons.csv"))
    import_pack(driver, EXAMPLE_DIRECTORY / "weapons.csv", replace=True)
    weapons = driver.campaign.rulebook.weapons
    assert (weapons["Katana"].damage, weapons["Yumi"].range) == (4, 80)
    assert (weapons["Naginata"].note, "Crossbow" in weapons) == ("A blade, on a pole", False)
    assert tomllib.loads(format_pack(driver.campaign))["struck_out"] == {"weapons": ["Crossbow"]}


def test_imported_pack_has_table_origin_and_undoes_in_one_step(driver, write_file):
    import_pack(driver, write_file(f'{HEADER}[settings]\nmr_cap = 9\n{KATANA}origin = "text"'))
    assert driver.campaign.rulebook.weapons["Katana"].origin == "table"
    driver.run("undo")
    assert not driver.campaign.rulebook.ruled


def test_pack_for_sheet_contains_only_required_rows(driver):
    import_pack(driver, EXAMPLE_DIRECTORY / "randomanime.toml")
    sheet = Sheet("paper", {"gimmick:Ink Splash": 1}, {"realm": "Shonen"})
    required_rows = serialize_pack(driver.campaign, sheet)
    assert {table_name: list(rows) for table_name, rows in required_rows.items() if isinstance(rows, dict)} == {
        "gimmicks": ["Ink Splash"],
        "classes": ["Scribe"],
        "skills": ["Calligraphy"],
        "conditions": ["Inked"],
    }
    other_driver = CampaignDriver("randomanime")

    def list_error_messages():
        return [
            problem.message
            for problem in validate_sheet(other_driver.campaign.builder, sheet).errors
            if "Ink" in problem.message
        ]

    assert list_error_messages() == ["The sheet has the gimmick “Ink Splash”, which this campaign's rules lack."]
    import_pack(other_driver, required_rows)
    assert list_error_messages() == []


@pytest.mark.parametrize(
    ("invalid_text", "message"),
    [
        pytest.param('[armor.Scale]\nnote = "a "b"\n', r", line 6: .*quotes", id="unescaped quote"),
        ("[armor.Scale]\ngrad = 2", r": armor.Scale: .*“grad”. Did you mean grade\?"),
        ("[armor.Scale]\ndt = 2", ": armor.Scale: It lacks grade"),
        ('[armor.Scale]\ngrade = "two"', ": armor.Scale.grade: .*whole number"),
        ("[armor.Scale]\ngrade = 10000", ": armor.Scale.grade: .*9,999"),
        ("[armour.Scale]\ngrade = 2", ": .*Did you mean armor"),
        ("[settings]\nmr_kap = 5", ": settings: .*Did you mean mr_cap"),
        ("[[armor]]\ngrade = 2", r": armor: .*\[armor.NAME\]"),
        ("[armor]\ngrade = 2", ": armor.grade: A row is a table of fields"),
        (KATANA, ", line 5: The same name is given twice"),
        (KATANA.lower(), ": weapons.katana: Two rows have this name"),
        ('[skills." "]', ": skills.*cannot be blank"),
        ('[classes.Monk]\nskill = "Zen"', ": classes.Monk.skill: .*“Zen”"),
        ('[characters.Monk.ratings]\n"gimmick:Zen" = 1', ": characters.Monk.ratings: .*gimmick:Zen"),
        ('[struck_out]\nweapons = ["Sword"]', ": weapons.Sword: It is in use by Warrior"),
        pytest.param("x = " + "9" * 5000, ", line 5: .*too long", id="huge number"),
        pytest.param("x = " + "[" * 5000, ": It is nested more than 32", id="deep list"),
        pytest.param("x" + ".x" * 500_000 + " = 1", ": It is nested more than 32", id="deep key"),
        pytest.param("".join(f"[skills.s{index}]\n" for index in range(5001)), ": .*5,000 rows", id="rows"),
    ],
)
def test_invalid_pack_error_names_location_and_applies_nothing(driver, write_file, invalid_text, message):
    with pytest.raises(RuleError, match=r"pack\.toml" + message):
        import_pack(driver, write_file(HEADER + KATANA + invalid_text))
    assert (driver.campaign.version, driver.campaign.rulebook.ruled) == (0, set())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("p.toml", "", "empty"),
        ("p.toml", KATANA, "which game"),
        ("p.toml", 'game = "anima"', "for anima, and this campaign plays randomanime"),
        ("p.toml", HEADER + 'kind = "character"', "kind: It says “character”"),
        ("p.toml", b"# one\n# caf\xe9\n", "line 2: It is not UTF-8"),
        ("p.json", '{\n"game": "x"\n"kind"}', "line 3: It is not valid JSON"),
        ("p.json", "[1]", "no format"),
        ("weapons.csv", "damage,size\n3,3", "headed “name”"),
        ("weapons.csv", "name,size,damage\nYari,3,3\n\nBo,x,1", "line 4: weapons.Bo.size"),
        ("weapons.csv", "name,size,damage,skill\nYari,3,3,Zen", "line 2: weapons.Yari.skill"),
        ("weapons.csv", "name,size,dammage\nYari,3,3", "did you mean damage"),
        ("weapons.csv", "name,size,damage\nYari,3,3,4", "line 2: “4” is in a column with no"),
        ("weapons.csv", "name,size,Size\nYari,3,3", "Two columns"),
        ("weapons.csv", 'name,size,damage\n"Yari,3,3\nBo,1,1', "line 2: .*quotes"),
        ("weapons.csv", "name,size,damage\n,3,3", "line 2: .*cannot be blank"),
        ("list.csv", "name,note\nYari,long", "Name it after its table"),
    ],
)
def test_non_pack_file_error_names_cause(driver, write_file, name, content, message):
    with pytest.raises(RuleError, match=message):
        import_pack(driver, write_file(content, name))


def test_read_document_of_missing_file_or_directory_names_cause(tmp_path):
    with expect_error("read_failed", "gone.toml: No such file"):
        read_document(str(tmp_path / "gone.toml"))
    with expect_error("not_a_file", tmp_path):
        read_document(str(tmp_path))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.toml", "\ufeff" + f"{HEADER}\n\n{KATANA}".replace("\n", "\r\n")),
        ("P.TOML", 'Game = "RandomAnime"\n[Weapons.Katana]\nSize = 3\nDAMAGE = 4.0\nkind = "Melee"'),
        ("Sheet1.CSV", "\ufeffName;Size;Damage;One handed\r\n;;;\r\n Katana ;3,0;4;\r\n"),
        ("My weapons.tsv", 'Our weapons\n\n\t"size"\t"name"\tdamage\n\t3\tKatana\t+4\n'),
    ],
)
def test_pack_with_other_case_or_delimiter_reads_equal(driver, write_file, name, content):
    expected = read_pack(write_file(HEADER + KATANA, "clean.toml"), driver.campaign)
    assert read_pack(write_file(content, name), driver.campaign).overrides == expected.overrides


def test_conflicting_rows_are_replaced_only_with_allow_replace(driver):
    driver.run("rule set mr_cap 8", "rule add skills Zen note=ours")
    pack = {
        "settings": {"mr_cap": 9, "shield_dt": 2},
        "skills": {"ZEN": {"note": "theirs"}},
        "weapons": {"sword": {"size": 3, "damage": 9}},
    }
    with pytest.raises(ImportConflictError, match="settings mr_cap, skills Zen and weapons Sword"):
        import_pack(driver, pack)
    assert driver.campaign.rulebook.settings.shield_dt == 1
    import_pack(driver, pack, replace=True)
    rulebook = driver.campaign.rulebook
    assert (rulebook.skills["Zen"].note, rulebook.weapons["Sword"].damage) == ("theirs", 9)
    assert "0 changes to the rules; 4 already here" in str(import_pack(driver, pack).parts)


@pytest.mark.parametrize("name", ["[b]x[/]", "<script>", "=1+1", "../a.b", "刀 Zoë", 'a "b"'])
def test_row_name_with_markup_round_trips(driver, write_file, name):
    import_pack(driver, {"skills": {name: {"note": "\x1b[31mred"}}})
    other_driver = CampaignDriver("randomanime")
    import_pack(other_driver, write_file(format_pack(driver.campaign)))
    assert other_driver.campaign.rulebook.skills[name].note == "[31mred"


def test_read_document_strips_controls_and_keeps_spaces(write_file):
    path = write_file('{"a\\u001b": [" joins\\u202e\\n"]}', "d.json")
    assert read_document(path) == {"a": [" joins "]}


def test_convert_document_ignores_case_and_names_misspelt_field():
    assert convert_document({"Ratings": {"hp": 3}}, Sheet, "s.toml") == Sheet(ratings={"hp": 3})
    with pytest.raises(RuleError, match=r"s\.toml: 2: .*“ratngs”. Did you mean ratings\?"):
        convert_document([{}, {"ratngs": {}}], list[Sheet], "s.toml")


def test_spreadsheet_update_keeps_omitted_columns_and_resets_blank_cells(driver, write_file):
    before = driver.campaign.rulebook.weapons["Crossbow"]
    assert (before.skill, before.reload, before.range > 0) == ("Ranged", True, True)
    import_pack(driver, write_file("Name,Damage,RELOAD\ncrossbow,9,\n", "weapons.csv"), replace=True)
    after = driver.campaign.rulebook.weapons["Crossbow"]
    assert (after.damage, after.reload) == (9, False)
    assert (after.skill, after.size, after.range) == ("Ranged", before.size, before.range)


def test_pack_row_replaces_the_whole_existing_row(driver):
    import_pack(driver, {"weapons": {"Crossbow": {"size": 4, "damage": 9}}}, replace=True)
    assert driver.campaign.rulebook.weapons["Crossbow"].skill == "Melee"


def test_pack_exported_at_the_row_and_text_limits_is_read_back(driver, write_file):
    rows = {f"{index:06}".ljust(60, "é"): {"total": 9999, "note": "x" * 500} for index in range(4999)}
    rows["Long"] = {"total": -9999, "note": "龍" * 2000}
    import_pack(driver, {"difficulties": rows})
    other_driver = CampaignDriver("randomanime")
    import_pack(other_driver, write_file(format_pack(driver.campaign)))
    assert len(other_driver.campaign.rulebook.ruled) == 5000
    assert asdict(other_driver.campaign.rulebook) == asdict(driver.campaign.rulebook)


def test_content_past_the_size_limit_is_refused_but_can_shrink(driver, monkeypatch):
    import_pack(driver, {"skills": {name: {"note": "x" * 2000} for name in "AB"}})
    monkeypatch.setattr(overrides, "MAX_CONTENT_BYTES", 1000)
    with pytest.raises(RuleError, match="own rules take at most"):
        driver.run("rule add skills C")
    driver.run("rule edit skills A note=short")
    assert driver.campaign.rulebook.skills["A"].note == "short"


def test_file_past_the_size_limit_is_refused_unread(driver, write_file):
    os.truncate(path := write_file(HEADER), 60_000_001)
    with expect_error("file_too_large", "60 MB"):
        import_pack(driver, path)


@pytest.mark.parametrize("values", ["kg=0.00001", "credits=999999.999999999", f"note='Rungs, {'up. ' * 40}'"])
def test_exported_pack_with_unusual_value_is_read_back(write_file, values):
    driver, other_driver = (CampaignDriver("anomaly", f"rule add gear Ladder {values}"), CampaignDriver("anomaly"))
    import_pack(other_driver, write_file(format_pack(driver.campaign)))
    assert other_driver.campaign.rulebook.gear["Ladder"] == driver.campaign.rulebook.gear["Ladder"]


def test_exported_pack_with_dangling_prerequisite_imports_when_forced(driver, write_file):
    row = coerce_rule_value(
        driver.campaign.game.rulebook_type, "gimmicks.Feint", {"gp": 1, "requires": ["Nonexistent"]}
    )
    run_handler(
        driver, lambda context: context.campaign.put_entity(RULE_OVERRIDES, "gimmicks.Feint", RuleOverride(row))
    )
    other_driver, path = CampaignDriver("randomanime"), write_file(format_pack(driver.campaign))
    with pytest.raises(RuleViolation, match="Nonexistent"):
        import_pack(other_driver, path)
    import_pack(other_driver, path, force=True)
    assert asdict(other_driver.campaign.rulebook) == asdict(driver.campaign.rulebook)


def test_unquoted_row_name_with_a_space_is_refused_with_the_remedy(driver, write_file):
    with pytest.raises(RuleError, match=r"line 2: .*Quote a name"):
        import_pack(driver, write_file(f"{HEADER}[weapons.Heavy axe]\n"))
