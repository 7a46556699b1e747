import pytest

from support.errors import expect_error
from tableside.rules.errors import RuleViolation


@pytest.mark.parametrize(
    ("setup", "choices", "dice", "reactions", "damage", "reflected_damage"),
    [
        ([], "then=again", [20, 55, 61], 2, 28, 0),
        ([], "defence=dodge", [66], 2, 0, 0),
        ([], "", [56, 12], 1, 10, 0),
        ([], "", [86, 91], 1, 30, 10),
        (["set Bo reactions 3"], "defence=dodge then=again", [65, 70, 5], 3, 10, 0),
        (["buy Ash power 3"], "", [56, 91], 1, 10, 0),
        (["buy Ash affinity Fire", 'effect Bo "Fire resistance"'], "defence=none", [91], 0, 24, 0),
        pytest.param(["set Bo reactions 9"], "then=again", [1, 56, 1], 2, 10, 0, id="success stops retries"),
        pytest.param([], "then=again again=none", [1, 1], 1, 18, 0, id="stop expected_health one"),
        pytest.param([], "chance=10 modifier=10 extra=3", [46, 51], 1, 23, 0, id="GM modifiers"),
        pytest.param([], "defence=none advantage=2", [12, 95, 70], 0, 38, 0, id="advantage"),
    ],
)
def test_attack_worked_example_gives_expected_damage(duel, setup, choices, dice, reactions, damage, reflected_damage):
    duel.run(*setup)
    before = duel.get_meters("Bo")["reactions"]
    duel.run(f"attack Bo {choices}", dice=dice)
    assert before - duel.get_meters("Bo")["reactions"] == reactions
    assert (duel.get_health_and_shield("Bo"), duel.get_health_and_shield("Ash")) == (
        (100 - damage, 0),
        (100 - reflected_damage, 0),
    )


def test_true_attack_ignores_armor_and_cannot_be_blocked(battle):
    """Power 24 and bonus true damage 3: level 4, a Greatsword and AGI 6."""
    play = battle("create Ash from=paper", "add Bo")
    for purchase in ("level 4", "AGI 6", "main_hand Greatsword", "Pierce 1"):
        play.run(f"buy Ash {purchase}")
    play.run("start")
    with expect_error("unknown_name", "dodge or none"):
        play.run("use Pierce Bo defence=block")
    play.run("use Pierce Bo defence=none", dice=[91])
    assert play.get_health_and_shield("Bo") == (60 - 37, 0)


def test_dodge_success_logs_allowed_movement(duel):
    assert "may move 1 m" in duel.run("attack Bo defence=dodge", dice=[95])
    duel.run("undo")
    assert "up to 3 m" in duel.run("attack Bo defence=dodge", dice=[96])


def test_round_worked_example_gives_expected_state(bran):
    bran.run("use Lunge Thug then=again", dice=[40, 84, 89, 10])
    assert (bran.get_health_and_shield("Thug"), bran.get_stacks("Thug")) == ((40, 0), {"Lunge": 1})
    bran.run("attack Thug", dice=[50])
    bran.run("next")
    bran.run("attack Bran", dice=[72, 95])
    bran.run("attack Bran", dice=[41, 30])
    assert (bran.get_health_and_shield("Bran"), bran.get_health_and_shield("Thug")) == ((58, 0), (17, 0))
    assert [bran.get_meters(name)["reactions"] for name in ("Bran", "Thug")] == [0, 0]
    assert "up to 2 m" in bran.run("force move")
    assert bran.get_stacks("Thug") == {}


def test_attack_without_actions_is_refused(bran):
    bran.run("attack Thug", "attack Thug")
    with expect_error("no_actions_left", "1 action", "Bran", error_type=RuleViolation):
        bran.run("attack Thug")
    assert "Forced" in bran.run("force attack Thug")


def test_attack_on_several_targets_costs_one_action_each(battle):
    play = battle("create Bran from=Vanguard", "add Rat x3 grade=Minion", "start")
    with expect_error("no_actions_left", "Bran", error_type=RuleViolation):
        play.run("attack rat*")
    play.run("attack r1,r3", dice=[1, 89])
    assert [play.get_health_and_shield(f"r{number}")[0] for number in (1, 2, 3)] == [30 - 13, 30, 30 - 23]


def test_magical_attack_uses_magical_block_and_armor(bran):
    bran.run("buy Thug type magical", "next")
    bran.run("attack Bran", dice=[65, 1])
    assert bran.get_health_and_shield("Bran") == (74 - (16 - 4), 0)
    bran.run("attack Bran", dice=[66, 1])
    assert bran.get_health_and_shield("Bran") == (74 - 12 - (16 - 4 - 12), 0)


def test_power_and_armor_below_zero_are_clamped(duel):
    duel.run("effect Ash Weak modifier=-99 to=power", "effect Bo Bare modifier=-99 to=armor")
    duel.run("attack Bo defence=none", dice=[61])
    assert duel.get_health_and_shield("Bo") == (90, 0)


@pytest.mark.parametrize(
    ("setting", "value", "dice", "expected_health"),
    [
        ("true_bonus_on_perfect", True, [86, 91], (100 - 10 - 4, 100 - 30 - 3)),
        ("least_damage", 12, [56, 1], (100, 88)),
        ("automatic_defence", "none", [1], (100, 82)),
        ("automatic_defence", "until one succeeds", [1, 56, 1], (100, 90)),
    ],
)
def test_attack_under_changed_setting_gives_expected_health(duel, setting, value, dice, expected_health):
    duel.run("buy Ash bonus_true_damage 3", "buy Bo bonus_true_damage 4")
    duel.override_rule(f"settings.{setting}", value)
    duel.run("attack Bo", dice=dice)
    assert (duel.get_health_and_shield("Ash")[0], duel.get_health_and_shield("Bo")[0]) == expected_health


def test_perfect_block_can_drop_both_sides(duel):
    duel.run("set Ash,Bo health 5")
    duel.run("attack Bo", dice=[86, 1])
    assert (duel.get_status("Ash"), duel.get_status("Bo")) == ("down", "down")


def test_critical_is_rolled_unless_every_target_dodges(veteran):
    play = veteran("Kindler")
    play.run("buy t1 dodge 50", "buy t3 dodge 50", "set t1,t3 reactions 4")
    play.run("use Burst thug*", dice=[51, 51, 81])
    play.run("set Vet epic 0")
    play.run("use Burst t1,t3", dice=[51, 51])
    assert [play.get_health_and_shield(f"t{number}")[0] for number in (1, 2, 3)] == [60, 60 - (26 + 10 - 2), 60]


def test_critical_chance_can_be_negative(duel):
    assert "= 90 vs 100" in duel.run("attack Bo defence=none modifier=-50", dice=[100])
