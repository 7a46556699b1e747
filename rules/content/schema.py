"""Types, values and limits of a rulebook's editable settings and rows."""

from collections.abc import Iterator
from typing import Any

from msgspec import inspect as mi

from tableside.rules.content.rulebook import ContentRow, Rulebook, load_rulebook
from tableside.rules.content.type_coercion import (
    SchemaError,
    ValuePath,
    cache,
    coerce_value,
    convert_to_struct,
    find_struct_type,
    get_element_type,
    get_numeric_bounds,
    get_type_info,
    list_member_types,
    strip_metadata,
    to_json_data,
)
from tableside.rules.text import sanitize_text

SETTINGS = "settings"
MAX_TEXT_LENGTH = 2000
MAX_ITEMS = 300
DEFAULT_MAX_MAGNITUDE = 9999
READ_ONLY_FIELDS = ("name", "origin")


@cache
def load_default_rulebook(rulebook_type: type[Rulebook]) -> Rulebook:
    return load_rulebook(rulebook_type, {})


@cache
def get_table_struct(rulebook_type: type[Rulebook], table_name: str) -> mi.StructType:
    """Return the type of the settings, or of the rows of `table_name`."""
    rulebook = get_type_info(rulebook_type)
    assert isinstance(rulebook, mi.StructType)
    type_info = next(field.type for field in rulebook.fields if field.name == table_name)
    struct = strip_metadata(type_info if table_name == SETTINGS else get_element_type(type_info))
    assert isinstance(struct, mi.StructType)
    return struct


def get_editable_fields(rulebook_type: type[Rulebook], table_name: str) -> dict[str, mi.Field]:
    fields = {field.encode_name: field for field in get_table_struct(rulebook_type, table_name).fields}
    return {name: field for name, field in fields.items() if table_name == SETTINGS or name not in READ_ONLY_FIELDS}


def split_rule_key(key: str) -> tuple[str, str]:
    table_name, _, name = key.partition(".")
    return table_name, name


def is_row_key(key: str) -> bool:
    return split_rule_key(key)[0] != SETTINGS


def find_row(rulebook: Rulebook, key: str) -> ContentRow | None:
    """Return the row `key`, or None for a setting or a removed row."""
    table_name, name = split_rule_key(key)
    return None if table_name == SETTINGS else getattr(rulebook, table_name).get(name)


def list_entry_names(rulebook: Rulebook, table_name: str) -> list[str]:
    return list(
        get_editable_fields(type(rulebook), table_name) if table_name == SETTINGS else getattr(rulebook, table_name)
    )


def get_rule_value(rulebook: Rulebook, key: str) -> Any:
    """Return the setting or row `key` as JSON data, or None if the row does not exist."""
    table_name, name = split_rule_key(key)
    if table_name == SETTINGS:
        field = get_editable_fields(type(rulebook), SETTINGS)[name]
        return to_json_data(getattr(getattr(rulebook, SETTINGS), field.name))
    return _encode_editable_fields(row) if (row := find_row(rulebook, key)) else None


def _encode_editable_fields(row: Any) -> dict[str, Any]:
    return {name: value for name, value in to_json_data(row).items() if name not in READ_ONLY_FIELDS}


@cache
def _compute_max_magnitude(rulebook_type: type[Rulebook], table_name: str) -> int:
    rulebook = load_default_rulebook(rulebook_type)
    default_values = _iterate_leaves(
        [get_rule_value(rulebook, f"{table_name}.{name}") for name in list_entry_names(rulebook, table_name)]
    )
    return max(
        DEFAULT_MAX_MAGNITUDE,
        *(int(10 * abs(number)) for number in (0, *default_values) if isinstance(number, int | float)),
    )


def get_number_limits(
    rulebook_type: type[Rulebook], table_name: str, type_info: mi.IntType | mi.FloatType
) -> tuple[Any, Any]:
    """Return the bounds of `type_info`. A missing bound is derived from the table's largest default value."""
    minimum, maximum = get_numeric_bounds(type_info)
    max_magnitude = _compute_max_magnitude(rulebook_type, table_name)
    return (-max_magnitude if minimum is None else minimum, max_magnitude if maximum is None else maximum)


def coerce_rule_value(rulebook_type: type[Rulebook], key: str, value: Any) -> Any:
    """Convert the user input `value` to the JSON data of an override for `key`, or raise `SchemaError`."""
    table_name, name = path = split_rule_key(key)
    struct = get_table_struct(rulebook_type, table_name)
    if table_name == SETTINGS:
        type_info = get_editable_fields(rulebook_type, table_name)[name].type
        return _enforce_limits(rulebook_type, to_json_data(coerce_value(value, type_info, path)), type_info, path)
    if not isinstance(value, dict):
        raise SchemaError(
            path, f'A row is a table of fields, under a line such as [{table_name}."{name}"].', code="wrong_type"
        )
    editable_values = {field: item for field, item in value.items() if field.lower() not in READ_ONLY_FIELDS}
    row = _enforce_limits(rulebook_type, coerce_value(editable_values | {"name": name}, struct, path), struct, path)
    return _encode_editable_fields(convert_to_struct(row, struct.cls, path))


def _enforce_limits(rulebook_type: type[Rulebook], value: Any, type_info: mi.Type, path: ValuePath) -> Any:
    if isinstance(value, str):
        if len(value) > MAX_TEXT_LENGTH:
            raise SchemaError(
                path, f"Text has at most {MAX_TEXT_LENGTH:,} characters. Shorten it.", code="wrong_length"
            )
        return sanitize_text(value)
    if isinstance(value, int | float):
        numeric_types = (
            member for member in list_member_types(type_info) if isinstance(member, mi.IntType | mi.FloatType)
        )
        minimum, maximum = get_number_limits(rulebook_type, str(path[0]), next(numeric_types, mi.IntType()))
        if not minimum <= value <= maximum:
            raise SchemaError(
                path, f"The value must be from {minimum:,} to {maximum:,}, not {value:,}.", code="out_of_range"
            )
    if not isinstance(value, list | dict):
        return value
    if len(value) > MAX_ITEMS:
        raise SchemaError(path, f"Expected at most {MAX_ITEMS} items. Shorten it.", code="wrong_length")
    if isinstance(value, list):
        return [
            _enforce_limits(rulebook_type, item, get_element_type(type_info), (*path, index))
            for index, item in enumerate(value)
        ]
    struct = find_struct_type(type_info, value)
    types = {field.encode_name: field.type for field in struct.fields} if struct else {}
    return {
        _enforce_limits(rulebook_type, key, type_info, path): _enforce_limits(
            rulebook_type, item, types.get(key, get_element_type(type_info)), (*path, key)
        )
        for key, item in value.items()
    }


def _iterate_leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, list | dict):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _iterate_leaves(item)
    else:
        yield value


def iterate_strings(value: Any) -> Iterator[str]:
    """Yield every string in the JSON data `value`, including mapping keys."""
    return (leaf for leaf in _iterate_leaves(value) if isinstance(leaf, str))


def find_row_conflict(rulebook: Rulebook, key: str) -> str:
    """Return `ContentRow.find_conflict` of the row `key`; "" for a setting or a deleted row."""
    return row.find_conflict(rulebook) if (row := find_row(rulebook, key)) else ""
