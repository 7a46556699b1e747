"""The rows and the character that importers collect. Nothing here changes a campaign."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, count
from typing import Any

import msgspec

from tableside.rules.content.rulebook import Rulebook
from tableside.rules.content.schema import (
    MAX_TEXT_LENGTH,
    coerce_rule_value,
    get_table_struct,
    load_default_rulebook,
    split_rule_key,
)
from tableside.rules.content.type_coercion import format_input_text, to_json_data
from tableside.rules.errors import RuleError
from tableside.rules.importing.report import ImportReport
from tableside.rules.search import normalize_for_search
from tableside.rules.serialization import replace
from tableside.rules.sheet.builder import CharacterBuilder
from tableside.rules.sheet.model import Purchase, Sheet
from tableside.rules.text import MAX_NAME_LENGTH, normalize_name, parse_name

type RowPredicate = Callable[[Any], object]

_OMITTED_WORD_SETS = ((), ("the",), ("the", "of", "a"), ("the", "of", "a", "an", "and", "to", "in"))
"""The words that another program's ids may omit."""


def list_match_keys(name: str) -> list[str]:
    """Return the forms in which `name` is matched, the strictest first. None has case, accents or punctuation."""
    words = re.findall(r"[^\W_]+", re.sub("['’]", "", normalize_for_search(name)))
    keys = ("".join(word for word in words if word not in omitted_words) for omitted_words in _OMITTED_WORD_SETS)
    return [key for key in dict.fromkeys(keys) if key] or [name]


class ImportDraft[R: Rulebook]:
    def __init__(self, builder: CharacterBuilder[R]) -> None:
        self._builder, self.rulebook = builder, builder.rulebook
        self.report = ImportReport()
        self.overrides: dict[str, Any] = {}
        self.replaceable_keys: set[str] = set()
        """The keys of the campaign's rows that `overrides` only complete."""
        self.new_names_by_key: dict[str, str] = {}
        """The provisional rows of the campaign to rename before `overrides` apply."""
        self.row_names_by_id: dict[str, str] = {}
        self.final_steps: list[Callable[[], None]] = []
        """Called after the last file, to resolve references between files."""
        self.character_name = ""
        self.ratings: dict[str, int] = {}
        self.choices: dict[str, str] = {}
        self.is_locked, self.earned_experience = False, 0
        self.ledger: list[Purchase] = []
        self.items: dict[str, int] = {}
        self.money = 0
        self._tables: dict[str, dict[str, Any]] = {}
        self._names_by_match_key: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        self._reserved_keys: set[str] = set()

    def build_sheet(self) -> Sheet:
        ratings = frozendict({key: value for key, value in self.ratings.items() if value})
        choices = frozendict({key: value for key, value in self.choices.items() if value})
        return Sheet("paper", ratings, choices, self.is_locked, self.earned_experience, tuple(self.ledger))

    def create_builder(self) -> CharacterBuilder[R]:
        """Return a builder whose rulebook has the rows of this draft."""
        tables: dict[str, Any] = {table_name: frozendict(rows) for table_name, rows in self._tables.items()}
        return type(self._builder)(replace(self.rulebook, **tables))

    @contextmanager
    def skip_on_error(self, name: str) -> Iterator[None]:
        try:
            yield
        except RuleError as error:
            self.report.add_items("Skipped", str(error).rstrip("."), name or "an entry without a name")

    def fit_name(self, text: str, max_length: int = MAX_NAME_LENGTH) -> str:
        if len(text) > max_length:
            self.report.add_items("Differs", "Shortened", text)
        return parse_name(text[:max_length])

    def add_item(self, name: str, quantity: int = 1) -> None:
        if name and quantity > 0:
            name = self.fit_name(name)
            name = next((known for known in self.items if normalize_name(known) == normalize_name(name)), name)
            self.items[name] = self.items.get(name, 0) + quantity
            self.report.add_items("Read", "Belongings", name)

    # Rows

    def _get_table(self, table_name: str) -> dict[str, Any]:
        if table_name not in self._tables:
            self._tables[table_name] = {}
            bundled_names = getattr(load_default_rulebook(type(self.rulebook)), table_name)
            self._reserved_keys.update(normalize_name(f"{table_name}.{name}") for name in bundled_names)
            for row in getattr(self.rulebook, table_name).values():
                self._index_row(table_name, row)
        return self._tables[table_name]

    def _index_row(self, table_name: str, row: Any) -> None:
        self._tables[table_name][row.name] = row
        self._reserved_keys.add(normalize_name(f"{table_name}.{row.name}"))
        for match_key in list_match_keys(row.name):
            self._names_by_match_key[table_name, match_key].append(row.name)

    def find_row(self, table_name: str, name: str, predicate: RowPredicate = bool) -> Any:
        """Return the row of the campaign or of this draft that matches `name` and `predicate`, or None."""
        table = self._get_table(table_name)
        matches = (self._names_by_match_key.get((table_name, key), ()) for key in list_match_keys(name))
        rows = (table.get(row_name) for row_name in chain([name], *matches))
        return next((row for row in rows if row and predicate(row)), None)

    def _choose_free_name(self, table_name: str, name: str, qualifier: str) -> str:
        self._get_table(table_name)
        stem = name[: MAX_NAME_LENGTH - len(qualifier) - 3]
        names = chain([name, f"{stem} ({qualifier})"], (f"{stem} ({qualifier}) {number}" for number in count(2)))
        return next(each for each in names if normalize_name(f"{table_name}.{each}") not in self._reserved_keys)

    def put_row(self, table_name: str, name: str, fields: Mapping[str, Any]) -> str:
        """Validate `fields`, store them as the row `name`, and return `name`."""
        key, rulebook_type = f"{table_name}.{name}", type(self.rulebook)
        if len(fields.get("description", "")) > MAX_TEXT_LENGTH:
            fields = {**fields, "description": fields["description"][: MAX_TEXT_LENGTH - 1] + "…"}
            self.report.add_items("Differs", f"Description cut at {MAX_TEXT_LENGTH:,} characters", name)
        self._get_table(table_name)
        value = self.overrides[key] = coerce_rule_value(rulebook_type, key, dict(fields))
        row_type = get_table_struct(rulebook_type, table_name).cls
        self._index_row(table_name, msgspec.convert(value | {"name": name}, row_type, str_keys=True))
        return name

    def _report_differences(self, row: Any, fields: Mapping[str, Any], heading: str) -> None:
        """Report the `fields` whose values are not those of `row`."""
        values = to_json_data(row)
        differences = [
            f"{field} {format_input_text(value) or 'none'}, ours {format_input_text(values[field]) or 'none'}"
            for field, value in to_json_data(fields).items()
            if value != values[field]
        ]
        self.report.add_items("Differs", heading, f"{row.name} ({'; '.join(differences)})" if differences else "")

    def add_exact_row(self, table_name: str, name: str, fields: Mapping[str, Any], base_name: str = "") -> str:
        """Return the name of a row with the values in `fields`, adding one if necessary. No row is replaced.

        The row `base_name`, if it exists, is the campaign's version, and supplies the fields that the file lacks.
        """
        name, heading, values = self.fit_name(name), table_name.capitalize(), to_json_data(fields)
        for candidate in filter(None, (base_name, name, f"{name} (imported)")):
            if row := self.find_row(table_name, candidate, lambda row: values.items() <= to_json_data(row).items()):
                self.report.add_items("Read", heading, name if row.name == name else f"{name} as {row.name}")
                return str(row.name)
        base_row = self.find_row(table_name, base_name)
        values = (to_json_data(base_row) | {"note": ""} if base_row else {}) | values
        name = self.put_row(table_name, self._choose_free_name(table_name, name, "imported"), values)
        if base_row:
            self._report_differences(base_row, fields, f"Added as {name}, since it differs from")
        self.report.add_items("Read", heading, name)
        return name

    def _find_power(self, table_name: str, name: str, qualifier: str, is_same_kind: RowPredicate) -> Any:
        """Return the row for the power `name`. A namesake of another kind has made it "name (qualifier)"."""
        qualified_row = self.find_row(table_name, f"{name} ({qualifier})", is_same_kind)
        return qualified_row or self.find_row(table_name, name, is_same_kind)

    def add_provisional_power(
        self, table_name: str, name: str, fields: Mapping[str, Any], qualifier: str, is_same_kind: RowPredicate
    ) -> str:
        """Return the name of the matching row. If there is none, add a provisional one with `fields`."""
        name = self.fit_name(name)
        if row := self._find_power(table_name, name, qualifier, is_same_kind):
            if f"{table_name}.{row.name}" not in self.overrides:
                self.report.add_items("Read", f"Matched to the campaign's {table_name}", row.name)
            return str(row.name)
        name = self.put_row(
            table_name, self._choose_free_name(table_name, name, qualifier), {**fields, "provisional": True}
        )
        self.report.add_items("Differs", f"Not in the campaign, so added as provisional {table_name}", name)
        return name

    def add_catalog_power(
        self, table_name: str, name: str, fields: Mapping[str, Any], qualifier: str, is_same_kind: RowPredicate
    ) -> str:
        """Add a catalogue's power, and return the name of its row. A bundled row gains only the description."""
        name = self.fit_name(name)
        row = self._find_power(table_name, name, qualifier, is_same_kind)
        key, heading = f"{table_name}.{row.name if row else name}", f"New {table_name}"
        if row is None:
            name = self._choose_free_name(table_name, name, qualifier)
        elif key in self.overrides:
            raise RuleError("Listed twice, so only the first is read.", code="duplicate_row")
        elif self.is_bundled(key):
            costs = {field: fields[field] for field in row.basic_fields if field in fields}
            self._report_differences(row, costs, "Our row stands")
            self.replaceable_keys.add(key)
            name, heading = row.name, f"Descriptions of our {table_name}"
            fields = to_json_data(row) | {"description": row.description or fields.get("description", "")}
        elif row.provisional:
            fields = {**fields, "description": fields.get("description") or row.description, "note": row.note}
            heading = f"Provisional {table_name} filled in"
            if normalize_name(row.name) in map(normalize_name, (name, f"{name} ({qualifier})")):
                name = row.name
            else:
                name = self._choose_free_name(table_name, name, qualifier)
        else:
            name, heading = row.name, f"{table_name.capitalize()} that the campaign has"
        self.put_row(table_name, name, fields)
        if row and row.name != name:
            self.new_names_by_key[key] = name
            del self._tables[table_name][row.name]
        self.report.add_items("Read", heading, name)
        return name

    def is_bundled(self, key: str) -> bool:
        table_name, name = split_rule_key(key)
        return name in getattr(load_default_rulebook(type(self.rulebook)), table_name)
