"""What an action would do if submitted now: its error, or its next roll and the exact odds.

The action runs with every open choice at its default, up to its first attack.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Any

import msgspec

from tableside.rules.combat.attack_odds import (
    AttackOdds,
    compute_attack_odds,
    compute_remaining_odds,
    mix_attack_odds,
    mix_chances,
)
from tableside.rules.dice.manual_input import DiceMismatchError, DiceRequired
from tableside.rules.dice.random_source import RandomSource
from tableside.rules.dice.term import Odds, OddsTooLargeError
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command import Action
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.default_seats import GM
from tableside.rules.engine.effect_secrecy import redact_modifiers
from tableside.rules.engine.entities import CHARACTERS, SEATS, Character, Seat
from tableside.rules.engine.executor import create_context
from tableside.rules.engine.prompt_routing import redact_names
from tableside.rules.engine.prompts import (
    AttackOutcome,
    AttackResolution,
    ChoiceRequest,
    Continuation,
    OpposedRequest,
    RollRequest,
)
from tableside.rules.engine.roll_executor import LoggingRoller
from tableside.rules.errors import RuleError, RuleViolation
from tableside.rules.serialization import replace

_MAX_BRANCH_COST, _ATTACK_BRANCH_COST = 2500, 40
"""Each branch runs the command again. One that also computes an attack's odds counts as many."""


class ActionPreview(msgspec.Struct, frozen=True):
    roll: RollRequest[Any] | None = None
    odds: Odds | None = None
    attack: AttackOdds | None = None
    refusal: str = ""
    is_forceable: bool = False
    note: str = ""


class _AttackReached(Exception):
    def __init__(self, next_roll: RollRequest[Any] | None, odds: AttackOdds, target: Character) -> None:
        self.next_roll, self.odds, self.target = next_roll, odds, target


class _RollReached(Exception):
    pass


class _BranchReached(Exception):
    def __init__(self, request: RollRequest[Any]) -> None:
        self.request = request


class _PreviewRoller(LoggingRoller):
    """Rolls nothing: it replays stored dice, and raises at the first attack that lacks some."""

    reports_outcomes = True
    first_missing_roll: RollRequest[Any] | None = None
    assumed_values: Iterator[Any] = iter(())
    """Values for the missing rolls that have `classify`, in order."""
    extend_odds: Callable[[AttackResolution[Any]], AttackResolution[Any]]

    def report_outcome(self, target: Character, outcome: AttackOutcome) -> None:
        odds = compute_attack_odds(AttackResolution(target, outcome, (), lambda value: value))
        raise _AttackReached(self.first_missing_roll, odds, target)

    def roll_all(self, requests: Sequence[RollRequest[Any]]) -> list[Any]:
        """A missing roll takes its most likely value, so that an attack after it is reached."""
        values = []
        for request in requests:
            try:
                values.append(self.replay_stored_roll(request))
            except DiceRequired, DiceMismatchError:
                if request.classify:
                    values.append(self._assume_value(request))
                    continue
                self.first_missing_roll = self.first_missing_roll or request
                if self.prompter.definition.topic == "roll":
                    raise _RollReached from None
                chances = request.term.compute_chances()
                values.append(max(chances, key=chances.__getitem__))
        return values

    def _assume_value(self, request: RollRequest[Any]) -> Any:
        for value in self.assumed_values:
            return value
        raise _BranchReached(request)

    def roll_opposed[T: Hashable](self, request: OpposedRequest[T]) -> T:
        """Before either side has rolled, the odds are those of the contest."""
        if self.prompter.definition.topic == "roll" and not self.prompter.action.dice:
            self.first_missing_roll = replace(request.first, term=request.contest, opponent=request.second.character)
        return super().roll_opposed(request)

    def run_resolution[V: Hashable](self, resolution: AttackResolution[V], is_secondary: bool = False) -> list[V]:
        if is_secondary:
            return super().run_resolution(resolution)
        if not resolution.steps:
            raise _AttackReached(None, compute_attack_odds(self.extend_odds(resolution)), resolution.target)
        values, is_unrolled = [resolution.initial_value], True
        for index, step in enumerate(resolution.steps):
            node = step(values[-1])
            while isinstance(node, Continuation):
                answer = self._get_stored_answer(resolution, index, node, is_unrolled)
                is_unrolled &= isinstance(node.request, ChoiceRequest)
                node = node.resume(answer)
            values.append(node)
        return values[1:]

    def _get_stored_answer(
        self, resolution: AttackResolution[Any], step_index: int, node: Continuation[Any], is_unrolled: bool
    ) -> Any:
        """Return the answer to `node`. If it is missing, raise `_AttackReached` with the odds from here."""
        request = node.request
        if isinstance(request, ChoiceRequest):
            return self.prompter.ask_choice(request)
        roll = request if isinstance(request, RollRequest) else request.first
        nodes: list[tuple[Any, float]] = [(node, 1.0)]
        try:
            first = self.replay_stored_roll(roll)
            if isinstance(request, RollRequest):
                return first
            if (result := request.contest.find_early_result(first)) is not None:
                return result
            roll, is_unrolled = request.second, False
            nodes = [
                (node.resume(value), chance)
                for value, chance in request.contest.compute_chances_given({first: 1.0}).items()
            ]
            return request.contest.combine_values(first, self.replay_stored_roll(roll))
        except DiceRequired, DiceMismatchError:
            resolution = self.extend_odds(resolution)
            sequence = resolution.build_sequence() if is_unrolled and resolution.build_sequence else None
            odds = compute_attack_odds(sequence) if sequence else compute_remaining_odds(resolution, step_index, nodes)
            raise _AttackReached(roll, odds, resolution.target) from None


def preview_action(campaign: AnyCampaignState, action: Action, seat: Seat = GM) -> ActionPreview:
    preview = _compute_preview(campaign, action, seat)
    if seat.is_gm or preview.roll is None:
        return preview
    return replace(preview, roll=replace(preview.roll, modifiers=redact_modifiers(campaign, preview.roll.modifiers)))


def _compute_preview(campaign: AnyCampaignState, action: Action, seat: Seat) -> ActionPreview:
    if campaign.game.command_registry[action.command.name].handler is None:
        return ActionPreview()
    branches: list[tuple[float, ActionPreview]] = []
    first_request, cost = None, 0
    stack: list[tuple[float, tuple[Any, ...]]] = [(1.0, ())]
    while stack:
        chance, assumed_values = stack.pop()
        try:
            preview = _preview_branch(campaign, action, seat, assumed_values)
        except _BranchReached as reached:
            first_request = first_request or reached.request
            try:
                stack += [(chance * each, (*assumed_values, value)) for value, each in _list_classes(reached.request)]
            except OddsTooLargeError as error:
                return ActionPreview(note=str(error))
            continue
        if first_request is None or preview.refusal or preview.note:
            return preview
        if not (
            preview.attack or (preview.odds and campaign.game.command_registry[action.command.name].topic == "roll")
        ):
            return preview_roll(first_request, seat)
        branches.append((chance, preview))
        cost += _ATTACK_BRANCH_COST if preview.attack and len(preview.attack.damage_chances) > 1 else 1
        if cost + len(stack) > _MAX_BRANCH_COST:
            return ActionPreview(note="This has too many combinations of dice for exact odds.")
    return _filter_for_seat(_mix_previews(branches, first_request), seat)


def _list_classes(request: RollRequest[Any]) -> list[tuple[Any, float]]:
    """Return one value for each class of `request`, with the chance of that class."""
    assert request.classify
    classes: dict[Hashable, tuple[Any, float]] = {}
    for value, chance in request.term.compute_chances().items():
        first_value, total = classes.get(key := request.classify(value), (value, 0.0))
        classes[key] = first_value, total + chance
    return list(classes.values())


def _mix_previews(
    branches: Sequence[tuple[float, ActionPreview]], first_request: RollRequest[Any] | None
) -> ActionPreview:
    if attacks := [(chance, each.attack) for chance, each in branches if each.attack]:
        return ActionPreview(first_request, attack=mix_attack_odds(attacks))
    odds = [(chance, each.odds) for chance, each in branches if each.odds]
    totals = dict(sorted(mix_chances((chance, each.totals) for chance, each in odds).items()))
    outcomes = mix_chances((chance, each.outcomes) for chance, each in odds)
    return ActionPreview(branches[0][1].roll, Odds(totals, sum(chance * each.mean for chance, each in odds), outcomes))


def _extend_odds(context: AnyContext, resolution: AttackResolution[Any]) -> AttackResolution[Any]:
    has_followups = context.campaign.has_active_effects or context.roller.pending_steps
    return context.game.power_rules.extend_odds(context, resolution) if has_followups else resolution


def _preview_branch(
    campaign: AnyCampaignState, action: Action, seat: Seat, assumed_values: Sequence[Any]
) -> ActionPreview:
    acting_seat = seat if action.seat_id == seat.id else campaign.get_entity(SEATS, action.seat_id) or GM
    context = create_context(campaign, action, RandomSource(0), acting_seat, roller_type=_PreviewRoller)
    roller = context.roller
    assert isinstance(roller, _PreviewRoller)
    roller.assumed_values = iter(assumed_values)
    roller.extend_odds = partial(_extend_odds, context)
    try:
        context.run_handler()
    except _AttackReached as reached:
        # An attack's odds depend on every character that took part, not only on the next roll's.
        mentioned = (context.campaign.get_entity(CHARACTERS, each) for each in context.log.character_ids)
        return _filter_for_seat(ActionPreview(reached.next_roll, attack=reached.odds), seat, reached.target, *mentioned)
    except _RollReached:
        pass
    except OddsTooLargeError as error:
        return ActionPreview(note=str(error))
    except RuleError as error:
        if not (seat.is_gm or seat is acting_seat):
            return ActionPreview()
        is_forceable = isinstance(error, RuleViolation) and seat.is_gm
        return ActionPreview(refusal=redact_names(campaign, seat, str(error)), is_forceable=is_forceable)
    return preview_roll(roll, seat) if (roll := roller.first_missing_roll) else ActionPreview()


def preview_roll(roll: RollRequest[Any], seat: Seat = GM) -> ActionPreview:
    try:
        return _filter_for_seat(ActionPreview(roll, roll.term.compute_odds()), seat)
    except OddsTooLargeError as error:
        return _filter_for_seat(ActionPreview(roll, note=str(error)), seat)


def _filter_for_seat(preview: ActionPreview, seat: Seat, *characters: Character | None) -> ActionPreview:
    """Odds disclose numbers, so `seat` must know those of `characters` and of the roll's two sides."""
    sides = (preview.roll.character, preview.roll.opponent) if preview.roll else ()
    involved = [each for each in (*characters, *sides) if each and not seat.can_control(each)]
    if all(seat.knows_numbers(each) and not each.is_hidden for each in involved):
        return preview
    return ActionPreview(note="The odds are hidden with the foe's numbers.")
