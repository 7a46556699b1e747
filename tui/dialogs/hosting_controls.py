"""The part of the seat list that opens and closes the table, and says who can reach it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.text import parse_integer
from tableside.saves.session.invitations import LOOPBACK_HOST, MAX_PORT, ServerAddress, is_valid_host
from tableside.tui.dialogs.base import Dialog, Menu, TextInputDialog
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.widgets.styled_text import StyledRow, highlight_keys, wrap_row

if TYPE_CHECKING:
    from tableside.tui.campaign_presenter import CampaignPresenter

_BIND_ADDRESS_OPTIONS = (
    Option(LOOPBACK_HOST, "Only this computer", "or a tunnel that ends here"),
    Option("0.0.0.0", "Any computer that can reach this one", "your network or VPN"),
)


class HostingControls:
    def __init__(self, presenter: CampaignPresenter, open_subdialog: Callable[[Dialog], None]) -> None:
        self._presenter, self._open_subdialog = presenter, open_subdialog
        self._launcher = presenter.get_server_launcher()
        self.address: ServerAddress | None = None
        """The address of the running server, whichever process started it."""

    @property
    def _is_own_server(self) -> bool:
        return self._presenter.controller.has_file_access and (self._launcher.is_running or not self.address)

    def draw_rows(self, width: int) -> list[StyledRow]:
        launcher, address = self._launcher, self.address
        status: StyledRow = (("○ The table is closed.", "bold"),)
        if launcher.is_stopping or (launcher.is_running and not address):
            status = (("◌ Closing the table…" if launcher.is_stopping else "◌ Opening the table…", "warn bold"),)
        elif address:
            status = (("● The table is open: ", "good bold"), (address.ssh_command, "accent bold"))
        if not self._is_own_server:
            source = "the host" if self._presenter.controller.is_remote else "another program, which also stops it"
            return [*wrap_row(status, width), *wrap_row(((f"It is served by {source}.", "dim"),), width)]
        verb = "can" if launcher.is_running else "will be able to"
        access: StyledRow = ((f"Only this computer {verb} connect.", ""),)
        if launcher.host != LOOPBACK_HOST:
            access = (
                (f"Any computer that reaches this one {verb} connect; only a code or a known key gets a seat.", "warn"),
            )
        if launcher.is_running:
            return [*wrap_row(status, width), *wrap_row(access, width)]
        public_address = launcher.public_host + (f":{launcher.public_port}" if launcher.public_port else "")
        settings = (
            *highlight_keys(f"|w| who can connect   |p| port {launcher.port}   |a| address in invitations: ", "dim"),
            (public_address or "automatic", "dim"),
        )
        lines = ((*status, *highlight_keys(" |s| opens it.")), access, settings)
        return [row for line in lines for row in wrap_row(line, width)]

    def list_bindings(self) -> list[KeyBinding]:
        launcher = self._launcher
        if not self._is_own_server or launcher.is_stopping:
            return []
        if launcher.is_running:
            return [
                KeyBinding("s", "Close the table, ending every connection", lambda _: launcher.stop_server(), "stop")
            ]
        return [
            KeyBinding("s", "Open the table until you leave the app", lambda _: launcher.start_server(), "start"),
            KeyBinding("w", "Choose who can connect", self._ask_bind_address),
            KeyBinding("p", "Choose the port", self._ask_port),
            KeyBinding("a", "Give the address that friends use, if it is not this computer's name", self._ask_address),
        ]

    def _ask_bind_address(self, _: str) -> None:
        def set_host(host: str) -> None:
            self._launcher.host = host
            menu.close()

        self._open_subdialog(menu := Menu("Who can connect?", _BIND_ADDRESS_OPTIONS, set_host))

    def _ask_port(self, _: str) -> None:
        def set_port(text: str) -> None:
            self._launcher.port = parse_integer(text, "The port", 0, MAX_PORT)
            dialog.close()

        dialog = TextInputDialog("Port", set_port, str(self._launcher.port), "0 takes any that is free")
        self._open_subdialog(dialog)

    def _ask_address(self, _: str) -> None:
        def set_address(text: str) -> None:
            host, port_text = text.strip().split(":") if text.count(":") == 1 else (text.strip(), "0")
            if host and not is_valid_host(host):
                raise RuleError(f"“{host}” is not a name or an IP address.", "Type one such as 192.168.1.20.")
            self._launcher.public_port = parse_integer(port_text, "The port", 0, MAX_PORT)
            self._launcher.public_host = host
            dialog.close()

        note = "NAME or NAME:PORT, as your router or tunnel gives it. Leave it empty for this computer's own."
        dialog = TextInputDialog("Address in invitations", set_address, self._launcher.public_host, note)
        self._open_subdialog(dialog)
