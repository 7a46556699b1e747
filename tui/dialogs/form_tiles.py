"""Relates the fields of a form to the tiles of the map behind it."""

from collections.abc import Sequence

from tableside.rules.engine.prompts import FormField
from tableside.rules.tactical_map.model import Tile, format_tile, match_tile
lazy from tableside.rules.views.map_view import MapView


def is_aim_field(field: FormField) -> bool:
    """Return whether the value of `field` is displayed on the map."""
    return field.name in ("target", "at", "to", "step")


def is_tile_field(field: FormField) -> bool:
    return field.kind == "text" and field.name in ("at", "to")


def find_initial_tile(fields: Sequence[FormField], battle_map: MapView, fallback_ids: Sequence[str | None]) -> Tile:
    """Return the start of an empty tile field: another field's tile, else the token of a target or a fallback."""
    target_ids = [field.value.partition(",")[0] for field in fields if field.name == "target"]
    tiles = [match_tile(field.value) for field in fields if field.kind == "text"]
    tiles += [battle_map.tokens[id].tile for id in (*target_ids, *fallback_ids) if id and id in battle_map.tokens]
    return next(filter(None, tiles), (1, 1))


def find_clicked_option_id(field: FormField, tile: Tile, occupant_id: str | None) -> str | None:
    """Return the option of `field` that stands for `occupant_id` or else for `tile`."""
    option_ids = {option.id for option in field.options}
    if field.name == "target" and occupant_id in option_ids:
        return occupant_id
    return format_tile(tile) if format_tile(tile) in option_ids else None
