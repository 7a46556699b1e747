"""Every use of Textual's private API. Test this module before allowing a newer Textual."""

import codecs
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any, override

from textual import events
from textual._keyboard_protocol import FUNCTIONAL_KEYS
from textual._xterm_parser import BRACKETED_PASTE_END, BRACKETED_PASTE_START, XTermParser
from textual.app import App
from textual.driver import Driver
from textual.keys import Keys
from textual.message import Message
from textual.widget import Widget

from tableside.tui.key_names import EscapePrefixedKey, get_key_name, normalize_key

_KITTY_KEY = re.compile(
    r"\x1b\[(?P<code>\d+)(?::(?P<shifted>\d*))?(?::\d*)?"
    r"(?:;(?P<modifiers>\d*)(?::(?P<event>\d))?(?:;(?P<text>[\d:]*))?)?u",
    re.ASCII,
)
_KITTY_MODIFIERS = ("shift", "alt", "ctrl", "super", "hyper", "meta", "caps_lock")
_KITTY_RELEASE = "3"
_KITTY_FUNCTIONAL_CODES = range(57344, 63744)
_KITTY_KEYPAD_CODES = range(57399, 57427)
_KEYPAD_CHARACTERS = frozendict(decimal=".", divide="/", multiply="*", subtract="-", add="+", equal="=", separator=",")
# A complete control sequence, except the mouse and mode reports that Textual parses after keys.
_CONTROL_SEQUENCE = re.compile(r"\x1b\[[0-?]+[ -/]*(?![Mmy])[@-~]")


def clear_dirty_regions(widget: Widget) -> None:
    """Do what `Widget.render_lines` does after painting, for a widget that overrides it."""
    widget._dirty_regions.clear()


def set_window_title(app: App[Any], title: str, previous_title: str) -> None:
    """An empty `title` restores the terminal's own, or sets "tableside" if it has no title stack."""
    if app._driver:
        push, pop = "" if previous_title else "\x1b[22;2t", "" if title else "\x1b[23;2t"
        app._driver.write(f"{push}\x1b]2;{title or app.title}\x1b\\{pop}")


def disable_overlays(app: App[Any]) -> None:
    """Omit the tooltip and the toast rack, which are unused, and cost their imports and their stylesheets."""
    app._disable_tooltips = app._disable_notifications = True
    app._refresh_notifications = lambda: None  # type: ignore[method-assign]


def hold_frames(app: App[Any]) -> None:
    """Paint nothing until `release_frames`. Textual would paint the whole screen four times while it starts."""
    app._begin_batch()


def release_frames(app: App[Any]) -> None:
    """Paint at once, without waiting for the next tick of the frame timer."""
    app.screen._refresh_layout()
    app._end_batch()
    app.screen._layout_required, app.screen._repaint_required = False, True
    app.screen._on_timer_update()


def _decode_kitty_key(fields: dict[str, str]) -> list[str]:
    """Return the key names for one `CSI … u` report: none for a modifier, lock or media key."""
    code, bits = int(fields["code"]), int(fields["modifiers"] or 1) - 1
    modifiers = {name for index, name in enumerate(_KITTY_MODIFIERS) if bits >> index & 1}
    if fields["event"] == _KITTY_RELEASE:
        return []
    if fields["text"] and modifiers <= {"shift", "alt", "caps_lock"}:
        return [chr(int(code_point)) for code_point in fields["text"].split(":")]
    if code in _KITTY_FUNCTIONAL_CODES and code not in _KITTY_KEYPAD_CODES:
        return []
    base = FUNCTIONAL_KEYS.get(f"{code}u") or chr(code).replace(" ", "space")
    if fields["shifted"] and "shift" in modifiers and "ctrl" not in modifiers:
        base = chr(int(fields["shifted"]))
    if "caps_lock" in modifiers and len(base) == 1:
        modifiers ^= {"shift"}
    return [normalize_key(_KEYPAD_CHARACTERS.get(base, base), modifiers - {"caps_lock"})]


class InputParser(XTermParser):
    """Parses terminal input into canonical keys and complete pastes."""

    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        self._paste_chunks: list[str] | None = None
        self._tail = ""
        """The end of the previous chunk, where a paste marker may have begun."""

    @override
    def feed(self, data: str) -> Iterator[Message]:
        """Collect pastes here: Textual turns the text after an ESC in a paste into keys."""
        if not data:
            yield from super().feed(data)
        while data:
            marker = BRACKETED_PASTE_START if self._paste_chunks is None else BRACKETED_PASTE_END
            window = self._tail + data
            _, found_marker, remainder = window.partition(marker)
            chunk, data = data[: len(data) - len(remainder)], remainder
            self._tail = "" if found_marker else window[1 - len(marker) :]
            if self._paste_chunks is None:
                messages = super().feed(chunk + BRACKETED_PASTE_END if found_marker else chunk)
                yield from (message for message in messages if not isinstance(message, events.Paste))
                self._paste_chunks = [] if found_marker else None
            else:
                self._paste_chunks.append(chunk)
                if found_marker:
                    text, self._paste_chunks = "".join(self._paste_chunks), None
                    yield events.Paste(text.removesuffix(marker))

    @override
    def _sequence_to_key_events(self, sequence: str, alt: bool = False) -> Iterable[events.Key]:
        """Return no events while `sequence` is incomplete; Textual then reads more of it."""
        ignored_events = [events.Key(Keys.Ignore, sequence)]
        if alt or (len(sequence) == 2 and sequence[1] not in "[O"):
            keys = super()._sequence_to_key_events(sequence[-1])
            return [EscapePrefixedKey(get_key_name(key), None) for key in keys]
        if report := _KITTY_KEY.fullmatch(sequence):
            with suppress(ValueError, OverflowError):  # an invalid code point
                names = _decode_kitty_key(report.groupdict(""))
                return [events.Key(name, None) for name in names] or ignored_events
            return ignored_events
        with suppress(ValueError, OverflowError):
            if keys := list(super()._sequence_to_key_events(sequence)):
                return keys
        if _CONTROL_SEQUENCE.fullmatch(sequence):
            return ignored_events
        if len(sequence) == 3 and sequence[2] < " ":
            # No sequence contains a control character, so these are three separate keys.
            return [key for character in sequence for key in self._sequence_to_key_events(character)]
        return []


def install_driver() -> type[Driver]:
    """Patch Textual's input handling for this process, and return the driver class to run with."""
    module: Any
    if sys.platform == "win32":
        from textual.drivers import win32 as module
        from textual.drivers.windows_driver import WindowsDriver

        module.XTermParser = InputParser
        return WindowsDriver

    from textual.drivers import linux_driver

    module = linux_driver
    module.XTermParser = InputParser
    # One byte of invalid UTF-8 would end Textual's input thread, and the app with it.
    module.getincrementaldecoder = lambda name: partial(codecs.getincrementaldecoder(name), errors="ignore")
    # Text then arrives as text, and modifier keys are not reported on their own.
    module.KITTY_REPORT_ALL_KEYS = module.KITTY_REPORT_ASSOCIATED_TEXT = 0

    class PosixDriver(linux_driver.LinuxDriver):
        @override
        def start_application_mode(self) -> None:
            # Textual draws on stderr, which may be redirected, and is the host's for a remote seat.
            self._file = sys.__stdout__
            super().start_application_mode()  # type: ignore[no-untyped-call]

        @override
        def resume_application_mode(self) -> None:
            # SIGCONT also follows a plain SIGSTOP. A second input thread would then reorder the keys.
            if not (self._key_thread and self._key_thread.is_alive()):
                super().resume_application_mode()

        @override
        def _enable_mouse_support(self) -> None:
            """Request buttons, the wheel and drags, but not all motion (mode 1003), which nothing uses."""
            self.write("\x1b[?1000h\x1b[?1002h\x1b[?1015h\x1b[?1006h")
            self.flush()

        @override
        def _disable_mouse_support(self) -> None:
            self.write("\x1b[?1002l")
            super()._disable_mouse_support()

    return PosixDriver
