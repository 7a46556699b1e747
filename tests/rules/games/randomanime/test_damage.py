"""The damage, heal and set commands."""

import pytest

from support.randomanime import start_duel


@pytest.mark.parametrize("kind", ["", "hp", "physical", "energy"])
def test_damage_command_ignores_soak_for_every_kind(kind):
    play = start_duel()
    play.run(f"damage Bo 5 {kind}")
    assert play.get_meters("Bo") == {"hp": 24, "wounds": 5, "mp": 12}


def test_healing_restores_only_named_pool():
    play = start_duel()
    play.run("damage Bo 9", "damage Bo 2 wounds", "damage Bo 2 temp", "damage Bo 5 mp")
    play.run("heal Bo 3", "heal Bo 1 wounds", "heal Bo 2 temp", "heal Bo 4 mp")
    assert play.get_meters("Bo") == {"hp": 23, "wounds": 4, "mp": 11}
    assert play.get_state("Bo").real_wounds == 1


def test_setting_wounds_clears_temporary_wounds():
    play = start_duel("Warrior", "Warrior", "damage Bo 2 temp", "set Bo wounds 4")
    assert (play.get_state("Bo").real_wounds, play.get_state("Bo").temporary_wounds) == (1, 0)


def test_dead_character_regains_nothing():
    play = start_duel("Warrior", "Warrior", "damage Bo 5 mp", "damage Bo 5 wounds")
    play.run("heal Bo 5 mp", "heal Bo 5 wounds", "end", "rest week")
    assert play.get_meters("Bo") == {"hp": 29, "wounds": 0, "mp": 7}
