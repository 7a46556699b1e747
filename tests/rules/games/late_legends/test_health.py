from hypothesis import given
from hypothesis import strategies as st

from tableside.rules.games.late_legends.combatant import Health


def test_healing_outside_turn_order_does_not_overflow(bran):
    bran.run("remove Bran", "heal Bran 5")
    assert bran.get_health_and_shield("Bran") == (74, 0)


def test_health_worked_example_gives_expected_states(duel):
    assert "heals 5 and gains 10 shield" in duel.run("set Bo health 95", "heal Bo 15")
    assert duel.get_health_and_shield("Bo") == (100, 10)
    duel.run("damage Bo 20")
    assert duel.get_health_and_shield("Bo") == (90, 0)
    duel.run("damage Bo 90 physical")
    assert duel.view.get_character(duel.get_character("Bo").id).tags == ["unconscious"]
    assert "the narrator rules" in duel.run("damage Bo 30 true")
    assert (duel.get_health_and_shield("Bo"), duel.get_status("Bo")) == ((-30, 0), "down")
    assert duel.view.get_character(duel.get_character("Bo").id).tags == ["unconscious", "may die"]


def test_unconscious_legend_has_no_turn_or_reactions_until_healed(duel):
    duel.run("damage Bo 110")
    duel.run("attack Bo", dice=[1])
    assert duel.finish_round() == ["Ash"]
    duel.run("heal Bo 28")
    assert duel.get_status("Bo") == "down"
    assert "Bo wakes" in duel.run("heal Bo 1")
    assert duel.finish_round() == ["Ash", "Bo"]


def test_legend_ruled_dead_cannot_be_healed(duel):
    duel.run("damage Bo 500", "fate Bo dies", "heal Bo 999")
    assert (duel.get_status("Bo"), duel.get_health_and_shield("Bo")) == ("dead", (-400, 0))


def test_npc_at_zero_health_is_out(bran):
    assert "Thug is out" in bran.run("damage Thug 99")
    assert (bran.get_health_and_shield("Thug"), bran.finish_round()) == ((0, 0), ["Bran"])


def test_health_and_shield_kinds_change_only_their_meter(duel):
    duel.run("heal Bo 9 shield", "damage Bo 5 health", "heal Bo 3 shield")
    assert duel.get_health_and_shield("Bo") == (95, 12)
    duel.run("heal Bo 50 health", "damage Bo 50 shield")
    assert duel.get_health_and_shield("Bo") == (100, 0)


def test_battle_end_keeps_wounds_and_clears_shield_and_effects(bran):
    bran.run("damage Bran 70", "heal Bran 5 shield", "use Brace", "end")
    assert (bran.get_health_and_shield("Bran"), bran.get_stacks("Bran")) == ((4, 0), {})
    bran.run("rest 59 minutes", "rest short")
    assert bran.get_health_and_shield("Bran") == (4 + 37, 0)
    bran.run("damage Bran 60", "rest long")
    assert bran.get_health_and_shield("Bran") == (74, 0)


@given(st.integers(-50, 100), st.integers(0, 300), st.integers(0, 300))
def test_health_plus_shield_changes_by_amount(current, shield, amount):
    hurt = Health(current, shield).apply_damage(amount, -9999)
    healed = Health(current, shield).apply_healing(amount, 100, overflows_to_shield=True)
    assert (sum(hurt), sum(healed)) == (current + shield - amount, current + shield + amount)
    assert hurt.current == current or hurt.shield == 0
    assert healed.current == 100 or (healed.current < 100 and healed.shield == shield)
