"""The `serve`, `invite` and `seats` subcommands."""

import re
import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import closing
lazy import asyncio
lazy from socket import gethostname

from tableside.rules.text import match_name, sanitize_text
from tableside.saves.session.campaign_session import Session
from tableside.saves.session.invitations import (
    DEFAULT_PORT,
    LOOPBACK_HOST,
    MAX_PORT,
    ServerAddress,
    is_valid_host,
    require_hosting_support,
)
from tableside.saves.session.seat_management import SeatManager
from tableside.saves.storage.codec import encode_json
from tableside.tui.cli import shared_arguments
from tableside.tui.cli.automatic_backup import AutomaticBackup
from tableside.tui.cli.columns import measure_width, pad_right
lazy from tableside.tui.hosting.ssh_server import CampaignServer

_WILDCARD_HOSTS = ("0.0.0.0", "::")


def get_public_address(args: Namespace) -> ServerAddress:
    """Return the address that guests connect to. Port 0 means the listening port."""
    host = gethostname() if args.host in _WILDCARD_HOSTS else args.host
    return ServerAddress(args.public_host or host, args.public_port)


def run_serve(args: Namespace) -> None:
    require_hosting_support()
    with Session.open(args.file) as session:
        name = session.view.name
    quoted_path = shlex.quote(sanitize_text(args.file))

    def print_banner(address: ServerAddress) -> None:
        access_hint = (
            "Only this computer can connect. To let friends in, add --host 0.0.0.0"
            if address.is_local
            else "If friends know this computer by another name, give it with --public-host."
        )
        print(
            f"“{name}” is open. Ctrl+C closes it.",
            f"  Join with  {address.ssh_command}",
            f"  Host key   {address.fingerprint}",
            f"  Invite     tableside invite {quoted_path} NAME",
            f"  Play       tableside {quoted_path}  (in another terminal)",
            access_hint,
            sep="\n",
            flush=True,
        )

    server = CampaignServer(args.file)
    with closing(server.file):
        asyncio.run(server.run(args.host, args.port, get_public_address(args), print_banner))


def run_invite(args: Namespace) -> None:
    with Session.open(args.file) as session:
        seat_manager, characters = SeatManager(session), session.campaign.list_characters()
        assigned_characters = [
            match_name(name, characters, lambda character: (character.name, character.handle), "character")
            for name in args.character
        ]
        seat = seat_manager.ensure_seat(" ".join(args.name), args.role)
        for character in assigned_characters:
            seat_manager.assign_character(character.id, seat)
        with AutomaticBackup(args.file) as backup:
            invitation = seat_manager.create_invitation(seat)
            backup.record_change()
    if args.json:
        fields = {"seat": seat.name, "role": seat.role, "line": invitation.address.ssh_command}
        print(encode_json(fields | {"code": invitation.code, "fingerprint": invitation.address.fingerprint}))
        return
    print(f"Send {seat.name} this line, and the code to type when it asks:\n")
    print(f"  {invitation.address.ssh_command}\n  {invitation.code}\n", *invitation.notes, sep="\n")


def run_seats(args: Namespace) -> None:
    with Session.open(args.file) as session:
        seat_manager = SeatManager(session)
        rows, server_status = seat_manager.list_seats(), seat_manager.describe_server_status()
    if args.json:
        documents = [
            {"name": row.seat.name, "role": row.seat.role, "status": row.status, "characters": row.character_names}
            for row in rows
        ]
        print(encode_json({"seats": documents}))
        return
    print(server_status)
    width = max((measure_width(row.seat.name) for row in rows), default=0)
    for row in rows:
        name, character_names = pad_right(row.seat.name, width), ", ".join(row.character_names)
        print(f"  {name}  {row.seat.role:9}  {row.status:11}  {character_names}".rstrip())
    if not rows:
        print("There are no seats yet. Try: tableside invite FILE NAME")


def _parse_port(text: str) -> int:
    if not re.fullmatch("[0-9]{1,5}", text) or int(text) > MAX_PORT:
        raise ArgumentTypeError(f"a port is a number from 0 to {MAX_PORT}")
    return int(text)


def _parse_host(text: str) -> str:
    if not is_valid_host(text):
        raise ArgumentTypeError("give only a name or an IP address, such as 192.168.1.20")
    return text


def add_serve_arguments(parser: ArgumentParser) -> None:
    shared_arguments.add_campaign_file(parser)
    parser.add_argument(
        "--host", type=_parse_host, default=LOOPBACK_HOST, metavar="H", help="0.0.0.0 lets other computers in"
    )
    parser.add_argument(
        "--port", type=_parse_port, default=DEFAULT_PORT, metavar="P", help=f"{DEFAULT_PORT}; 0 takes any that is free"
    )
    parser.add_argument("--public-host", type=_parse_host, metavar="H", help="the name to put in invitations")
    parser.add_argument(
        "--public-port", type=_parse_port, default=0, metavar="P", help="the port to put in invitations"
    )


def add_invite_arguments(parser: ArgumentParser) -> None:
    shared_arguments.add_campaign_file(parser)
    parser.add_argument("name", metavar="NAME", nargs="+", help="a new seat, or one that needs a new code")
    parser.add_argument("--role", choices=("player", "spectator", "gm"), type=str.lower, help="player, if new")
    parser.add_argument("--character", action="append", default=[], metavar="NAME", help="one for them to play")
    shared_arguments.add_json(parser)


def add_seats_arguments(parser: ArgumentParser) -> None:
    shared_arguments.add_campaign_file(parser)
    shared_arguments.add_json(parser)
