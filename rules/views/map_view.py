"""The map, filtered for one seat."""

from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from tableside.rules.engine.battlefield import Battlefield
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.entities import TOKENS, Character, EntityChange, Seat, Side
from tableside.rules.engine.game_interface import CharacterStatus
from tableside.rules.tactical_map.model import FLOOR, Tile, Token, match_tile
from tableside.rules.tactical_map.pathfinding import Mover, Path, find_path, iterate_free_tiles
lazy from tableside.rules.combat.movement import Allowance, get_allowance


class TokenView(NamedTuple):
    character_id: str
    tile: Tile
    size: int
    footprint: frozenset[Tile]
    status: CharacterStatus
    side: Side
    is_hidden: bool


class Measurement(NamedTuple):
    distance_text: str
    has_sight: bool
    has_cover: bool
    is_in_reach: bool | None
    """Whether the weapon in hand reaches; None if the seat does not know the character's numbers."""


class MapView:
    """Every method that takes a character's id requires it to be in `tokens`."""

    def __init__(self, campaign: AnyCampaignState, seat: Seat) -> None:
        self._campaign, self._seat, self._battlefield = campaign, seat, Battlefield(campaign, seat)
        battle_map = self._battlefield.map
        self.width, self.height, self.grid_name = battle_map.width, battle_map.height, battle_map.grid
        is_known = seat.is_gm or not battle_map.fog or any(FLOOR in row for row in battle_map.fog)
        self.title, self.scale_text = battle_map.title if is_known else "", self._battlefield.format_tiles(1)
        self.grid, self.format_tiles = self._battlefield.grid, self._battlefield.format_tiles
        self.rows: Sequence[str] = self._battlefield.terrain.rows
        """A terrain symbol for each tile. For a player, `UNREVEALED` replaces those that are not revealed."""
        self.is_revealed, self.clamp_tile, self.fog = battle_map.is_revealed, battle_map.clamp_tile, battle_map.fog
        self._movers: dict[str, Mover] = {}
        self._reachable_tiles: dict[str, Mapping[Tile, int]] = {}

    @cached_property
    def labels(self) -> Mapping[Tile, str]:
        labels = ((match_tile(key), text) for key, text in self._battlefield.map.labels.items())
        return {tile: text for tile, text in labels if tile and (self._seat.is_gm or self.is_revealed(tile))}

    @cached_property
    def tokens(self) -> Mapping[str, TokenView]:
        """By character id."""
        return {
            character.id: TokenView(
                character.id,
                token.tile,
                token.size,
                self._battlefield.get_footprint(token),
                self._campaign.game.get_status(self._campaign, character),
                character.side,
                character.is_hidden,
            )
            for character, token in self._battlefield.list_tokens()
            if self._battlefield.map.contains_tile(token.tile)  # undoing a larger map can leave a token out of bounds
        }

    @cached_property
    def occupant_ids(self) -> Mapping[Tile, str]:
        """The id of the character on each occupied tile. Those who stand cover the fallen."""
        tokens = sorted(self.tokens.values(), key=lambda token: token.status == "up")
        return {tile: token.character_id for token in tokens for tile in token.footprint}

    def with_tokens(self, tokens: Mapping[str, Token]) -> MapView:
        """Return this map with `tokens`, by character id, in place of the stored ones."""
        changes = [EntityChange(TOKENS.name, character_id, None, token) for character_id, token in tokens.items()]
        return MapView(self._campaign.with_changes(changes, self._campaign.version), self._seat)

    def find_mover_id(self, selected_id: str | None, active_id: str | None) -> str | None:
        """Return the default token to move: preferably one that the seat controls, and whose turn it is."""

        def rank_token(character_id: str) -> tuple[bool, ...]:
            character = self._campaign.get_character(character_id)
            has_turn = self._battlefield.rules.get_controller(self._campaign, character).id == active_id
            return self._seat.can_control(character), has_turn, character_id == selected_id, character_id == active_id

        return max(self.tokens, key=rank_token, default=None)

    def _get_token(self, character_id: str) -> tuple[Character, Token]:
        character = self._campaign.get_character(character_id)
        return character, self._battlefield.require_token(character)

    def _get_mover(self, character_id: str) -> Mover:
        if character_id not in self._movers:
            self._movers[character_id] = self._battlefield.build_mover(
                *self._get_token(character_id), avoids_fallen=False
            )
        return self._movers[character_id]

    def get_allowance(self, character_id: str) -> Allowance:
        """Return the tiles that one `move` covers. They are 0 for a character that the seat does not control."""
        character, _ = self._get_token(character_id)
        return get_allowance(self._battlefield, character) if self._seat.can_control(character) else Allowance(0)

    def get_reachable_tiles(self, character_id: str) -> Mapping[Tile, int]:
        """Map each tile on which one `move` can end to its cost. Outside a fight, moves have no limit, so none."""
        if character_id not in self._reachable_tiles:
            max_cost = self.get_allowance(character_id).total if self._campaign.fight.round else 0
            mover = self._get_mover(character_id)
            tiles = {tile: cost for tile, cost in iterate_free_tiles(mover, max_cost) if cost}
            if max_cost == 1:  # a single step is always possible
                tiles = dict.fromkeys(filter(mover.can_stop_at, mover.terrain.get_steps(mover.start, mover.size)), 1)
            self._reachable_tiles[character_id] = tiles
        return self._reachable_tiles[character_id]

    def find_path(self, character_id: str, tile: Tile) -> Path | None:
        """Return the path that `move to=` takes, whatever its cost, or None if there is none."""
        mover = self._get_mover(character_id)
        if not (self._battlefield.terrain.get_entry_cost(tile, mover.size) and mover.can_stop_at(tile)):
            return None
        path = find_path(mover, tile)
        return path if path.is_complete else None

    def measure_to(self, character_id: str, tile: Tile) -> Measurement:
        """Measure from a character to `tile`, or to the whole token on it."""
        battlefield, (character, token) = self._battlefield, self._get_token(character_id)
        other = self._get_token(self.occupant_ids[tile])[1] if tile in self.occupant_ids else Token(tile)
        reach = max(1, battlefield.count_tiles(battlefield.rules.get_reach(self._campaign, character)))
        return Measurement(
            battlefield.format_tiles(battlefield.measure_tiles(token, other)),
            battlefield.is_in_range(token, other),
            battlefield.has_cover(token, other),
            battlefield.is_in_range(token, other, reach) if self._seat.knows_numbers(character) else None,
        )

    def list_victim_ids(self, tiles: Container[Tile]) -> list[str]:
        return [character.id for character in self._battlefield.list_occupants(tiles)]
