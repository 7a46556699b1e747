"""The `play` and `demo` subcommands, which start the app."""

import gc
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from tableside.rules.dice.random_source import create_random_source
from tableside.rules.errors import RuleError
from tableside.rules.games import GAME_TITLES
from tableside.tui.cli import shared_arguments
lazy from tableside.rules.engine.default_seats import AUDIENCE, GM
lazy from tableside.saves.session.campaign_session import Session
lazy from tableside.tui.startup_imports import skip_unused_imports
lazy from tableside.tui.terminal import run_app


def launch_app(open_session: Callable[[], Session | None], demo: bool = False) -> int:
    # Start-up produces little garbage, so collection is disabled until the first paint.
    gc.disable()
    # Textual, Rich and the rules import much that the first screen does not use. `TablesideApp.on_ready` ends this.
    sys.set_lazy_imports("all")
    try:
        session = open_session()
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise RuleError(
                "The app needs a terminal.", "Over SSH use “ssh -t”; in a script, “tableside do”.", code="no_terminal"
            )
        skip_unused_imports()
        return run_app(session, demo)
    finally:
        gc.enable()
        sys.set_lazy_imports("normal")


def run_play(args: Namespace) -> int:
    if args.players and not args.file:
        raise RuleError("Say which campaign the players watch: tableside FILE --players", code="missing_campaign")
    dice_source = create_random_source(args.seed)
    return launch_app(
        lambda: Session.open(args.file, AUDIENCE if args.players else GM, dice_source) if args.file else None
    )


def run_demo(args: Namespace) -> int:
    dice_source = create_random_source(args.seed)
    return launch_app(
        lambda: Session.create_in_memory(args.game, "", demo=True, dice_source=dice_source, has_map=True), demo=True
    )


def add_play_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", nargs="?", help="without it, the list of campaigns")
    shared_arguments.add_players(parser)
    shared_arguments.add_seed(parser)


def add_demo_arguments(parser: ArgumentParser) -> None:
    shared_arguments.add_game(parser, "game", nargs="?", default=next(iter(GAME_TITLES)))
    shared_arguments.add_seed(parser)
