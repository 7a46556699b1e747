"""The rulebook: a game's settings and tables, loaded from TOML and merged with a campaign's overrides."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal

import msgspec
from msgspec import Meta

from tableside.rules.content.bundled_toml import read_bundled_toml
from tableside.rules.errors import RuleError
from tableside.rules.serialization import Origin, Stored
from tableside.rules.text import normalize_name


class Vocabulary(msgspec.Struct, frozen=True):
    """The valid values of a text field. For a list it applies to the items; for a mapping, to the keys."""

    tables: tuple[str, ...] = ()
    """The tables whose row names are valid."""
    values: tuple[str, ...] = ()
    list_values: Callable[[Any], Iterable[str]] | None = None
    """Returns further valid values, given the campaign's rulebook."""
    includes_stats: bool = False
    """Whether the ids in `Game.stats` are valid."""
    extract_names: Callable[[str], Iterable[str]] | None = None
    """Returns the names to validate, for a field that holds a phrase."""
    on_unknown: Literal["reject", "confirm", "warn", "accept"] = "reject"
    """With "confirm" the GM can force the value. "warn" is for a value that merely has no effect:
    it is logged, or treated as "confirm" if it is close to a valid value."""
    syntax: Literal["name", "steps", "prerequisites"] = "name"
    """The grammar of each item of a list."""


OPEN_SET = Vocabulary(on_unknown="accept")
"""For a field that defines names rather than referring to them."""
MODIFIER_KEYS = Vocabulary(
    list_values=lambda rulebook: rulebook.list_modifier_keys(), includes_stats=True, on_unknown="warn"
)
STEPS = Vocabulary(on_unknown="accept", syntax="steps")
COST_KEYS = Vocabulary(list_values=lambda rulebook: rulebook.list_cost_keys(), on_unknown="warn")


def declare_reference(description: str, vocabulary: Vocabulary) -> Meta:
    """Return the `Meta` annotation with a text field's help and valid values."""
    return Meta(description=description, extra={"vocabulary": vocabulary})


Description = Annotated[str, declare_reference("Your own long text. Unlike the note, it is not logged.", OPEN_SET)]
Provisional = Annotated[
    bool, Meta(description="Whether it came with a character, so that importing its catalogue replaces it.")
]


class ContentRow(Stored, frozen=True, kw_only=True, cache_hash=True):
    """A named row of a rulebook table. In TOML, `name` is the row's key."""

    name: str
    origin: Origin = "house"
    note: Annotated[str, Meta(description="Your own text. It is shown, and changes no number.")] = ""

    basic_fields: ClassVar[tuple[str, ...]] = ()
    """The fields that a power's form shows at once, besides `kind_fields`, its steps and its prerequisites."""
    kind_fields: ClassVar[tuple[str, ...]] = ()
    """The fields whose values a prerequisite such as "3 of Melee" can name."""

    def find_conflict(self, rulebook: Any) -> str:
        """Return why some field can never take effect, with the remedy; "" if all of them can.

        It is not `__post_init__`, because a stored campaign must open whatever its rows hold.
        """
        return ""


class ConditionRow(ContentRow, frozen=True, kw_only=True):
    """A condition, such as Prone, with its stat modifiers."""

    modifiers: Annotated[
        frozendict[str, int],
        declare_reference("The amount added to each stat while the condition lasts.", MODIFIER_KEYS),
    ] = frozendict()


class StepRow(ContentRow, frozen=True, kw_only=True):
    """A row that compiles to a `PowerDefinition`."""

    steps: Annotated[
        tuple[str, ...], declare_reference("What it costs and does, in order. The list has examples.", STEPS)
    ] = ()


class PowerRow(StepRow, frozen=True, kw_only=True):
    """A gimmick, Charm, feat, skill or spell. Each game adds its own closed list of effects."""

    cost: Annotated[
        frozendict[str, int], declare_reference("The amount deducted from each meter on use.", COST_KEYS)
    ] = frozendict()
    modifiers: Annotated[
        frozendict[str, int], declare_reference("The amount added to each stat when the power applies.", MODIFIER_KEYS)
    ] = frozendict()
    requires: Annotated[
        tuple[str, ...], declare_reference("The powers needed first: A, B or C, 3 of KIND.", Vocabulary())
    ] = ()


class BestiaryRow(ContentRow, frozen=True, kw_only=True):
    """An NPC in the bestiary: the ratings and choices of its sheet."""

    ratings: frozendict[str, int] = frozendict()
    choices: frozendict[str, str] = frozendict()
    quick: Annotated[
        bool, Meta(description="Whether the ratings are a quick NPC's final numbers, not a full sheet's.")
    ] = True


class Rulebook(Stored, frozen=True, kw_only=True, gc=True, eq=False):
    """Each game adds `settings` and its tables: `tables/weapons.toml` fills the field `weapons`."""

    conditions: frozendict[str, ConditionRow]
    bestiary: frozendict[str, BestiaryRow]
    consumables: frozendict[str, StepRow]
    """Inventory items that carry a power, and are used up."""
    ruled: frozenset[str] = frozenset()
    """The rule keys that the campaign overrides."""

    def list_modifier_keys(self) -> Iterable[str]:
        """Return the keys of `modifiers` that the game reads, in addition to `Game.stats`."""
        return ()

    def list_cost_keys(self) -> Iterable[str]:
        """Return the meter keys that are valid in a power's `cost`."""
        return ()

    def get_setting_origin(self, key: str, default_origin: Origin) -> Origin:
        """Return "table" if the campaign overrides the setting `key`, otherwise `default_origin`."""
        return "table" if f"settings.{key}" in self.ruled else default_origin


def declare_setting(
    description: str, origin: Origin = "house", vocabulary: Vocabulary | None = None, **limits: Any
) -> Meta:
    """Return the `Meta` annotation for a field of a game's `Settings`. The Rules screen displays `description`."""
    return Meta(description=description, extra={"origin": origin, "vocabulary": vocabulary}, **limits)


def list_table_names(rulebook_type: type[Rulebook]) -> list[str]:
    """Return the tables in the order in which they are listed: consumables follow the game's own."""
    names = [name for name in rulebook_type.__struct_fields__ if name not in ("settings", "ruled", "consumables")]
    return [*names, "consumables"]


@lru_cache(16)
def list_power_names(rulebook: Rulebook) -> frozenset[str]:
    """Return the normalized name of each `StepRow` that is not a consumable."""
    tables = (getattr(rulebook, name) for name in list_table_names(type(rulebook)) if name != "consumables")
    return frozenset(normalize_name(row.name) for table in tables for row in table.values() if isinstance(row, StepRow))


def load_first_release(rulebook_type: type[Rulebook]) -> Mapping[str, Any]:
    """Return the names of the first release's rows, by table."""
    return read_bundled_toml(rulebook_type.__module__.rpartition(".")[0], "first_release")


def is_added_row(rulebook_type: type[Rulebook], key: str) -> bool:
    """Return whether the bundled row `key` was added after the first release, so that a user's row may predate it."""
    table_name, _, name = key.partition(".")
    return name not in load_first_release(rulebook_type).get(table_name, ())


def _respell_names(value: Any, spellings: Mapping[str, str]) -> Any:
    """Return the TOML data `value` with `spellings` applied to each name, as in "Sword" and "gear:Sword"."""
    if isinstance(value, dict):
        return {_respell_names(key, spellings): _respell_names(item, spellings) for key, item in value.items()}
    if isinstance(value, list):
        return [_respell_names(item, spellings) for item in value]
    if isinstance(value, str):
        return "".join(spellings.get(part, part) for part in re.split("(:| or )", value))
    return value


def _read_bundled_tables(rulebook_type: type[Rulebook], overrides: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Return the default rows. One that an override names in another letter case takes the override's spelling."""
    package = rulebook_type.__module__.rpartition(".")[0]
    tables = {name: dict(read_bundled_toml(package, f"tables/{name}")) for name in list_table_names(rulebook_type)}
    override_keys = {normalize_name(key): key for key, value in overrides.items() if value is not None}
    spellings = {
        name: key.partition(".")[2]
        for table_name, rows in (tables.items() if override_keys else ())
        for name in rows
        if f"{table_name}.{name}" not in overrides
        and (key := override_keys.get(normalize_name(f"{table_name}.{name}")))
    }
    return _respell_names(tables, spellings) if spellings else tables


def load_rulebook[RulebookT: Rulebook](rulebook_type: type[RulebookT], overrides: Mapping[str, Any]) -> RulebookT:
    """Load the default rulebook and apply `overrides`, which are keyed "settings.KEY" or "TABLE.ROW NAME".

    An override of None removes a row. An overridden row always has the origin "table".
    """
    data = _read_bundled_tables(rulebook_type, overrides)
    settings: dict[str, Any] = {}
    for key, value in sorted(overrides.items()):
        table_name, _, name = key.partition(".")
        if table_name == "settings":
            settings[name] = value
        else:
            data.setdefault(table_name, {})[name] = None if value is None else value | {"origin": "table"}
    named_rows = {
        table_name: {name: {**row, "name": name} for name, row in rows.items() if row is not None}
        for table_name, rows in data.items()
    }
    try:
        return msgspec.convert(
            {**named_rows, "settings": settings, "ruled": list(overrides)}, rulebook_type, str_keys=True
        )
    except msgspec.ValidationError as error:
        raise RuleError(f"The house rules do not fit this game: {error}.", code="invalid_overrides") from None
