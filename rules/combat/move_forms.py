"""The forms that choose where a character moves: the `move` command, and a free step."""

from tableside.rules.combat.movement import follow_path, get_allowance, plan_approach, resolve_move
from tableside.rules.engine.battlefield import Battlefield
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.entities import SEATS, Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.tactical_map.model import Tile, Token, format_tile, match_tile
from tableside.rules.tactical_map.pathfinding import Path, find_path, iterate_free_tiles


def read_location(
    form: Form, battlefield: Battlefield, key: str, label: str, default: str = ""
) -> Token | Character | None:
    """Read a tile or a character. Return None if the field is empty or has an error."""
    text = form.read_text(key, label, default)
    try:
        if text and (match_tile(text) or not any(map(str.isalpha, text))):
            return Token(battlefield.map.parse_tile(text))
        character = form.prompter.permissions.find_character(text) if text else None
        return character if character and battlefield.require_token(character) else None
    except RuleError as error:
        form.reject_field(key, error)
        return None


def ask_path(form: Form, character: Character, approach_cost: int) -> Path:
    """Add the field "to", which `toward=NAME` also fills. A path toward a character costs at most `approach_cost`."""
    context = form.prompter.context
    battlefield = Battlefield(form.campaign, context.seat)
    token = battlefield.require_token(character)
    destination = read_location(form, battlefield, "to", "To", form.prompter.take_argument("toward") or "")
    if destination is None:
        if not form.get_field("to").error_message:
            form.update_field("to", error_message="Give a tile as to=X,Y, or someone to approach as toward=NAME.")
        return Path()
    if isinstance(destination, Character):
        path = plan_approach(battlefield, character, battlefield.require_token(destination), 1, approach_cost)
        cause = f"{character.name} can get no nearer to {destination.name}."
    else:
        mover, cause = (
            battlefield.build_mover(character, token, avoids_fallen=False),
            f"{character.name} is already there.",
        )
        is_free = battlefield.terrain.get_entry_cost(destination.tile, token.size) and mover.can_stop_at(
            destination.tile
        )
        path = find_path(mover, destination.tile) if is_free else Path(is_complete=False)
        if not path.is_complete:
            rule = f"No path leads {character.name} there." if is_free else "That tile is not free."
            rule = (
                rule
                if battlefield.map.is_revealed(destination.tile) or context.seat.is_gm
                else "That tile is unrevealed."
            )
            form.defer_action(lambda: context.require_rule(False, rule, "Choose another.", code="no_path"))
            offset = battlefield.grid.get_offset(token.tile, destination.tile)
            ray = tuple(
                battlefield.grid.iterate_ray(
                    token.tile, offset, battlefield.measure_tiles(Token(token.tile), destination)
                )
            )
            return Path(ray, tuple(range(1, len(ray) + 1)))
        if len(path.tiles) == 1 and approach_cost:
            path = path.truncate_to(mover, approach_cost)
    if not path.tiles:
        form.reject_field("to", RuleError(cause, code="no_move"))
    form.update_field("to", tiles=path.tiles, help=f"The path takes {battlefield.format_tiles(path.cost)}.")
    return path


def run_move(context: AnyContext) -> None:
    character, battlefield = context.get_actor(), Battlefield(context.campaign, context.seat)
    allowance = get_allowance(battlefield, character, None)
    with context.prompter.open_form("move", f"{character.name} moves") as form:
        path = ask_path(form, character, allowance.free or allowance.paid)
        is_paid = allowance.paid and path.cost > allowance.free
        pay = battlefield.rules.ask_move_payment(context, form, character) if is_paid else None
    resolve_move(context, character, path, pay)


def step_aside(context: AnyContext, character: Character, threat: Character, distance: float) -> None:
    """Let `character` take a free step, by default as far from `threat` as their own attack still reaches."""
    campaign = context.campaign
    if campaign.battle_map is None:
        return
    # A player's character must not be offered, or sent to, an unrevealed tile.
    battlefield = Battlefield(campaign, campaign.get_entity(SEATS, character.owner_id or "") or GM)
    if (token := battlefield.find_token(character)) is None:
        return
    mover, threat_token = battlefield.build_mover(character, token), battlefield.find_token(threat)
    tiles = [
        tile
        for tile, cost in iterate_free_tiles(mover, battlefield.count_tiles(distance) * 2)
        if cost and battlefield.grid.measure_distance(token.tile, tile) <= battlefield.count_tiles(distance)
        if not battlefield.terrain.is_opaque(tile)
    ]
    if not tiles:
        return
    reach = battlefield.count_tiles(battlefield.rules.get_reach(campaign, character))

    def rate_tile(tile: Tile) -> tuple[bool, int]:
        if threat_token is None or campaign.is_secret(threat):
            return True, 0
        moved = Token(tile, token.size)
        is_in_reach = battlefield.is_in_range(moved, threat_token, reach)
        return is_in_reach, battlefield.measure_tiles(moved, threat_token) * (1 if is_in_reach else -1)

    end = max(tiles, key=rate_tile)
    if not context.prompter.get_tactics(character):
        with context.prompter.open_form("step", f"{character.name} steps aside", character, is_routine=True) as form:
            options: list[Option | str] = [
                Option("best", "the best tile", format_tile(end)),
                "stay",
                *map(format_tile, tiles),
            ]
            choice = form.select_option("step", "Step to", options)
            end = match_tile(choice) or (token.tile if choice == "stay" else end)
            form.update_field("step", tiles=(end,))
    if end != token.tile:
        follow_path(context, character, find_path(mover, end), " steps")
