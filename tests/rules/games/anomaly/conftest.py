import pytest

from support.anomaly import AnomalyDriver


@pytest.fixture
def play():
    return AnomalyDriver("anomaly")


@pytest.fixture
def start_duel(play):
    """Return a function that starts Ash against Bo. Its `ash` and `bo` are extra ratings, and `choices` are Ash's."""

    def start_fight(ash=None, bo=None, first="Ash", **choices):
        play.create_character("Ash", ratings=ash, **choices).create_character("Bo", ratings=bo)
        return play.start_fight(first, "Bo" if first == "Ash" else "Ash")

    return start_fight


@pytest.fixture
def bleeding_duel(start_duel):
    """A duel on Bo's turn, with Ash dying at Blood -3."""
    play = start_duel(first="Bo")
    play.run("set Ash blood 4", "set Ash endurance 0", "damage Ash 7", dice=[])
    return play
