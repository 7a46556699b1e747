"""The dialog for a `FormPrompt`: its fields, the focused field's options, and their odds."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from tableside.rules.engine import executor
from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.prompts import FormField, FormPrompt, Option
from tableside.rules.search import normalize_for_search
from tableside.rules.tactical_map.model import Tile, format_tile, match_tile
from tableside.rules.text import MAX_LINE_LENGTH, normalize_name
from tableside.rules.views.action_preview import ActionPreview
from tableside.rules.views.field_help import get_field_help
from tableside.saves.session.campaign_session import SuspendedAction
from tableside.tui.dialogs.base import OPTION_NUMBER_KEYS, OptionGrid, filter_options
from tableside.tui.dialogs.field_chips import FieldChips
from tableside.tui.dialogs.line_editor import LineEditor
from tableside.tui.dialogs.pending_action import PromptDialog
from tableside.tui.key_bindings import TILE_OFFSETS, KeyBinding, get_key_text, offset_tile
from tableside.tui.widgets.list_panel import VERTICAL_KEYS, clamp_index, get_key_offset
from tableside.tui.widgets.odds_chart import render_odds_summary, render_preview
from tableside.tui.widgets.styled_text import StyledRow, pad_rows, render_divider, wrap_text
lazy from tableside.tui.dialogs import form_tiles

if TYPE_CHECKING:
    from tableside.tui.campaign_presenter import CampaignPresenter

_MAX_COMPARED_OPTIONS = 16


def _render_captioned_divider(text: str, width: int) -> StyledRow:
    return render_divider((("─ ", "faint"), (f"{text} ", "dim")) if text else (), width)


class FormDialog(PromptDialog):
    def __init__(self, presenter: CampaignPresenter, suspended: SuspendedAction) -> None:
        super().__init__(presenter, suspended)
        self._chips, self._grid = FieldChips(), OptionGrid()
        self._odds: dict[str | None, ActionPreview] = {}
        self._focused_key, self._options_y, self._chips_y = "", 0, 0
        self._load_prompt(suspended)
        action = suspended.action
        answered_keys = action.command.arguments.keys() | {key.rpartition(".")[2] for key in action.answers}
        if self._fields and set(presenter.controller.marked_ids) & set(self._fields[0].value.split(",")):
            answered_keys.add("target")
        fields = [field for field in self._fields if field.name not in answered_keys]
        unanswered_fields = [field for field in fields if len(field.options) != 1]
        self._focus_field(next(iter(unanswered_fields or self._fields), None))
        self._compute_odds()

    def _load_prompt(self, suspended: SuspendedAction) -> None:
        assert isinstance(suspended.prompt, FormPrompt)
        self.active_prompt, self.form = suspended, suspended.prompt
        view = self._presenter.view
        seat_names = [view.get_seat_name(id) for id in suspended.awaited_seat_ids if id not in (view.seat.id, GM.id)]
        self.title = self.form.title + "".join(f" · {name} is being asked" for name in seat_names)
        fields = self.form.fields
        # A field with one option is hidden, except the first, which names the subject.
        self._fields = [
            field for field in fields if field.kind != "pick" or len(field.options) > 1 or field is fields[0]
        ]

    def update_prompt(self, suspended: SuspendedAction) -> None:
        """Display a new version of the same form, after an edit or a rejected submission."""
        self._load_prompt(suspended)
        if self._focused_field is None:
            self._focus_field(next(iter(self._fields), None))
        self._compute_odds()

    @property
    def _focused_field(self) -> FormField | None:
        return next((field for field in self._fields if field.key == self._focused_key), None)

    @property
    def focused_editor(self) -> LineEditor | None:
        field = self._focused_field
        return self._editor if field and field.accepts_text else None

    def _focus_field(self, field: FormField | None) -> None:
        self._focused_key = field.key if field else ""
        is_text_field = field is not None and field.accepts_text
        self._editor = LineEditor(field.value if field and is_text_field else "", is_selected=True)
        self._cursor_option_id = field.value.partition(",")[0] if field else ""
        self._is_marking = False

    def _list_visible_options(self, field: FormField) -> Sequence[Option]:
        return field.options if self._editor.is_selected else filter_options(field.options, self._editor.text)

    # Odds

    def _compute_odds(self) -> None:
        view, action, form, field = self._presenter.view, self.active_prompt.action, self.form, self._focused_field

        def produce_previews() -> Iterator[tuple[str | None, ActionPreview]]:
            if any(field.error_message and not field.value for field in form.fields):
                yield None, ActionPreview()
                return
            confirmed_action = executor.confirm_form(action, form)
            yield None, (preview := view.preview_action(confirmed_action))
            if form.key == "auto":  # its options are played together, so they are no alternatives to compare
                return
            if field and not field.accepts_text and (preview.attack or preview.odds or preview.refusal):
                for option in field.options[:_MAX_COMPARED_OPTIONS]:
                    yield (option.id, view.preview_action(executor.add_answer(action, field.key, option.id)))

        self._odds = {None: self._odds[None]} if None in self._odds else {}
        self._presenter.compute_in_background(produce_previews, self._odds)

    # Drawing

    def draw_rows(self, width: int, max_height: int) -> list[StyledRow]:
        field = self._focused_field
        rows = self._render_partial_log(width, 2 if max_height < 20 else 4)
        warning_rows = [row for warning in self.form.warnings for row in wrap_text(warning, width, "warn", 2)]
        rows += warning_rows[: max_height // 2]
        self._chips_y = len(rows)
        rows += self._chips.draw_rows(self._fields, self._focused_key, self._editor, width)
        footer_rows = self.render_error(width) or render_preview(self._odds.get(None, ActionPreview()), width)
        if self.active_prompt.action.command.name in ("attack", "check", "roll"):
            footer_rows = pad_rows(footer_rows, 2)  # reserve the rows of the odds, which arrive later
        max_option_count = max((len(other_field.options) for other_field in self._fields), default=0)
        # A form that aims lists fewer options, to leave the map visible.
        is_aimed = self._is_over_map and any(map(form_tiles.is_aim_field, self._fields))
        tall_limit, short_limit = (8, 4) if is_aimed else (12, 7)
        max_options_height = tall_limit if max_height > 24 else short_limit
        height = min(max_option_count, max_height - len(rows) - len(footer_rows) - 2, max_options_height)
        self._options_y = len(rows) + 1
        options = self._render_options(field, width, height) if field else []
        help_text = get_field_help(self._presenter.view.game, field) if field else ""
        option_rows = [_render_captioned_divider(help_text, width), *pad_rows(options, height)]
        option_rows = option_rows if field else []
        if footer_rows or self._grid.truncated_hint:
            option_rows.append(_render_captioned_divider(self._grid.truncated_hint, width))
        return rows + option_rows + footer_rows

    def _render_options(self, field: FormField, width: int, height: int) -> list[StyledRow]:
        visible_options = self._list_visible_options(field)
        option_ids = [option.id for option in visible_options]
        if field.accepts_text:
            range_hint = f"From {field.minimum} to {field.maximum}." if field.maximum and field.maximum < 999 else ""
            if self._find_focused_tile():
                range_hint = "Use the arrow keys, click the map, or type X,Y."
            elif field.kind == "number" and not range_hint:
                range_hint = "Type a number, or step it with ↑ and ↓."
            suggestion_rows = self._grid.draw_rows(
                visible_options, self._find_suggestion_index(field), width, height, is_numbered=False
            )
            return suggestion_rows or [((f" {range_hint}", "dim"),)]
        current_id = self._cursor_option_id if field.kind == "many" else field.value
        selected_ids = field.value.split(",")
        previews = [preview for option_id, preview in self._odds.items() if option_id is not None]
        # Per-option odds are shown only if they differ, or in the first field.
        shows_odds = any((preview.attack or preview.odds) and render_odds_summary(preview) for preview in previews)
        shows_odds &= len(set(map(render_odds_summary, previews))) > 1 or field is self._fields[0]
        return self._grid.draw_rows(
            visible_options,
            option_ids.index(current_id) if current_id in option_ids else -1,
            width,
            height,
            lambda option: ("✓ " if option.id in selected_ids else "  ") if field.kind == "many" else "",
            (lambda option: render_odds_summary(self._odds.get(option.id, ActionPreview()))) if shows_odds else None,
            is_numbered=not self._editor.text,
        )

    def _find_suggestion_index(self, field: FormField) -> int:
        labels = [normalize_name(option.label) for option in self._list_visible_options(field)]
        return labels.index(normalize_name(field.value)) if normalize_name(field.value) in labels else -1

    @property
    def key_bindings(self) -> Sequence[KeyBinding]:  # type: ignore[override]
        kind = self._focused_field.kind if self._focused_field else ""
        has_tile = self._find_focused_tile() is not None
        candidates = (
            ("enter", "Send the form", "go", True),
            ("1 9", "Choose, and go to the next field", "pick", kind in ("pick", "many")),
            ("up down", "Change the value", "change", kind and not has_tile),
            ("left right", "Another field; so do tab and shift+tab", "field", len(self._fields) > 1 and not has_tile),
            (" ".join(TILE_OFFSETS), "Move the tile on the map; so does a click", "aim", has_tile),
            ("tab shift+tab", "Another field", "field", len(self._fields) > 1 and has_tile),
            ("space", "Mark one more; * marks all in view", "mark", kind == "many"),
            ("ctrl+t", "Type my own dice", "roll my dice", self._find_dice_field()),
            ("ctrl+o", "Send, and do the same from now on", "always", self.form.is_routine),
        )
        bindings = [
            KeyBinding(keys, text, footer_label=label) for keys, text, label, is_shown in candidates if is_shown
        ]
        return bindings + self._list_dismiss_bindings()

    def _find_dice_field(self) -> FormField | None:
        return next((field for field in self.form.fields if field.name == "dice"), None)

    # The map

    @property
    def _is_over_map(self) -> bool:
        return self._presenter.position.page == "combat" and self._presenter.view.map is not None

    def _find_focused_tile(self) -> Tile | None:
        """Return the tile that the arrow keys move."""
        field, view = self._focused_field, self._presenter.view
        if not (field and view.map and self._is_over_map and form_tiles.is_tile_field(field)):
            return None
        if field.value:
            return match_tile(field.value)
        fallback_ids = view.active_id, self._presenter.position.character_id
        return form_tiles.find_initial_tile(self.form.fields, view.map, fallback_ids)

    def _set_tile(self, field: FormField, tile: Tile) -> None:
        assert self._presenter.view.map
        text = format_tile(self._presenter.view.map.clamp_tile(tile))
        self._focused_key, self._editor = field.key, LineEditor(text, is_selected=True)
        self._set_value(field, text)

    def select_location(self, tile: Tile, character_id: str | None) -> None:
        """Put a clicked tile, or its occupant, into the first field that takes it. A second click submits."""
        focused_field = self._focused_field
        for field in sorted(self._fields, key=lambda each: (not form_tiles.is_tile_field(each), each != focused_field)):
            option_id = form_tiles.find_clicked_option_id(field, tile, character_id)
            if field.value == (option_id or format_tile(tile)):
                self._submit_form(as_standing_order=False)
            elif form_tiles.is_tile_field(field):
                self._set_tile(field, tile)
            elif option_id:
                self._focus_field(field)
                self._cursor_option_id = option_id
                self._set_value(field, option_id)
            else:
                continue
            return

    # Keys

    def handle_key(self, key: str) -> None:
        field = self._focused_field
        if key in ("escape", "ctrl+x"):
            super().handle_key(key)
        elif key in ("enter", "ctrl+o"):
            self._mark_search_match()
            self._submit_form(as_standing_order=key == "ctrl+o" and self.form.is_routine)
        elif key == "ctrl+t" and (dice_field := self._find_dice_field()):
            confirmed_action = executor.confirm_form(self.active_prompt.action, self.form)
            self._presenter.submit_action(executor.add_answer(confirmed_action, dice_field.key, "table"))
        elif field and key in TILE_OFFSETS and (tile := self._find_focused_tile()):
            self._set_tile(field, offset_tile(tile, key))
        elif field:
            handle_field_key = self._handle_text_key if field.accepts_text else self._handle_option_key
            if not handle_field_key(field, key) and key in ("tab", "right", "shift+tab", "left"):
                self._move_focus(1 if key in ("tab", "right") else -1)

    def handle_paste(self, text: str) -> None:
        if (field := self._focused_field) and field.accepts_text:
            self._editor.insert_text(text)
            self._set_value(field, self._editor.text)
        elif field:
            self._search_options(field, self._editor.text + text.rstrip())

    def _submit_form(self, as_standing_order: bool) -> None:
        checked_fields = [field for field in self._fields if field.accepts_text or not field.value]
        invalid_fields = [field for field in checked_fields if field.error_message]
        if not invalid_fields:
            self._presenter.submit_action(
                executor.confirm_form(self.active_prompt.action, self.form, as_standing_order)
            )
        elif invalid_fields[0].key != self._focused_key and not invalid_fields[0].value:
            self._focus_field(invalid_fields[0])
        else:
            self._focus_field(invalid_fields[0])
            self.error_message = invalid_fields[0].error_message
            # Text over the limit stays unselected, so that the next key edits it instead of replacing it.
            self._editor.is_selected &= len(self._editor.text) <= MAX_LINE_LENGTH

    def _mark_search_match(self) -> None:
        """Mark the option that a search has found in a list of marks, if the user leaves it without `space`."""
        field = self._focused_field
        if field and field.kind == "many" and self._editor.text and not (field.minimum or self._is_marking):
            selected_ids = dict.fromkeys(filter(None, [*field.value.split(","), self._cursor_option_id]))
            self._set_value(field, ",".join(selected_ids))

    def _move_focus(self, offset: int) -> None:
        self._mark_search_match()
        field_keys = [field.key for field in self._fields]
        self._focus_field(self._fields[(field_keys.index(self._focused_key) + offset) % len(field_keys)])
        self._compute_odds()

    def _set_value(self, field: FormField, value: str) -> None:
        if value != field.value:
            self._presenter.submit_action(executor.add_answer(self.active_prompt.action, field.key, value))

    def _handle_text_key(self, field: FormField, key: str) -> bool:
        editor, visible_options = self._editor, self._list_visible_options(field)
        if key in VERTICAL_KEYS and visible_options:
            index = clamp_index(self._find_suggestion_index(field) + get_key_offset(key, 5), visible_options)
            self._editor = LineEditor(visible_options[index].label, is_selected=True)
        elif key in VERTICAL_KEYS and field.kind == "number":
            with suppress(ValueError):
                stepped_value = int(editor.text or 0) - get_key_offset(key, 5)
                self._editor = LineEditor(str(min(max(stepped_value, field.minimum), field.maximum)), is_selected=True)
        elif key == "tab" and editor.text and len(visible_options) == 1 and not editor.is_selected:
            self._set_value(field, visible_options[0].label)
            return False
        elif not editor.handle_key(key):
            return False
        self._set_value(field, self._editor.text)
        return True

    def _handle_option_key(self, field: FormField, key: str) -> bool:
        visible_options = self._list_visible_options(field)
        option_ids = [option.id for option in visible_options]
        input_text, key_text = self._editor.text, get_key_text(key)
        if key in VERTICAL_KEYS and option_ids:
            current_id = self._cursor_option_id if field.kind == "many" else field.value
            index = (option_ids.index(current_id) if current_id in option_ids else -1) + get_key_offset(key, 5)
            self._move_cursor(field, option_ids[clamp_index(index, option_ids)])
        elif input_text and key_text and self._search_options(field, input_text + key_text, f"{input_text} {key}"):
            pass  # once a search has started, spaces and digits extend it: "orc 12"
        elif field.kind == "many" and key in ("space", "*"):
            if key == "space" and option_ids:
                option_ids = [self._cursor_option_id or option_ids[0]]
            self._toggle_options(field, option_ids)
        elif key in OPTION_NUMBER_KEYS and not input_text:
            if int(key) <= len(option_ids):
                self._select_option(field, option_ids[int(key) - 1])
        elif key_text or key == "backspace":
            self._search_options(field, input_text[:-1] if key == "backspace" else input_text + key_text)
        else:
            return False
        return True

    def _search_options(self, field: FormField, *texts: str) -> bool:
        """Filter the options by the first of `texts` that matches any. Return False if none does."""
        for text in texts:
            matches = filter_options(field.options, text)
            labels = (normalize_for_search(option.label) for option in matches)
            word_prefix = f"{normalize_for_search(text)} "
            if matches and (not text.endswith(" ") or any(label.startswith(word_prefix) for label in labels)):
                self._editor.set_text(text)
                self._move_cursor(field, matches[0].id)
                return True
        return False

    def _move_cursor(self, field: FormField, option_id: str) -> None:
        """Move the cursor to `option_id`. The value follows it unless several options are being marked."""
        self._cursor_option_id = option_id
        if field.kind == "pick" or (field.minimum and not self._is_marking and "," not in field.value):
            self._set_value(field, option_id)

    def _toggle_options(self, field: FormField, option_ids: list[str]) -> None:
        selected_ids = [option_id for option_id in field.value.split(",") if option_id]
        # The first space confirms the value that followed the cursor instead of unmarking it.
        keeps_selection = bool(field.minimum) and not self._is_marking and selected_ids == option_ids
        self._is_marking = True
        if len(option_ids) == 1 and option_ids[0] in selected_ids and not keeps_selection:
            selected_ids.remove(option_ids[0])
        else:
            selected_ids = list(dict.fromkeys([*selected_ids, *option_ids] if len(option_ids) == 1 else option_ids))
        self._set_value(field, ",".join(selected_ids))

    def _select_option(self, field: FormField, option_id: str) -> None:
        self._cursor_option_id = option_id
        if field.kind == "many" and (self._is_marking or not field.minimum):
            self._toggle_options(field, [option_id])
            return
        self._set_value(field, option_id)
        is_open = self._presenter.main_screen.dialog is self
        if is_open and not self.error_message and self._focused_field is not self._fields[-1]:
            self._move_focus(1)

    def handle_click(self, x: int, y: int) -> None:
        chip_index = self._chips.find_index_at(x, y - self._chips_y)
        if chip_index is not None and chip_index < len(self._fields):
            self._focus_field(self._fields[chip_index])
            self._compute_odds()
            return
        focused_field = self._focused_field
        index = self._grid.find_index_at(x, y - self._options_y)
        if focused_field and not focused_field.accepts_text and index is not None:
            self._select_option(focused_field, self._list_visible_options(focused_field)[index].id)
