"""Anathema's and the generator's files. Expected numbers follow from the fixtures and the rules."""

import pytest

from support.errors import expect_error
from support.foreign_files import (
    ANATHEMA_TEXT,
    build_generator_character,
    build_generator_charm,
    import_file,
    write_anathema_file,
    write_json,
)
from support.play import CampaignDriver
from tableside.rules.house_rules.dry_run import dry_run_overrides


@pytest.fixture
def driver():
    return CampaignDriver("exalted")


def get_sheet(driver, name):
    return driver.campaign.get_sheet(driver.get_character(name))


def test_anathema_character_has_its_traits_powers_and_gear(driver):
    report = import_file(driver, write_anathema_file("zoe.ecg"))
    sheet = get_sheet(driver, "Zoë")
    expected = {"ability:Melee": 4, "ability:Martial Arts": 2, "craft:Glass": 2, "specialty:Melee/Swords": 2}
    expected |= {"background:Allies/The Guild": 2, "favoured:Endurance": 1, "charm:Ox-Body Technique": 2}
    expected |= {"spell:Death of Obsidian Butterflies": 1, "part:Red Dawn/Hungry Tiger Technique": 1}
    assert expected.items() <= sheet.ratings.items()
    choices = {"option:Keen (Sense) Technique 1": "Hearing and Touch", "material:Daiklave": "Orichalcum"}
    assert (choices | {"flaw": "Berserk Anger", "ranks": "Mental, Physical, Social"}).items() <= sheet.choices.items()
    assert driver.get_derived_stats("Zoë")["Health"] == "-0 -0 -1 -1 -1 -2 -2 -2 -2 -4 I"
    assert driver.validate_sheet("Zoë").errors == []
    assert all(text in report for text in ("Singing Whip", "Player", "Linguistics"))
    driver.run("add Soldier", "join Zoë", "start")
    assert "daiklave" in driver.run("attack Soldier").lower()


def test_anathema_experience_is_spent_at_the_campaigns_prices(driver):
    import_file(driver, write_anathema_file("zoe.ecg"))
    # A caste Ability from 3 to 4 costs 3 × 2 - 1, and a caste Charm 8.
    assert (get_sheet(driver, "Zoë").earned_experience, driver.get_spent_points("Zoë")) == (25, {"Experience": 13})


def test_catalog_fills_and_renames_a_provisional_charm_on_the_sheet(driver):
    import_file(driver, write_anathema_file("zoe.ecg"))
    assert driver.campaign.rulebook.charms["Parting Reedsand Rain"].provisional
    fields = {"category": "martial_arts:heron", "exalt_type": "Solar", "cost": {"motes": 4}}
    import_file(driver, write_json("heron.json", [build_generator_charm("Parting the Reeds and Rain", **fields)]))
    charms = driver.campaign.rulebook.charms
    row = charms["Parting the Reeds and Rain"]
    assert (row.provisional, row.motes, row.style, "Parting Reedsand Rain" in charms) == (False, 4, "Heron", False)
    assert get_sheet(driver, "Zoë")["charm:Parting the Reeds and Rain"]
    driver.run("undo")
    assert get_sheet(driver, "Zoë")["charm:Parting Reedsand Rain"]


def test_spreadsheet_fills_a_provisional_charm_without_replace(driver, tmp_path):
    import_file(driver, write_json("ilse.json", build_generator_character()))
    (tmp_path / "charms.csv").write_text("name,motes\nEmber Edge,3\n")
    import_file(driver, "charms.csv")
    row = driver.campaign.rulebook.charms["Ember Edge"]
    assert (row.motes, row.provisional) == (3, False)


def test_generator_character_has_its_traits_health_and_gear(driver):
    report = import_file(driver, write_json("ilse.character.json", build_generator_character()))
    sheet, weapons = get_sheet(driver, "Ilse"), driver.campaign.rulebook.weapons
    assert (sheet.choices["type"], sheet.choices["caste"], sheet["willpower"], sheet.earned_experience) == (
        "Dynast",
        "Fire",
        7,
        15,
    )
    assert sorted(sheet.get_ratings_by_prefix("background:").values()) == [1, 2]
    assert driver.get_derived_stats("Ilse")["Health"] == "-0 -0 -1 -1 -1 -2 -2 -2 I"
    assert (weapons["Daiklave"].accuracy, weapons[sheet.choices["weapon"]].accuracy) == (2, 3)
    assert (weapons["Reed Bow"].ability, weapons["Reed Bow"].bow, sheet.choices["armor"]) == (
        "Archery",
        3,
        "Lacquer Coat",
    )
    assert driver.validate_sheet("Ilse").errors == [] and "merits_flaws" in report
    dry_run_overrides(driver.campaign, driver.campaign.rulebook.ruled)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, {"unit_motes": 1, "effect": "dice", "amount": 2, "on": "attack", "exalt": "Dynast"}),
        ({"description": "The foe loses two dice."}, {"unit_motes": 1, "effect": "note"}),
        ({"cost": {"raw": "5 motes, 1 Willpower, 1 lethal health level"}}, {"motes": 5, "willpower": 1, "health": 1}),
        ({"cost": {"raw": "4+ motes"}}, {"motes": 4, "variable": True}),
        ({"cost": {"motes": 2, "raw": "2 motes + 1 mote per ally"}}, {"motes": 2, "unit_motes": 1, "unit": "ally"}),
        ({"duration": "Martial Arts in turns"}, {"duration": "turn", "duration_count": "Martial Arts"}),
        ({"duration": "Three days"}, {"duration": "day", "duration_count": "3"}),
        ({"duration": "One Scene", "type": "Extra Action"}, {"duration": "scene", "type": "extra action"}),
        ({"category": "body_enhancement", "min_attribute": "wits"}, {"ability": "Wits"}),
        ({"extra_min_abilities": [{"abilities": ["dodge"], "rating": 4}]}, {"also_needs": {"Dodge": 4}}),
    ],
)
def test_catalog_charm_has_the_stated_cost_duration_and_effect(driver, fields, expected):
    import_file(driver, write_json("melee.json", [build_generator_charm(**fields)]))
    row = driver.campaign.rulebook.charms["Ember Edge"]
    assert {name: getattr(row, name) for name in expected} == expected


def test_catalog_prerequisites_resolve_across_files_and_unknown_ones_are_provisional(driver):
    groups = [["dragonblooded.melee.second", "dragonblooded.dodge.far-step"], ["dragonblooded.melee.third"]]
    write_json("charms/a.json", [build_generator_charm(prerequisites=groups)])
    write_json(
        "charms/b.json",
        [build_generator_charm("Second Cut", id="dragonblooded.melee.second"), build_generator_charm("Third")],
    )
    import_file(driver, "charms")
    charms = driver.campaign.rulebook.charms
    assert charms["Ember Edge"].requires == ("Second Cut or Far Step", "Third")
    assert (charms["Far Step"].provisional, charms["Far Step"].ability) == (True, "Dodge")


def test_catalog_keeps_a_bundled_charm_and_adds_its_description_to_the_card(driver):
    original = driver.campaign.rulebook.charms["Excellent Strike"]
    entries = [
        build_generator_charm("Excellent Strike", exalt_type=name, description=name) for name in ("Solar", "Lunar")
    ]
    import_file(driver, write_json("melee.json", entries))
    charms = driver.campaign.rulebook.charms
    row = charms["Excellent Strike"]
    assert (row.effect, row.amount, row.steps, row.exalt) == (original.effect, original.amount, original.steps, "Solar")
    assert charms["Excellent Strike (Lunar)"].exalt == "Lunar"
    description = driver.view.describe_power(driver.campaign.builder.create_blank_sheet(), "charm:Excellent Strike")
    assert description.endswith("Solar Cost: 1 mote per two dice.")


def test_catalog_reads_spells_and_names_the_entries_that_it_skips(driver):
    spell = {
        "id": "spell.celestial.glass-tide",
        "name": "Glass Tide",
        "circle": "Celestial",
        "cost": {"raw": "25+ motes"},
    }
    report = import_file(driver, write_json("spells.json", [spell, build_generator_charm(exalt_type="Alchemical")]))
    row = driver.campaign.rulebook.spells["Glass Tide"]
    assert (row.circle, row.motes, row.variable) == ("Celestial", 25, True)
    assert "no type “Alchemical”" in report and "Ember Edge" not in driver.campaign.rulebook.charms


@pytest.mark.parametrize(
    ("old_text", "new_text", "code", "text"),
    [
        ("CoreRules", "SecondEdition", "wrong_edition", "first edition"),
        ("</ExaltedCharacter>", "", "invalid_file", "incomplete"),
        ("<ExaltedCharacter ", '<!DOCTYPE a [<!ENTITY b "c">]><ExaltedCharacter ', "invalid_file", "DOCTYPE"),
        ('<Essence creationValue="3"/>', '<Essence creationValue="x"/>', "invalid_number", "Essence"),
        ('<Wits creationValue="3"/>', "", "missing_field", "Wits"),
    ],
)
def test_invalid_anathema_file_is_refused_with_the_cause(driver, old_text, new_text, code, text):
    with expect_error(code, "zoe.ecg", text):
        import_file(driver, write_anathema_file("zoe.ecg", ANATHEMA_TEXT.replace(old_text, new_text)))


def test_generator_character_of_another_edition_is_refused(driver):
    with expect_error("wrong_edition"):
        import_file(driver, write_json("ilse.json", build_generator_character() | {"edition": "2e"}))


def test_anathema_colleges_and_shapes_are_notes_and_variants_are_reported(driver):
    models = """<Model><Content><Colleges><ShipsWheel creationValue="2"/><Gull creationValue="0"/></Colleges></Content>
    </Model><Model><Content><HeartsBlood><AnimalForm name="Otter"/></HeartsBlood></Content></Model>"""
    variant = '<Special><Subeffects><Subeffect id="Valor" creationlearned="true"/></Subeffects></Special>'
    text = ANATHEMA_TEXT.replace("</AdditionalModels>", f"{models}</AdditionalModels>")
    text = text.replace('Rain"/>', f'Rain">{variant}</Charm>')
    assert "Variants of Charms: Valor" in import_file(driver, write_anathema_file("zoe.ecg", text))
    assert {"note:Colleges": "Ships Wheel 2", "note:Shapes": "Otter"}.items() <= get_sheet(
        driver, "Zoë"
    ).choices.items()
