"""A GM's own workbook or CSV file."""

from datetime import date
from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook

from support.errors import expect_error
from support.foreign_files import import_file, write_ods, write_xlsx
from support.play import CampaignDriver
from tableside.saves.formats import workbook_reader

ROWS = [
    ["Arms of the coast"],
    [],
    ["Weapon", "Skill", "Size", "Damage", "Range", "Price"],
    ["Blades"],
    ["Épée", "Melee", 3, 4, "-", 12.5],
    ["Bows"],
    ["Yumi", "Ranged", 4, 3, 80, 30],
    ["Total", "", 7, 7, 80, 42.5],
]


def write_csv(path, rows_by_sheet):
    (rows,) = rows_by_sheet.values()
    Path(path).write_text("\n".join(";".join(map(str, row)) for row in rows), encoding="utf-8")
    return path


@pytest.fixture
def driver():
    return CampaignDriver("randomanime")


@pytest.mark.parametrize(("write_file", "path"), [(write_xlsx, "a.xlsx"), (write_ods, "a.ods"), (write_csv, "a.csv")])
def test_title_sections_dashes_and_own_columns_are_read_or_named(driver, write_file, path):
    report = import_file(driver, write_file(path, {"Sheet1": ROWS}))
    rulebook = driver.campaign.rulebook
    assert rulebook.ruled == {"weapons.Épée", "weapons.Yumi"}
    assert [(row.damage, row.range) for row in map(rulebook.weapons.get, ("Épée", "Yumi"))] == [(4, 0), (3, 80)]
    assert all(text in report.partition("Skipped")[2] for text in ("Price", "Blades and Bows", "Total"))


def test_workbook_has_one_table_a_worksheet_and_names_the_others(driver):
    sheets = {
        "Weapons": [["Name", "Skill", "Size", "Damage"], ["Fan", "Zen", 1, 1]],
        "Skills": [["Name", "Notes"], ["Zen", "Calm"]],
        "Plot": [["Name", "Secret"], ["Mayor", "A vampire"]],
    }
    report = import_file(driver, write_xlsx("gear.xlsx", sheets))
    assert driver.campaign.rulebook.ruled == {"weapons.Fan", "skills.Zen"}
    assert driver.campaign.rulebook.skills["Zen"].note == "Calm" and "tables: Plot" in report


def test_merged_cell_fills_its_rows_and_hidden_worksheet_is_skipped(driver):
    rows = [["Name", "Skill", "Size", "Damage"], ["Yumi", "Ranged", 4, 3], ["Sling", None, 1, 1]]
    workbook = load_workbook(write_xlsx("gear.xlsx", {"Weapons": rows, "Old weapons": ROWS}))
    workbook["Weapons"].merge_cells("B2:B3")
    workbook["Old weapons"].sheet_state = "hidden"
    workbook.save("gear.xlsx")
    assert "Hidden worksheets: Old weapons" in import_file(driver, "gear.xlsx")
    assert driver.campaign.rulebook.weapons["Sling"].skill == "Ranged"


@pytest.mark.parametrize(("value", "text"), [("#NAME?", "#NAME?"), (date(2024, 1, 2), "a date"), (2.5, "2.5")])
def test_cell_that_is_not_a_whole_number_is_refused_with_its_line(driver, value, text):
    with expect_error("invalid_file", "worksheet Weapons, line 2", text):
        import_file(driver, write_xlsx("gear.xlsx", {"Weapons": [["Name", "Size", "Damage"], ["Fan", 1, value]]}))


@pytest.mark.parametrize(("encoding", "path"), [("cp1252", "a.csv"), ("utf-16", "a.csv"), ("utf-16", "a.txt")])
def test_csv_in_another_encoding_is_refused_with_how_to_save_it(driver, encoding, path):
    Path(path).write_text("name,size,damage\nÉpée,3,4\n", encoding=encoding)
    with expect_error("invalid_file", ".xlsx or CSV UTF-8"):
        import_file(driver, path)


def test_workbook_past_a_limit_is_refused(driver, monkeypatch):
    workbook = load_workbook(write_xlsx("gear.xlsx", {"Weapons": ROWS}))
    workbook["Weapons"]["Z1048576"] = "stray"
    workbook.save("gear.xlsx")
    with expect_error("file_too_large", "Weapons", "9,999 rows"):
        import_file(driver, "gear.xlsx")
    monkeypatch.setattr(workbook_reader, "MAX_UNPACKED_BYTES", 1000)
    with expect_error("file_too_large", "unpacks"):
        import_file(driver, "gear.xlsx")


@pytest.mark.parametrize(
    ("change", "text"),
    [(lambda content: content[:-100], "incomplete"), (lambda content: b"\xd0\xcf\x11\xe0" + content, "password")],
)
def test_truncated_or_encrypted_workbook_is_refused_with_the_cause(driver, change, text):
    path = Path(write_xlsx("gear.xlsx", {"Weapons": ROWS}))
    path.write_bytes(change(path.read_bytes()))
    with expect_error("invalid_file", text):
        import_file(driver, path)


HEADER, FAN = ["Name", "Skill", "Size", "Damage"], ["Fan", "Melee", 1, 2]
LAYOUTS = {
    "stacked": [HEADER, FAN, [], ["Skills"], ["Name", "Notes"], ["Zen", "Calm"]],
    "side by side": [[*HEADER, "", "Skill", "Notes"], [*FAN, "", "Zen", "Calm"]],
}


def rewrite_part(path, part_name, old, new):
    with ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert old in parts[part_name]
    with ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text.replace(old, new, 1) if name == part_name else text)
    return path


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("write_file", "path"), [(write_xlsx, "a.xlsx"), (write_csv, "a.csv")])
def test_several_tables_on_one_sheet_are_each_read(driver, write_file, path, layout):
    import_file(driver, write_file(path, {"Weapons": LAYOUTS[layout]}))
    rulebook = driver.campaign.rulebook
    assert (rulebook.ruled, rulebook.skills["Zen"].note) == ({"weapons.Fan", "skills.Zen"}, "Calm")


@pytest.mark.parametrize(
    "rows",
    [
        [["Name", "The coast campaign"], [], HEADER, FAN],
        [*[[]] * 25, HEADER, FAN],
        [[f"{heading}:" for heading in HEADER], FAN],
        [["No.", "Arm", *HEADER[1:]], [1, *FAN]],
        [["Name", "Size", "", "Skill", "Damage"], ["Fan", 1, "", "Melee", 2]],
        [HEADER, ["Club2", "Melee", 1, 1], [], ["Name", "Damage", "Size"], ["Fan", 2, 1]],
    ],
)
def test_layout_of_the_headings_does_not_change_the_row(driver, rows):
    import_file(driver, write_xlsx("a.xlsx", {"Weapons": rows}))
    row = driver.campaign.rulebook.weapons["Fan"]
    assert (row.size, row.damage) == (1, 2)


def test_row_above_the_headings_is_reported(driver):
    report = import_file(driver, write_csv("a.csv", {"": [["Dirk", "Melee", 1, 1], HEADER, FAN]}))
    assert "Rows above the headings: Dirk Melee 1 1" in report


@pytest.mark.parametrize("path", ["weapons", "weapons.txt", "weapons.xls", "weapons.xlsx"])
def test_csv_with_another_suffix_is_recognized_by_content(driver, path):
    import_file(driver, write_csv(path, {"": [HEADER, FAN]}))
    assert driver.campaign.rulebook.ruled == {"weapons.Fan"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Dirk,35,10\nStick,,", {"weapons.Dirk", "weapons.Stick"}), ("Blades,,\nDirk,35,10", {"weapons.Dirk"})],
)
def test_name_alone_in_plain_csv_is_a_row_unless_the_table_begins_with_a_section(text, expected):
    driver = CampaignDriver("anima")
    Path("weapons.csv").write_text(f"name,damage,speed\n{text}")
    import_file(driver, "weapons.csv")
    assert driver.campaign.rulebook.ruled == expected


def test_formula_without_a_saved_result_is_refused_and_not_read_as_blank(driver):
    with expect_error("invalid_file", "line 2", "“Range” is a formula"):
        import_file(driver, write_xlsx("a.xlsx", {"Weapons": [[*HEADER, "Range"], [*FAN, "=2*40"]]}))


def test_merged_cell_of_ods_fills_its_rows(driver):
    write_ods("a.ods", {"Weapons": [HEADER, ["Yumi", "Ranged", 4, 3], ["Sling", None, 1, 1]]})
    rewrite_part("a.ods", "content.xml", "><text:p>Ranged", ' table:number-rows-spanned="2"><text:p>Ranged')
    import_file(driver, "a.ods")
    assert driver.campaign.rulebook.weapons["Sling"].skill == "Ranged"


def test_sparse_ods_is_refused_before_the_library_allocates_it(driver, monkeypatch):
    write_ods("a.ods", {"Weapons": [HEADER, [], FAN]})
    blank_row = "<table:table-row><table:table-cell/>"
    rewrite_part("a.ods", "content.xml", blank_row, blank_row.replace(">", ' table:number-rows-repeated="999999">', 1))
    monkeypatch.setattr(workbook_reader, "CalamineWorkbook", None)
    with expect_error("file_too_large", "9,999 rows"):
        import_file(driver, "a.ods")


def test_table_without_names_is_not_read_as_the_table_of_its_first_field(driver):
    with expect_error("invalid_file", "No column is headed “name”"):
        import_file(driver, write_csv("a.csv", {"": [HEADER[1:], FAN[1:]]}))


@pytest.mark.parametrize(
    ("game", "path", "text", "expected"),
    [
        ("exalted", "mine.csv", "name,motes,health\nCrane,3,1", "charms.Crane"),
        ("anima", "martial arts.csv", "name,kind,dp\nCrane,martial art,50", "powers.Crane"),
    ],
)
def test_csv_of_the_first_release_is_not_taken_for_a_later_table(game, path, text, expected):
    driver = CampaignDriver(game)
    Path(path).write_text(text)
    import_file(driver, path)
    assert driver.campaign.rulebook.ruled == {expected}
