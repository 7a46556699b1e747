"""Prices, licenses, and the wallet that `money` and the sheet's gear share."""

import pytest

from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.entities import BELONGINGS, Belongings
from tableside.rules.engine.wallet import get_balance
from tableside.rules.errors import RuleViolation
from tableside.saves.exporters.character_sheet import render_stat_block
from tableside.saves.formats.character_file import build_character_file


def store_format_1_money(play, amount):
    def store_money(context):
        context.campaign.put_entity(BELONGINGS, play.get_character("Ash").id, Belongings(money=amount))
        context.log.add_message("Money is stored.")

    play.session.run_definition(CommandDefinition("money", "", "", store_money))


@pytest.fixture
def ash(play):
    """The Blade has 150 credits, of which 108.2 are spent."""
    play.run("create Ash from=Blade", "lock Ash")
    return play


def test_armor_price_scales_with_size_and_profile(play):
    assert play.create_character("Bo").get_spent_points("Bo")["Credits"] == 108 + 20
    play.run("create Pip", "buy Pip Size Small", 'buy Pip "Light armor" 1')
    assert play.get_spent_points("Pip")["Credits"] == 23


def test_quality_charges_license_once_and_grants_distinct_upgrades(play):
    play.run("create Ash", "buy Ash Sword 1", 'buy Ash "Sword quality" 2')
    assert play.get_spent_points("Ash")["Credits"] == 380
    play.run(*(f'buy Ash "Sword +1 {kind}" 1' for kind in ("Damage", "Parry", "Power Attack")))
    assert play.get_derived_stats("Ash")["Damage"] == "+4"
    with pytest.raises(RuleViolation, match="capped at 1"):
        play.run('buy Ash "Sword +1 Damage" 2')
    play.run("buy Ash Pistol 1", 'buy Ash "Pistol quality" 2')
    assert play.get_spent_points("Ash")["Credits"] == 380 + 120
    play.run('buy Ash "Sword grip" 1')
    assert play.validate_sheet("Ash").sheet["quality:Sword"] == 1
    assert play.get_spent_points("Ash")["Credits"] == 500
    assert "only 2 upgrades" in play.format_errors("Ash")
    play.run("buy Ash Sword 0", "buy Ash Pistol 0")
    assert play.validate_sheet("Ash").sheet == play.campaign.builder.create_blank_sheet()


def test_quality_three_costs_ninefold_price_plus_license(play):
    play.run("create Ash", "buy Ash Sword 1", 'buy Ash "Sword quality" 3')
    assert play.get_spent_points("Ash")["Credits"] == 10 * (2 * 9 + 15 * 3 * 2)


def test_license_bought_with_quality_is_named_and_owned(ash):
    text = ash.run('buy Ash "Sword quality" 2')
    assert "36 Credits including 30 for the quality 2 weapons license" in text
    assert ash.validate_sheet("Ash").sheet["license:weapons"] == 2
    assert ash.get_derived_stats("Ash")["Licenses"] == "weapons 2"


def test_license_implied_by_older_sheet_is_shown_and_legal(play):
    play.create_character("Ash", ratings={"quality:Sword": 2})
    sheet = play.validate_sheet("Ash").sheet.with_rating("license:weapons", 0)
    assert "weapons 2" in [value.text for value in play.campaign.builder.list_derived_stats(sheet)]
    assert not [problem for problem in play.campaign.builder.list_problems(sheet) if "license" in problem.message]


@pytest.mark.parametrize(("is_locked", "expected"), [(False, 1062), (True, 1362)])
def test_license_after_selling_item_is_refunded_only_at_creation(play, is_locked, expected):
    play.run("create Ash from=Blade", *(["lock Ash"] if is_locked else []))
    play.run('buy Ash "Sword quality" 2', "buy Ash Sword 0")
    assert play.get_spent_points("Ash")["Credits"] == expected


def test_license_required_by_gear_cannot_be_removed(ash):
    ash.run('buy Ash "Sword quality" 2')
    with pytest.raises(RuleViolation, match="needs the quality 2 weapons license"):
        ash.run('buy Ash "License: weapons" 0')


def test_money_gained_buys_gear_and_leaves_purse(ash):
    assert "20 Credits (61.8 now)" in ash.run("money Ash 20")
    ash.run("buy Ash Shelter 2")
    assert (ash.get_card("Ash")["Credits"], ash.get_card("Ash")["Purse"]) == ("1.8 cr", "150 cr")


def test_money_spent_comes_from_starting_credits(ash):
    with pytest.raises(RuleViolation, match=r"only 41\.8 to spend"):
        ash.run("money Ash -42")
    assert "(0.8 now)" in ash.run("money Ash -41")
    with pytest.raises(RuleViolation, match="Credits"):
        ash.run("buy Ash Pistol 1")


def test_money_of_quick_npc_stays_in_belongings(play):
    assert "5 in money (5 now)" in play.run("add Thug", "money Thug 5")


def test_format_1_money_is_spendable_once(ash):
    store_format_1_money(ash, 20)
    assert ash.get_card("Ash")["Credits"] == "61.8 cr"
    assert "(60.8 now)" in ash.run("money Ash -1")
    assert ash.get_card("Ash")["Credits"] == "60.8 cr"
    ash.run("undo")
    assert ash.get_card("Ash")["Credits"] == "61.8 cr"


def test_format_1_money_buys_gear(ash):
    store_format_1_money(ash, 20)
    ash.run("buy Ash Shelter 2")
    assert ash.get_card("Ash")["Credits"] == "1.8 cr"


def test_large_balance_keeps_its_tenths(ash):
    ash.run("money Ash 500000")
    assert ash.get_card("Ash")["Credits"] == "500041.8 cr"


def test_format_1_money_is_shown_and_exported_as_credits(ash):
    store_format_1_money(ash, 20)
    exported = build_character_file(ash.campaign, ash.view, ash.get_character("Ash").id)
    assert (exported.sheet["credits"], exported.belongings.money) == (20, 0)


def test_bestiary_foe_with_credits_gained_outlasts_the_fight(ash):
    ash.run("create Rival from=Blade role=foe", "keep Rival", "add Rival", "start")
    ash.run('money "Rival 1" 5', "end")
    assert ash.get_card("Rival 1")["Credits"] == "46.8 cr"


@pytest.mark.parametrize("lines", [["copy Rival"], ["keep Rival", "add Rival"]])
@pytest.mark.parametrize(("shelter_count", "expected"), [(0, "41.8 cr"), (2, "0.8 cr")])
def test_copy_has_only_gear_credits_and_ends_with_fight(ash, lines, shelter_count, expected):
    ash.run("create Rival from=Blade role=foe", "lock Rival", "money Rival 100")
    if shelter_count:
        ash.run(f"buy Rival Shelter {shelter_count}")
    ash.run(*lines)
    balance = get_balance(ash.campaign, ash.get_character("Rival 1"))
    assert f"{balance.remaining_text} cr" == expected
    ash.run("start")
    assert "Removed from the campaign: Rival 1." in ash.run("end")


def test_prepared_foe_keeps_credits_gained(ash):
    ash.run("create Rival from=Blade role=foe", "copy Rival", 'money "Rival 1" 5')
    ash.run("prepare Duel", "encounter Duel", "end")
    assert ash.get_card("Rival 1")["Credits"] == "46.8 cr"


def test_money_of_one_credit_is_singular(ash):
    assert "gains 1 Credit (42.8 now)" in ash.run("money Ash 1")


def test_stat_block_shows_balance_instead_of_credits_gained(ash):
    ash.run("money Ash 20")
    text = "".join(render_stat_block(ash.view, ash.get_character("Ash").id))
    assert "**Carried:** Credits 61.8" in text
    assert "Credits gained" not in text
