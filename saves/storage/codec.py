"""JSON encoding of entities and log entries."""

from typing import Any

import msgspec

from tableside.rules.engine import entities
from tableside.rules.engine.default_seats import AUDIENCE, GM
from tableside.rules.engine.game_interface import AnyGame
from tableside.rules.engine.log_entry import LogEntry
from tableside.rules.text import normalize_name
from tableside.rules.views.log_formatter import format_entry
from tableside.saves.storage.atomic_write import SaveError


def encode_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def decode_json[T](body: str | msgspec.Raw, target_type: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=target_type)
    except (ValueError, TypeError, RecursionError) as error:
        raise SaveError(f"The campaign has invalid data ({error}).", "Restore a backup.", code="invalid_json") from None


def build_search_text(entry: LogEntry) -> str:
    """Return the normalized text of `entry` for the log's `words` column, which prefilters searches."""
    return "\n".join(dict.fromkeys(normalize_name(format_entry(entry, seat)) for seat in (GM, AUDIENCE)))


class EntityCodec:
    def __init__(self, game: AnyGame) -> None:
        self._types = {entity_type.name: entity_type.type for entity_type in entities.ENTITY_TYPES}
        self._types[entities.STATES.name] = game.state_type

    def get_entity_type(self, type_name: str) -> type[Any]:
        if type_name not in self._types:
            raise SaveError(f"Unknown object kind “{type_name}”.", "Upgrade tableside.", code="unknown_entity_type")
        return self._types[type_name]

    def decode_entity(self, type_name: str, body: str | msgspec.Raw) -> Any:
        is_absent = body in ("null", msgspec.Raw(b"null"))
        return None if is_absent else decode_json(body, self.get_entity_type(type_name))
