"""The log: the origin of each number, and what the players can read."""

import pytest

from support.randomanime import equip_weapon, get_lost_hp, grant_traits, start_duel
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine.default_seats import AUDIENCE, GM
from tableside.rules.views.log_formatter import format_entry, format_parts


def format_public_entry(play, line, dice=None):
    play.session.dice_source = create_random_source(faces=dice) if dice else create_random_source(0)
    return format_entry(play.session.run_line(line), AUDIENCE)


def get_origins(play, line):
    lines = format_parts(play.session.run_line(line).parts, GM)
    return {part.reason: part.origin for line in lines for part in line.modifiers}


@pytest.mark.parametrize(
    ("setting", "changes", "line", "reason"),
    [
        ("defense_base 6", [], "attack Bo", "base"),
        ("shield_dt 2", [], "attack Bo", "shield"),
        ("multi_action_step 1", [], "attack Bo actions=2", "2 actions"),
        ("trip_penalty 2", [], "attack Bo manner=shove", "shove"),
        ("charge_damage 3", [], "attack Bo manner=charge modifier=20", "charge"),
        ("unskilled_level 1", [], "check Ann Lore", "no Lore"),
        ("heavy_penalty_per_point 2", equip_weapon("Ann", "Heavy axe"), "attack Bo", "too heavy"),
    ],
)
def test_setting_origin_is_house_until_overridden(setting, changes, line, reason):
    assert get_origins(start_duel("Warrior", "Warrior", *changes), line)[reason] == "house"
    overridden = start_duel("Warrior", "Warrior", *changes, f"rule set {setting}")
    assert get_origins(overridden, line)[reason] == "table"


def test_soak_modifiers_keep_their_origins():
    origins = get_origins(start_duel("Warrior", "Warrior", *grant_traits("Bo", "Iron Skin")), "attack Bo modifier=20")
    assert [origins[part] for part in ("RF", "Iron Skin", "armor")] == ["text", "house", "public"]


def test_one_use_resistance_bonus_is_consumed_by_hit():
    play = start_duel()
    play.run("effect Bo Cover until=once modifier=2 to=rf")
    assert "- RF 3 - Cover 2 - armor 1" in play.run("attack Bo", dice="4,5")
    assert (get_lost_hp(play), play.list_effects("Bo")) == (5, [])


@pytest.mark.parametrize("minimum", [0, 1])
def test_damage_breakdown_equals_damage_dealt(minimum):
    play = start_duel("Mage", "Warrior", f"rule set minimum_net_damage {minimum}")
    text = play.run("attack Bo with=Unarmed modifier=2", dice="6,5")  # 2 - RF 3 - armor 1
    assert f"Damage {minimum} = Strength 2 - RF 3 - armor 1 + to the minimum {2 + minimum}" in text
    assert get_lost_hp(play) == minimum


def test_area_attack_logs_each_defense_total():
    play = start_duel("Mage", "Warrior", *grant_traits("Ann", "Fireball"), "add Rat grade=Weak")
    assert "Rat is in its reach: 12 against Dodge DT 9." in play.run("use Fireball Bo,Rat", dice="3,4")


def test_single_target_attack_omits_area_message():
    play = start_duel()
    play.run("attack Bo", dice="1,2")
    # Bo is now an equal, but not identical, object.
    play.run("undo", "side Bo party", "side Bo foes")
    assert "in its reach" not in play.run("attack Bo", dice="1,2")


def test_area_attack_omits_hidden_target_from_public_log():
    def read_log(targets):
        play = start_duel("Mage", "Warrior", *grant_traits("Ann", "Fireball"), "add Rat init 1", "hide Rat")
        return format_public_entry(play, f"use Fireball {targets}", "3,4")

    assert read_log("Rat,Bo") == read_log("Bo")


def test_public_log_is_independent_of_concealed_numbers():
    def read_log(grade, *changes):
        lines = [f"add Oni init 15 grade={grade}", "conceal Oni on", "alias Oni Shape", *changes]
        play = start_duel("Warrior", "Warrior", *grant_traits("Ann", "Sweep"), *lines)
        texts = []
        for line, dice in [
            ("use Sweep Bo,Oni", "4,6"),
            ("contest Ann Luck Oni Luck", "6,5,1,1"),
            ("next", None),
            ("attack Ann actions=2", "1,1"),
            ("run", None),
            ("heal Oni 1", None),
        ]:
            texts.append(format_public_entry(play, line, dice))
        return "\n".join(texts)

    assert read_log("Weak") == read_log("Strong", "set Oni mp 2", "set Oni Movement 5")
    assert "Oni" not in read_log("Weak")


def test_hidden_first_target_is_not_disclosed_by_second_attack():
    play = start_duel("Warrior", "Warrior", "add Rat init 1", "hide Rat")
    assert "unseen" not in format_public_entry(play, "attack Rat,Bo")
