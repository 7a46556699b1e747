"""The totals, damage and outcome of an attack."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.anima import override_rule, start_duel, start_hero_duel
from support.errors import expect_error
from support.play import CampaignDriver
from tableside.rules.errors import RuleViolation
from tableside.rules.games.anima.attack.resolution import compute_counter_bonus, compute_damage_percent
from tableside.rules.games.anima.dice_terms.opposed_rolls import Exchange

HIT_EXAMPLE_LINES = ("buy Ann Damage 55", "buy Bob Block 60", 'buy Bob Armor "Hardened leather"')


def test_hit_deals_table_percentage():
    driver = start_duel(*HIT_EXAMPLE_LINES)
    assert "by 82: 60% of 55 against AT 2" in driver.run("attack Bob", dice="86 44")
    assert driver.get_meters("Bob")["lp"] == 153 - 33


def test_hit_with_exxet_rule_subtracts_absorption():
    driver = override_rule(start_duel(*HIT_EXAMPLE_LINES), "settings.damage_rule", "exxet")
    assert "40% of 60 against AT 2.\nBob loses 24 LP" in driver.run("attack Bob", dice="86 44")


@pytest.mark.parametrize(
    ("armor_type", "margin", "expected"),
    [
        *[(0, 29, 0), (0, 30, 10), (0, 40, 30), (0, 50, 50), (3, 39, 0), (3, 40, 10)],
        *[(1, 39, 10), (1, 49, 20), (2, 30, 10), (0, 900, 400)],
    ],
)
def test_damage_percent_matches_table(armor_type, margin, expected):
    assert compute_damage_percent(margin, armor_type, uses_exxet=False) == expected


@given(st.integers(1, 600), st.integers(0, 9), st.booleans())
def test_damage_percent_is_monotonic_in_margin_and_armor(margin, armor_type, uses_exxet):
    assert compute_damage_percent(margin + 1, armor_type, uses_exxet) >= compute_damage_percent(
        margin, armor_type, uses_exxet
    )
    assert (
        compute_damage_percent(margin, armor_type, uses_exxet)
        >= compute_damage_percent(margin, armor_type + 1, uses_exxet)
        >= 0
    )


@pytest.mark.parametrize(("margin", "table", "exxet"), [(-50, 20, 25), (-1, 0, 0), (-999, 150, 150), (0, None, None)])
def test_counter_bonus_matches_table_and_exxet(margin, table, exxet):
    assert [compute_counter_bonus(Exchange(margin), rule) for rule in (False, True)] == [table, exxet]


@pytest.mark.parametrize(
    ("before", "line", "expected"),
    [
        ([], "aim=eye", "at the eye 100"),
        ([], "situation=behind", "Block 90 - Enemy behind 80"),
        (['effect Bob "Flanked"'], "situation=flank", "(Block 90 - Flanked 30)"),
        ([], "situation=high,charge", "Attack 100 + Charging 10 + High ground 20"),
        (["stance offensive"], "", "Offensive 10"),
        (["stance total by=Bob"], "", "Total defence 30"),
        (["effect Ann Blessed modifier=15"], "modifier=-5", "+ Blessed 15 - GM 5"),
        (['buy Ann "Main weapon" Saber'], 'with="Saber, Thrust"', "Attack 100 - Thrust 10"),
        (['buy Ann "Main weapon" Crossbow'], "", "Block 90 - shot 80"),
        (['buy Ann "Main weapon" Crossbow'], "defence=Dodge", "Dodge 10 - shot 30"),
        (['buy Ann "Main weapon" Crossbow', "buy Bob Block 200"], "", "Block 200 - shot 20"),
        (['buy Ann "Main weapon" Crossbow', 'buy Bob "Off hand" Shield'], "", "20 - shot 30"),
        (['buy Ann "Main weapon" Spear'], 'with="Spear, thrown"', "Block 90 - thrown 50"),
        (["init Bob -50"], "", "Block 90 - Surprised 90"),
        (["effect Bob Unconscious"], "", "Bob has no defence"),
    ],
)
def test_attack_logs_expected_modifiers(before, line, expected):
    driver = start_duel()
    driver.run(*before)
    assert expected in driver.run(f"attack Bob {line}")


def test_tied_attack_has_no_effect():
    driver = start_duel()
    assert driver.run("attack Bob", dice="40 50").endswith("Ann misses Bob.")
    assert not driver.get_state("Bob").turn.halt_reason


def test_armor_type_is_reduced_by_quality_and_capped_at_ten():
    driver = start_hero_duel("Warrior", 'buy Ann "Main weapon quality" 10')
    assert "50% of 80 against AT 2" in driver.run("attack Bob", dice="70 20")
    driver = start_duel('buy Bob "Natural AT" 20')
    assert "10% of 60 against AT 10" in driver.run("attack Bob modifier=100", dice="50 50")


def test_negative_combat_total_is_logged_as_zero():
    driver = CampaignDriver("anima", "effect Captain Numb modifier=-500 to=defence", demo=True)
    text = driver.run("attack Captain modifier=-70", dice="20,10")
    assert ", which counts as 0" in text
    assert "hits Captain by 50" in text  # 100 - 70 + 20, against 0


def test_hit_without_damage_puts_target_on_defensive():
    driver = start_duel()
    driver.run("attack Bob attacks=2", dice="50 34")
    assert "counterattacks" not in driver.run("attack Bob", "next", dice="10 80")
    with expect_error("halted", "on the defensive", error_type=RuleViolation):
        driver.run("attack Ann")
    driver.run("next", dice="10 80")
    assert "Bob attacks" in driver.run("attack Ann", dice="50 60")
