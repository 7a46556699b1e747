"""The combat page: the turn order, one combatant's card, and the end of the log."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.geometry import Size

from tableside.rules.serialization import replace
from tableside.saves.session.seat_controller import ActionCompleted
from tableside.saves.storage.log_reader import SHEET_COMMANDS
from tableside.tui.campaign_presenter import CampaignPresenter
from tableside.tui.key_bindings import KeyBinding, LegendEntry, bind_map_key
from tableside.tui.screens.base_page import LOG_LEGEND, build_command_bindings
from tableside.tui.screens.roster_page import RosterPage
from tableside.tui.widgets.log_panel import LogPanel
from tableside.tui.widgets.panel import PanelGroup
from tableside.tui.widgets.styled_text import StyledRow, highlight_keys, pad_text
lazy from tableside.tui.dialogs.forecast_dialog import ForecastDialog
lazy from tableside.tui.screens.map_controller import MapController

_EMPTY_TEXT = "Nobody is here yet.\n\n|+| adds foes, and |c| makes a hero.\n|s| then starts the fight."
_CARD_HEIGHT, _LOG_HEIGHT, _MIN_MAP_HEIGHT = 17, 8, 7
_FIGHT_COMMANDS = ("attack", "use", "next", "check", "damage", "heal", "effect")
_SETUP_COMMANDS = ("start", "end", "add", "create")
_OTHER_COMMANDS = ("remove", "init", "delay", "resume", "go", "encounter", "copy", "auto")
_DRAWING_COMMANDS = ("terrain", "label", "place", "door", "map new")
_MIN_STACKED_SIZE = Size(120, 36)
_TURN_MARKERS = {"now": ("▶", "accent bold"), "delayed": ("…", "warn"), "done": (" ", "dim"), "": (" ", "")}


class CombatPage(RosterPage):
    def __init__(self, presenter: CampaignPresenter) -> None:
        super().__init__(presenter, _EMPTY_TEXT)
        self._log_panel = LogPanel("tail", cursor=False)
        self._log_panel.heading = (("Log", "bold"),)
        self._top_container = PanelGroup(self.roster, self.card, id="top")
        self.panels = (self.roster, self.card, self._log_panel)
        # Reopening this page keeps the saved cursor; otherwise it starts on the active combatant.
        is_reopened = self.position.page == "combat" and self.position.character_id
        self._displayed_turn = (self.view.round, self.view.active_id) if is_reopened else None
        self._initiative_width = 0
        self._map: MapController | None = None
        """Created when the campaign first has a map."""
        self._is_composed = self._awaits_map = False

    def compose(self) -> ComposeResult:
        self._is_composed = True
        return [self._top_container, *([self._map.panel] if self._map else []), self._log_panel]

    def load_data(self) -> None:
        view = self.view
        if (view.round, view.active_id) != self._displayed_turn and view.active_id:
            self.position.character_id = view.active_id
        self._displayed_turn = view.round, view.active_id
        hero_ids = [] if view.round else [id for id in view.character_ids if view.is_hero(id)]
        self.show_characters(list(dict.fromkeys([*view.order, *hero_ids])))
        self._load_map()
        self.arrange_panels()
        self._initiative_width = max(
            (len(str(initiative)) for initiative in view.initiatives.values() if initiative is not None), default=0
        )
        self.roster.prefix_heading = " Init" if self._initiative_width else " "
        self.roster.heading = (("Order" if view.round else "Ready", "bold"),)
        turn_text = (
            f"{view.get_name(view.active_id)}'s turn" if view.active_id else "" if view.round else "s starts the fight"
        )
        self.roster.right_heading = ((turn_text, "accent"),) if turn_text and self.roster.items else ()
        self._log_panel.set_log(replace(self.controller.create_log_reader(), omits_building=True))
        self._label_log_toggle()

    def _load_map(self) -> None:
        if self.view.map and not self._map:
            self._map = MapController(self)
            self.panels = (*self.panels, self._map.panel)
            if self._is_composed:
                self.mount(self._map.panel, before=self._log_panel)
        if self._map:
            self._map.load_data()
            if self._awaits_map and self.view.map:
                self._edit_map("")

    def _edit_map(self, _: str) -> None:
        """Without a map, the editor opens once the form has made one."""
        self._awaits_map = self.view.map is None
        if self._map and self.view.map:
            self._map.open_editor()
        else:
            self.presenter.run_command("map new")

    def select_character(self, character_id: str | None) -> None:
        if character_id in self.roster.items and character_id != self.roster.current_item:
            self.roster.move_cursor(self.roster.items.index(character_id) - self.roster.cursor)

    def set_covered_height(self, row_count: int) -> None:
        super().set_covered_height(row_count)
        self._awaits_map &= self.main_screen.has_modal_dialog
        if self._map:
            self._map.update_panel(self.main_screen.app.size.height - 1 - row_count)

    def _arrange_map(self, page_height: int, is_stacked: bool) -> bool:
        """Size the map for its number of rows. Return whether it is shown."""
        battle_map = self.view.map if self._map and self._map.is_shown else None
        is_editing = bool(self._map and self._map.is_editing)
        self.set_class(battle_map is not None, "-map")
        self.set_class(is_editing, "-editing")
        self.set_class(not is_stacked, "-strip")
        self.set_class(self.main_screen.app.size.width < _MIN_STACKED_SIZE.width, "-narrow")
        if not (self._map and battle_map):
            return False
        max_height = max(4, page_height - (12 if is_stacked else 10))
        tile_height = 2 if 2 * battle_map.height + 2 <= max_height else 1
        height = min(max(tile_height * battle_map.height + 2, _MIN_MAP_HEIGHT), max_height)
        self._map.panel.styles.height = "1fr" if is_editing else height
        return True

    def arrange_panels(self) -> None:
        """Size the panels by combatant count only, so that a new condition moves no panel."""
        combatant_count, screen_size = len(self.roster.items), self.main_screen.app.size
        roster_height, page_height = combatant_count + max(2, combatant_count // 3) + 2, screen_size.height - 2
        is_stacked = screen_size.width >= _MIN_STACKED_SIZE.width and screen_size.height >= _MIN_STACKED_SIZE.height
        self.set_class(is_stacked, "-stacked")
        has_map = self._arrange_map(page_height, is_stacked)
        if is_stacked:
            self._top_container.styles.height = "1fr"
            self.roster.styles.height = min(roster_height, page_height * 3 // 5) if combatant_count else "1fr"
        else:
            max_height = max(page_height // 2, page_height - max(_LOG_HEIGHT, page_height // 3))
            top_height = min(max(roster_height, _CARD_HEIGHT + 2), max_height)
            self._top_container.styles.height = "1fr" if has_map else top_height
            self.roster.styles.height = "1fr"

    def draw_card(self, width: int, height: int) -> Sequence[StyledRow]:
        if self.is_wide and height > _CARD_HEIGHT:
            return self.draw_sheet(width, height, min_height=_CARD_HEIGHT)
        return super().draw_card(width, height)

    def render_prefix(self, character_id: str) -> StyledRow:
        marker, style = _TURN_MARKERS[self.view.get_turn_state(character_id)]
        initiative = self.view.initiatives.get(character_id)
        width = max(2, self._initiative_width) if self._initiative_width else 0
        text = pad_text("" if initiative is None else str(initiative), width, align_right=True)
        return ((marker + text, style),)

    def displays_result(self, result: ActionCompleted) -> bool:
        if self._map and self._map.is_editing:  # the log is not shown
            return result.command_name in _DRAWING_COMMANDS
        return result.command_name not in SHEET_COMMANDS

    def _label_log_toggle(self) -> None:
        self._log_panel.right_heading = highlight_keys(f"|enter| {self._log_panel.toggle_label}", "dim")

    def _toggle_log_details(self, _: str) -> None:
        self._log_panel.toggle_all_entries()
        self._label_log_toggle()
        self._log_panel.redraw()

    def _repeat_attack(self, _: str) -> None:
        self.presenter.show_outcome(self.controller.repeat_attack())

    def _open_forecast(self, _: str) -> None:
        ForecastDialog(self.presenter).open_forecast()

    def _play_foes(self, _: str) -> None:
        self.presenter.run_command("auto", {"target": "foes"})

    def _attack_together(self, _: str) -> None:
        attacker_ids = self.controller.get_focus_ids()
        self.presenter.run_command("attack", {"by": ",".join(attacker_ids) if len(attacker_ids) > 1 else "foes"})

    def _move_in_order(self, key: str) -> None:
        direction = "up" if key in ("<", "shift+up") else "down"
        self.presenter.run_command("reorder", answers={"way": direction}, skip_form=True)

    def list_legend(self) -> Sequence[LegendEntry]:
        return [
            LegendEntry((_TURN_MARKERS["now"],), "Whose turn it is"),
            LegendEntry((_TURN_MARKERS["delayed"],), "Has put their turn off"),
            LegendEntry((("Init", "dim"),), "Initiative, which sets the order"),
            *super().list_legend(),
            *map(LegendEntry._make, self._map.panel.list_legend() if self._map and self.view.map else ()),
            *LOG_LEGEND,
        ]

    def list_bindings(self) -> Sequence[KeyBinding]:
        map_bindings = self._map.list_bindings() if self._map and self.view.map else ()
        help_text = "Draw the map, place tokens, reveal rooms" if self.view.map else "Give the fight a map"
        footer_label = "" if self.view.round else "map"
        bindings = [
            *self._list_fight_bindings(),
            bind_map_key("#", help_text, self._edit_map, footer_label, "terrain", palette_name="edit map"),
        ]
        if self._map and self._map.cursor:
            return [*map_bindings, *(binding._replace(footer_label="") for binding in bindings)]
        return [bindings[0], *map_bindings, *bindings[1:]]

    def _list_fight_bindings(self) -> Sequence[KeyBinding]:
        presenter, is_running = self.presenter, bool(self.view.round)
        footer_names = _FIGHT_COMMANDS if is_running else ("start", "add", "encounter", "create")
        other_names = [name for name in _FIGHT_COMMANDS + _SETUP_COMMANDS + _OTHER_COMMANDS if name not in footer_names]
        other_names += [definition.name for definition in self.view.game.commands]
        bindings = build_command_bindings(presenter, *footer_names, other_names=other_names)
        repeat_binding = KeyBinding(
            ".", "The same attack again", self._repeat_attack, "again" if is_running else "", "attack", "Taking a turn"
        )
        bindings.insert(len(footer_names), repeat_binding)
        if self.view.seat.is_gm:  # a forecast reveals the foes' statistics
            help_text = "Forecast this fight, or a prepared encounter"
            bindings.append(
                KeyBinding("f", help_text, self._open_forecast, "forecast", "", "Setting up a fight", "forecast")
            )
        return [
            *bindings,
            KeyBinding(
                "*",
                "Play the foes' turns until a hero is up",
                self._play_foes,
                "",
                "auto",
                "Taking a turn",
                "play foes",
            ),
            KeyBinding(
                "&", "Attack together: the marked, or all foes", self._attack_together, "", "go", "Taking a turn"
            ),
            KeyBinding(
                "< > shift+up shift+down", "Move up or down the order", self._move_in_order, "", "reorder", "Turn order"
            ),
            KeyBinding("enter", "Show or fold the dice in the log", self._toggle_log_details, palette_name="show dice"),
            *self.list_roster_bindings(),
        ]
