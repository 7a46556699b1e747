"""The interface that each game implements. No shared module branches on which game it serves."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, Protocol

import msgspec

from tableside.rules.content.rulebook import Rulebook, StepRow
from tableside.rules.dice.term import Term, Verdict
from tableside.rules.engine.campaign_state import CampaignState
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext, CommandContext
from tableside.rules.engine.command_log import Event
from tableside.rules.engine.entities import SHEETS, Character, Effect, Expiration, Request, TurnSlot
from tableside.rules.engine.events import ROLL_ROLES, RollRole
from tableside.rules.engine.form import Form
from tableside.rules.engine.map_rules import MapRules
from tableside.rules.engine.prompts import AttackResolution, Continuation, Option, RollRequest
from tableside.rules.engine.tactics import Tactics
from tableside.rules.engine.transaction import Transaction
from tableside.rules.serialization import Stored, replace
from tableside.rules.sheet.builder import CharacterBuilder
from tableside.rules.sheet.model import Budget, DerivedStat, Sheet

CharacterStatus = Literal["up", "down", "dead"]
ActivityLevel = Literal["resting", "easy", "active"]

CheckFactory = Callable[[Character], RollRequest[Any] | Continuation[None]]
"""Returns one character's roll for a check whose form is complete, and pays its cost."""


class Meter(msgspec.Struct, frozen=True):
    key: str
    label: str
    current_value: int
    maximum: int
    style: Literal["bar", "pips", "boxes", "number"] = "bar"
    boxes: Sequence[tuple[str, str]] = ()
    """For the style "boxes": the caption of each box, and its mark or " "."""
    lower_limit: int = 0
    """The lowest value that `set` accepts."""
    upper_limit: int | None = None
    """The highest value that `set` accepts, if that is not `maximum`."""
    is_drawn: bool = True
    """False for a settable meter that the tags, the action economy or the card already show."""


class PowerStatus(msgspec.Struct, frozen=True):
    """A line of the card about a power that is being prepared or maintained."""

    label: str
    text: str
    current_value: int | None = None
    """What is accumulated so far, if anything is."""
    required_value: int = 0
    """What the power needs, or 0 if there is no goal."""


class TimedHazard(msgspec.Struct, frozen=True):
    """A condition that causes harm as game time passes."""

    text: str
    seconds: int
    """The time until its next effect; at least 1."""
    is_fatal: bool
    """Whether that effect can kill."""


class Wallet(msgspec.Struct, frozen=True):
    """Where a sheet keeps the money that buys its gear."""

    rating_key: str
    """The rating that holds the net amount gained in play."""
    budget_name: str

    def find_budget(self, budgets: Sequence[Budget]) -> Budget:
        return next(budget for budget in budgets if budget.name == self.budget_name)


class EventHandler(Protocol):
    """The part of a game's `PowerRules` that the engine calls. The rest belongs to a higher layer."""

    def handle_event(self, context: AnyContext, event: Event) -> None: ...

    def describe_row(self, rulebook: Any, row: StepRow) -> str: ...

    def describe_triggers(self, rulebook: Any, effect: Effect) -> list[str]: ...

    def extend_odds(self, context: AnyContext, resolution: AttackResolution[Any]) -> AttackResolution[Any]: ...


class Game[R: Rulebook, S: Stored, P](ABC):
    """R is the game's rulebook, S a character's state in play, and P the profile derived from a sheet.

    S stores what is lost or spent, with a default for each field, so that a new character needs no stored state
    and raising a maximum also raises the current value.
    """

    key: str
    rulebook_type: type[R]
    create_builder: Callable[[R], CharacterBuilder[R]]
    state_type: type[S]
    round_label = "Round"
    award_label = "Experience"
    round_seconds: int
    rerolls_initiative = False
    stats: Sequence[Option]
    """The stats that an effect can modify. The first is the default for the `effect` command."""
    effects_have_stacks = False
    """Whether an effect without a duration is consumed one stack at a time."""
    damage_kinds: Sequence[Option]
    """The first is the default."""
    heal_kinds: Sequence[Option]
    rests: Mapping[str, int]
    """Named lengths of rest, in seconds. The first is the default."""
    commands: Sequence[CommandDefinition] = ()
    demo_name: str
    demo_seed = 1
    """Seeds `demo_lines` only, so that the demo always opens the same way."""
    demo_lines: Sequence[str]
    """The command lines that set up the demo."""
    demo_map_lines: Sequence[str] = ("map new 20 12 field seed=1",)
    """Those that give it a map, on which the first attack is in range. They run before the last of `demo_lines`."""
    map_rules: MapRules[R, S, P] = MapRules()

    def __init__(
        self, build_registry: Callable[[Sequence[CommandDefinition]], Mapping[str, CommandDefinition]]
    ) -> None:
        """`build_registry` adds the core's commands, which belong to a higher layer, to the game's own."""
        self.command_registry = build_registry(self.commands)
        self.default_state = self.state_type()
        self._power_rules: EventHandler | None = None

    def __reduce__(self) -> str:
        """Pickle as a reference to the module's `GAME`, for the forecast's worker processes."""
        return "GAME"

    @property
    def power_rules(self) -> EventHandler:
        if self._power_rules is None:  # `cached_property` is slower to read, and the forecast reads this often
            self._power_rules = self.create_power_rules()
        return self._power_rules

    @abstractmethod
    def create_power_rules(self) -> EventHandler:
        """Return the game's subclass of `PowerRules`. Import it lazily: the first paint needs no power."""

    def list_roll_roles(self, stat_key: str) -> Collection[RollRole]:
        """Return the rolls before which a dice modifier to `stat_key` is rolled."""
        return ROLL_ROLES

    @abstractmethod
    def create_tactics(self) -> Tactics[R, S, P]: ...

    @abstractmethod
    def build_profile(self, rulebook: R, sheet: Sheet) -> P:
        """Return the numbers that play needs. Any `sheet` is accepted, even an unfinished or illegal one."""

    @abstractmethod
    def parse_check(self, rulebook: R, line: str) -> Term[Any] | None:
        """Return the game's check that `line` (the text after "roll") describes, or None."""

    # Data for the screens. Each method may read only that character, the effects and the turn order,
    # because a view caches the result until one of those changes.

    @abstractmethod
    def list_meters(self, campaign: CampaignState[R, S, P], character: Character) -> Sequence[Meter]:
        """Return the meters of `character`. The first is health."""

    def select_meters(
        self, campaign: CampaignState[R, S, P], character: Character, keys: Collection[str]
    ) -> Sequence[Meter]:
        """Return the meters in `keys`, in the order of `list_meters`. Override this to avoid building the others."""
        return [meter for meter in self.list_meters(campaign, character) if meter.key in keys]

    @abstractmethod
    def get_status(self, campaign: CampaignState[R, S, P], character: Character) -> CharacterStatus: ...

    def list_power_statuses(self, campaign: CampaignState[R, S, P], character: Character) -> Sequence[PowerStatus]:
        """Return what `character` accumulates, against its cost, and what it maintains. It may also read the clock."""
        return ()

    def list_tags(self, campaign: CampaignState[R, S, P], character: Character) -> Sequence[str]:
        """Return a short label for each state that is not an effect: "unconscious", "-2"."""
        return ()

    def describe_economy(self, campaign: CampaignState[R, S, P], character: Character) -> tuple[str, str]:
        """Return the remaining actions twice: as pips, and as text that includes the next action's penalty."""
        return "", ""

    def list_card_stats(self, campaign: CampaignState[R, S, P], character: Character) -> Sequence[DerivedStat]:
        """Return the current values of the stats that a fight needs."""
        return campaign.builder.list_derived_stats(campaign.get_sheet(character))

    def describe_sheet(self, rulebook: R, sheet: Sheet) -> str:
        """Return a summary for the party list: class, caste, level."""
        return ""

    # Commands that every game has

    @abstractmethod
    def run_attack(self, context: CommandContext[R, S, P]) -> None:
        """Run `attack`. Its first form starts with `select_opponents`, and ends with the modifier and the dice
        source.
        """

    @abstractmethod
    def use_power(self, context: CommandContext[R, S, P]) -> None:
        """Run `use`. Its first form has the fields "power" and "target"."""

    @abstractmethod
    def prepare_check(self, context: CommandContext[R, S, P], form: Form, character: Character, /) -> CheckFactory:
        """Add the fields of a check to `form`: "trait" first, then "difficulty" and the modifier."""

    @abstractmethod
    def apply_damage(self, context: CommandContext[R, S, P], character: Character, amount: int, kind: str) -> None:
        """Apply `amount` after armour, with its consequences."""

    @abstractmethod
    def apply_healing(self, context: CommandContext[R, S, P], character: Character, amount: int, kind: str) -> None: ...

    @abstractmethod
    def set_meter(self, context: CommandContext[R, S, P], character: Character, key: str, value: int) -> None:
        """Set the meter `key` to `value`, with no consequences and no log message."""

    def get_wallet(self, sheet: Sheet) -> Wallet | None:
        """Return None if `sheet` has no money of its own, so that `money` uses `Belongings`."""
        return None

    def grant_design(self, context: CommandContext[R, S, P], character: Character, request: Request) -> None:
        """Apply an approved request of the kind "design". Only a game that submits one implements this."""
        raise NotImplementedError

    def get_default_award(self, rulebook: R) -> int | None:
        """Return the amount that `award` gives when none is typed."""
        return None

    def award_experience(self, context: CommandContext[R, S, P], character: Character, amount: int) -> None:
        sheet = context.campaign.get_sheet(character)
        context.campaign.put_entity(
            SHEETS, character.id, replace(sheet, earned_experience=max(0, sheet.earned_experience + amount))
        )
        context.log.add_message(character, f" gains {amount} {self.award_label}.")

    def effect_accumulates(self, modifiers: Mapping[str, int]) -> bool:
        """Return whether a repeated effect with `modifiers` is added again instead of renewed."""
        return False

    def get_condition_duration(
        self, campaign: CampaignState[R, S, P], character: Character, label: str
    ) -> Expiration | None:
        """Return the rules' duration for the condition `label` on `character`, or None if they give none.

        It is the default duration when the GM applies the condition.
        """
        return None

    def apply_state_condition(self, context: CommandContext[R, S, P], character: Character, label: str) -> bool:
        """Apply `label` if it names a condition that the game stores in its state, and return whether it does."""
        return False

    def on_effect_applied(self, context: CommandContext[R, S, P], character: Character, effect: Effect) -> None:
        """Called after a rule or the GM applies or renews `effect`."""

    def record_gm_hint(self, campaign: Transaction[R, S, P], character: Character, verdict: Verdict) -> None:
        """Called after a logged roll whose `verdict` has a `gm_hint`, so that the hinted command can default to it."""

    # Turn order

    @abstractmethod
    def roll_initiative(self, context: CommandContext[R, S, P], characters: Sequence[Character]) -> Sequence[TurnSlot]:
        """Roll for all `characters` together, with `context.roller.roll_all`."""

    @abstractmethod
    def create_slot(self, campaign: CampaignState[R, S, P], character: Character, initiative: int) -> TurnSlot:
        """Return the slot for an `initiative` that was typed in."""

    def has_actions(self, campaign: CampaignState[R, S, P], character: Character) -> bool:
        return True

    def takes_turn(self, campaign: CampaignState[R, S, P], character: Character) -> bool:
        return self.get_status(campaign, character) != "dead"

    def get_round_seconds(self, rulebook: R) -> int:
        """Override this if the length of a round is a setting."""
        return self.round_seconds

    def on_fight_joined(self, context: CommandContext[R, S, P], character: Character) -> None:
        """Called when the fight starts, or when `character` joins later."""

    def on_round_start(self, context: CommandContext[R, S, P]) -> None:
        """Called after initiative, before the round's first turn."""

    def on_turn_start(self, context: CommandContext[R, S, P], character: Character) -> None:
        """Called once a round, even if the turn is delayed or moved."""

    def on_turn_end(self, context: CommandContext[R, S, P], character: Character) -> None: ...

    def on_round_end(self, context: CommandContext[R, S, P]) -> None: ...

    def on_fight_left(self, context: CommandContext[R, S, P], character: Character) -> None:
        """Called when the fight ends, or when `character` is removed from it."""

    def outlasts_fight(self, campaign: CampaignState[R, S, P], character: Character) -> bool:
        """Return whether a temporary `character` who ends the fight on the party's side stays in the campaign."""
        return self.get_status(campaign, character) != "dead"

    # Time

    fight_ends_scene = True

    def get_rest_lengths(self, rulebook: R) -> Mapping[str, int]:
        """Override this if the length of a rest is a setting."""
        return self.rests

    def on_scene_end(self, context: CommandContext[R, S, P], character: Character) -> None: ...

    def get_next_hazard(self, campaign: CampaignState[R, S, P], character: Character) -> TimedHazard | None:
        """Return the next bleeding, fever or death check that game time brings to `character`."""
        return None

    @abstractmethod
    def pass_time(
        self, context: CommandContext[R, S, P], character: Character, seconds: int, activity: ActivityLevel
    ) -> None:
        """Apply healing, recovery and hazards. A long rest is split so that no call passes any character's next
        hazard.
        """


AnyGame = Game[Any, Any, Any]
