"""The map and its tokens, as one seat knows them."""

from collections.abc import Container, Iterable
from math import floor

from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.entities import CHARACTERS, TOKENS, Character, Seat
from tableside.rules.errors import RuleError
from tableside.rules.tactical_map.areas import Area, AreaTiles
from tableside.rules.tactical_map.model import MAX_MAP_SIZE, BattleMap, Tile, Token
from tableside.rules.tactical_map.pathfinding import Mover
from tableside.rules.tactical_map.terrain import get_terrain

_MAX_TILE_COUNT = MAX_MAP_SIZE**2


def require_map(campaign: AnyCampaignState) -> BattleMap:
    if campaign.battle_map is None:
        raise RuleError("There is no map.", "The GM makes one with: map new 20 10", code="no_map")
    return campaign.battle_map


class Battlefield:
    """It reads the campaign's current tokens, but keeps the terrain that it was created with."""

    def __init__(self, campaign: AnyCampaignState, seat: Seat = GM) -> None:
        self.campaign, self.seat, self.map = campaign, seat, require_map(campaign)
        self.rules, self._is_gm = campaign.game.map_rules, seat.is_gm
        self.terrain = get_terrain(self.map, bool(self.map.fog) and not self._is_gm)
        self.grid = self.terrain.grid

    def count_tiles(self, distance: float) -> int:
        """Return the whole tiles in `distance`, but at least 1 unless it is 0."""
        return max(1, floor(min(distance / self.map.scale + 1e-9, _MAX_TILE_COUNT))) if distance > 0 else 0

    def format_tiles(self, tile_count: int) -> str:
        return self.rules.format_distance(tile_count * self.map.scale)

    def find_token(self, character: Character) -> Token | None:
        """Return None if `character` is not on the map, or if the seat must not know where."""
        token: Token | None = self.campaign.stores[TOKENS.name].get(character.id)  # type: ignore[assignment]
        if token is None or self._is_gm:
            return token
        is_known = self.seat.can_control(character) or any(map(self.map.is_revealed, self.get_footprint(token)))
        return token if is_known and not self.campaign.is_secret(character) else None

    def require_token(self, character: Character) -> Token:
        if token := self.find_token(character):
            return token
        if self._is_gm:
            raise RuleError(f"{character.name} is not on the map.", "Put them on it with “place”.", code="no_token")
        raise RuleError(f"{character.name} is not in sight.", code="no_token")

    def list_tokens(self) -> list[tuple[Character, Token]]:
        characters = self.campaign.get_entities(CHARACTERS)
        return [
            (character, token)
            for character_id in sorted(self.campaign.get_entities(TOKENS), key=int)
            if (character := characters.get(character_id)) and (token := self.find_token(character))
        ]

    def get_footprint(self, token: Token) -> frozenset[Tile]:
        return self.grid.get_footprint(token.tile, token.size)

    def _list_tile_pairs(self, first: Token, second: Token) -> Iterable[tuple[Tile, Tile]]:
        return ((start, end) for start in self.get_footprint(first) for end in self.get_footprint(second))

    def measure_tiles(self, first: Token, second: Token) -> int:
        """Return the distance between the nearest tiles of two tokens."""
        if first.size == second.size == 1:
            return self.grid.measure_distance(first.tile, second.tile)
        return min(self.grid.measure_distance(*pair) for pair in self._list_tile_pairs(first, second))

    def is_in_range(self, first: Token, second: Token, tile_count: int = _MAX_TILE_COUNT) -> bool:
        """Return whether a tile of `first` sees a tile of `second` within `tile_count`."""
        measure, has_sight = self.grid.measure_distance, self.terrain.has_sight
        if first.size == second.size == 1:
            return measure(first.tile, second.tile) <= tile_count and has_sight(first.tile, second.tile)
        return any(measure(*pair) <= tile_count and has_sight(*pair) for pair in self._list_tile_pairs(first, second))

    def has_cover(self, attacker: Token, target: Token) -> bool:
        if attacker.size == target.size == 1:
            return self.terrain.has_cover(attacker.tile, target.tile) and self.is_in_range(attacker, target)
        pairs = [pair for pair in self._list_tile_pairs(attacker, target) if self.terrain.has_sight(*pair)]
        return bool(pairs) and all(self.terrain.has_cover(*pair) for pair in pairs)

    def build_mover(self, character: Character, token: Token, avoids_fallen: bool = True) -> Mover:
        """Standing enemies block the way. The living occupy their tiles, or without `avoids_fallen` those who stand.

        A secret token never obstructs a visible one, whose path would disclose it. `put_token` moves it aside.
        """
        campaign, blocked, occupied = self.campaign, set[Tile](), set[Tile]()
        ignores_secrets = not campaign.is_secret(character)
        for other, other_token in self.list_tokens():
            if other.id == character.id or (ignores_secrets and campaign.is_secret(other)):
                continue
            if (status := campaign.game.get_status(campaign, other)) == "up" or (avoids_fallen and status == "down"):
                footprint = self.get_footprint(other_token)
                occupied |= footprint
                if status == "up" and other.side != character.side:
                    blocked |= footprint
        return Mover(self.terrain, token.tile, token.size, frozenset(blocked), frozenset(occupied))

    def build_area(self, area: Area, user: Token, aim: Tile) -> AreaTiles:
        origin, length = user.tile, self.count_tiles(area.size)
        if area.shape == "around":
            length += user.size // 2
        elif user.size > 1:
            origin = min(sorted(self.get_footprint(user)), key=lambda tile: self.grid.measure_distance(tile, aim))
        return AreaTiles(self.terrain, area.shape, length, origin, aim, self.count_tiles(area.width))

    def list_occupants(self, tiles: Container[Tile]) -> list[Character]:
        """Return the living characters who have a tile in `tiles`."""
        campaign = self.campaign
        return [
            character
            for character, token in self.list_tokens()
            if any(tile in tiles for tile in self.get_footprint(token))
            and campaign.game.get_status(campaign, character) != "dead"
        ]

    def sort_by_distance(
        self, character: Character, others: Iterable[Character], distance: float = 0
    ) -> list[Character]:
        """Sort `others` from near to far. Those within `distance` (default: the weapon's) tie for first."""
        if (token := self.find_token(character)) is None:
            return list(others)
        reach = self.count_tiles(distance or self.rules.get_reach(self.campaign, character))

        def get_sort_key(other: Character) -> int:
            if (other_token := self.find_token(other)) is None:
                return _MAX_TILE_COUNT
            tile_count = self.measure_tiles(token, other_token)
            return 0 if tile_count <= reach and self.is_in_range(token, other_token, reach) else tile_count

        return sorted(others, key=get_sort_key)


def measure_distance(campaign: AnyCampaignState, first: Character, second: Character) -> float | None:
    """Return the distance in the game's unit, or None unless both characters are on a map."""
    if campaign.battle_map is None:
        return None
    battlefield = Battlefield(campaign)
    start, end = battlefield.find_token(first), battlefield.find_token(second)
    return battlefield.measure_tiles(start, end) * battlefield.map.scale if start and end else None


def has_cover(campaign: AnyCampaignState, attacker: Character, target: Character) -> bool:
    if campaign.battle_map is None:
        return False
    battlefield = Battlefield(campaign)
    start, end = battlefield.find_token(attacker), battlefield.find_token(target)
    return bool(start and end and battlefield.has_cover(start, end))
