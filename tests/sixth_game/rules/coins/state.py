"""A character's stored state in play."""

from tableside.rules.serialization import Stored


class State(Stored, frozen=True):
    lost_hearts: int = 0
