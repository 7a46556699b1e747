"""Moves a character through a seat's own terminal: out by the clipboard, in by a paste that the GM reviews."""

from typing import TYPE_CHECKING

from tableside.rules.engine.entities import Request
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.saves.exporters import registry
from tableside.saves.importers.submissions import build_submission
from tableside.saves.storage.campaign_directory import build_file_stem
from tableside.tui.dialogs.base import CLOSE_BINDING, Dialog, Menu, Notice
from tableside.tui.dialogs.import_export import ImportReview
from tableside.tui.key_bindings import KeyBinding
from tableside.tui.widgets.styled_text import StyledRow, wrap_text

if TYPE_CHECKING:
    from tableside.tui.campaign_presenter import CampaignPresenter


def open_character_export_menu(presenter: CampaignPresenter) -> None:
    view, main_screen, selected_id = presenter.view, presenter.main_screen, presenter.position.character_id or ""
    is_selected = view.has_character(selected_id) and view.can_control(selected_id)
    character_ids = [selected_id] if is_selected and view.seat.is_gm else view.table.list_own_character_ids()
    if not character_ids:
        raise RuleError("You play no character.", "Press J to pick or build one.", code="no_character")

    def copy_export(option_id: str) -> None:
        character_id, suffix = option_id.split()
        style = presenter.game_style.build_print_style()
        text = presenter.controller.render_character(
            character_id, lambda session: registry.render_character(session, character_id, suffix, style)
        )
        main_screen.app.copy_to_clipboard(text)
        stem = build_file_stem(view.get_name(character_id))
        rows: list[StyledRow] = [
            (("Copied, if your terminal allows it. Paste it into a file called ", ""), (stem + suffix, "bold")),
            (("Or, with an SSH key, add this to the line that you join with:", ""),),
            ((f"  export {stem}{suffix} > {stem}{suffix}", "accent bold"),),
        ]
        main_screen.open_dialog(Notice(rows))

    options = [
        Option(f"{character_id} {suffix}", f"{view.get_name(character_id)}: {description}", suffix)
        for character_id in character_ids
        for suffix, description in registry.CHARACTER_FORMATS.items()
    ]
    main_screen.open_dialog(Menu("Copy to your clipboard", options, copy_export))


class PasteCharacterDialog(Dialog):
    title = "Bring a character in"
    accepts_line_breaks = True
    key_bindings = (CLOSE_BINDING,)

    def __init__(self, presenter: CampaignPresenter) -> None:
        self._presenter = presenter

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        text = "Paste the whole text of a tableside character file (.toml or .json) here. The GM then reviews it."
        return wrap_text(text, width) + self.render_error(width)

    def handle_paste(self, text: str) -> None:
        self._presenter.show_outcome(self._presenter.controller.run_definition(build_submission(text)))


def open_submission_review(presenter: CampaignPresenter, request: Request) -> None:
    def bind_command(key: str, name: str) -> KeyBinding:
        return KeyBinding(key, name, lambda _: presenter.run_command(name, {"id": request.id}, skip_form=True), name)

    try:
        lines = [line.text for line in presenter.controller.preview_command("approve", {"id": request.id})]
    except RuleError as error:
        lines = [str(error)]
    title = f"{presenter.view.get_seat_name(request.seat_id)}'s character: nothing is changed yet"
    choices = [bind_command("enter", "approve"), bind_command("ctrl+n", "deny")]
    presenter.main_screen.open_dialog(ImportReview(title, lines, choices))
