"""Parse a roll as a game-specific check, or else as dice notation."""

from typing import Any

from tableside.rules.dice import notation
from tableside.rules.dice.check_parser import CheckParser
from tableside.rules.dice.term import Term
from tableside.rules.errors import ParseError
from tableside.rules.games import GAME_TITLES, get_game_entry


def parse_roll(line: str, game_key: str | None) -> Term[Any]:
    check: Term[Any] | None = None if game_key is None else get_game_entry(game_key).load_dice_terms().parse_check(line)
    if check is not None:
        return check
    try:
        return notation.parse_notation(line)
    except ParseError:
        _reject_other_game_check(line, game_key)
        raise


def _reject_other_game_check(line: str, game_key: str | None) -> None:
    keyword = CheckParser(line, ()).check_name
    matching_games = [key for key in GAME_TITLES if keyword in _get_usage_examples(key)]
    if not matching_games:
        return
    if game_key is None:
        flags = " or ".join(f"--game {key}" for key in matching_games)
        raise ParseError(f"“{keyword}” is a game's check, not dice notation. Add {flags}.", code="game_required")
    examples = " or ".join(_get_usage_examples(game_key).values())
    raise ParseError(
        f"{GAME_TITLES[game_key]} has no “{keyword}” check. Write dice notation, or: {examples}", code="unknown_check"
    )


def _get_usage_examples(game_key: str) -> dict[str, str]:
    """Return the game's first usage example for each check keyword."""
    examples: dict[str, str] = {}
    for line in get_game_entry(game_key).load_dice_terms().USAGE:
        examples.setdefault(line.split()[0], line)
    return examples
