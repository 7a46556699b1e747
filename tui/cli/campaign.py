"""The `new`, `do`, `show` and `log` subcommands."""

import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine.clock import format_clock
from tableside.rules.engine.default_seats import AUDIENCE, GM
from tableside.rules.errors import RuleError
from tableside.rules.games import GAME_TITLES
from tableside.rules.text import MAX_LINE_LENGTH, MAX_NAME_LENGTH, sanitize_text
from tableside.rules.views.log_formatter import format_entry
from tableside.rules.views.seat_view import CharacterView, SeatView
from tableside.saves.session.campaign_session import Session
from tableside.saves.storage.codec import encode_json
from tableside.tui.cli import shared_arguments
from tableside.tui.cli.automatic_backup import AutomaticBackup
from tableside.tui.cli.columns import measure_width, pad_right


def run_new(args: Namespace) -> None:
    default_name = sanitize_text(Path(args.file).stem)[:MAX_NAME_LENGTH]
    if args.map and not args.demo:
        raise RuleError("--map needs --demo.", "Add it, or make a map in the campaign with “map new”.", code="no_demo")
    with Session.create_in_memory(args.game, args.name or default_name, args.demo, has_map=args.map) as session:
        session.file.save_as(args.file)
    path = sanitize_text(args.file)
    message = f"Made {path}. Play it with: tableside {path}"
    print(encode_json({"file": path, "game": args.game}) if args.json else message)


def _read_lines(arguments: list[str]) -> Iterator[str]:
    for line in arguments:
        if line != "-":
            yield line
            continue
        stdin = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig")
        try:
            yield from iter(lambda: stdin.readline(MAX_LINE_LENGTH + 2), "")  # noqa: B023
        except UnicodeDecodeError:
            raise RuleError("Standard input is not UTF-8 text.", "Save it as UTF-8.", code="invalid_encoding") from None
        finally:
            stdin.detach()


def run_do(args: Namespace) -> None:
    lines: Iterable[str] = (
        line.rstrip("\n") for line in _read_lines(args.lines) if sanitize_text(line)[:1] not in ("", "#")
    )
    with Session.open(args.file, dice_source=create_random_source(args.seed)) as session:
        if args.dice is not None:
            # Surplus --dice faces are detected only after the last line, and must leave the campaign unchanged.
            lines = list(lines)
            _validate_dice_count(session, lines, args)
            session.dice_source = create_random_source(args.seed, args.dice)
        _run_lines(session, lines, args)


def _run_lines(session: Session, lines: Iterable[str], args: Namespace) -> None:
    entries = []
    with AutomaticBackup(args.file) as backup:
        try:
            for line in lines:
                try:
                    entry = session.run_line(line)
                except RuleError as error:
                    raise RuleError(f"{sanitize_text(line)[:80]}: {error}", code=error.code) from None
                entries.append({"number": entry.number, "text": format_entry(entry, session.seat)})
                if not args.json:
                    print(entries.pop()["text"], flush=True)
                backup.record_change()
        finally:
            if args.json:
                print(encode_json({"entries": entries}), flush=True)


def _validate_dice_count(session: Session, lines: list[str], args: Namespace) -> None:
    with session.copy_to_memory(create_random_source(args.seed, args.dice)) as scratch_session:
        try:
            for line in lines:
                scratch_session.run_line(line)
        except RuleError:
            return  # the real run stops at the same line, and reports the error
    scratch_session.dice_source.require_exhausted()


def _build_character_document(view: SeatView, character: CharacterView) -> dict[str, object]:
    token = view.map.tokens.get(character.id) if view.map else None
    return {
        "name": character.name,
        "meters": {meter.key: {"now": meter.current_value, "max": meter.maximum} for meter in character.meters},
        "effects": [effect.label for effect in character.effects],
        "effect_details": [
            {"label": effect.label, "description": effect.format_description(), "stacks": effect.stack_count}
            for effect in character.effects
        ],
        "temporary_health": sum(effect.temporary_health for effect in character.effects),
        "status": character.status,
        "hero": character.is_hero,
        "position": token.tile if token else None,
    }


def _build_campaign_document(view: SeatView) -> dict[str, object]:
    return {
        "game": view.game.key,
        "round": view.round,
        "turn": view.get_name(view.active_id) if view.active_id else None,
        "order": [view.get_name(id) for id in view.order],
        "characters": [_build_character_document(view, view.get_character(id)) for id in view.character_ids],
    }


def _format_character_row(view: SeatView, id: str, name_width: int, handle_width: int) -> str:
    character, initiative = view.get_character(id), view.initiatives.get(id)
    meters = [f"{meter.label} {meter.current_value}/{meter.maximum}" for meter in character.meters if meter.is_drawn]
    notes = [*character.tags, *(effect.summary for effect in character.effects), character.economy]
    marker = ">" if id == view.active_id else " "
    name, handle = pad_right(character.name, name_width), pad_right(character.handle, handle_width)
    prefix = f"{marker} {'' if initiative is None else initiative:>4} {name} {handle}"
    row = "  ".join([prefix, *(meters or [character.health_text]), ", ".join(filter(None, notes))]).rstrip()
    return "\n".join(
        [row, *(f"{'':9}{each.label} {each.format_description()}" for each in character.effects if each.behavior)]
    )


def run_show(args: Namespace) -> None:
    with Session.open(args.file, AUDIENCE if args.players else GM) as session:
        view = session.view
    if args.json:
        print(encode_json(_build_campaign_document(view)))
        return
    print(f"{view.name} ({GAME_TITLES[view.game.key]}), {format_clock(view.clock)}")
    characters = [view.get_character(id) for id in view.character_ids]
    name_width = max((measure_width(character.name) for character in characters), default=0)
    handle_width = max([4, *(measure_width(character.handle) for character in characters)])
    fight_title = f"{view.game.round_label} {view.round}" if view.round else "Ready to fight"
    other_ids = [id for id in view.character_ids if id not in view.initiatives]
    if view.order:
        sections = {fight_title: view.order, "Not in the fight": other_ids}
    else:
        party_ids = [id for id in other_ids if view.get_character(id).side == "party"]
        sections = {"Party": party_ids, "Others": [id for id in other_ids if id not in party_ids]}
    for title, ids in sections.items():
        if ids:
            print(f"\n{title}", *(_format_character_row(view, id, name_width, handle_width) for id in ids), sep="\n")
    if not view.character_ids:
        print('Nobody is here yet. Try: tableside do FILE "add bandit x3" start')


def run_log(args: Namespace) -> None:
    with Session.open(args.file, AUDIENCE if args.players else GM) as session:
        for position, entry in enumerate(session.create_log_reader().read_after(page_size=1000), 1):
            # Gaps in the numbering would reveal secret entries to players.
            number = position if args.players else entry.number
            if args.json:
                document = {"text": entry.text, "number": number, "time": entry.time, "verb": entry.command_name}
                print(encode_json(document | {"round": entry.round, "undone": entry.is_undone}))
            else:
                print(f"{number:>5}  " + entry.text.replace("\n", "\n" + " " * 7))


def add_new_arguments(parser: ArgumentParser) -> None:
    shared_arguments.add_campaign_file(parser)
    shared_arguments.add_game(parser, required=True)
    parser.add_argument("--demo", action="store_true", help="fill it with a party and a fight")
    parser.add_argument("--map", action="store_true", help="with --demo, put the fight on a map")
    parser.add_argument("--name", help="its title; by default, from FILE")
    shared_arguments.add_seed(parser)
    shared_arguments.add_json(parser)


def add_do_arguments(parser: ArgumentParser) -> None:
    shared_arguments.add_campaign_file(parser)
    parser.add_argument("lines", metavar="LINE", nargs="+", help="- reads lines from standard input")
    shared_arguments.add_seed_and_dice(parser)
    shared_arguments.add_json(parser)


def add_view_arguments(parser: ArgumentParser) -> None:
    shared_arguments.add_campaign_file(parser)
    shared_arguments.add_players(parser)
    shared_arguments.add_json(parser)
