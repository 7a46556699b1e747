"""Parry, Dodge and the cost of extra defences."""

from support.anomaly import MISS, PISTOL


def test_dodge_against_shot_subtracts_profile(start_duel):
    assert "Ash hits Bo" in start_duel(PISTOL, weapon="Pistol").run("attack Bo", dice=[4, 8, 3, 1, 9])


def test_npc_burns_swiftness_for_extra_defense_until_its_turn(play):
    play.create_character("Ash").run("add Thug init 1")
    play.start_fight("Ash").run("attack Thug attacks=2", dice=MISS * 2)
    assert play.get_meters("Thug")["swiftness"] == 5
    play.run("next", "next")
    play.run("attack Thug", dice=MISS)
    assert play.get_meters("Thug")["swiftness"] == 5


def test_unarmed_defender_parries_only_fists(start_duel):
    play = start_duel(bo={"gear:Sword": 0})
    assert "Dodge" in play.run("attack Bo", dice=MISS)
    assert "Parry" in play.run("attack Bo with=Fists", dice=[1, 1, 1, 9])


def test_default_defense_has_higher_bonus(start_duel):
    play = start_duel({"attribute:Quickness": 6}, first="Bo")
    assert "Ash Dodge" in play.run("attack Ash", dice=MISS)
