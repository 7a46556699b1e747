"""The journal page: the pages that the seat may read, and the text of the selected one."""

from collections.abc import Sequence
from functools import partial

from textual.app import ComposeResult

from tableside.rules.commands.journal import PAGE_KINDS, build_duplicate_title_error
from tableside.rules.engine.entities import JournalPage
from tableside.rules.engine.prompts import Option
from tableside.rules.text import normalize_name, parse_name
from tableside.saves.session.screen_position import PageDraft
from tableside.saves.session.seat_controller import ActionCompleted
from tableside.tui.campaign_presenter import CampaignPresenter
from tableside.tui.dialogs.base import Menu, TextInputDialog
from tableside.tui.key_bindings import KeyBinding, LegendEntry
from tableside.tui.screens.base_page import CampaignPage
from tableside.tui.widgets.list_panel import ListPanel
from tableside.tui.widgets.panel import Panel
from tableside.tui.widgets.styled_text import StyledRow, highlight_matches, justify_row, render_placeholder
lazy from tableside.tui.dialogs.page_editor import PageEditor, save_page
lazy from tableside.tui.widgets.markdown_text import render_markdown

_KIND_OPTIONS = [Option(kind, kind) for kind in PAGE_KINDS]
_PRIVATE_MARK, _PARTIAL_MARK, _PUBLIC_MARK = ("○", "dim"), ("◌", "warn"), ("●", "good")
_INTRODUCTION = """Places, NPCs, clues and handouts, in Markdown.

|c| writes a page. Only you and the GM read it until |s| shares it."""


def _create_draft(page: JournalPage) -> PageDraft:
    return PageDraft(page.title, page.kind, page.id, list(page.lines), page.lines)


class JournalScreen(CampaignPage):
    def __init__(self, presenter: CampaignPresenter) -> None:
        super().__init__(presenter)
        self._list = ListPanel(self._render_item, self._show_selected_page, "pages")
        self._reader = Panel(self._draw_page, "reader")
        self._reader.wheel_handler = lambda direction: self._scroll_reader(3 * direction)
        self.panels = (self._list, self._reader)
        self._search_text, self._selected_id, self._scroll_offset = "", "", 0

    def compose(self) -> ComposeResult:
        yield from self.panels

    def load_data(self) -> None:
        if unseen_pages := self.controller.attention.list_unseen_pages():
            if not self.main_screen.has_modal_dialog:  # an open dialog acts on the selected page
                self._search_text, self._selected_id, self._scroll_offset = "", unseen_pages[0].id, 0
            self.controller.attention.mark_pages_seen()
        search_label = ((f" · “{self._search_text}”", "accent"),) if self._search_text else ()
        self._list.heading = (("Journal", "bold"), *search_label)
        self._list.empty_text = "Nothing matches." if self._search_text else "No pages yet."
        self._list.set_items(self.view.table.search_pages(self._search_text), lambda page: page.id == self._selected_id)
        if (page := self._list.current_item) and page.id != self._selected_id:
            self._selected_id, self._scroll_offset = page.id, 0

    def select_item(self, item_id: str) -> None:
        self.controller.attention.mark_pages_seen()
        self._search_text, self._selected_id, self._scroll_offset = "", item_id, 0

    def displays_result(self, result: ActionCompleted) -> bool:
        return result.command_name == "unshare"

    def list_legend(self) -> Sequence[LegendEntry]:
        return [
            LegendEntry((_PRIVATE_MARK,), "private to its author and the GM"),
            LegendEntry((_PARTIAL_MARK,), "shared with some seats"),
            LegendEntry((_PUBLIC_MARK,), "shared with everyone"),
        ]

    def _render_item(self, page: JournalPage, width: int, has_cursor: bool) -> StyledRow:
        mark = _PUBLIC_MARK if page.audience is None else _PARTIAL_MARK if page.audience else _PRIVATE_MARK
        return justify_row((mark, (f" {page.title}", "bold" if has_cursor else "")), ((f" {page.kind}", "dim"),), width)

    def _show_selected_page(self) -> None:
        self._selected_id, self._scroll_offset = getattr(self._list.current_item, "id", ""), 0
        self.redraw()

    def _scroll_reader(self, row_count: int) -> None:
        self._scroll_offset += row_count
        self._reader.redraw()

    def _draw_page(self, width: int, height: int) -> Sequence[StyledRow]:
        reader, page = self._reader, self._list.current_item
        reader.heading = reader.right_heading = reader.footer_text = ()
        if page is None:
            can_write = "journal" in self.view.commands
            return render_placeholder(_INTRODUCTION if can_write else "Shared pages appear here.", width)
        rows = render_markdown(page.text, width)
        self._scroll_offset = offset = max(0, min(self._scroll_offset, len(rows) - height))
        author = "" if page.author_id == self.view.seat.id else f"by {self.view.get_seat_name(page.author_id)} · "
        reader.heading = ((page.title, "bold"),)
        more_text = f"space ↓ {len(rows) - offset - height} · " if len(rows) > offset + height else ""
        reader.footer_text = ((more_text, "accent"), (f"{author}{self.view.table.describe_readers(page)}", "dim"))
        return [highlight_matches(row, self._search_text) for row in rows[offset : offset + height]]

    def _apply_search(self, text: str) -> None:
        self._search_text = text.strip()
        self.main_screen.close_dialog()
        self.reload_page()

    def _create_page(self, text: str) -> None:
        title, seat_id = parse_name(text), self.view.seat.id
        own_titles = {normalize_name(page.title) for page in self.view.table.pages if page.author_id == seat_id}
        if normalize_name(title) in own_titles:
            raise build_duplicate_title_error(title)
        self.open_dialog(Menu(f"{title} is a", _KIND_OPTIONS, lambda kind: self._edit_draft(PageDraft(title, kind))))

    def _edit_draft(self, draft: PageDraft) -> None:
        self.open_dialog(PageEditor(self.presenter, draft))

    def _change_page(self, page_id: str, attribute: str, value: str) -> None:
        """Read the page again, since another seat may have edited it while the dialog was open."""
        if page := self.view.table.find_page(page_id):
            setattr(draft := _create_draft(page), attribute, value)
            save_page(self.presenter, draft)

    def _list_page_bindings(self, page: JournalPage) -> list[KeyBinding]:
        bind, open_dialog = partial(KeyBinding, command_name="journal"), self.open_dialog
        rename, set_kind = (partial(self._change_page, page.id, attribute) for attribute in ("title", "kind"))

        def run_command(command_name: str, _: str) -> None:
            self.presenter.run_command(command_name, answers={"title": page.id}, skip_form=command_name != "share")

        return [
            bind("e enter", "Edit the page", lambda _: self._edit_draft(_create_draft(page)), "edit"),
            bind("s", "Share it with everyone, or with some seats", partial(run_command, "share"), "share"),
            bind("S", "Make it private again", partial(run_command, "unshare")),
            bind("m", "Rename it", lambda _: open_dialog(TextInputDialog("Rename", rename, page.title)), "rename"),
            bind("t", "Change its kind", lambda _: open_dialog(Menu(f"{page.title} is a", _KIND_OPTIONS, set_kind))),
            bind("D delete", "Erase it; undo brings it back", partial(run_command, "erase"), "erase"),
        ]

    def list_bindings(self) -> Sequence[KeyBinding]:
        page, open_dialog, page_height = self._list.current_item, self.open_dialog, self._reader.inner_height - 1

        def ask_title(_: str) -> None:
            open_dialog(TextInputDialog("New page", self._create_page, note="Its title"))

        def ask_search(_: str) -> None:
            open_dialog(TextInputDialog("Search the journal", self._apply_search, self._search_text))

        return [
            KeyBinding("c", "Write a new page", ask_title, "new", "journal"),
            *(self._list_page_bindings(page) if page and self.view.seat.can_edit(page) else ()),
            KeyBinding("/", "Search the titles and the text", ask_search, "search"),
            KeyBinding("up down home end", "Choose a page", self._list.handle_navigation_key),
            KeyBinding("space pagedown", "Scroll the text down", lambda _: self._scroll_reader(page_height)),
            KeyBinding("pageup", "Scroll the text up", lambda _: self._scroll_reader(-page_height)),
            KeyBinding("escape", "Show every page", lambda _: self._apply_search("")),
        ]
