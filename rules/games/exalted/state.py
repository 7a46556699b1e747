"""A character's stored state, and its transitions."""

from typing import Literal

import msgspec

from tableside.rules.games.exalted.health_track import HealthTrack
from tableside.rules.games.exalted.schema import DamageType
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import Stored, replace

DefenseType = Literal["dodge", "parry"]
Site = Literal["ordinary", "battlefield", "manse"]
MAX_LIMIT = 10


class Flurry(Stored, frozen=True, omit_defaults=True):
    """The attacks that a Charm has granted for this turn."""

    charm: str
    target_ids: tuple[str, ...] = ()
    """The target of each attack so far."""
    successes: int | None = None
    """The result of the first attack's roll that the later ones share."""


class TurnState(Stored, frozen=True, omit_defaults=True):
    """A combatant's actions in the current turn."""

    declared_actions: int = msgspec.field(default=0, name="declared")
    used_actions: int = msgspec.field(default=0, name="used")
    is_unsplit: bool = msgspec.field(default=False, name="unsplit")
    """Whether a Charm granted the actions, which then have no split penalty."""
    full_defense: DefenseType | None = msgspec.field(default=None, name="full")
    defense_count: int = msgspec.field(default=0, name="defences")
    """The number of rolls made in the current full defence."""
    forfeit_reason: str = msgspec.field(default="", name="forfeit")
    """Why the turn was spent before the combatant's initiative; empty if it was not."""
    shot_count: int = msgspec.field(default=0, name="shots")
    has_charged: bool = msgspec.field(default=False, name="charged")
    has_rolled_ride: bool = msgspec.field(default=False, name="rode")
    has_grappled: bool = msgspec.field(default=False, name="grappled")
    charms: tuple[str, ...] = ()
    extra_actions: int = 0
    """The actions that steps granted. They follow the declared ones, at the full pool."""
    flurry: Flurry | None = None

    @property
    def remaining_actions(self) -> int:
        return max(0, (self.declared_actions or 1) + self.extra_actions - self.used_actions)

    def compute_split_penalty(self) -> Modifier:
        """Return the dice penalty of the next action."""
        is_split = self.declared_actions > 1 and not self.is_unsplit
        is_extra_action = self.extra_actions and self.used_actions >= self.declared_actions
        penalty = self.declared_actions + self.used_actions if is_split and not is_extra_action else 0
        return Modifier("split", -penalty, "public")

    def with_granted_actions(self, count: int) -> TurnState:
        return replace(self, declared_actions=1 + count, is_unsplit=True)

    def with_turn_spent(self, full_defense: DefenseType | None = None, forfeit_reason: str = "") -> TurnState:
        return replace(
            self, declared_actions=1, used_actions=1, full_defense=full_defense, forfeit_reason=forfeit_reason
        )


class SustainedCharm(Stored, frozen=True, array_like=True, omit_defaults=True):
    """A lasting Charm, and the motes committed to it."""

    charm: str
    units: int
    personal: int
    peripheral: int
    successes: int | None = None
    """The result of the Charm's own roll."""

    def get_committed_motes(self, pool: str) -> int:
        return self.personal if pool == "personal" else self.peripheral


class Shaping(Stored, frozen=True):
    """A spell that is paid for, and not yet released."""

    spell: str
    target_ids: tuple[str, ...]
    release_turn: int
    units: int
    motes: int
    aim_tile: tuple[int, int] | None = None
    """Where an area was aimed on a map. It catches those who are inside at the release."""
    is_aimed_at_release: bool = False
    """Whether the tactics choose the targets again at the release."""


class State(Stored, frozen=True, omit_defaults=True):
    bashing: int = 0
    lethal: int = 0
    aggravated: int = 0
    overflow: int = 0
    dying_seconds: int = msgspec.field(default=0, name="fading")
    is_dead: bool = msgspec.field(default=False, name="dead")
    last_wound: tuple[int, DamageType] = (0, "lethal")
    personal: int = 0
    """The personal motes spent."""
    peripheral: int = 0
    banner: int = 0
    sustained_charms: tuple[SustainedCharm, ...] = msgspec.field(default=(), name="held")
    spent_willpower: int = msgspec.field(default=0, name="willpower")
    channeled_virtues: tuple[str, ...] = msgspec.field(default=(), name="channels")
    limit: int = 0
    """Limit, Resonance or Paradox, by the character type."""
    shaping: Shaping | None = None
    turn: TurnState = TurnState()
    wielded_weapon: str | None = msgspec.field(default=None, name="wielding")
    """None means the weapon that the sheet selects."""
    mount: str = ""
    controls_clinch: bool = msgspec.field(default=False, name="controls")
    site: Site = "ordinary"
    fatigue: int = 0
    bleeding: int = 0
    """The levels of the largest bleeding wound."""
    bleeding_seconds: int = msgspec.field(default=0, name="bled")
    """Seconds toward the next level lost."""
    is_infection_pending: bool = msgspec.field(default=False, name="exposed")
    """Whether an infection roll is due when the fight is over."""
    fever: int = 0
    """The difficulty of the recovery roll; 0 without a fever."""
    fever_seconds: int = msgspec.field(default=0, name="fevered")
    """Seconds since the last recovery roll."""
    is_fever_fatal: bool = msgspec.field(default=False, name="doomed")
    healing_progress: int = msgspec.field(default=0, name="mended")
    """Half-seconds of rest toward the next level healed."""
    mote_progress: int = msgspec.field(default=0, name="breathed")
    """Progress toward the next mote, in 1/3600 of a mote."""

    @property
    def marked_count(self) -> int:
        return self.bashing + self.lethal + self.aggravated

    def with_spent_motes(self, pool: str, motes: int) -> State:
        return replace(self, personal=motes) if pool == "personal" else replace(self, peripheral=motes)

    def with_motes_paid(self, personal: int, peripheral: int, banner: int = 0) -> State:
        return replace(
            self,
            personal=self.personal + personal,
            peripheral=self.peripheral + peripheral,
            banner=self.banner + banner,
        )

    def with_health(self, health: HealthTrack) -> State:
        return replace(
            self,
            bashing=health.bashing,
            lethal=health.lethal,
            aggravated=health.aggravated,
            overflow=health.overflow,
            dying_seconds=self.dying_seconds if health.is_dying else 0,
            bleeding=self.bleeding if health.lethal or health.aggravated else 0,
        )

    def with_bleeding(self, levels: int) -> State:
        return replace(
            self, bleeding=max(levels, self.bleeding), bleeding_seconds=self.bleeding_seconds if self.bleeding else 0
        )

    def with_death(self) -> State:
        return replace(self, is_dead=True, bleeding=0, fever=0, is_fever_fatal=False, is_infection_pending=False)

    def with_new_scene(self) -> State:
        return replace(self, banner=0, wielded_weapon=None, is_infection_pending=False, controls_clinch=False)
