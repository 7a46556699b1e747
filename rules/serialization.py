"""The base class of stored structs, and a type-checked `replace`."""

from typing import TYPE_CHECKING, Literal

import msgspec

if TYPE_CHECKING:
    # mypy checks the keywords of this `replace` against a struct's fields; msgspec's takes Any.
    from dataclasses import replace as replace
else:
    from msgspec.structs import replace as replace

Origin = Literal["text", "public", "house", "table"]
"""The source of a number: the game's own text, a public source, our house default, or a campaign's house rule."""

ORIGIN_LABELS: dict[Origin, str] = {
    "text": "game's rule",
    "public": "public source",
    "house": "house default",
    "table": "this table's own",
}


class Stored(msgspec.Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """Immutable, and rejects unknown fields. It holds plain data with no reference cycle, so it needs no GC."""
