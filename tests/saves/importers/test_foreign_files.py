"""What all the formats of other programs share: detection, the report, the command line and robustness."""

import json
import os
import re
from pathlib import Path
from random import Random
from zipfile import ZipFile

import pytest

from support import foreign_files as files
from support.cli import read_database_rows, run_cli
from support.errors import expect_error
from support.play import CampaignDriver
from tableside.rules.errors import RuleError
from tableside.saves.importers.import_service import read_import_request

MUTATION_COUNT = int(os.environ.get("TABLESIDE_MUTATION_COUNT", "15"))
GEAR_ROWS = {"Weapons": [["Weapon", "Size", "Damage", "Price"], ["Blades"], ["Fan", 1, 2, "-"]]}
FORMATS = {
    "workbook": ("anima", files.write_anima_workbook),
    "actor": ("anima", lambda path: files.write_json(path, files.build_foundry_actor())),
    "items": ("anima", lambda path: files.write_json(path, files.build_foundry_actor()["items"])),
    "anathema": ("exalted", files.write_anathema_file),
    "generator": ("exalted", lambda path: files.write_json(path, files.build_generator_character())),
    "charms": (
        "exalted",
        lambda path: files.write_json(path, [files.build_generator_charm(prerequisites=[["a.b.c"]])]),
    ),
    "xlsx": ("randomanime", lambda path: files.write_xlsx(path, GEAR_ROWS)),
    "ods": ("randomanime", lambda path: files.write_ods(path, GEAR_ROWS)),
}
JSON_VALUES = [None, "", "x" * 5000, "[/b]\x1b:", -1, 0, 11, 10**6 - 1, 10**30, 1.5, True, [], [[]], {}, {"value": []}]
XML_VALUES = [b"", b"x" * 300, b"[/b]:/", b"-1", b"0", b"11", b"99", b"999999", b"1e300", b"1.5", b"#NAME?"]
XML_VALUE_PATTERN = re.compile(rb'(?<==")[^"<>]*(?=")|(?<=>)[^<>]+(?=</)')


def mutate_json(content, rng):
    root = json.loads(content)
    containers = [root]
    for container in containers:  # breadth-first: the loop appends to this list
        values = container.values() if isinstance(container, dict) else container
        containers += [value for value in values if value and isinstance(value, dict | list)]
    slots = [(each, key) for each in containers for key in (each if isinstance(each, dict) else range(len(each)))]
    container, key = rng.choice(slots)
    container[key] = rng.choice(JSON_VALUES)
    return json.dumps(root).encode()


def mutate_xml(content, rng):
    found = rng.choice(list(XML_VALUE_PATTERN.finditer(content)))
    return content[: found.start()] + rng.choice(XML_VALUES) + content[found.end() :]


def write_mutation(original_path, path, rng):
    content = original_path.read_bytes()
    if rng.random() < 0.2:
        index = rng.randrange(len(content))
        path.write_bytes(content[:index] + rng.choice([b"", rng.randbytes(1) + content[index + 1 :]]))
    elif content.startswith(b"PK"):
        with ZipFile(original_path) as original, ZipFile(path, "w") as archive:
            names = [name for name in original.namelist() if re.search("sheet|workbook|Strings|content.xml", name)]
            mutated_name = rng.choice(names)
            for name in original.namelist():
                archive.writestr(
                    name, mutate_xml(original.read(name), rng) if name == mutated_name else original.read(name)
                )
    else:
        path.write_bytes((mutate_xml if content.startswith(b"<") else mutate_json)(content, rng))


@pytest.mark.parametrize("format_name", FORMATS)
def test_mutated_file_is_refused_or_gives_a_playable_result(format_name):
    game, write_file = FORMATS[format_name]
    original_path, path, rng = Path(write_file("original")), Path("mutated"), Random(format_name)
    imported_count = 0
    for _ in range(MUTATION_COUNT):
        write_mutation(original_path, path, rng)
        driver = CampaignDriver(game)
        try:
            files.import_file(driver, path, is_forced=True)
        except RuleError as error:
            assert "mutated" in str(error) and not driver.campaign.rulebook.ruled
            continue
        imported_count += 1
        for character in driver.campaign.list_characters():
            driver.get_derived_stats(character.name)
            driver.run("add Foe", f"join {character.handle}", "start")
            driver.run(*["next"] * (driver.turn == "Foe"), "force auto")
    assert imported_count


@pytest.mark.parametrize("format_name", list(FORMATS)[:6])
def test_file_of_another_game_is_refused_by_content(format_name):
    game, write_file = FORMATS[format_name]
    with expect_error("wrong_game", game.capitalize(), "plays Anomaly"):
        read_import_request(write_file("download"), CampaignDriver("anomaly").campaign)


def test_dry_run_prints_the_report_and_changes_nothing():
    CampaignDriver("exalted", path="c")
    original_rows = read_database_rows("c")
    output = run_cli("import", "c", files.write_anathema_file("zoe.ecg"), "--dry-run").out
    assert read_database_rows("c") == original_rows
    assert output.index("Read") < output.index("Differs") < output.index("Skipped") < output.index("Zoë is imported")


def test_character_imported_as_a_foe_and_its_rows_are_hidden_from_players():
    CampaignDriver("anima", path="c")
    path = files.write_json("bruno.json", files.build_foundry_actor())
    result = json.loads(run_cli("import", "c", path, "--role", "foe", "--json").out)
    assert result["report"][0] == "Read" and "Bruno is imported" in result["text"]
    assert not re.search(
        "Bruno|Chispa|Concha", run_cli("log", "c", "--players").out + run_cli("show", "c", "--players").out
    )


def test_exported_provisional_row_does_not_replace_a_filled_one():
    source, target = CampaignDriver("exalted", path="source"), CampaignDriver("exalted")
    files.import_file(source, files.write_json("ilse.json", files.build_generator_character()))
    run_cli("export", "source", "Ilse", "-o", "ilse.toml")
    files.import_file(target, files.write_json("melee.json", [files.build_generator_charm()]))
    files.import_file(target, "ilse.toml")
    assert target.campaign.rulebook.charms["Ember Edge"].unit_motes == 1


def test_directory_reports_progress_after_each_file():
    for name in "ab":
        files.write_json(f"spells/{name}.json", files.build_foundry_spell(name))
    calls = []
    read_import_request("spells", CampaignDriver("anima").campaign, on_progress=lambda *counts: calls.append(counts))
    assert calls == [(1, 2), (2, 2)]


def write_group():
    actor = files.build_foundry_actor()
    for file_name, name in (("a", "Bruno"), ("b", "Carla"), ("c", "Carla")):
        files.write_json(f"group/{file_name}.json", actor | {"name": name})
    files.write_json("group/d.json", files.build_generator_character())
    files.write_json("group/magic/spell.json", files.build_foundry_spell(damage=90))


def test_directory_imports_its_characters_after_its_catalogs_in_one_step():
    write_group()
    driver = CampaignDriver("anima")
    report = files.import_file(driver, "group")
    assert [character.name for character in driver.campaign.list_characters()] == ["Bruno", "Carla"]
    assert driver.campaign.rulebook.powers["Chispa Veloz"].grades[0].damage == 90
    assert "c.json: Carla is also in b.json" in report and "d.json: It is a character" in report
    driver.run("undo")
    assert (list(driver.campaign.list_characters()), driver.campaign.rulebook.ruled) == ([], frozenset())


def test_directory_of_foes_is_hidden_from_players():
    write_group()
    CampaignDriver("anima", path="c")
    assert "Carla is imported" in run_cli("import", "c", "group", "--role", "foe").out
    output = run_cli("log", "c", "--players").out + run_cli("show", "c", "--players").out
    assert not re.search("Bruno|Carla|Concha|Susurro|Chispa|group", output)
