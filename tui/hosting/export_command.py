"""`export`, the only command that a client may run. It prints one of the seat's own characters, and writes nothing."""

from tableside.rules.engine.entities import Seat
from tableside.rules.errors import RuleError
from tableside.rules.text import MAX_LINE_LENGTH, match_name
from tableside.rules.views.seat_view import SeatView
from tableside.saves.exporters import registry
from tableside.saves.session.campaign_session import Session
from tableside.saves.storage.atomic_write import SaveError
from tableside.saves.storage.campaign_directory import build_file_stem
from tableside.tui.games import get_game_style


def _find_character_id(view: SeatView, name: str) -> str:
    names = {id: (view.get_name(id), build_file_stem(view.get_name(id))) for id in view.character_ids}
    if not (ids := list(filter(view.can_control, names))):
        raise RuleError("You play no character.", "Ask the GM.", code="no_character")
    if not name and len(ids) > 1:
        raise RuleError("You play several characters.", f"Name one: export {names[ids[0]][1]}", code="ambiguous_name")
    return match_name(name, ids, names.__getitem__, "character of yours") if name else ids[0]


def render_export(campaign_path: str, seat: Seat, argument: str) -> str:
    """`argument` is "[NAME][.SUFFIX]". It selects a character and a format, and is never used as a path."""
    name, _, suffix = (argument := argument[:MAX_LINE_LENGTH].strip(" \"'")).rpartition(".")
    if (suffix := f".{suffix.lower()}") not in registry.CHARACTER_FORMATS:
        name, suffix = argument, ".toml"
    try:
        with Session.open(campaign_path, Seat(seat.id, "spectator")) as session:
            style = get_game_style(session.view.game.key).build_print_style()
            return "".join(registry.render_character(session, _find_character_id(session.view, name), suffix, style))
    except SaveError:  # its message has the host's path
        raise RuleError("The campaign cannot be read just now.", "Try again.", code="read_failed") from None
