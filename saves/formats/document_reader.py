"""Reads the TOML and JSON files that users write: packs, characters and the config."""

import io
import re
import stat
import tomllib
from pathlib import Path
from typing import Any

import msgspec

from tableside.rules.content.type_coercion import SchemaError, coerce_value, convert_to_struct, get_type_info
from tableside.rules.errors import RuleError
from tableside.rules.text import sanitize_text

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 60 * MEGABYTE
"""Four times a campaign's content limit: TOML spreads a list over indented lines."""
MAX_NESTING_DEPTH = 32

_TOO_DEEP_MESSAGE = f"It is nested more than {MAX_NESTING_DEPTH} levels deep. Flatten it."
# tomllib takes quadratic time and memory on a long dotted key, so one is rejected before parsing.
_DEEP_KEY_PATTERN = re.compile(
    rf"""(?:^|[{{,])[ \t\[]{{0,80}}(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+') *+\. *+){{{MAX_NESTING_DEPTH}}}""", re.M
)
_STRING_PATTERN = re.compile(r""""(?:[^"\\\n]++|\\.?)*+"?|'[^'\n]*+'?""")


class InvalidFileError(RuleError):
    def __init__(self, path: str, reason: object, line_number: int | None = None, code: str = "invalid_file") -> None:
        location = f"{path}, line {line_number}" if line_number else path
        super().__init__(sanitize_text(f"{location}: {reason}"), code=code)


class EmptyFileError(InvalidFileError):
    """The file has only whitespace, which some callers accept."""


def read_bytes(path: str, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    try:
        status = Path(path).stat()
        if not stat.S_ISREG(status.st_mode):
            raise InvalidFileError(path, "It is not a file. Name one.", code="not_a_file")
        if status.st_size > max_bytes:
            reason = f"It is over the limit of {max_bytes // MEGABYTE:,} MB. Split it up."
            raise InvalidFileError(path, reason, code="file_too_large")
        return Path(path).read_bytes()
    except OSError as error:
        reason = f"{error.strerror}. Check the name and its permissions."
        raise InvalidFileError(path, reason, code="read_failed") from None


def decode_text(content: bytes, path: str, remedy: str = "") -> str:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line_number = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidFileError(path, f"It is not UTF-8 text. {remedy or 'Save it as UTF-8.'}", line_number) from None
    if not text or text.isspace():
        raise EmptyFileError(path, "It is empty. Check that it is the right file.")
    return text


def read_text(path: str, max_bytes: int = MAX_FILE_BYTES) -> str:
    return decode_text(read_bytes(path, max_bytes), path)


def read_document(path: str, max_bytes: int = MAX_FILE_BYTES) -> dict[str, Any]:
    """Parse `path` as JSON if its suffix is .json, else as TOML, and strip control characters from its strings."""
    return parse_document(read_text(path, max_bytes), path, is_json=path.lower().endswith(".json"))


def parse_document(text: str, path: str, is_json: bool) -> dict[str, Any]:
    """`path` names the source of `text` in errors."""
    if not isinstance(data := parse_value(text, path, is_json), dict):
        raise InvalidFileError(path, "It holds no named fields. Check that it is the right file.")
    return data


def parse_value(text: str, path: str, is_json: bool) -> Any:
    try:
        if not is_json and _DEEP_KEY_PATTERN.search(_STRING_PATTERN.sub('""', text)):
            raise RecursionError
        return sanitize_document(msgspec.json.decode(text) if is_json else tomllib.loads(text), MAX_NESTING_DEPTH)
    except RecursionError:
        raise InvalidFileError(path, _TOO_DEEP_MESSAGE) from None
    except ValueError as error:
        raise _build_syntax_error(path, text, error, "JSON" if is_json else "TOML") from None


def _build_syntax_error(path: str, text: str, error: ValueError, format_name: str) -> InvalidFileError:
    reason, _, location = str(error).removeprefix("JSON is malformed: ").partition(" (")
    line_number = text.rstrip().count("\n") + 1
    if isinstance(error, tomllib.TOMLDecodeError):
        reason, line_number = error.msg, min(error.lineno, line_number)
    elif match := re.search(r"byte (\d+)", location):
        line_number = text.encode().count(b"\n", 0, int(match[1])) + 1
    elif match := re.search("[0-9]{4300}", text):
        reason, line_number = "a number is far too long", text.count("\n", 0, match.start()) + 1
    if reason.startswith(("Cannot overwrite", "Cannot declare")):
        return InvalidFileError(path, "The same name is given twice. Remove or rename one.", line_number)
    remedy = "Check its quotes, commas and brackets."
    if "truncated" in reason:
        remedy = "Check that it was saved and copied whole."
    if "at the end of a table declaration" in reason:
        remedy = 'Quote a name that has spaces or accents: [weapons."Heavy axe"].'
    return InvalidFileError(path, f"It is not valid {format_name} ({reason[:80]}). {remedy}", line_number)


def sanitize_document(value: Any, max_depth: int = MAX_NESTING_DEPTH) -> Any:
    """Strip control characters from the strings in `value`. Raise `RecursionError` below `max_depth`.

    Containers are modified in place to save memory. Leading and trailing spaces are kept: log segments need them.
    """
    if isinstance(value, str):
        return value if value.isprintable() else sanitize_text(f"|{value}|")[1:-1]
    if isinstance(value, list | dict) and not max_depth:
        raise RecursionError
    if isinstance(value, list):
        value[:] = [sanitize_document(item, max_depth - 1) for item in value]
    elif isinstance(value, dict):
        if not "".join(value).isprintable():
            value = {sanitize_document(key, 0): item for key, item in value.items()}
        for key, item in value.items():
            value[key] = sanitize_document(item, max_depth - 1)
    return value


def convert_document[T](data: Any, target_type: type[T], path: str) -> T:
    """Convert `data` to `target_type`, ignoring the case of field names. An error names the invalid field."""
    try:
        return msgspec.convert(data, target_type, str_keys=True)
    except msgspec.ValidationError:
        try:
            converted: T = convert_to_struct(coerce_value(data, get_type_info(target_type)), target_type)
        except SchemaError as schema_error:
            raise InvalidFileError(path, schema_error) from None
        return converted
