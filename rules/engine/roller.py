"""Runs rolls, and chains of rolls and choices. Subclasses decide where the faces come from."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any

from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine.entities import Character
from tableside.rules.engine.log_entry import RollPart
from tableside.rules.engine.number_input import DiceAmount
from tableside.rules.engine.prompter import Prompter
from tableside.rules.engine.prompts import AttackOutcome, AttackResolution, Continuation, OpposedRequest, RollRequest
from tableside.rules.serialization import replace


class Roller(ABC):
    reports_outcomes = False
    """Whether `report_outcome` does anything."""

    def __init__(self, prompter: Prompter, source: RandomSource) -> None:
        self.prompter, self.source = prompter, source
        self.campaign, self.log = prompter.campaign, prompter.log
        prompter.roll_amount = self.roll_amount
        self.pending_steps: list[Any] = []
        """For odds: the powers that are running, each with its remaining steps. The power layer owns the items."""
        self.dice = dict(prompter.action.dice)
        """The faces of the action so far, by roll key. They are stored before they are shown."""

    @abstractmethod
    def roll_all(self, requests: Sequence[RollRequest[Any]]) -> list[Any]:
        """Make several rolls together. Those with physical dice share one prompt."""

    def make_roll[T: Hashable](self, request: RollRequest[T]) -> T:
        value: T = self.roll_all([request])[0]
        return value

    def roll_amount(self, amount: DiceAmount, character: Character | None = None) -> int:
        """Roll `amount` with the dice of `character`. The roll is private until `publish_amount_rolls`."""
        notation, seat, parts = amount.notation, self.prompter.permissions.seat, self.log.parts
        request = RollRequest(
            character, amount.label, notation, expand_notation=notation.format_breakdown, classify=int
        )
        seat_ids = (None if seat.is_gm else seat.id, character.owner_id if character else None)
        start = len(parts)
        with self.log.restrict_audience(tuple(filter(None, dict.fromkeys(seat_ids)))):
            total = self.make_roll(request)
        value = min(max(total, amount.minimum), amount.maximum)
        suffix = "" if value == total else f", which counts as {value}"
        parts[start:] = [
            replace(part, total=part.total + suffix, is_amount=True)
            for part in parts[start:]
            if isinstance(part, RollPart)
        ]
        return value

    def roll_opposed[T: Hashable](self, request: OpposedRequest[T]) -> T:
        first = self.make_roll(request.first)
        result = request.contest.find_early_result(first)
        return request.contest.combine_values(first, self.make_roll(request.second)) if result is None else result

    def run_continuation[V: Hashable](self, node: V | Continuation[V]) -> V:
        """Answer each request in the chain that starts at `node`, and return its final value."""
        while isinstance(node, Continuation):
            request = node.request
            if isinstance(request, RollRequest):
                node = node.resume(self.make_roll(request))
            elif isinstance(request, OpposedRequest):
                node = node.resume(self.roll_opposed(request))
            else:
                node = node.resume(self.prompter.ask_choice(request))
        return node

    def run_resolution[V: Hashable](self, resolution: AttackResolution[V], is_secondary: bool = False) -> list[V]:
        """Run the steps of `resolution`, and return the value after each.

        A preview shows the odds of the first resolution that is not `is_secondary`.
        """
        self.log.announce_unseen_attack(resolution.target)
        values, value = [], resolution.initial_value
        for step in resolution.steps:
            node = step(value)
            value = self.run_continuation(node) if isinstance(node, Continuation) else node
            values.append(value)
        return values

    def report_outcome(self, target: Character, outcome: AttackOutcome) -> None:
        """Called with what a power did to its first target."""

    def finish_command(self) -> None:
        """Called after the command's last roll."""
