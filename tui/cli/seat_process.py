"""The entry point of a remote seat's process. Arguments: the campaign file and the seat's id.

Standard input and output are the player's terminal; standard error is the host's, so that
no traceback shows its variables to a player.
"""

import fcntl
import sys
import termios

from tableside.rules.engine.entities import Seat
from tableside.rules.errors import RuleError
from tableside.saves.session.campaign_session import Session
from tableside.tui.cli.launch import launch_app


def _open_remote_session(path: str, seat_id: str) -> Session:
    # The session replaces this placeholder role with the one stored in the campaign.
    session = Session.open(path, Seat(seat_id, "spectator"))
    session.is_remote = True
    session.file.display_name = "The campaign file"
    return session


def main(path: str, seat_id: str) -> int | str:
    # SIGWINCH and SIGHUP are delivered only to a process with a controlling terminal.
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    try:
        return launch_app(lambda: _open_remote_session(path, seat_id))
    except RuleError as error:
        return f"tableside: {error}"


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
