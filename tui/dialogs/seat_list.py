"""The GM's seat list: hosting, connection status, invitations, character assignment and revocation."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.entities import Seat
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.saves.session.seat_management import Invitation, SeatManager, SeatSummary
from tableside.saves.storage.database import DatabaseBusyError
from tableside.tui.dialogs.base import CLOSE_BINDING, Dialog, Menu, TextInputDialog, compute_page_range
from tableside.tui.dialogs.hosting_controls import HostingControls
from tableside.tui.dialogs.table_menu import open_alert_menu
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.widgets.list_panel import NAVIGATION_KEYS, clamp_index, get_key_offset, render_cursor_row
from tableside.tui.widgets.styled_text import StyledRow, measure_text, pad_text, wrap_text

if TYPE_CHECKING:
    from tableside.tui.campaign_presenter import CampaignPresenter

_ROLES = (
    Option("player", "player", "plays the characters you give them"),
    Option("spectator", "spectator", "only watches"),
    Option("gm", "gm", "sees every secret, and may do all that you do"),
)
_INVITE_BINDING = KeyBinding("i", "Invite someone new", footer_label="invite")
_STATUS_MARKERS = {"on": ("●", "good"), "invited": ("◌", "warn")}


class InvitationDialog(Dialog):
    key_bindings = (
        KeyBinding("c", "Copy both", footer_label="copy"),
        KeyBinding("enter escape", "Done", footer_label="done"),
    )

    def __init__(self, invitation: Invitation, copy_text: Callable[[str], None]) -> None:
        self.title, self._invitation, self._copy_text = f"Invitation for {invitation.seat.name}", invitation, copy_text
        self._is_copied = False

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        invitation = self._invitation
        copied_message = "Copied, if your terminal allows it. If not, select it with shift held."
        return [
            *wrap_text("Send this line, and the code to type when it asks:", width),
            (),
            *wrap_text(f"  {invitation.address.ssh_command}", width, "accent bold"),
            *wrap_text(f"  {invitation.code}", width, "accent bold"),
            (),
            *(row for note in invitation.notes for row in wrap_text(note, width, "dim")),
            *(wrap_text(copied_message, width, "good") if self._is_copied else ()),
        ][:max_height]

    def handle_key(self, key: str) -> None:
        if key == "c":
            self._copy_text(f"{self._invitation.address.ssh_command}\nCode: {self._invitation.code}")
            self._is_copied = True
        elif key in ("enter", "escape"):
            self.close()


class SeatList(Dialog):
    title = "Players"

    def __init__(self, presenter: CampaignPresenter) -> None:
        self._presenter, self._cursor_index = presenter, 0
        self._seat_manager = SeatManager(presenter.controller.require_gm_session())
        self._hosting = HostingControls(presenter, self._open_subdialog)
        self._seats: Sequence[SeatSummary] = ()
        self._reload_seats()

    def _reload_seats(self) -> None:
        self._seats, self._hosting.address = self._seat_manager.list_seats(), self._seat_manager.find_server_address()
        self._cursor_index = clamp_index(self._cursor_index, self._seats)
        seat_bindings = (
            KeyBinding("c enter", "Give or take back characters", footer_label="characters"),
            KeyBinding("n", "A new code for this seat", footer_label="new code"),
            KeyBinding("r", "Change the role", footer_label="role"),
            KeyBinding("d delete", "Revoke the seat", footer_label="revoke"),
        )
        self._hosting_bindings = self._hosting.list_bindings()
        self.key_bindings = (
            *self._hosting_bindings,
            _INVITE_BINDING,
            *(seat_bindings if self._seats else ()),
            KeyBinding("b", "Turn your bell and window title on or off", footer_label="bell"),
            CLOSE_BINDING,
        )

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        with suppress(RuleError):  # keep the previous list while the file is locked
            self._reload_seats()
        header_rows, error_rows = [*self._hosting.draw_rows(width), ()], self.render_error(width)
        name_width = min(24, max((measure_text(summary.seat.name) for summary in self._seats), default=0))
        rows = []
        for index in compute_page_range(
            len(self._seats), self._cursor_index, max_height - len(header_rows) - len(error_rows)
        ):
            summary = self._seats[index]
            marker, style = _STATUS_MARKERS.get(summary.status, ("○", "dim"))
            placeholder = "no character" if summary.seat.role == "player" else ""
            row: StyledRow = (
                (f"{pad_text(summary.seat.name, name_width)}  ", "bold"),
                (f"{marker} {summary.status:13}", style),
                (f"{summary.seat.role:11}", "dim"),
                (", ".join(summary.character_names), "") if summary.character_names else (placeholder, "warn"),
            )
            rows.append(render_cursor_row(row, width, index == self._cursor_index))
        return header_rows + (rows or wrap_text("Nobody has a seat yet. Press i to invite.", width)) + error_rows

    def handle_key(self, key: str) -> None:
        seat = self._seats[self._cursor_index].seat if self._seats else None
        if key in NAVIGATION_KEYS:
            self._cursor_index = clamp_index(self._cursor_index + get_key_offset(key, 9), self._seats)
        elif handler := next((binding.handler for binding in self._hosting_bindings if binding.keys == key), None):
            handler(key)
        elif key == "b":
            open_alert_menu(self._presenter)
        elif key == "i":
            self._open_subdialog(TextInputDialog("Invite", self._invite_by_name, note="Your friend's name"))
        elif seat and key in ("c", "enter"):
            self._open_character_menu(seat)
        elif seat and key == "n":
            self._invite_seat(seat)
        elif seat and key == "r":
            self._open_menu(f"{seat.name} is", _ROLES, lambda role: self._seat_manager.ensure_seat(seat.name, role))
        elif seat and key in ("d", "delete"):
            self._open_menu(
                f"Revoke {seat.name}'s seat?",
                [Option("", "Keep it"), Option("y", "Revoke it", "this cannot be undone")],
                lambda is_confirmed: self._seat_manager.revoke_seat(seat) if is_confirmed else None,
            )
        else:
            super().handle_key(key)

    def _open_subdialog(self, dialog: Dialog) -> None:
        """Open `dialog`, which returns to this list when closed."""
        self._presenter.main_screen.open_dialog(dialog)
        dialog.close = lambda: self._presenter.main_screen.open_dialog(self)

    def _apply_change(self, change: Callable[[], object]) -> None:
        try:
            change()
        except DatabaseBusyError:
            self._presenter.controller.blocked_operation = lambda: self._apply_change(change)
        except RuleError as error:
            self._presenter.main_screen.show_error(str(error))
        self._presenter.reload_page()

    def _open_menu(self, title: str, options: Sequence[Option], on_select: Callable[[str], object]) -> None:
        def select_option(option_id: str) -> None:
            on_select(option_id)
            self._presenter.main_screen.open_dialog(self)

        self._open_subdialog(
            Menu(title, options, lambda option_id: self._apply_change(lambda: select_option(option_id)))
        )

    def _invite_by_name(self, name: str) -> None:
        self._apply_change(lambda: self._invite_seat(self._seat_manager.ensure_seat(name)))

    def _invite_seat(self, seat: Seat) -> None:
        def show_invitation() -> None:
            invitation = self._seat_manager.create_invitation(seat)
            self._open_subdialog(InvitationDialog(invitation, self._presenter.main_screen.app.copy_to_clipboard))
            with suppress(DatabaseBusyError):  # a retry would invalidate the displayed code
                self._reload_seats()
            self._cursor_index = next((index for index, summary in enumerate(self._seats) if summary.seat == seat), 0)

        self._apply_change(show_invitation)

    def _open_character_menu(self, seat: Seat) -> None:
        campaign = self._presenter.controller.require_gm_session().campaign
        characters = sorted(campaign.list_characters(), key=lambda character: not character.is_hero)
        if not characters:
            raise RuleError("There are no characters yet.", "A player can build their own.", code="no_characters")
        owner_ids = {character.id: character.owner_id for character in characters if character.owner_id}
        hints = {
            character_id: "take back" if owner_id == seat.id else f"from {self._presenter.view.get_seat_name(owner_id)}"
            for character_id, owner_id in owner_ids.items()
        }

        def toggle_assignment(character_id: str) -> None:
            self._seat_manager.assign_character(character_id, GM if owner_ids.get(character_id) == seat.id else seat)

        options = [Option(character.id, character.name, hints.get(character.id, "")) for character in characters]
        self._open_menu(f"Give {seat.name}", options, toggle_assignment)
