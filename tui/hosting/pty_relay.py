"""Runs one seat's app in a subprocess on a pty, and relays its input and output."""

import asyncio
import os
import re
import sys
import termios
from contextlib import ExitStack, suppress

from tableside.tui.hosting.remote_terminal import RemoteTerminal

_INHERITED_VARIABLES = ("HOME", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "TABLESIDE_HOME", "TZ")
_CLIENT_VARIABLES = ("COLORTERM", "NO_COLOR", "LC_TERMINAL", "TERM_PROGRAM")
_SAFE_VALUE = re.compile(r"[\w.+-]{1,64}", re.ASCII)

# Sent on behalf of a killed app: cancels any incomplete escape sequence, then resets keyboard,
# mouse, focus and resize reporting, bracketed paste, wrapping, colors, the screen, the cursor and the title.
_RESET_SEQUENCE = (
    b"\x18\x1b[?2026l\x1b[<u\x1b[?1000l\x1b[?1003l\x1b[?1015l\x1b[?1006l\x1b[?1016l\x1b[?1004l"
    b"\x1b[?2048l\x1b[?2004l\x1b[?7h\x1b[0m\x1b[?1049l\x1b[?25h\x1b[23;2t"
)


def _build_environment(client: RemoteTerminal) -> dict[str, str]:
    """Return only allowlisted variables: others can name files to write, or fix the terminal size."""
    client_variables = {name: client.process.env.get(name) for name in _CLIENT_VARIABLES}
    client_variables["TERM"] = client.process.term_type
    return (
        {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
        | {name: value for name, value in client_variables.items() if value and _SAFE_VALUE.fullmatch(value)}
        | {"PYTHONUTF8": "1"}
    )


def _set_raw_input(descriptor: int) -> None:
    """Disable echo and signals on `descriptor`, so that keys typed during start-up are only buffered."""
    attributes = termios.tcgetattr(descriptor)
    attributes[0] &= ~(termios.ICRNL | termios.IXON)
    attributes[3] &= ~(termios.ECHO | termios.ICANON | termios.ISIG | termios.IEXTEN)
    termios.tcsetattr(descriptor, termios.TCSANOW, attributes)


async def run_seat_process(client: RemoteTerminal, path: str, seat_id: str) -> bool:
    """Return whether the app exited with status 0. The process is reaped even on an exception or cancellation."""
    loop, output_reader = asyncio.get_running_loop(), asyncio.StreamReader()
    master, slave = os.openpty()
    with ExitStack() as stack:
        read_pipe = stack.enter_context(open(master, "rb", buffering=0))
        write_pipe = stack.enter_context(open(os.dup(master), "wb", buffering=0))
        slave_file = stack.enter_context(open(slave, "rb", buffering=0))
        _set_raw_input(slave)
        client.on_resize = lambda: termios.tcsetwinsize(master, client.size)
        client.on_resize()
        output_transport, _ = await loop.connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(output_reader), read_pipe
        )
        stack.callback(output_transport.close)
        input_transport, _ = await loop.connect_write_pipe(asyncio.Protocol, write_pipe)
        stack.callback(lambda: None if input_transport.is_closing() else input_transport.abort())
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "tableside.tui.cli.seat_process", path, seat_id),
            stdin=slave,
            stdout=slave,
            env=_build_environment(client),
            start_new_session=True,
        )
        slave_file.close()
        relay_tasks = [
            loop.create_task(_relay_output(output_reader, client)),
            loop.create_task(_relay_input(client, input_transport)),
        ]
        try:
            finished_tasks, _ = await asyncio.wait(relay_tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in finished_tasks:
                task.result()
            return await process.wait() == 0
        finally:
            for task in relay_tasks:
                task.cancel()
            if process.returncode != 0:
                client.write(_RESET_SEQUENCE)
            with suppress(ProcessLookupError):
                process.kill()  # safe: every change is already saved
            await process.wait()


async def _relay_output(output_reader: asyncio.StreamReader, client: RemoteTerminal) -> None:
    with suppress(OSError):  # reading a pty raises EIO once the app has exited
        while data := await output_reader.read(65536):
            client.write(data)
            await client.drain()


async def _relay_input(client: RemoteTerminal, input_transport: asyncio.WriteTransport) -> None:
    while True:
        input_transport.write(await client.read())
