"""Separates a line's whitespace, labels and comment, and scans the remaining text."""

import re
from string import ascii_lowercase, ascii_uppercase

from tableside.rules.dice.dialect_hints import DICE_PATTERN, find_correction, list_multiplications
from tableside.rules.dice.hints import Hint, NotationError
from tableside.rules.dice.symbols import normalize_symbols

MAX_NOTATION_LENGTH = 500

_CONTROL = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_TOKEN = re.compile(r"\[\[|\]\]|[^\s\[\]#]+|\[[^\]]*\]?|\]|#.*")
_WHOLE_INLINE_ROLL = re.compile(r"\s*(?:[/!][A-Za-z]+\s*)?(\[\[)(?:[^\[\]]|\[[^\[\]]*\])*(\]\])\s*(?:[#{].*)?")
_EXPANSIONS = {"[[": "(", "]]": ")", "≥": ">=", "≤": "<=", "⩾": ">=", "⩽": "<="}
_TRAILING_ADVICE = "It is not a modifier. Join dice and numbers with + - * or /, and put words in [brackets]."
_OPERATORS = "+-*/()<>="
_DIGITS = re.compile("[0-9]+")
_WORD = re.compile(r"[^\W\d]+")
# str.lower would turn some other letters into ASCII ones, and change the length.
_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)


def _blank_delimiters(line: str) -> str:
    """Replace code quotes, and the [[ ]] around a whole roll, with spaces."""
    line = line.replace("`", " ")
    if match := _WHOLE_INLINE_ROLL.fullmatch(line):
        before, after = line[: match.start(1)], line[match.end(2) :]
        return f"{before}  {line[match.end(1) : match.start(2)]}  {after}"
    return line


class Scanner:
    def __init__(self, line: str) -> None:
        if len(line) > MAX_NOTATION_LENGTH:
            raise NotationError(
                f"A line can have at most {MAX_NOTATION_LENGTH} characters. Shorten it.", MAX_NOTATION_LENGTH
            )
        self.line = line = line.rstrip()
        if control := _CONTROL.search(line):
            raise NotationError(
                f"Cannot read the control character U+{ord(control[0]):04X}. Remove it.", control.start()
            )
        self.normalized = _blank_delimiters(normalize_symbols(line))
        """`line` with ASCII symbols, at the same offsets."""
        self.text = ""
        self.position = 0
        self.start = 0
        """The index where the expression begins, after any command prefix."""
        self.is_secret = False
        self.repeat_count = 1
        self.comment = ""
        self.labels: dict[int, str] = {}
        self.gap_indexes: set[int] = set()
        """The indexes in `text` that were preceded by a space or a label."""
        self.offsets: list[int] = []
        """The offset in `line` of each index in `text`."""
        end = 0
        for match in _TOKEN.finditer(self.normalized):
            token, index = match[0], len(self.text)
            if token[0] == "#":
                is_enclosed = line.lstrip().startswith("`") or "[[" in line[: match.start()]
                comment_end = len(self.normalized.rstrip()) if is_enclosed else len(line)
                self.comment = line[match.start() + 1 : comment_end].strip()
                break
            end = match.end()
            if token[0] != "[" or token == "[[":
                self.gap_indexes.add(index)
                for offset, symbol in enumerate(_EXPANSIONS.get(token, token), match.start()):
                    expanded = _EXPANSIONS.get(symbol, symbol)
                    self.text += expanded.translate(_LOWER)
                    self.offsets += [min(offset, end - 1)] * len(expanded)
            elif token[-1] == "]":
                label = f"[{line[match.start() + 1 : end - 1]}]"
                self.labels[index] = self.labels.get(index, "") + label
            else:
                raise NotationError("This label is never closed. End it with ].", match.start())
        self.offsets.append(end)

    def is_next(self, *tokens: str) -> bool:
        return self.text.startswith(tokens, self.position)

    def accept_token(self, *tokens: str) -> str:
        """Consume and return the first of `tokens` that comes next; "" if none does."""
        if self.text.startswith(tokens, self.position):
            for token in tokens:
                if self.text.startswith(token, self.position):
                    self.position += len(token)
                    return token
        return ""

    def is_at_digit(self, lookahead: int = 0) -> bool:
        return _DIGITS.match(self.text, self.position + lookahead) is not None

    def parse_digits(self) -> int | None:
        """Consume the digits up to the next gap and return their value, or None."""
        match = _DIGITS.match(self.text, self.position)
        if not match:
            return None
        start, end = match.span()
        self.position += 1
        while self.position < end and self.position not in self.gap_indexes:
            self.position += 1
        return int(self.text[start : self.position])

    def parse_number(self, is_signed: bool = False) -> int | None:
        is_negative = is_signed and self.is_at_digit(1) and self.accept_token("-")
        number = self.parse_digits()
        if number is None:
            return None
        if self.is_at_digit():
            raise self._build_adjacent_numbers_error(number)
        return -number if is_negative else number

    def _build_adjacent_numbers_error(self, first: int) -> NotationError:
        cause = "A space cannot join two numbers."
        rest = self._reconstruct_text(self.position, len(self.text))
        if re.fullmatch("[0-9]+x", rest, re.IGNORECASE):
            hints = list_multiplications(self._reconstruct_text(self.start, self.position), rest[:-1])
            return self.build_error(cause, None, *(self.build_hint(*hint) for hint in hints))
        added = self.build_replacement_hint(self.position, self.position, "+", "to add them")
        if not re.match(DICE_PATTERN, self.text[self.position :]):
            joined = self.build_replacement_hint(self.position, self.position, "", "for one number")
            return self.build_error(cause, None, added, joined)
        if self.text[self.start : self.position] != str(first):
            return self.build_error(cause, None, added)
        return self.build_error(cause, None, self.build_hint(f"{first}x {rest}", "to repeat the roll"))

    def peek_word(self) -> str:
        """Return the next letters if they were typed as a separate word, otherwise ""."""
        match = _WORD.match(self.normalized, self.offsets[self.position]) if self.position in self.gap_indexes else None
        if not match or self.normalized[match.end() : match.end() + 1].isdigit():
            return ""
        return match[0].translate(_LOWER)

    def build_hint(self, expression: str, purpose: str = "") -> Hint:
        """Return a hint of `expression` with the line's prefix, repeat count and comment."""
        secret = "/gmroll " if self.is_secret else ""
        repeats = f"{self.repeat_count}x " if self.repeat_count > 1 else ""
        comment = f" # {self.comment}" if self.comment else ""
        return Hint(f"{secret}{repeats}{expression.strip()}{comment}", purpose)

    def build_replacement_hint(self, start: int, end: int, replacement: str, purpose: str = "") -> Hint:
        """Return a hint of the whole line with `replacement` for `text[start:end]`."""
        labels = "".join(label for index, label in self.labels.items() if start < index <= end)
        before, after = (self._reconstruct_text(self.start, start), self._reconstruct_text(end, len(self.text)))
        gap = " " if start < end and self._needs_gap(end) else ""
        return self.build_hint(f"{before}{replacement}{labels}{gap}{after}", purpose)

    def _needs_gap(self, index: int) -> bool:
        neighbours = self.text[index - 1 : index + 1]
        return index in self.gap_indexes and not any(symbol in _OPERATORS for symbol in neighbours)

    def _reconstruct_text(self, start: int, end: int) -> str:
        """Return `text[start:end]` with its labels, original case and significant spaces."""
        parts = []
        for index in range(start, end):
            symbol = self.text[index]
            parts += [
                " " if index > start and self._needs_gap(index) else "",
                self.normalized[self.offsets[index]] if symbol.isalpha() else symbol,
                self.labels.get(index + 1, ""),
            ]
        return "".join(parts)

    def split_expression(self, index: int) -> tuple[str, str]:
        """Return the normalized expression as typed, split at `index`."""
        first, middle, last = self.offsets[self.start], self.offsets[index], self.offsets[-1]
        return self.normalized[first:middle], self.normalized[middle:last]

    def build_error(self, cause: str, index: int | None = None, *hints: Hint) -> NotationError:
        return NotationError(cause, self.offsets[self.position if index is None else index], hints)

    def build_unparsed_error(self, correction: str, index: int | None = None, *hints: Hint) -> NotationError:
        index = self.position if index is None else index
        rest = self.line[self.offsets[index] : self.offsets[-1]].strip()
        cause = f"Cannot read “{rest}”." if rest else "The line ends too soon."
        return self.build_error(f"{cause} {correction}", index, *hints)

    def build_trailing_error(self, index: int, advice: str = _TRAILING_ADVICE, *hints: Hint) -> NotationError:
        """Return the error for non-notation text at `index`; `advice` is the fallback."""
        if correction := find_correction(*self.split_expression(index)):
            return self.build_unparsed_error(
                correction.advice, index, *(self.build_hint(*hint) for hint in correction.hints)
            )
        return self.build_unparsed_error(advice, index, *hints)
