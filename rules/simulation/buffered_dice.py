"""The dice of one run of a forecast. Faces are generated in batches, which is faster than one call for each die."""

from collections.abc import Sequence
from functools import cache, lru_cache
from hashlib import blake2b
from io import BytesIO

from tableside.rules.dice.random_source import RandomSource

_BYTE_VALUES = 256


@cache
def _build_translation(die: range) -> tuple[bytes, bytes]:
    """Return the `bytes.translate` table from random bytes to faces, and the bytes to reject to avoid bias."""
    faces = bytes([die[byte % len(die)] for byte in range(_BYTE_VALUES)])
    return faces, bytes(range(_BYTE_VALUES - _BYTE_VALUES % len(die), _BYTE_VALUES))


@lru_cache(4096)
def _encode_key(key: object) -> bytes:
    return repr(key).encode()


class BufferedDice(RandomSource):
    """Has an independent stream of faces for each `stream_key`.

    With a stream for each character's each kind of roll, two variants of a fight get the same faces for the same
    rolls, although one has more foes. Their difference then has less noise (common random numbers).
    """

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._prefix = f"{seed} ".encode()
        self._buffers: dict[object, BytesIO] = {}
        self._digests: dict[object, bytes] = {}

    def __call__(self, count: int, die: range) -> Sequence[int]:
        if die.start != 1 or die.stop > _BYTE_VALUES:
            return super().__call__(count, die)
        buffer = self._buffers.get(key := (self.stream_key, die.stop))
        faces = buffer.read(count) if buffer else b""
        while len(faces) < count:
            digest = self._digests[key] = blake2b(self._digests.get(key) or self._prefix + _encode_key(key)).digest()
            buffer = self._buffers[key] = BytesIO(faces + digest.translate(*_build_translation(die)))
            faces = buffer.read(count)
        return faces
