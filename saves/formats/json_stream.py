"""Incremental parser for a large JSON object: one member, or one array item, at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from tableside.saves.storage.atomic_write import SaveError

MAX_ITEM_LENGTH = 32_000_000
_CHUNK_SIZE = 1 << 16
_NON_WHITESPACE = re.compile(r"\S")
_PARTIAL_TOKEN = re.compile(r"[-+.\\\w]{0,12}")


class JsonStream:
    def __init__(self, file: TextIO, path: str) -> None:
        self._file, self._path = file, path
        self._decoder = json.JSONDecoder()
        self._buffer, self._offset, self._value_offset, self._consumed_line_count = "", 0, 0, 0

    def build_error(self, cause: str, offset: int | None = None, code: str = "invalid_export") -> SaveError:
        """Return an error for the line at `offset`, by default the start of the last value read."""
        offset = self._value_offset if offset is None else offset
        line_number = self._consumed_line_count + self._buffer.count("\n", 0, offset) + 1
        return SaveError(f"{self._path}, line {line_number}: {cause}", code=code)

    def _build_truncation_error(self, offset: int) -> SaveError:
        return self.build_error("The file is cut short.", offset, "truncated_file")

    def _read_chunk(self) -> bool:
        try:
            chunk = self._file.read(max(_CHUNK_SIZE, len(self._buffer) - self._offset))
        except UnicodeDecodeError:
            raise SaveError(f"{self._path} is not UTF-8 text.", "Save it as UTF-8.", code="invalid_encoding") from None
        if chunk:
            self._consumed_line_count += self._buffer.count("\n", 0, self._offset)
            self._buffer, self._offset, self._value_offset = (self._buffer[self._offset :] + chunk, 0, 0)
        return bool(chunk)

    def _peek_token(self) -> str:
        while not (match := _NON_WHITESPACE.search(self._buffer, self._offset)):
            self._offset = len(self._buffer)
            if not self._read_chunk():
                return ""
        self._offset = match.start()
        return match[0]

    def _expect_token(self, *tokens: str) -> str:
        if (token := self._peek_token()) not in tokens:
            expected = " or ".join(f"“{candidate}”" if candidate else "the end" for candidate in tokens)
            raise (
                self.build_error(f"Expected {expected}.", self._offset)
                if token
                else self._build_truncation_error(self._offset)
            )
        self._offset += len(token)
        return token

    def read_value(self) -> Any:
        self._peek_token()
        while True:
            try:
                value, end = self._decoder.raw_decode(self._buffer, self._offset)
            except json.JSONDecodeError as error:
                # More input can only fix an error in the buffer's last token, such as "fals".
                if not (error.msg.startswith("Unterminated") or _PARTIAL_TOKEN.fullmatch(self._buffer, error.pos)):
                    raise self.build_error(f"{error.msg.removesuffix(' at')}.", error.pos) from None
                if len(self._buffer) - self._offset > MAX_ITEM_LENGTH:
                    cause = f"An item has at most {MAX_ITEM_LENGTH:,} characters."
                    raise self.build_error(cause, self._offset, "item_too_long") from None
                if not self._read_chunk():
                    raise self._build_truncation_error(error.pos) from None
            except ValueError, RecursionError:
                cause = "A number is too long, or brackets are nested too deep."
                raise self.build_error(cause, self._offset) from None
            else:
                if end < len(self._buffer) or not self._read_chunk():
                    self._value_offset, self._offset = self._offset, end
                    return value

    def _iterate_elements(self, opening: str, closing: str) -> Iterator[None]:
        self._expect_token(opening)
        if self._peek_token() == closing:
            self._expect_token(closing)
            return
        yield
        while self._expect_token(",", closing) == ",":
            yield

    def read_keys(self) -> Iterator[str]:
        """Yield the top-level keys. After each, the caller must call `read_value` or exhaust `read_items`."""
        for _ in self._iterate_elements("{", "}"):
            key = str(self.read_value())
            self._expect_token(":")
            yield key
        self._expect_token("")

    def read_items(self) -> Iterator[Any]:
        return (self.read_value() for _ in self._iterate_elements("[", "]"))
