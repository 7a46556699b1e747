"""Undeclared Bulk and Undeclared Purchased equipment."""

import pytest

from support.cli import run_cli
from support.errors import expect_error
from support.play import CampaignDriver
from tableside.rules.errors import RuleViolation
from tableside.saves.session.character_file_session import CharacterFileSession


def test_bin_never_refills_or_grows(play):
    play.run("create Ash from=Blade", "lock Ash", "bulk Ash rope x4 7kg")
    play.run("ditch Ash rope x4", "award 1", "buy Ash Strength 6")
    assert (play.get_derived_stats("Ash")["Carry"], play.get_card("Ash")["Bin"]) == ("60 kg", "2 kg")
    assert play.format_errors("Ash") == ""
    play.run("bulk Ash Medical kit")
    with expect_error("bulk_weight_limit", "has 0 kg", error_type=RuleViolation):
        play.run("bulk Ash nail 0.001 kg")


def test_bulk_item_over_price_limit_is_refused(play):
    with expect_error("bulk_price_limit", "over 1", error_type=RuleViolation):
        play.create_character("Ash").run("bulk Ash Pistol")


def test_undeclared_purchase_over_purse_or_load_is_refused(play):
    play.create_character("Ash").run('buy Ash "Declared load" 8', "undeclared Ash Pistol")
    assert (play.get_card("Ash")["Purse"], play.get_card("Ash")["Kg"]) == ("147 cr", "7.5/8")
    assert play.get_spent_points("Ash")["Credits"] == 50
    with expect_error("load_limit", "for 0.5", error_type=RuleViolation):
        play.run("undeclared Ash Bow")
    play.run("undeclared Ash Shelter x2", "undeclared Ash star chart 0.5kg 26.9cr")
    with expect_error("purse_limit", "has 0.1", error_type=RuleViolation):
        play.run("undeclared Ash Knife")


def test_undeclared_weapon_and_armor_apply_in_fight(start_duel):
    play = start_duel(bo={"gear:Medium armor": 0})
    play.run("undeclared Ash Pistol", "undeclared Bo Medium armor")
    assert (play.get_derived_stats("Bo")["Purse"], play.get_card("Bo")["Toughness"]) == ("139.2 cr", "+5")
    assert "with Pistol" in play.run("attack Bo with=Pistol")


def test_load_over_capacity_halves_move(play):
    play.create_character("Ash").run("bulk Ash anvil 23.5kg")
    assert play.get_card("Ash")["Move"] == "7 m"
    play.run("bulk Ash nail 0.1kg")
    assert play.get_card("Ash")["Move"] == "3 m"


@pytest.mark.parametrize("weight", ["", "kg=-1", "kg=nan", "kg=1e9", "1.2.3kg"])
def test_unlisted_item_without_valid_weight_is_refused(play, weight):
    with expect_error("invalid_number" if weight else "invalid_argument", "weight" if weight else "kg"):
        play.create_character("Ash").run(f"bulk Ash rope {weight}")


@pytest.mark.parametrize("path", ["ash.toml", "ash.json"])
def test_character_file_keeps_undeclared_items_and_used_amounts(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    item_lines = ("bulk Ash rope/cord x4 5.25kg", "undeclared Ash Laser", "ditch Ash rope")
    run_cli("new", "a.tableside", "--game", "anomaly")
    run_cli("new", "b.tableside", "--game", "anomaly")
    run_cli("do", "a.tableside", "rule add weapons Laser kg=2 credits=12.5 range=50")
    run_cli("do", "a.tableside", "create Ash from=Blade", "lock Ash", *item_lines)
    run_cli("export", "a.tableside", "Ash", "-o", path)
    CharacterFileSession(path).run_line("bulk Ash nail 1kg")
    run_cli("check", path)
    run_cli("import", "b.tableside", path)
    play = CampaignDriver("anomaly")
    play.path = "b.tableside"
    play.reopen()
    card = {value.label: value.text for value in play.view.list_card_stats(play.get_character("Ash").id)}
    assert sorted(card["Pulled"].split(", ")) == ["Laser", "nail", "rope/cord ×3"]
    assert (card["Bin"], card["Purse"], card["Kg"]) == ("8 kg", "137.5 cr", "25.75/30")
    assert (play.get_derived_stats("Ash")["Bin"], play.validate_sheet("Ash").errors) == ("8 kg", [])


def test_locked_sheet_refuses_edits_to_bin_and_pulled_items(play):
    play.run("create Ash from=Blade", "lock Ash", "bulk Ash rope 2kg", "bulk Ash ROPE 2kg")
    assert play.get_card("Ash")["Pulled"] == "rope ×2"
    for line in ('"Bin kg used" 0', '"Pulled rope" 9'):
        with pytest.raises(RuleViolation, match="settled at creation"):
            play.run(f"buy Ash {line}")


def test_paper_sheet_accepts_and_validates_used_amounts(play):
    play.run("create Ash from=paper", "buy Ash Strength 3", 'buy Ash "Bin kg used" 7.5')
    play.run('buy Ash "Purse credits used" lots')
    assert play.get_card("Ash")["Bin"] == "22.5 kg"
    assert "purse used needs a number" in play.format_errors("Ash")


def test_undeclared_item_has_no_quality_and_does_not_enlarge_bin(play):
    play.override_rule("gear.Harness", {"deltas": {"Strength": 2}})
    play.run("create Ash from=Blade", "lock Ash", "undeclared Ash Harness", "undeclared Ash Bow")
    assert (play.get_derived_stats("Ash")["Carry"], play.get_card("Ash")["Bin"]) == ("50 kg", "30 kg")
    assert "quality:Bow" not in play.validate_sheet("Ash").traits


def test_first_weapon_declared_in_fight_must_be_drawn(start_duel):
    play = start_duel({"gear:Sword": 0}, weapon="")
    play.run("undeclared Ash Knife")
    assert play.get_card("Ash")["In hand"] == "Fists"
    play.run("draw Knife", "ditch Ash Knife")
    assert (play.get_card("Ash")["In hand"], "weapon" in play.validate_sheet("Ash").sheet.choices) == ("Fists", False)


def test_bulk_for_quick_npc_is_refused(play):
    with expect_error("quick_npc", "Thug"):
        play.run("add Thug", "bulk Thug Knife")
