import pytest

from support.exalted import MISS, build_ann, build_bob, parse_pool_sizes, preview_dice_count, start_duel


def test_tackle_leaves_target_prone_and_unbalanced():
    play = start_duel(build_ann(), build_bob(Athletics=1))
    text = play.run("attack Bob move=tackle", dice="9,8,7,4,2, 10,7,3,2, 8,8,5,1, 2,2,2,2")
    assert "Damage dice 4 = Strength 3 + tackle 2 + net 2 - soak, Stamina 3" in text
    assert (play.list_effects("Ann"), play.list_effects("Bob")) == ([], ["Prone", "Unbalanced"])
    assert preview_dice_count(play, "check Bob Dodge") == 4 - 2


def test_tackle_unbalances_target_even_if_attacker_falls():
    play = start_duel(build_ann(), build_bob(Athletics=1))
    play.run("attack Bob move=tackle", dice="9,8,7,4,2, 2,2,2,2, 10,10,2,2, 7,2,2, 2,2,2,2")
    assert (play.list_effects("Ann"), play.list_effects("Bob")) == (["Prone"], ["Unbalanced"])
    play.run(*["next"] * 4)
    assert play.list_effects("Bob") == []


def start_mounted_duel():
    lancer = build_ann("weapon:Lance", Dexterity=4, Wits=3, Melee=5, Ride=2)
    return start_duel(lancer, build_bob("weapon:Spear", "weapon:Axe", Strength=2, Melee=3), "mount Ann Camel")


def test_mounted_charge_uses_lance_charge_damage():
    text = start_mounted_duel().run("attack Bob move=charge", dice=f"10,7,2, 7,2,2, 7,2,2,2,2, {MISS * 11}")
    assert "Damage dice 11 = Strength 3 + charging Lance 8 + net 1 - soak, half Stamina 1" in text


@pytest.mark.parametrize(
    ("lines", "dice"),
    [(["attack Bob"], "7,7,2"), (["next"], MISS * 5), (["dodge", "next"], "")],
    ids=["failed", "rolled on passing the turn", "skipped"],
)
def test_rider_without_control_falls_prone(lines, dice):
    play = start_mounted_duel()
    play.run(*lines, dice=dice or None)
    assert (play.get_state("Ann").mount, play.list_effects("Ann")) == ("", ["Prone"])


def test_short_weapon_on_foot_loses_dice_against_rider():
    play = start_mounted_duel()
    play.run("mount Ann Warhorse", "next")
    assert preview_dice_count(play, "attack Ann") == 2 + 3 + 1
    assert preview_dice_count(play, 'attack Ann with="Axe, off hand"') == 2 + 3 - 1 - 2


def test_prone_effect_dismounts_rider():
    play = start_mounted_duel()
    play.run("effect Ann Prone")
    assert play.get_state("Ann").mount == ""


def test_rider_penalty_spares_mounted_and_ranged_attackers():
    play = start_duel(build_ann("weapon:Javelin", Thrown=2, Ride=2), build_bob(), "mount Bob Horse")
    assert (preview_dice_count(play, "attack Bob"), preview_dice_count(play, "attack Bob with=Fist")) == (6, 3)
    play.run("mount Ann Horse")
    assert preview_dice_count(play, "attack Bob with=Fist") == 5


@pytest.mark.parametrize(("move", "parries"), [("plain", [2]), ("charge", [])])
def test_lance_cannot_parry_after_charge(move, parries):
    lancer = build_ann("weapon:Lance", Dexterity=4, Melee=4, Ride=4)
    play = start_duel(lancer, build_bob("weapon:Spear"), "mount Ann Horse", "add Thug init 1")
    play.run(f"attack Bob actions=2 move={move} modifier=-20", "next")
    assert parse_pool_sizes(play.run("attack Ann willpower=success defence=parry"), "parry") == parries
