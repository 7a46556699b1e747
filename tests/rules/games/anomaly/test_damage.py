"""Pool losses, falling and panic."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.errors import expect_error
from tableside.rules.games.anomaly.combatant import get_combatant


@pytest.mark.parametrize(
    ("dice", "effects", "expected_dice"), [([4, 5], ["Panicked"], 0), ([4, 6], ["Panicked"], 2), ([5], [], 2)]
)
def test_nerve_loss_to_half_requires_panic_roll(start_duel, dice, effects, expected_dice):
    play = start_duel()
    play.run("damage Ash 2 nerve", dice=[])
    play.run("damage Ash 1 nerve", dice=dice)
    assert (play.list_effects("Ash"), play.preview_roll("attack Bo")[1]) == (effects, expected_dice)


def test_panic_at_zero_nerve_is_certain_and_forbids_aim_and_focus(start_duel):
    play = start_duel()
    play.run("damage Ash 6 nerve", dice=[1])
    play.run("damage Ash 1 nerve", dice=[])
    for line in ("aim", "focus"):
        with expect_error("panicked", "Ash"):
            play.run(line)
    play.run("clear Ash Panicked")
    assert play.preview_roll("attack Bo") == (3, 2)


def test_loss_of_other_pool_requires_no_panic_roll(play):
    assert "panic" not in play.create_character("Ash").run("set Ash nerve 2", "damage Ash 1 work", dice=[])


@pytest.mark.parametrize(
    ("pool", "value", "tags"),
    [("blood", 1, []), ("blood", 0, ["dying"]), ("nerve", -5, []), ("nerve", -6, ["collapsed"])],
)
def test_character_falls_at_zero_blood_or_minimum_nerve(play, pool, value, tags):
    play.create_character("Ash").run(f"set Ash {pool} {value}")
    assert play.list_tags("Ash") == tags


@pytest.mark.parametrize(("pool", "effects"), [("endurance", []), ("work", ["Aiming"])])
def test_aim_ends_on_endurance_loss_but_not_work_loss(start_duel, pool, effects):
    play = start_duel()
    play.run("aim", f"damage Ash 1 {pool}")
    assert play.list_effects("Ash") == effects


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(damage_amounts=st.lists(st.integers(0, 9), max_size=4))
def test_damage_reduces_endurance_then_blood(play, damage_amounts):
    if not play.campaign.list_characters():
        play.create_character("Bo")
    combatant = get_combatant(play.campaign, play.get_character("Bo"))
    for damage in damage_amounts:
        combatant = combatant.with_damage(damage)
    assert combatant.pool_values["endurance"] == max(0, 7 - sum(damage_amounts))
    assert combatant.pool_values["blood"] == max(-9, min(9, 16 - sum(damage_amounts)))
    assert (combatant.status == "up") == (sum(damage_amounts) < 16)
