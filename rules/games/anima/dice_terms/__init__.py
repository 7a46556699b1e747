"""Parsing the text of Anima's checks into dice terms."""

from typing import Any

from tableside.rules.dice.check_parser import SCORE_LIMITS, CheckParser, NumberLimits
from tableside.rules.dice.term import Term
from tableside.rules.games.anima.dice_terms.characteristic_rolls import CharacteristicCheck, OpposedCharacteristics
from tableside.rules.games.anima.dice_terms.open_rolls import (
    FUMBLE_RANGE,
    AbilityCheck,
    InitiativeRoll,
    ResistanceCheck,
)
from tableside.rules.games.anima.dice_terms.opposed_rolls import OpposedAbilities, OpposedAttack

USAGE = (
    "ability 80 vs 120",
    "ability 80 vs 120 fumble 5",
    "ability 80 against 60",
    "resistance 40 vs 80",
    "characteristic 5",
    "characteristic 5 against 10",
    "initiative 70",
    "attack 100 against 60",
)
CHARACTERISTIC_LIMITS = NumberLimits(0, 99)
FUMBLE_OPTIONS = {"fumble": NumberLimits(0, 20)}


def parse_check(line: str) -> Term[Any] | None:
    """Return the term for `line`, or None if `line` is not a check."""
    parser = CheckParser(line, USAGE)
    term: Term[Any]
    match parser.check_name:
        case "ability":
            term = ability = _parse_ability(parser, vs=SCORE_LIMITS)
            if ability.difficulty is None and parser.accept_word("against"):
                term = OpposedAbilities(ability, _parse_ability(parser))
        case "attack":
            term = _parse_ability(parser)
            if not parser.accept_word("against"):
                parser.raise_error("An attack is rolled against a Block or a Dodge.")
            term = OpposedAttack(term, _parse_ability(parser))
        case "resistance":
            term = ResistanceCheck(parser.parse_number(), parser.parse_options({"vs": SCORE_LIMITS}).get("vs"))
        case "characteristic":
            score = parser.parse_number(CHARACTERISTIC_LIMITS)
            term = CharacteristicCheck(score)
            if parser.accept_word("against"):
                term = OpposedCharacteristics.from_scores(score, parser.parse_number(CHARACTERISTIC_LIMITS))
        case "initiative":
            term = InitiativeRoll(
                parser.parse_number(), parser.parse_options(FUMBLE_OPTIONS).get("fumble", FUMBLE_RANGE)
            )
        case _:
            return None
    parser.require_end()
    return term


def _parse_ability(parser: CheckParser, **extra_options: NumberLimits) -> AbilityCheck:
    ability = parser.parse_number()
    options = parser.parse_options(FUMBLE_OPTIONS | extra_options)
    return AbilityCheck(ability, options.get("vs"), fumble_range=options.get("fumble", FUMBLE_RANGE))
