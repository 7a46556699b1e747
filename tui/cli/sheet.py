"""The `sheet` and `check` subcommands, which operate on a character file without a campaign."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine.entities import RULE_OVERRIDES
from tableside.rules.errors import RuleError
from tableside.rules.games import GAME_TITLES
from tableside.rules.text import format_count, sanitize_text
from tableside.saves.formats.sheet_validation import require_sheet_validation
from tableside.saves.session import character_file_session
from tableside.saves.session.campaign_session import Session
from tableside.saves.storage.codec import encode_json
from tableside.tui.cli import shared_arguments
from tableside.tui.cli.launch import launch_app


def run_sheet(args: Namespace) -> int:
    def open_session() -> Session:
        if Path(args.file).exists(follow_symlinks=False):
            if args.name or args.template:
                raise RuleError(f"--name and --from are for a new file, and {args.file} exists.", code="file_exists")
        elif args.game:
            character_file_session.create_character_file(
                args.file, args.game, args.name, args.template, create_random_source(args.seed)
            )
        else:
            raise RuleError(f"There is no file {args.file}.", "To make it, add --game GAME.", code="missing_file")
        session = character_file_session.CharacterFileSession(args.file, create_random_source(args.seed))
        if args.game not in (None, game := session.view.game.key):
            raise RuleError(f"{args.file} is for {GAME_TITLES[game]}.", "Leave out --game.", code="wrong_game")
        return session

    return launch_app(open_session)


def run_check(args: Namespace) -> None:
    with character_file_session.load_character_campaign(args.file) as session:
        view = session.view
    name, validation = view.name, require_sheet_validation(view, view.character_ids[0])
    if args.json:
        problems = [
            {"level": problem.severity, "trait": problem.trait_key, "text": problem.message}
            for problem in validation.problems
        ]
        document = {"name": name, "game": view.game.key, "legal": not validation.errors}
        print(encode_json(document | {"problems": problems}))
    else:
        for problem in validation.problems:
            level = "forced by the GM" if problem.severity == "waived" else problem.severity
            print(sanitize_text(f"{level}: {problem.message}"))
        if not validation.errors:
            method_note = {
                "paper": " Copied from paper, so the points at creation are not counted.",
                "quick": " A quick NPC, so no points are counted.",
            }.get(validation.sheet.creation_method, "")
            rules_note = (
                " Judged by the house rules in the file." if session.campaign.get_entities(RULE_OVERRIDES) else ""
            )
            print(f"{name} is legal in {GAME_TITLES[view.game.key]}.{method_note}{rules_note}")
    if errors := validation.errors:
        count = format_count(len(errors), "problem")
        raise RuleError(f"{name} is not legal, with {count}. {errors[0].message}", code="illegal_sheet")


def add_sheet_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="SHEET", help="a character file, .toml or .json")
    shared_arguments.add_game(parser)
    parser.add_argument("--name", default="", help="of a new character; by default, from SHEET")
    parser.add_argument(
        "--from",
        dest="template",
        metavar="START",
        default="",
        help="of a new character: blank (the default), random, paper, or a ready-made's name",
    )
    shared_arguments.add_seed(parser)


def add_check_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="SHEET", help="a character file")
    shared_arguments.add_json(parser)
