"""Translates the names in other programs' files to ours, with the tables in names.toml."""

from functools import cache
from typing import Any

from tableside.rules.content.bundled_toml import read_bundled_toml
from tableside.rules.games.anima.schema import Rules
from tableside.rules.importing.draft import ImportDraft, list_match_keys

type Draft = ImportDraft[Rules]


def get_name_table(category: str) -> dict[str, Any]:
    table: dict[str, Any] = read_bundled_toml(__name__.rpartition(".")[0], "names")[category]
    return table


@cache
def _index_names(category: str) -> dict[str, str]:
    table = get_name_table(category)
    return {list_match_keys(alias)[0]: name for name, aliases in table.items() for alias in (name, *aliases)}


def translate_name(category: str, text: str, default: str | None = None) -> str:
    """Return our name for `text`. An unknown one gives `default`, or else `text` itself."""
    return _index_names(category).get(list_match_keys(text)[0], text if default is None else default)


def find_translated_row(draft: Draft, table_name: str, text: str) -> Any:
    return draft.find_row(table_name, translate_name(table_name, text))
