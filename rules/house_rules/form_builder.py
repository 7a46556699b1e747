"""Generate the form fields for a setting or row from its type."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from typing import Any

from msgspec import inspect as mi

from tableside.rules.content.prerequisites import list_power_tables
from tableside.rules.content.schema import MAX_ITEMS, READ_ONLY_FIELDS, get_number_limits, get_table_struct
from tableside.rules.content.step_text import split_steps
from tableside.rules.content.type_coercion import (
    LIST_TYPES,
    MAPPING_TYPES,
    SchemaError,
    coerce_value,
    find_struct_type,
    format_input_text,
    get_description,
    get_element_type,
    get_field_default,
    get_tag_entry,
    is_optional,
    is_step_list,
    list_member_types,
)
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.house_rules.references import MAPPING_KEYS, FieldPath, list_completions
from tableside.rules.serialization import replace

_MAX_INLINE_ENTRIES = 5
_BASIC_POWER_FIELDS = ("steps", "requires", "note")


def read_row(form: Form, table_name: str, current_value: Mapping[str, Any]) -> dict[str, Any]:
    struct: Any = get_table_struct(form.campaign.game.rulebook_type, table_name)
    is_power = table_name in list_power_tables(form.campaign.game.rulebook_type)
    basic_names = {*_BASIC_POWER_FIELDS, *struct.cls.kind_fields, *struct.cls.basic_fields} if is_power else None
    return _read_struct_fields(form, struct, current_value, (table_name,), basic_names=basic_names)


def _read_struct_fields(
    form: Form,
    struct: mi.StructType,
    current_value: Mapping[str, Any],
    field_path: FieldPath,
    prefix: str = "",
    basic_names: Set[str] | None = None,
) -> dict[str, Any]:
    """Read the fields of `struct` from `form`. Required and non-default fields come first, and "note" last.

    With `basic_names`, the other unused fields follow a switch, and are hidden while it is off.
    """
    fields = {field.encode_name: field for field in struct.fields if prefix or field.name not in READ_ONLY_FIELDS}
    values = {name: current_value.get(name, get_field_default(field)) for name, field in fields.items()}

    def is_unused(name: str) -> bool:
        return not fields[name].required and values[name] == get_field_default(fields[name])

    def read_field(name: str) -> None:
        field, field_index = fields[name], len(form.fields)
        values[name] = read_value(form, prefix + name.lower(), field.type, values[name], (*field_path, name))
        if len(form.fields) > field_index and (description := get_description(field.type)):
            form.fields[field_index] = replace(form.fields[field_index], help=description)

    names = sorted(fields, key=lambda name: (name == "note", is_unused(name)))
    rare_names = [name for name in names if basic_names and is_unused(name) and fields[name].name not in basic_names]
    for name in names:
        if name not in rare_names:
            read_field(name)
    shows_all = bool(rare_names) and form.read_flag("more", "More fields")
    if rare_names:
        form.fields[-1] = replace(form.fields[-1], help=f"Shows {len(rare_names)} fields that few powers need.")
    for name in rare_names:
        start_index = len(form.fields)
        read_field(name)
        if not shows_all and is_unused(name) and not any(field.error_message for field in form.fields[start_index:]):
            del form.fields[start_index:]
    return values


def read_value(form: Form, key: str, type_info: mi.Type, current_value: Any, field_path: FieldPath) -> Any:
    """Read one value of `type_info` from `form`, adding as many fields as the type requires."""
    label = get_description(type_info, "title") or key.replace("_", " ").replace("-", " ").capitalize()
    members = list_member_types(type_info)
    if _is_struct_type(type_info):
        return _read_struct(form, key, label, type_info, current_value, field_path)
    if is_step_list(type_info) and key not in form.prompter.command.arguments:
        return _read_steps(form, key, label, type_info, current_value or [], field_path)
    single_type = members[0] if len(members) == 1 and not is_optional(type_info) else None
    if isinstance(single_type, LIST_TYPES) and _is_struct_type(single_type.item_type):
        return _read_struct_list(form, key, label, single_type.item_type, current_value or [], field_path)
    if isinstance(single_type, mi.BoolType):
        return form.read_flag(key, label, bool(current_value))
    if isinstance(single_type, mi.LiteralType):
        options = [
            Option(format_input_text(literal), format_input_text(literal) or "none") for literal in single_type.values
        ]
        return coerce_value(form.select_option(key, label, options, format_input_text(current_value)), type_info)
    if isinstance(single_type, mi.IntType):
        return form.read_number(
            key,
            label,
            *get_number_limits(form.campaign.game.rulebook_type, field_path[0], single_type),
            current_value,
            allows_dice=False,
        )
    if not isinstance(single_type, MAPPING_TYPES):
        return _read_text_value(form, key, label, type_info, current_value, list_completions(form.campaign, field_path))
    has_numeric_values = isinstance(list_member_types(get_element_type(single_type))[0], mi.IntType | mi.FloatType)
    completions = list_completions(form.campaign, (*field_path, MAPPING_KEYS)) if has_numeric_values else []
    hints = [f"{completion} = 1" for completion in completions]
    if len(current_value or ()) <= _MAX_INLINE_ENTRIES or key in form.prompter.command.arguments:
        return _read_text_value(form, key, label, type_info, current_value, hints)
    entries = _read_mapping_entries(form, key, label, get_element_type(single_type), current_value)
    unbounded_type = mi.DictType(single_type.key_type, single_type.value_type)
    return entries | _read_text_value(form, f"{key}-add", f"More {label.lower()}", unbounded_type, {}, hints)


def _read_steps(
    form: Form, key: str, label: str, type_info: mi.Type, current_steps: list[str], field_path: FieldPath
) -> list[str]:
    """Read one step from each field. A blank field deletes its step, and the last field is always blank."""
    prompter, hints, steps = form.prompter, list_completions(form.campaign, field_path), list[str]()
    inputs = {**prompter.command.arguments, **prompter.action.answers}
    pattern = rf"(?:{re.escape(form.key)}\.)?{re.escape(key)}-([0-9]{{1,2}})"
    numbers = [int(found[1]) for name, text in inputs.items() if text and (found := re.fullmatch(pattern, name))]
    for index in range(max([len(current_steps), *numbers]) + 1):
        default = current_steps[index] if index < len(current_steps) else ""
        text = form.read_text(f"{key}-{index + 1}", f"{label.removesuffix('s')} {index + 1}", default, hints=hints)
        form.fields[-1] = replace(form.fields[-1], help=get_description(type_info))
        steps += [text] if text and text == default else split_steps(text)
    return steps


def _read_mapping_entries(form: Form, key: str, label: str, type_info: mi.Type, current_value: dict[str, Any]) -> Any:
    """Read a long mapping as a key selector and one visible value field. A blank value deletes its entry."""
    visible_item = form.select_option(
        f"{key}-shown", label, [Option(name, name, format_input_text(current_value[name])) for name in current_value]
    )
    entries: dict[str, Any] = {}
    used_slugs = {"add", "shown"}
    for index, name in enumerate(current_value):
        slug = re.sub("[^a-z0-9]+", "-", name.lower())
        slug = f"{slug}-{index}" if slug in used_slugs else slug
        used_slugs.add(slug)
        with _set_field_visibility(form, name == visible_item):
            value = _read_text_value(
                form, f"{key}-{slug}", "=", mi.UnionType((type_info, mi.NoneType())), current_value[name]
            )
        entries |= {} if value is None else {name: value}
    return entries


@contextmanager
def _set_field_visibility(form: Form, is_visible: bool) -> Iterator[None]:
    """Hide the fields added in the block unless `is_visible` or invalid. Hidden fields keep their input."""
    start_index = len(form.fields)
    yield
    if not is_visible and not any(field.error_message for field in form.fields[start_index:]):
        del form.fields[start_index:]


def _read_text_value(
    form: Form, key: str, label: str, type_info: mi.Type, current_value: Any, hints: Sequence[str] = ()
) -> Any:
    text = form.read_text(
        key, label, format_input_text(current_value), current_value is None and not is_optional(type_info), hints
    )
    try:
        return current_value if text == format_input_text(current_value) else coerce_value(text, type_info)
    except SchemaError as error:
        form.fields[-1] = replace(form.fields[-1], error_message=f"{key}: {error.reason}")
        return current_value


def _is_struct_type(type_info: mi.Type) -> bool:
    return all(isinstance(member, mi.StructType) and not member.array_like for member in list_member_types(type_info))


def _read_struct(
    form: Form, key: str, label: str, type_info: mi.Type, current_value: Any, field_path: FieldPath
) -> Any:
    structs_by_tag = {
        str(member.tag or "given"): member
        for member in list_member_types(type_info)
        if isinstance(member, mi.StructType)
    }
    current_struct, struct = (find_struct_type(type_info, current_value), next(iter(structs_by_tag.values())))
    if len(structs_by_tag) > 1 or is_optional(type_info):
        default_tag = next((name for name, member in structs_by_tag.items() if member is current_struct), None)
        tags = ["none", *structs_by_tag] if is_optional(type_info) else list(structs_by_tag)
        selected_tag = form.select_option(key, label, tags, default_tag)
        if selected_tag not in structs_by_tag:
            return None
        struct = structs_by_tag[selected_tag]
    return get_tag_entry(struct) | _read_struct_fields(
        form, struct, current_value if struct is current_struct else {}, field_path, f"{key}-"
    )


def _read_struct_list(
    form: Form, key: str, label: str, type_info: mi.Type, current_value: list[Any], field_path: FieldPath
) -> Any:
    """Read a list of structs. One item is visible at a time, so that a long list fits the screen."""
    item_count = form.read_number(key, f"{label} (how many)", 0, MAX_ITEMS, len(current_value), allows_dice=False)
    item_numbers = [str(number) for number in range(1, item_count + 1)]
    visible_item = form.select_option(f"{key}-shown", "Showing", item_numbers) if item_count > 1 else "1"
    items = []
    for index, number in enumerate(item_numbers):
        with _set_field_visibility(form, number == visible_item):
            current_item = current_value[index] if index < len(current_value) else None
            items.append(read_value(form, f"{key}-{number}", type_info, current_item, field_path))
    return items
