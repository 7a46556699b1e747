"""Charms in play: commitment, durations, dice caps, Combos, Forms, odds and the forecast."""

import icepool
import pytest

from support.errors import expect_error
from support.exalted import preview_dice_count
from support.exalted_charms import create_solars, get_card, get_paid_costs, run_with_rolls
from support.fights import build_empty_campaign
from tableside.rules.errors import RuleError

SUCCESS, LEVEL = icepool.Die([0] * 6 + [1] * 3 + [2]), icepool.Die([0] * 6 + [1] * 4)
WHIRLWIND, TIGER, SWALLOW = "Iron Whirlwind Attack", "Hungry Tiger Technique", "Dipping Swallow Defense"
CORE_CHARMS = [row for row in build_empty_campaign("exalted").rulebook.charms.values() if row.page]


def start_with_combo(*names, **ratings):
    parts = {"combo:Sun": 1} | {f"part:Sun/{name}": 1 for name in names}
    play = create_solars(*names, ratings=parts | ratings)
    play.run("start")
    return play


def get_pool(play, name):
    meter = play.view.get_character(play.get_character(name).id).meters[1]
    return meter.current_value, meter.maximum


def test_committed_motes_lower_the_pool_until_the_charm_ends():
    """Worked example 2."""
    play = create_solars()
    play.run("start", 'use "Fivefold Bulwark Stance"')
    run_with_rolls(play, ["check Ann Melee stunt=1"], "7:1")
    assert (get_pool(play, "Ann"), play.get_meters("Ann")["willpower"]) == ((10, 10), 5)
    play.run("end")
    assert get_pool(play, "Ann") == (10, 15)


@pytest.mark.parametrize(("type", "expected_cap"), [("Solar", 7), ("Dynast", 3), ("Lunar", 4), ("Sidereal", 2)])
def test_attribute_charm_dice_stop_at_cap_of_type(type, expected_cap):
    """Worked example 3."""
    play = create_solars("Zap", ratings={"ability:Melee": 3, "essence": 2}, type=type)
    play.run("rule add charms Zap ability=Dexterity steps='add 9 dice'", "start")
    assert preview_dice_count(play, "attack Bob charms=Zap") == 7 + expected_cap
    assert preview_dice_count(play, "check Ann Melee charms=Zap") == 7 + expected_cap
    with pytest.raises(RuleError):
        play.run("check Ann Melee attribute=Wits charms=Zap")


@pytest.mark.parametrize(
    ("setting", "steps", "type", "expected"),
    [
        ("own_limit_overrides_cap on", "add 6*units dice; units up to 1", "Lunar", 6 + 6 + 2),
        ("own_limit_overrides_cap off", "add 6*units dice; units up to 1", "Lunar", 6 + 4 + 2),
        ("cap_counts_stunts on", "add 6 dice", "Solar", 6 + 6),
    ],
)
def test_dice_cap_follows_settings(setting, steps, type, expected):
    play = create_solars("Zap", type=type)
    play.run(f"rule add charms Zap steps='{steps}'", f"rule set {setting}")
    assert preview_dice_count(play, "check Ann Melee charms=Zap stunt=2") == expected


@pytest.mark.parametrize(
    ("step", "dice", "expected"),
    [("convert 2 dice", "7,2,2,2", "3 successes"), ("lower target number by 5", "3,4,5,6,7,10", "6 successes")],
)
def test_lunar_and_sidereal_steps_change_successes(step, dice, expected):
    play = create_solars("Zap")
    play.run(f"rule add charms Zap steps='{step}'")
    assert expected in play.run("check Ann Melee charms=Zap", dice=dice)


def test_lowered_target_number_changes_odds():
    play = create_solars("Zap")
    play.run("rule add charms Zap steps='lower target number by 2'", "start")
    assert play.preview_line("attack Bob charms=Zap").attack.hit_chance == pytest.approx(1 - 0.4**6)


def test_combo_by_name_uses_both_charms():
    """Worked example 4: 7 + 2 + 4 dice, raw 14, knockdown, soak 2."""
    play = start_with_combo(
        "Excellent Strike", TIGER, **{"attribute:Strength": 3, "ability:Melee": 3, "weapon:Daiklave": 1}
    )
    play.run("buy Ann weapon Daiklave")
    run_with_rolls(play, ["attack Bob charms=Sun units=4"], "13:3 9:1 12:0")
    assert get_paid_costs(play, "Ann") == (5, 1)


@pytest.mark.parametrize(
    ("setting", "expected_motes"),
    [("combo_uses_all on", 11), ("combo_uses_all off", 8), ("combo_pays_each_use off", 8)],
)
def test_combo_repeats_supplemental_charm_on_each_attack(setting, expected_motes):
    """Worked example 5."""
    play = start_with_combo(WHIRLWIND, TIGER, SWALLOW)
    lines = [f"rule set {setting}", "attack Bob charms=Sun", *["attack Bob"] * 3, "next", "attack Ann defence=Dipping"]
    run_with_rolls(play, lines, "6:0 6:0 6:0 6:0 6:1 6:1")
    assert get_paid_costs(play, "Ann") == (expected_motes, 2)


def test_combo_repeats_simple_charm_on_each_target():
    play = start_with_combo("One Weapon, Two Blows", "Sandstorm-Wind Attack")
    run_with_rolls(play, ["attack Bob charms=Sun", "attack Bob range=30"], "6:0 6:1 4:0")
    assert get_paid_costs(play, "Ann") == (3 + 2 * 3, 1)


@pytest.mark.parametrize(("attack_count", "expected_motes"), [(4, 18), (5, 28)])
def test_peony_blossom_cost_rises_with_each_attack(attack_count, expected_motes):
    """Worked example 6."""
    play = create_solars()
    run_with_rolls(play, ["start", f"attack Bob charms=Peony units={attack_count - 1}"], "6:0")
    assert (get_paid_costs(play, "Ann")[0], play.get_state("Ann").turn.remaining_actions) == (
        expected_motes,
        attack_count - 1,
    )


def test_multipliers_apply_to_damage_dice_or_to_levels():
    """Worked example 7: raw 10 against soak 4."""
    ratings = {"attribute:Stamina": 2, "ability:Resistance": 8}
    play = create_solars(ratings=ratings, armor="Chain Shirt")
    run_with_rolls(play, ["start", "attack Bob charms=Leaping", "undo"], "6:3 12:0")
    play.run("attack Bob charms=Thunderbolt", dice="7,7,7,2,2,2, 10,8,7,5,3,1" + ",7" * 6)
    assert play.get_state("Bob").lethal == 6


def test_snake_form_and_fangs_change_initiative_soak_and_attackers():
    """Worked example 8."""
    ratings = {"ability:Martial Arts": 5, "essence": 2, "attribute:Wits": 3, "attribute:Stamina": 3, "ability:Melee": 4}
    play = create_solars(ratings=ratings, weapon="")
    play.run('use "Snake Form" by=Bob', "buy Ann weapon Axe")
    assert (6 + int(get_card(play, "Bob")["Initiative"]), get_card(play, "Bob")["Soak"]) == (18, "8B/1L")
    play.run('use "Essence Fangs" by=Bob', "start", "heal Bob 20 motes")
    assert preview_dice_count(play, "attack Bob") == 6
    assert (get_card(play, "Bob")["Soak"], get_paid_costs(play, "Bob")[0]) == ("8B/8L", 11)


def test_second_form_ends_the_first_or_is_refused():
    play = create_solars("Snake Form", "Zap", weapon="")
    play.run(
        "rule add charms Zap form=yes type=simple duration=scene motes=1", 'use "Snake Form" by=Ann', "use Zap by=Ann"
    )
    assert (play.list_effects("Ann"), get_pool(play, "Ann")) == (["Zap"], (9, 14))
    play.run("rule set form_replaces_form off")
    with expect_error("second_form"):
        play.run('use "Snake Form" by=Ann')


def test_barred_gear_warns_or_is_refused():
    play = create_solars(armor="Lamellar")
    assert "armour or the Axe" in play.run('use "Snake Form" by=Ann')
    play.run("rule set gear_bars_charms on")
    with expect_error("barred_gear"):
        play.run('use "Snake Form" by=Bob')


def test_style_weapon_rolls_martial_arts_with_style_charm():
    play = create_solars(ratings={"weapon:Hook Sword": 1}, weapon="Hook Sword")
    play.run('rule add weapons "Hook Sword" damage=3', "start")
    assert preview_dice_count(play, "attack Bob charms=Armor-Penetrating") == 5


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        (['attack Bob charms="One Weapon, Two Blows"', "attack Thug"], "flurry_target"),
        ([f'attack Bob charms="{WHIRLWIND}"', "attack Bob with=Fist"], "flurry_ability"),
        (['use "Striking Cobra" by=Bob', 'use "Striking Cobra" by=Bob'], "cannot_pay"),
        (['use "Spirit-Tied Pet"'], "cannot_pay"),
        (["attack Bob charms=Uncoiling with=Fist range=4"], "out_of_range"),
    ],
)
def test_charm_restriction_is_enforced(lines, code):
    play = create_solars()
    play.run("add Thug", "init Thug 1", "start", *lines[:-1])
    with expect_error(code):
        play.run(lines[-1])


@pytest.mark.parametrize(
    ("lines", "rolls"),
    [
        (["attack Bob charms=Edge"], "6:1 6:0"),
        (["buy Ann weapon Throwing", "attack Bob charms=Falling"], "6:1 3:0"),
        (["effect Bob Immaterial", "attack Bob"], ""),
        (['use "Ready in Eight" by=Ann', 'use "Ready in Eight" by=Bob', "attack Bob"], "6:0 6:0"),
        (['use "Ready in Eight" by=Bob', "attack Bob charms=Sandstorm"], "6:0"),
        (['use "Fivefold" by=Bob', "attack Bob charms=Blazing"], "6:1 6:1"),
        (["buy Ann weapon Self", "attack Bob charms=Accuracy defence=Seven"], "6:0"),
        (["attack Bob defence=Shadow situation=unseen"], "6:1 6:0"),
    ],
)
def test_charm_does_nothing_outside_its_condition(lines, rolls):
    play = create_solars()
    run_with_rolls(play, ["start", *lines], rolls)
    assert play.get_state("Bob").marked_count == 0


def test_reaction_is_free_if_the_attack_misses():
    play = create_solars()
    run_with_rolls(play, ["start", 'attack Bob defence-charms="Snake Strikes"'], "6:0")
    assert get_paid_costs(play, "Bob") == (0, 0)


def test_charm_with_comma_in_name_is_chosen_in_form():
    play = create_solars()
    play.run("start")
    pending = play.press_command("attack", "Bob")
    options = next(field for field in pending.prompt.fields if field.key == "attack.charms").options
    pending = play.answer_prompt(
        pending, charms=next(each.id for each in options if each.label.startswith("One Weapon"))
    )
    play.answer_prompt(pending)
    assert play.get_state("Ann").turn.charms == ("One Weapon, Two Blows",)


def test_every_note_charm_pays_commits_and_gives_its_page():
    play = create_solars(ratings={"willpower": 10})
    play.run("award 5 Ann")
    rows = [row for row in CORE_CHARMS if row.effect == "note" and not row.steps and row.combo != "never"]
    for row in rows:
        text = play.run(f'use "{row.name}" by=Ann')
        expected_motes, state = row.motes + row.unit_motes, play.get_state("Ann")
        assert f"page {row.page}" in text
        assert (*get_paid_costs(play, "Ann"), state.lethal) == (expected_motes, row.willpower, row.health), row.name
        committed = sum(each.personal + each.peripheral for each in state.sustained_charms)
        is_lasting = row.duration != "instant"
        assert (committed, row.name in play.list_effects("Ann")) == (expected_motes * is_lasting, is_lasting), row.name
        assert play.validate_sheet("Ann").sheet.earned_experience == 5 - row.xp
        play.run("undo")


@pytest.mark.parametrize(
    ("charm", "expected_text", "before", "after"),
    [
        ("Ailment-Rectifying Method", "6 hours", "rest 5 hours", "rest 1 hour"),
        ("Seasoned Criminal Method", "1 day", "scene", "rest 1 day"),
        ("Rout-Stemming Gesture", "turn 3", "next", "end"),
        ("Speed the Wheels", "Speed the Wheels", "rest 9 days", 'clear Ann "Speed the Wheels"'),
    ],
)
def test_lasting_charm_ends_with_its_duration(charm, expected_text, before, after):
    play = create_solars()
    assert expected_text in play.run(*["start"] * (before == "next"), f'use "{charm}" by=Ann')
    play.run(before, "heal Ann 40 motes")
    assert get_paid_costs(play, "Ann")[0] == play.campaign.rulebook.charms[charm].motes
    play.run(after, "heal Ann 40 motes")
    assert (play.list_effects("Ann"), get_paid_costs(play, "Ann")[0]) == ([], 0)


def test_variable_charm_asks_for_its_motes():
    play = create_solars()
    play.run('use "Unbreakable Fascination" by=Ann units=12')
    assert get_paid_costs(play, "Ann")[0] == 12


@pytest.mark.parametrize(
    "step",
    ["when hit: add 2 dice", "add 2 dice against Nobody", "works with lunch", "no armor while Prone", "when hit:"],
)
def test_invalid_exalted_step_is_refused(step):
    with pytest.raises(RuleError, match="Step 1 of Zap"):
        create_solars().run(f"rule add charms Zap steps='{step}'")


def compute_mean_levels(get_damage, dice_count=6):
    return float((dice_count @ SUCCESS).map(get_damage).mean())


@pytest.mark.parametrize(
    ("weapon", "fields", "get_damage"),
    [
        ("Axe", "charms=Hungry", lambda net: net and (5 + 2 * net) @ LEVEL),
        ("Axe", "charms=Leaping", lambda net: net and (2 * (5 + net)) @ LEVEL),
        ("Axe", "charms=Thunderbolt", lambda net: net and ((5 + net) @ LEVEL) * 2),
        ("Self Bow", "charms=Accuracy", lambda net: (2 + net) @ LEVEL),
        ("Self Bow", "charms=Rain units=1", lambda net: net and 2 @ ((2 + net) @ LEVEL)),
    ],
)
def test_charm_odds_match_oracle(weapon, fields, get_damage):
    play = create_solars(weapon=weapon)
    play.run("start")
    assert play.preview_line(f"attack Bob {fields}").attack.mean_damage == pytest.approx(
        compute_mean_levels(get_damage)
    )


def test_flurry_odds_share_one_roll():
    play = create_solars(weapon="Throwing Knife")
    play.run("start")
    odds = play.preview_line("attack Bob charms=Shower").attack
    assert (odds.attack_count, odds.hit_chance) == (3, pytest.approx(1 - 0.6**6))
    play.run("dodge Bob", "buy Ann weapon Axe")
    first, second, dodge = [6 @ SUCCESS] * 3
    expected = icepool.map(lambda a, b, d, other: a > d or b > d if a else b > other, first, second, dodge, dodge)
    assert play.preview_line('attack Bob charms="One Weapon"').attack.hit_chance == pytest.approx(
        float(expected.probability(True))
    )


def test_flurry_odds_repeat_combo_charm():
    play = start_with_combo("One Weapon, Two Blows", "Excellent Strike")
    assert play.preview_line("attack Bob charms=Sun units=2").attack.hit_chance == pytest.approx(1 - 0.6**16)


def test_card_includes_lasting_charm_bonuses():
    play = create_solars()
    play.run("use Bloodthirsty by=Ann", "use Increasing by=Ann units=2")
    card = get_card(play, "Ann")
    assert [card[label] for label in ("Axe", "Damage", "Dodge", "Parry")] == ["9", "9L", "9", "9"]


def test_five_attack_flurry_has_odds_of_all_attacks():
    play = create_solars()
    play.run("start")
    odds = play.preview_line("attack Bob charms=Peony units=4 modifier=4").attack
    assert (odds.attack_count, odds.hit_chance) == (5, pytest.approx(1 - 0.6**50))


def test_combo_of_attribute_and_ability_charms_caps_dice_at_twice_essence():
    play = start_with_combo("Excellent Strike", "Zap", essence=2)
    play.run("rule add charms Zap ability=Dexterity steps='add 9 dice'")
    assert preview_dice_count(play, "attack Bob charms=Sun") == 6 + 2 * 2


def test_health_cost_follows_setting():
    play = create_solars()
    run_with_rolls(play, ["rule set charm_health_cost bashing", "start", "attack Bob defence=Adamant"], "6:1")
    assert (play.get_state("Bob").bashing, play.get_state("Bob").lethal) == (1, 0)


def test_odds_of_too_large_flurry_state_omitted_attacks():
    play = create_solars()
    play.run("start")
    odds = play.preview_line("attack Bob charms=Peony units=4 modifier=20").attack
    assert (odds.attack_count, odds.omitted_attack_count) == (1, 4)
