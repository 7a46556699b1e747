"""Commands, the answers collected for them, and their definitions."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from tableside.rules.dice.manual_input import DiceInput
from tableside.rules.serialization import Stored

if TYPE_CHECKING:
    from tableside.rules.engine.command_context import CommandContext

Topic = Literal["fight", "roll", "build", "note", "chat", "table"]
TOPICS: tuple[Topic, ...] = ("fight", "roll", "build", "note", "chat", "table")


class Command(Stored, frozen=True):
    name: str = msgspec.field(name="verb")
    arguments: dict[str, str] = msgspec.field(default={}, name="given")
    """The values typed on the line, by field key."""
    focus_ids: tuple[str, ...] = msgspec.field(default=(), name="focus")
    """The ids of the marked characters, or of the one under the cursor."""
    skip_first_form: bool = msgspec.field(default=False, name="brisk")
    """Whether to skip the first form if it lacks no required value. True for a typed line."""
    is_forced: bool = msgspec.field(default=False, name="force")


class Action(Stored, frozen=True):
    """A command in progress. Running it again with the same answers gives the same result."""

    command: Command
    seat_id: str = msgspec.field(default="gm", name="seat")
    answers: dict[str, str] = {}
    """Field values by "FORM.FIELD"."""
    confirmed_forms: tuple[str, ...] = msgspec.field(default=(), name="confirmed")
    dice: dict[str, DiceInput] = {}
    standing_order_forms: tuple[str, ...] = ()
    """The confirmed forms whose answers become standing orders."""
    stale_forms: dict[str, str] = {}
    """The title of each form that was asked again because its answer no longer applied, by key."""
    ticket: str = ""
    """Identifies the pending prompt, so that only the first answer to it is accepted."""


class CommandDefinition(msgspec.Struct, frozen=True):
    """An entry in the registry that key bindings, the command bar, `do`, help and completion all read."""

    name: str
    usage: str
    help: str
    handler: Callable[[CommandContext[Any, Any, Any]], None] | None
    """None for undo and redo, which the session implements."""
    positional_fields: tuple[str, ...] = ()
    """The fields that a line's words fill, in order. "text..." takes the rest of the line as
    typed; "name+" takes any words to spare. Other fields are given as FIELD=VALUE."""
    field_patterns: tuple[tuple[str, str], ...] = ()
    """Pairs of a field key and a regular expression for an optional suffix such as "x5"; group 1 is the value. If
    the first positional field ends in "...", they are matched as prefixes instead.
    """
    key: str = ""
    topic: Topic = "fight"
    allows_players: bool = False
    """Whether a player may use the command for their own characters."""
    is_irreversible: bool = False
    """Whether undo skips the command."""
    yields_prefix: bool = False
    """Whether a prefix shared with another command selects that one. Set it on each command added after 0.1.0."""
    counted_field: str = ""
    """The positional field that "xN" counts, if it accepts new names. A bare number at its start is refused."""
    is_rate_limited: bool = False
    """Whether a seat other than a GM's may run it only so often in a minute."""
