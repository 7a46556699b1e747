"""Parses a line of dice notation by recursive descent.

line    = [command] [N "x" | "!rr" N] test
test    = sum [(">=" | "<=") sum without dice]
sum     = product {("+" | "-") product}
product = value {("*" | "/") value}
value   = ["-"] (count | [count] "d" sides modifiers)
count   = N | ["floor" | "ceil" | "round"] "(" test ")"
"""

import re

from tableside.rules.dice.bounds import compute_bounds
from tableside.rules.dice.dialect_hints import DICE_PATTERN, find_correction
from tableside.rules.dice.modifier_parser import ModifierParser, reject_strict_comparison
from tableside.rules.dice.scanner import Scanner
from tableside.rules.dice.symbols import TIMES_SIGNS, normalize_symbols
from tableside.rules.dice.syntax_tree import COMPARISON_OPERATORS, FUDGE_FACES, CallNode, ChainNode, DiceNode, Node
from tableside.rules.dice.term import get_die_faces
from tableside.rules.errors import ParseError

MAX_INITIAL_DICE = 1_000
MAX_SIDES = 10_000
MAX_REPEATS = 100
MAX_DEPTH = 20

_EXAMPLE = "Write dice or a number here, like 2d6+3."


class NotationParser:
    def __init__(self, line: str) -> None:
        self.scanner = Scanner(line)
        self.depth = 0
        self.initial_dice_count = 0
        self.term_ends: list[int] = []
        self.spellings: dict[int, str] = {}
        """Replacement text in the normalized expression, by index in `scanner.text`."""

    def parse_prefix(self) -> tuple[bool, int]:
        """Parse the command prefix and return `(is_secret, repeat_count)`."""
        scanner = self.scanner
        is_secret = bool(scanner.accept_token("/gmroll"))
        if not is_secret and (not scanner.is_next("!rr") or scanner.is_next("!rround")):
            scanner.accept_token("/roll", "/r", "!roll", "!r")
        scanner.is_secret = is_secret
        is_multiroll = scanner.accept_token("!rr")
        start = scanner.position
        repeat_count = scanner.parse_digits()
        if is_multiroll and repeat_count is None:
            raise scanner.build_unparsed_error("Put the number of rolls after !rr: !rr 3 d20.")
        if repeat_count is None or not (is_multiroll or scanner.accept_token("x")):
            scanner.position, repeat_count = start, 1
        if not 1 <= repeat_count <= MAX_REPEATS:
            raise scanner.build_error(f"A line can be repeated 1 to {MAX_REPEATS} times.", start)
        scanner.start, scanner.repeat_count = scanner.position, repeat_count
        self._reject_foreign_repeat()
        return is_secret, repeat_count

    def _reject_foreign_repeat(self) -> None:
        """Reject a repeat count that would parse as a constant or a factor."""
        scanner = self.scanner
        match = re.fullmatch(r"([0-9]+)(?:\*(.+))?", scanner.text[scanner.start :])
        if not match:
            return
        count, end = match[1], scanner.start + match.end(1)
        comment = normalize_symbols(scanner.comment).lower()
        if not match[2] and re.match(rf"[-+( ]*(?:[0-9]+ *[-+*] *)*{DICE_PATTERN}", comment):
            roll, scanner.comment = scanner.comment, ""
            raise scanner.build_error("A repeat count ends with x.", end, scanner.build_hint(f"{count}x {roll}"))
        symbol = scanner.line[scanner.offsets[end] :][:1]
        if match[2] and symbol in TIMES_SIGNS and re.match(DICE_PATTERN, match[2]):
            raise scanner.build_error(
                f"{symbol} before dice could repeat or multiply them.",
                end,
                scanner.build_replacement_hint(end, end + 1, "x ", "to repeat the roll"),
                scanner.build_replacement_hint(end, end + 1, "*", "to multiply"),
            )

    def parse_expression(self) -> Node:
        scanner = self.scanner
        if scanner.position == len(scanner.text):
            raise scanner.build_error("There is nothing to roll. Write dice, like 2d6+3.")
        node = self._parse_comparison()
        if scanner.position < len(scanner.text):
            raise self._build_leftover_error()
        return node

    def format_segments(self) -> tuple[str, ...]:
        """Return the normalized expression, split after each dice term."""
        scanner = self.scanner
        characters = ["", *scanner.text]
        for index, spelling in self.spellings.items():
            characters[index + 1] = spelling
        characters[: scanner.start + 1] = [""] * (scanner.start + 1)
        for index, label in scanner.labels.items():
            characters[index] += label
        boundaries = [0, *(end + 1 for end in self.term_ends), len(characters)]
        return tuple("".join(characters[boundaries[i] : boundaries[i + 1]]) for i in range(len(boundaries) - 1))

    def _build_leftover_error(self) -> ParseError:
        scanner = self.scanner
        character = scanner.text[scanner.position]
        if character == ")":
            return scanner.build_error("This ) closes nothing. Remove it, or add a ( before it.")
        if character in "=<>":
            return scanner.build_unparsed_error("A total takes one test, >= or <=: d20+5>=15.")
        if character == "(" or scanner.is_at_digit():
            return scanner.build_trailing_error(
                scanner.position,
                "Put + - * or / before it.",
                scanner.build_replacement_hint(scanner.position, scanner.position, "+", "to add"),
                scanner.build_replacement_hint(scanner.position, scanner.position, "*", "to multiply"),
            )
        return scanner.build_trailing_error(scanner.position)

    def _accept_operator(self, *symbols: str) -> str:
        start = self.scanner.position
        symbol = self.scanner.accept_token(*symbols)
        if symbol:
            self.spellings.update(dict.fromkeys(range(start, self.scanner.position), ""))
            self.spellings[start] = f" {symbol} "
        return symbol

    def _parse_comparison(self) -> Node:
        scanner = self.scanner
        node = self._parse_sum()
        reject_strict_comparison(scanner)
        symbol = self._accept_operator(*COMPARISON_OPERATORS)
        if not symbol:
            return node
        start, term_count = scanner.position, len(self.term_ends)
        target = self._parse_sum()
        if len(self.term_ends) > term_count:
            raise scanner.build_error(
                "A total is tested against a number, not dice. Subtract the dice instead: (d20+5-d20)>=0.", start
            )
        return ChainNode(node, ((symbol, target),))

    def _parse_sum(self) -> Node:
        first, rest = self._parse_product(), []
        while symbol := self._accept_operator("+", "-"):
            rest.append((symbol, self._parse_product()))
        return ChainNode(first, tuple(rest)) if rest else first

    def _parse_product(self) -> Node:
        scanner, start = self.scanner, self.scanner.position
        first, rest = self._parse_value(), []
        while symbol := self._accept_operator("*", "/"):
            after = scanner.position
            if symbol == "/" and scanner.accept_token("/"):
                raise self._build_double_slash_error(start, after - 1)
            operand = self._parse_value()
            if symbol == "/":
                low, high = compute_bounds(operand)
                if low <= 0 <= high:
                    raise scanner.build_error(
                        "The range of this divisor includes 0. Divide by something that stays above 0, or below it.",
                        after,
                    )
            rest.append((symbol, operand))
        return ChainNode(first, tuple(rest)) if rest else first

    def _build_double_slash_error(self, start: int, slash: int) -> ParseError:
        scanner, text = self.scanner, self.scanner.text
        cause = "// divides in Avrae, but starts a comment in rpg-dice-roller."
        try:
            self._parse_value()
        except ParseError:
            roll, comment_text = (scanner.split_expression(slash)[0], scanner.split_expression(slash + 2)[1])
            correction = find_correction(f"{roll} ", comment_text)
            hints = [scanner.build_hint(*hint) for hint in correction.hints] if correction else []
            return scanner.build_error(cause, slash, *hints)
        floored = f"floor({text[start:slash]}{text[slash + 1 : scanner.position]})"
        return scanner.build_error(
            cause, slash, scanner.build_replacement_hint(start, scanner.position, floored, "to divide")
        )

    def _parse_value(self) -> Node:
        scanner = self.scanner
        is_negative = scanner.accept_token("-")
        start, term_count = scanner.position, len(self.term_ends)
        node: Node | None = scanner.parse_number()
        if node is None and not scanner.is_next("d"):
            node = self._parse_group()
        if scanner.is_next("d"):
            if not (scanner.is_at_digit(1) or scanner.is_next("d%", "df")):
                if node is not None and scanner.text[scanner.position + 1 : scanner.position + 2].isalpha():
                    raise scanner.build_trailing_error(scanner.position)
                raise scanner.build_trailing_error(scanner.position, "Put the number of sides after d: d6, d% or dF.")
            if len(self.term_ends) > term_count:
                raise scanner.build_error(
                    "The number of dice cannot come from dice. Roll that first, then type it.", start
                )
            node = self._parse_dice(start, 1 if node is None else node)
        assert node is not None
        return CallNode("-", node) if is_negative else node

    def _parse_group(self) -> Node:
        scanner, start = self.scanner, self.scanner.position
        name = scanner.accept_token("floor", "ceil", "round")
        if not scanner.accept_token("("):
            if name:
                raise scanner.build_unparsed_error(f"Put what to round in parentheses: {name}(d8/2).", start)
            raise scanner.build_trailing_error(start, _EXAMPLE)
        open_index = scanner.position - 1
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise scanner.build_error(f"Parentheses can nest at most {MAX_DEPTH} deep.", open_index)
        node = self._parse_comparison()
        if scanner.position == len(scanner.text):
            raise scanner.build_error("This ( is never closed. Add a ).", open_index)
        if not scanner.accept_token(")"):
            raise self._build_leftover_error()
        self.depth -= 1
        return CallNode(name, node) if name else node

    def _parse_dice(self, start: int, number: Node) -> DiceNode:
        scanner = self.scanner
        count = number if isinstance(number, int) else compute_bounds(number)[0]
        if count < 0 or count.denominator != 1:
            raise scanner.build_error(f"The number of dice is {count}. It must be whole and not negative.", start)
        self.initial_dice_count += count.numerator
        if self.initial_dice_count > MAX_INITIAL_DICE:
            raise scanner.build_error(f"A roll can start with at most {MAX_INITIAL_DICE:,} dice. Split it up.", start)
        scanner.accept_token("d")
        sides_index = scanner.position
        if scanner.accept_token("f"):
            faces = FUDGE_FACES
            self.spellings[sides_index] = "F"
        else:
            sides = 100 if scanner.accept_token("%") else scanner.parse_number()
            if not sides or sides > MAX_SIDES:
                is_percentile = scanner.text[sides_index : scanner.position] == "00"
                hints = [scanner.build_replacement_hint(sides_index, scanner.position, "100")] if is_percentile else []
                raise scanner.build_error(f"A die has 1 to {MAX_SIDES:,} sides.", sides_index, *hints)
            faces = get_die_faces(sides)
        dice = ModifierParser(scanner, start, count.numerator, faces).parse_modifiers()
        self.term_ends.append(scanner.position)
        return dice
