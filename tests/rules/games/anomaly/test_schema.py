"""The shipped tables, and overrides of them."""

import pytest
from icepool import d10

from support.anomaly import POOLS
from tableside.rules.errors import RuleError


def test_every_shipped_weapon_resolves_an_attack(start_duel):
    play = start_duel()
    for name, weapon in play.campaign.rulebook.weapons.items():
        if name != "Fists":
            play.run(f"set Ash {name} 1")
        # Ash has Strength rank 2, and Bo has Toughness +5.
        damage_die = (d10 + weapon.damage + (2 if weapon.strength else 0) - d10 - 5).clip(0, None)
        odds = play.preview_line(f"attack Bo with={name} modifier=99").attack
        assert odds.mean_damage == pytest.approx(float(damage_die.mean()))


def test_every_shipped_armor_modifies_toughness_and_dodge(play):
    for name, armor in play.campaign.rulebook.armor.items():
        play.create_character(name, "Ash", {f"gear:{name}": 1}, armor=name)
        card = play.get_card(name)
        assert (card["Toughness"], card["Dodge"]) == (f"{2 + armor.toughness:+}", f"{3 + armor.dodge:+} ▲1")


def test_every_shipped_npc_grade_sets_its_pools(play):
    for name, grade in play.campaign.rulebook.npcs.items():
        play.run(f"add {name}ling grade={name}")
        assert play.format_pools(f"{name}ling") == "/".join(str(grade.ratings[pool]) for pool in POOLS)


@pytest.mark.parametrize(
    ("key", "value"), [("feats.Odd", {"cost": {"mana": 1}}), ("settings.rank_points", [3, 1]), ("gear.Odd", {"kg": -1})]
)
def test_invalid_override_is_refused(play, key, value):
    with pytest.raises(RuleError, match="do not fit"):
        play.override_rule(key, value)


@pytest.mark.parametrize("table", ["attributes", "skills", "sizes", "weapons", "conditions", "races"])
def test_commands_run_with_every_row_of_table_removed(start_duel, table):
    play = start_duel()
    for name in getattr(play.campaign.rulebook, table):
        play.override_rule(f"{table}.{name}", None)
    assert "Ash attacks Bo" in play.run("create Cy from=Random", "attack Bo", "check Ash Fight")
    assert "Fight" in play.get_derived_stats("Ash")


def test_rule_add_creates_usable_race_and_feat(play):
    play.run(
        'rule add traits Horns deltas="Profile 1, Strength 2"',
        "rule add races Ogre size=Big traits=Horns",
        'rule add feats "Iron Gut" type=attribute negates=Pain',
        "create Gug",
        "buy Gug Race Ogre",
        'buy Gug "Iron Gut" 1',
    )
    assert (play.get_derived_stats("Gug")["Profile"], play.get_derived_stats("Gug")["Carry"]) == ("2", "30 kg")
    assert play.preview_roll("check Gug STR penalty=Pain,Fear") == (1, -1)
