"""The `export` and `import` subcommands."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from tableside.rules.engine.default_seats import AUDIENCE, GM
from tableside.rules.errors import RuleError, RuleViolation
from tableside.rules.serialization import replace
from tableside.rules.text import match_name, parse_name, sanitize_text
from tableside.rules.views.log_formatter import format_entry
from tableside.saves.formats import campaign_json
from tableside.saves.formats.content_pack import ImportConflictError
from tableside.saves.importers import import_service
from tableside.saves.importers.import_service import DuplicateCharacterError, ImportRequest
from tableside.saves.session import campaign_management
from tableside.saves.session.campaign_session import Session
from tableside.saves.storage.atomic_write import DestinationExistsError
from tableside.saves.storage.codec import encode_json
from tableside.tui.cli import shared_arguments
lazy from tableside.saves.exporters import registry
lazy from tableside.saves.importers.foreign_files import format_progress
lazy from tableside.tui.games import get_game_style


def run_export(args: Namespace) -> None:
    with Session.open(args.file, AUDIENCE if args.players else GM) as session:
        view, id = session.view, None
        if args.name:
            name = " ".join(args.name)
            id = match_name(name, view.character_ids, lambda id: (view.get_name(id), view.handles[id]), "character")
        game_style = get_game_style(view.game.key)
        print_style = game_style.build_print_style()
        try:
            description = registry.export_file(
                session, args.output, print_style, id, args.evening, args.force, args.rolls
            )
        except DestinationExistsError as error:
            remedy = "--force overwrites it." if Path(args.output).is_file() else ""
            raise RuleError(str(error), remedy, code=error.code) from None
        path = sanitize_text(args.output)
        print(encode_json({"file": path, "holds": description}) if args.json else f"Wrote {path}: {description}.")


def run_import(args: Namespace) -> None:
    result: dict[str, object] = {"file": sanitize_text(args.file)}
    if not Path(args.source).is_dir() and campaign_json.is_campaign_json(args.source):
        if args.dry_run:
            raise RuleError(
                "--dry-run is not for a whole campaign, which always makes a new file.", code="dry_run_for_campaign"
            )
        if Path(args.file).exists(follow_symlinks=False):
            raise RuleError(
                f"{args.source} is a whole campaign, and {args.file} already exists.",
                "It was left as it is. Import into a new file.",
                code="destination_exists",
            )
        campaign_json.import_campaign(args.source, args.file)
        path = sanitize_text(args.file)
        text = f"Made {path}. Play it with: tableside {path}"
    elif not Path(args.file).exists():
        raise RuleError(
            f"There is no file {args.file}, and {args.source} is not a campaign's export.",
            f"For a character or a pack, first make the campaign: tableside new {args.file} --game GAME",
            code="missing_campaign",
        )
    else:
        with Session.open(args.file) as session:
            request = _build_import_request(session, args)
            if args.json and request.pack.report:
                result["report"] = request.pack.report
            elif request.pack.report:
                print(*request.pack.report, "", sep="\n", flush=True)
            text = _preview_import(session, request) if args.dry_run else _apply_import(session, request, args.json)
            text = text if args.json else "\n".join(import_service.omit_added_rows(text.splitlines(), request))
    print(encode_json(result | {"text": text}) if args.json else text)


def _print_progress(read_count: int, total_count: int) -> None:
    line_end = "\n" if read_count == total_count else ""
    print(f"\r{format_progress(read_count, total_count)}", end=line_end, file=sys.stderr, flush=True)


def _preview_import(session: Session, request: ImportRequest) -> str:
    lines = import_service.preview_import(session.campaign, replace(request, allow_replace=True))
    return "\n".join(["Dry run: nothing is changed. The log would say:", *(line.text for line in lines)])


def _build_import_request(session: Session, args: Namespace) -> ImportRequest:
    on_progress = _print_progress if sys.stderr.isatty() else None
    request = import_service.read_import_request(args.source, session.campaign, args.table, on_progress)
    if args.role:
        if not request.list_character_files():
            raise RuleError(f"--role is for a character, and {args.source} is not one.", code="role_for_pack")
        request = request.with_role(args.role)
    if args.name is not None:
        if request.character_file is None:
            raise RuleError(f"--name is for a character, and {args.source} is not one.", code="name_for_pack")
        request = replace(request, character_file=replace(request.character_file, name=parse_name(args.name)))
    return replace(request, allow_replace=args.replace, keep_rules=args.keep_rules, is_forced=args.force)


def _apply_import(session: Session, request: ImportRequest, as_json: bool) -> str:
    try:
        try:
            return format_entry(campaign_management.run_import(session, request), GM)
        except ImportConflictError as conflict:
            lines = import_service.preview_import(session.campaign, replace(request, allow_replace=True))
            differences = [line.text for line in lines[1:]]
            print(encode_json({"differences": differences}) if as_json else "\n".join(differences))
            if isinstance(conflict, DuplicateCharacterError) and request.characters:
                remedy = "--replace takes the files' versions."
            elif isinstance(conflict, DuplicateCharacterError):
                remedy = "--replace takes the file's version; --name NEW keeps both."
            elif request.map_file:
                remedy = "--replace takes the file's."
            else:
                remedy = "--keep-rules takes only what is new."
            raise RuleError(f"{conflict} Nothing was imported.", remedy, code=conflict.code) from None
    except RuleViolation as error:
        raise RuleError(str(error), "Nothing was imported; --force takes it as it is.", code=error.code) from None


def add_export_arguments(parser: ArgumentParser) -> None:
    character_formats, campaign_formats = (
        "; ".join(f"{suffix}, {description}" for suffix, description in formats.items())
        for formats in (registry.CHARACTER_FORMATS, registry.CAMPAIGN_FORMATS)
    )
    parser.epilog = f"With NAME: {character_formats}. Without: {campaign_formats}."
    shared_arguments.add_campaign_file(parser)
    parser.add_argument("name", metavar="NAME", nargs="*", default=[], help="a character")
    parser.add_argument("-o", "--output", metavar="OUT", required=True, help="its suffix chooses the format")
    parser.add_argument("--evening", metavar="WHICH", help="of a recap: last (the default), all, a number or a date")
    parser.add_argument("--rolls", action="store_true", help="tell a recap roll by roll, instead of as a story")
    parser.add_argument("--force", action="store_true", help="overwrite OUT")
    shared_arguments.add_players(parser)
    shared_arguments.add_json(parser)


def add_import_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a campaign; a new one for a campaign export")
    parser.add_argument(
        "source",
        metavar="IN",
        help="a character, a pack, a spreadsheet, a directory of files, a map (.map or .txt) or a campaign export",
    )
    for flag, help in (
        ("--replace", "replace the map, or a character or content of the same name"),
        ("--keep-rules", "leave content of the same name as the campaign has it"),
        ("--force", "take a sheet that names what the rules lack, and flag it"),
        ("--dry-run", "print the report, and change nothing"),
    ):
        parser.add_argument(flag, action="store_true", help=help)
    parser.add_argument("--name", metavar="NEW", help="import a character under another name")
    parser.add_argument("--role", choices=("hero", "ally", "foe"), help="of a new character; a foe starts hidden")
    parser.add_argument("--table", help="the table that a spreadsheet holds, such as weapons")
    shared_arguments.add_json(parser)
