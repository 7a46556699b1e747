"""Content packs: a campaign's custom settings and rows as a file. A pack is data, and is never executed."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from tableside.rules.content.rulebook import Rulebook, is_added_row, list_table_names
from tableside.rules.content.schema import (
    SETTINGS,
    coerce_rule_value,
    find_row,
    get_editable_fields,
    get_rule_value,
    get_table_struct,
    list_entry_names,
    load_default_rulebook,
    split_rule_key,
)
from tableside.rules.content.type_coercion import (
    SchemaError,
    coerce_value,
    get_type_info,
    normalize_field_name,
    omit_defaults,
    resolve_name,
)
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import RULE_OVERRIDES
from tableside.rules.errors import RuleError, RuleViolation
from tableside.rules.house_rules import references
from tableside.rules.house_rules.overrides import MAX_OVERRIDES, apply_overrides
from tableside.rules.importing.report import ImportReport
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet
from tableside.rules.text import format_count, format_list, normalize_name, parse_name, sanitize_text
from tableside.saves.formats.document_reader import InvalidFileError
from tableside.saves.formats.source_file import SourceFile
from tableside.saves.formats.table_reader import Table, TableReader, UnknownTableError, build_rows, parse_csv

REMOVED_ROWS_KEY = "struck_out"


class ContentPack(msgspec.Struct, frozen=True):
    path: str
    overrides: dict[str, Any]
    """Values by "TABLE.NAME" key. None removes the row."""
    line_numbers: dict[str, int] = {}
    """For a spreadsheet, the line number of each key in `overrides`."""
    unmerged_rows: dict[str, Any] = {}
    """For a spreadsheet, the rows named like an added bundled row, without that row's fields."""
    report: tuple[str, ...] = ()
    """The lines that tell what was read from a spreadsheet or another program's file, and what was not."""
    replaceable_keys: frozenset[str] = frozenset()
    """The existing rows that `overrides` only complete, and so may replace without `allow_replace`."""
    new_names_by_key: dict[str, str] = {}
    """The provisional rows to rename first."""
    needs_dry_run: bool = True
    """False for an importer's rows: they have a few fixed shapes, and leave alone the rows that rules look up."""


class ImportConflictError(RuleError):
    """The import would replace something of the same name, and `allow_replace` is false."""


def read_pack(source: SourceFile | str, campaign: AnyCampaignState, table_name: str | None = None) -> ContentPack:
    """`table_name` is for a spreadsheet whose table cannot be inferred from its name or its columns."""
    source = SourceFile(source) if isinstance(source, str) else source
    if not (source.is_csv or source.workbook):
        if not isinstance(source.json.value, dict):
            raise InvalidFileError(
                source.path, "It is in no format that can be imported. Check that it is the right file."
            )
        return parse_pack(source.document, campaign, source.path)
    pack, report, used_keys = ContentPack(source.path, {}, {}, {}), ImportReport(), set[str]()
    rulebook_type, canonical_keys = campaign.game.rulebook_type, references.index_rule_keys(campaign.rulebook)
    for location, table in _iterate_tables(source, rulebook_type, report, table_name):
        for line_number, cells in table.records:
            try:
                key = _register_row_key(table.name, cells["name"], used_keys)
                canonical_key = canonical_keys.get(normalize_name(key), key)
                existing = get_rule_value(campaign.rulebook, canonical_key) or {}
                if existing and _is_overridable(campaign, canonical_key):
                    report.add_items("Differs", f"Takes the place of our row of {table.name}", cells["name"])
                    with suppress(SchemaError):  # without its required fields, the row can only be an update
                        pack.unmerged_rows[key] = coerce_rule_value(rulebook_type, key, _merge_cells({}, cells))
                pack.overrides[key] = coerce_rule_value(rulebook_type, key, _merge_cells(existing, cells))
            except SchemaError as error:
                has_hint = error.code == "missing_field" and table.skipped_headings
                hint = (
                    f" These columns are not fields: {format_list(table.skipped_headings, 'and')}." if has_hint else ""
                )
                raise InvalidFileError(location, f"{error}{hint}", line_number) from None
            pack.line_numbers[key] = line_number
            report.add_items("Read", table.name.replace("_", " ").capitalize(), split_rule_key(key)[1])
    return replace(pack, report=tuple(report.format_lines()))


def _iterate_tables(
    source: SourceFile, rulebook_type: type[Rulebook], report: ImportReport, table_name: str | None
) -> Iterator[tuple[str, Table]]:
    """Yield each table with its location. A worksheet that is hidden or holds no table is reported as skipped."""
    path, stem = source.path, Path(source.path).stem
    if not (workbook := source.workbook):
        reader = TableReader(path, [stem], rulebook_type, report, table_name)
        yield from ((path, table) for table in reader.read_tables(parse_csv(source.text, path, rulebook_type)))
        return
    sheet_names = [name for name in workbook.sheet_names if name not in workbook.hidden_sheet_names]
    report.add_items("Skipped", "Hidden worksheets", *sorted(workbook.hidden_sheet_names))
    sheets = [sheet for name in sheet_names if (sheet := workbook.load_sheet(name, is_table=True)).rows]
    errors = []
    for sheet in sheets:
        location, titles = f"{path}, worksheet {sheet.sheet_name}", [sheet.sheet_name, *[stem] * (len(sheets) == 1)]
        reader = TableReader(location, titles, rulebook_type, report, table_name, is_worksheet=True)
        try:
            yield from ((location, table) for table in reader.read_tables(build_rows(enumerate(sheet.rows, 1))))
        except UnknownTableError as error:
            errors.append(error)
            report.add_items("Skipped", "Worksheets that hold none of the game's tables", sheet.sheet_name)
    if len(errors) == len(sheets):
        raise (
            errors[0]
            if errors
            else InvalidFileError(path, "It has no visible values. Check that it is the right file.")
        )


def _is_provisional(campaign: AnyCampaignState, key: str) -> bool:
    return bool(getattr(find_row(campaign.rulebook, key), "provisional", False))


def _is_overridable(campaign: AnyCampaignState, key: str) -> bool:
    """Return whether an import may set `key` without `allow_replace`."""
    if key in campaign.get_entities(RULE_OVERRIDES):
        return False
    return split_rule_key(key)[0] == SETTINGS or is_added_row(campaign.game.rulebook_type, key)


def _merge_cells(existing: Mapping[str, Any], cells: Mapping[str, str]) -> dict[str, Any]:
    """A field with no column keeps its `existing` value; a blank cell takes the default."""
    retained = {field: value for field, value in existing.items() if field not in (*cells, "provisional")}
    return retained | {field: cell for field, cell in cells.items() if cell}


def _register_row_key(table_name: str, row_name: str, used_keys: set[str]) -> str:
    try:
        key = f"{table_name}.{parse_name(row_name)}"
    except RuleError as error:
        raise SchemaError((table_name, row_name[:40]) if row_name else (table_name,), str(error)) from None
    if normalize_name(key) in used_keys:
        raise SchemaError(split_rule_key(key), "Two rows have this name. Remove or rename one.")
    if len(used_keys) >= MAX_OVERRIDES:
        raise SchemaError((), f"A pack has at most {MAX_OVERRIDES:,} rows, as a campaign has. Remove some.")
    used_keys.add(normalize_name(key))
    return key


def parse_pack(data: dict[str, Any], campaign: AnyCampaignState, path: str) -> ContentPack:
    try:
        return ContentPack(path, dict(_parse_overrides(data, campaign)))
    except SchemaError as schema_error:
        raise InvalidFileError(path, schema_error) from None


def _parse_overrides(data: Mapping[str, Any], campaign: AnyCampaignState) -> Iterator[tuple[str, Any]]:
    rulebook_type, game_key = campaign.game.rulebook_type, campaign.game.key
    header = {
        normalize_field_name(key): normalize_field_name(value) for key, value in data.items() if isinstance(value, str)
    }
    if header.get("kind", "pack") != "pack":
        raise SchemaError(("kind",), f"It says “{header['kind'][:40]}”, and a pack says “pack”.")
    if "game" not in header:
        raise SchemaError((), f'It does not say which game it is for. Begin it with: game = "{game_key}"')
    if header["game"] != normalize_field_name(game_key):
        raise SchemaError(("game",), f"It is for {header['game'][:40]}, and this campaign plays {game_key}.")
    table_names, used_keys = list_table_names(rulebook_type), set[str]()
    for input_key, body in data.items():
        table_name = resolve_name(input_key, [*table_names, SETTINGS, REMOVED_ROWS_KEY, "kind", "game"], "table", ())
        if table_name in ("kind", "game"):
            continue
        if not isinstance(body, dict):
            raise SchemaError((table_name,), f"It needs rows by name, under lines such as [{table_name}.NAME].")
        if table_name == REMOVED_ROWS_KEY:
            yield from ((_register_row_key(*row, used_keys), None) for row in _parse_removed_rows(body, rulebook_type))
            continue
        for name, value in body.items():
            if table_name == SETTINGS:
                name = resolve_name(name, get_editable_fields(rulebook_type, table_name), "setting", (table_name,))
            key = _register_row_key(table_name, name, used_keys)
            yield key, coerce_rule_value(rulebook_type, key, value)


def _parse_removed_rows(body: object, rulebook_type: type[Rulebook]) -> Iterator[tuple[str, str]]:
    """Yield the table name and the row name of each built-in row that `body` lists."""
    for input_key, names in coerce_value(body, get_type_info(dict[str, list[str]]), (REMOVED_ROWS_KEY,)).items():
        table_name = resolve_name(input_key, list_table_names(rulebook_type), "table", (REMOVED_ROWS_KEY,))
        builtin_names = list_entry_names(load_default_rulebook(rulebook_type), table_name)
        for name in names:
            yield table_name, resolve_name(name, builtin_names, "row", (REMOVED_ROWS_KEY, table_name))


def install_pack(context: AnyContext, pack: ContentPack, allow_replace: bool) -> None:
    """Apply `pack` to the campaign. Without `allow_replace`, a conflict raises `ImportConflictError`."""
    original_rulebook, existing_overrides = context.rulebook, context.campaign.get_entities(RULE_OVERRIDES)
    canonical_keys = references.index_rule_keys(original_rulebook)
    keys = {canonical_keys.get(normalize_name(key), key): key for key in pack.overrides}
    values = pack.overrides if allow_replace else pack.overrides | pack.unmerged_rows
    try:
        requested = references.resolve_references(
            context.campaign, {key: values[pack_key] for key, pack_key in keys.items()}
        )
        changes = {key: value for key, value in requested.items() if value != get_rule_value(original_rulebook, key)}
        conflicts = [
            " ".join(split_rule_key(key))
            for key in changes
            if key not in pack.replaceable_keys and not _is_provisional(context.campaign, key)
            if key in existing_overrides
            or (changes[key] and get_rule_value(original_rulebook, key) and not _is_overridable(context.campaign, key))
        ]
        if conflicts and not allow_replace:
            raise ImportConflictError(
                f"{sanitize_text(pack.path)} would replace what this campaign has: {format_list(conflicts, 'and')}.",
                "Rename those in the file, or import it with --replace.",
                code="content_conflict",
            )
        if pack.overrides:
            unchanged_count = len(requested) - len(changes)
            unchanged_note = f"; {unchanged_count} already here" if unchanged_count else ""
            file_name = sanitize_text(Path(pack.path).name)
            context.log.add_message(
                f"From {file_name}: {format_count(len(changes), 'change')} to the rules{unchanged_note}."
            )
        apply_overrides(context, changes, pack.needs_dry_run)
    except SchemaError as schema_error:
        line_number = pack.line_numbers.get(keys.get(".".join(map(str, schema_error.path[:2])), ""))
        raise InvalidFileError(pack.path, schema_error, line_number) from None
    except RuleViolation as error:
        raise RuleViolation(f"{sanitize_text(pack.path)}: {error}", code=error.code) from None


def serialize_pack(campaign: AnyCampaignState, sheet: Sheet | None = None) -> dict[str, Any]:
    """Return the overrides of `campaign` as pack data: all of them, or only the rows that `sheet` needs."""
    rulebook_type = campaign.game.rulebook_type
    data: dict[str, Any] = {"kind": "pack", "game": campaign.game.key}
    keys = campaign.get_entities(RULE_OVERRIDES) if sheet is None else references.list_required_rows(campaign, sheet)
    for key in sorted(keys, key=lambda key: (split_rule_key(key)[0] != SETTINGS, key)):
        (table_name, name), value = split_rule_key(key), get_rule_value(campaign.rulebook, key)
        if table_name == SETTINGS:
            data.setdefault(table_name, {})[name] = omit_defaults(
                value, get_editable_fields(rulebook_type, table_name)[name].type
            )
        elif value is not None:
            data.setdefault(table_name, {})[name] = omit_defaults(value, get_table_struct(rulebook_type, table_name))
        elif name in list_entry_names(load_default_rulebook(rulebook_type), table_name):
            data.setdefault(REMOVED_ROWS_KEY, {}).setdefault(table_name, []).append(name)
    return data


def format_pack(campaign: AnyCampaignState) -> str:
    return tomli_w.dumps(serialize_pack(campaign))
