"""When a power's effects end, and what prepared encounters keep of them."""

import pytest

from support.powers import start_with_power
from support.randomanime import get_lost_hp


@pytest.mark.parametrize(
    ("duration", "earlier_lines", "last_line"),
    [
        ("for 1 round", ["next", "next"], "next"),
        ("for the fight", ["next"] * 4, "end"),
        ("for 10 minutes", ["end", "scene Camp", "rest 9 minutes"], "rest 1 minute"),
        ("for Dodge hours", ["end", "rest 239 minutes"], "rest 1 minute"),
        ("until a rest", ["end", "scene Camp"], "rest night"),
        ("until the user falls", ["end", "scene Camp", "damage Ann 28"], "damage Ann 1"),
        ("until the user falls", [], "delete Ann"),
        ("until removed", ["end", "rest 3 days"], "clear Bo Glowing"),
    ],
)
def test_effect_ends_exactly_at_stated_duration(duration, earlier_lines, last_line):
    play = start_with_power(f"Glowing {duration}")
    play.run("use Zap Bo", *earlier_lines)
    assert play.list_effects("Bo") == ["Glowing"]
    play.run(last_line)
    assert play.list_effects("Bo") == []


def test_modifier_with_stacks_loses_one_for_each_roll():
    play = start_with_power("self attack rolls +2 (2); targets self; self 2 extra actions")
    play.run("use Zap", *["attack Bo"] * 3, dice="3,4, 3,4, 3,4")
    assert (get_lost_hp(play), play.list_effects("Ann")) == (7 + 7 + 5, [])


@pytest.mark.parametrize(
    ("steps", "expected"), [("shield 4", []), ("shield 4; rf +2", ["Zap"]), ("shield 4; at turn end: heal 1", ["Zap"])]
)
def test_depleted_shield_ends_effect_only_if_it_does_nothing_else(steps, expected):
    play = start_with_power(steps)
    play.run("use Zap Bo", "damage Bo 5")
    assert (get_lost_hp(play), play.list_effects("Bo")) == (1, expected)


def test_clearing_parent_ends_child_that_renewed_older_effect():
    play = start_with_power("commit 1 mp; Glowing")
    play.run("effect Bo Glowing", "use Zap Bo", "clear Ann Zap")
    assert play.list_effects("Bo") == []


def test_fall_caused_by_expiry_ends_dependent_effect_in_same_command():
    play = start_with_power("on expiry: damage 29; lasts until the user falls")
    play.run("effect Ann Glowing until=source of=Bo", "use Zap Bo", "damage Ann 29")
    assert (play.get_status("Bo"), play.list_effects("Ann")) == ("down", [])


def test_prepared_encounter_keeps_triggers_parents_and_remaining_time():
    lines = ["add Witch init 30", "add Imp init 25", "set Witch Zap 1", "set Witch MP 9"]
    play = start_with_power("upkeep 3 mp a turn; at turn start: damage 2; lasts 1 hour", *lines, is_started=False)
    play.run("use Zap by=Witch Imp", "rest 20 minutes", "prepare Lair", "rest 2 days", "encounter Lair", "next")
    assert (play.turn, get_lost_hp(play, "Imp"), play.get_meters("Witch")["mp"]) == ("Imp", 2, 9 - 3 + 1)
    (effect,) = play.campaign.list_effects(play.get_character("Imp"))
    assert effect.expiration.seconds - play.campaign.clock.seconds == 40 * 60
    play.run("clear Witch Zap")
    assert play.list_effects("Imp") == []
