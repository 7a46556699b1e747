import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.errors import expect_error
from support.exalted import build_ann, build_bob, build_character, parse_pool_sizes, start_duel
from support.exalted_charms import create_solars, run_with_rolls
from support.play import CampaignDriver
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.games.exalted.health_track import HealthTrack, list_boxes
from tableside.rules.games.exalted.profile import HEALTH_LEVELS
from tableside.rules.views.log_formatter import format_entry


@pytest.mark.parametrize(("levels", "move"), [(1, "7/15"), (2, "5/11"), (4, "3/7"), (6, "1/3")])
def test_wounds_reduce_movement(levels, move):
    play = CampaignDriver("exalted", *build_ann(), f"set Ann health {7 - levels}")
    assert play.view.list_card_stats(play.get_character("Ann").id)[-1].text == f"{move} yd"


def test_second_stun_keeps_longer_duration():
    play = start_duel(build_ann(), build_bob(Resistance=1))
    play.run("effect Bob Stunned 9 rounds")
    play.run("damage Bob 4 bashing", dice="")
    (stunned,) = play.campaign.list_effects(play.get_character("Bob"))
    assert stunned.expiration.round == 10


@pytest.mark.parametrize("line", ["effect Bob Bleeding", "effect Bob bleeding until=forever"])
def test_bleeding_effect_starts_bleeding_that_outlasts_fight(line):
    play = start_duel(build_ann(), build_bob())
    play.run(line, "end")
    assert play.get_state("Bob").bleeding == 2
    assert not play.campaign.list_effects(play.get_character("Bob"))


@pytest.mark.parametrize("arguments", ["3 rounds", "damage=1"])
def test_bleeding_effect_with_own_rules_stays_an_effect(arguments):
    play = start_duel(build_ann(), build_bob())
    play.run(f"effect Bob Bleeding {arguments}")
    assert play.get_state("Bob").bleeding == 0
    assert play.campaign.find_effect(play.get_character("Bob"), "Bleeding")


def test_bleeding_keeps_largest_wound_and_infection_ignores_penalty():
    play = start_duel(build_ann(), build_bob())
    play.run("damage Bob 3 lethal", "damage Bob 2 lethal")
    assert play.get_state("Bob").bleeding == 3
    assert parse_pool_sizes(play.run("end"), "infection") == [3 + 2]


@pytest.mark.parametrize(
    ("type", "ease", "marked", "hours"),
    [
        ("Solar", "resting", 4, 4 * 24),
        ("Solar", "resting", 6, 7 * 24),
        ("Mortal", "resting", 4, 14 * 24),
        ("Mortal", "resting", 6, 28 * 24),
        ("Mortal", "active", 2, 14 * 24),
    ],
)
def test_deep_level_heals_in_expected_hours(type, ease, marked, hours):
    play = CampaignDriver("exalted", *build_character("Ann", type=type), f"set Ann health {7 - marked}")
    play.run(f"rest {hours - 1} hours ease={ease}")
    assert play.get_state("Ann").lethal == marked
    play.run(f"rest 1 hour ease={ease}")
    assert play.get_state("Ann").lethal == marked - 1


def create_patient(type="Solar", *lines, **traits):
    defaults = {"Stamina": 3, "Resistance": 1, "Endurance": 1, "Melee": 5}
    return CampaignDriver("exalted", *build_character("Ann", type=type, **defaults | traits), *lines)


def get_marks(play):
    return "".join(mark for _, mark in play.view.get_character(play.get_character("Ann").id).meters[0].boxes).strip()


def get_melee_pool(play):
    return play.preview_line("check Ann Melee").roll.term.size


WOUNDS = st.lists(st.tuples(st.integers(0, 9), st.sampled_from(["bashing", "lethal", "aggravated"])))


@given(WOUNDS)
def test_health_track_matches_box_by_box_marking(wounds):
    health, boxes, overflow = HealthTrack(HEALTH_LEVELS), [], 0
    for count, damage_type in wounds:
        health = health.with_damage(count, damage_type)
        mark = {"aggravated": "*", "lethal": "X", "bashing": "/"}[damage_type]
        for _ in range(count):
            if len(boxes) < 7:
                boxes.append(mark)
            elif "/" in boxes:
                boxes[boxes.index("/")] = "X" if mark == "/" else mark
            else:
                overflow += 1
    assert [mark for _, mark in list_boxes(health) if mark != " "] == sorted(boxes, key="*X/".index)
    assert (health.overflow, health.penalty) == (overflow, [0, 0, -1, -1, -2, -2, -4, -4][len(boxes)])


def test_bashing_on_full_track_becomes_lethal():
    play = create_patient("Solar", "damage Ann 2", "damage Ann 3 bashing", *["damage Ann 2 bashing"] * 2)
    assert (get_marks(play), play.get_status("Ann")) == ("XXXX///", "down")


def test_direct_damage_stuns_below_stamina_6():
    play = create_patient()
    play.run("damage Ann 4", dice="2,2")
    assert play.list_effects("Ann") == ["Stunned"]
    assert "stun" not in create_patient(Stamina=6).run("damage Ann 6")


def test_dying_character_survives_stamina_turns_minus_overflow():
    play = create_patient("Solar", "add Thug", "start", "damage Ann 8")
    while play.get_status("Ann") == "down":
        play.run("next")
    assert (play.get_status("Ann"), play.campaign.fight.round) == ("dead", 1 + 2 + 1)
    assert create_patient("Solar", "damage Ann 10").get_status("Ann") == "dead"


def test_healing_saves_dying_character_but_skips_aggravated():
    play = create_patient("Solar", "damage Ann 2 aggravated", "damage Ann 6", "heal Ann 9")
    assert (get_marks(play), play.get_status("Ann")) == ("**", "up")
    with expect_error("aggravated_damage"):
        play.run("heal Ann 1 aggravated")


@pytest.mark.parametrize(
    ("type", "ease", "hours"), [("Solar", "resting", 108), ("Solar", "active", 216), ("Mortal", "resting", 384)]
)
def test_rest_heals_all_levels_in_expected_hours(type, ease, hours):
    play = create_patient(type, *["damage Ann 1"] * 3, "damage Ann 2 bashing")
    play.run(f"rest 5 hours ease={ease}", f"rest {hours - 6} hours ease={ease}")
    assert get_marks(play) == "X"
    play.run(f"rest 1 hour ease={ease}")
    assert get_marks(play) == ""


def test_active_mortal_heals_no_deep_wound():
    play = create_patient("Mortal", *["damage Ann 1"] * 4, "rest 13 days", "rest 90 days ease=active")
    assert get_marks(play) == "XXXX"
    play.run("rest 1 day")
    assert get_marks(play) == "XXX"


def test_mortal_bleeds_until_treated():
    play = create_patient("Mortal", *build_character("Doc", Wits=2, Medicine=1), "damage Ann 2", "rest 7 minutes")
    assert get_marks(play) == "XXXX"
    with expect_error("not_exalted", "Ann"):
        play.run("stanch Ann")
    play.run("treat Ann", dice="7,2,2")
    assert play.get_state("Ann").bleeding
    play.run("treat Ann", "rest 1 hour", dice="10,2,2")
    assert get_marks(play) == "XXXX"


def test_rest_stops_before_bleeding_is_fatal():
    play = create_patient("Mortal", "damage Ann 2")
    assert "may die" in play.run("rest three days")
    assert (play.get_status("Ann"), play.campaign.clock.seconds) == ("up", 5 * 180 - 1)
    play.run("force treat Ann by=Ann modifier=20 willpower=success", "rest 28 days")
    assert play.get_state("Ann").lethal == 5


def test_bleed_interval_setting_changes_rate():
    play = create_patient("Mortal", "damage Ann 2")
    play.run("rule set bleed_interval 60")
    play.run("rest 2 hours")
    assert get_marks(play) == "XXXX"


def test_exalt_bleeding_stops_by_stanch_or_treatment():
    play = create_patient("Solar", *build_character("Doc", Medicine=1), "damage Ann 2")
    assert "stops bleeding" in play.run("stanch Ann", dice="7,2,2")
    assert "stops bleeding" in play.run("undo", "treat Ann", dice="")
    play.run("undo")
    play.run("rest 1 hour", dice="2,2,2, 7,2,2")
    assert (get_marks(play), play.get_state("Ann").bleeding) == ("XXX", 0)


def create_wounded_patient(type, *lines):
    return create_patient(type, *lines, "start", "damage Ann 1")


def test_failed_infection_roll_causes_worsening_fever():
    exalt, play = create_wounded_patient("Solar"), create_wounded_patient("Mortal")
    assert "has a fever" not in exalt.run("end", dice="8,7,4,2")
    play.run("end", dice="8,7,4,2")
    for penalty, dice in ((1, "6,5,3,2"), (2, "9,4,3,2"), (3, "10,7,4,2")):
        assert get_melee_pool(play) == 6 - penalty
        play.run("rest 1 day", dice=dice)
    assert get_melee_pool(play) == 6


def test_exalt_fever_does_not_worsen():
    play = create_wounded_patient("Solar", "site battlefield")
    assert "vs difficulty 2" in play.run("end", dice="7,2,2,2")
    play.run("rest 2 days", dice="1,2,2,2, 2,2,2,2")
    assert get_melee_pool(play) == 6 - 2
    assert "fever breaks" in play.run("rest 1 day", dice="7,2,2,2")


@pytest.mark.parametrize(("dice", "days"), [("1,2,2,2", 1), ("2," * 16, 4)], ids=["botch", "outrun"])
def test_fatal_fever_kills_mortal_in_stamina_days(dice, days):
    play = create_wounded_patient("Mortal")
    play.run("end", dice="2,2,2,2")
    play.run("rest 30 days", dice=dice)
    assert play.campaign.clock.seconds == (days + 3) * 86_400 - 1
    play.run("force rest 1 minute")
    assert play.get_status("Ann") == "dead"


@pytest.mark.parametrize(
    ("lines", "motes"),
    [
        (["rest 1 hour ease=active"], (0, 0)),
        (["rest 20 minutes ease=easy"] * 3, (4, 0)),
        (["rest 90 minutes"], (8, 4)),
        (["buy Ann Manse 2", "buy Ann Hearthstone 1", "rest 1 hour"], (8, 2)),
        (["buy Ann Manse 2", "site manse", "rest 1 hour"], (8, 8)),
    ],
)
def test_motes_return_at_hourly_rate(lines, motes):
    play = create_patient("Solar", "set Ann personal 0", "set Ann peripheral 0", *lines)
    assert (play.get_meters("Ann")["personal"], play.get_meters("Ann")["peripheral"]) == motes


def test_willpower_returns_by_daily_conviction_roll():
    play = create_patient("Solar", "set Ann willpower 0", Conviction=2, willpower=4)
    play.run("rest 5 days", dice="10,7, 2,2, 10,10")
    assert play.get_meters("Ann")["willpower"] == 4


def test_armor_fatigue_costs_one_die_until_rest():
    play = create_patient(armor="Buff Jacket")
    play.run("fatigue Ann", dice="7,2,2,2")
    assert get_melee_pool(play) == 5
    play.run("rest")
    assert get_melee_pool(play) == 6


def test_interrupted_rest_omits_secret_character():
    play = CampaignDriver("exalted", "create Mi from=Dawn", "create Spy from=quick", "damage Spy 2 lethal")
    text = format_entry(play.session.run_line("rest 3 days"), AUDIENCE)
    assert "Stopped after" in text
    assert "Spy" not in text


def test_bashing_wound_after_lethal_one_keeps_infection_roll():
    assert "against infection" in start_duel(build_ann(), build_bob()).run(
        "damage Ann 1 lethal", "damage Ann 1 bashing", "end"
    )


def test_illness_charm_adds_successes_against_fever():
    play = create_solars()
    run_with_rolls(play, ["infection Ann vs 9"], "9:0")
    play.run('rule edit charms "Illness-Resisting Meditation" duration=indefinite', "use Illness-Resisting by=Ann")
    assert re.search(r"against fever: .* = 5 successes", run_with_rolls(play, ["rest 1 day"], "7:0"))
