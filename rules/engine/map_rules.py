"""What the map needs from a game."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from tableside.rules.content.rulebook import Rulebook
from tableside.rules.engine.campaign_state import CampaignState
from tableside.rules.engine.entities import Character
from tableside.rules.serialization import Stored
from tableside.rules.tactical_map.model import GridName, Tile
from tableside.rules.text import format_count

if TYPE_CHECKING:
    from tableside.rules.engine.command_context import CommandContext
    from tableside.rules.engine.form import Form


class Speed(NamedTuple):
    """Distances in the game's unit."""

    free: float = 0
    """What a turn allows at no cost."""
    paid: float = 0
    """What `MapRules.pay_for_move` adds."""


class MapRules[R: Rulebook, S: Stored, P]:
    """The defaults give hexes of 1 m, a free move of 6 m a turn, and attacks on adjacent tiles."""

    unit: Literal["m", "yard"] = "m"
    default_grid: GridName = "hex"
    default_scale: float = 1
    is_move_divisible = True
    """Whether the unused part of a paid move remains for the rest of the turn."""
    repeats_paid_move = True
    """Whether a turn can have several paid moves."""
    has_single_reach = True
    """Whether `get_reach` applies to every attack. If not, the game's attack form calls `apply_reach`."""

    def format_distance(self, distance: float) -> str:
        number = round(distance, 2)
        return format_count(1, self.unit) if number == 1 else f"{number:g} {self.unit}{'' if self.unit == 'm' else 's'}"

    def get_speed(self, campaign: CampaignState[R, S, P], character: Character) -> Speed:
        return Speed(6)

    def get_reach(self, campaign: CampaignState[R, S, P], character: Character) -> float:
        """Return the greatest distance at which `character` can attack with what is in hand."""
        return 1

    def find_restraint(self, campaign: CampaignState[R, S, P], character: Character) -> str:
        """Return the name of a condition that prevents movement, or ""."""
        return ""

    def get_controller(self, campaign: CampaignState[R, S, P], character: Character) -> Character:
        """Return the character on whose turn `character` moves."""
        return character

    def can_pay_for_move(self, campaign: CampaignState[R, S, P], character: Character, reserved_actions: int) -> bool:
        """Return whether `pay_for_move` is legal now, and leaves `reserved_actions` for an attack or a power."""
        return False

    def pay_for_move(self, context: CommandContext[R, S, P], character: Character) -> None:
        """Spend what `Speed.paid` costs."""

    def ask_move_payment(
        self, context: CommandContext[R, S, P], form: Form, character: Character
    ) -> Callable[[], object]:
        """Add the fields of a paid move to the form of `move`, and return the function that pays."""
        return lambda: self.pay_for_move(context, character)

    def on_tiles_left(self, context: CommandContext[R, S, P], character: Character, tiles: Sequence[Tile]) -> None:
        """Called after `character` has moved of their own accord, with each tile of the path but the last."""

    def on_moved(self, context: CommandContext[R, S, P], character: Character) -> None:
        """Called after `character` has changed tiles, by a move or by force."""


type AnyMapRules = MapRules[Any, Any, Any]
