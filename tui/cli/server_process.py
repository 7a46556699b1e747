"""The entry point of a server that the app starts. Its arguments are those of `tableside serve`.

It stops at the end of standard input, so it never outlives the app, however the app ends.
"""

import os
import signal
import sys
import threading

from tableside.tui.cli import main


def _stop_at_end_of_input() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_stop_at_end_of_input, daemon=True).start()
    sys.exit(main(["serve", *sys.argv[1:]]))
