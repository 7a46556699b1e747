"""Parses a check line such as `critical 40 adv 2`: words and integers, in any spacing."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, NoReturn

from tableside.rules.dice.symbols import normalize_symbols
from tableside.rules.errors import ParseError

_TOKEN = re.compile(r"(?P<number>(?:[-+]\s*)?[0-9]+)|[A-Za-z]+|[^\s,]")
_MAX_NUMBER_LENGTH = 12


class NumberLimits(NamedTuple):
    minimum: int
    maximum: int
    default: int | None = None
    """The value if the number is omitted; None if the number is required."""


SCORE_LIMITS = NumberLimits(-9999, 9999)


class CheckParser:
    """A left-to-right tokenizer whose errors carry an offset and examples from `usage`."""

    def __init__(self, line: str, usage: Sequence[str]) -> None:
        self._tokens = _TOKEN.finditer(normalize_symbols(line))
        self._next_token = next(self._tokens, None)
        self._length = len(line)
        self._usage = usage
        self.check_name = self._previous_text = self._get_token_text()
        self._advance_token()

    def accept_word(self, word: str) -> bool:
        is_match = self._get_token_text() == word
        if is_match:
            self._advance_token()
        return is_match

    def parse_number(self, limits: NumberLimits = SCORE_LIMITS) -> int:
        error_message = f"“{self._previous_text}” takes a whole number from {limits.minimum} to {limits.maximum}."
        if self._next_token is None or self._next_token.lastgroup != "number":
            return self.raise_error(error_message) if limits.default is None else limits.default
        digits = "".join(self._get_token_text().split())
        if len(digits) > _MAX_NUMBER_LENGTH or not limits.minimum <= int(digits) <= limits.maximum:
            self.raise_error(error_message)
        self._advance_token()
        return int(digits)

    def parse_options(self, limits_by_option: Mapping[str, NumberLimits | None]) -> dict[str, int]:
        """Parse options in any order, each at most once. One without limits is a flag: 1."""
        values: dict[str, int] = {}
        while (word := self._get_token_text()) in limits_by_option:
            if word in values:
                self.raise_error(f"“{word}” is there twice.")
            self._advance_token()
            limits = limits_by_option[word]
            values[word] = 1 if limits is None else self.parse_number(limits)
        return values

    def require_end(self) -> None:
        if self._next_token is not None:
            self.raise_error(f"Cannot read “{self._next_token[0][:20]}” here.")

    def raise_error(self, cause: str) -> NoReturn:
        examples = " or ".join(line for line in self._usage if line.startswith(self.check_name))
        offset = self._length if self._next_token is None else self._next_token.start()
        raise ParseError(f"{cause} Write it like: {examples}", offset)

    def _get_token_text(self) -> str:
        return "" if self._next_token is None else self._next_token[0].lower()

    def _advance_token(self) -> None:
        self._previous_text = self._get_token_text()
        self._next_token = next(self._tokens, None)
