import pytest

from support.errors import expect_error
from tableside.rules.errors import RuleError, RuleViolation


def list_cooldowns(play, name):
    return list(play.get_state(name).cooldowns)


@pytest.mark.parametrize(
    ("role", "line", "dice", "health", "effects"),
    [
        # Against armor 2, a Vanguard has power 20 and save height 15; a Kindler 22 and 17.
        ("Vanguard", "Lunge t1", [1, 14], [40, 60, 60], {"Lunge": 1}),
        ("Vanguard", "Lunge t1", [1, 15], [40, 60, 60], {}),
        ("Vanguard", "Lunge t1 extra=-20", [1], [60, 60, 60], {}),
        ("Vanguard", "Sweep thug*", [85], [30, 30, 30], {}),
        ("Vanguard", "Dent t1", [1], [60, 60, 60], {"Dent": 2}),
        ("Vanguard", "Dent t1 modifier=14", [1], [60, 60, 60], {}),
        ("Vanguard", "Pierce t1", [1], [40, 60, 60], {}),
        ("Vanguard", "Onslaught t1", [1, 1, 1], [6, 60, 60], {}),
        ("Vanguard", "Onslaught t1,t2", [1, 1, 1], [24, 42, 60], {}),
        ("Vanguard", "Onslaught t1", [99, 99], [0, 60, 60], {}),
        ("Kindler", "Spark t1", [1], [38, 60, 60], {}),
        ("Kindler", "Singe t1", [], [48, 60, 60], {}),
        ("Kindler", "Kindle t1", [16], [60, 60, 60], {"Fire weakness (Kindle)": 1}),
        ("Kindler", "Burst thug*", [1], [36, 36, 36], {}),
        ("Kindler", "Haze t1", [1], [60, 60, 60], {"Disadvantage (Haze)": 2}),
        ("Kindler", "Inferno", [], [31, 31, 31], {}),
        ("Mender", "Hinder t1", [1], [60, 60, 60], {"Hinder": 2}),
    ],
)
def test_skill_on_enemies_applies_damage_and_effects(veteran, role, line, dice, health, effects):
    play = veteran(role)
    play.run(f"use {line}", dice=dice)
    assert [play.get_health_and_shield(f"t{number}")[0] for number in (1, 2, 3)] == health
    assert play.get_stacks("t1") == effects


@pytest.mark.parametrize(
    ("role", "line", "gain", "effect"),
    [
        ("Vanguard", "Brace", (0, 0), ({"physical_block": 20}, 2)),
        ("Vanguard", "Rally", (0, 0), ({"power": 5}, 1)),
        ("Vanguard", "Earth", (0, 0), ({"Earth affinity": 1}, 1)),
        ("Vanguard", "Earth way=resistance", (0, 0), ({"Earth resistance": 1}, 1)),
        ("Kindler", "Focus", (0, 0), ({"critical_chance": 20}, 2)),
        ("Kindler", "Cape", (0, 0), ({"save_height": 5}, 1)),
        ("Archer", "Bracelet", (0, 0), ({"advantage": 1}, 1)),
        # The Mender's bonus shield is 3 from Sensory and 2 from the passive.
        ("Mender", "Patch", (15, 0), None),
        ("Mender", "Ward", (0, 15), None),
        ("Mender", "Guide", (0, 0), ({"advantage": 1}, 2)),
        ("Mender", "Mend", (15, 0), None),
        ("Mender", "Aegis", (0, 25), None),
        ("Mender", "Renew", (35, 0), None),
    ],
)
def test_skill_on_allies_applies_healing_and_effects(veteran, role, line, gain, effect):
    play = veteran(role)
    play.run("set Vet health 10")
    play.run(f"use {line}", dice=[])
    assert play.get_health_and_shield("Vet") == (10 + gain[0], gain[1])
    applied_effects = [
        (each.modifiers, each.stack_count) for each in play.campaign.list_effects(play.get_character("Vet"))
    ]
    assert applied_effects == ([effect] if effect else [])


def test_healing_default_target_is_most_hurt_ally(battle):
    play = battle("create Ann from=Mender", "create Bran from=Vanguard", "start", "damage Bran 20")
    play.run("use Patch")
    assert play.get_health_and_shield("Bran") == (65, 0)


def test_area_attack_rolls_each_defense_and_one_critical(veteran):
    play = veteran("Kindler")
    play.run("buy t2 magical_armor 9", "buy t3 dodge 50", "set t1,t3 reactions 2")
    play.run("effect Vet Fury x2 modifier=1 to=power")
    play.run("use Burst thug*", dice=[84, 51, 81])
    assert [play.get_health_and_shield(f"t{number}")[0] for number in (1, 2, 3)] == [60 - 30, 60 - 28, 60]
    assert play.get_stacks("Vet") == {"Fury": 1}
    play.run("undo")
    assert [play.get_health_and_shield(f"t{number}")[0] for number in (1, 2, 3)] == [60, 60, 60]


def test_skill_with_too_many_targets_is_refused(veteran):
    play = veteran("Kindler")
    play.run("add Rat")
    with expect_error("too_many_targets", "Burst", 3, error_type=RuleViolation):
        play.run("use Burst thug*,rat")


def test_skill_save_uses_stat_of_caster_class(battle):
    play = battle('create Vet from="Veteran Kindler"', "create Bran from=Vanguard", "start")
    play.run("use Cape")
    play.finish_round()
    assert "(INT 0) = 20 vs 22" in play.run("use Haze Bran", dice=[20])
    assert play.get_stacks("Vet") == {}


def test_repeated_skill_renews_its_effect(bran):
    bran.run("use Brace", "spend Bran Brace")
    assert bran.get_stacks("Bran") == {"Brace": 1}
    bran.finish_round()
    bran.run("use Brace")
    assert bran.get_stacks("Bran") == {"Brace": 2}


def test_cooldowns_worked_example_decrease_each_turn(bran):
    bran.run("buy Thug health 999", "use Lunge Thug", "use Lunge Thug", "use Brace")
    assert list_cooldowns(bran, "Bran") == [1, 2, 3, 0]
    bran.run("set Bran actions 1")
    with expect_error("slot_on_cooldown", "Common", "1 turn", error_type=RuleViolation):
        bran.run("use Lunge Thug")
    bran.run("next", "attack Bran")
    assert bran.get_meters("Bran")["reactions"] == 1
    bran.finish_round()
    assert (list_cooldowns(bran, "Bran"), bran.get_meters("Bran")["reactions"]) == ([0, 1, 2, 0], 3)
    bran.finish_round()
    assert list_cooldowns(bran, "Bran") == [0, 0, 1, 0]
    bran.finish_round()
    assert list_cooldowns(bran, "Bran") == [0, 0, 0, 0]


def test_slot_below_skill_rarity_is_refused(bran):
    with expect_error("unknown_name", "Rare or Epic"):
        bran.run("use Dent Thug slot=common")
    bran.run("use Brace slot=epic")
    assert list_cooldowns(bran, "Bran") == [0, 0, 3, 0]


def test_ultimate_and_artifacts_refill_in_next_battle(veteran):
    play = veteran("Archer")
    play.run("use Onslaught thug*", "use Bracelet")
    play.finish_round()
    for line, code, name in (
        ("Onslaught t1", "slot_on_cooldown", "Ultimate"),
        ("Bracelet", "no_uses_left", "Bracelet"),
    ):
        with expect_error(code, name, error_type=RuleViolation):
            play.run(f"use {line}")
    play.run("end", "add Rat", "start", "use Onslaught Rat", "use Bracelet")
    assert list_cooldowns(play, "Vet") == [0, 0, 0, 1]


def test_skill_outside_battle_is_free_and_does_not_overflow(battle):
    play = battle("create Ann from=Mender", "damage Ann 40", *["use Patch by=Ann"] * 4)
    assert play.get_health_and_shield("Ann") == (74, 0)


def test_skill_without_class_weapon_is_refused(bran):
    bran.run("buy Bran main_hand Wand")
    with expect_error("wrong_weapon", "Brace", "physical", error_type=RuleViolation):
        bran.run("use Brace")
    bran.run("force use Lunge Thug")
    assert bran.get_meters("Bran")["actions"] == 1


def test_successful_save_applies_else_step(bran):
    bran.teach_bran_skill(steps=["try true damage 2L + 8 else true damage 3", "if damaged self heal 4"])
    bran.run("damage Bran 20")
    bran.run("use Trick Thug", "use Trick Thug", dice=[10, 11])
    assert (bran.get_health_and_shield("Thug"), bran.get_health_and_shield("Bran")) == ((47, 0), (62, 0))


def test_custom_skill_costs_health_and_modifies_two_stats(bran):
    bran.teach_bran_skill(cost={"health": 5}, aim="self", steps=["power +2", "dodge +9", "note roars"])
    assert "Bran: roars" in bran.run("use Trick")
    assert bran.get_health_and_shield("Bran") == (69, 0)
    assert list(bran.get_stacks("Bran")) == ["Trick (power)", "Trick (dodge)"]


def test_reaction_skill_can_be_chosen_as_defense(bran):
    bran.teach_bran_skill(cost={"reactions": 1}, aim="self", steps=["block +30"])
    bran.run("next")
    bran.run("attack Bran defence=Trick", dice=[12, 1])
    assert (bran.get_health_and_shield("Bran"), bran.get_meters("Bran")["reactions"]) == ((74, 0), 0)
    assert list_cooldowns(bran, "Bran") == [1, 0, 0, 0]


def test_counterattack_that_drops_attacker_cancels_attack(bran):
    bran.teach_bran_skill(cost={"reactions": 1}, steps=["attack"])
    bran.run("set Thug health 1", "next")
    bran.run("attack Bran defence=Trick", dice=[1, 1])
    assert (bran.get_status("Thug"), bran.get_health_and_shield("Bran")) == ("down", (74, 0))


@pytest.mark.parametrize(
    ("row", "expected_message"),
    [({"modifiers": {"dogde": 1}}, "Did you mean dodge"), ({"cost": {"mana": 1}}, "not “mana”")],
)
def test_invalid_skill_row_is_refused_with_cause(bran, row, expected_message):
    with pytest.raises(RuleError, match=expected_message):
        bran.override_rule("skills.Trick", row)


def test_artifact_save_uses_its_own_stat(bran):
    bran.override_rule("artifacts.Horn", {"aim": "enemy", "save": "LUC", "steps": ["try power -1"]})
    assert "Thug LUC save" in bran.run("buy Bran Horn 1", "use Horn Thug")


def test_attack_modifier_and_advantage_do_not_apply_to_following_save(bran):
    bran.run("use Lunge Thug defence=none modifier=5 advantage=1", dice=[1, 1, 10])
    assert bran.get_stacks("Thug") == {"Lunge": 1}


def test_skill_range_replaces_weapon_range(veteran):
    play = veteran("Vanguard")
    assert "(physical, 1 m)" in play.run("buy Vet main_hand Bow", "use Sweep t1")
    assert "(true, 8 m)" in play.run("use Pierce t1")
