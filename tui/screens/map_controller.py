"""Connects the combat page's map panel to the selection, the open form and the map cursor."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tableside.rules.engine.prompts import FormPrompt
from tableside.rules.tactical_map.model import Tile, match_tile
from tableside.tui.key_bindings import KeyBinding, bind_map_key
from tableside.tui.widgets.map_panel import MapOverlay, MapPanel
from tableside.tui.widgets.styled_text import highlight_keys
lazy from tableside.tui.dialogs.form import FormDialog
lazy from tableside.tui.screens.edit_cursor import EditCursor
lazy from tableside.tui.screens.map_cursor import MapCursor
lazy from tableside.tui.screens.move_cursor import MoveCursor

if TYPE_CHECKING:
    from tableside.tui.screens.combat import CombatPage


class MapController:
    def __init__(self, page: CombatPage) -> None:
        self._page = page
        self.panel = MapPanel(page.view, page.main_screen.preferences.ascii)
        self.panel.tile_click_handler = partial(self._run_mouse_handler, self._handle_click)
        self.panel.drag_handler = partial(self._run_mouse_handler, self._handle_drag)
        self.cursor: MapCursor | None = None
        self.is_hidden = False

    @property
    def is_shown(self) -> bool:
        return self._page.view.map is not None and not self.is_hidden

    @property
    def is_editing(self) -> bool:
        return self.cursor is not None and self.cursor.is_editor

    def load_data(self) -> None:
        if self.cursor and not (self._page.view.map and self.cursor.sync_with_view()):
            self.cursor = None
        self.panel.view, self.panel.overlay = self._page.view, self._build_overlay()

    def update_panel(self, dialog_top: int) -> None:
        """Redraw the panel if its overlay or the rows above the dialog have changed."""
        panel = self.panel
        if panel.view is self._page.view and self.is_shown:
            state = self._build_overlay(), dialog_top - max(1, panel.region.y)
            if state != (panel.overlay, panel.visible_height):
                panel.overlay, panel.visible_height = state
                panel.redraw()

    def _list_tiles(self, character_ids: Sequence[str | None]) -> tuple[Tile, ...]:
        tokens = battle_map.tokens if (battle_map := self._page.view.map) else {}
        return tuple([tokens[id].tile for id in character_ids if id and id in tokens])

    def _build_overlay(self) -> MapOverlay:
        view, suspended = self._page.view, self._page.presenter.active_prompt
        if view.map and suspended and isinstance(suspended.prompt, FormPrompt):
            overlay = self._build_form_overlay(suspended.prompt)
            if self.cursor:  # the hints keep their rows, so that the tiles keep their size
                return overlay._replace(cursor=overlay.cursor or self.cursor.tile, key_hints=self.cursor.key_hints)
            return overlay
        if self.cursor:
            return self.cursor.build_overlay()
        selected_id = self._page.position.character_id
        hints = "|m| moves · |#| edits" if view.seat.is_gm else "|m| moves or measures"
        hints += " · |tab| shows the card" if self._page.has_class("-narrow") else " · |tab| hides"
        focus_tiles = self._list_tiles([*reversed(view.order), selected_id])
        return MapOverlay(focus_tiles, selected_id, status=highlight_keys(hints, "dim"))

    def _build_form_overlay(self, form: FormPrompt) -> MapOverlay:
        view = self._page.view
        assert view.map
        fields = {field.name: field for field in form.fields}
        path = [tile for field in form.fields if isinstance(field.tiles, tuple) for tile in field.tiles]
        path = [tile for tile in path if view.seat.is_gm or view.map.is_revealed(tile)]
        area = next((field.tiles for field in form.fields if not isinstance(field.tiles, tuple)), ())
        target_ids = fields["target"].value.split(",") if "target" in fields else []
        subject_id = form.character.id if form.character else None
        focus_tiles = self._list_tiles([view.active_id, subject_id, *target_ids[:1]])
        options = fields["step"].options if "step" in fields else ()
        step_tiles = {tile: 1 for option in options if (tile := match_tile(option.id))}
        if area:
            is_around_user = "at" not in fields
            target_ids = [id for id in view.map.list_victim_ids(area) if not (is_around_user and id == view.active_id)]
        aims = [tile for key in ("at", "to") if key in fields and (tile := match_tile(fields[key].value))]
        focus_tiles += (*path[-1:], *aims)
        return MapOverlay(
            focus_tiles,
            subject_id,
            aims[-1] if aims else None,
            step_tiles,
            path,
            area,
            target_ids,
            moved_tokens=form.moved_tokens,
        )

    def set_cursor(self, cursor: MapCursor | None) -> None:
        self.cursor, self.is_hidden = cursor, False
        self._page.arrange_panels()

    def _toggle_map(self, _: str) -> None:
        self.is_hidden = not self.is_hidden
        self._page.arrange_panels()

    def _open_move_cursor(self, _: str = "") -> MapCursor:
        self.set_cursor(cursor := MoveCursor(self._page, partial(self.set_cursor, None)))
        return cursor

    def open_editor(self) -> None:
        self.set_cursor(EditCursor(self._page, partial(self.set_cursor, None)))

    def list_bindings(self) -> Sequence[KeyBinding]:
        if self.cursor:
            return self.cursor.bindings
        footer_label = "map" if self.is_hidden else ""
        return [
            bind_map_key("m", "Move or measure with a cursor; so does a click", self._open_move_cursor, "move"),
            bind_map_key("tab", "Hide or show the map", self._toggle_map, footer_label, palette_name="toggle map"),
        ]

    def _run_mouse_handler(self, handler: Callable[..., None], *arguments: object) -> None:
        main_screen = self._page.main_screen
        if main_screen.key_dispatcher.is_blocked:
            return
        if not main_screen.has_modal_dialog:
            main_screen.close_dialog()
        main_screen.run_guarded(lambda: handler(*arguments))
        main_screen.redraw_frame()

    def _handle_click(self, tile: Tile) -> None:
        """The first click on a tile previews, and the second confirms."""
        dialog, battle_map = self._page.main_screen.dialog, self._page.view.map
        if battle_map and isinstance(dialog, FormDialog):
            dialog.select_location(tile, battle_map.occupant_ids.get(tile))
        elif not dialog:
            is_repeated = self.cursor is not None and self.cursor.tile == tile
            cursor = self.cursor or self._open_move_cursor()
            if is_repeated:
                cursor.confirm_tile()
            else:
                cursor.select_tile(tile)

    def _handle_drag(self, start: Tile, end: Tile, is_released: bool) -> None:
        if not self._page.main_screen.dialog:
            (self.cursor or self._open_move_cursor()).handle_drag(start, end, is_released)
