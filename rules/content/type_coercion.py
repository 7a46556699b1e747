"""Coerce user input to a msgspec type, and report the path of each invalid value."""

import functools
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, cast

import msgspec
from msgspec import inspect as mi

from tableside.rules.content.step_text import split_steps
from tableside.rules.errors import RuleError
from tableside.rules.text import format_list, normalize_name, sanitize_text, suggest_name

type ValuePath = tuple[str | int, ...]

LIST_TYPES = (mi.ListType, mi.VarTupleType, mi.SetType, mi.FrozenSetType)
MAPPING_TYPES = (mi.DictType, mi.FrozenDictType)
_BOOLEAN_BY_TEXT = dict.fromkeys(("yes", "y", "true", "on", "x", "1"), True) | dict.fromkeys(
    ("no", "n", "false", "off", "0"), False
)
# Spreadsheets write 3 as "3.0" or "3,00". "3,000" is ambiguous, so it does not match.
_INTEGER_PATTERN = re.compile(r"([-+]?[0-9]{1,18})(?:[.,]00?)?")
_DECIMAL_PATTERN = re.compile(r"[-+]?[0-9]{0,12}\.?[0-9]{1,12}")
_AMOUNT_FIRST_PATTERN = re.compile(r"^([-+]?[0-9]+) ([^\W\d][^\d=:]*)$")
"""As in "3 mp"."""
_PAIR_PATTERN = re.compile(r"(.*?)\s*=\s*(.*)|(.*?):?\s+([-+−]?[0-9.]+)|(.*):([-+−]?[0-9.]+)")


class SchemaError(RuleError):
    """An invalid value. `path` locates it from the root of its document."""

    def __init__(self, path: ValuePath, reason: str, *, code: str = "invalid_value") -> None:
        path_text = ".".join(str(segment + 1) if isinstance(segment, int) else segment for segment in path)
        super().__init__(f"{path_text}: {reason}" if path_text else reason, code=code)
        self.path, self.reason = path, reason


def cache[FunctionT: Callable[..., Any]](function: FunctionT) -> FunctionT:
    """Apply `functools.cache`, whose type stubs wrongly reject a struct class as unhashable."""
    return cast(FunctionT, functools.cache(function))


@cache
def get_type_info(target_type: Any) -> mi.Type:
    return mi.type_info(target_type)


def strip_metadata(type_info: mi.Type) -> mi.Type:
    return strip_metadata(type_info.type) if isinstance(type_info, mi.Metadata) else type_info


def get_extra(type_info: mi.Type) -> Mapping[str, Any]:
    """Return the `extra` of the `Meta` annotation of `type_info`."""
    return (type_info.extra or {}) if isinstance(type_info, mi.Metadata) else {}


def is_step_list(type_info: mi.Type) -> bool:
    vocabulary = get_extra(type_info).get("vocabulary")
    return vocabulary is not None and vocabulary.syntax == "steps"


def get_description(type_info: mi.Type, key: str = "description") -> str:
    """Return the `description`, or another text `key`, of the `Meta` annotation of `type_info`, or ""."""
    schema = type_info.extra_json_schema if isinstance(type_info, mi.Metadata) else None
    return str((schema or {}).get(key, ""))


def list_member_types(type_info: mi.Type) -> list[mi.Type]:
    """Return the members of a union without None, or else `type_info` alone."""
    type_info = strip_metadata(type_info)
    members = type_info.types if isinstance(type_info, mi.UnionType) else (type_info,)
    return [strip_metadata(member) for member in members if not isinstance(member, mi.NoneType)]


def is_optional(type_info: mi.Type) -> bool:
    type_info = strip_metadata(type_info)
    return isinstance(type_info, mi.UnionType) and type_info.includes_none


def to_json_data(value: Any) -> Any:
    """Round-trip `value` through JSON, so that it equals the same value read from a campaign file."""
    return msgspec.json.decode(msgspec.json.encode(value))


def get_field_default(field: mi.Field) -> Any:
    """Return the default of `field` as JSON data, or None if the field is required."""
    if field.default_factory is not msgspec.NODEFAULT:
        return to_json_data(field.default_factory())
    return None if field.required else to_json_data(field.default)


def get_tag_entry(struct: mi.StructType) -> dict[str, Any]:
    return {struct.tag_field: struct.tag} if struct.tag_field else {}


def find_struct_type(type_info: mi.Type, value: Any) -> mi.StructType | None:
    """Return the struct member of `type_info` whose tag matches the coerced `value`, or None."""
    structs = [member for member in list_member_types(type_info) if isinstance(member, mi.StructType)]
    matching_structs = (
        struct for struct in structs if isinstance(value, dict) and get_tag_entry(struct).items() <= value.items()
    )
    return next(matching_structs, None)


def get_element_type(type_info: mi.Type) -> mi.Type:
    """Return the item type of a list, or the value type of a mapping."""
    for member in list_member_types(type_info):
        if isinstance(member, LIST_TYPES):
            return member.item_type
        if isinstance(member, MAPPING_TYPES):
            return member.value_type
    return mi.AnyType()


def omit_defaults(value: Any, type_info: mi.Type) -> Any:
    """Return `value` without its default-valued fields. None becomes "", because TOML has no null."""
    if struct := find_struct_type(type_info, value):
        return get_tag_entry(struct) | {
            field.encode_name: omit_defaults(value[field.encode_name], field.type)
            for field in struct.fields
            if value.get(field.encode_name, get_field_default(field)) != get_field_default(field)
        }
    if isinstance(value, dict):
        return {key: omit_defaults(item, get_element_type(type_info)) for key, item in value.items()}
    if isinstance(value, list):
        return [omit_defaults(item, get_element_type(type_info)) for item in value]
    return "" if value is None else value


def format_input_text(value: Any) -> str:
    """Format `value` as one line that `coerce_value` parses: "3, 4, 6", "dt = -2, at = 1", or JSON if nested."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, list | dict):
        return "" if value is None else str(value)
    parts = [*value, *value.values()] if isinstance(value, dict) else value
    if any(isinstance(part, list | dict) or re.search(r"[,;=]|^[\[{]|^$", format_input_text(part)) for part in parts):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, dict):
        return ", ".join(f"{key} = {format_input_text(item)}" for key, item in value.items())
    return ", ".join(map(format_input_text, value))


def normalize_field_name(name: str) -> str:
    """Normalize `name` for comparison, treating "_" and "-" as spaces."""
    return normalize_name(name.replace("_", " ").replace("-", " "))


def resolve_name(input_name: str, names: Iterable[str], noun: str, path: ValuePath) -> str:
    """Return the item of `names` that matches `input_name`, ignoring case, or raise `SchemaError`."""
    valid_names = list(names)
    if input_name in valid_names:
        return input_name
    for name in valid_names:
        if normalize_field_name(name) == normalize_field_name(input_name):
            return name
    raise SchemaError(
        path,
        f"There is no {noun} “{input_name[:80]}”. {suggest_name(input_name[:80], valid_names)}",
        code="unknown_name",
    )


def coerce_value(value: Any, type_info: mi.Type, path: ValuePath = ()) -> Any:
    """Convert `value` to JSON data of type `type_info`. Strings such as "3", "yes" and "a, b" are parsed."""
    if is_optional(type_info) and value in (None, ""):
        return None
    if isinstance(value, str) and is_step_list(type_info) and not value.lstrip().startswith("["):
        value = split_steps(value)
    members = list_member_types(type_info)
    if len(members) == 1:
        return _coerce_to_member(value, members[0], path)
    structs = [member for member in members if isinstance(member, mi.StructType) and member.tag_field]
    if structs and isinstance(value, dict):
        tag_field = structs[0].tag_field or ""
        structs_by_tag = {str(member.tag): member for member in structs}
        tag = resolve_name(str(value.get(tag_field, "")), structs_by_tag, tag_field, path)
        return _coerce_struct(value, structs_by_tag[tag], path)
    errors = []
    for member in sorted(members, key=lambda member: isinstance(member, mi.StrType)):
        try:
            return _coerce_to_member(value, member, path)
        except SchemaError as error:
            errors.append(error)
    raise errors[0]


def _coerce_to_member(value: Any, type_info: mi.Type, path: ValuePath) -> Any:
    if isinstance(type_info, mi.BoolType):
        if (boolean := _BOOLEAN_BY_TEXT.get(normalize_name(format_input_text(value)))) is None:
            raise _build_type_error("yes or no", value, path)
        return boolean
    if isinstance(type_info, mi.IntType | mi.FloatType):
        return _coerce_number(value, type_info, path)
    if isinstance(type_info, mi.StrType):
        if not isinstance(value, str | int) or isinstance(value, bool):
            raise _build_type_error("text", value, path)
        return _require_length(str(value).strip(), type_info, "characters", path)
    if isinstance(type_info, mi.LiteralType):
        input_name = normalize_field_name(_INTEGER_PATTERN.sub(r"\1", format_input_text(value)))
        for literal in type_info.values:
            if normalize_field_name(format_input_text(literal)) == input_name:
                return literal
        raise _build_type_error(
            format_list(format_input_text(item) or "nothing" for item in type_info.values), value, path
        )
    if isinstance(type_info, (*LIST_TYPES, mi.TupleType)):
        return _coerce_list(_parse_collection(value, list, path), type_info, path)
    if isinstance(type_info, MAPPING_TYPES):
        pairs = _require_length(_parse_collection(value, dict, path), type_info, "entries", path).items()
        return {
            str(coerce_value(key, type_info.key_type, path)): coerce_value(item, type_info.value_type, (*path, key))
            for key, item in pairs
        }
    if isinstance(type_info, mi.StructType) and not (type_info.array_like and isinstance(value, list)):
        return _coerce_struct(_parse_collection(value, dict, path), type_info, path)
    return value


def _build_type_error(expected: str, value: Any, path: ValuePath) -> SchemaError:
    actual = "a list" if isinstance(value, list) else f"“{sanitize_text(format_input_text(value)[:40])}”"
    actual = "a table" if isinstance(value, dict) else actual
    return SchemaError(path, f"Expected {expected}, not {actual}.", code="wrong_type")


def get_numeric_bounds(type_info: mi.IntType | mi.FloatType) -> tuple[Any, Any]:
    """Return the inclusive minimum and maximum of `type_info`. Each is None if unbounded."""
    step = int(isinstance(type_info, mi.IntType))
    return (
        type_info.ge if type_info.gt is None else type_info.gt + step,
        type_info.le if type_info.lt is None else type_info.lt - step,
    )


def _coerce_number(value: Any, type_info: mi.IntType | mi.FloatType, path: ValuePath) -> float:
    text = format_input_text(value).strip().replace("−", "-")
    number: float
    if integer_match := _INTEGER_PATTERN.fullmatch(text):
        number = int(integer_match[1])
    elif isinstance(type_info, mi.FloatType) and isinstance(value, float) and math.isfinite(value):
        number = value  # `text` may have an exponent, which `_DECIMAL_PATTERN` rejects
    elif isinstance(type_info, mi.FloatType) and _DECIMAL_PATTERN.fullmatch(text):
        number = float(text)
    else:
        expected = "a whole number" if isinstance(type_info, mi.IntType) else "a number"
        raise _build_type_error(f"{expected} in plain digits", value, path)
    minimum, maximum = get_numeric_bounds(type_info)
    if minimum is not None and number < minimum:
        raise SchemaError(path, f"The value must be at least {minimum:,}, not {number:,}.", code="out_of_range")
    if maximum is not None and number > maximum:
        raise SchemaError(path, f"The value must be at most {maximum:,}, not {number:,}.", code="out_of_range")
    return number


def _require_length(value: Any, type_info: Any, unit: str, path: ValuePath) -> Any:
    if len(value) < (type_info.min_length or 0):
        raise SchemaError(
            path, f"Expected {type_info.min_length} or more {unit}, not {len(value)}.", code="wrong_length"
        )
    if type_info.max_length is not None and len(value) > type_info.max_length:
        raise SchemaError(path, f"Expected at most {type_info.max_length:,} {unit}. Shorten it.", code="wrong_length")
    return value


def _parse_collection(value: Any, collection_type: type, path: ValuePath) -> Any:
    """Return `value` as `collection_type` (list or dict), parsing it if it is a string."""
    value = sanitize_text(value) if isinstance(value, str) else value
    if isinstance(value, str) and value.lstrip().startswith("[" if collection_type is list else "{"):
        try:
            value = msgspec.json.decode(value)
        except ValueError, RecursionError:
            raise _build_type_error("well-formed JSON", value, path) from None
    elif isinstance(value, str):
        parts = [part.strip() for part in re.split("[,;]", value) if part.strip()]
        pairs = [_PAIR_PATTERN.fullmatch(_AMOUNT_FIRST_PATTERN.sub(r"\2 = \1", part)) for part in parts]
        if collection_type is list:
            return parts
        if all(pairs):
            parsed_pairs = [[text for text in pair.groups() if text is not None] for pair in pairs if pair]
            return dict(_require_unique_keys(parsed_pairs, path))
    if not isinstance(value, collection_type):
        raise _build_type_error("a list" if collection_type is list else "pairs such as “name = 1”", value, path)
    return value


def _require_unique_keys(pairs: Iterable[Any], path: ValuePath) -> Iterable[Any]:
    seen_keys = set()
    for key, value in pairs:
        if normalize_field_name(key) in seen_keys:
            raise SchemaError(path, f"“{key}” is given twice. Remove one.", code="duplicate_key")
        seen_keys.add(normalize_field_name(key))
        yield key, value


def _coerce_list(items: list[Any], type_info: Any, path: ValuePath) -> list[Any]:
    if not isinstance(type_info, mi.TupleType):
        item_types = [type_info.item_type] * len(_require_length(items, type_info, "items", path))
    elif len(item_types := list(type_info.item_types)) != len(items):
        raise SchemaError(path, f"Expected exactly {len(item_types)} items, not {len(items)}.", code="wrong_length")
    return [coerce_value(item, item_types[index], (*path, index)) for index, item in enumerate(items)]


def _coerce_struct(input_values: Mapping[str, Any], type_info: mi.StructType, path: ValuePath) -> Any:
    fields = {field.encode_name: field for field in type_info.fields}
    values = get_tag_entry(type_info)
    for input_name, value in _require_unique_keys(input_values.items(), path):
        if input_name != type_info.tag_field:
            name = resolve_name(input_name, fields, "field", path)
            values[name] = coerce_value(value, fields[name].type, (*path, name))
    if missing_names := [name for name, field in fields.items() if field.required and name not in values]:
        raise SchemaError(
            path, f"It lacks {format_list(missing_names, 'and')}. Add what is missing.", code="missing_field"
        )
    if type_info.array_like:
        return [
            *get_tag_entry(type_info).values(),
            *(values.get(name, get_field_default(field)) for name, field in fields.items()),
        ]
    return values


def convert_to_struct(data: Any, target_type: Any, path: ValuePath = ()) -> Any:
    """Convert `data` to `target_type`, running the struct's own validation."""
    try:
        return msgspec.convert(data, target_type, str_keys=True)
    except msgspec.ValidationError as error:
        reason, _, location = str(error).partition(" - at `$")
        segments = [segment for segment in re.split(r"[.`]", location) if segment]
        raise SchemaError((*path, *segments), f"{reason.rstrip('.')}.") from None
