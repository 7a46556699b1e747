"""The help of form fields. It is looked up only when a form is displayed, so no rule pays for it."""

import re
from functools import cache
from typing import Any

from tableside.rules.content.bundled_toml import read_bundled_toml
from tableside.rules.engine.game_interface import AnyGame
from tableside.rules.engine.prompts import FormField

_REPETITION_SUFFIX = re.compile(r"[#_-]?\d+$")


@cache
def _load_catalogs(game_package: str) -> list[dict[str, Any]]:
    return [read_bundled_toml(package, "field_help") for package in (game_package, "tableside.rules.commands")]


def get_field_help(game: AnyGame, field: FormField) -> str:
    """Return the field's own help, or else the text for it in a `field_help.toml`, or else ""."""
    form_name, _, key = field.key.partition(".")
    texts = (
        catalog.get(section, {}).get(_REPETITION_SUFFIX.sub("", key))
        for section in (_REPETITION_SUFFIX.sub("", form_name), "any")
        for catalog in _load_catalogs(game.rulebook_type.__module__.rpartition(".")[0])
    )
    return field.help or next(filter(None, texts), "")
