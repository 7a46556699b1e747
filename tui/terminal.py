"""Runs the app on a real terminal, and exits if that terminal is closed."""

import os
import select
import sys
import threading

from tableside.saves.session.campaign_session import Session
from tableside.tui.app import TablesideApp
from tableside.tui.textual_internals import install_driver


def run_app(session: Session | None, is_demo: bool) -> int:
    app = TablesideApp(session, is_demo)
    app.driver_class = install_driver()
    if sys.platform != "win32":
        threading.Thread(target=_exit_on_hangup, daemon=True).start()
    # The odds thread must release the GIL promptly when a key arrives.
    sys.setswitchinterval(0.0005)
    app.run()
    app.main_screen.file_tasks.wait_and_report()
    return app.return_code or 0


def _exit_on_hangup() -> None:
    """Without SIGHUP, Textual would busy-loop on the closed terminal.

    No cleanup is needed: every change is already saved, and there is no terminal to restore.
    """
    poller = select.poll()
    poller.register(sys.stdin.fileno(), select.POLLHUP)
    if any(event & select.POLLHUP for _, event in poller.poll()):
        os._exit(1)
