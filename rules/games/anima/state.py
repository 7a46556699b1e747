"""The stored state of a character in play, and its transitions."""

from typing import Literal, Self

import msgspec

from tableside.rules.serialization import Stored, replace

BLEEDING, UNCONSCIOUS, DYING = "Bleeding", "Unconscious", "Dying"
TIMED_CONDITIONS = frozenset({BLEEDING, UNCONSCIOUS, DYING})
"""Conditions that advance with game time and outlast fights and scenes. Each label is also a timer key."""
SURVIVAL_TIMER = "survival"
COMA = "Coma"
SHIELD_POINTS = "shield points"
"""The key in `Effect.variables` of a supernatural shield's remaining points."""
SHIELD_BARRIER = "barrier"
UNCONTROLLED, CONTROLLED, BOUND, BANISHED = "Uncontrolled", "Controlled", "Bound", "Banished"

FumbleSeverity = Literal["", "harmful", "disastrous"]


class CastingTurn(Stored, frozen=True, cache_hash=True):
    """What spells, psychic powers and summoning have spent in the current turn."""

    spent_zeon: int = 0
    bonus_zeon: int = 0
    """From Fatigue, less the last turn's overdraft."""
    spent_halvable_zeon: int = 0
    """The part of `spent_zeon` that came from the half of the gain which another action removes."""
    is_closed: bool = False
    """Whether the turn's MA is gone: to an innate spell, or because the accumulation stopped."""
    spell_action_count: int = 0
    """1 once an active spell was cast. All the spells of a turn share that action."""
    psychic_action_count: int = 0
    action_penalty: int = 0
    """The penalty of the action that the spells share."""
    shield_count: int = 0
    """Defences with a supernatural shield, which do not halve MA."""
    spent_potential: int = 0
    summoning_abilities: tuple[str, ...] = ()

    @property
    def can_accumulate(self) -> bool:
        return not (self.is_closed or self.spent_zeon)


_NO_CASTING = CastingTurn()


class ZeonAccumulation(Stored, frozen=True):
    stored: int = 0
    """The Zeon from earlier turns."""
    rate: int = 0
    """The gain of the current turn, before any halving."""
    spell_name: str = ""
    """The prepared spell, if any."""
    spell_zeon: int = 0
    waited_turn_count: int = 0


class Concentration(Stored, frozen=True):
    power_name: str
    target_id: str = ""
    start_seconds: int = 0
    action_count: int = 0
    """The actions and defences of the current turn that came before it, and so do not end it."""


class TurnState(Stored, frozen=True, cache_hash=True):
    """What a character has spent in the current turn of a fight."""

    action_count: int = msgspec.field(default=0, name="actions")
    declared_attack_count: int = msgspec.field(default=0, name="declared")
    """Attacks with the main weapon; 0 until they are declared."""
    attack_count: int = msgspec.field(default=0, name="attacks")
    has_used_second_weapon: bool = msgspec.field(default=False, name="second_weapon")
    earlier_action_count: int = msgspec.field(default=0, name="earlier_actions")
    """Actions taken before the attack action. They penalize each of its attacks."""
    defense_count: int = msgspec.field(default=0, name="defences")
    fatigue_spent: int = msgspec.field(default=0, name="fatigue")
    halt_reason: str = msgspec.field(default="", name="halted")
    """Why the remaining active actions are lost; "" if they are not."""
    has_opposed: bool = msgspec.field(default=False, name="opposed")
    """Whether an opposed action was taken. Only the first of a turn can surprise."""
    extra_action_count: int = msgspec.field(default=0, name="extra_actions")
    """Granted actions that remain. They are spent first, and carry no penalty."""
    extra_attack_count: int = msgspec.field(default=0, name="extra_attacks")
    """Attacks granted beyond those declared, whether made or not."""
    deferred_extras: tuple[int, int] = (0, 0)
    """The extra actions and attacks that were granted after the character's turn, for the next one."""

    casting: CastingTurn | None = None

    @property
    def casting_turn(self) -> CastingTurn:
        return self.casting or _NO_CASTING

    has_released_ki: bool = msgspec.field(default=False, name="released_ki")
    """Whether a technique has used this turn's accumulation."""
    used_power_names: tuple[str, ...] = msgspec.field(default=(), name="used_powers")
    """The techniques and Ki abilities used."""

    def declare_attacks(self, attack_count: int) -> Self:
        """Spend one action on all `attack_count` attacks."""
        return replace(
            self.spend_action(), earlier_action_count=self.penalized_action_count, declared_attack_count=attack_count
        )

    @property
    def penalized_action_count(self) -> int:
        """The number of earlier actions that penalize the next one."""
        return 0 if self.extra_action_count else self.action_count

    def spend_action(self) -> Self:
        if self.extra_action_count:
            return replace(self, extra_action_count=self.extra_action_count - 1)
        return replace(self, action_count=self.action_count + 1)

    def build_next_turn(self, casting: CastingTurn | None = None) -> TurnState:
        action_count, attack_count = self.deferred_extras
        return (
            TurnState(extra_action_count=action_count, extra_attack_count=attack_count, casting=casting)
            if action_count or attack_count or casting
            else NEW_TURN
        )

    def record_defense(self, halt_reason: str = "") -> Self:
        return replace(self, defense_count=self.defense_count + 1, halt_reason=halt_reason or self.halt_reason)


NEW_TURN = TurnState()


def _set_count(counts: frozendict[str, int], key: str, count: int) -> frozendict[str, int]:
    """Return `counts` with `key` set to `count`. Zeros are not stored."""
    return frozendict({name: value for name, value in (counts | {key: count}).items() if value})


class KiState(Stored, frozen=True, cache_hash=True):
    """The Ki of a character who is accumulating, by meter key."""

    accumulated: frozendict[str, int] = frozendict()
    """From earlier turns."""
    gain: frozendict[str, int] = frozendict()
    """Of this turn, before an action halves it."""
    technique: str = ""
    """The technique named in advance, if any."""


class State(Stored, frozen=True):
    lost_life_points: int = msgspec.field(default=0, name="lost")
    spent_points: frozendict[str, int] = msgspec.field(default=frozendict(), name="spent")
    """Fatigue, Zeon, Ki and Psychic Points, by meter key."""
    pain: int = 0
    injury: int = 0
    is_dead: bool = msgspec.field(default=False, name="dead")
    treatment_count: int = msgspec.field(default=0, name="treated")
    wielded_weapon: str = msgspec.field(default="", name="wielding")
    """The weapon's name; "" for the sheet's main weapon."""
    reload_rounds: frozendict[str, int] = msgspec.field(default=frozendict(), name="ready")
    """The round in which each weapon that was shot can shoot again."""
    timer_progress: frozendict[str, int] = msgspec.field(default=frozendict(), name="progress")
    """Progress toward the next recovered point, bleeding loss or survival check, by timer key."""
    turn: TurnState = NEW_TURN
    ki: KiState | None = None
    mended_life_points: int = msgspec.field(default=0, name="mended")
    """Life Points restored by Ki since the character last joined a fight."""
    style_choices: tuple[str, ...] = msgspec.field(default=(), name="style")
    """The focus of a martial art, followed by "reckless" if that is chosen."""
    accumulation: ZeonAccumulation | None = None
    concentration: Concentration | None = None
    is_casting: bool = False
    """Whether the last turn went to powers and to no weapon, so that initiative is unarmed."""

    fumble_severity: FumbleSeverity = ""
    """Set for the character of the latest fumble that offers the GM an effect, until one is applied."""

    def with_spent_points(self, pool: str, points: int) -> Self:
        return replace(self, spent_points=_set_count(self.spent_points, pool, points))

    def with_timer(self, key: str, progress: int) -> Self:
        return replace(self, timer_progress=_set_count(self.timer_progress, key, progress))

    def add_penalties(self, pain: int = 0, injury: int = 0) -> Self:
        return replace(self, pain=max(0, self.pain + pain), injury=max(0, self.injury + injury))

    def start_reload(self, weapon_name: str, ready_round: int) -> Self:
        return replace(self, reload_rounds=self.reload_rounds | {weapon_name: ready_round})

    def is_reloading(self, weapon_name: str, current_round: int) -> bool:
        return self.reload_rounds.get(weapon_name, 0) > current_round

    def leave_fight(self) -> Self:
        return replace(self, turn=NEW_TURN, is_casting=False, reload_rounds=frozendict(), ki=None)
