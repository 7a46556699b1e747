"""The services that a command handler works with."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

from tableside.rules.content.rulebook import Rulebook
from tableside.rules.engine.command import Command
from tableside.rules.engine.command_log import CommandLog, Event
from tableside.rules.engine.entities import EFFECTS, Character, Request
from tableside.rules.engine.events import ActionFinished, CostPaid, EffectExpired, RollRole, RollStarting
from tableside.rules.engine.log_entry import LogEntry
from tableside.rules.engine.number_input import AmountsRolled
from tableside.rules.engine.permissions import Permissions, require_command_allowed
from tableside.rules.engine.prompter import Prompter
from tableside.rules.engine.roller import Roller
from tableside.rules.engine.transaction import Transaction
from tableside.rules.errors import RuleError, RuleViolation
from tableside.rules.modifiers import ModifierTotal
from tableside.rules.serialization import Stored, replace

MAX_TRIGGER_DEPTH = 24
"""An event that is nested deeper waits for the enclosing trigger to finish. This bounds the call stack."""


class CommandContext[R: Rulebook, S: Stored, P]:
    """Nothing is saved unless the whole command succeeds, so a rule may raise at any point."""

    find_note: Callable[[int | None, str], LogEntry | None] | None = None
    """Returns the note with an entry number, or else the last of a seat id. None in a preview, which has no file."""
    import_character: Callable[[AnyContext, Request], None] | None = None
    """Imports a submitted character file. None in a preview."""

    def __init__(self, roller: Roller) -> None:
        self._bind_roller(roller)

    def _bind_roller(self, roller: Roller) -> None:
        self.roller, self.prompter, self.log = roller, roller.prompter, roller.log
        self.permissions, self.prompter.context = self.prompter.permissions, self
        self.campaign: Transaction[R, S, P] = roller.campaign
        self.game, self.seat = self.campaign.game, self.permissions.seat
        self.fired_triggers: set[Hashable] = set()
        """The triggers that the current chain has fired."""
        self._pending_events: list[Event] = []
        self._trigger_depth = 0

    @property
    def rulebook(self) -> R:
        return self.campaign.rulebook

    @property
    def command(self) -> Command:
        return self.prompter.command

    def emit_event(self, event: Event) -> None:
        """Log `event`. Triggers wait for `run_triggers`, since the emitting rule may hold state that they change."""
        self.log.record_event(event)
        if self.campaign.has_active_effects and event.fires_triggers:
            self._pending_events.append(event)

    def run_triggers(self) -> None:
        """Let effects respond to the pending events, depth first."""
        while self._pending_events and self._trigger_depth < MAX_TRIGGER_DEPTH:
            pending, self._pending_events = self._pending_events, []
            for event in pending:
                self._trigger_depth += 1
                try:
                    self.game.power_rules.handle_event(self, event)
                    self.run_triggers()
                finally:
                    self._trigger_depth -= 1
                    if not self._trigger_depth:
                        self.fired_triggers.clear()
                        self._pending_events.clear()

    def emit_and_run_triggers(self, event: Event) -> None:
        if self.campaign.has_active_effects:
            self.emit_event(event)
            self.run_triggers()

    def begin_roll(self, character: Character, role: RollRole) -> None:
        """Call this before summing the modifiers of a roll: it runs triggers, and rolls dice modifiers."""
        if self.campaign.has_active_effects:
            self.emit_and_run_triggers(RollStarting(character, role))

    def explain_total(self, label: str, total: ModifierTotal, *owners: Character) -> None:
        """Log the modifiers of `total`, which discloses the numbers of `owners`."""
        self.campaign.mark_effects_used(total)
        self.log.add_breakdown(label, total, owners)

    def require_rule(self, condition: object, rule: str, remedy: str = "", *, code: str = "") -> None:
        """Raise `RuleViolation` unless `condition` is true. If the command is forced, log `rule` instead."""
        if condition:
            return
        if not self.command.is_forced:
            raise RuleViolation(rule, remedy, code=code)
        self.log.add_forced_rule(rule)

    def require_fight(self) -> None:
        self.require_rule(self.campaign.fight.round, "No fight is running.", "Begin one with “start”.", code="no_fight")

    def require_turn(self, character: Character) -> None:
        fight = self.campaign.fight
        if not fight.round or fight.active_id != character.id:
            self.require_fight()
            self.require_rule(fight.active_id is None, f"It is not {character.name}'s turn.", code="wrong_turn")
        self.require_able(character)

    def require_able(self, character: Character) -> None:
        if (status := self.game.get_status(self.campaign, character)) != "up":
            self.require_rule(False, f"{character.name} is {status} and cannot act.", code="cannot_act")

    def get_actor(self) -> Character:
        """Return the character named by by=, else the one whose turn it is, else the focused one.

        For a player, it is always one of their own characters.
        """
        actor = self._find_actor()
        self.permissions.has_subject, self.permissions.actor_id = True, actor.id
        return actor

    def _find_actor(self) -> Character:
        permissions = self.permissions
        if (name := self.prompter.take_argument("by")) is not None:
            return permissions.require_control(permissions.find_character(name))
        ids = filter(None, (self.campaign.fight.active_id, *self.command.focus_ids))
        candidates = [
            *map(self.campaign.get_character, ids),
            *([] if self.seat.is_gm else permissions.list_controlled()),
        ]
        if actor := next(filter(self.seat.can_control, candidates), None):
            return actor
        raise RuleError(
            "No fight is running.", "Begin one with “start”, or say who acts with by=NAME.", code="no_fight"
        )

    def pay_cost(self, character: Character, cost: Mapping[str, int], purpose: str) -> None:
        """Subtract `cost`, which maps meter keys to amounts, from the meters of `character`."""
        for meter in self.game.select_meters(self.campaign, character, cost) if any(cost.values()) else ():
            if amount := cost.get(meter.key):
                self.require_rule(
                    amount <= meter.current_value,
                    f"{purpose} costs {amount} {meter.label} and {character.name} has {meter.current_value}.",
                    code="insufficient_resource",
                )
                remaining = max(0, meter.current_value - amount)
                self.game.set_meter(self, character, meter.key, remaining)
                self.emit_event(CostPaid(character, purpose, amount, meter.label, remaining))

    def end_used_effects(self) -> None:
        """End each one-use effect that a roll has consumed, or take one of its stacks."""
        campaign = self.campaign
        for effect_id in campaign.used_effect_ids:
            effect = campaign.get_entity(EFFECTS, effect_id)
            if effect and effect.is_spent_by_rolls and (stack_count := effect.stack_count or 0) > 1:
                campaign.put_entity(EFFECTS, effect_id, replace(effect, stack_count=stack_count - 1))
            elif effect:
                campaign.put_entity(EFFECTS, effect_id, None)
                self.log.add_message(f"{effect.label} ends on ", campaign.get_character(effect.target_id), ".")
                self.emit_event(EffectExpired(effect))
        campaign.used_effect_ids.clear()

    def finish_action(self) -> None:
        if self.campaign.has_active_effects:
            self.end_used_effects()  # their expiry can fire triggers, and end dependent effects
            self.emit_and_run_triggers(ActionFinished())
        if self.campaign.used_effect_ids:
            self.end_used_effects()

    def run_handler(self) -> None:
        """Run the command's handler. Raise `RuleError` to refuse, or `InputRequired` to wait."""
        definition = self.prompter.definition
        require_command_allowed(self.seat, definition, self.command.is_forced)
        assert definition.handler
        while True:
            try:
                definition.handler(self)
                break
            except AmountsRolled:
                self._restart_command()
        self.finish_action()
        self.log.publish_amount_rolls()
        self.log.publish_forced_rules()
        self.prompter.finish_command()
        self.roller.finish_command()

    def discard_changes(self, part_count: int) -> None:
        """Roll the campaign back to its savepoint, and shorten the log to `part_count` parts."""
        self.campaign.roll_back()
        self._pending_events.clear()
        del self.log.parts[part_count:]

    def _restart_command(self) -> None:
        """Discard the changes and the log so far. The dice and their totals are kept."""
        previous, permissions = self.prompter, Permissions(Transaction(self.campaign.base), self.seat)
        action = replace(previous.action, dice=self.roller.dice)
        prompter = Prompter(permissions, CommandLog(permissions), previous.definition, action, previous.is_interactive)
        prompter.open_form_keys, prompter.rolled_amounts = previous.open_form_keys, previous.rolled_amounts
        self._bind_roller(type(self.roller)(prompter, self.roller.source))


type AnyContext = CommandContext[Any, Any, Any]
