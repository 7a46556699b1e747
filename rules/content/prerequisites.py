"""Prerequisites of powers. Every entry of `requires` is needed: "A", "A or B", or "3 of KIND"."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, get_args, get_type_hints

from tableside.rules.content.rulebook import Rulebook, list_table_names
from tableside.rules.content.type_coercion import cache
from tableside.rules.text import normalize_name

_OR = re.compile(r"\s+or\s+", re.IGNORECASE)
_KIND_COUNT = re.compile(r"([1-9][0-9]?) of (.+)", re.IGNORECASE)
_MAX_PARTS_PER_NAME = 13
"""The number of " or " parts that fit in a name of the maximum length."""


class Alternative(NamedTuple):
    """One way to satisfy an entry: the power `name`, or `kind_count` other powers of the kind `name`."""

    name: str
    kind_count: int = 0

    @property
    def text(self) -> str:
        return f"{self.kind_count} of {self.name}" if self.kind_count else self.name


def parse_prerequisite(entry: str, is_power_name: Callable[[str], object]) -> list[Alternative]:
    """Return the alternatives of `entry`. A power's own name takes precedence over " or " and "N of"."""
    if is_power_name(entry):
        return [Alternative(entry)]
    parts, alternatives = _OR.split(entry), []
    while parts:
        lengths = range(min(len(parts), _MAX_PARTS_PER_NAME), 1, -1)
        length = next((length for length in lengths if is_power_name(" or ".join(parts[:length]))), 1)
        name, parts = " or ".join(parts[:length]), parts[length:]
        found = None if is_power_name(name) else _KIND_COUNT.fullmatch(name)
        alternatives.append(Alternative(found[2], int(found[1])) if found else Alternative(name))
    return alternatives


def format_prerequisite(alternatives: list[Alternative]) -> str:
    return " or ".join(alternative.text for alternative in alternatives)


@cache
def list_power_tables(rulebook_type: type[Rulebook]) -> tuple[str, ...]:
    """Return the tables whose rows have `requires`."""
    table_types = get_type_hints(rulebook_type)  # msgspec's type information would add 7 ms to start-up
    row_types = {name: get_args(table_types[name])[-1] for name in list_table_names(rulebook_type)}
    return tuple(name for name, row_type in row_types.items() if "requires" in row_type.__struct_fields__)


def get_kinds(row: Any) -> dict[str, str]:
    """Return the kinds of the power `row`, by normalized name."""
    return {normalize_name(kind): kind for field in row.kind_fields if (kind := getattr(row, field))}


class PrerequisiteIndex:
    """The powers of one rulebook, with their parsed prerequisites."""

    def __init__(self, rulebook: Rulebook) -> None:
        self.rows_by_trait_key: dict[str, Any] = {
            f"{table_name.removesuffix('s')}:{name}": row
            for table_name in list_power_tables(type(rulebook))
            for name, row in getattr(rulebook, table_name).items()
        }
        """A sheet owns the row "Feint" of the table "gimmicks" as the rating "gimmick:Feint"."""
        self.names = {row.name for row in self.rows_by_trait_key.values()}

    def parse_entry(self, entry: str) -> list[Alternative]:
        return parse_prerequisite(entry, self.names.__contains__)

    def list_kinds(self) -> dict[str, str]:
        return {key: kind for row in self.rows_by_trait_key.values() for key, kind in get_kinds(row).items()}

    def find_unmet(self, ratings: Mapping[str, int], only_key: str = "") -> Iterator[tuple[str, str, str, int]]:
        """Yield the trait key, the entry, a message and the shortfall of each prerequisite that `ratings` lack."""
        owned = {key: row for key, rating in ratings.items() if rating and (row := self.rows_by_trait_key.get(key))}

        def compute_shortfall(trait_key: str, alternative: Alternative) -> int:
            other_rows = (row for key, row in owned.items() if key != trait_key)
            if not alternative.kind_count:
                return int(all(row.name != alternative.name for row in other_rows))
            kind = normalize_name(alternative.name)
            return alternative.kind_count - sum(kind in get_kinds(row) for row in other_rows)

        for trait_key, row in [(only_key, owned[only_key])] if only_key else owned.items():
            for entry in row.requires:
                shortfalls = {each: compute_shortfall(trait_key, each) for each in self.parse_entry(entry)}
                if (shortfall := min(shortfalls.values())) > 0:
                    texts = (
                        f"{each.text} ({count} more)" if each.kind_count else each.name
                        for each, count in shortfalls.items()
                    )
                    yield trait_key, entry, f"{row.name} needs {' or '.join(texts)}.", shortfall

    def find_blocked(self) -> dict[str, str]:
        """Map each power that a cycle makes unlearnable to an unlearnable power that it requires."""
        pending: dict[str, dict[int, list[str]]] = {}
        dependents: defaultdict[str, list[tuple[str, int]]] = defaultdict(list)
        for trait_key, row in self.rows_by_trait_key.items():
            pending[trait_key] = {}
            for index, alternatives in enumerate(map(self.parse_entry, row.requires)):
                if all(not each.kind_count and each.name in self.names for each in alternatives):
                    pending[trait_key][index] = [each.name for each in alternatives]
                    for each in alternatives:
                        dependents[each.name].append((trait_key, index))
        learnable_keys = [key for key, entries in pending.items() if not entries]
        for learnable_key in learnable_keys:  # breadth-first: the loop appends to this list
            for trait_key, index in dependents.pop(self.rows_by_trait_key[learnable_key].name, ()):
                if pending[trait_key].pop(index, None) and not pending[trait_key]:
                    learnable_keys.append(trait_key)
        return {
            self.rows_by_trait_key[key].name: next(iter(entries.values()))[0]
            for key, entries in pending.items()
            if entries
        }


@lru_cache(16)
def index_prerequisites(rulebook: Rulebook) -> PrerequisiteIndex:
    return PrerequisiteIndex(rulebook)
