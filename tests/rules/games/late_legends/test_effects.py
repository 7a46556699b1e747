import pytest


def test_effects_from_two_sources_add_and_each_lose_one_stack(duel):
    duel.run("effect Ash Curse modifier=-10 to=power", "effect Ash Chill x2 modifier=-5 to=power")
    duel.run("buy Bo physical_armor 0", "set Ash actions 4")
    duel.run("attack Bo defence=dodge", dice=[66])
    assert duel.get_stacks("Ash") == {"Curse": 1, "Chill": 2}
    health = 100
    for power in (9, 19, 24):
        duel.run("attack Bo", dice=[1])
        health -= power
        assert duel.get_health_and_shield("Bo") == (health, 0)


@pytest.mark.parametrize(
    ("target", "stat", "choices", "dice", "expected_stacks"),
    [
        ("Ash", "critical_chance", "", [1, 1], 2),
        ("Ash", "critical_chance", "defence=dodge", [99], 3),
        ("Ash", "critical_bonus", "", [1, 1], 3),
        ("Ash", "critical_bonus", "", [1, 70], 2),
        ("Ash", "bonus_true_damage", "", [1, 99], 3),
        ("Ash", "block_advantage", "", [1, 1], 3),
        ("Ash", "advantage", "", [1, 1, 1], 2),
        ("Bo", "advantage", "then=again", [1, 1, 1, 1, 1], 1),
        ("Bo", "physical_block", "then=again", [1, 1, 1], 1),
        ("Bo", "magical_block", "", [1, 1], 3),
        ("Bo", "dodge", "defence=dodge", [1, 1], 2),
        ("Bo", "block_bonus", "", [1, 1], 3),
        ("Bo", "block_bonus", "", [60, 1], 2),
        ("Bo", "armor", "", [1, 1], 2),
        ("Bo", "physical_armor", "defence=dodge", [99], 3),
        ("Bo", "magical_armor", "", [1, 1], 3),
    ],
)
def test_attack_spends_stack_only_if_stat_is_read(duel, target, stat, choices, dice, expected_stacks):
    duel.run(f"effect {target} Luck x3 modifier=1 to={stat}")
    duel.run(f"attack Bo {choices}", dice=dice)
    assert duel.get_stacks(target) == {"Luck": expected_stacks}


def test_stack_spent_on_first_block_does_not_apply_to_second(duel):
    duel.run("effect Bo Wall modifier=20 to=block")
    duel.run("attack Bo then=again", dice=[35, 55, 1])
    assert duel.get_health_and_shield("Bo") == (100 - 18, 0)


@pytest.mark.parametrize(
    ("status", "expected_health"),
    [("weakness", 23), ("neutral", 32), ("resistance", 41), ("immunity", 50), ("absorption", 68)],
)
def test_element_status_scales_damage(duel, status, expected_health):
    duel.run("set Bo health 50", "effect Ash Water affinity", f"effect Bo Water {status}")
    duel.run("attack Bo defence=none", dice=[1])
    assert (duel.get_health_and_shield("Bo"), duel.get_stacks("Bo"), duel.get_stacks("Ash")) == (
        (expected_health, 0),
        {},
        {},
    )


def test_newest_element_status_replaces_others_until_spent(duel):
    duel.run("buy Ash affinity Fire", "buy Bo element:Fire immunity")
    duel.run("effect Bo Fire resistance x2", "effect Bo Fire weakness")
    duel.run("attack Bo defence=none", "attack Bo defence=none", dice=[1, 1])
    assert duel.get_health_and_shield("Bo") == (100 - 27, 0)


def test_attack_with_several_elements_uses_most_damaging(duel):
    duel.run("buy Ash affinity Fire", "effect Ash Air affinity", "buy Bo element:Fire absorption")
    duel.run("attack Bo defence=none", dice=[1])
    assert duel.get_health_and_shield("Bo") == (100 - 18, 0)


def test_absorption_past_max_health_becomes_shield(duel):
    duel.run("set Bo health 95", "buy Ash affinity Air", "buy Bo element:Air absorption")
    duel.run("attack Bo defence=none", dice=[1])
    assert duel.get_health_and_shield("Bo") == (100, 13)


def test_perfect_roll_with_bonus_true_damage_spends_its_stacks(duel):
    duel.override_rule("settings.true_bonus_on_perfect", True)
    duel.run("effect Ash,Bo Edge x2 modifier=1 to=bonus_true_damage")
    duel.run("attack Bo", dice=[86, 91])
    assert (duel.get_stacks("Ash"), duel.get_stacks("Bo")) == ({"Edge": 1}, {"Edge": 1})


def test_true_damage_skill_spends_bonus_stack(veteran):
    play = veteran("Kindler")
    play.run("effect Vet Edge modifier=3 to=bonus_true_damage", "use Singe t1")
    assert (play.get_health_and_shield("t1"), play.get_stacks("Vet")) == ((60 - 12 - 3, 0), {})


def test_save_effect_does_not_apply_to_ability_roll(bran):
    bran.run("effect Bran Blessed modifier=2 to=save")
    assert "= 15" in bran.run("check Bran Athletics", dice=[10])
    assert "= 15" in bran.run("check Bran STR", dice=[10])
    assert bran.get_stacks("Bran") == {}
