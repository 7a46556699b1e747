"""The arithmetic of HP, Wounds and temporary Wounds."""

from typing import NamedTuple

from tableside.rules.engine.game_interface import CharacterStatus

MAX_WOUND_POINTS = 5


class Injury(NamedTuple):
    """The losses from one hit or command. None means that it inflicts no loss of that kind, not even 0."""

    damage: int | None = None
    wounds: int | None = None
    temporary_wounds: int | None = None


class Health(NamedTuple):
    hp: int
    real_wounds: int = 0
    temporary_wounds: int = 0
    carried_damage: int = 0
    """The remainder, 0 or 1, of the damage past 0 HP. Every 2 points of that damage are one Wound."""

    @property
    def wound_points(self) -> int:
        return MAX_WOUND_POINTS - self.real_wounds - self.temporary_wounds

    @property
    def status(self) -> CharacterStatus:
        if self.real_wounds >= MAX_WOUND_POINTS:
            return "dead"
        return "up" if self.hp and self.wound_points else "down"

    @property
    def wound_penalty(self) -> int:
        return -min(3, max(0, 4 - self.wound_points))

    def apply_injury(self, injury: Injury) -> Health:
        """With no Wound Points left, damage bypasses HP. A real Wound then replaces a temporary one."""
        damage = injury.damage or 0
        lost_hp = min(self.hp, damage) if self.wound_points else 0
        overflow_wounds, carried_damage = divmod(damage - lost_hp + self.carried_damage, 2)
        real_wounds = min(MAX_WOUND_POINTS, self.real_wounds + overflow_wounds + (injury.wounds or 0))
        temporary_wounds = min(self.temporary_wounds + (injury.temporary_wounds or 0), MAX_WOUND_POINTS - real_wounds)
        return Health(self.hp - lost_hp, real_wounds, temporary_wounds, carried_damage)

    def apply_healing(self, max_hp: int, hp: int = 0, real_wounds: int = 0, temporary_wounds: int = 0) -> Health:
        """Any healing that has an effect also clears `carried_damage`."""
        healed = Health(
            min(max_hp, self.hp + hp),
            max(0, self.real_wounds - real_wounds),
            max(0, self.temporary_wounds - temporary_wounds),
        )
        return self if healed[:3] == self[:3] else healed
