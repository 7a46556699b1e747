"""Converts the rows of an older format, in a campaign file or an export, to the current format.

A new stored field whose default preserves the meaning of old data needs no step. For any other
change, append a `MigrationStep` to `MIGRATION_STEPS`.
"""

from collections.abc import Callable
from typing import Any

import msgspec

from tableside.saves.storage.atomic_write import SaveError
from tableside.saves.storage.change_records import compact_log, expand_log
from tableside.saves.storage.codec import decode_json, encode_json
from tableside.saves.storage.database import CampaignFile
from tableside.saves.storage.schema import FORMAT_VERSION

type JsonObject = dict[str, Any]


class MigrationStep(msgspec.Struct, frozen=True, kw_only=True):
    """One conversion. Each function takes the game's key and decoded JSON, and returns JSON."""

    version: int
    """The format that introduced the change. The step runs on data of any lower format."""
    statements: tuple[str, ...] = ()
    """SQL that alters an older file's tables to match `SCHEMA`."""
    convert_object: Callable[[str, str, JsonObject], JsonObject] = lambda game_key, type_name, body: body
    """Applied to current objects, and to the before and after values that undo reads."""
    convert_entry: Callable[[str, JsonObject], JsonObject] = lambda game_key, body: body
    convert_action: Callable[[str, JsonObject], JsonObject] = lambda game_key, body: body


def _extract_answer_flags(game_key: str, pending: JsonObject) -> JsonObject:
    """Move format 1's "stale.FORM" and "always.FORM" answers to their own fields of the action."""
    action = pending["action"]
    for key in list(action["answers"]):
        prefix, _, form_key = key.partition(".")
        if prefix == "stale":
            action.setdefault("stale_forms", {})[form_key] = action["answers"].pop(key)
        elif prefix == "always":
            action.setdefault("standing_order_forms", []).append(form_key)
            del action["answers"][key]
    return pending


MIGRATION_STEPS: list[MigrationStep] = [
    MigrationStep(
        version=2,
        statements=("ALTER TABLE log ADD COLUMN token INTEGER", "UPDATE log SET token = random()"),
        convert_action=_extract_answer_flags,
    )
]

_JSON_COLUMNS = {"objects": ("body",), "actions": ("body",), "log": ("body", "changes")}
_PRIMARY_KEYS = {"objects": ("kind", "id"), "actions": ("seat",), "log": ("number",)}


def _list_pending_steps(version: int) -> list[MigrationStep]:
    return [step for step in MIGRATION_STEPS if step.version > version]


def migrate_row(game_key: str, version: int, table_name: str, row: JsonObject) -> JsonObject:
    """Convert in place a `row` of format `version`, whose JSON columns are decoded."""
    try:
        for step in _list_pending_steps(version):
            _apply_step(step, game_key, table_name, row)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise SaveError(
            f"A row of “{table_name}” is not valid in format {version}: {error!r}", code="invalid_row"
        ) from None
    return row


def _apply_step(step: MigrationStep, game_key: str, table_name: str, row: JsonObject) -> None:
    def convert_object(type_name: str, body: JsonObject | None) -> JsonObject | None:
        return None if body is None else step.convert_object(game_key, type_name, body)

    if table_name == "objects":
        row["body"] = convert_object(row["kind"], row["body"])
    elif table_name == "actions":
        row["body"] = step.convert_action(game_key, row["body"])
    elif table_name == "log":
        row["body"] = step.convert_entry(game_key, row["body"])
        row["changes"] = [
            (type_name, id, convert_object(type_name, before), convert_object(type_name, after))
            for type_name, id, before, after in row["changes"]
        ]


def migrate_tables(file: CampaignFile) -> None:
    """Convert all of `file`. The caller holds a write transaction, which makes this atomic."""
    version, game_key = file.get_format_version(), file.fetch_value("SELECT game FROM campaign")
    steps = _list_pending_steps(version)
    for step in steps:
        for statement in step.statements:
            file.execute(statement)
    if steps:
        expand_log(file)
        for table_name in _JSON_COLUMNS:
            _migrate_table(file, game_key, version, table_name)
        compact_log(file)
    file.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _migrate_table(file: CampaignFile, game_key: str, version: int, table_name: str) -> None:
    keys, columns = _PRIMARY_KEYS[table_name], _JSON_COLUMNS[table_name]
    condition = " AND ".join(f"{name} = ?" for name in keys)
    select = f"SELECT {', '.join(columns)} FROM {table_name} WHERE {condition}"
    update = f"UPDATE {table_name} SET {', '.join(f'{name} = ?' for name in columns)} WHERE {condition}"
    for key in file.execute(f"SELECT {', '.join(keys)} FROM {table_name}"):
        (stored_values,) = file.execute(select, *key)
        values = (*key, *(decode_json(text, object) for text in stored_values))
        row = migrate_row(game_key, version, table_name, dict(zip(keys + columns, values, strict=True)))
        if (converted := tuple(encode_json(row[name]) for name in columns)) != stored_values:
            file.execute(update, *converted, *key)
