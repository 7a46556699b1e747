"""The Charms and Combos that the forecast and `auto` choose."""

from random import Random
from typing import NamedTuple

import pytest

from support.exalted_charms import create_solars, edit_sheet, get_paid_costs
from support.fights import run_forecast
from tableside.rules.content.rulebook import load_rulebook
from tableside.rules.games import load_game

ROWS = load_rulebook(load_game("exalted").rulebook_type, {}).charms
COMBAT_ABILITIES = ("Archery", "Brawl", "Martial Arts", "Melee", "Thrown", "Dodge", "Endurance", "Athletics", "Occult")
NONCOMBAT_CHARMS = ("Poison-Resisting Meditation", "Illness-Resisting Meditation", "Sensory Acuity Prana")
COMBAT_CHARMS = [
    row.name
    for row in ROWS.values()
    if row.page
    and (row.steps or row.effect != "note")
    and row.ability in (*COMBAT_ABILITIES, "Resistance", "Awareness")
    and row.name not in NONCOMBAT_CHARMS
]
RATINGS = {f"ability:{name}": 4 for name in ("Martial Arts", "Archery", "Brawl")}
WEAPON_BY_ABILITY = {"Archery": "Self Bow", "Thrown": "Throwing Knife", "Brawl": "", "Martial Arts": ""}
HURT, DARK, IMMATERIAL = "damage Ann 5 bashing", 'effect Bob "Creature of Darkness"', "effect Bob Immaterial"
BOB_FIRST, ALLY = "init Bob 21", "add Ally; side Ally party"


def separate_by(yards):
    return f"map new {yards + 1} 2 empty; place Ann 1,1; place Bob {yards + 1},1"


class Scenario(NamedTuple):
    lines: str = ""
    """Separated by "; "."""
    weapon: str | None = None
    """By default, one of the Charm's Ability."""


SCENARIOS = {
    "Sight Without Eyes": Scenario("effect Ann Blinded"),
    "There Is No Wind": Scenario("map new 60 2 empty scale=5; place Ann 1,1; place Bob 60,1"),
    "Immaculate Golden Bow": Scenario(weapon=""),
    "Glorious Solar Saber": Scenario("buy Ann Melee 5", ""),
    "Lightning Speed": Scenario(separate_by(14)),
    "Iron Raptor Technique": Scenario(separate_by(14)),
    "Sandstorm-Wind Attack": Scenario(separate_by(14)),
    "Uncoiling Serpent Prana": Scenario(separate_by(11)),
    "Triple-Distance Attack Technique": Scenario(separate_by(40)),
    "Heaven Thunder Hammer": Scenario(separate_by(2)),
    "Surprise Anticipation Method": Scenario(f"effect Ann Unaware; {BOB_FIRST}"),
    "Crashing Wave Throw": Scenario("buy Bob Dodge 0"),
    "Reed in the Wind": Scenario(f"{HURT}; {ALLY}; {BOB_FIRST}"),
    "Falling Icicle Strike": Scenario("effect Bob Unaware"),
    "Thunderclap Rush Attack": Scenario(f"{HURT}; {BOB_FIRST}"),
    "Striking Cobra Technique": Scenario(f"{HURT}; {BOB_FIRST}"),
    "Bulwark Stance": Scenario(f"{HURT}; {ALLY}"),
    "Armor-Penetrating Fang Strike": Scenario("buy Bob armor Lamellar"),
    **dict.fromkeys(
        ("Armored Scout's Invigoration", "Front-Line Warrior's Stamina", "Tiger-Warrior's Endurance"),
        Scenario("buy Ann armor Lamellar", "Self Bow"),
    ),
    **dict.fromkeys(
        ("Seven Shadow Evasion", "Heavenly Guardian Defense", "Adamant Skin Technique"),
        Scenario(f"{HURT}; {BOB_FIRST}"),
    ),
    **dict.fromkeys(("Edge of Morning Sunlight", "Corona of Radiance"), Scenario(DARK)),
    **dict.fromkeys(("Spirit-Cutting Attack", "Ghost-Eating Technique"), Scenario(IMMATERIAL)),
    **dict.fromkeys(
        ("Durability of Oak Meditation", "Spirit Strengthens the Skin", "Unfailing Tortoise Technique"),
        Scenario('effect Bob Disarmed; buy Bob Axe 0; buy Bob "Self Bow" 0; buy Bob "Throwing Knife" 0'),
    ),
}


def create_duel(names, lines="", weapon="Axe", ratings=frozendict()):
    """Return a fight in which Ann, who knows `names`, acts before Bob, who has an axe and no Charm."""
    play = create_solars("Ox-Body Technique", ratings=RATINGS)
    edit_sheet(play, "Ann", {f"charm:{name}": 1 for name in names} | dict(ratings), {"weapon": weapon})
    play.run("side Bob foes", *filter(None, lines.split("; ")), "start")
    return play


def list_used_charms(play, run_count=6):
    statistics = run_forecast(play.campaign, run_count, round_limit=3)
    assert not statistics.refusals
    return {name for _, name in statistics.used_powers}


def test_combat_charm_count_meets_target():
    assert len(COMBAT_CHARMS) == 82


@pytest.mark.parametrize("name", [name for name in COMBAT_CHARMS if ROWS[name].duration != "permanent"])
def test_forecast_uses_each_combat_charm_where_it_helps(name):
    lines, weapon = SCENARIOS.get(name, Scenario())
    weapon = WEAPON_BY_ABILITY.get(ROWS[name].ability, "Axe") if weapon is None else weapon
    assert list_used_charms(create_duel([name], lines, weapon)) == {name}


def build_combo(*names):
    return {"combo:Sun": 1, **{f"part:Sun/{name}": 1 for name in names}}


def run_auto_turn(names, lines="", weapon="Axe", ratings=frozendict()):
    play = create_duel(names, lines, weapon, ratings)
    return play.run("force auto"), play


def test_combo_joins_every_attack_of_its_flurry():
    names = ["Iron Whirlwind Attack", "Hungry Tiger Technique"]
    text, play = run_auto_turn(names, "effect Bob Tough modifier=90 to=health", ratings=build_combo(*names))
    assert (text.count("on the Combo Sun"), text.count("Hungry Tiger Technique")) == (1, 4)
    assert get_paid_costs(play, "Ann") == (5 + 4, 2)


def test_combo_of_short_form_charms_is_used():
    names = ["Excellent Strike", "Biting Edge"]
    assert "on the Combo Sun" in run_auto_turn(names, ratings=build_combo(*names))[0]


def test_combo_is_not_opened_with_half_of_willpower_left():
    names = ["Excellent Strike", "Biting Edge"]
    text, _ = run_auto_turn(names, "damage Ann 3 willpower", ratings=build_combo(*names))
    assert "Excellent Strike" in text
    assert "Combo" not in text


def test_flurry_stops_when_compulsory_charm_is_unaffordable():
    names = ["Iron Whirlwind Attack", "Hungry Tiger Technique"]
    lines = "effect Bob Tough modifier=90 to=health; damage Ann 39 motes"
    assert run_auto_turn(names, lines, ratings=build_combo(*names))[0].count("attacks Bob") == 2


def test_initiative_charm_user_acts_before_interrupted_enemy():
    play = create_duel(
        ["Thunderclap Rush Attack"], f"damage Bob 7 bashing; effect Ann Sure modifier=50 to=attack; {BOB_FIRST}", ""
    )
    statistics = run_forecast(play.campaign, 5, round_limit=1)
    assert (statistics.results["win"], statistics.attack_count) == (5, 5)


def test_auto_spends_no_motes_of_hero_on_initiative():
    _, play = run_auto_turn(["Thunderclap Rush Attack"], f"{HURT}; {BOB_FIRST}; orders Ann auto", "")
    assert get_paid_costs(play, "Ann") == (0, 0)


def test_charms_that_do_not_help_are_not_used():
    names = ["Lightning Speed", "Bulwark Stance", "Sight Without Eyes", "Falling Icicle Strike", "Ten Magistrate Eyes"]
    names += ["Armored Scout's Invigoration", "Spirit Strengthens the Skin", "Surprise Anticipation Method"]
    assert not list_used_charms(create_duel(names, weapon="Throwing Knife"))


@pytest.mark.parametrize("weapon", ["Axe", "", "Self Bow", "Throwing Knife"])
@pytest.mark.parametrize("lines", ["", separate_by(12)])
def test_random_charms_and_combos_break_no_rule(weapon, lines):
    rng = Random(weapon + lines)
    names = rng.sample(COMBAT_CHARMS, 30)
    instants = [name for name in names if ROWS[name].duration == "instant" and ROWS[name].type != "simple"]
    play = create_duel(names, lines, weapon, build_combo(*rng.sample(instants, 4)))
    assert not run_forecast(play.campaign, 6).refusals


@pytest.mark.parametrize(("line", "expected"), [("effect Bob Unaware", "unseen"), ("effect Ann Blinded", "blind")])
def test_condition_sets_default_situation(line, expected):
    play, plain = create_duel([], line), create_duel([])
    hit_chance = play.preview_line("attack Bob").attack.hit_chance
    assert hit_chance == plain.preview_line(f"attack Bob situation={expected}").attack.hit_chance


def test_weapon_thrown_by_combo_charm_keeps_to_its_rate():
    names = ["Wheel of Blades", "Iron Raptor Technique"]
    play = create_duel(names, f"effect Bob Tough modifier=90 to=health; {separate_by(14)}", ratings=build_combo(*names))
    assert play.run("force auto").count("attacks Bob") == 1


def test_no_charm_is_spent_on_extra():
    text, _ = run_auto_turn(["Excellent Strike"], "side Bob party; add Thug init 1")
    assert "attacks Thug" in text
    assert "Excellent Strike" not in text


def test_combo_opened_after_earlier_charm_has_all_its_compulsory_charms():
    names = ["Striking Cobra Technique", "Excellent Strike", "Biting Edge"]
    play = create_duel(names, ratings=build_combo(*names))
    text = play.run("use Striking", "force auto")
    assert all(name in text for name in names)


def test_initiative_charm_is_not_used_if_too_small_to_pass_enemy():
    play = create_duel(["Striking Cobra Technique"], f"{HURT}; init Bob 24")
    assert not run_forecast(play.campaign, 2, round_limit=1).used_powers


def test_unaware_ends_with_first_turn():
    play = create_duel([], "effect Bob Unaware")
    assert "Unaware ends on Bob" in play.run("next", "next")


def test_combo_is_not_opened_without_motes_for_all_its_compulsory_charms():
    names = ["Striking Cobra Technique", "Excellent Strike", "Biting Edge"]
    play = create_duel(names, "damage Ann 41 motes", ratings=build_combo(*names))
    assert "Combo" not in play.run("use Striking", "force auto")
