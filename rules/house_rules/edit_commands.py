"""The commands that change a campaign's settings and rows."""

from collections.abc import Mapping, Sequence
from typing import Any

from tableside.rules.content.reference import format_rule_title, format_topic_name
from tableside.rules.content.rulebook import list_table_names
from tableside.rules.content.schema import (
    SETTINGS,
    coerce_rule_value,
    find_row_conflict,
    get_editable_fields,
    get_rule_value,
    is_row_key,
    load_default_rulebook,
    split_rule_key,
)
from tableside.rules.content.type_coercion import SchemaError, format_input_text, normalize_field_name
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.house_rules import renaming
from tableside.rules.house_rules.form_builder import read_row, read_value
from tableside.rules.house_rules.overrides import apply_overrides
from tableside.rules.house_rules.references import index_rule_keys, list_rule_keys
from tableside.rules.text import normalize_name, parse_name

_SELECTOR_FIELDS = {"setting", "table", "row", "name"}


def _ask_selection(context: AnyContext, key: str, heading: str, options: Sequence[Option]) -> str:
    """Prompt for `key` in a separate form, so that values entered for one row never apply to another."""
    form, arguments = context.prompter.open_form("which", heading), context.command.arguments
    selection = form.select_option(key, key.capitalize(), options, required=True)
    if key not in arguments:
        form.submit()
    # A command with only selector arguments opens the value form.
    context.prompter.has_submitted_form |= arguments.keys() <= _SELECTOR_FIELDS
    return selection


def _build_option(key: str) -> Option:
    table_name, name = split_rule_key(key)
    short_name = normalize_field_name(name) if table_name == SETTINGS else f"{table_name} {name}"
    return Option(key, name, normalize_field_name(table_name), short_name)


def _ask_row_key(context: AnyContext, heading: str) -> str:
    options = [_build_option(key) for key in list_rule_keys(context.rulebook) if is_row_key(key)]
    return _ask_selection(context, "row", heading, options)


def _store_override(context: AnyContext, key: str, value: Any) -> None:
    value = coerce_rule_value(context.game.rulebook_type, key, value)
    if not apply_overrides(context, {key: value}):
        context.log.add_message(f"{format_rule_title(key)} is left as it was.")
    elif conflict := find_row_conflict(context.rulebook, key):
        raise SchemaError(split_rule_key(key), conflict, code="field_conflict")


def set_setting(context: AnyContext) -> None:
    rulebook_type = context.game.rulebook_type
    fields = get_editable_fields(rulebook_type, SETTINGS)
    key = _ask_selection(context, "setting", "Change", [_build_option(f"{SETTINGS}.{name}") for name in fields])
    name, prompter = split_rule_key(key)[1], context.prompter
    default_text = format_input_text(get_rule_value(load_default_rulebook(rulebook_type), key))
    if not (prompter.is_interactive or prompter.action.answers or context.command.arguments.keys() - _SELECTOR_FIELDS):
        raise RuleError("Give the value.", prompter.format_usage(), code="missing_value")
    with prompter.open_form("setting", f"{name} (default {default_text or 'none'})") as form:
        value = read_value(form, "value", fields[name].type, get_rule_value(context.rulebook, key), split_rule_key(key))
    _store_override(context, key, value)


def _create_row(context: AnyContext, table_name: str, heading: str, initial_values: Mapping[str, Any]) -> None:
    with context.prompter.open_form("row", heading) as form:
        name = form.read_text("name", "Name", required=True)
        row = read_row(form, table_name, initial_values)
    key = f"{table_name}.{parse_name(name)}"
    key = index_rule_keys(context.rulebook).get(normalize_name(key), key)
    if get_rule_value(context.rulebook, key) is not None:
        raise RuleError(
            f"There is already {format_rule_title(key)}.",
            "Choose another name, or edit that one.",
            code="duplicate_row",
        )
    _store_override(context, key, row)


def add_row(context: AnyContext) -> None:
    table_options = [Option(name, format_topic_name(name)) for name in list_table_names(context.game.rulebook_type)]
    table_name = _ask_selection(context, "table", "Add a row to", table_options)
    _create_row(context, table_name, f"Add to {format_topic_name(table_name)}", {})


def copy_row(context: AnyContext) -> None:
    key = _ask_row_key(context, "Copy")
    heading = f"A copy of {format_rule_title(key)}"
    _create_row(context, split_rule_key(key)[0], heading, get_rule_value(context.rulebook, key))


def edit_row(context: AnyContext) -> None:
    key = _ask_row_key(context, "Edit")
    with context.prompter.open_form("row", format_rule_title(key)) as form:
        row = read_row(form, split_rule_key(key)[0], get_rule_value(context.rulebook, key))
    _store_override(context, key, row)


def rename_row(context: AnyContext) -> None:
    key = _ask_row_key(context, "Rename")
    context.prompter.has_submitted_form &= "name" not in context.command.arguments
    with context.prompter.open_form("row", f"Rename {format_rule_title(key)}") as form:
        name = form.read_text("name", "New name", required=True)
    renaming.rename_row(context, key, parse_name(name))


def strike_row(context: AnyContext) -> None:
    apply_overrides(context, {_ask_row_key(context, "Strike out"): None})


def reset_row(context: AnyContext) -> None:
    if not context.rulebook.ruled:
        raise RuleError("Every setting and row is at its default already.", code="already_default")
    has_row_argument = "row" in context.command.arguments
    keys = list(index_rule_keys(context.rulebook).values()) if has_row_argument else sorted(context.rulebook.ruled)
    key = _ask_selection(context, "row", "Back to the default", [_build_option(key) for key in keys])
    if key not in context.rulebook.ruled:
        raise RuleError(f"{format_rule_title(key)} is at its default already.", code="already_default")
    apply_overrides(context, {key: get_rule_value(load_default_rulebook(context.game.rulebook_type), key)})
