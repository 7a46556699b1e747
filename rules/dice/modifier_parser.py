"""Parses the modifiers of one dice term and rejects those on which dialects disagree."""

import re

from tableside.rules.dice.bounds import can_match, compute_die_bounds, list_non_triggering_values
from tableside.rules.dice.dialect_hints import list_multiplications
from tableside.rules.dice.hints import Hint
from tableside.rules.dice.scanner import Scanner
from tableside.rules.dice.selections import count_kept_dice, respell_selections
from tableside.rules.dice.syntax_tree import (
    Clamp,
    Compound,
    DiceModifier,
    DiceNode,
    Explode,
    FaceCondition,
    Reroll,
    Select,
    TriggeredModifier,
)
from tableside.rules.dice.term import get_die_faces
from tableside.rules.errors import ParseError

_TOKEN = re.compile(r"k[hl]?|d[hl]?|!!|!=?|xo?|e|r[or]?|min?|max?|cs|f|(?=[<>=])")
_MODIFIER_LETTERS = re.compile(r"(?:k[hl]?|d[hl]?|xo?|r[or]?|min?|max?|cs|f)+")
_UNKNOWN = re.compile(r"!!?p|cf|ra(?![a-z])")
_CRITICAL_RANGES = re.compile(r"(?:c[sf](?:[<>]=?|=)?[0-9]+)+")
_TRIGGERED: dict[str, tuple[type[Explode | Compound | Reroll], bool]] = {
    "!": (Explode, False),
    "x": (Explode, False),
    "e": (Explode, False),
    "xo": (Explode, True),
    "!!": (Compound, False),
    "ro": (Reroll, True),
    "rr": (Reroll, False),
}


def reject_strict_comparison(scanner: Scanner) -> None:
    if not scanner.is_next(">", "<") or scanner.is_next(">=", "<="):
        return
    start = scanner.position
    symbol = scanner.accept_token(">", "<")
    number = scanner.parse_number(is_signed=True)
    if number is None:
        raise scanner.build_unparsed_error(f"Compare with {symbol}= and a number.", start)
    adjacent = number + (1 if symbol == ">" else -1)
    raise scanner.build_error(
        f"{symbol}{number} includes {number} in Roll20 only.",
        start,
        scanner.build_replacement_hint(start, scanner.position, f"{symbol}={number}", f"to include {number}"),
        scanner.build_replacement_hint(start, scanner.position, f"{symbol}={adjacent}", f"to exclude {number}"),
    )


class ModifierParser:
    def __init__(self, scanner: Scanner, start: int, count: int, faces: range) -> None:
        self.scanner = scanner
        self.start = start
        self.count = count
        self.faces = faces
        self.modifiers: list[DiceModifier] = []
        self.success: FaceCondition | None = None
        self.failure: FaceCondition | None = None
        self.word_start: int | None = None
        """The start index of the current run of letters."""
        self.select_start: int | None = None
        self.selection_spans: list[tuple[int, int]] = []
        """The spans of the adjacent keeps and drops at the end of `modifiers`."""
        self.plain_count_span: tuple[int, int] | None = None
        """The span of a success condition written without `cs`."""

    def parse_modifiers(self) -> DiceNode:
        scanner = self.scanner
        while True:
            start = scanner.position
            if not scanner.text[start : start + 1].isalpha():
                self.word_start = None
            elif self.word_start is None or start in scanner.gap_indexes:
                self.word_start = start
            self._reject_critical_range()
            if _UNKNOWN.match(scanner.text, start):
                raise scanner.build_trailing_error(start, "There is no such modifier. Remove it.")
            match = _TOKEN.match(scanner.text, start)
            # "dex" is a word, although d, e and x are all modifiers.
            word = scanner.peek_word()
            if len(word) > 1 and ("e" in word or not _MODIFIER_LETTERS.fullmatch(word)):
                raise scanner.build_trailing_error(start)
            if not match or match[0][:1] not in ("k", "d"):
                self._reject_ambiguous_selections()
            if not match:
                if self.word_start is not None:
                    raise scanner.build_trailing_error(self.word_start)
                break
            scanner.position = match.end()
            self._parse_modifier(match[0], start)
            if scanner.position > match.end():
                self.word_start = None
        self._validate_success_count()
        return DiceNode(self.count, self.faces, tuple(self.modifiers), self.success, self.failure)

    def _is_lone_d20(self) -> bool:
        kept_count = count_kept_dice(
            self.count, [modifier for modifier in self.modifiers if isinstance(modifier, Select)]
        )
        return self.faces == get_die_faces(20) and kept_count == 1

    def _reject_critical_range(self) -> None:
        scanner, start = self.scanner, self.scanner.position
        match = _CRITICAL_RANGES.match(scanner.text, start)
        if not match or not self._is_lone_d20():
            return
        scanner.position += len("cs")
        scanner.accept_token(">=", "<=", ">", "<", "=")
        scanner.parse_digits()
        hints = [scanner.build_replacement_hint(start, scanner.position, "", "for the total")]
        if scanner.text.startswith("cs", start) and scanner.position == match.end():
            # Roll20's > and < include the number.
            condition = re.sub(r"^([<>]?)=?", r"\1=", scanner.text[start + 2 : scanner.position])
            count = f"({scanner.text[self.start : start]}{condition})"
            hints.append(scanner.build_replacement_hint(self.start, scanner.position, count, "to count a success"))
        raise scanner.build_unparsed_error(
            "On one d20 it only marks criticals in Roll20, but counts in Foundry.", start, *hints
        )

    def _reject_ambiguous_selections(self) -> None:
        spans, self.selection_spans = self.selection_spans, []
        if len(spans) < 2:
            return
        selections = [modifier for modifier in self.modifiers[-len(spans) :] if isinstance(modifier, Select)]
        size = count_kept_dice(self.count, self.modifiers[: -len(spans)])
        if spellings := respell_selections(size, selections):
            start, end = spans[0][0], spans[-1][1]
            has_two_keeps = sum(selection.is_keep for selection in selections) > 1
            purpose = "for the last alone" if has_two_keeps else "to apply each to all the dice"
            raise self.scanner.build_error(
                "Adjacent keeps and drops apply in turn in Foundry, but to all the dice in Avrae or rpg-dice-roller.",
                spans[1][0],
                self.scanner.build_replacement_hint(start, end, spellings[0], "to apply them in turn"),
                self.scanner.build_replacement_hint(start, end, spellings[1], purpose),
            )

    def _build_count_hints(self, index: int, purpose: str) -> list[Hint]:
        """Return a hint with `cs` inserted at `index`; none for a lone d20, which rejects it."""
        return [] if self._is_lone_d20() else [self.scanner.build_replacement_hint(index, index, "cs", purpose)]

    def _parse_modifier(self, token: str, start: int) -> None:
        scanner = self.scanner
        if token in _TRIGGERED:
            self._parse_triggered(token, start)
        elif token in ("", "cs"):
            self._parse_success_count(token, start)
        elif token == "f":
            failure = self._require_condition(start)
            if self.success is None or self.failure is not None:
                raise scanner.build_unparsed_error("f comes once, after a count: 3d10>=7f1.", start)
            self.failure = failure
        elif token == "r":
            if scanner.text[scanner.position : scanner.position + 1].isalpha():
                raise self._build_missing_number_error("", start)
            raise scanner.build_error(
                "r rerolls once in Foundry, but again and again in Roll20.",
                start,
                scanner.build_replacement_hint(start, start + 1, "ro", "to reroll once"),
                scanner.build_replacement_hint(start, start + 1, "rr", "to keep rerolling"),
            )
        elif token == "!=":
            raise self._build_not_equal_error(start)
        elif token[0] == "m":
            number = scanner.parse_number(is_signed=True)
            if number is None:
                raise self._build_missing_number_error(f"Put a number after {token}: 3d6{token}3.", start)
            self.modifiers.append(Clamp("min" if token[1] == "i" else "max", number))
        else:
            self._parse_selection(token, start)

    def _build_missing_number_error(self, advice: str, start: int) -> ParseError:
        """Return the error for a missing number, or for trailing text if a word continues."""
        scanner = self.scanner
        if self.word_start is not None and scanner.text[scanner.position : scanner.position + 1].isalpha():
            return scanner.build_trailing_error(self.word_start)
        return scanner.build_unparsed_error(advice, start)

    def _parse_condition(self, is_signed: bool = False) -> FaceCondition | None:
        scanner, start = self.scanner, self.scanner.position
        reject_strict_comparison(scanner)
        symbol = scanner.accept_token(">=", "<=", "=")
        number = scanner.parse_number(is_signed or bool(symbol))
        if number is not None:
            return FaceCondition(symbol or "=", number)
        if symbol:
            raise scanner.build_unparsed_error(f"Put a number after {symbol}.", start)
        return None

    def _require_condition(self, start: int) -> FaceCondition:
        condition = self._parse_condition(is_signed=True)
        if condition is None:
            raise self._build_missing_number_error("Say which dice count: 5d10cs>=7f1.", start)
        return condition

    def _parse_selection(self, token: str, start: int) -> None:
        scanner = self.scanner
        if token == "d" and start in scanner.gap_indexes and (scanner.is_at_digit() or scanner.is_next("%", "f")):
            hints = [scanner.build_replacement_hint(start, start, "+", "to add dice")]
            if scanner.is_at_digit():
                hints.append(scanner.build_replacement_hint(start, scanner.position, "dl", "to drop"))
            raise scanner.build_error("After a space, this d could be more dice or a drop.", start, *hints)
        if token == "d" and self.success is not None and scanner.is_next("f"):
            raise scanner.build_error(
                "df deducts failures in Foundry, but here d drops a die.",
                start,
                scanner.build_replacement_hint(start, scanner.position, "", "to deduct"),
                scanner.build_replacement_hint(start, scanner.position, "dl1", "to drop as well"),
            )
        number = scanner.parse_number()
        highest = token in ("k", "kh", "dh")
        self.modifiers.append(Select(token[0] == "k", highest, 1 if number is None else number))
        self.select_start = self.select_start or start
        self.selection_spans.append((start, scanner.position))

    def _parse_success_count(self, token: str, start: int) -> None:
        scanner = self.scanner
        success = self._require_condition(start)
        if self.success is not None:
            hints = self._build_sum_hints(start, scanner.position, "to test the count")
            raise scanner.build_unparsed_error("These dice are already counted.", start, *hints)
        self.success = success
        self.plain_count_span = None if token else (start, scanner.position)

    def _build_sum_hints(self, start: int, end: int, purpose: str) -> list[Hint]:
        """Return a hint that turns `text[start:end]` into a test of the total; none for `=`."""
        scanner, text = self.scanner, self.scanner.text
        test = text[start:end].removeprefix("cs")
        if test[0] not in "<>":
            return []
        before = text[scanner.start : start]
        is_whole_line = before.count("(") == before.count(")") and end == len(text)
        first = scanner.start if is_whole_line else self.start
        return [scanner.build_replacement_hint(first, end, f"({text[first:start]}){test}", purpose)]

    def _validate_success_count(self) -> None:
        if self.success is None or self.plain_count_span is None:
            return
        if not can_match(TriggeredModifier((self.success,)), *compute_die_bounds(self.faces, self.modifiers)):
            start, end = self.plain_count_span
            raise self.scanner.build_error(
                f"{self.scanner.text[start:end]} counts single dice, and none of these can match.",
                start,
                *self._build_sum_hints(start, end, "to test the sum"),
                *self._build_count_hints(start, "to count anyway"),
            )

    def _parse_triggered(self, token: str, start: int) -> None:
        scanner = self.scanner
        modifier_type, is_once = _TRIGGERED[token]
        has_bare_face = scanner.is_at_digit()
        if token == "x":
            self._reject_multiplier(start)
        condition = self._parse_condition()
        if token[0] == "!" and self.select_start is not None:
            raise self._build_explosion_order_error(self.select_start, start, token, has_bare_face)
        lowest, highest = self.faces[0], self.faces[-1]
        conditions: tuple[FaceCondition, ...] = (
            condition or FaceCondition("=", lowest if modifier_type is Reroll else highest),
        )
        if condition and not can_match(TriggeredModifier(conditions), lowest, highest):
            self._require_reachable(modifier_type(conditions), start + len(token))
        last = self.modifiers[-1] if self.modifiers else None
        if isinstance(last, modifier_type) and last.is_once == is_once:
            conditions = last.conditions + conditions
            self.modifiers.pop()
        modifier = modifier_type(conditions, is_once)
        if token != "ro" and not list_non_triggering_values(modifier, lowest, highest):
            action = "be rerolled" if modifier_type is Reroll else "explode"
            raise scanner.build_error(f"Every face of this die would {action}. Leave at least one face out.", start)
        self.modifiers.append(modifier)

    def _reject_multiplier(self, start: int) -> None:
        """Reject `x` before a number, dice or a group, where rule books mean multiplication."""
        scanner, after = self.scanner, self.scanner.position
        dice = re.match(r"d([0-9]+)", scanner.text[after:])
        is_dice = dice and (after in scanner.gap_indexes or int(dice[1]) >= self.count)
        face = scanner.parse_digits()
        if face is None and not is_dice and not scanner.is_next("("):
            return
        if scanner.is_next("=", ">", "<"):
            is_count = face is not None and not self._is_lone_d20()
            count = scanner.build_replacement_hint(
                after, scanner.position, f"={face}cs", "to explode on that face and count"
            )
            raise scanner.build_unparsed_error(
                "Foundry's cap on explosions is not supported.", start, *([count] if is_count else [])
            )
        low, high = compute_die_bounds(self.faces, self.modifiers)
        is_face = face is not None and low <= face <= high
        last = self.modifiers[-1] if self.modifiers else None
        # After an explosion on another face than the top one, x continues the list of faces.
        if is_face and isinstance(last, Explode) and not last.matches_face(self.faces[-1]):
            scanner.position = after
            return
        hints = [
            scanner.build_hint(*hint)
            for hint in list_multiplications(scanner.split_expression(start)[0], scanner.split_expression(after)[1])
        ]
        if is_face:
            hints.append(scanner.build_replacement_hint(start, after, "x=", f"to explode on {face}"))
        raise scanner.build_error("x explodes in Foundry, but multiplies in rule books.", start, *hints)

    def _require_reachable(self, trigger: TriggeredModifier, start: int) -> None:
        """Raise unless a die can match `trigger` after the preceding modifiers."""
        if not can_match(trigger, *compute_die_bounds(self.faces, self.modifiers)):
            hints = self._build_count_hints(start, "to count the dice that match")
            trigger_text = self.scanner.text[start : self.scanner.position]
            raise self.scanner.build_error(
                f"No face can meet the trigger {trigger_text}. Change it.",
                start,
                *([] if isinstance(trigger, Reroll) else hints),
            )

    def _build_explosion_order_error(
        self, select_start: int, start: int, token: str, has_bare_face: bool
    ) -> ParseError:
        scanner = self.scanner
        moved = scanner.text[start : scanner.position] + scanner.text[select_start:start]
        return scanner.build_error(
            "Roll20 explodes before it keeps or drops, whatever the order.",
            start,
            scanner.build_replacement_hint(select_start, scanner.position, moved, "to explode first"),
            scanner.build_replacement_hint(start, start + len(token), "x=" if has_bare_face else "x", "to keep first"),
        )

    def _build_not_equal_error(self, start: int) -> ParseError:
        scanner = self.scanner
        number = scanner.parse_number(is_signed=True)
        if number is None:
            return scanner.build_unparsed_error("Put a face after !, or nothing for the top face.", start)
        explode = f"!{number}" if number >= 0 else f"x={number}"
        others = f"{self.count}-({scanner.text[self.start : start]}={number})"
        if self.start > scanner.start or scanner.position < len(scanner.text):
            others = f"({others})"
        hints = [scanner.build_replacement_hint(start, scanner.position, explode, f"to explode on {number}")]
        if count_kept_dice(self.count, self.modifiers) == self.count:
            purpose = f"to count the dice that are not {number}"
            hints.append(scanner.build_replacement_hint(self.start, scanner.position, others, purpose))
        return scanner.build_error("!= explodes in rpg-dice-roller, but is “not equal” in Avrae.", start, *hints)
