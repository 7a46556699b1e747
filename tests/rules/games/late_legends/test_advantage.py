"""Each application of advantage or disadvantage adds a die."""

import pytest


def get_card(play, name):
    return {value.label: value.text for value in play.view.list_card_stats(play.get_character(name).id)}


def test_card_with_advantage_marks_the_affected_rolls(duel):
    duel.run("effect Bo Advantage", "effect Bo Critical advantage", "effect Bo Block disadvantage")
    card = get_card(duel, "Bo")
    assert (card["Crit"], card["Dodge"], card["P block"]) == ("12 adv 2", "35 adv 1", "45")


@pytest.mark.parametrize(
    ("labels", "dice", "expected"),
    [
        (["Advantage"] * 2, [3, 17, 5], 17),
        (["Disadvantage"] * 2, [18, 12, 20], 12),
        (["Save advantage"] * 3, [3, 4, 5, 16], 16),
        (["Advantage", "advantage", "Disadvantage"], [3, 17], 17),
        (["Luck modifier=1 to=advantage"] * 2, [3, 17, 5], 17),
    ],
)
def test_repeated_advantage_adds_a_die_each_and_is_used_up(duel, labels, dice, expected):
    duel.run(*(f"effect Ash {label}" for label in labels))
    assert f"{expected} vs 10" in duel.run("check Ash STR vs 10", dice=dice)
    assert duel.list_effects("Ash") == []


def test_repeated_advantage_on_critical_roll_rolls_three_dice(duel):
    duel.run("effect Ash Critical advantage", "effect Ash Critical advantage")
    duel.run("attack Bo defence=none", dice=[12, 95, 70])
    assert (duel.get_health_and_shield("Bo"), duel.list_effects("Ash")) == ((100 - 38, 0), [])


def test_repeated_advantage_keeps_separate_uses(duel):
    duel.run("effect Ash Advantage x2", "effect Ash Advantage")
    for dice in ([1, 2, 15], [1, 15], [15]):
        assert "15 vs 10" in duel.run("check Ash STR vs 10", dice=dice)


def test_advantage_from_same_skill_twice_stacks(veteran):
    play = veteran("Mender")
    play.run("use Guide Vet", "set Vet specials 1", "use Guide Vet")
    assert play.preview_line("check Vet STR vs 10").roll.term.advantage == 2


def test_repeated_advantage_is_spent_singly_and_cleared_together(duel):
    duel.run(*["effect Ash Advantage"] * 3, "spend Ash Advantage")
    assert duel.list_effects("Ash") == ["Advantage"] * 2
    duel.run("clear Ash Advantage")
    assert duel.list_effects("Ash") == []


def test_repeated_other_effect_is_renewed(duel):
    duel.run(*["effect Ash Rage modifier=5 to=power"] * 2)
    assert duel.list_effects("Ash") == ["Rage"]


def test_advantages_stack_and_disadvantage_cancels_one(duel):
    duel.run("effect Ash Advantage x5", "effect Ash Critical advantage")
    duel.run("attack Bo defence=none", dice=[1, 61, 2])
    duel.run("effect Ash Disadvantage")
    duel.run("attack Bo defence=none", dice=[60])
    assert duel.get_health_and_shield("Bo") == (100 - 28 - 18, 0)
