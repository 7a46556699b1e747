"""The two seats that every campaign has."""

from tableside.rules.engine.entities import Seat

GM = Seat("gm", "gm", "GM")
"""The seat of a user who opens the campaign file directly."""
AUDIENCE = Seat("audience", "spectator", "Players' view")
