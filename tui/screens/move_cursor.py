"""The map cursor that moves a character, attacks and measures."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from tableside.rules.engine.command import Action, Command
from tableside.rules.errors import RuleError
from tableside.rules.tactical_map import model
from tableside.rules.tactical_map.model import Tile, format_tile
from tableside.saves.session.seat_controller import ActionRejected
from tableside.tui.key_bindings import KeyBinding, bind_map_key
from tableside.tui.screens.map_cursor import MapCursor, render_status
from tableside.tui.widgets.map_panel import MapOverlay
lazy from tableside.tui.widgets.odds_chart import format_percent

if TYPE_CHECKING:
    from tableside.tui.screens.combat import CombatPage


class _AttackPreview(NamedTuple):
    approach_tiles: Sequence[Tile]
    text: str


class MoveCursor(MapCursor):
    def __init__(self, page: CombatPage, on_close: Callable[[], None]) -> None:
        super().__init__(page, on_close)
        self._turn = page.view.round, page.view.active_id
        self._mover_id = self._map.find_mover_id(page.position.character_id, page.view.active_id)
        self._previews: dict[str, _AttackPreview] = {}
        self._requested_id = ""
        if self._mover_id:
            self.move_to(self._map.tokens[self._mover_id].tile)

    def sync_with_view(self) -> bool:
        """The cursor closes when the turn passes, or its character leaves the map."""
        view, self._previews, self._requested_id = self._page.view, {}, ""
        is_on_map = self._mover_id is None or self._mover_id in self._map.tokens
        return super().sync_with_view() and is_on_map and (view.round, view.active_id) == self._turn

    def move_to(self, tile: Tile) -> None:
        self._requested_id = ""  # each key cancels the background job
        self.tile = self._map.clamp_tile(tile)
        self._page.select_character(self._occupant_id or self._mover_id)

    def select_tile(self, tile: Tile) -> None:
        self.move_to(tile)
        if not self._page.view.round and self._occupant_id and self._page.view.can_control(self._occupant_id):
            self._mover_id = self._occupant_id

    def _close_cursor(self, _: str = "") -> None:
        self._page.select_character(self._mover_id)
        self._on_close()

    def _is_enemy(self, character_id: str | None) -> bool:
        view = self._page.view
        if not (character_id and self._mover_id):
            return False
        return view.is_foe(character_id) != view.is_foe(self._mover_id)

    def _list_token_ids(self) -> list[str]:
        """Standing enemies come first, from near to far."""
        tokens = self._map.tokens
        origin = tokens[self._mover_id].tile if self._mover_id else (1, 1)
        return sorted(
            tokens,
            key=lambda id: (
                tokens[id].status != "up",
                id == self._mover_id,
                not self._is_enemy(id),
                self._map.grid.measure_distance(origin, tokens[id].tile),
            ),
        )

    def _get_selector(self, character_id: str) -> str:
        """Return the text that selects a character in an argument."""
        return self._page.view.handles[character_id] or self._page.view.get_name(character_id)

    def _build_actor_command(self, name: str, **arguments: str) -> Command:
        if self._mover_id and self._mover_id != self._page.view.active_id:
            arguments["by"] = self._get_selector(self._mover_id)
        return Command(name, arguments)

    def _build_attack(self, target_id: str) -> Action:
        return self._page.controller.build_action(self._build_actor_command("attack", target=target_id), ())

    def _request_preview(self, target_id: str) -> None:
        view, action = self._page.view, self._build_attack(target_id)

        def produce_preview() -> Iterator[tuple[str, _AttackPreview]]:
            approach = view.list_form_fields(action).get("approach")
            odds = view.preview_action(action).attack
            tiles = approach.tiles if approach and isinstance(approach.tiles, tuple) else ()
            yield target_id, _AttackPreview(tiles, f"hit {format_percent(odds.hit_chance)}" if odds else "")

        self._requested_id = target_id
        self._presenter.compute_in_background(produce_preview, self._previews)
        self._page.main_screen.odds_worker.dispatch_job()

    @property
    def _can_act(self) -> bool:
        return self._mover_id is not None and self._page.view.can_control(self._mover_id)

    @property
    def _target_id(self) -> str | None:
        """The living character under the cursor, other than the mover."""
        character_id = self._occupant_id
        is_target = character_id and self._map.tokens[character_id].status != "dead"
        return character_id if is_target and character_id != self._mover_id else None

    def _describe_target(self, mover_id: str, target_id: str) -> tuple[Sequence[Tile], list[str], str]:
        """Return the approach path, the facts for the status row and the key hint."""
        measurement = self._map.measure_to(mover_id, self.tile)
        facts = [measurement.distance_text, "" if measurement.has_sight else "out of sight"]
        facts.append("behind cover" if measurement.has_cover else "")
        if not self._page.view.round:
            return (), facts, "|enter| selects"
        if not (self._can_act and self._is_enemy(target_id)):
            return (), facts, "|enter| moves closer" if self._can_act else ""
        if target_id not in self._previews and self._requested_id != target_id:
            self._request_preview(target_id)
        if (preview := self._previews.get(target_id)) is None:
            return (), facts, ""
        if tiles := preview.approach_tiles:
            return tiles, [*facts, preview.text], "|enter| moves and attacks"
        if measurement.is_in_reach or preview.text:
            return (), [*facts, "in range", preview.text], "|enter| attacks"
        return (), [*facts, "out of range"], "|enter| moves closer"

    def _describe_move(self, mover_id: str) -> tuple[Sequence[Tile], list[str], str]:
        battle_map, allowance = self._map, self._map.get_allowance(mover_id)
        format_tiles, is_fight = battle_map.format_tiles, bool(self._page.view.round)
        if self.tile == battle_map.tokens[mover_id].tile:
            free_text = f"{format_tiles(allowance.free)} free" if allowance.free else ""
            paid_text = f"{format_tiles(allowance.total)} for an action" if allowance.paid else ""
            facts = [free_text, paid_text] if allowance.total else ["no move is left"]
            return (), facts if is_fight and self._can_act else [], "|tab| finds a target" if is_fight else ""
        # A search for an unreachable tile would visit the whole map.
        is_reachable = self._can_act and (not is_fight or self.tile in battle_map.get_reachable_tiles(mover_id))
        if not (path := battle_map.find_path(mover_id, self.tile) if is_reachable else None):
            measurement = battle_map.measure_to(mover_id, self.tile)
            is_open = self._can_act and self._symbol not in (model.WALL, model.UNREVEALED)
            return (), [measurement.distance_text, "out of reach" if is_open else ""], ""
        is_paid = allowance.paid and path.cost > allowance.free
        cost_text = "takes an action" if is_paid else "free"
        return path.tiles, [format_tiles(path.cost), cost_text if is_fight else ""], "|enter| moves"

    def build_overlay(self) -> MapOverlay:
        mover_id, target_id = self._mover_id, self._target_id
        if mover_id is None:
            return MapOverlay((self.tile,), cursor=self.tile, title="Map", status=render_status(self._describe_tile()))
        path, facts, hint = self._describe_target(mover_id, target_id) if target_id else self._describe_move(mover_id)
        if self._symbol in model.DOORS and self._can_act:
            hint = " · ".join(filter(None, (hint, f"|o| {'opens' if self._symbol == model.DOOR else 'closes'}")))
        name = self._page.view.get_name(mover_id)
        return MapOverlay(
            (self.tile,),
            mover_id,
            self.tile,
            self._map.get_reachable_tiles(mover_id),
            path,
            free_cost=self._map.get_allowance(mover_id).free,
            title=f"{name} moves" if self._can_act else f"Measuring from {name}",
            status=render_status([*self._describe_tile(), *facts], hint),
        )

    def _run_move(self, is_reachable: bool, **arguments: str) -> None:
        """The form opens only if the game asks how the move is paid for."""
        view, command = self._page.view, self._build_actor_command("move", **arguments)
        fields = view.list_form_fields(self._build_action(command)).values()
        has_choice = is_reachable and any(len(field.options) > 1 for field in fields)
        action = self._build_action(Command(command.name, command.arguments, skip_first_form=not has_choice))
        outcome = self._page.controller.submit_action(action)
        if not isinstance(outcome, ActionRejected):
            self._close_cursor()  # first, so that the page is drawn once
        self._presenter.show_outcome(outcome)

    def confirm_tile(self, _: str = "") -> None:
        mover_id, target_id, view = self._mover_id, self._target_id, self._page.view
        if target_id and not (view.round and mover_id):
            self._mover_id = target_id
        elif mover_id is None or self.tile == self._map.tokens[mover_id].tile:
            self._close_cursor()
        elif not self._can_act:
            raise RuleError(f"{view.get_name(mover_id)} is not yours to play.", "Ask the GM.", code="not_controlled")
        elif target_id is None:
            self._run_move(self.tile in self._map.get_reachable_tiles(mover_id), to=format_tile(self.tile))
        elif self._is_enemy(target_id) and self._can_attack(mover_id, target_id):
            self._open_form("attack", "a")
        else:
            self._run_move(True, toward=self._get_selector(target_id))

    def _can_attack(self, mover_id: str, target_id: str) -> bool:
        view, action = self._page.view, self._build_attack(target_id)
        is_in_reach = self._map.measure_to(mover_id, self.tile).is_in_reach
        return is_in_reach or "approach" in view.list_form_fields(action) or not view.preview_action(action).refusal

    def _open_form(self, command_name: str, _: str) -> None:
        """Open the form of an attack or a power, aimed at the cursor."""
        answers = {"target": self._target_id} if self._target_id else {}
        if command_name == "use" and self._occupant_id is None:
            answers["at"] = format_tile(self.tile)
        self._close_cursor()
        self._presenter.run_command(command_name, self._build_actor_command(command_name).arguments, answers)

    def handle_drag(self, start: Tile, end: Tile, is_released: bool) -> None:
        if not self._page.view.round:
            self.select_tile(start)
        self.move_to(end)
        if is_released and self._map.occupant_ids.get(start) == self._mover_id:
            self.confirm_tile()

    def _list_mode_bindings(self) -> list[KeyBinding]:
        def toggle_door(_: str) -> None:
            self._run_at_cursor("door", at=format_tile(self.tile))

        return [
            bind_map_key(
                "enter", "Move there, or attack whoever is there; so does a second click", self.confirm_tile, "go"
            ),
            bind_map_key("escape m", "Close the cursor", self._close_cursor, "back"),
            bind_map_key("a", "Attack whoever is there", partial(self._open_form, "attack"), "attack", "attack"),
            bind_map_key("p", "Use a power, aimed there", partial(self._open_form, "use"), "power", "use"),
            bind_map_key("o", "Open or close the door there", toggle_door, "door", "door"),
        ]
