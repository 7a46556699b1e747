import re

import icepool
import pytest

from support.exalted import build_character, parse_pool_sizes
from support.exalted_charms import create_solars
from support.play import CampaignDriver
from tableside.rules.errors import RuleError, RuleViolation

BUTTERFLIES, BRONZE = "Death of Obsidian Butterflies", "Invulnerable Skin of Bronze"
EMERALD, SAPPHIRE, TRAVEL = "Emerald Countermagic", "Sapphire Countermagic", "Travel Without Distance"
CAST = f'use "{BUTTERFLIES}" Bob'
ANN_FIRST, BOB_FIRST = "9,1,", "1,9,"


def build_sorcerer(name, *spells, role="hero"):
    """Essence 3 and Willpower 6: 15 personal motes and 31 peripheral."""
    keys = [f"spell:{spell}" for spell in spells]
    traits = {"essence": 3, "willpower": 6, "Stamina": 3, "Wits": 3, "Perception": 3, "Occult": 4, "Dodge": 3}
    return build_character(
        name, "charm:Terrestrial Circle Sorcery", "charm:Shadow Over Water", *keys, role=role, **traits
    )


def start_fight(ann_spells, bob_spells=(), *lines):
    ann, bob = build_sorcerer("Ann", *ann_spells), build_sorcerer("Bob", *bob_spells)
    return CampaignDriver("exalted", *ann, *bob, "side Bob", *lines, "init Ann 20", "init Bob 10", "start")


def get_error_code(play, line):
    with pytest.raises(RuleError) as error:
        play.run(line)
    return error.value.code


def test_core_spells_have_book_circles_and_costs():
    spells = CampaignDriver("exalted").campaign.rulebook.spells.values()
    motes = {
        circle: [row.motes for row in spells if row.circle == circle]
        for circle in ("Terrestrial", "Celestial", "Solar")
    }
    assert motes == {
        "Terrestrial": [15, 20, 10, 20, 10, 20, 15, 10, 10],
        "Celestial": [30, 30, 20, 30, 15, 25],
        "Solar": [20, 40, 60, 10],
    }


def test_butterflies_worked_example_survives_wound_and_deals_raw_12():
    play = start_fight([BUTTERFLIES])
    play.run(CAST, dice="")
    assert (play.get_meters("Ann")["personal"], play.get_meters("Ann")["willpower"]) == (0, 5)
    log = play.run("damage Ann 2", dice="10,8,6,4,2,2")
    assert "difficulty 3" in log
    assert play.list_effects("Ann") == ["Shaping"]
    play.run("next")
    # Initiative, the spell, the dodge, knockdown, then 12 - 1 soak damage dice.
    dice = ANN_FIRST + "9,7,7,5,3,1," + "8,7,2,2," + "7," + "7,7," + "2," * 9
    log = play.run('next defence="abort to dodge"', dice=dice)
    assert parse_pool_sizes(log, "damage") == [11]
    assert (play.get_meters("Bob")["health"], play.list_effects("Ann")) == (5, [])
    assert get_error_code(play, "attack Bob") == "no_actions_left"


def test_area_spell_rolls_once_for_all_targets():
    play = CampaignDriver("exalted", *build_sorcerer("Ann", BUTTERFLIES), "add Thug x3 grade=Weak")
    log = play.run(f'use "{BUTTERFLIES}" thug* by=Ann')
    assert len(parse_pool_sizes(log, BUTTERFLIES)) == 1
    assert log.count("Damage dice") == 3


def test_strike_misses_immaterial_target():
    play = start_fight([BUTTERFLIES], (), "effect Bob Immaterial")
    assert play.preview_line(f"{CAST} defence=none").attack.hit_chance == 0


def test_spell_odds_match_oracle():
    play = start_fight([BUTTERFLIES])
    odds = play.preview_line(f"{CAST} defence=none").attack
    damage_dice = 7 @ icepool.Die([0] * 6 + [1] * 3 + [2]) + 3 + 8 - 1
    levels = damage_dice @ icepool.Die([0] * 6 + [1] * 4)
    assert odds.hit_chance == pytest.approx(1)
    assert odds.drop_chance == pytest.approx(float(levels.probability(">=", 7)))


@pytest.mark.parametrize(("refund", "personal"), [("no", 0), ("yes", 15)])
def test_failed_concentration_loses_spell(refund, personal):
    play = start_fight([BUTTERFLIES], (), f"rule set lost_spell_refund {refund}")
    play.run(CAST)
    assert "botched" in play.run("damage Ann 2", dice="1,2,2,2,2,2")
    assert (play.list_effects("Ann"), play.get_meters("Ann")["personal"]) == ([], personal)
    play.run("next")
    assert "releases" not in play.run("next", dice=ANN_FIRST)


@pytest.mark.parametrize("line", ["damage Ann 7 bashing", "clear Ann Shaping"])
def test_fallen_or_cleared_caster_releases_nothing(line):
    play = start_fight([BUTTERFLIES])
    assert "releases" not in play.run(CAST, line, "next", "next", "next", "next")
    assert play.get_state("Ann").shaping is None


@pytest.mark.parametrize("defence", ["abort to dodge", "Shadow Over Water"])
def test_shaping_caster_has_no_defence_before_release(defence):
    play = start_fight([BUTTERFLIES])
    play.run(CAST, "next")
    play.run("next", dice=BOB_FIRST)
    with pytest.raises(RuleError, match="Defence"):
        play.run(f'attack Ann defence="{defence}"')
    assert get_error_code(play, "dodge Ann") == "already_acted"


def test_spell_lost_before_turn_frees_that_turn():
    play = start_fight([BUTTERFLIES])
    play.run(CAST, "next")
    play.run("next", dice=BOB_FIRST)
    play.run("damage Ann 1", dice="2," * 7)
    assert "attacks" in play.run("next", "attack Bob")


@pytest.mark.parametrize(("turns_per_circle", "release_turn"), [(1, 3), (0, 2)])
def test_celestial_spell_is_shaped_for_setting_turns(turns_per_circle, release_turn):
    play = start_fight([TRAVEL], (), f"rule set shaping_turns_per_circle {turns_per_circle}")
    play.run(f'use "{TRAVEL}"')
    assert play.get_meters("Ann")["willpower"] == 4
    while "See page 221" not in play.run("next"):
        assert play.campaign.fight.round <= release_turn
    assert play.campaign.fight.round == release_turn


def test_unaffordable_or_late_casting_is_refused():
    play = start_fight(["Rain of Doom", BUTTERFLIES])
    assert get_error_code(play, 'use "Rain of Doom"') == "cannot_pay"
    play.run("split 2")
    assert get_error_code(play, CAST) == "already_acted"


def test_variable_spell_adds_further_motes_and_night_caste_cannot_hide_them():
    play = CampaignDriver("exalted", *build_sorcerer("Ann", "Summon Elemental"), "buy Ann caste Night")
    with pytest.raises(RuleError, match="hidden"):
        play.run("use Summon by=Ann motes=hidden")
    play.run("use Summon by=Ann further=4 motes=peripheral")
    assert play.get_meters("Ann")["anima"] == 14


def test_countermagic_shield_stops_spell_and_costs_two_dice():
    play = start_fight([BUTTERFLIES], [EMERALD])
    play.run(CAST, "next", "use Emerald")
    assert (play.get_meters("Bob")["personal"], play.get_meters("Bob")["willpower"]) == (5, 5)
    assert f"{EMERALD} stops" in play.run("next", dice=ANN_FIRST)
    assert parse_pool_sizes(play.run("check Bob Dodge modifier=2", "check Bob Athletics modifier=5"), "Athletics") == [
        2
    ]
    play.run("next", "next")
    assert play.list_effects("Bob") == []


@pytest.mark.parametrize(
    ("spell", "countermagic"), [(BUTTERFLIES, EMERALD), (BUTTERFLIES, SAPPHIRE), (TRAVEL, SAPPHIRE)]
)
def test_countermagic_breaks_own_or_lower_circle_for_20_motes(spell, countermagic):
    play = start_fight([spell], [countermagic])
    log = play.run(f'use "{spell}" Bob', f'use "{countermagic}" Ann by=Bob motes=peripheral')
    assert "150 feet" in log
    assert (play.list_effects("Ann"), play.get_meters("Bob")["anima"]) == ([], 20)


def test_countermagic_against_higher_circle_is_refused():
    play = start_fight([TRAVEL], [EMERALD])
    play.run(f'use "{TRAVEL}"', "next")
    assert get_error_code(play, "use Emerald Ann") == "no_spell"


def test_skin_of_bronze_adds_soak_until_sunset_and_can_be_broken():
    play = CampaignDriver("exalted", *build_sorcerer("Ann", BRONZE), *build_sorcerer("Bob", EMERALD))
    play.run("use Invulnerable by=Ann")
    stats = {
        each.label: each.text for each in play.campaign.game.list_card_stats(play.campaign, play.get_character("Ann"))
    }
    assert (stats["Soak"], stats["Damage"]) == ("15B/7L", "3B")
    (effect,) = play.campaign.list_effects(play.get_character("Ann"))
    assert effect.expiration.seconds % (12 * 3600) == 6 * 3600
    play.run("use Emerald Ann by=Bob")
    assert play.list_effects("Ann") == []


@pytest.mark.parametrize(("attack_dice", "damage_pools"), [("10,10,10,10,10,2,", []), ("10,10,10,10,10,7,", [1])])
def test_skin_of_bronze_rolls_no_die_below_12_bashing(attack_dice, damage_pools):
    play = CampaignDriver("exalted", *build_sorcerer("Ann"), *build_sorcerer("Bob", BRONZE), "use Invul by=Bob")
    play.run("init Ann 20", "init Bob 10", "start")
    log = play.run("attack Bob modifier=7 defence=none", dice=attack_dice + "7," + "2," * len(damage_pools))
    assert parse_pool_sizes(log, "damage") == damage_pools


def test_fight_end_releases_only_harmless_spell():
    play = start_fight([BUTTERFLIES], [BRONZE])
    play.run(CAST, "next", "use Invulnerable", "end")
    assert (play.list_effects("Ann"), play.list_effects("Bob"), play.get_meters("Bob")["health"]) == ([], [BRONZE], 7)


def test_tactics_cast_area_spell_and_counter_it():
    play = CampaignDriver(
        "exalted", "add Thug x3 init 1", "add Imp grade=Spirit init 5", "add Mage grade=Spirit init 9"
    )
    play.run(f'buy Mage "{BUTTERFLIES}" 1', "side Mage", f'buy Imp "{EMERALD}" 1', "start")
    assert BUTTERFLIES in play.run("auto")
    assert f"breaks {BUTTERFLIES}" in play.run("auto")


def test_custom_spell_runs_shared_steps_after_shaping():
    play = CampaignDriver("exalted", 'rule add spells Frost motes=5 steps="damage 2 bashing; Prone"')
    play.run(*build_sorcerer("Ann", "Frost"), *build_sorcerer("Bob"), "side Bob", "init Ann 20", "init Bob 10", "start")
    play.run("use Frost Bob", "next")
    assert play.list_effects("Bob") == []
    play.run("next", dice=ANN_FIRST)
    assert (play.list_effects("Bob"), play.get_meters("Bob")["health"], play.get_meters("Ann")["personal"]) == (
        ["Prone"],
        5,
        10,
    )


def test_map_area_catches_those_in_line_and_limits_countermagic_range():
    play = start_fight([BUTTERFLIES], [EMERALD], "add Near init 2", "add Behind init 1", "map new 60 5 scale=2")
    play.run("place Ann 20,3", "place Bob 60,3", "place Near 25,3", "place Behind 1,3", CAST)
    assert set(play.get_state("Ann").shaping.target_ids) == {play.get_character(name).id for name in ("Bob", "Near")}
    assert get_error_code(play, "use Emerald Ann by=Bob") == "out_of_range"


def test_builder_requires_circle_charm_and_prices_spell_as_occult_charm():
    play = CampaignDriver(
        "exalted", *build_character("Ann", caste="Twilight", essence=3, Occult=3), "lock Ann", "award 30 Ann"
    )
    with pytest.raises(RuleViolation, match="needs Terrestrial Circle Sorcery"):
        play.run(f'buy Ann "{EMERALD}" 1')
    play.run('buy Ann "Terrestrial Circle Sorcery" 1', f'buy Ann "{EMERALD}" 1')
    assert play.get_spent_points("Ann")["Experience"] == 16


def test_starting_spell_takes_charm_pick_but_not_from_solar_circle():
    play = CampaignDriver("exalted", "create Ann", f'force buy Ann "{EMERALD}" 1')
    assert play.get_spent_points("Ann")["Charms"] == 1
    with pytest.raises(RuleViolation, match="at creation"):
        play.run('buy Ann "Rain of Doom" 1')


def test_dice_penalty_of_target_reduces_strike_against_that_target_only():
    play = create_solars("Snake Form", ratings={f"spell:{BUTTERFLIES}": 1, "ability:Occult": 4})
    play.run("use Snake by=Bob", "create Cid from=paper", "create Dee from=paper", "start")
    text = play.run(f'use "{BUTTERFLIES}" Cid,Bob,Dee', *["next"] * 8)
    assert re.findall(rf"{BUTTERFLIES}: (\d+)d10", text) == ["5", "2"]


def test_harmful_spell_is_reported_lost_when_fight_ends():
    assert f"loses {BUTTERFLIES}" in start_fight([BUTTERFLIES]).run(CAST, "end")
