"""`rule rename`."""

import msgspec
import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from support.rulings import run_handler
from tableside.rules.content.prerequisites import list_power_tables
from tableside.rules.engine.entities import BELONGINGS, ENCOUNTERS
from tableside.rules.house_rules.references import find_mentions, list_sheet_terms
from tableside.rules.serialization import replace


def encode_entities(play):
    stores = {name: store for name, store in play.campaign.stores.items() if name != "ruling"}
    return msgspec.json.encode(stores, order="sorted").decode()


def test_weapon_rename_updates_every_holder_in_one_undo_step():
    play = CampaignDriver("randomanime", "rule add weapons Katana size=3 damage=4", demo=True)
    play.run('rule add weapons "Katana Long" size=4 damage=4', "rule add gimmicks Katana gp=1")
    play.run('rule add bestiary Ronin quick=no ratings="gear:Katana = 1, gimmick:Katana = 1"')
    play.run("add Ronin", 'force set Ronin "Katana Long" 1', "give Ronin katana x2")
    ronin = play.get_character("Ronin")

    def wield_katana(context):
        context.campaign.set_state(ronin, replace(play.get_state("Ronin"), wielded_weapon="Katana"))
        context.campaign.put_character(replace(ronin, standing_orders=frozendict({"attack.with": "Katana"})))

    run_handler(play, wield_katana)
    play.run("prepare Ambush")
    original = encode_entities(play)
    assert "Katana (weapons) is renamed Tachi" in play.run('rule rename "weapons Katana" Tachi')
    expected = {"gear:Tachi": 1, "gimmick:Katana": 1}
    assert play.campaign.rulebook.bestiary["Ronin"].ratings == expected
    (encounter,) = play.campaign.get_entities(ENCOUNTERS).values()
    member = next(member for member in encounter.members if member.name == "Ronin")
    assert member.sheet.ratings == expected | {"gear:Katana Long": 1}
    assert (member.standing_orders, member.belongings.items) == ({"attack.with": "Tachi"}, {"Tachi": 2})
    assert member.state["wielding"] == "Tachi"
    play.run("undo")
    assert encode_entities(play) == original
    assert "Tachi" not in play.campaign.rulebook.weapons


def test_condition_and_skill_renames_update_steps_and_running_effects():
    play = CampaignDriver("randomanime", "rule add conditions Wet", "rule add skills Diving", demo=True)
    steps = "save diving vs 9: wet, Wet Hair, at turn start: heal 2Diving, note Wet Diving"
    play.run(f'rule add consumables Splash steps="{steps}"', "give Kaede Splash", "effect Jiro Wet")
    play.run("force consume Splash b1 by=Kaede", "rule rename Wet Soaked", "rule rename Diving Deep Work")
    expected = ("save Deep Work vs 9: Soaked", "Wet Hair", "at turn start: heal 2Deep Work", "note Wet Diving")
    assert play.campaign.rulebook.consumables["Splash"].steps == expected
    assert play.list_effects("Jiro") == ["Soaked"]
    play.run("give Kaede Splash", "rule rename Splash Flask")
    effect = next(each for each in play.campaign.list_effects(play.get_character("Bandit 1")) if each.triggers)
    assert (effect.label, effect.triggers, list(effect.variables)) == ("Flask", expected[2:3], ["Deep Work"])
    assert play.campaign.get_entity(BELONGINGS, play.get_character("Kaede").id).items == {"Flask": 1}


def test_power_rename_updates_prerequisites_ledger_and_waivers():
    play = CampaignDriver("exalted", "rule add charms Cut", "rule add charms Slice", demo=True)
    play.run('rule add charms Twin requires="Cut or Slice, 1 of Melee"', "award 40 Mirel", "force buy Mirel Twin 1")
    play.run("rule rename Cut Do or Die", "rule rename Twin Pair")
    assert play.campaign.rulebook.charms["Pair"].requires == ("Do or Die or Slice", "1 of Melee")
    validation = play.validate_sheet("Mirel")
    assert (validation.sheet.ledger[-1].trait_key, validation.errors) == ("charm:Pair", [])


@pytest.mark.parametrize("game", ALL_GAMES)
def test_renaming_each_owned_bundled_row_keeps_derived_numbers(game):
    play = CampaignDriver(game, demo=True)
    hero, rulebook = play.campaign.list_characters()[0], play.campaign.rulebook

    def list_totals():
        stats = play.campaign.builder.list_derived_stats(play.campaign.get_sheet(hero))
        return sorted(stat.breakdown.total for stat in stats)

    expected, terms = list_totals(), list_sheet_terms(play.campaign.get_sheet(hero))
    keys = [
        f"{table_name}.{name}"
        for table_name in (*list_power_tables(type(rulebook)), "weapons", "armor", "gear")
        for name in getattr(rulebook, table_name, ())
        if find_mentions(terms, name)
    ]
    assert keys
    for number, key in enumerate(keys):
        play.run(f'rule rename "{key}" Renamed{number}')
        assert find_mentions(list_sheet_terms(play.campaign.get_sheet(hero)), f"Renamed{number}")
    assert (list_totals(), play.validate_sheet(hero.name).errors) == (expected, [])


@pytest.mark.parametrize(
    ("line", "code"), [("rule rename Katana sword", "duplicate_row"), ("rule rename Dodge Evade", "bundled_row")]
)
def test_invalid_rename_is_refused(line, code):
    play = CampaignDriver("randomanime", "rule add weapons Katana size=3 damage=4")
    with expect_error(code):
        play.run(line)


def test_own_row_can_change_only_its_letter_case():
    play = CampaignDriver("randomanime", "rule add conditions soaked", "rule rename soaked Soaked")
    assert play.campaign.rulebook.ruled == {"conditions.Soaked"}
