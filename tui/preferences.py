"""The user's config file: theme, ASCII-only drawing and custom key bindings."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from textual.theme import BUILTIN_THEMES

from tableside.rules.errors import RuleError
from tableside.rules.serialization import Stored, replace
from tableside.rules.text import match_name, sanitize_text
from tableside.saves.storage import campaign_directory
from tableside.saves.storage.atomic_write import write_text
from tableside.tui.key_names import parse_key
lazy from tableside.saves.formats.document_reader import (
    EmptyFileError,
    InvalidFileError,
    convert_document,
    read_document,
)
lazy from tableside.saves.formats.toml_editor import edit_toml

THEMES = sorted(name for name in BUILTIN_THEMES if "ansi" not in name)


class Preferences(Stored, frozen=True):
    theme: str = "textual-dark"
    ascii: bool = False
    keys: dict[str, str] = {}
    """Maps a key to the key that it stands for or, after a colon, to the command line that it runs."""


def get_config_path() -> Path:
    return campaign_directory.get_data_directory() / "config.toml"


def _parse_bindings(bindings: dict[str, str]) -> dict[str, str]:
    """Return `bindings` with canonical key names, refusing any that could never fire."""
    parsed: dict[str, str] = {}
    for spelling, target in bindings.items():
        key = parse_key(spelling)
        if key in parsed:
            raise RuleError(f"“{spelling}” binds {key} a second time.", "Remove one of the two.", code="duplicate_key")
        is_line = len(target) > 1 and target[0] == ":"
        parsed[key] = target if is_line else parse_key(target)
        if not is_line and parsed[key] != "f1" and re.fullmatch(r"alt\+.+|(.+\+)?f[0-9]+", parsed[key]):
            raise RuleError(
                f"“{spelling}” stands for {target}, which has no action. "
                "Put the new key on the left of = and the existing key on the right."
            )
    return parsed


def _parse_preferences(settings: dict[str, Any], path: str) -> Preferences:

    preferences = convert_document(settings, Preferences, path)
    try:
        keys = _parse_bindings(preferences.keys)
        return replace(
            preferences, theme=match_name(preferences.theme, THEMES, lambda name: (name,), "theme"), keys=keys
        )
    except RuleError as error:
        raise InvalidFileError(path, error) from None


def _split_settings(data: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for name, value in data.items():
        if isinstance(value, dict):
            yield from ({name: {key: target}} for key, target in value.items())
        else:
            yield {name: value}


def load_preferences() -> tuple[Preferences, str]:
    """Return the valid settings of the config file, and a warning about the invalid ones or ""."""
    path = str(get_config_path())
    if not Path(path).exists():
        return Preferences(), ""

    try:
        data = read_document(path)
    except EmptyFileError:
        return Preferences(), ""
    except RuleError as error:
        return Preferences(), f"{error} Until then the defaults are used."
    try:
        return _parse_preferences(data, path), ""
    except RuleError:
        return _parse_valid_settings(data, path)


def _parse_valid_settings(data: dict[str, Any], path: str) -> tuple[Preferences, str]:
    """Validate the settings one at a time, so that an invalid one does not discard the others."""
    valid_settings: dict[str, Any] = {}
    preferences, errors = Preferences(), []
    for setting in _split_settings(data):
        [(name, value)] = setting.items()
        candidate = valid_settings | {name: valid_settings.get(name, {}) | value if isinstance(value, dict) else value}
        try:
            preferences, valid_settings = _parse_preferences(candidate, path), candidate
        except RuleError as error:
            errors.append(str(error))
    if not errors:
        return preferences, ""
    causes = " ".join(error_message.removeprefix(f"{sanitize_text(path)}: ") for error_message in dict.fromkeys(errors))
    return preferences, f"{sanitize_text(path)}: {causes} The rest of the file is used."


def save_theme(theme: str) -> None:
    """Write `theme` and nothing else. An invalid config is not modified, since it may be half edited."""

    path = get_config_path()
    if warning := load_preferences()[1]:
        raise RuleError(f"The theme lasts only until you quit, as the config has an error. {warning}")
    campaign_directory.create_private_directory(path.parent)
    try:
        text = path.read_bytes().decode() if path.exists() else ""
    except (OSError, ValueError) as error:
        raise RuleError(f"The theme could not be kept in {path}: {error}.") from None
    write_text(str(path), [edit_toml(text, {}, {"theme": theme}, str(path))], overwrite=True)
