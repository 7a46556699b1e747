"""Summoning, controlling, binding and banishing."""

import pytest

from support.anima import start_duel
from support.anima_casting import get_meter, pass_rounds
from support.errors import expect_error
from support.play import CampaignDriver
from support.seats import collect_visible_text, open_seat
from tableside.rules.games.anima.summoning.checks import compute_zeon

SUMMONER_LINES = ("set Ann Zeon 300", *(f"set Ann {name} 100" for name in ("Summon", "Control", "Bind", "Banish")))
SPRITE = 'rule add bestiary Sprite ratings="level 2, final:Gnosis 10, final:Life Points 50"'


def create_summoner(*lines):
    return CampaignDriver("anima", "add Ann side=party", *SUMMONER_LINES, SPRITE, *lines)


@pytest.mark.parametrize(
    ("dice", "expected_zeon"), [("41", 40), ("40", 0), ("35", 0), ("20", 40), ("5", 80), ("1 25", 160), ("1 50", 300)]
)
def test_summon_costs_by_margin(dice, expected_zeon):
    driver = create_summoner()
    driver.run("summon Sprite by=Ann ritual=hour aids=name", dice=dice)
    assert 300 - get_meter(driver, "zeon") == expected_zeon
    assert ("Sprite" in [each.name for each in driver.campaign.list_characters()]) == (dice == "41")


@pytest.mark.parametrize(
    ("ability", "expected"),
    [
        ("Summon", [10, 20, 120, 140, 200, 220, 300]),
        ("Control", [20, 40, 240, 280, 400, 440, 600]),
        ("Bind", [5, 10, 60, 70, 100, 120, 200]),
        ("Banish", [5, 5, 30, 40, 80, 100, 180]),
    ],
)
def test_zeon_follows_the_level(ability, expected):
    assert [compute_zeon(ability, level) for level in (0, 1, 6, 7, 10, 11, 15)] == expected


def test_banish_zeon_of_levels_eight_and_nine():
    assert [compute_zeon("Banish", level) for level in (8, 9)] == [50, 60]


def test_ritual_in_a_fight_takes_turns_and_the_creature_acts_next_turn():
    driver = start_duel(*SUMMONER_LINES, SPRITE, "set Ann Summon 200")
    with expect_error("short_ritual"):
        driver.run('summon Sprite ritual="1 turn"')
    driver.run("concentrate ritual")
    pass_rounds(driver)
    assert "- ritual 50) = 181" in driver.run("summon Sprite", dice="31 4")
    assert driver.get_character("Sprite").id in driver.campaign.fight.finished_ids
    assert driver.list_effects("Sprite") == ["Uncontrolled"]
    with expect_error("already_rolled"):
        driver.run("summon Sprite")


def test_control_changes_side_and_a_failed_free_check_ends_it():
    driver = create_summoner("add Sprite")
    driver.run("control Sprite by=Ann ritual=month", dice="61")
    assert (driver.get_character("Sprite").side, get_meter(driver, "zeon")) == ("party", 220)
    driver.run("control Sprite by=Ann", dice="50")
    assert (driver.list_effects("Sprite"), get_meter(driver, "zeon")) == (["Uncontrolled"], 220)


def test_bound_creature_costs_daily_zeon_and_is_released_without_a_roll():
    driver = create_summoner("add Sprite", "set Ann MA 1")
    with expect_error("weak_vessel"):
        driver.run("bind Sprite by=Ann vessel=34")
    driver.run("bind Sprite by=Ann ritual=month vessel=35", dice="41")
    assert "Sprite" not in driver.order
    driver.run("rest day", "summon Sprite by=Ann", dice="")
    assert ("Sprite" in driver.order, get_meter(driver, "zeon")) == (True, 300 - 20 + 1 - 20)
    driver.run("set Ann zeon 0", "rest day")
    assert driver.list_effects("Sprite") == []


def test_banished_creature_leaves_the_fight():
    driver = create_summoner("add Sprite")
    assert "for 5 days" in driver.run("banish Sprite by=Ann", dice="35")
    assert (driver.order, get_meter(driver, "zeon")) == (["Ann"], 290)


@pytest.mark.parametrize(("gnosis", "code"), [(0, "not_a_creature"), (35, "gnosis_too_high")])
def test_control_needs_gnosis_from_one_to_thirty(gnosis, code):
    with expect_error(code):
        create_summoner("add Sprite", f"set Sprite Gnosis {gnosis}").run("control Sprite by=Ann")


def seat_summoner(*lines):
    driver = create_summoner("seat Mia", "assign Ann Mia", "add Sprite", "start", "init Ann 900", *lines)
    if driver.turn != "Ann":
        driver.run("go Ann")
    return driver, open_seat(driver, "Mia")


@pytest.mark.parametrize(
    ("setup_line", "line", "expected_cause"),
    [
        ("set Sprite Gnosis 0", "banish Sprite", "only on a supernatural creature"),
        ("set Sprite Gnosis 45", "banish Sprite", "Gnosis over 40"),
        ("set Ann Zeon 5", "control Sprite", "costs 80 Zeon"),
        ("note none", "bind Sprite vessel=1", "vessel's Presence"),
    ],
)
def test_attempt_that_concealed_numbers_forbid_tells_only_the_gm_why(setup_line, line, expected_cause):
    driver, player = seat_summoner(setup_line)
    assert player.run(line) == f"Ann's {line.split()[0].capitalize()} has no effect."
    assert expected_cause in next(driver.session.create_log_reader().read_before()).text
    with expect_error("already_rolled"):
        player.run(line)


def test_binding_keeps_the_creatures_real_name_secret():
    driver, player = seat_summoner("alias Sprite Glow", "set Ann Bind 400")
    initial_count = collect_visible_text(open_seat(driver, "Mia").session).count("Sprite")
    driver.run("bind Sprite", dice="50")
    player.session.poll_changes()
    assert collect_visible_text(player.session).count("Sprite") == initial_count


@pytest.mark.parametrize(("dice", "expected_names"), [("10", ["Ann"]), ("9", ["Ann", "Sleet Wight"])])
def test_summon_failed_by_51_brings_a_higher_hostile_creature(dice, expected_names):
    """Summon 100 and an hour's 20, against 180."""
    driver = create_summoner()
    driver.run("summon Sprite by=Ann ritual=hour", dice=dice)
    assert driver.order == expected_names
    for name in expected_names[1:]:
        assert driver.get_character(name).side == "foes"
        with expect_error("immune"):
            driver.run(f"control {name} by=Ann")


def test_backfire_setting_off_only_costs_zeon():
    driver = create_summoner("rule set summoning_backfires no")
    driver.run("summon Sprite by=Ann ritual=hour", dice="9")
    assert (driver.order, get_meter(driver, "zeon")) == (["Ann"], 220)


def test_backfired_bind_frees_the_bound_and_makes_the_creature_immune():
    driver = create_summoner("add Sprite", "add Soot Imp")
    driver.run("bind Sprite by=Ann ritual=month", dice="41")
    assert "immune as well" in driver.run('bind Soot by=Ann ritual="5 turns"', dice="4")
    assert [driver.list_effects(name) for name in ("Ann", "Sprite", "Soot Imp")] == [[], [], ["Immune to Bind"]]


def test_summon_form_shows_the_chance_of_a_backfire():
    """With Summon 100 and no ritual against the Soot Imp's 160, every roll up to 109 fails by 51.

    That is the faces up to 89, and an open 90 to 100 with a second die of at most 19 to 9: 154 in 10,000.
    """
    driver = start_duel(*SUMMONER_LINES)
    assert driver.press_command("summon", "Ann").prompt.title.endswith("backfires 91%")


def test_control_is_rolled_again_each_hour_with_its_first_bonus():
    """Control 100 and a month's 60, against 220."""
    driver = create_summoner("add Sprite")
    driver.run("control Sprite by=Ann ritual=month", dice="61")
    driver.run("rest 90 minutes", dice="61")
    assert driver.list_effects("Sprite") == ["Controlled"]
    driver.run("rest 30 minutes", dice="60")
    assert driver.list_effects("Sprite") == ["Uncontrolled"]


def test_bound_creature_needs_no_hourly_check():
    driver = create_summoner("add Sprite")
    driver.run("control Sprite by=Ann ritual=month", "bind Sprite by=Ann ritual=month", dice="61 41")
    assert "Control:" not in driver.run("rest 3 hours", dice="")


def test_auto_performs_a_ritual_summons_and_controls():
    """For the Soot Imp, a roll of 60 needs the ritual of 1 turn to summon, and none to control."""
    lines = ("set Ann Zeon 300", "set Ann Summon 160", "set Ann Control 245", "add Cat side=party", "init Cat 1")
    driver = start_duel(*lines, "rule strike bestiary.Sleet Wight")
    assert "begins a ritual" in driver.run("auto")
    driver.run("next")
    driver.run("next", dice="89 10 10")
    assert "Summon 160 - ritual 50" in driver.run("auto", dice="60 5")
    driver.run("next")
    driver.run("next", dice="89 10 10 10")
    driver.run("auto", dice="60")
    assert driver.list_effects("Soot Imp") == ["Controlled"]


def test_auto_banishes_an_enemy_creature():
    driver = start_duel("set Ann Zeon 300", "set Ann Banish 200", "add Soot Imp init 1")
    driver.run("auto", dice="60")
    assert driver.order == ["Ann", "Bob"]


def test_auto_releases_a_bound_creature_that_obeys():
    driver = create_summoner("add Sprite")
    driver.run("control Sprite by=Ann ritual=month", "bind Sprite by=Ann ritual=month", dice="61 41")
    driver.run("add Bob", "init Ann 100", "init Bob 90", "start")
    assert "releases Sprite" in driver.run("auto")


@pytest.mark.parametrize(("dice", "expected"), [("20", "controls the summoner instead"), ("19", "for life")])
def test_backfire_over_100_names_the_worst_result(dice, expected):
    """Control 100 against 220."""
    assert expected in create_summoner("add Sprite").run('control Sprite by=Ann ritual="5 turns"', dice=dice)


def test_immunity_from_a_backfire_spares_other_summoners():
    driver = create_summoner("add Sprite", "add Cat side=party", "set Cat Zeon 300", "set Cat Control 200")
    driver.run("control Sprite by=Ann", "control Sprite by=Cat", dice="20 50")
    assert "Controlled" in driver.list_effects("Sprite")


def test_auto_without_an_ally_begins_no_ritual():
    assert "attacks Bob" in start_duel("set Ann Zeon 300", "set Ann Summon 160", "set Ann Control 245").run("auto")
