"""The prices, prerequisites and bonuses of martial arts."""

import pytest

from support.anima import RULEBOOK, buy_traits, get_final_value
from support.anima_ki import create_fighter, get_card_stats, start_fight
from support.errors import expect_error
from tableside.rules.errors import RuleError

EXAMPLE_12_ARTS = ("Shotokan 1", "Kempo 1", "Sambo 1")


def create_tao(*arts):
    """Create Ann, unarmed, with Attack 100, Block 15, Dodge 80, Initiative 75, STR 8 and POW 7."""
    driver = create_fighter("Tao", "Dodge 65", "Attack 85")
    driver.run(*(f'force buy Ann "{name}" 1' for name in arts))
    return driver


@pytest.mark.parametrize(("class_name", "weapon", "expected_dp"), [("Warrior", "Mace", 150), ("Tao", "Unarmed", 50)])
def test_worked_example_12_prices_three_arts_and_refuses_a_fourth(class_name, weapon, expected_dp):
    attack_points = 60 if class_name == "Warrior" else 65
    driver = create_fighter(class_name, "Dodge 35", f"Attack {attack_points}", f'"Main weapon" {weapon}')
    assert (get_final_value(driver, "Attack"), get_final_value(driver, "Dodge")) == (80, 50)
    initial_dp, initial_mk = driver.get_spent_points("Ann")["Combat"], get_final_value(driver, "Martial Knowledge")
    buy_traits(driver, *EXAMPLE_12_ARTS)
    assert driver.get_spent_points("Ann")["Combat"] - initial_dp == expected_dp
    assert get_final_value(driver, "Martial Knowledge") - initial_mk == 30
    with pytest.raises(RuleError, match="3 martial arts"):
        buy_traits(driver, "Taekwondo 1")
    assert "of 40 against" in start_fight(driver).run("attack Bob with=Unarmed", dice="80 10")


def test_table_has_ten_basic_and_ten_advanced_arts():
    assert [art.advanced for art in RULEBOOK.martial_arts.values()] == [False] * 10 + [True] * 10


@pytest.mark.parametrize(
    ("name", "expected_text"), [("Capoeira", "Dance 40"), ("Tai Chi", "Use of Ki"), ("Emp", "Attack 200|Kempo")]
)
def test_art_without_prerequisite_is_refused(name, expected_text):
    with pytest.raises(RuleError, match=expected_text):
        buy_traits(create_tao(), f'"{name}" 1')


@pytest.mark.parametrize(
    ("arts", "expected_stats"),
    [
        (["Muay Thai", "Shotokan"], {"Damage": "50 Impact", "Attack": "110"}),
        (["Tai Chi"], {"Damage": "30 Impact"}),
        (["Aikido", "Capoeira"], {"Dodge": "100", "Block": "15"}),
        (["Kempo", "Hakyoukuken", "Dumah"], {"Damage": "60 Impact", "Attack": "130", "Initiative": "95"}),
        (["Shotokan", "Seraphite", "Dumah", "Emp"], {"Attack": "150"}),
        (["Kung Fu", "Asakusen"], {"Attack": "120", "Dodge": "90", "Damage": "40 Impact", "Initiative": "85"}),
    ],
)
def test_bonuses_add_up_to_the_cap(arts, expected_stats):
    assert get_card_stats(create_tao(*arts)).items() >= expected_stats.items()


def test_bonuses_do_not_apply_with_a_weapon():
    driver = buy_traits(create_tao("Shotokan", "Capoeira"), '"Main weapon" Mace')
    assert get_card_stats(driver).items() >= {"Attack": "100", "Dodge": "80", "Damage": "50 Impact"}.items()


def test_style_moves_kung_fu_bonus_and_trades_defence():
    driver = start_fight(create_tao("Kung Fu", "Seraphite"))
    driver.run("style initiative reckless=yes")
    assert get_card_stats(driver).items() >= {"Attack": "140", "Dodge": "50", "Initiative": "85"}.items()
    driver.run("attack Bob", dice="10 50")
    with expect_error("style_too_late"):
        driver.run("style dodge")


def test_tao_built_from_blank_fights_with_kempo_and_kick():
    driver = create_fighter("Tao", "Dodge 65", "Attack 85", "Kempo 1", "Taekwondo 1", "Shotokan 1")
    driver.run("lock Ann")
    assert not driver.validate_sheet("Ann").errors
    start_fight(driver, "set Bob lp 60")
    assert driver.preview_line("attack Bob attacks=2").attack.attack_count == 3
    assert "= 150" in driver.run("attack Bob attacks=2", dice="50 50")
    driver.run("attack Bob", dice="50 89")
    assert "Shotokan 10 - extra attacks 10 - kick 20) = 169" in driver.run("attack Bob", dice="89 89")
    assert driver.get_meters("Bob")["lp"] == 60 - 8


@pytest.mark.parametrize(
    ("arts", "armor", "option", "expected_at"),
    [
        (["Dumah"], "Chainmail", "Unarmed, Cut", 2),
        (["Velez"], "Full plate", "Unarmed, Energy", 2),
        (["Hakyoukuken"], "Chainmail", "Unarmed", 0),
        (["Hakyoukuken"], "Breastplate", "Unarmed", 5),
    ],
)
def test_damage_type_and_penetration_set_armor_type(arts, armor, option, expected_at):
    driver = start_fight(create_tao(*arts), "buy Bob Armor none", f'buy Bob Armor "{armor}"')
    assert f"against AT {expected_at}" in driver.run(f'attack Bob with="{option}"', dice="60 10")


def test_counterattack_has_selene_bonus_and_aikido_damage():
    """Bob's 110 misses 80 + 30 + 41 by 41, for +20, doubled. His STR modifier of 10 adds 20 to 10 + 10."""
    driver = start_fight(create_tao("Aikido", "Selene"))
    driver.run("next")
    log = driver.run("attack Ann counter=always", dice="10 41 50 10")
    assert "counterattack 40" in log
    assert "of 40 against" in log


def test_shephon_total_defence_is_60():
    driver = start_fight(create_tao("Shephon"))
    driver.run("stance total")
    assert get_card_stats(driver)["Dodge"] == str(80 + 20 + 60)


def test_hakyoukuken_adds_to_critical_level():
    driver = start_fight(create_tao("Hakyoukuken"), "set Bob lp 50")
    assert "bonus 20" in driver.run("attack Bob", dice="70 10 1 100")


def test_art_keeps_price_after_class_change():
    driver = create_fighter("Tao", "Level 3", "Dodge 65", "Attack 85", "Sambo 1", '"Class 2" Warrior', "Kempo 1")
    assert driver.get_spent_points("Ann")["Combat"] == 300 + 10 + 50
