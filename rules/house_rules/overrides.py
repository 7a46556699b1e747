"""Apply changes to a campaign's rulebook: validate, store and log them, then revalidate the sheets."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import chain
from typing import Any

import msgspec

from tableside.rules.content.reference import format_rule_title
from tableside.rules.content.rulebook import list_table_names
from tableside.rules.content.schema import (
    SETTINGS,
    find_row,
    find_row_conflict,
    get_rule_value,
    is_row_key,
    list_entry_names,
    load_default_rulebook,
    split_rule_key,
)
from tableside.rules.content.type_coercion import SchemaError, format_input_text, resolve_name
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext, CommandContext
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import RULE_OVERRIDES, EntityChange, RuleOverride
from tableside.rules.errors import RuleError
from tableside.rules.house_rules import power_validation, references
from tableside.rules.house_rules.dry_run import convert_rule_failures, dry_run_overrides
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Problem, Sheet
from tableside.rules.sheet.validation import validate_sheet
from tableside.rules.text import format_list, normalize_name, suggest_name
from tableside.rules.views.secret_rows import find_secret_keys

MAX_OVERRIDES = 5000
MAX_CONTENT_BYTES = 15_000_000
"""The size of all overrides as JSON. It keeps an exported pack, and the log entry that replaces every row, within
the limits of their importers.
"""
_MAX_LOGGED_ITEMS = 20


def apply_overrides(context: AnyContext, changes: Mapping[str, Any], needs_dry_run: bool = True) -> bool:
    """Store the coerced values in `changes`, by rule key, and return whether anything changed.

    A value of None removes a row.
    """
    before = context.campaign.with_changes((), context.campaign.version)
    changes = references.resolve_references(before, changes)
    changes = {key: value for key, value in changes.items() if value != get_rule_value(context.rulebook, key)}
    if not changes:
        return False
    with convert_rule_failures(list(changes)):
        after = build_overridden_state(before, changes)
        _require_unused(before, after, [key for key in changes if changes[key] is None and is_row_key(key)])
        power_validation.require_valid_steps(before, after, changes)
        if normalized_rows := dict(_normalize_sheet_rows(after, changes)):
            changes |= normalized_rows
            after = build_overridden_state(before, changes)
        # Previews run on every keystroke, so they skip the dry run.
        if needs_dry_run and type(context) is CommandContext:
            dry_run_overrides(after, changes)
    context.campaign.put_entities(RULE_OVERRIDES, {key: after.get_entity(RULE_OVERRIDES, key) for key in changes})
    secret_keys = find_secret_keys(before) & changes.keys()
    for key in list(changes)[:_MAX_LOGGED_ITEMS]:
        # Changes to character, NPC and secret rows are visible only to the GM.
        npc_sheet = references.build_row_sheet(after, key) or references.build_row_sheet(before, key)
        audience = () if npc_sheet or key in secret_keys else None
        context.log.add_text(_format_change(before, after, key), audience, "table")
    if len(changes) > _MAX_LOGGED_ITEMS:
        context.log.add_message(f"The Rules screen shows the other {len(changes) - _MAX_LOGGED_ITEMS:,}.")
    with context.log.restrict_audience(() if secret_keys else None):
        power_validation.report_unknown_labels(context, before, changes)
        _report_unknown_references(context, before, changes)
        power_validation.require_valid_prerequisites(context, before, changes)
    _report_conflicts(context, changes)
    _revalidate_sheets(context, before)
    return True


def store_renamed_rows(context: AnyContext, before: AnyCampaignState, changes: Mapping[str, Any]) -> None:
    """Store the `changes` of a rename. The entities of `context.campaign` already have the new name."""
    with convert_rule_failures(list(changes)):
        after = build_overridden_state(context.campaign, changes)
        power_validation.require_valid_steps(before, after, changes)
        if type(context) is CommandContext:
            dry_run_overrides(after, changes)
    context.campaign.put_entities(RULE_OVERRIDES, {key: after.get_entity(RULE_OVERRIDES, key) for key in changes})


def mark_rows_secret(context: AnyContext, keys: Iterable[str]) -> None:
    stored = context.campaign.get_entities(RULE_OVERRIDES)
    if marked := {key: replace(stored[key], is_secret=True) for key in keys if key in stored}:
        context.campaign.put_entities(RULE_OVERRIDES, marked)


def build_overridden_state(campaign: AnyCampaignState, changes: Mapping[str, Any]) -> AnyCampaignState:
    """Return `campaign` with `changes` applied. A value that equals the default deletes its override."""
    default_rulebook = load_default_rulebook(campaign.game.rulebook_type)
    stored = campaign.get_entities(RULE_OVERRIDES)
    overrides = {
        key: None
        if value == get_rule_value(default_rulebook, key)
        else RuleOverride(value, key in stored and stored[key].is_secret)
        for key, value in changes.items()
    }
    if len(stored.keys() | overrides.keys()) > MAX_OVERRIDES and any(overrides.values()):
        raise RuleError(
            f"A campaign has at most {MAX_OVERRIDES:,} rules of its own.", "Delete some.", code="too_many_overrides"
        )
    try:
        entity_changes = [EntityChange(RULE_OVERRIDES.name, key, None, override) for key, override in overrides.items()]
        after = campaign.with_changes(entity_changes, campaign.version)
    except RuleError as error:  # raised by validation across several settings
        raise SchemaError(split_rule_key(next(iter(changes))) if len(changes) == 1 else (), str(error)) from None
    if (size := _measure_content_bytes(after)) > MAX_CONTENT_BYTES and size > _measure_content_bytes(campaign):
        raise RuleError(
            f"A campaign's own rules take at most {MAX_CONTENT_BYTES // 1_000_000} MB.",
            "Delete rows, or shorten their notes.",
            code="content_too_large",
        )
    return after


def _measure_content_bytes(campaign: AnyCampaignState) -> int:
    return len(msgspec.json.encode(dict(campaign.get_entities(RULE_OVERRIDES))))


def _normalize_sheet_rows(campaign: AnyCampaignState, changes: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the changed character rows whose trait names or choices needed their canonical spelling."""
    for key, row in changes.items():
        if (sheet := references.build_row_sheet(campaign, key)) is None:
            continue
        traits = validate_sheet(campaign.builder, sheet).traits
        default_rulebook = load_default_rulebook(campaign.game.rulebook_type)
        default_rows = getattr(default_rulebook, split_rule_key(key)[0]).values()
        valid_names = [*traits, *chain.from_iterable(map(references.list_sheet_terms, default_rows))]
        ratings, choices = {}, {}
        for input_name, rating in row["ratings"].items():
            path = (*split_rule_key(key), "ratings")
            name = resolve_name(input_name, valid_names, "trait", path)
            if name in traits and rating < min(0, traits[name].minimum):
                raise SchemaError(
                    (*path, name),
                    f"The value must be at least {traits[name].minimum}, not {rating}.",
                    code="out_of_range",
                )
            ratings[name] = rating
        for input_name, choice in row["choices"].items():
            name = resolve_name(input_name, valid_names, "trait", path := (*split_rule_key(key), "choices"))
            options = traits[name].options if name in traits else ()
            choices[name] = resolve_name(choice, options, name, path) if options else choice
        if (ratings, choices) != (row["ratings"], row["choices"]):
            yield key, row | {"ratings": ratings, "choices": choices}


def _require_unused(before: AnyCampaignState, after: AnyCampaignState, removed_keys: list[str]) -> None:
    if not removed_keys:
        return
    rulebook_type, keys = before.game.rulebook_type, references.list_rule_keys(after.rulebook)
    for table_name, name in map(split_rule_key, removed_keys):
        if not list_entry_names(after.rulebook, table_name) and list_entry_names(
            load_default_rulebook(rulebook_type), table_name
        ):
            raise SchemaError((table_name, name), "It is the last of its table. Add another first.", code="last_row")
    # A step or prerequisite parses differently once its row is gone, so an unchanged row is read as it was.
    references_by_user = {
        format_rule_title(key): references.find_referenced_rows(
            before if find_row(before.rulebook, key) == find_row(after.rulebook, key) and is_row_key(key) else after,
            key,
        )
        for key in keys
    }
    sheets = [
        *references.iterate_sheets(after),
        *((format_rule_title(key), sheet) for key in keys if (sheet := references.build_row_sheet(before, key))),
    ]
    for key in removed_keys:
        table_name, name = split_rule_key(key)
        users = [user for user, rows in references_by_user.items() if key in rows]
        has_duplicate_name = any(
            name in getattr(after.rulebook, other_table) for other_table in list_table_names(rulebook_type)
        )
        if references.build_row_sheet(before, key) is None:
            users += [
                owner_name
                for owner_name, sheet in sheets
                if references.find_mentions(references.list_sheet_terms(sheet), name)
                # If another table has a row of this name, only validation shows which one the sheet uses.
                and (
                    not has_duplicate_name
                    or _get_sheet_errors(after, sheet).keys() - _get_sheet_errors(before, sheet).keys()
                )
            ]
            if not has_duplicate_name or table_name == "conditions":
                users += [
                    user_name
                    for user_name, terms in references.iterate_state_terms(after)
                    if references.find_mentions(terms, name)
                ]
        if users:
            user_names = format_list(dict.fromkeys(users), "and", 6)
            raise SchemaError(
                (table_name, name), f"It is in use by {user_names}. Take it from them first.", code="row_in_use"
            )


def _report_unknown_references(context: AnyContext, before: AnyCampaignState, keys: Iterable[str]) -> None:
    """Reject or log each unknown name that the change to `keys` introduces."""
    rulebook_type, unknown = (context.game.rulebook_type, references.find_unknown_references(context.campaign, keys))
    existing = set(references.find_unknown_references(before, {key for key, _, _ in unknown}))
    introduced = [reference for reference in dict.fromkeys(unknown) if reference not in existing]
    introduced.sort(key=lambda reference: references.get_vocabulary(rulebook_type, reference[1]).on_unknown == "warn")
    for key, field_path, name in introduced[:_MAX_LOGGED_ITEMS]:
        valid_values = references.list_valid_values(context.campaign, field_path)
        field = split_rule_key(key)[1] if field_path[0] == SETTINGS else field_path[1]
        message = f"{format_rule_title(key)}: “{name[:80]}” is not a known value for {field}."
        close_matches = get_close_matches(
            normalize_name(name[:80]), [*map(normalize_name, valid_values)], n=1, cutoff=0.8
        )
        if close_matches or references.get_vocabulary(rulebook_type, field_path).on_unknown != "warn":
            context.require_rule(False, f"{message} {suggest_name(name[:80], valid_values)}", code="unknown_reference")
        else:
            context.log.add_message(
                f"{message} No rule reads it. The known values are {format_list(valid_values, 'and')}."
            )
    if len(introduced) > _MAX_LOGGED_ITEMS:
        context.log.add_message(f"{len(introduced) - _MAX_LOGGED_ITEMS:,} more values are unknown.")


def _report_conflicts(context: AnyContext, keys: Iterable[str]) -> None:
    """Log each field that cannot take effect. `rule` rejects these, but older packs must import."""
    conflicts = [(key, text) for key in keys if (text := find_row_conflict(context.rulebook, key))]
    for key, text in conflicts[:_MAX_LOGGED_ITEMS]:
        context.log.add_text(f"{format_rule_title(key)}: {text}", ())


def _format_change(before: AnyCampaignState, after: AnyCampaignState, key: str) -> str:
    old_value, new_value = get_rule_value(before.rulebook, key), get_rule_value(after.rulebook, key)
    if not is_row_key(key):
        summary = f"{format_input_text(old_value) or 'none'} → {format_input_text(new_value) or 'none'}"
    elif old_value is None or new_value is None:
        summary = "added" if old_value is None else "struck out" if after.get_entity(RULE_OVERRIDES, key) else "deleted"
    else:
        summary = "; ".join(
            f"{field} {_format_difference(old_value[field], new_value[field])} "
            f"→ {_format_difference(new_value[field], old_value[field])}"
            for field in new_value
            if old_value[field] != new_value[field]
        )
    if after.get_entity(RULE_OVERRIDES, key) is None and (new_value is not None or not is_row_key(key)):
        return f"Back to the default: {format_rule_title(key)}, {'restored' if old_value is None else summary}."
    return f"House rule: {format_rule_title(key)}, {summary}."


def _format_difference(value: Any, other_value: Any) -> str:
    if isinstance(value, dict) and isinstance(other_value, dict):
        value = {key: item for key, item in value.items() if other_value.get(key) != item}
    text = format_input_text(value) or "none"
    return text if len(text) <= 80 else f"{text[:79]}…"


def _get_sheet_errors(campaign: AnyCampaignState, sheet: Sheet) -> dict[str, Problem]:
    return {problem.id: problem for problem in validate_sheet(campaign.builder, sheet).errors}


def _revalidate_sheets(context: AnyContext, before: AnyCampaignState) -> None:
    for character in context.campaign.list_characters():
        sheet = context.campaign.get_sheet(character)
        old_errors, new_errors = _get_sheet_errors(before, sheet), _get_sheet_errors(context.campaign, sheet)
        messages = [
            problem.message
            for problem in new_errors.values()
            if problem.id not in old_errors or problem.excess > old_errors[problem.id].excess
        ]
        if messages:
            detail = redact_text(character, f": {' '.join(messages[:3])}", ".")
            context.log.add_message(character, "'s sheet is now illegal, and is left as it is", detail)
        elif old_errors and not new_errors:
            context.log.add_message(character, "'s sheet is legal again.")
