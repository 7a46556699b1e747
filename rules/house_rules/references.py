"""Resolve and validate the references that a game's schema declares, and find the users of a row."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from msgspec import inspect as mi

from tableside.rules.content.prerequisites import (
    Alternative,
    format_prerequisite,
    index_prerequisites,
    list_power_tables,
    parse_prerequisite,
)
from tableside.rules.content.rulebook import OPEN_SET, BestiaryRow, Rulebook, Vocabulary, list_table_names
from tableside.rules.content.schema import (
    SETTINGS,
    find_row,
    get_editable_fields,
    get_rule_value,
    get_table_struct,
    iterate_strings,
    list_entry_names,
    load_default_rulebook,
    split_rule_key,
)
from tableside.rules.content.type_coercion import (
    LIST_TYPES,
    MAPPING_TYPES,
    ValuePath,
    cache,
    find_struct_type,
    get_element_type,
    get_extra,
    is_step_list,
    list_member_types,
    normalize_field_name,
    resolve_name,
    to_json_data,
)
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.entities import ENCOUNTERS, RULE_OVERRIDES
from tableside.rules.house_rules.step_references import list_step_labels, list_step_traits
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet
from tableside.rules.text import normalize_name

type FieldPath = tuple[str, ...]
"""The location of a text field: the table name, then field names. `MAPPING_KEYS` selects a mapping's keys."""
MAPPING_KEYS = "{}"
_SHEET_FIELDS = ("ratings", "choices")
_UNVISITED_FIELDS = ("name", "note", *_SHEET_FIELDS)
_TRAIT_TABLES = ("attributes", "abilities", "skills", "knowledges", "secondaries", "backgrounds")
_STEP_COMPLETIONS = (
    *("damage 2d6", "heal 10", "shield 5", "targets 3 enemies", "area 5 m", "lasts 10 minutes", "note ", "attack"),
    *("if hit damage 1d6", "at turn start for 3 rounds: damage 2", "when attacked: counterattack", "extra action"),
    *("after a hit: target damage 2", "deny defence", "ignore armor", "multiply damage by 2", "clear "),
)

type TextVisitor = Callable[[FieldPath, str, ValuePath], str]


def _map_nested_texts(
    value: Any, type_info: mi.Type, field_path: FieldPath, path: ValuePath, visit: TextVisitor
) -> Any:
    if struct := find_struct_type(type_info, value):
        types = {field.encode_name: field.type for field in struct.fields}
        return {
            key: _map_nested_texts(item, types[key], (*field_path, key), (*path, key), visit)
            if key in types and key not in _UNVISITED_FIELDS
            else item
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_map_nested_texts(item, get_element_type(type_info), field_path, path, visit) for item in value]
    if isinstance(value, dict):
        return {
            visit((*field_path, MAPPING_KEYS), key, path): _map_nested_texts(
                item, get_element_type(type_info), (*field_path, "*"), path, visit
            )
            for key, item in value.items()
        }
    accepts_text = any(isinstance(item, mi.StrType) for item in list_member_types(type_info))
    return visit(field_path, value, path) if accepts_text and isinstance(value, str) and value else value


def map_texts(rulebook_type: type[Rulebook], key: str, value: Any, visit: TextVisitor) -> Any:
    """Return the override `value` with `visit` applied to each free-text string."""
    table_name, name = path = split_rule_key(key)
    if table_name == SETTINGS:
        return _map_nested_texts(value, get_editable_fields(rulebook_type, table_name)[name].type, path, path, visit)
    return _map_nested_texts(value, get_table_struct(rulebook_type, table_name), (table_name,), path, visit)


def list_texts(rulebook: Rulebook, key: str) -> list[tuple[FieldPath, str]]:
    texts = []

    def collect_text(field_path: FieldPath, text: str, _: ValuePath) -> str:
        texts.append((field_path, text))
        return text

    map_texts(type(rulebook), key, get_rule_value(rulebook, key), collect_text)
    return texts


def list_rule_keys(rulebook: Rulebook) -> list[str]:
    table_names = (SETTINGS, *list_table_names(type(rulebook)))
    return [f"{table_name}.{name}" for table_name in table_names for name in list_entry_names(rulebook, table_name)]


def index_rule_keys(rulebook: Rulebook) -> dict[str, str]:
    """Map each normalized rule key to its canonical spelling, including removed rows."""
    return {
        normalize_name(key): key
        for source in (load_default_rulebook(type(rulebook)), rulebook)
        for key in list_rule_keys(source)
    }


@cache
def get_vocabularies(rulebook_type: type[Rulebook]) -> Mapping[FieldPath, Vocabulary | None]:
    """Map every text field of `rulebook_type` to its declared vocabulary, or to None."""
    vocabularies: dict[FieldPath, Vocabulary | None] = {}

    def visit_type(type_info: mi.Type, field_path: FieldPath, inherited: Vocabulary | None = None) -> None:
        vocabulary = get_extra(type_info).get("vocabulary", inherited)
        for member in list_member_types(type_info):
            if isinstance(member, mi.StrType):
                vocabularies[field_path] = vocabulary
            elif isinstance(member, LIST_TYPES):
                visit_type(member.item_type, field_path, vocabulary)
            elif isinstance(member, MAPPING_TYPES):
                visit_type(member.key_type, (*field_path, MAPPING_KEYS), vocabulary)
                visit_type(member.value_type, (*field_path, "*"))
            elif isinstance(member, mi.StructType):
                for field in member.fields:
                    if field.encode_name not in _UNVISITED_FIELDS:
                        visit_type(field.type, (*field_path, field.encode_name))

    for table_name in (SETTINGS, *list_table_names(rulebook_type)):
        visit_type(get_table_struct(rulebook_type, table_name), (table_name,))
    for table_name in (power_tables := list_power_tables(rulebook_type)):
        declared = vocabularies[table_name, "requires"] or Vocabulary()
        vocabularies[table_name, "requires"] = replace(declared, tables=power_tables, syntax="prerequisites")
    return vocabularies


def get_vocabulary(rulebook_type: type[Rulebook], field_path: FieldPath) -> Vocabulary:
    return get_vocabularies(rulebook_type).get(field_path) or OPEN_SET


def find_references(rulebook: Rulebook, key: str) -> list[tuple[FieldPath, str]]:
    """Return the field path and name of each reference in the setting or row `key`."""
    return [
        (field_path, name)
        for field_path, text in list_texts(rulebook, key)
        if (vocabulary := get_vocabulary(type(rulebook), field_path)) is not OPEN_SET
        for name in _extract_names(rulebook, vocabulary, text)
    ]


def _rejoin_prerequisites(rulebook: Rulebook, row: Any) -> Any:
    """Return `row` with each name in `requires` whole again, if a typed list was split at a comma within it."""
    if not isinstance(row, dict) or len(row.get("requires") or ()) < 2:
        return row
    comma_names = [normalize_name(name) for name in index_prerequisites(rulebook).names if "," in name]
    entries: list[str] = []
    for entry in row["requires"]:
        if (
            entries
            and normalize_name(f"{entries[-1].rpartition(' or ')[2]}, {entry.partition(' or ')[0]}") in comma_names
        ):
            entries[-1] += f", {entry}"
        else:
            entries.append(entry)
    return row | {"requires": type(row["requires"])(entries)}


def _extract_names(rulebook: Rulebook, vocabulary: Vocabulary, text: str) -> Iterable[str]:
    if vocabulary.syntax == "prerequisites":
        return [name for name, kind_count in index_prerequisites(rulebook).parse_entry(text) if not kind_count]
    if vocabulary.extract_names:
        return vocabulary.extract_names(text)
    return () if vocabulary.syntax == "steps" else (text,)


@cache
def _list_step_fields(rulebook_type: type[Rulebook], table_name: str) -> list[str]:
    return [field.name for field in get_table_struct(rulebook_type, table_name).fields if is_step_list(field.type)]


def list_steps(rulebook: Rulebook, key: str) -> tuple[str, ...]:
    """Return the steps in all fields of the row `key`."""
    row, fields = find_row(rulebook, key), _list_step_fields(type(rulebook), split_rule_key(key)[0])
    return tuple(step for field in fields for step in getattr(row, field, ()))


@cache
def _list_default_texts(rulebook_type: type[Rulebook], field_path: FieldPath) -> list[str]:
    rulebook = load_default_rulebook(rulebook_type)
    keys = [f"{field_path[0]}.{name}" for name in list_entry_names(rulebook, field_path[0])]
    return [text for key in keys for text_path, text in list_texts(rulebook, key) if text_path == field_path]


def list_valid_values(campaign: AnyCampaignState, field_path: FieldPath) -> list[str]:
    """Return the vocabulary of `field_path`. For `OPEN_SET`, return the default rows' values as suggestions."""
    rulebook, vocabulary = (campaign.rulebook, get_vocabulary(campaign.game.rulebook_type, field_path))
    values = [
        *(stat.id for stat in campaign.game.stats if vocabulary.includes_stats),
        *(name for table_name in vocabulary.tables for name in list_entry_names(rulebook, table_name)),
        *vocabulary.values,
        *(vocabulary.list_values(rulebook) if vocabulary.list_values else ()),
        *(_list_default_texts(type(rulebook), field_path) if vocabulary is OPEN_SET else ()),
    ]
    return [value for value in dict.fromkeys(values) if value]


def list_completions(campaign: AnyCampaignState, field_path: FieldPath) -> list[str]:
    rulebook_type = campaign.game.rulebook_type
    vocabulary = get_vocabulary(rulebook_type, field_path)
    if vocabulary.syntax == "steps":
        costs = [f"cost 1 {key.replace('_', ' ')}" for key in campaign.rulebook.list_cost_keys()]
        return [*costs, *_STEP_COMPLETIONS, *campaign.rulebook.conditions]
    if vocabulary.extract_names:
        return list(dict.fromkeys(_list_default_texts(rulebook_type, field_path)))
    return list_valid_values(campaign, field_path)


class _NameIndex:
    """Constant-time lookup of a name, ignoring letter case."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = dict.fromkeys(names)
        self._by_normalized_name = {normalize_field_name(name): name for name in reversed(self.names)}

    def find_name(self, input_name: str) -> str | None:
        return (
            input_name if input_name in self.names else self._by_normalized_name.get(normalize_field_name(input_name))
        )


def resolve_references(campaign: AnyCampaignState, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return `changes` with each reference in its canonical spelling, or raise `SchemaError`.

    A value that the same field of the same row already holds is not validated again.
    """
    rulebook_type = campaign.game.rulebook_type
    indexes: dict[FieldPath, _NameIndex] = {}

    def build_index(field_path: FieldPath) -> _NameIndex:
        table_names = get_vocabulary(rulebook_type, field_path).tables
        is_present = {
            split_rule_key(key)[1]: value is not None
            for key, value in changes.items()
            if split_rule_key(key)[0] in table_names
        }
        retained_names = [
            name
            for name in list_valid_values(campaign, field_path)
            if is_present.get(name, True)
            or any(
                f"{table_name}.{name}" not in changes and name in getattr(campaign.rulebook, table_name)
                for table_name in table_names
            )
        ]
        return _NameIndex([*retained_names, *(name for name in is_present if is_present[name])])

    def resolve_text(
        existing_texts: set[tuple[FieldPath, str]], field_path: FieldPath, text: str, path: ValuePath
    ) -> str:
        if field_path not in indexes:
            indexes[field_path] = build_index(field_path)
        vocabulary, index = get_vocabulary(rulebook_type, field_path), indexes[field_path]
        if (field_path, text) in existing_texts:
            return text

        def resolve_row_name(input_name: str) -> str:
            name = index.find_name(input_name)
            if name is None and vocabulary.on_unknown == "reject":
                resolve_name(input_name, index.names, f"row of {' or '.join(vocabulary.tables)} called", path)
            return name or input_name

        if vocabulary.syntax == "prerequisites":
            alternatives = parse_prerequisite(text, index.find_name)
            return format_prerequisite(
                [each if each.kind_count else Alternative(resolve_row_name(each.name)) for each in alternatives]
            )
        for input_name in _extract_names(campaign.rulebook, vocabulary, text):
            text = text.replace(input_name, resolve_row_name(input_name))
        return text

    changes = {key: _rejoin_prerequisites(campaign.rulebook, value) for key, value in changes.items()}
    return {
        key: map_texts(rulebook_type, key, value, partial(resolve_text, set(list_texts(campaign.rulebook, key))))
        for key, value in changes.items()
    }


def find_unknown_references(campaign: AnyCampaignState, keys: Iterable[str]) -> list[tuple[str, FieldPath, str]]:
    """Return the key, field path and name of each reference that is outside its field's vocabulary."""

    @cache
    def get_valid_values(field_path: FieldPath) -> set[str]:
        return set(list_valid_values(campaign, field_path))

    return [
        (key, field_path, name)
        for key in keys
        for field_path, name in find_references(campaign.rulebook, key)
        if name not in get_valid_values(field_path)
    ]


def find_mentions(terms: Iterable[str], name: str) -> list[str]:
    """Return the `terms` that refer to the row `name`, such as "Sword" and "gear:Sword"."""
    return [term for term in terms if f":{name}:" in f":{term}:"]


def list_sheet_terms(sheet_or_row: Any) -> list[str]:
    """Return the trait keys and choice values of a sheet, or of a row with `ratings` and `choices`."""
    return list(iterate_strings([dict(getattr(sheet_or_row, field, {})) for field in _SHEET_FIELDS]))


def iterate_sheets(campaign: AnyCampaignState) -> Iterator[tuple[str, Sheet]]:
    """Yield the owner's name and the sheet of every character and encounter member."""
    for character in campaign.list_characters():
        yield character.name, campaign.get_sheet(character)
    for encounter in campaign.get_entities(ENCOUNTERS).values():
        for member in encounter.members:
            yield f"{member.name} in {encounter.name}", member.sheet


def build_row_sheet(campaign: AnyCampaignState, key: str) -> Sheet | None:
    """Return the sheet that the template, NPC grade or bestiary row `key` defines; None for any other key."""
    row, builder = find_row(campaign.rulebook, key), campaign.builder
    if row is None:
        return None
    if isinstance(row, BestiaryRow):
        return Sheet("quick" if row.quick else "paper", row.ratings, row.choices)
    name = row.name
    if builder.get_templates().get(name) is row:
        return builder.copy_template(name)
    return builder.create_quick_sheet(name) if builder.get_npc_grades().get(name) is row else None


def find_step_references(campaign: AnyCampaignState, steps: tuple[str, ...]) -> set[str]:
    """Return the keys of the conditions and traits that `steps` name. Some may not exist."""
    rulebook = campaign.rulebook
    if not steps:
        return set()
    trait_tables = [
        name for name in _TRAIT_TABLES if hasattr(rulebook, name) and name not in list_power_tables(type(rulebook))
    ]
    return {
        *(f"conditions.{label}" for label in list_step_labels(campaign, steps)),
        *(f"{table_name}.{name}" for name in list_step_traits(campaign, steps) for table_name in trait_tables),
    }


def find_referenced_rows(campaign: AnyCampaignState, key: str) -> set[str]:
    """Return the keys of the rows that the setting or row `key` refers to."""
    rulebook = campaign.rulebook
    return find_step_references(campaign, list_steps(rulebook, key)) | {
        f"{table_name}.{name}"
        for field_path, name in find_references(rulebook, key)
        for table_name in get_vocabulary(type(rulebook), field_path).tables
    }


def iterate_state_terms(campaign: AnyCampaignState) -> Iterator[tuple[str, list[str]]]:
    for character in campaign.list_characters():
        labels = [effect.label for effect in campaign.list_effects(character)]
        yield (character.name, [*labels, *iterate_strings(list(to_json_data(campaign.get_state(character)).values()))])


def list_required_rows(campaign: AnyCampaignState, sheet: Sheet) -> list[str]:
    """Return the keys of the overridden rows that `sheet` refers to, directly or transitively."""
    custom_keys = [key for key in campaign.get_entities(RULE_OVERRIDES) if find_row(campaign.rulebook, key)]
    terms = list_sheet_terms(sheet)
    required_keys = [
        key
        for key in custom_keys
        if find_mentions(terms, split_rule_key(key)[1]) and not build_row_sheet(campaign, key)
    ]
    unvisited_keys = set(custom_keys).difference(required_keys)
    for key in required_keys:  # breadth-first: the loop appends to this list
        referenced_keys = find_referenced_rows(campaign, key) & unvisited_keys
        unvisited_keys -= referenced_keys
        required_keys += sorted(referenced_keys)
    return required_keys
