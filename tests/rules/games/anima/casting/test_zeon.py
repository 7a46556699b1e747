"""Accumulating Zeon, innate magic and recovery."""

import pytest

from support.anima import create_character, get_final_value, start_duel
from support.anima_casting import WIZARD_LINES, get_meter, list_statuses, pass_rounds, start_wizard
from support.errors import expect_error
from support.play import CampaignDriver

BLAST = 'cost="zeon 50" damage=5'


def get_accumulated(driver):
    return get_meter(driver, "accumulated_zeon")


def test_level_1_wizard_has_expected_zeon_ma_innate_and_recovery():
    driver = create_character("Wizard", "Power 10", '"The Gift" 1', "Zeon 100", '"MA multiples" 2')
    values = [get_final_value(driver, name) for name in ("Zeon", "MA", "Innate magic", "Zeon recovery")]
    assert (driver.get_spent_points("Ann")["DP"], values) == (120, [335, 30, 10, 30])


def test_dodge_halves_the_gain_and_casting_loses_ten_of_the_remainder():
    driver = start_wizard(BLAST)
    driver.run("accumulate")
    assert get_accumulated(driver) == 30
    pass_rounds(driver)
    driver.run("next", "attack Ann defence=Dodge counter=never", dice="10 89")
    assert get_accumulated(driver) == 45
    pass_rounds(driver)
    assert get_accumulated(driver) == 75
    driver.run("use Zap Bob", "next")
    assert (get_meter(driver, "zeon"), get_accumulated(driver)) == (275, 0)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["set Ann MA 25", "accumulate", "act"], 15),
        (["accumulate fatigue=2", "act"], 15 + 30),
        (["effect Ann No speech", "accumulate"], 15),
        (["damage Ann 25 pain", "accumulate"], 30 - 15),
        (["damage Ann 90 pain", "accumulate"], 0),
        (["set Ann zeon 20", "accumulate"], 20),
        (["rule set actions_halve_ma no", "accumulate", "act"], 30),
        (["set Ann accumulated_zeon 100"], 100),
    ],
)
def test_first_gain_follows_actions_penalties_and_reserve(lines, expected):
    driver = start_wizard(BLAST)
    driver.run(*lines)
    assert get_accumulated(driver) == expected


@pytest.mark.parametrize(("die", "expected"), [(40, (335, 60)), (20, (325, 0)), (5, (275, 0))])
def test_damage_keeps_returns_or_loses_accumulated_zeon(die, expected):
    driver = start_wizard(BLAST)
    driver.run("accumulate")
    pass_rounds(driver)
    driver.run("damage Ann 20", dice=str(die))
    assert (get_meter(driver, "zeon"), get_accumulated(driver)) == expected


def test_prepared_spell_adds_forty_to_withstand_pain_and_waits_pow_turns():
    driver = start_wizard(BLAST, "set Ann Power 2")
    driver.run("accumulate zeon Zap")
    assert list_statuses(driver) == [("Accumulated", "Zap in 1 turn, +30 a turn", 30, 50)]
    driver.run("damage Ann 20", dice="5")
    pass_rounds(driver, 3)
    assert list_statuses(driver) == [("Accumulated", "Zap ready, waits 0 turns", 60, 50)]
    pass_rounds(driver)
    assert (get_meter(driver, "zeon"), get_accumulated(driver)) == (325, 0)


def test_spell_above_ma_is_refused_with_cost_and_turns():
    with expect_error("not_accumulated", "50 Zeon", "has 30", "1 more turn"):
        start_wizard(BLAST).run("use Zap Bob")


def test_spells_of_one_turn_share_ma_and_one_action():
    driver = start_wizard('cost="zeon 15" damage=5')
    driver.run("use Zap Bob", "use Zap Bob")
    assert driver.get_state("Ann").turn.action_count == 1
    with expect_error("not_accumulated"):
        driver.run("use Zap Bob")
    driver.run("next")
    assert get_meter(driver, "zeon") == 335 - 30


@pytest.mark.parametrize("line", ["accumulate stop", "end"])
def test_stopping_loses_ten(line):
    driver = start_wizard(BLAST)
    driver.run("accumulate", line)
    assert (get_meter(driver, "zeon"), get_accumulated(driver)) == (325, 0)


def test_spell_outside_fight_needs_no_accumulation():
    driver = CampaignDriver("anima", "create Ann from=Wizard", "damage Ann 60 plain", "use Knit by=Ann zeon=70")
    assert (get_meter(driver, "zeon"), get_meter(driver, "lp")) == (385 - 70, 100)


def test_key_form_of_unready_spell_accumulates_then_defaults_to_it():
    driver = start_wizard(BLAST, 'set Ann "Ember Dart" 1')
    driver.answer_prompt(driver.press_command("use"), power="Zap")
    pass_rounds(driver)
    driver.answer_prompt(driver.press_command("use"))
    assert get_meter(driver, "lp", "Bob") == 153 - 5


def test_innate_spell_is_free_and_is_the_only_magic_of_the_turn():
    driver = start_wizard('cost="zeon 10" damage=5')
    driver.run("use Zap Bob")
    assert get_meter(driver, "zeon") == 335
    for line, code in (("use Zap Bob", "not_accumulated"), ("accumulate", "already_cast")):
        with expect_error(code):
            driver.run(line)


def test_innately_maintained_spell_is_free_and_bars_other_innate_spells():
    driver = start_wizard('cost="zeon 10" damage=5', "set Ann Glimmer 1")
    driver.run("use Glimmer")
    pass_rounds(driver)
    driver.run("use Zap Bob")
    assert (get_meter(driver, "zeon"), list_statuses(driver)) == (325, [("Maintains", "Glimmer: innate", None, 0)])


@pytest.mark.parametrize(("ma", "expected"), [(5, 0), (10, 10), (54, 10), (55, 20), (184, 70), (205, 90)])
def test_innate_limit_follows_ma(ma, expected):
    assert get_final_value(start_duel(*WIZARD_LINES, f"set Ann MA {ma}"), "Innate magic") == expected


@pytest.mark.parametrize(
    ("advantage", "expected"),
    [('"Superior Magic Recovery" 2', 120), ('"Slow Recovery of Magic" 1', 20), ('"Magical Blockage" 1', 0)],
)
def test_daily_recovery_follows_advantage(advantage, expected):
    driver = CampaignDriver("anima", "create Ann from=Wizard", f"force buy Ann {advantage}", "set Ann zeon 0")
    driver.run("rest day")
    assert get_meter(driver, "zeon") == expected


def test_caster_initiative_is_unarmed():
    driver = start_wizard(BLAST)
    driver.run("accumulate")
    assert "(Initiative 50 + casting, as unarmed 20)" in pass_rounds(driver)


@pytest.mark.parametrize(
    ("zeon", "action", "expected"), [(30, "act", 15), (20, "act", 25), (15, "act", 30), (30, "note x", 30)]
)
def test_zeon_that_a_later_action_halves_comes_off_the_next_turn(zeon, action, expected):
    """MA 30 halves to 15, so only what was cast above 15 is owed."""
    driver = start_wizard(f'cost="zeon {zeon}" heals=1')
    driver.run("use Zap Ann", action)
    pass_rounds(driver)
    driver.run("accumulate")
    assert get_meter(driver, "accumulated_zeon") == expected


def test_zeon_cast_after_an_action_is_not_halved_again():
    driver = start_wizard('cost="zeon 15" heals=1')
    driver.run("act", "use Zap Ann")
    pass_rounds(driver)
    driver.run("accumulate")
    assert get_meter(driver, "accumulated_zeon") == 30
