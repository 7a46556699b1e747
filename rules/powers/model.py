"""A power as data: costs, targets, and steps that each run one operation."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar, Literal

import msgspec

from tableside.rules.engine.entities import Character
from tableside.rules.powers.amounts import UNITS, Amount
from tableside.rules.serialization import Origin, replace
from tableside.rules.text import format_list

if TYPE_CHECKING:
    from tableside.rules.powers.power_run import PowerRun

type Trigger = Literal[
    "at turn start", "at turn end", "before a roll", "when attacked", "after a hit", "on damage", "on expiry"
]
type Recipient = Literal["", "self", "target", "attacker", "source"]


class Duration(msgspec.Struct, frozen=True):
    kind: Literal["rounds", "time", "fight", "scene", "rest", "removed", "used", "attack", "source"]
    text: str
    """As it is described: "for 3 rounds", "until a rest"."""
    count: Amount | None = None
    unit_seconds: int = 0


FOR_ONE_ROLL = Duration("used", "for one roll")
FOR_ONE_ATTACK = Duration("attack", "for one attack")
FOR_THE_SCENE = Duration("scene", "for the scene")


class Operation(msgspec.Struct, frozen=True, kw_only=True):
    """One thing that a power does to a character. A game may add its own subclasses."""

    amount: Amount | None = None
    """Evaluated once for each use, however many targets there are."""

    is_deferred: ClassVar[bool] = False
    """Whether, under "when attacked", it waits until the attack is over."""

    @property
    def is_harmful(self) -> bool:
        """Whether it is meant for an enemy."""
        return False

    def apply_to(self, run: PowerRun, target: Character, value: int) -> None:
        """`value` is the evaluated `amount`, or 0 without one."""
        raise NotImplementedError

    def apply_to_all(self, run: PowerRun, targets: Sequence[Character], value: int) -> None:
        """Override this if the targets in one of `PowerRules.group_recipients` share a roll."""
        for target in targets:
            if run.find_present(target):
                self.apply_to(run, target, value)

    def format_description(self) -> str:
        """Return a clause such as "deals 2d6 damage"."""
        raise NotImplementedError

    @property
    def nested_step(self) -> Step | None:
        """The step that this operation runs later, if any."""
        return None

    def list_amounts(self) -> Iterator[Amount]:
        return filter(None, [self.amount])


class Save(msgspec.Struct, frozen=True):
    trait: str = ""
    """Empty for the game's default save."""
    difficulty: Amount | None = None
    halves: bool = False

    def format_description(self) -> str:
        against = f" against {self.difficulty.text}" if self.difficulty else ""
        return f"{self.trait or 'a'} save{against}"


class Step(msgspec.Struct, frozen=True):
    operation: Operation
    recipient: Recipient = ""
    condition: Literal["", "hit", "damaged"] = ""
    """What an earlier step of the same use must have done to the target."""
    save: Save | None = None
    step_on_save: Step | None = None

    def format_description(self) -> str:
        text = self.operation.format_description() + {"": "", "self": " (self)"}.get(
            self.recipient, f" ({self.recipient})"
        )
        if self.save and self.step_on_save:
            text += f" ({self.save.format_description()} instead {self.step_on_save.format_description()})"
        elif self.save:
            text += f" ({self.save.format_description()} {'halves' if self.save.halves else 'negates'})"
        return f"if {self.condition}, {text}" if self.condition else text

    def list_amounts(self) -> Iterator[Amount]:
        yield from self.operation.list_amounts()
        yield from filter(None, [self.save.difficulty if self.save else None])
        yield from self.step_on_save.list_amounts() if self.step_on_save else ()

    def iter_operations(self) -> Iterator[Operation]:
        """Yield `operation`, then the operations of its nested step and of `step_on_save`."""
        yield self.operation
        for step in filter(None, [self.operation.nested_step, self.step_on_save]):
            yield from step.iter_operations()


class Cost(msgspec.Struct, frozen=True):
    meter_key: str
    amount: Amount
    kind: Literal["spent", "committed", "turn", "minute", "day"] = "spent"
    """The periods are upkeep."""

    @property
    def is_paid_on_use(self) -> bool:
        return self.kind in ("spent", "committed")

    def format_description(self) -> str:
        suffix = {"spent": "", "committed": " (committed)"}.get(self.kind, f" a {self.kind}")
        noun = self.meter_key.replace("_", " ")
        count = "1" if self.amount.text == UNITS else self.amount.text.removesuffix(f"×{UNITS}")
        if count == "1":
            noun = re.sub(r"(?<![su])s$", "", re.sub(r"ies$", "y", noun))
        return f"{count} {noun}{'' if count == self.amount.text else ' per unit'}{suffix}"


class Targeting(msgspec.Struct, frozen=True):
    side: Literal["self", "ally", "enemy"]
    max_count: int | None = 1
    selects_all: bool = False
    """Whether the default is every ally, or every enemy."""
    area: str = ""
    """The area as written: "5 m", "10 yards cone". Without a map, the user selects who is in it."""

    def format_description(self) -> str:
        singular, plural = ("ally", "allies") if self.side == "ally" else ("enemy", "enemies")
        if self.side == "self" or self.area:
            return f"everyone within {self.area}" if self.area else "the user"
        if self.max_count is None:
            return f"all {plural}" if self.selects_all else f"any {plural}"
        return f"one {singular}" if self.max_count == 1 else f"up to {self.max_count} {plural}"


def _format_sentence(clauses: Iterable[str]) -> str:
    text = "; ".join(clauses)
    return text and f"{text[0].upper()}{text[1:]}."


class PowerDefinition(msgspec.Struct, frozen=True, kw_only=True, cache_hash=True):
    name: str
    origin: Origin = "house"
    costs: tuple[Cost, ...] = ()
    max_units: Amount | None = None
    gather_rate: Amount | None = None
    """How much of the first cost can be accumulated in a turn, if that is limited."""
    interruption: str = ""
    """The triggered step that ends the accumulation."""
    targeting: Targeting | None = None
    """None infers one enemy or one ally from the steps."""
    range: str = ""
    """As written: "30 m". Empty for the game's default."""
    duration: Duration | None = None
    """For effects whose step gives none. None is the game's default."""
    steps: tuple[Step, ...] = ()
    notes: tuple[str, ...] = ()
    """What cannot be automated. It is shown when the power is chosen, and logged when it is used."""
    passive_clauses: tuple[str, ...] = ()
    """Descriptions of the row's fields that sheets, rolls and forms read, and that are therefore not steps."""

    @property
    def is_maintained(self) -> bool:
        """Whether any cost is committed or is upkeep."""
        return any(cost.kind != "spent" for cost in self.costs)

    @property
    def is_harmful(self) -> bool:
        return any(step.operation.is_harmful for step in self.steps if step.recipient != "self")

    @property
    def effective_targeting(self) -> Targeting:
        if self.targeting:
            return self.targeting
        if all(step.recipient == "self" for step in self.steps):
            return Targeting("self")
        return Targeting("enemy" if self.is_harmful else "ally")

    @property
    def has_units(self) -> bool:
        return any(UNITS in amount.names for amount in self.list_amounts())

    def find_operation[T: Operation](self, operation_type: type[T]) -> T | None:
        """Return the first operation of `operation_type` among `steps`, ignoring nested steps."""
        for step in self.steps:
            if isinstance(step.operation, operation_type):
                return step.operation
        return None

    def list_amounts(self) -> Iterable[Amount]:
        step_amounts = (amount for step in self.steps for amount in step.list_amounts())
        duration_count = self.duration.count if self.duration else None
        return [*(cost.amount for cost in self.costs), *step_amounts, *filter(None, [duration_count])]

    def format_description(self) -> str:
        """Return a sentence for `passive_clauses` and one for the power's use, followed by `notes`."""
        clauses = (
            [f"costs {format_list([cost.format_description() for cost in self.costs], 'and')}"] if self.costs else []
        )
        if self.max_units:
            clauses.append(f"allows up to {self.max_units.text} units")
        if self.gather_rate:
            interruption = ", which damage interrupts" if self.interruption else ""
            clauses.append(f"gathers {self.gather_rate.text} a turn{interruption}")
        if self.steps:
            clauses.append(f"targets {self.effective_targeting.format_description()}")
        if self.range:
            clauses.append(f"reaches {self.range}")
        is_self_implied = self.effective_targeting.side == "self"
        clauses += [
            (replace(step, recipient="") if is_self_implied and step.recipient == "self" else step).format_description()
            for step in self.steps
        ]
        if self.duration:
            clauses.append(f"lasts {self.duration.text.removeprefix('for ')}")
        return " ".join([*filter(None, map(_format_sentence, [self.passive_clauses, clauses])), *self.notes])
