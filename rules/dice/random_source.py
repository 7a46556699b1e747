"""Non-interactive sources of faces: a random generator or a list supplied in advance."""

from collections.abc import Sequence
from functools import cached_property
from random import Random, SystemRandom

from tableside.rules.dice.manual_input import format_die, parse_face, split_faces
from tableside.rules.errors import RuleError


class RandomSource:
    """A DrawFunction that uses system randomness, or a repeatable generator given `seed`."""

    is_supplied = False
    """Whether the faces came from physical dice."""

    def __init__(self, seed: int | None = None) -> None:
        self.seed = seed
        self.stream_key: tuple[str, ...] = ()
        """Identifies the roll that the next faces are for. Only a forecast's source reads it."""

    @cached_property
    def random(self) -> Random:
        """Seeding is slow, and most runs of a forecast never need it."""
        return SystemRandom() if self.seed is None else Random(self.seed)

    def __call__(self, count: int, die: range) -> Sequence[int]:
        return self.random.choices(die, k=count)

    def require_exhausted(self) -> None:
        """Raise RuleError if supplied faces are unused. Call it after the last draw."""


class SuppliedSource(RandomSource):
    """Returns `faces` in the order in which the rules draw them."""

    is_supplied = True

    def __init__(self, faces: str, seed: int | None = None) -> None:
        super().__init__(seed)
        self.faces = split_faces(faces)
        self.used_count = 0

    def __call__(self, count: int, die: range) -> Sequence[int]:
        faces = self.faces[self.used_count : self.used_count + count]
        if len(faces) < count:
            raise RuleError(
                f"Too few dice: after the {len(self.faces)} given, the roll needs "
                f"{count - len(faces)} more {format_die(die)}. Add to the list."
            )
        self.used_count += count
        return [parse_face(face, die) for face in faces]

    def require_exhausted(self) -> None:
        if self.used_count < len(self.faces):
            raise RuleError(
                f"Too many dice: {len(self.faces)} given, but only {self.used_count} needed. "
                "Take the rest off the list."
            )


def create_random_source(seed: int | None = None, faces: str | None = None) -> RandomSource:
    return RandomSource(seed) if faces is None else SuppliedSource(faces, seed)
