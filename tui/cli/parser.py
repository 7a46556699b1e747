"""The subcommand registry, and argument parsing."""

from argparse import SUPPRESS, ArgumentError, ArgumentParser, HelpFormatter, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple
lazy from importlib.metadata import version
lazy from pathlib import Path

lazy from tableside.rules.text import suggest_name
lazy from tableside.tui.cli import campaign, dice, forecast, hosting, import_export, launch, sheet

_EXAMPLES = """examples:
  tableside demo                             try it: a party, and a fight under way
  tableside                                  your campaigns
  tableside new ford.tableside --game exalted
  tableside ford.tableside                   play
  tableside do ford.tableside "add bandit x3" start
  tableside roll 4d6kh3
  tableside odds "pool 8 vs 2" --game exalted
"""


class Subcommand(NamedTuple):
    help: str
    load: Callable[[], tuple[Callable[[ArgumentParser], None], Callable[[Namespace], int | None]]]
    """Triggers the lazy import, and returns the functions that add the arguments and run the subcommand."""


SUBCOMMANDS = {
    "play": Subcommand(
        "open a campaign; the word “play” may be left out", lambda: (launch.add_play_arguments, launch.run_play)
    ),
    "demo": Subcommand(
        "a throwaway campaign with a party and a fight under way", lambda: (launch.add_demo_arguments, launch.run_demo)
    ),
    "new": Subcommand("make a campaign", lambda: (campaign.add_new_arguments, campaign.run_new)),
    "do": Subcommand(
        "run lines as typed in the app's command bar", lambda: (campaign.add_do_arguments, campaign.run_do)
    ),
    "show": Subcommand("the party and the fight", lambda: (campaign.add_view_arguments, campaign.run_show)),
    "log": Subcommand("the log, oldest first", lambda: (campaign.add_view_arguments, campaign.run_log)),
    "roll": Subcommand("roll dice notation, or a game's check", lambda: (dice.add_roll_arguments, dice.run_roll)),
    "odds": Subcommand("the exact odds of the same", lambda: (dice.add_odds_arguments, dice.run_odds)),
    "sheet": Subcommand("the app, on one character file", lambda: (sheet.add_sheet_arguments, sheet.run_sheet)),
    "check": Subcommand("judge a character file", lambda: (sheet.add_check_arguments, sheet.run_check)),
    "export": Subcommand(
        "a character, a pack, the log or the campaign, as a file",
        lambda: (import_export.add_export_arguments, import_export.run_export),
    ),
    "import": Subcommand(
        "a character, a pack, or a campaign export",
        lambda: (import_export.add_import_arguments, import_export.run_import),
    ),
    "forecast": Subcommand(
        "play the fight out many times; changes nothing",
        lambda: (forecast.add_forecast_arguments, forecast.run_forecast),
    ),
    "serve": Subcommand("host the table over SSH", lambda: (hosting.add_serve_arguments, hosting.run_serve)),
    "invite": Subcommand("make an invitation to the table", lambda: (hosting.add_invite_arguments, hosting.run_invite)),
    "seats": Subcommand("list the seats, and who is on", lambda: (hosting.add_seats_arguments, hosting.run_seats)),
}


def _build_root_parser() -> ArgumentParser:
    commands = "".join(f"  {name:10}{subcommand.help}\n" for name, subcommand in SUBCOMMANDS.items())
    parser = ArgumentParser(
        prog="tableside",
        usage="tableside [FILE]\n       tableside COMMAND ...",
        description=f"A play assistant for tabletop role-playing games.\n\ncommands:\n{commands}",
        epilog=_EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"tableside {version('tableside')}")
    return parser


def parse_arguments(argv: Sequence[str]) -> Namespace:
    """Parse `argv`. Only the selected subcommand's parser is built, which shortens start-up."""
    if len(argv) > 1 and argv[0] == "--json":
        argv = [*argv[1:], argv[0]]
    first = argv[0] if argv else ""
    if first in ("-h", "--help", "--version", "help"):
        _build_root_parser().parse_args(["--help" if first == "help" else first])
    name, arguments = (first, argv[1:]) if first in SUBCOMMANDS else ("play", argv)
    if first.isalpha() and first not in SUBCOMMANDS and not Path(first).exists():
        suggestion = suggest_name(first, list(SUBCOMMANDS))
        _build_root_parser().error(f"“{first}” is neither a command nor a file. {suggestion}")
    add_arguments, run_subcommand = SUBCOMMANDS[name].load()
    # Adding an argument creates a formatter, which without a width imports shutil: 5 ms.
    formatter = partial(HelpFormatter, width=80)
    parser = ArgumentParser(prog=f"tableside {name}", description=SUBCOMMANDS[name].help, formatter_class=formatter)
    add_arguments(parser)
    with suppress(ArgumentError):  # scripts may pass --seed to subcommands that roll no dice
        parser.add_argument("--seed", type=int, help=SUPPRESS)
    if "-h" in arguments or "--help" in arguments:
        parser.formatter_class = HelpFormatter
    # A leading space stops argparse from parsing "-1d4+5" as an option.
    arguments = [f" {text}" if text[:1] == "-" and text[1:2] in tuple("0123456789d(") else text for text in arguments]
    return parser.parse_intermixed_args(arguments, Namespace(run=run_subcommand))
