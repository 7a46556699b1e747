"""The Anima workbook and Foundry's files. Expected numbers are those that the fixtures state."""

import pytest

from support import foreign_files
from support.errors import expect_error
from support.foreign_files import build_foundry_spell, import_file, write_anima_workbook, write_json
from support.play import CampaignDriver
from tableside.rules.games.anima.casting.tiers import build_grade_tier
from tableside.rules.games.anima.importers.names import get_name_table
from tableside.rules.games.anima.importers.power_fields import parse_numbers
from tableside.rules.house_rules.dry_run import dry_run_overrides
from tableside.rules.powers.power_rules import get_power_rules
from tableside.saves.formats.content_pack import ImportConflictError


@pytest.fixture
def driver():
    return CampaignDriver("anima")


def get_profile(driver, name):
    return driver.campaign.builder.get_profile(driver.campaign.get_sheet(driver.get_character(name)))


@pytest.mark.parametrize("version", ["8.6", "8.7"])
def test_workbook_character_has_the_final_numbers_of_its_file(driver, version):
    import_file(driver, write_anima_workbook("ines.xlsm", version))
    expected = {"Life Points": 135, "Attack": 90, "Block": 15, "Dodge": 100, "MR": 85, "PhR": 50, "Zeon": 600, "MA": 50}
    expected |= {"Magic Projection": 110, "Defensive Projection": 90, "Psychic potential": 60, "Free PP": 4}
    expected |= {"Occult": 120, "Search": 0, "Tactics": 45, "Accumulation DEX": 5}
    profile = get_profile(driver, "Inés Vega")
    assert {name: profile[name] for name in expected} == expected
    assert (profile.scores["DEX"], profile.level, profile.is_trained("Medicine")) == (9, 4, False)
    assert [(row.name, len(levels)) for row, levels in profile.class_history.class_periods] == [
        ("Acrobatic Warrior", 2),
        ("Wizard", 2),
    ]
    stats = driver.get_derived_stats("Inés")
    # The file's 95 counts bare hands, +20. The sword has speed 0 and quality +5.
    assert (stats["Initiative"], stats["Damage"]) == ("80", "75 Cut")
    assert not [problem for problem in driver.validate_sheet("Inés").errors if "lack" in problem.message]


def test_workbook_gear_advantages_and_belongings_have_our_names(driver):
    import_file(driver, write_anima_workbook("ines.xlsm"))
    character = driver.get_character("Inés")
    sheet, belongings = driver.campaign.get_sheet(character), driver.view.get_belongings(character.id)
    choices = {"weapon:1": "Long sword", "weapon:2": "Lanzadardos", "weapon:3": "Short bow", "armor:1": "Padded"}
    assert (choices | {"pick:Lowered Characteristic 1": "PER"}).items() <= sheet.choices.items()
    keys = ("advantage:The Gift", "advantage:Quick Reflexes", "power:Daimah", "power:Ki Control", "martial_art:Kempo")
    assert [key for key in keys if not sheet[key]] == [] and not sheet["power:Ki Detection"]
    launcher = driver.campaign.rulebook.weapons["Lanzadardos"]
    assert (launcher.damage, launcher.type, launcher.range, launcher.reload) == (25, "Thrust", 25, 2)
    assert (belongings.money, belongings.items) == (12, {"Cuerda": 1})


def test_workbook_powers_are_automated_and_usable_in_a_fight(driver):
    import_file(driver, write_anima_workbook("ines.xlsm"))
    powers = driver.campaign.rulebook.powers
    assert "Sol cautivo" not in powers  # above the path's level
    assert [grade.shield for grade in powers["Muro de brasas"].grades] == [70, 140, 700, 1400]
    assert (powers["Chispa veloz"].type, powers["Sopor"].resistance, powers["Sopor"].grades[0].difficulty) == (
        "Heat",
        "MR",
        120,
    )
    assert [(row.fatigue, row.damage) for row in powers["Astilla"].sorted_results[:4]] == [
        (2, 0),
        (1, 0),
        (0, 40),
        (0, 60),
    ]
    assert (powers["Tajo del alba"].steps, powers["Tajo del alba"].cost) == (
        ("attack +50", "attack"),
        {"ki_dex": 12, "ki_str": 3},
    )
    dry_run_overrides(driver.campaign, driver.campaign.rulebook.ruled)
    driver.run("add Wolf", "join Inés", "start")
    assert "Chispa veloz" in driver.run("use Chispa Wolf")
    assert driver.get_meters("Inés")["zeon"] == 560


def test_workbook_with_unified_ki_pays_a_technique_from_any_pool(driver):
    def sum_pools():
        return sum(value for key, value in driver.get_meters("Inés").items() if key.startswith("ki_"))

    import_file(driver, write_anima_workbook("ines.xlsm"))
    assert (sum_pools(), driver.get_meters("Inés")["ki_dex"]) == (60, 10)
    driver.run("add Wolf", "join Inés", "start")
    driver.run(*["next"] * (driver.turn == "Wolf"), "accumulate ki", *["next"] * 4)
    driver.run("use Tajo Wolf")  # DEX 12 and STR 3
    assert sum_pools() == 45


def test_workbook_has_the_amplified_ma_and_reports_its_languages(driver):
    rows = {
        "Místicos!L11": ["ACT"],
        "Místicos!L12": [55],
        "Principal!C67": ["Lenguas"],
        "Principal!C68": ["1º", "Ogham"],
    }
    report = import_file(driver, write_anima_workbook("ines.xlsm", changed_rows=rows))
    assert get_profile(driver, "Inés")["MA"] == 55 and "languages: Ogham" in report


@pytest.mark.parametrize(
    ("changed_rows", "code", "text"),
    [
        ({"Principal!N11": ["#NAME?"]}, "formula_error", "Principal!N11 is #NAME?"),
        ({"PDs!AA25": [None]}, "missing_field", "HA_final is blank"),
        ({"PDs!AA25": ["alto"]}, "invalid_number", "PDs!AA25"),
    ],
)
def test_workbook_without_a_needed_number_is_refused_with_its_cell(driver, changed_rows, code, text):
    with expect_error(code, "ines.xlsm", text):
        import_file(driver, write_anima_workbook("ines.xlsm", changed_rows=changed_rows))


def test_workbook_error_in_an_optional_number_is_reported_and_the_rest_imported(driver):
    report = import_file(driver, write_anima_workbook("ines.xlsm", changed_rows={"PDs!AA95": ["#REF!"]}))
    assert "PDs!AA95 is #REF!" in report and get_profile(driver, "Inés")["Attack"] == 90


def test_one_undo_removes_the_character_and_its_rows(driver):
    import_file(driver, write_anima_workbook("ines.xlsm"))
    driver.run("undo")
    assert (list(driver.campaign.list_characters()), driver.campaign.rulebook.ruled) == ([], frozenset())


def test_second_import_of_a_workbook_changes_nothing(driver):
    import_file(driver, write_anima_workbook("ines.xlsm"))
    text = import_file(driver, "ines.xlsm", allow_replace=True)
    assert "No differences." in text and "to the rules" not in text


def test_catalog_fills_a_provisional_spell_and_conflicts_only_afterwards(driver):
    import_file(driver, write_anima_workbook("ines.xlsm"))
    assert driver.campaign.rulebook.powers["Chispa veloz"].provisional
    import_file(driver, write_json("spell.json", build_foundry_spell()))
    row = driver.campaign.rulebook.powers["Chispa veloz"]
    assert (row.provisional, row.grades[1].damage, row.description) == (False, 160, "Arde & vuela [b].")
    with pytest.raises(ImportConflictError):
        import_file(driver, write_json("spell.json", build_foundry_spell(damage=90)))


def test_spell_named_like_a_power_of_another_kind_or_path_is_added_beside_it(driver):
    spells = [build_foundry_spell("Flight", via) for via in ("air", "fire")]
    import_file(driver, write_json("spells.json", spells))
    powers = driver.campaign.rulebook.powers
    assert (powers["Flight"].kind, powers["Flight (Air)"].path, powers["Flight (Fire)"].path) == (
        "ki ability",
        "Air",
        "Fire",
    )
    assert "0 changes" in import_file(driver, "spells.json")


def test_spell_has_the_healing_or_the_base_damage_and_type_that_its_texts_state(driver):
    cure, thorn = build_foundry_spell("Cura menor", damage=0), build_foundry_spell("Púa", damage=0)
    cure["system"]["spellType"] = "effect"
    cure["system"]["grades"]["base"]["description"] = "35 Puntos de vida"
    thorn["system"] |= {"critic": "", "description": "Tiene daño base 65 y ataca en TA de Penetrantes."}
    import_file(driver, write_json("spells.json", [cure, thorn]))
    powers = driver.campaign.rulebook.powers
    assert (powers["Cura menor"].grades[0].heals, powers["Púa"].damage, powers["Púa"].type) == (35, 65, "Thrust")


@pytest.mark.parametrize("radii", [(5, 5, 5, 5), (5, 10, 20, 40)])
def test_area_spell_has_the_radius_of_each_grade(driver, radii):
    spell = build_foundry_spell()
    for grade, radius in zip(spell["system"]["grades"].values(), radii, strict=True):
        grade["description"] = f"Área de {radius} metros de radio"
    import_file(driver, write_json("spell.json", spell))
    rulebook, rules = driver.campaign.rulebook, get_power_rules(driver.campaign.game)
    rows = [build_grade_tier(rulebook.powers["Chispa Veloz"], index).row for index in range(4)]
    assert [rules.compile_row(rulebook, row).targeting.area for row in rows] == [f"{radius} m" for radius in radii]


def test_spell_with_two_grades_of_one_cost_is_valid_and_reported(driver):
    spell = build_foundry_spell()
    spell["system"]["grades"]["arcane"]["zeon"] = {"value": 90}
    assert "equal costs" in import_file(driver, write_json("spell.json", spell))
    assert [grade.zeon for grade in driver.campaign.rulebook.powers["Chispa Veloz"].grades] == [30, 60, 90, 91]


def test_foundry_actor_has_the_numbers_gear_and_powers_of_its_file(driver):
    report = import_file(driver, write_json("bruno.json", foreign_files.build_foundry_actor()))
    expected = {"Life Points": 180, "Attack": 110, "Block": 105, "MR": 75, "Notice": 85, "Sciences": 40, "Zeon": 300}
    profile = get_profile(driver, "Bruno")
    assert {name: profile[name] for name in expected} == expected
    assert (profile.scores["STR"], profile.scores["INT"], profile.sheet.choices["class"]) == (8, 9, "Dark Paladin")
    assert {row.name for row in profile.powers} == {"Chispa Veloz", "Susurro", "Doble filo"}
    assert list(profile.owned_weapons) == ["Long sword", "Unarmed"]
    stats = driver.get_derived_stats("Bruno")
    # The base of 70 counts bare hands, +20. Spare Wear Armor cancels the armor's penalty.
    assert (stats["Initiative"], stats["Cut AT"]) == ("50", "4")
    assert "title: Barón" in report
    dry_run_overrides(driver.campaign, driver.campaign.rulebook.ruled)
    driver.run("add Wolf", "join Bruno", "start")
    assert "long sword" in driver.run("attack Wolf").lower()


def test_foundry_creature_has_damage_resistance_and_its_natural_armor(driver):
    actor = foreign_files.build_foundry_actor() | {"items": [foreign_files.build_foundry_armor("Piel", "natural")]}
    actor["system"]["general"]["settings"] = {"defenseType": {"value": "resistance"}}
    import_file(driver, write_json("beast.json", actor))
    stats = driver.get_derived_stats("Bruno")
    assert get_profile(driver, "Bruno").has_damage_resistance
    assert (stats["Cut AT"], stats["Heat AT"], stats["Energy AT"]) == ("4", "1", "0")


def test_weapon_with_other_numbers_is_added_and_ours_is_kept(driver):
    report = import_file(driver, write_json("sword.json", foreign_files.build_foundry_weapon(damage=55)))
    weapons = driver.campaign.rulebook.weapons
    assert (weapons["Long sword"].damage, weapons["Espada larga"].damage) == (50, 55)
    assert "damage 55, ours 50" in report


def test_directory_imports_its_catalogs_and_names_every_other_file(driver):
    write_json("packs/magic/a.json", build_foundry_spell())
    write_json("packs/psychic/b.json", foreign_files.build_foundry_psychic_power())
    write_json("packs/armor.json", foreign_files.build_foundry_armor())
    write_json("packs/npcs/npc.json", foreign_files.build_foundry_actor())
    write_json("packs/folder.json", {"name": "Armas", "type": "Item", "_key": "!folders!a"})
    open("packs/cut.json", "w").close()
    report = import_file(driver, "packs")
    rulebook = driver.campaign.rulebook
    assert rulebook.ruled == {"powers.Chispa Veloz", "powers.Susurro", "armor.Concha"}
    assert (rulebook.powers["Susurro"].resistance, rulebook.armor["Concha"].at) == ("PsR", (4, 3, 4, 1, 0, 2, 0))
    assert all(text in report.partition("Skipped")[2] for text in ("npc.json", "Armas", "cut.json: It is empty"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Daño Base de 120 / 5 metros", {"damage": 120}),
        ("160 Daño / -2 TA", {"damage": 160, "penetration": 2}),
        ("+20 Daño", {}),
        ("Tiene 1.500 puntos de Resistencia", {"shield": 1500}),
        ("RM o RP 140", {"difficulty": 140}),
        ("RP +30", {}),
        ("10 metros / 140 RF", {"difficulty": 140}),
        ("+20 RM", {}),
    ],
)
def test_effect_text_gives_only_the_numbers_that_it_states(text, expected):
    assert parse_numbers(text) == expected


@pytest.mark.parametrize(
    "category", ["classes", "weapons", "shields", "armor", "advantages", "martial_arts", "technique_effects"]
)
def test_name_table_refers_only_to_bundled_rows(driver, category):
    assert get_name_table(category).keys() <= getattr(driver.campaign.rulebook, category).keys()


def test_spell_with_spaces_around_its_type_is_a_spell(driver):
    import_file(driver, write_json("spell.json", build_foundry_spell() | {"type": " spell "}))
    assert driver.campaign.rulebook.powers["Chispa Veloz"].kind == "spell"
