"""Powers that a GM writes with `steps` alone. Ann and Bob are the Soldiers of `start_duel`."""

import pytest

from support.anima import define_power, override_rule, start_duel
from support.errors import expect_error
from tableside.rules.errors import RuleError

CASTER_LINES = ("set Ann Zeon 300", "set Ann MA 80", 'set Ann "Magic Projection" 120')


def start_with_spell(*steps, lines=()):
    return start_duel(*CASTER_LINES, *define_power(*steps), *lines)


def start_with_technique(*steps, lines=()):
    return start_duel(
        *define_power("cost 3 ki dex", *steps, fields="kind=technique"), "rule set ki_accumulation no", *lines
    )


def start_next_round(driver):
    """Pass turns until the next round, which Ann wins."""
    if driver.turn == "Ann":
        driver.run("next")
    return driver.run("next", dice="60 50")


def get_life_points(driver, name="Bob"):
    return driver.get_meters(name)["lp"]


def test_gathering_spell_is_cast_once_rate_reaches_cost():
    driver = start_with_spell("cost 70 zeon", "gather 30 a turn", "damage 20")
    assert "after 2 more turns" in driver.run("use Zap Bob")
    start_next_round(driver)
    with expect_error("gathering", "1 more turn"):
        driver.run("use Zap Bob")
    assert driver.get_meters("Ann")["zeon"] == 300
    start_next_round(driver)
    driver.run("use Zap Bob")
    assert (driver.get_meters("Ann")["zeon"], get_life_points(driver)) == (300 - 70, 153 - 20)
    assert driver.list_effects("Ann") == []


@pytest.mark.parametrize(("die", "expected"), [(21, ["Gathering Zap"]), (20, [])])
def test_gathering_survives_damage_only_if_withstand_pain_beats_twice_the_damage(die, expected):
    interruption = "interrupted by damage unless Withstand Pain vs 2*damage"
    driver = start_with_spell("cost 70 zeon", "gather 30 a turn", interruption, "project 50 Heat")
    driver.run("use Zap Bob")
    driver.run("damage Ann 20", dice=str(die))
    assert driver.list_effects("Ann") == expected


@pytest.mark.parametrize("line", ["use Zap Bob units=4", "attack Bob with=Zap units=4"])
def test_projection_with_units_scales_cost_and_damage(line):
    driver = start_with_spell("cost 40+10*units zeon", "units up to INT-2", "project 55+5*units heat")
    with pytest.raises(RuleError, match="4"):
        driver.run(line.replace("4", "5"))
    # 120 + 40 against Dodge 10 - 30 + 80 is a margin of 100, which is 80% against AT 2.
    assert "80% of 75 against AT 2" in driver.run(line, dice="40 80")
    assert (driver.get_meters("Ann")["zeon"], get_life_points(driver)) == (300 - 80, 153 - 60)


@pytest.mark.parametrize(("dice", "expected"), [("40 50 64", ["Blind"]), ("40 50 65", []), ("10 89", [])])
def test_projection_without_damage_rolls_resistance_only_after_hit(dice, expected):
    driver = start_with_spell("project", "save MR vs 100: Blind", lines=["effect Bob Ward modifier=160 to=defence"])
    driver.run("use Zap Bob", dice=dice)
    assert driver.list_effects("Bob") == ["Ward", *expected]


def test_upkeep_is_paid_each_turn_until_zeon_runs_out():
    driver = start_with_spell("cost 50 zeon", "upkeep 5 zeon a turn", "armor +2")
    driver.run("use Zap")
    start_next_round(driver)
    assert driver.get_meters("Ann")["zeon"] == 300 - 50 - 5
    driver.run("set Ann zeon 4")
    assert "cannot pay the upkeep" in start_next_round(driver)
    assert driver.list_effects("Ann") == []


def test_passive_shield_spell_is_cast_out_of_turn_and_absorbs_hit():
    driver = start_with_spell("passive", "cost 50 zeon", "shield 20+10*units")
    driver.run("next", "use Zap Ann by=Ann units=2")
    assert driver.get_state("Ann").turn.action_count == 0
    assert "Zap absorbs 18 (22 left)" in driver.run("attack Ann", dice="70 10")
    driver.run("damage Ann 32")
    assert (get_life_points(driver, "Ann"), driver.list_effects("Ann")) == (153 - 10, [])


def test_burning_foe_loses_life_points_at_each_turn_start():
    driver = start_with_spell("at turn start for 2 rounds: damage 10 heat")
    driver.run("use Zap Bob", "next")
    for expected in (143, 133, 133):
        assert get_life_points(driver) == expected
        start_next_round(driver)
        driver.run("next")


def test_trigger_that_kills_at_turn_start_passes_the_turn():
    driver = start_with_spell("at turn start: damage 500", lines=["add Cid init 10"])
    driver.run("use Zap Bob", "next")
    assert (driver.get_status("Bob"), driver.turn) == ("dead", "Cid")


def test_trigger_on_missing_pool_does_nothing():
    driver = start_with_spell("at turn start: damage 5 zeon", "at turn start: heal 5 ki")
    driver.run("use Zap Bob", "next")
    assert driver.turn == "Bob"


@pytest.mark.parametrize(
    ("save", "passing_die", "failing_die"),
    [
        ("MR vs 100", 65, 64),  # a tie passes
        ("PhR", 40, 39),
        ("Composure vs 80", 61, 60),  # a tie fails
        ("STR", 8, 9),
        ("Strength vs 3", 5, 6),
    ],
)
def test_save_uses_the_check_of_its_trait(save, passing_die, failing_die):
    driver = start_with_spell(f"save {save} for half: damage 20")
    driver.run("use Zap Bob", dice=str(passing_die))
    assert get_life_points(driver) == 153 - 10
    driver.run("use Zap Bob", dice=str(failing_die))
    assert get_life_points(driver) == 153 - 10 - 20


def test_save_odds_count_passing_faces():
    odds = start_with_spell("save MR vs 100 for half: damage 20").preview_line("use Zap Bob").attack
    assert odds.damage_chances == pytest.approx({10: 0.36, 20: 0.64})


def test_drop_odds_of_damage_include_the_critical():
    # The critical level is 100 + d100, against PhR 40 + d100, which a natural 100 passes.
    margins = [100 + level - 40 - face for level in range(1, 101) for face in range(1, 100)]
    head, heart = 0.10, 0.02
    drops = [1 if margin > 150 else head + heart if margin > 100 else head if margin > 50 else 0 for margin in margins]
    odds = start_with_spell("damage 100").preview_line("use Zap Bob").attack
    assert odds.drop_chance == pytest.approx(sum(drops) / 10_000)


@pytest.mark.parametrize(("kind", "armor_type"), [("heat", 2), ("cut", 4), ("plain", 0)])
def test_damage_less_armor_subtracts_ten_for_each_armor_type(kind, armor_type):
    driver = start_with_spell(f"damage 50 {kind} less armor")
    driver.run("use Zap Bob")
    assert get_life_points(driver) == 153 - 50 + 10 * armor_type


def test_formula_reads_level_characteristic_and_sheet_value():
    driver = start_with_spell("damage Level+POW+Presence")
    driver.run("use Zap Bob")
    assert get_life_points(driver) == 153 - (1 + 7 + 30)


def test_lose_and_regain_change_pool_and_life_points():
    driver = start_with_spell("targets 1 enemy", "lose 2 fatigue", "lose 7 lp", "self regain 5 zeon", "cost 40 zeon")
    driver.run("use Zap Bob")
    assert driver.get_meters("Bob") == {"lp": 153 - 7, "fatigue": 9 - 2}
    assert driver.get_meters("Ann")["zeon"] == 300 - 40 + 5


@pytest.mark.parametrize(("die", "expected"), [(50, 153), (51, 133)])
def test_failed_potential_cancels_steps_and_upkeep(die, expected):
    steps = define_power("damage 20", "upkeep 1 fatigue", "potential 80", fields="kind=psychic")
    driver = start_duel(*steps, 'set Ann "Psychic potential" 30')
    driver.run("use Zap Bob", dice=str(die))
    assert get_life_points(driver) == expected
    assert driver.list_effects("Ann") == (["Zap"] if expected < 153 else [])


def test_potential_is_part_of_the_odds():
    driver = start_duel(*define_power("potential 80", "damage 20", fields="kind=psychic"))
    driver.run('set Ann "Psychic potential" 30')
    assert driver.preview_line("use Zap Bob").attack.damage_chances == pytest.approx({0: 0.5, 20: 0.5})


def test_technique_bonus_spends_one_attack_and_leaves_no_effect():
    driver = start_with_technique("attack +50", "damage +20", "attack")
    assert "60% of 80 against AT 4" in driver.run("use Zap Bob", dice="60 20")
    assert driver.get_meters("Ann")["ki_dex"] == 10 - 3
    assert driver.list_effects("Ann") == driver.list_effects("Bob") == []
    with expect_error("no_attacks_left"):
        driver.run("attack Bob")


@pytest.mark.parametrize(
    ("step", "dice", "expected"),
    [
        ("multiply damage by 2", "70 10", "30% of 120 against AT 4"),
        ("ignore armor", "70 10", "70% of 60 against AT 0"),
        ("deny defence", "10", "70% of 60 against AT 4"),
    ],
)
@pytest.mark.parametrize("is_effect", [False, True])
def test_attack_flag_changes_play_and_odds(step, dice, expected, is_effect):
    baseline = start_duel().preview_line("attack Bob").attack.mean_damage
    driver = start_with_technique("passive", step) if is_effect else start_with_technique(step, "attack")
    line = "attack Bob" if is_effect else "use Zap Bob"
    driver.run(*(["use Zap"] if is_effect else []))
    assert driver.preview_line(line).attack.mean_damage > 1.5 * baseline
    assert expected in driver.run(line, dice=dice)
    assert driver.list_effects("Ann") == []


def test_effect_for_one_attack_counts_once_in_odds_of_two_attacks():
    def compute_mean_damage(*steps, attack_count):
        driver = start_with_technique("passive", *steps, lines=['set Bob "Life Points" 9000'])
        driver.run("use Zap")
        return driver.preview_line(f"attack Bob attacks={attack_count}").attack.mean_damage

    plain = compute_mean_damage("note Nothing", attack_count=2)
    assert compute_mean_damage("multiply damage by 2 for the fight", attack_count=2) == pytest.approx(2 * plain)
    assert plain < compute_mean_damage("multiply damage by 2", attack_count=2) < 1.5 * plain


def test_damage_after_attack_needs_damage_and_is_part_of_the_odds():
    plain = start_duel().preview_line("attack Bob").attack.damage_chances
    driver = start_with_technique("attack", "damage 7")
    expected = {damage + 7 if damage else 0: chance for damage, chance in plain.items()}
    assert driver.preview_line("use Zap Bob").attack.damage_chances == pytest.approx(expected)
    driver.run("use Zap Bob", dice="70 10")
    assert get_life_points(driver) == 153 - 18 - 7


def test_odds_of_counterattack_omit_steps_of_countered_power():
    def preview_counterattack(*steps):
        driver = start_with_technique("attack", *steps, lines=["dice Ann table", "dice Bob table", "orders Ann auto"])
        pending = driver.answer_prompt(driver.answer_prompt(driver.start_action("use Zap Bob"), "10"), "80")
        return driver.view.preview_action(pending.action).attack.damage_chances

    assert preview_counterattack("damage 7") == preview_counterattack()


def test_extra_attack_is_made_at_no_penalty():
    driver = start_with_technique("passive", "extra attack")
    driver.run("use Zap")
    assert driver.preview_line("attack Bob").attack.attack_count == 2
    assert driver.run("attack Bob", "attack Bob", dice="50 50 50 50").count("(Attack 100) = 150") == 2
    with expect_error("no_attacks_left"):
        driver.run("attack Bob")


def test_second_attack_step_attacks_again_with_the_same_bonus():
    driver = start_with_technique("attack +10", "attack", "attack")
    assert driver.run("use Zap Bob", dice="40 50 40 50").count("(Attack 100 + Zap 10) = 150") == 2


def test_extra_action_has_no_penalty():
    driver = start_with_technique("extra action")
    driver.run("use Zap")
    assert driver.run("act").endswith("takes an active action.")
    assert driver.run("act").endswith("at -25.")


def test_extra_action_granted_after_turn_waits_for_next_turn():
    driver = start_with_technique("passive", "extra action")
    driver.run("next", "use Zap Ann by=Ann")
    start_next_round(driver)
    assert "-25" not in driver.run("act", "act")


def test_counterattack_trigger_attacks_after_being_hit():
    driver = start_with_technique("when attacked (1): counterattack")
    driver.run("use Zap", "next")
    driver.run("attack Ann", dice="50 50 70 10")
    assert (get_life_points(driver), driver.list_effects("Ann")) == (153 - 18, [])


def test_trigger_when_attacked_penalizes_that_attack():
    driver = start_with_technique("when attacked: attacker attack -30")
    driver.run("use Zap Ann", "next")
    assert "(Attack 100 - Zap 30) = 150" in driver.run("attack Ann", dice="80 50")


def test_attacker_felled_by_trigger_makes_no_further_attack():
    driver = start_with_technique("self after a hit: damage 500", lines=["add Cid init 10"])
    driver.run("use Zap Ann")
    assert "can make no more attacks" in driver.run("attack Bob,Cid", dice="89 10")


def test_note_is_shown_in_form_and_log():
    driver = start_with_spell("cost 10 zeon", "heal 5", "note Smells of rain")
    prompt = driver.press_command("use").prompt
    assert prompt.title == "Ann uses a power · Smells of rain"
    field = prompt.fields[0]
    assert field.options[0].hint == "10 Zeon, innate. Smells of rain"
    assert field.help == "Costs 10 zeon; targets one ally; heals 5. Smells of rain"
    assert "Smells of rain" in driver.run("use Zap")


def test_power_with_invalid_step_blocks_only_its_own_use():
    driver = override_rule(start_with_spell("damage 5"), "powers.Zap", {"steps": ["damage Luck"]})
    with expect_error("invalid_step", "Luck"):
        driver.run("use Zap Bob")
    assert "Ann attacks Bob" in driver.run("attack Bob", dice="50 50")


def test_step_that_modifies_sheet_value_is_refused():
    with expect_error("invalid_step", "CON"):
        start_with_spell("CON +2").run("use Zap")


@pytest.mark.parametrize(
    "steps",
    [
        ("cost 10 zeon", "damage 60"),
        ("cost 10 zeon", "project 90 Heat"),
        ("cost 10 zeon", "attack", "multiply damage by 2"),
        ("cost 10 zeon", "passive", "extra attack"),
        ("cost 10 zeon", "shield 50"),
        ("cost 60 zeon", "gather 30 a turn", "project 200 Heat"),
    ],
)
def test_tactics_use_power_written_with_steps(steps):
    driver = start_with_spell(*steps, lines=['set Ann,Bob "Life Points" 5000'])
    assert "Ann uses Zap" in driver.run(*["auto"] * 6)


def test_martial_art_describes_its_modifiers():
    campaign = start_duel().campaign
    row = campaign.rulebook.powers["Reed Step"]
    assert campaign.game.power_rules.describe_row(campaign.rulebook, row) == "Always gives +10 to Dodge."
