"""Build a game's reference topics from the campaign's rulebook."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, get_args, get_origin

import msgspec

from tableside.rules.content.bundled_toml import read_bundled_toml
from tableside.rules.content.rulebook import ContentRow, Rulebook, StepRow, list_table_names, load_rulebook
from tableside.rules.serialization import ORIGIN_LABELS, Origin, replace
from tableside.rules.text import format_list

GM_TABLES = ("bestiary", "npcs")
HOUSE_RULES_TITLE = "House rules"
REMOVED_LABEL = "struck out"


type RowDescriber = Callable[[Any, StepRow], str]
"""Returns the description of a power, given the rulebook and its row."""


class ReferenceItem(msgspec.Struct, frozen=True):
    key: str
    """The rule key ("settings.KEY" or "TABLE.ROW"), or "" for a paragraph."""
    name: str
    value_text: str
    description: str
    origin: Origin
    default_text: str = ""
    """The default value and its origin, if the campaign overrides this entry."""


class ReferenceTopic(msgspec.Struct, frozen=True):
    key: str
    name: str
    items: Sequence[ReferenceItem]


def format_topic_name(table_name: str) -> str:
    return "NPCs" if table_name == "npcs" else table_name.replace("_", " ").capitalize()


def format_rule_title(key: str) -> str:
    """Format the rule key "weapons.Sword" as "Sword (weapons)"."""
    table_name, _, name = key.partition(".")
    return name if table_name == "settings" else f"{name} ({table_name.replace('_', ' ')})"


def format_value(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        return ", ".join(f"{str(key).rpartition(':')[2]} {format_value(item)}" for key, item in value.items())
    if isinstance(value, tuple | list):
        return ", ".join(map(format_value, value)) or "none"
    if isinstance(value, msgspec.Struct):
        return f"({_format_changed_fields(value)})"
    return "none" if value is None else str(value)


def _find_common_columns(rows: Collection[ContentRow]) -> set[str]:
    """Return the numeric fields that are non-default in more than half of `rows`. Every row displays these."""
    if not rows:
        return set()
    return {
        field.name
        for field in msgspec.structs.fields(next(iter(rows)))
        if type(field.default) in (int, float)
        and 2 * sum(getattr(row, field.name) != field.default for row in rows) > len(rows)
    }


@cache
def _list_fields(row_type: type[msgspec.Struct]) -> tuple[msgspec.structs.FieldInfo, ...]:
    return msgspec.structs.fields(row_type)


def _format_changed_fields(row: msgspec.Struct, required_columns: Collection[str] = ()) -> str:
    """Format the fields of `row` that differ from their defaults or are in `required_columns`."""
    parts = []
    for field in _list_fields(type(row)):
        value, name = getattr(row, field.name), field.encode_name.replace("_", " ")
        is_base_field = isinstance(row, ContentRow) and field.name in ContentRow.__struct_fields__
        if not is_base_field and (field.name in required_columns or value != field.default) and value != {}:
            omits_name = isinstance(value, Mapping) and field.name in ("ratings", "choices", "modifiers")
            parts.append(
                name if value is True else format_value(value) if omits_name else f"{name} {format_value(value)}"
            )
    return " · ".join(parts)


def _build_setting_items(rulebook: Rulebook) -> Iterator[ReferenceItem]:
    settings = getattr(rulebook, "settings")  # noqa: B009 - each game declares its own
    for field in msgspec.structs.fields(settings):
        annotations = get_args(field.type)[1:] if get_origin(field.type) is Annotated else ()
        meta = next((annotation for annotation in annotations if annotation.description), msgspec.Meta())
        origin = rulebook.get_setting_origin(field.name, (meta.extra or {}).get("origin", "house"))
        value = format_value(getattr(settings, field.name))
        yield ReferenceItem(f"settings.{field.name}", field.name, value, meta.description or "", origin)


def _build_items(
    rulebook: Rulebook, table_name: str, describe_row: RowDescriber | None = None
) -> dict[str, ReferenceItem]:
    if table_name == "settings":
        return {item.key: item for item in _build_setting_items(rulebook)}
    rows: Mapping[str, ContentRow] = getattr(rulebook, table_name)
    columns = _find_common_columns(rows.values())
    return {
        f"{table_name}.{name}": ReferenceItem(
            f"{table_name}.{name}",
            name,
            _format_changed_fields(row, columns),
            describe_row(rulebook, row) if describe_row and isinstance(row, StepRow) else row.note,
            row.origin,
        )
        for name, row in rows.items()
    }


def _build_items_with_defaults(
    rulebook: Rulebook, default_rulebook: Rulebook, table_name: str, describe_row: RowDescriber | None
) -> Iterator[ReferenceItem]:
    """Yield the items of `table_name`. A removed row stays listed at its index, so that it can be restored."""
    items = _build_items(rulebook, table_name, describe_row)
    defaults = _build_items(default_rulebook, table_name) if default_rulebook is not rulebook else {}
    for key in defaults | items:
        if key in rulebook.ruled and (default_item := defaults.get(key)):
            item = items.get(key) or ReferenceItem(key, default_item.name, REMOVED_LABEL, "", "table")
            default_text = default_item.value_text or default_item.description or default_item.name
            yield replace(item, default_text=f"{default_text} ({ORIGIN_LABELS[default_item.origin]})")
        elif key in items:
            yield items[key]


def build_topics(
    rulebook: Rulebook, for_gm: bool = True, describe_row: RowDescriber | None = None
) -> list[ReferenceTopic]:
    """Build every reference topic. The NPC tables are included only if `for_gm` is true."""
    rulebook_type = type(rulebook)
    default_rulebook = load_rulebook(rulebook_type, {}) if rulebook.ruled else rulebook
    topics = [
        ReferenceTopic(
            table_name,
            format_topic_name(table_name),
            list(_build_items_with_defaults(rulebook, default_rulebook, table_name, describe_row)),
        )
        for table_name in ("settings", *list_table_names(rulebook_type))
        if for_gm or table_name not in GM_TABLES
    ]
    house_rule_items = [
        replace(item, name=format_rule_title(item.key))
        for topic in topics
        for item in topic.items
        if item.origin == "table"
    ]
    paragraphs = read_bundled_toml(rulebook_type.__module__.rpartition(".")[0], "reference")
    paragraph_items = [
        ReferenceItem("", name, "", row["text"], row.get("origin", "house")) for name, row in paragraphs.items()
    ]
    if house_rule_items:
        text = f"They come before anything said below: {format_list((item.name for item in house_rule_items), 'and')}."
        paragraph_items.insert(0, ReferenceItem("", HOUSE_RULES_TITLE, "", text, "table"))
        topics.insert(0, ReferenceTopic("", HOUSE_RULES_TITLE, house_rule_items))
    return [ReferenceTopic("", "Quick reference", paragraph_items), *topics]
