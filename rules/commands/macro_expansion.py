"""Parses a roll line, which may have several rolls, and macros as whole rolls or as terms."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from tableside.rules.dice.roll_list import require_roll_count, split_rolls
from tableside.rules.dice.term import Term
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.entities import Macro
from tableside.rules.errors import ParseError, RuleError
from tableside.rules.serialization import replace
from tableside.rules.text import normalize_name
lazy from tableside.rules.dice.notation import Notation, parse_notation
lazy from tableside.rules.dice.syntax_tree import COMPARISON_OPERATORS, ChainNode

MAX_MACRO_DEPTH = 5


class ParsedRoll(NamedTuple):
    term: Term[Any]
    text: str
    """The roll as typed, or as its macro defines it."""
    name: str = ""
    """The macro that was typed, or the expression that has macros as terms."""
    macros: tuple[Macro, ...] = ()
    """Every macro that the roll came from."""


class RollLineParser(NamedTuple):
    campaign: AnyCampaignState
    macros: Mapping[str, Macro]
    """By normalized name."""

    def parse_line(self, line: str, callers: tuple[Macro, ...] = ()) -> list[ParsedRoll]:
        """`callers` are the macros that are being expanded, outermost first."""
        is_macro = normalize_name(line) in self.macros
        rolls: list[ParsedRoll] = []
        for text in [line] if is_macro else split_rolls(line, partial(self._parse_roll, callers=callers)):
            try:
                rolls += self._parse_roll(text, callers)
            except ParseError as error:
                error.offset += max(0, line.find(text))
                raise
            require_roll_count(len(rolls))
        return rolls

    def _parse_roll(self, text: str, callers: tuple[Macro, ...]) -> list[ParsedRoll]:
        if macro := self.macros.get(normalize_name(text)):
            return self._expand_macro(macro, callers)
        if (check := self.campaign.game.parse_check(self.campaign.rulebook, text)) is not None:
            return [ParsedRoll(check, text)]
        try:
            return [ParsedRoll(parse_notation(text), text)]
        except RuleError:
            if roll := self._parse_macro_terms(text, callers):
                return [roll]
            raise

    def _expand_macro(self, macro: Macro, callers: tuple[Macro, ...]) -> list[ParsedRoll]:
        if macro in callers or len(callers) == MAX_MACRO_DEPTH:
            cause = "refers to itself" if macro in callers else f"is nested more than {MAX_MACRO_DEPTH} deep"
            raise RuleError(f"The macro “{macro.name}” {cause}.", "Write out its dice.", code="macro_recursion")
        rolls = self.parse_line(macro.line, (*callers, macro))
        return [roll._replace(name=macro.name, macros=(macro, *roll.macros)) for roll in rolls]

    def _parse_macro_terms(self, text: str, callers: tuple[Macro, ...]) -> ParsedRoll | None:
        """Return `text` with each macro in parentheses, or None if it names no macro."""
        terms: list[ParsedRoll] = []

        def replace_name(word_match: re.Match[str]) -> str:
            if not (macro := self.macros.get(normalize_name(word_match[1] or ""))):
                return word_match[0]
            roll, *others = self._expand_macro(macro, callers)
            if others or not _is_sum(roll.term):
                raise RuleError(
                    f"The macro “{macro.name}” is not one total, so it cannot be part of “{text}”.",
                    "Roll it alone, or type its line with the change.",
                    code="macro_not_term",
                )
            terms.append(roll)
            return f"({roll.term.format_dice()})"

        names = sorted((re.escape(macro.name) for macro in self.macros.values()), key=len, reverse=True)
        pattern = rf"(?<!\[)\[[^\[\]]*\]|#.*|(?<!\w)({'|'.join(names)})(?!\w)"  # labels and the comment are skipped
        expanded = re.sub(pattern, replace_name, text, flags=re.IGNORECASE)
        if not terms:
            return None
        notation = parse_notation(expanded)
        if not notation.is_secret and any(isinstance(each.term, Notation) and each.term.is_secret for each in terms):
            notation = replace(notation, is_secret=True)
        return ParsedRoll(notation, text, text, tuple(macro for each in terms for macro in each.macros))


def _is_sum(term: Term[Any]) -> bool:
    """Return whether a bonus can be added to `term`: not a game's check, a repeat or a test such as d20>=15."""
    if not isinstance(term, Notation) or term.repeat_count > 1:
        return False
    return not (isinstance(term.tree, ChainNode) and term.tree.rest[0][0] in COMPARISON_OPERATORS)
