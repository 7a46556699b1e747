"""Racial traits and perks come only with the race or ethnicity."""

import pytest

from tableside.rules.errors import RuleViolation


def test_race_and_ethnicity_set_size_perks_and_traits(play):
    play.run("create Wren", "buy Wren Race Skyborn")
    assert (play.get_derived_stats("Wren")["Profile"], play.get_derived_stats("Wren")["Nerve"]) == ("0", "1")
    play.run("buy Wren Ethnicity Cavern", "buy Wren Size Big")
    assert (play.get_derived_stats("Wren")["Profile"], play.get_derived_stats("Wren")["Nerve"]) == ("1", "1")
    play.run("buy Wren Race Human")
    assert "ethnicity" not in play.validate_sheet("Wren").sheet.choices


def test_purchased_racial_trait_after_race_change_is_error(play):
    play.run("create Ash", "buy Ash Race Skyborn", "buy Ash Wings 1")
    assert "Wings" not in play.format_errors("Ash")
    play.run("buy Ash Race Human")
    assert "Wings is a racial trait" in play.format_errors("Ash")


def test_general_perk_and_gm_override_are_legal(play):
    play.run("create Ash from=Blade", "buy Ash Gills 1", "set Ash Wings 1")
    assert (play.format_errors("Ash"), play.get_derived_stats("Ash")["Profile"]) == ("", "1")


@pytest.mark.parametrize("name", ["Wings", "Tail", "Night Vision", "Extra Arms", "Keen Senses"])
@pytest.mark.parametrize("is_locked", [False, True])
def test_human_buying_racial_feature_is_refused(play, name, is_locked):
    play.run("create Ash from=Blade", *(["lock Ash"] if is_locked else []))
    with pytest.raises(RuleViolation, match=f"{name} is a racial .* Human lacks"):
        play.run(f'buy Ash "{name}" 1')


def test_ethnicity_buying_removed_trait_is_refused(play):
    play.run("create Ash", "buy Ash Race Skyborn", "buy Ash Ethnicity Cavern")
    with pytest.raises(RuleViolation, match="Cavern Skyborn lacks"):
        play.run("buy Ash Wings 1")
