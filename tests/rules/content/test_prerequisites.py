from random import Random

import pytest

from support.errors import expect_error
from support.play import CampaignDriver
from support.rulings import import_pack
from tableside.rules.content.prerequisites import parse_prerequisite
from tableside.rules.sheet.validation import validate_sheet

POWER_TABLES = [
    ("anima", "powers", {"kind": "technique"}, "technique"),
    ("anomaly", "feats", {"type": "knowledge"}, "knowledge"),
    ("anomaly", "spells", {"system": "Pact"}, "Pact"),
    ("exalted", "charms", {"ability": "Melee"}, "Melee"),
    ("late-legends", "skills", {"class": "General"}, "General"),
    ("randomanime", "gimmicks", {"gp": 1, "class": "Mage"}, "Mage"),
]


def create_campaign(game, table_name, fields, requires):
    play = CampaignDriver(game)
    rows = dict.fromkeys(("Aa", "Bb", "Do or Die"), fields) | {"Zap": fields | {"requires": requires}}
    import_pack(play, {table_name: rows})
    return play


def list_unmet(play, table_name, *owned_names):
    sheet, prefix = play.campaign.builder.create_blank_sheet(), table_name.removesuffix("s")
    for name in ("Zap", *owned_names):
        sheet = sheet.with_rating(f"{prefix}:{name}", 1)
    requires = getattr(play.campaign.rulebook, table_name)["Zap"].requires
    return [each.message for each in validate_sheet(play.campaign.builder, sheet).errors if each.rule_id in requires]


def test_parse_prerequisite_prefers_a_row_name():
    is_name = {"Do or Die", "3 of Cups", "Do"}.__contains__
    expected = [("Do or Die", 0), ("3 of Cups", 0), ("Melee", 2), ("Do", 0)]
    assert parse_prerequisite("Do or Die OR 3 of Cups or 2 of Melee or Do", is_name) == expected


@pytest.mark.parametrize(
    ("game", "table_name", "fields"), [*(each[:3] for each in POWER_TABLES), ("late-legends", "artifacts", {})]
)
def test_every_entry_is_needed_and_either_alternative_suffices(game, table_name, fields):
    play = create_campaign(game, table_name, fields, "aa, BB or do or die")
    assert list_unmet(play, table_name) == ["Zap needs Aa.", "Zap needs Bb or Do or Die."]
    assert list_unmet(play, table_name, "Aa", "Bb") == list_unmet(play, table_name, "Aa", "Do or Die") == []


@pytest.mark.parametrize(("game", "table_name", "fields", "kind"), POWER_TABLES)
def test_kind_count_excludes_the_power_itself(game, table_name, fields, kind):
    play = create_campaign(game, table_name, fields, f"2 of {kind}")
    assert list_unmet(play, table_name, "Aa") == [f"Zap needs 2 of {kind} (1 more)."]
    assert list_unmet(play, table_name, "Aa", "Bb") == []


@pytest.mark.parametrize(("game", "table_name", "fields", "kind"), POWER_TABLES)
def test_random_character_has_no_power_with_unmet_prerequisite(game, table_name, fields, kind):
    builder = create_campaign(game, table_name, fields, f"99 of {kind}").campaign.builder
    for seed in range(4):
        assert not builder.generate_random_sheet(Random(seed))[f"{table_name.removesuffix('s')}:Zap"]


@pytest.mark.parametrize(
    ("line", "code", "expected"),
    [
        ('rule edit Bb requires="Aa or Zapp"', "unknown_name", "Did you mean Zap?"),
        ('rule edit Bb requires="2 of Mele"', "unknown_name", "Did you mean Melee?"),
        ('rule edit "Do or Die" requires="Do or Die"', "prerequisite_cycle", "Do or Die"),
        ("rule edit Bb requires=Zap", "prerequisite_cycle", "Bb and Zap"),
        ('rule strike "Do or Die"', "row_in_use", "Zap"),
    ],
)
def test_invalid_prerequisite_is_refused(line, code, expected):
    play = create_campaign("exalted", "charms", {}, "Bb, Aa or Do or Die")
    with expect_error(code, expected):
        play.run(line)


def test_cycle_with_another_alternative_is_accepted():
    play = create_campaign("exalted", "charms", {}, "Aa or Bb")
    play.run("rule edit Aa requires=Zap")
    assert play.campaign.rulebook.charms["Aa"].requires == ("Zap",)
