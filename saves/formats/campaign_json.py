"""Streaming export and import of a whole campaign as JSON."""

import re
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec.structs import asdict

from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.game_interface import AnyGame
from tableside.rules.engine.log_entry import LogEntry
from tableside.rules.errors import RuleError
from tableside.rules.games import load_game
from tableside.rules.serialization import Stored
from tableside.rules.text import normalize_name, parse_name, suggest_name
from tableside.rules.views.log_formatter import format_entry
from tableside.rules.views.seat_view import SeatView
from tableside.saves.formats.document_reader import MAX_NESTING_DEPTH, sanitize_document
from tableside.saves.formats.json_stream import JsonStream
from tableside.saves.storage.atomic_write import SaveError, write_campaign_atomically
from tableside.saves.storage.change_records import compact_log, expand_log
from tableside.saves.storage.codec import EntityCodec, build_search_text, decode_json, encode_json
from tableside.saves.storage.database import CampaignFile
from tableside.saves.storage.migration import migrate_row
from tableside.saves.storage.repository import CampaignRepository, EntryStatus, PendingAction
from tableside.saves.storage.schema import FORMAT_VERSION, create_token

DOCUMENT_KIND = "campaign"
EXPORTED_TABLES = ("objects", "actions", "places", "log")
"""An allowlist, so that credentials are never exported."""

_HEADER_FIELDS = ("kind", "format_version", "game")
_CAMPAIGN_KIND_PATTERN = re.compile(rf'"kind"\s*:\s*"{DOCUMENT_KIND}"'.encode(), re.IGNORECASE)
_INTERNAL_COLUMNS = ("words", "token")
_JSON_COLUMNS = ("body", "changes")
_COLUMN_TYPES: Mapping[str, Any] = {
    "number": Annotated[int, msgspec.Meta(ge=1, lt=2**40)],
    "standing": EntryStatus,
    "body": Any,
    "changes": list[tuple[str, str, Any, Any]],
}
_MAX_TIMESTAMP = 32_000_000_000


def generate_campaign_json(file: CampaignFile) -> Iterator[str]:
    """Yield the export in chunks. It reads a snapshot of `file`, so other processes can keep writing."""
    with closing(file.copy()) as copy:
        with copy.transaction(is_write=True):
            expand_log(copy)
        game_key = CampaignRepository(copy).read_game_key()
        header = zip(_HEADER_FIELDS, (DOCUMENT_KIND, FORMAT_VERSION, game_key), strict=True)
        yield "{" + ",".join(f'\n  "{name}": {encode_json(value)}' for name, value in header)
        for table_name in EXPORTED_TABLES:
            yield f',\n  "{table_name}": ['
            for index, row in enumerate(_read_export_rows(copy, table_name)):
                # One line per log entry; the other tables are small enough to indent.
                text = msgspec.json.format(encode_json(row), indent=0 if table_name == "log" else 2)
                yield f"{',' if index else ''}\n{text}".replace("\n", "\n    ")
            yield "\n  ]"
        yield "\n}\n"


def _read_export_rows(file: CampaignFile, table_name: str) -> Iterator[dict[str, Any]]:
    names = [name for name in file.get_column_types(table_name) if name not in _INTERNAL_COLUMNS]
    amendments = CampaignRepository(file).read_amendments()
    for values in file.iterate_rows(f"SELECT {', '.join(names)} FROM {table_name}"):
        row = dict(zip(names, values, strict=True))
        entry = decode_json(row["body"], LogEntry).apply_amendments(amendments) if table_name == "log" else None
        text_column = {"text": format_entry(entry, GM)} if entry else {}
        yield text_column | {
            name: decode_json(value, msgspec.Raw) if name in _JSON_COLUMNS else value for name, value in row.items()
        }


def is_campaign_json(path: str) -> bool:
    if not Path(path).is_file():
        raise SaveError(f"There is no file {path}.", "Check its name.", code="no_file")
    try:
        with open(path, "rb") as file:
            return bool(_CAMPAIGN_KIND_PATTERN.search(file.read(1 << 16)))
    except OSError as error:
        raise SaveError(f"{path} cannot be read: {error.strerror}.", "Allow reading.", code="read_failed") from None


def require_campaign_json(path: str) -> None:
    if not is_campaign_json(path):
        raise SaveError(f"{path} is not a campaign's export. For a character or a pack, open a campaign first.")


def import_campaign(source_path: str, path: str) -> None:
    """Atomically create the campaign file `path` from the export at `source_path`."""
    with write_campaign_atomically(path) as temporary_path, open(source_path, encoding="utf-8-sig") as source_file:
        game, version = _read_header(JsonStream(source_file, source_path))
        source_file.seek(0)
        with closing(CampaignFile.create(temporary_path, game.key, 0)) as file:
            file.display_name = path
            with file.transaction(is_write=True):
                _TableLoader(JsonStream(source_file, source_path), file, game, version).import_tables()
                compact_log(file)
            try:
                _validate_campaign(file)
            except RuleError as error:
                raise SaveError(f"{source_path}: {error}", "Nothing was imported.", code="invalid_export") from None


def _read_header(stream: JsonStream) -> tuple[AnyGame, int]:
    """Return the game and the format version, which are needed to parse rows but may follow them in the file."""
    game, version = None, 0
    for name in map(normalize_name, stream.read_keys()):
        if name in EXPORTED_TABLES:
            deque(stream.read_items(), maxlen=0)
            continue
        value = stream.read_value()
        if name == "format_version" and (version := value) not in range(1, FORMAT_VERSION + 1):
            raise stream.build_error(
                f"This reads formats 1 to {FORMAT_VERSION}, and the export is in format "
                f"{value!r:.20}. If it is from a newer tableside, upgrade."
            )
        try:
            game = load_game(normalize_name(f"{value!s:.40}")) if name == "game" else game
        except RuleError as error:
            raise stream.build_error(str(error)) from None
        if game and version:
            return game, version
    raise stream.build_error("It needs both “game” and “format_version”. Export the campaign again.")


class _TableLoader:
    def __init__(self, stream: JsonStream, file: CampaignFile, game: AnyGame, version: int) -> None:
        self._stream, self._file, self._codec = stream, file, EntityCodec(game)
        self._game_key, self._version = game.key, version
        self._entry_count = 0

    def import_tables(self) -> None:
        remaining_fields = [*_HEADER_FIELDS, *EXPORTED_TABLES]
        for name in map(normalize_name, self._stream.read_keys()):
            if name not in remaining_fields:
                hint = suggest_name(name[:40], remaining_fields) if remaining_fields else "Remove it."
                raise self._stream.build_error(f"“{name:.40}” is an unknown or repeated field. {hint}")
            remaining_fields.remove(name)
            if name in EXPORTED_TABLES:
                self._import_table(name)
            else:
                self._stream.read_value()
        if remaining_fields:
            raise self._stream.build_error(f"“{remaining_fields[0]}” is missing. Export the campaign again.")

    def _import_table(self, table_name: str) -> None:
        columns = self._file.get_column_types(table_name)
        fields: list[Any] = [
            (name, _COLUMN_TYPES.get(name, str if sql_type == "TEXT" else int))
            for name, sql_type in columns.items()
            if name not in _INTERNAL_COLUMNS
        ]
        row_type = msgspec.defstruct("Row", [*fields, ("text", str, "")], bases=(Stored,), frozen=True)
        insert = f"INSERT OR IGNORE INTO {table_name} VALUES ({','.join('?' * len(columns))})"
        for index, item in enumerate(self._stream.read_items(), 1):
            location = f"In item {index} of “{table_name}”"
            try:
                row = asdict(msgspec.convert(sanitize_document(item, MAX_NESTING_DEPTH), row_type))
                row = self._encode_row(table_name, migrate_row(self._game_key, self._version, table_name, row))
            except (ValueError, RecursionError, RuleError) as error:
                cause = str(error).rstrip(".") or "it is nested too deep"
                raise self._stream.build_error(f"{location}: {cause}. Nothing was imported.") from None
            self._file.execute(insert, *(row[name] for name in columns))
            if not self._file.fetch_value("SELECT changes()"):
                raise self._stream.build_error(f"{location}: it repeats an earlier one. Remove one of them.")

    def _encode_row(self, table_name: str, row: dict[str, Any]) -> dict[str, Any]:
        """Validate the JSON columns of `row` against their struct types, and return it with them encoded."""
        if table_name == "objects":
            row["body"] = self._convert_entity(row["kind"], row["body"])
        elif table_name == "actions":
            row["body"] = msgspec.convert(row["body"], PendingAction)
        elif table_name == "log":
            entry = row["body"] = msgspec.convert(row["body"], LogEntry)
            self._entry_count += 1
            if not row["number"] == entry.number == self._entry_count:
                raise RuleError(
                    f"expected entry {self._entry_count}, found number {row['number']} with body number {entry.number}"
                )
            if not 0 <= entry.time < _MAX_TIMESTAMP:
                raise RuleError(f"`time` {entry.time} is not a valid timestamp")
            row["words"] = build_search_text(entry)
            row["token"] = create_token()
            row["changes"] = encode_json([self._convert_change(*change) for change in row["changes"]])
        return row | {"body": encode_json(row["body"])}

    def _convert_change(self, type_name: str, id: str, *values: object) -> tuple[object, ...]:
        return type_name, id, *(None if value is None else self._convert_entity(type_name, value) for value in values)

    def _convert_entity(self, type_name: str, data: object) -> Any:
        return msgspec.convert(data, self._codec.get_entity_type(type_name))


def _validate_campaign(file: CampaignFile) -> None:
    """Raise `RuleError` unless the campaign in `file` can be loaded and displayed, and its names are valid."""
    campaign = CampaignRepository(file).load_state()
    for name in (SeatView(campaign).name, *(character.name for character in campaign.list_characters())):
        parse_name(name)
