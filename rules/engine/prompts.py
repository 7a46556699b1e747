"""The requests that rules make: rolls, choices, forms, and chains of them. A rule does not know who answers."""

from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from typing import Any, Literal

import msgspec

from tableside.rules.dice.manual_input import DiceInput
from tableside.rules.dice.term import Term, TwoSidedTerm
from tableside.rules.engine.entities import Character
from tableside.rules.engine.log_entry import LogPart
from tableside.rules.modifiers import ModifierTotal
from tableside.rules.tactical_map.model import Tile, Token


class Option(msgspec.Struct, frozen=True):
    id: str
    label: str
    hint: str = ""
    short_name: str = ""
    """Another name that may be typed for it."""


class RollRequest[T: Hashable](msgspec.Struct, frozen=True):
    character: Character | None
    label: str
    term: Term[T]
    modifiers: ModifierTotal = ModifierTotal()
    """The modifiers behind the term's bonus or pool size."""
    difficulty_text: str = ""
    """The difficulty as displayed: "Dodge DT 11"."""
    opponent: Character | None = None
    """The character whose numbers the difficulty and the margin would disclose."""
    margin_label: str = "by"
    """The game's term for the margin."""
    secrecy: Literal["", "secret", "blind", "gm"] = ""
    """With "gm", the players do not see that the roll was made."""
    expand_notation: Callable[[Sequence[int]], str] | None = None
    public_label: str | None = None
    """What the players read instead of `label`, if that is secret."""
    classify: Callable[[Any], Hashable] | None = None
    """If set, a preview follows one value of each class through the rest of the command, for exact odds."""


class OpposedRequest[T: Hashable](msgspec.Struct, frozen=True):
    """Two rolls, whose terms are the two sides of the contest."""

    contest: TwoSidedTerm[T]
    first: RollRequest[Any]
    second: RollRequest[Any]


class ChoiceRequest(msgspec.Struct, frozen=True):
    """A routine choice inside a chain. Its answer is the option's id."""

    character: Character
    key: str
    title: str
    options: Sequence[Option]
    default: str

    @property
    def standing_answer(self) -> str:
        """The character's standing order, if it is still an option, else the default."""
        order = self.character.standing_orders.get(f"{self.key}.{self.key}")
        return next((option.id for option in self.options if option.id == order), self.default)


class Continuation[V: Hashable](msgspec.Struct, frozen=True):
    """A request, and the function that continues with its answer."""

    request: RollRequest[Any] | OpposedRequest[Any] | ChoiceRequest
    resume: Callable[[Any], V | Continuation[V]]


def map_result[V: Hashable](node: Any, transform: Callable[[Any], V | Continuation[V]]) -> V | Continuation[V]:
    """Return the chain `node`, with `transform` applied to its final value."""
    if isinstance(node, Continuation):
        return Continuation(node.request, lambda answer: map_result(node.resume(answer), transform))
    return transform(node)


class AttackOutcome(msgspec.Struct, frozen=True):
    """The result of an attack, as the odds report it."""

    is_hit: bool
    damage: int = 0
    drop_chance: float = False
    """Whether the target falls, or the probability if that depends on later rolls."""
    side_effects: tuple[str, ...] = ()
    """Further results: "critical", "knockdown"."""


class AttackResolution[V: Hashable](msgspec.Struct, frozen=True):
    """An attack as pure steps, each from one small hashable value to the next.

    A `Roller` runs the steps, and `compute_attack_odds` follows every path and merges equal values after each
    step. So a step has no side effects, and its value holds only what later steps read.
    """

    target: Character
    initial_value: V
    steps: Sequence[Callable[[V], V | Continuation[V]]]
    get_outcome: Callable[[V], AttackOutcome]
    unit: str = "damage"
    build_sequence: Callable[[], AttackResolution[Any] | None] | None = None
    """Returns this attack and the others declared with it as one chain, or None if there are none. For odds only."""
    attack_count: int = 1
    omitted_attack_count: int = 0
    """The further declared attacks that the steps leave out, so that the odds can say so."""


class FormField(msgspec.Struct, frozen=True):
    key: str
    """ "FORM.FIELD"."""
    label: str
    kind: Literal["pick", "many", "number", "text"]
    value: str
    """An option's id; ids joined by commas; or the text as typed."""
    options: Sequence[Option] = ()
    minimum: int = 0
    maximum: int = 0
    error_message: str = ""
    """The reason why the form cannot be submitted with this value."""
    help: str = ""
    """The field's description, shown while the cursor is on it."""
    tiles: Container[Tile] = ()
    """The path or the area that the value stands for on the map."""

    @property
    def name(self) -> str:
        """`key` without the form's key."""
        return self.key.rpartition(".")[2]

    @property
    def accepts_text(self) -> bool:
        """Whether the value is typed, instead of selected from `options`."""
        return self.kind in ("number", "text")


class FormPrompt(msgspec.Struct, frozen=True):
    key: str
    title: str
    character: Character | None
    fields: Sequence[FormField]
    warnings: Sequence[str]
    is_routine: bool
    moved_tokens: Mapping[str, Token] = frozendict()
    """By character id: where the unfinished action has put those whom the players can see there."""


class DiceRequest(msgspec.Struct, frozen=True):
    key: str
    roll: RollRequest[Any]
    entered_dice: DiceInput
    next_dice: str
    """The dice to roll next: "1d6"."""


class DicePrompt(msgspec.Struct, frozen=True):
    requests: Sequence[DiceRequest]


Prompt = FormPrompt | DicePrompt


class InputRequired(Exception):
    """Raised when the action cannot continue until a person answers `prompt`."""

    def __init__(self, prompt: Prompt, log_parts: Sequence[LogPart]) -> None:
        self.prompt = prompt
        self.log_parts = log_parts
