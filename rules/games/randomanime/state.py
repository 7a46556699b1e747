"""A character's stored state in play, and its transitions."""

from typing import Self

import msgspec

from tableside.rules.games.randomanime.health import Health
from tableside.rules.serialization import Stored, replace


class State(Stored, frozen=True):
    lost_hp: int = 0
    real_wounds: int = msgspec.field(default=0, name="real")
    temporary_wounds: int = msgspec.field(default=0, name="temp")
    carried_damage: int = msgspec.field(default=0, name="carry")
    spent_mp: int = 0
    declared_actions: int = msgspec.field(default=0, name="declared")
    """This turn's number of Standard actions; 0 until it is declared."""
    used_actions: int = msgspec.field(default=0, name="used")
    has_used_full_action: bool = msgspec.field(default=False, name="full")
    has_charged: bool = msgspec.field(default=False, name="charged")
    used_instants: tuple[str, ...] = msgspec.field(default=(), name="instants")
    """The Instants used this turn."""
    primed_instants: tuple[str, ...] = msgspec.field(default=(), name="primed")
    """The Instants that are paid for and apply to the next attack or check."""
    primed_units: int = 1
    """The units bought for the primed Instants' steps."""
    extra_actions: int = 0
    """Actions without a penalty, which follow the declared ones. They are lost at the end of the turn."""
    wielded_weapon: str | None = msgspec.field(default=None, name="wielding")
    """None means the sheet's main weapon, and "" means no weapon."""
    is_shield_stowed: bool = msgspec.field(default=False, name="shield_stowed")
    unloaded_weapons: tuple[str, ...] = msgspec.field(default=(), name="unloaded")
    brace_penalty: int = msgspec.field(default=0, name="set_penalty")
    """The multiple action penalty of the turn in which the weapon was set against a charge."""
    disabled_gimmicks: tuple[str, ...] = msgspec.field(default=(), name="switched_off")
    used_daily_gimmicks: tuple[str, ...] = msgspec.field(default=(), name="daily")
    rested_seconds: int = msgspec.field(default=0, name="rested")
    """The rest accumulated toward healing the next Wound."""

    @property
    def remaining_actions(self) -> int:
        """The number of unused Standard actions; 1 if none are declared yet."""
        return 0 if self.has_used_full_action else max(0, (self.declared_actions or 1) - self.used_actions)

    @property
    def has_actions(self) -> bool:
        return bool(self.remaining_actions or self.extra_actions)

    def spend_standard_action(self, action_count: int) -> Self:
        """The turn's first action also declares `action_count`."""
        return replace(self, declared_actions=self.declared_actions or action_count, used_actions=self.used_actions + 1)

    def reset_turn(self, extra_actions: int = 0) -> Self:
        return replace(
            self,
            declared_actions=0,
            used_actions=0,
            has_used_full_action=False,
            has_charged=False,
            used_instants=(),
            primed_instants=(),
            extra_actions=extra_actions,
        )

    def reset_scene(self) -> Self:
        """Between scenes, dropped items are picked up and weapons are reloaded."""
        return replace(self, wielded_weapon=None, is_shield_stowed=False, unloaded_weapons=(), primed_instants=())

    def with_health(self, health: Health, max_hp: int) -> Self:
        return replace(
            self,
            lost_hp=max_hp - health.hp,
            real_wounds=health.real_wounds,
            temporary_wounds=health.temporary_wounds,
            carried_damage=health.carried_damage,
        )

    def unload_weapon(self, name: str) -> Self:
        return replace(self, unloaded_weapons=tuple(dict.fromkeys((*self.unloaded_weapons, name))))

    def reload_weapon(self, name: str) -> Self:
        return replace(self, unloaded_weapons=tuple(each for each in self.unloaded_weapons if each != name))

    def toggle_gimmick(self, name: str) -> Self:
        return replace(self, disabled_gimmicks=tuple(sorted(set(self.disabled_gimmicks) ^ {name})))

    def use_daily_gimmick(self, name: str) -> Self:
        return replace(self, used_daily_gimmicks=(*self.used_daily_gimmicks, name))
