"""Gambles, Impact feats, free-action feats and spells."""

import pytest

from support.anomaly import MISS, PISTOL, build_feat_ratings
from support.errors import expect_error
from tableside.rules.errors import RuleViolation


def test_mighty_blows_after_power_attack_knocks_down_once(start_duel):
    play = start_duel(bo=build_feat_ratings("Power Attack", "Mighty Blows"), first="Bo")
    play.run("attack Ash gamble=p2", dice=[9, 3, 1, 5, 2, 6, 4])
    assert (play.format_pools("Ash"), play.list_tags("Ash")) == ("4/0/4/6/6/6", ["Fatigued"])
    assert play.get_meters("Bo")["stamina"] == 6
    play.run('use "Mighty Blows"')
    assert (play.list_effects("Ash"), play.get_meters("Bo")["stamina"]) == (["Knocked down"], 5)
    with expect_error("impact_not_triggered", "Mighty Blows", error_type=RuleViolation):
        play.run('use "Mighty Blows"')
    play.run("next")
    with expect_error("cannot_move", "Knocked down", error_type=RuleViolation):
        play.run("move")
    assert "moves up to 7 m" in play.run("stand", "move")


@pytest.mark.parametrize(("die", "effects", "stamina"), [(4, [], 6), (5, ["Knocked down"], 5)])
def test_mighty_blows_declared_with_attack_needs_two_damage(start_duel, die, effects, stamina):
    play = start_duel(build_feat_ratings("Mighty Blows"))
    play.run("attack Bo feats=Mighty", dice=[2, 8, 5, 6, 4, die, 3])
    assert (play.list_effects("Bo"), play.get_meters("Ash")["stamina"]) == (effects, stamina)


def test_quick_attack_moves_stake_from_damage_to_roll(start_duel):
    play = start_duel(build_feat_ratings("Quick Attack"))
    assert "Ash hits Bo" in play.run("attack Bo gamble=q2", dice=[4, 6, 1, 7, 2, 5, 4])
    assert play.format_pools("Bo") == "9/7/8/6/5/7"


@pytest.mark.parametrize(
    ("weapon", "expected"), [("Sword", ["p1", "p2", "q1", "q2"]), ("Knife", ["q1", "q2"]), ("Maul", ["p1", "p2"])]
)
def test_gamble_options_depend_on_rank_and_weapon_but_not_copies(start_duel, weapon, expected):
    ratings = build_feat_ratings("Power Attack", "Power Attack", "Quick Attack") | {f"gear:{weapon}": 1}
    fields = start_duel(ratings, weapon=weapon).press_command("attack").prompt.fields
    (gamble,) = [field for field in fields if field.key == "attack.gamble"]
    assert [option.short_name for option in gamble.options[1:]] == expected


def test_gamble_on_defense_moves_stake_to_toughness(start_duel):
    play = start_duel(bo=build_feat_ratings("Power Attack"))
    play.run("attack Bo their_gamble=p3", dice=[4, 1, 1, 6, 4, 7, 3])
    assert play.get_meters("Bo")["endurance"] == 7 - ((7 + 5) - (3 + 5 + 3))


def test_gamble_with_cost_is_not_repeated_on_second_attack(start_duel):
    play = start_duel({"feat:Lunge": 1})
    play.override_rule("feats.Lunge", {"gamble": "payoff", "cost": {"work": 1}})
    play.run("attack Bo attacks=2 gamble=l1", dice=[*MISS, *MISS[:-1]])
    assert play.get_meters("Ash")["work"] == 5


def test_swift_retort_rattles_attacker_until_end_of_next_turn(start_duel):
    play = start_duel(bo=build_feat_ratings("Swift Retort"))
    play.run("attack Bo", dice=MISS)
    assert play.list_effects("Ash") == []
    play.run('use "Swift Retort"', "next", "next")
    assert (play.preview_roll("attack Bo"), play.get_meters("Bo")["stamina"]) == ((3, 1), 5)
    play.run("next")
    assert play.list_effects("Ash") == []


def test_npc_uses_impact_feat_by_default(play):
    play.create_character("Ash").run("create Cy from=Blade role=foe")
    play.start_fight("Ash", "Cy").run("attack Cy", dice=MISS)
    assert (play.list_effects("Ash"), play.get_meters("Cy")["stamina"]) == (["Rattled"], 5)


def test_melee_impact_feat_is_not_triggered_by_shot(start_duel):
    play = start_duel(PISTOL, {"feat:Swift Retort": 1}, weapon="Pistol")
    play.run("attack Bo", dice=[1, 9, 9])
    assert play.list_tags("Bo") == []


def test_free_action_feat_has_one_use_per_copy(start_duel):
    play = start_duel(PISTOL | build_feat_ratings("Quick Draw", "Quick Draw"))
    play.run("draw Pistol feat=Quick", 'use "Quick Draw"')
    assert (play.get_state("Ash").actions_used, play.get_meters("Ash")["swiftness"]) == (0, 4)
    with expect_error("feat_expended", error_type=RuleViolation):
        play.run('use "Quick Draw"')
    play.run("attack Bo with=Pistol")
    assert (play.get_card("Ash")["In hand"], play.get_state("Ash").actions_used) == ("Pistol", 2)


def test_charging_strike_is_one_action_and_is_not_expended(start_duel):
    play = start_duel(build_feat_ratings("Charging Strike"))
    assert "moves" in play.run('use "Charging Strike" Bo', dice=MISS)
    play.run("attack Bo feats=Charging")
    assert play.get_meters("Ash")["swiftness"] == 4


def test_use_without_spells_or_activated_feats_is_refused(start_duel):
    with expect_error("no_powers", "Ash"):
        start_duel().run("use anything")


def test_custom_free_action_and_impact_feats_apply(play):
    play.override_rule("feats.Kip Up", {"frees": "stand", "cost": {"swiftness": 1}})
    play.override_rule("feats.Pin", {"impact": "any hit", "inflicts": "Restrained", "cost": {"work": 1}})
    play.create_character(
        "Ash", ratings=PISTOL | build_feat_ratings("Kip Up", "Pin"), weapon="Pistol"
    ).create_character("Bo")
    play.start_fight("Ash", "Bo").run("effect Ash Knocked down", 'use "Kip Up"')
    play.run("attack Bo feats=Pin", dice=[4, 8, 3, 1, 9])
    assert (play.list_effects("Ash"), play.list_effects("Bo")) == ([], ["Restrained"])
    assert (play.format_pools("Ash"), play.get_state("Ash").actions_used) == ("6/6/6/6/5/5", 1)


def test_criminal_connections_is_expended_after_one_check(play):
    play.create_character("Ash", ratings={"feat:Criminal Connections": 1})
    line = "check Ash Crime penalty=Criminal"
    assert (play.preview_roll(line), play.preview_roll(f"{line} feats=Criminal")) == ((2, -1), (2, 0))
    play.run(f"{line} feats=Criminal")
    with expect_error("feat_expended", error_type=RuleViolation):
        play.run(f"{line} feats=Criminal")


@pytest.mark.parametrize(("dice", "toughness"), [([5], "+7"), ([4], "+5")])
def test_spell_spends_action_and_cost_and_applies_on_success(start_duel, dice, toughness):
    play = start_duel({"spell:Stoneskin": 1})
    play.run("use Stoneskin Bo difficulty=6", dice=dice)
    assert (play.get_meters("Ash")["work"], play.get_state("Ash").actions_used) == (4, 1)
    assert play.get_card("Bo")["Toughness"] == toughness


def test_spell_with_nerve_cost_can_cause_panic(play):
    play.override_rule("spells.Dread", {"cost": {"nerve": 3}})
    play.create_character("Ash", ratings={"spell:Dread": 1}).run("use Dread by=Ash", dice=[4, 6])
    assert play.list_effects("Ash") == ["Panicked"]
