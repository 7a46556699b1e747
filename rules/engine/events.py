"""Events that every game emits. A game subclasses one to give it its own log text."""

from typing import ClassVar, Literal

from tableside.rules.engine.command_log import CommandLog, Event, redact_text
from tableside.rules.engine.entities import Character, Effect


class PowerUsed(Event, frozen=True):
    character: Character
    power_name: str


class CostPaid(Event, frozen=True):
    character: Character
    purpose: str
    amount: int
    meter_label: str
    remaining: int

    def write_to(self, log: CommandLog) -> None:
        numbers = redact_text(self.character, f" ({self.amount} {self.meter_label}, {self.remaining} left)")
        log.add_detail(self.character, f" uses {self.purpose}", numbers, ".")


type RollRole = Literal["attack", "defense", "check", "initiative"]
ROLL_ROLES: tuple[RollRole, ...] = ("attack", "defense", "check", "initiative")


class TriggerEvent(Event, frozen=True):
    """An event that effects can respond to, at the next `CommandContext.run_triggers`."""

    fires_triggers: ClassVar[bool] = True


class TurnStarted(TriggerEvent, frozen=True):
    character: Character


class TurnEnded(TriggerEvent, frozen=True):
    character: Character


class RollStarting(TriggerEvent, frozen=True):
    """Emitted before the modifiers of a roll are summed."""

    character: Character
    role: RollRole


class AttackDeclared(TriggerEvent, frozen=True):
    attacker: Character
    target: Character


class AttackFinished(TriggerEvent, frozen=True):
    attacker: Character
    target: Character
    is_hit: bool


class EffectExpired(TriggerEvent, frozen=True):
    """An effect has ended by itself, without anyone removing it."""

    effect: Effect


class TimePassed(TriggerEvent, frozen=True):
    pass


class ActionFinished(TriggerEvent, frozen=True):
    pass


class DamageApplied(TriggerEvent, frozen=True):
    character: Character
    amount: int
    """In the game's unit of health."""
