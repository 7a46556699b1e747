"""Rename a row, and every reference to it in the rulebook and in the campaign's entities."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import Any

import msgspec

from tableside.rules.content.prerequisites import (
    Alternative,
    format_prerequisite,
    index_prerequisites,
    list_power_tables,
)
from tableside.rules.content.reference import format_rule_title
from tableside.rules.content.rulebook import OPEN_SET, ConditionRow, StepRow, list_table_names
from tableside.rules.content.schema import find_row, get_rule_value, load_default_rulebook, split_rule_key
from tableside.rules.content.step_text import find_note_index
from tableside.rules.content.type_coercion import ValuePath, to_json_data
from tableside.rules.engine import entities
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import Belongings, Effect, EncounterMember
from tableside.rules.errors import RuleError
from tableside.rules.house_rules import overrides, references
from tableside.rules.house_rules.dry_run import convert_rule_failures
from tableside.rules.house_rules.references import FieldPath
from tableside.rules.house_rules.step_references import list_step_labels, list_step_traits
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet
from tableside.rules.sheet.validation import validate_sheet
from tableside.rules.text import normalize_name
from tableside.rules.views.secret_rows import find_secret_keys

_ITEM_TABLES = ("weapons", "armor", "gear", "shields", "arrows", "artifacts", "consumables")
_WEAPON_STATE_FIELDS = ("wielding", "unloaded", "ready")
"""The stored state fields that name weapons. They decide which row is meant if two tables share a name."""


def _replace_word(text: str, old_name: str, new_name: str) -> str:
    return re.sub(rf"(?<![^\W_]){re.escape(old_name)}(?![^\W_])", lambda _: new_name, text)


def _format_stat_key(name: str) -> str:
    return "_".join(name.casefold().split())


def _map_keys[V](mapping: Mapping[str, V], rename: Callable[[str], str]) -> frozendict[str, V]:
    return frozendict({rename(key): value for key, value in mapping.items()})


class _RowRenamer:
    """Rewrites values for one rename. A name changes only where it means the renamed row."""

    def __init__(self, before: AnyCampaignState, old_key: str, new_key: str) -> None:
        self.before, self.old_key, self.new_key = before, old_key, new_key
        (self.table_name, self.old_name), self.new_name = split_rule_key(old_key), split_rule_key(new_key)[1]
        self.row = find_row(before.rulebook, old_key)
        self.is_sheet_row = references.build_row_sheet(before, old_key) is not None
        self.is_name_shared = any(
            self.old_name in getattr(before.rulebook, table_name)
            for table_name in list_table_names(type(before.rulebook))
            if table_name not in (self.table_name, "bestiary", "characters", "npcs")
        )
        self.moved_row = {old_key: None, new_key: get_rule_value(before.rulebook, old_key)}
        self.after = overrides.build_overridden_state(before, self.moved_row)
        self._get_valid_values = cache(self._list_valid_values)

    def _list_valid_values(self, field_path: FieldPath) -> tuple[set[str], set[str]]:
        before, after = (references.list_valid_values(campaign, field_path) for campaign in (self.before, self.after))
        return set(before), set(after)

    def _rename_value(self, text: str, valid_before: Collection[str], valid_after: Collection[str]) -> str:
        """Return the value that replaces `text`, if the rename makes it invalid."""
        if text in valid_before and text not in valid_after:
            for format_name in (str, str.casefold, _format_stat_key):
                if (new_text := _replace_word(text, *map(format_name, (self.old_name, self.new_name)))) in valid_after:
                    return new_text
        return text

    def _rename_in_step(self, step: str) -> str:
        if normalize_name(self.old_name) not in normalize_name(step):
            return step
        labels, traits = list_step_labels(self.before, (step,)), list_step_traits(self.before, (step,))
        is_label = self._rename_label(self.old_name) != self.old_name
        names = labels if is_label else traits
        if normalize_name(self.old_name) not in map(normalize_name, names) or not (
            is_label or self.old_key in references.find_step_references(self.before, (step,))
        ):
            return step
        # The longest name matches first, so that "Fire" is not replaced inside "Fire Lore".
        pattern = "|".join(re.escape(name) for name in sorted({*labels, *traits}, key=len, reverse=True))
        note_index = find_note_index(step)
        renamed = re.sub(
            rf"(?<![^\W\d])(?:{pattern.replace(r'\ ', ' +')})(?!\w)",
            lambda found: self.new_name if normalize_name(found[0]) == normalize_name(self.old_name) else found[0],
            step[:note_index],
            flags=re.IGNORECASE,
        )
        return renamed + step[note_index:]

    def _rename_reference(self, field_path: FieldPath, text: str, _: ValuePath) -> str:
        rulebook = self.before.rulebook
        vocabulary = references.get_vocabulary(type(rulebook), field_path)
        if vocabulary.syntax == "steps":
            return self._rename_in_step(text)
        if vocabulary is OPEN_SET:
            return text
        valid_values = self._get_valid_values(field_path)
        if vocabulary.syntax == "prerequisites":
            index = index_prerequisites(rulebook)
            alternatives = index.parse_entry(text)
            renamed = [
                Alternative(self._rename_kind(name) if count else self._rename_value(name, *valid_values), count)
                for name, count in alternatives
            ]
            return text if renamed == alternatives else format_prerequisite(renamed)
        for name in vocabulary.extract_names(text) if vocabulary.extract_names else (text,):
            text = _replace_word(text, name, self._rename_value(name, *valid_values))
        return text

    def _rename_kind(self, kind: str) -> str:
        is_renamed = self.table_name in ("abilities", "classes") and normalize_name(kind) == normalize_name(
            self.old_name
        )
        return self.new_name if is_renamed else kind

    def compute_rule_changes(self) -> dict[str, Any]:
        """Return the moved row, and each setting and row that refers to it."""
        rulebook, changes = self.before.rulebook, dict(self.moved_row)
        for key in references.list_rule_keys(rulebook):
            value = get_rule_value(rulebook, key)
            renamed = references.map_texts(type(rulebook), key, value, self._rename_reference)
            if sheet := references.build_row_sheet(self.before, key):
                sheet = replace(
                    sheet, ratings=sheet.ratings | value["ratings"], choices=sheet.choices | value["choices"]
                )
                trait_keys, choices = self._compute_sheet_changes(sheet)
                renamed["ratings"] = {trait_keys.get(name, name): item for name, item in value["ratings"].items()}
                renamed["choices"] = {
                    trait_keys.get(name, name): choices.get(name, item) for name, item in value["choices"].items()
                }
            if renamed != value:
                changes[self.new_key if key == self.old_key else key] = renamed
        return changes

    def _compute_sheet_changes(self, sheet: Sheet) -> tuple[dict[str, str], dict[str, str]]:
        """Return the new trait keys and the new choices of `sheet`, both by old trait key."""

        def list_candidates(texts: Mapping[str, str]) -> dict[str, str]:
            renamed = {key: _replace_word(text, self.old_name, self.new_name) for key, text in texts.items()}
            return {key: text for key, text in renamed.items() if text != texts[key]}

        def list_options(campaign: AnyCampaignState, trial_sheet: Sheet) -> dict[str, tuple[str, ...]]:
            return {trait.key: trait.options for trait in campaign.builder.list_traits(trial_sheet)}

        old_keys = (*sheet.ratings, *sheet.choices, *(purchase.trait_key for purchase in sheet.ledger))
        trait_keys, choices = list_candidates({key: key for key in old_keys}), list_candidates(sheet.choices)
        if self.is_sheet_row or not (trait_keys or choices):
            return {}, {}
        # The builder decides what a name means: a candidate stands if it is a trait under the new rulebook.
        old_options, unrenamed_options = list_options(self.before, sheet), list_options(self.after, sheet)
        trait_keys = {
            key: new_key
            for key, new_key in trait_keys.items()
            if key not in unrenamed_options or (new_key in unrenamed_options and new_key not in old_options)
        }
        exact_choices = {key: text for key, text in choices.items() if text == self.new_name}
        new_options = list_options(self.after, self._apply_sheet_changes(sheet, trait_keys, exact_choices))
        trait_keys = {key: new_key for key, new_key in trait_keys.items() if new_key in new_options}
        return trait_keys, {
            key: text
            for key, text in choices.items()
            if text in (options := new_options.get(trait_keys.get(key, key), ())) and sheet.choices[key] not in options
        }

    @staticmethod
    def _apply_sheet_changes(sheet: Sheet, trait_keys: Mapping[str, str], choices: Mapping[str, str]) -> Sheet:
        def rename_key(key: str) -> str:
            return trait_keys.get(key, key)

        return replace(
            sheet,
            ratings=_map_keys(sheet.ratings, rename_key),
            choices=_map_keys({**sheet.choices, **choices}, rename_key),
            ledger=tuple(replace(purchase, trait_key=rename_key(purchase.trait_key)) for purchase in sheet.ledger),
        )

    def rename_in_sheet(self, sheet: Sheet) -> Sheet:
        sheet = self._apply_sheet_changes(sheet, *self._compute_sheet_changes(sheet))
        if not sheet.waived_problems:
            return sheet
        problem_ids = {problem.id for problem in validate_sheet(self.after.builder, sheet).problems}
        waived = _map_keys(sheet.waived_problems, lambda id_: self._rename_value(id_, (id_,), problem_ids))
        return replace(sheet, waived_problems=waived)

    def rename_in_state(self, state: Mapping[str, Any]) -> dict[str, Any]:
        """Return `state`, a game's state struct as JSON data, with the new name."""

        def rename_strings(value: Any) -> Any:
            if isinstance(value, dict):
                return {rename_strings(key): rename_strings(item) for key, item in value.items()}
            if isinstance(value, list):
                return [rename_strings(item) for item in value]
            return self.new_name if value == self.old_name else value

        def holds_row(field: str) -> bool:
            is_weapon_field = field in _WEAPON_STATE_FIELDS
            if self.is_name_shared:
                return self.table_name == "weapons" if is_weapon_field else isinstance(self.row, StepRow)
            return not self.is_sheet_row

        return {field: rename_strings(value) if holds_row(field) else value for field, value in state.items()}

    def _rename_label(self, label: str) -> str:
        """An effect is labelled with its condition, or else with its power."""
        if isinstance(self.row, ConditionRow):
            return self.new_name if label == self.old_name else label
        if not isinstance(self.row, StepRow) or label in self.before.rulebook.conditions:
            return label
        found = re.fullmatch(rf"(Gathering )?{re.escape(self.old_name)}(: .*| \(.*)?", label)
        return f"{found[1] or ''}{self.new_name}{found[2] or ''}" if found else label

    def rename_in_effect(self, effect: Effect) -> Effect:
        stat_keys = [{*campaign.rulebook.list_modifier_keys()} for campaign in (self.before, self.after)]
        triggers = tuple(map(self._rename_in_step, effect.triggers))
        trait_names = {self.old_name: self.new_name} if triggers != effect.triggers else {}
        return replace(
            effect,
            label=self._rename_label(effect.label),
            modifiers=_map_keys(effect.modifiers, lambda key: self._rename_value(key, *stat_keys)),
            dice_modifiers=_map_keys(effect.dice_modifiers, lambda key: self._rename_value(key, *stat_keys)),
            triggers=triggers,
            variables=_map_keys(effect.variables, lambda name: trait_names.get(name, name)),
        )

    def rename_in_belongings(self, belongings: Belongings) -> Belongings:
        if self.table_name not in _ITEM_TABLES:
            return belongings
        old_name, new_name, items = normalize_name(self.old_name), normalize_name(self.new_name), dict[str, int]()
        if not any(normalize_name(name) in (old_name, f"{old_name}s") for name in belongings.items):
            return belongings
        for name, count in belongings.items.items():
            key = self.new_name if normalize_name(name) in (old_name, f"{old_name}s", new_name) else name
            items[key] = items.get(key, 0) + count
        return replace(belongings, items=items)

    def rename_in_orders(self, orders: frozendict[str, str], sheet: Sheet) -> frozendict[str, str]:
        """`sheet` is that of the orders' owner, before the rename."""
        if self.is_sheet_row or (self.is_name_shared and not any(self._compute_sheet_changes(sheet))):
            return orders
        pattern = rf"(?<![^\n:,/|]){re.escape(self.old_name)}(?![^\n:,/|])"
        return frozendict({key: re.sub(pattern, lambda _: self.new_name, text) for key, text in orders.items()})

    def rename_in_member(self, member: EncounterMember) -> EncounterMember:
        return replace(
            member,
            sheet=self.rename_in_sheet(member.sheet),
            standing_orders=self.rename_in_orders(member.standing_orders, member.sheet),
            belongings=member.belongings and self.rename_in_belongings(member.belongings),
            state=member.state and self.rename_in_state(member.state),
            effects=tuple(map(self.rename_in_effect, member.effects)),
        )


def _rename_in_entities(context: AnyContext, renamer: _RowRenamer) -> None:
    before = renamer.before

    def update_entities[T](entity_type: entities.EntityType[T], rename: Callable[[T], T]) -> None:
        for entity_id, entity in before.get_entities(entity_type).items():
            if (renamed := rename(entity)) != entity:
                context.campaign.put_entity(entity_type, entity_id, renamed)

    update_entities(entities.SHEETS, renamer.rename_in_sheet)
    update_entities(entities.EFFECTS, renamer.rename_in_effect)
    update_entities(entities.BELONGINGS, renamer.rename_in_belongings)
    update_entities(
        entities.STATES, lambda state: msgspec.convert(renamer.rename_in_state(to_json_data(state)), type(state))
    )
    update_entities(
        entities.CHARACTERS,
        lambda character: replace(
            character, standing_orders=renamer.rename_in_orders(character.standing_orders, before.get_sheet(character))
        ),
    )
    update_entities(
        entities.ENCOUNTERS,
        lambda encounter: replace(encounter, members=tuple(map(renamer.rename_in_member, encounter.members))),
    )


def rename_row(context: AnyContext, old_key: str, new_name: str) -> None:
    before = context.campaign.with_changes((), context.campaign.version)
    table_name, old_name = split_rule_key(old_key)
    new_key = f"{table_name}.{new_name}"
    if normalize_name(new_key) != normalize_name(old_key):
        new_key = references.index_rule_keys(before.rulebook).get(normalize_name(new_key), new_key)
    if find_row(before.rulebook, new_key):
        raise RuleError(f"There is already {format_rule_title(new_key)}.", "Choose another name.", code="duplicate_row")
    bundled_row = find_row(load_default_rulebook(context.game.rulebook_type), old_key)
    if bundled_row and normalize_name(new_key) == normalize_name(old_key):
        raise RuleError(f"{old_name} is the game's own spelling.", "Choose another name.", code="duplicate_row")
    with convert_rule_failures([old_key]):
        renamer = _RowRenamer(before, old_key, new_key)
        context.require_rule(
            not bundled_row
            or table_name in (*_ITEM_TABLES, *list_power_tables(type(before.rulebook)))
            or renamer.is_sheet_row,
            f"The game's rules may look for {format_rule_title(old_key)} by name.",
            "Copy it under the new name instead.",
            code="bundled_row",
        )
        changes = renamer.compute_rule_changes()
        renamer.after = overrides.build_overridden_state(before, changes)
        _rename_in_entities(context, renamer)
    overrides.store_renamed_rows(context, before, changes)
    if (old_override := before.get_entity(entities.RULE_OVERRIDES, old_key)) and old_override.is_secret:
        overrides.mark_rows_secret(context, [new_key])
    for character in before.list_characters():
        old_errors = validate_sheet(before.builder, before.get_sheet(character)).errors
        new_errors = validate_sheet(context.campaign.builder, context.campaign.get_sheet(character)).errors
        context.require_rule(
            len(new_errors) <= len(old_errors),
            f"The new name would make a sheet illegal, since the game's rules look for {old_name} by name.",
            "Copy it under the new name instead.",
            code="bundled_row",
        )
    text = f"House rule: {format_rule_title(old_key)} is renamed {renamer.new_name}."
    is_gm_only = renamer.is_sheet_row or old_key in find_secret_keys(before)
    context.log.add_text(text, () if is_gm_only else None, "table")
