"""Arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from tableside.rules.games import GAME_TITLES
lazy from tableside.rules.text import suggest_name


def add_campaign_file(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a campaign file")


def _parse_game_key(input_text: str) -> str:
    key = input_text.strip().lower().replace("_", "-").replace(" ", "-")
    if key not in GAME_TITLES:
        raise ArgumentTypeError(f"there is no game “{input_text}”. {suggest_name(key, list(GAME_TITLES))}")
    return key


def add_game(parser: ArgumentParser, name: str = "--game", **options: Any) -> None:
    parser.add_argument(name, type=_parse_game_key, metavar="GAME", help=", ".join(GAME_TITLES), **options)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, metavar="N", help="make rolls repeatable")


def add_seed_and_dice(parser: ArgumentParser) -> None:
    add_seed(parser)
    parser.add_argument("--dice", metavar="FACES", help="the faces, in the order asked for: 95,40")


def add_players(parser: ArgumentParser) -> None:
    parser.add_argument("--players", action="store_true", help="only what the players may know")
