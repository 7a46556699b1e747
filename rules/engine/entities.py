"""The stored objects that make up a campaign. Each is one row of the file."""

from typing import Any, Literal

import msgspec

from tableside.rules.serialization import Origin, Stored
from tableside.rules.sheet.model import Sheet
from tableside.rules.tactical_map.model import BattleMap, Token

DiceSource = Literal["app", "table"]
Side = Literal["party", "foes"]
Role = Literal["gm", "player", "spectator"]
PageKind = Literal["note", "place", "npc", "clue", "handout"]
RequestKind = Literal["item", "money", "healing", "experience", "trait", "design", "creation", "character", "roll"]


class CampaignConfig(Stored, frozen=True):
    name: str = ""
    dice_source: DiceSource = msgspec.field(default="app", name="dice")
    """The dice for rolls that belong to no character."""
    skip_fallen: bool = False
    allows_typed_dice: bool = msgspec.field(default=True, name="typed_dice")
    """Whether players may type in their own dice."""
    requires_approval: bool = True
    """Whether the money, items, healing and experience that players give themselves wait for the GM."""


class Clock(Stored, frozen=True):
    seconds: int = 0
    scene: int = 1
    title: str = ""


class Character(Stored, frozen=True, cache_hash=True):
    id: str
    name: str
    handle: str = ""
    is_hero: bool = msgspec.field(default=False, name="hero")
    side: Side = "foes"
    is_temporary: bool = msgspec.field(default=False, name="passing")
    """Whether the character is deleted when it leaves the fight."""
    dice_source: DiceSource = msgspec.field(default="app", name="dice")
    standing_orders: frozendict[str, str] = msgspec.field(default=frozendict(), name="orders")
    """ "FORM" maps to "ask" or "auto", and "FORM.FIELD" to the answer to give."""
    is_hidden: bool = msgspec.field(default=False, name="hidden")
    is_unseen: bool = msgspec.field(default=False, name="unmet")
    """Whether the character is hidden and has never been visible, so that its number may still change."""
    alias: str = ""
    is_concealed: bool = msgspec.field(default=False, name="concealed")
    """Whether the character's numbers are secret from the players."""
    owner_id: str | None = msgspec.field(default=None, name="owner")
    """The id of the seat that controls the character."""
    visibility: Literal["default", "staged", "revealed"] = "default"
    """When the players see a character that is not `is_hidden`. "staged": once it is in a running fight. "revealed":
    now. "default": as "staged" if it `is_temporary`, otherwise now.
    """

    @property
    def is_player_character(self) -> bool:
        return self.is_hero or self.owner_id is not None

    @property
    def is_claimable(self) -> bool:
        """Whether a new player may pick the character, if it is visible."""
        return self.is_hero and self.side == "party" and not (self.owner_id or self.is_concealed or self.alias)


class Belongings(Stored, frozen=True):
    """A character's items, money and memo. Rules read only the items that are consumables."""

    items: dict[str, int] = {}
    money: int = 0
    memo: str = msgspec.field(default="", name="note")
    """Visible to the GM only."""

    def list_labels(self) -> list[str]:
        items = [f"{name} ×{count}" if count > 1 else name for name, count in sorted(self.items.items())]
        return [f"{self.money} in money", *items] if self.money else items


class EncounterMember(Stored, frozen=True):
    name: str
    sheet: Sheet
    side: Side = "foes"
    is_hidden: bool = msgspec.field(default=False, name="hidden")
    alias: str = ""
    original_id: str = ""
    """The id of the character that was stored; `effects` of other members may refer to it."""
    is_concealed: bool | None = msgspec.field(default=None, name="concealed")
    """None conceals foes only."""
    dice_source: DiceSource = msgspec.field(default="app", name="dice")
    standing_orders: frozendict[str, str] = msgspec.field(default=frozendict(), name="orders")
    initiative: int | None = None
    belongings: Belongings | None = None
    macros: dict[str, str] = {}
    state: dict[str, Any] | None = None
    """The game's state struct, as JSON data."""
    effects: tuple[Effect, ...] = ()
    """Their rounds count from the round in which the member enters the fight."""


class Encounter(Stored, frozen=True):
    name: str
    members: tuple[EncounterMember, ...]
    battle_map: BattleMap | None = None
    tokens: frozendict[str, Token] = frozendict()
    """By a member's `original_id`, or by the id of a character who stays in the campaign."""


class Seat(Stored, frozen=True):
    """A user of the campaign. `role` determines what they may read and do."""

    id: str
    role: Role
    name: str = ""

    @property
    def is_gm(self) -> bool:
        return self.role == "gm"

    def knows_numbers(self, character: Character) -> bool:
        return self.is_gm or not character.is_concealed or self.can_control(character)

    def can_control(self, character: Character) -> bool:
        return self.is_gm or (self.role == "player" and character.owner_id == self.id)

    def can_edit(self, page: JournalPage) -> bool:
        return self.is_gm or page.author_id == self.id

    def can_read(self, page: JournalPage) -> bool:
        return page.audience is None or self.id in page.audience or self.can_edit(page)

    def get_display_name(self, character: Character) -> str:
        return character.name if self.is_gm else character.alias or character.name


class TurnSlot(Stored, frozen=True, array_like=True):
    """A character's position in the turn order."""

    character_id: str
    initiative: int | None = None
    sort_key: tuple[int, ...] = ()
    """The order is sorted by this, descending. Empty until initiative is rolled."""


class Fight(Stored, frozen=True):
    order: tuple[TurnSlot, ...] = ()
    round: int = 0
    """0 while no fight is running."""
    active_id: str | None = msgspec.field(default=None, name="turn")
    started_ids: tuple[str, ...] = msgspec.field(default=(), name="started")
    """The characters whose turns have begun this round, in order. Start-of-turn rules run once, on entering this
    list.
    """
    finished_ids: tuple[str, ...] = msgspec.field(default=(), name="done")
    delayed_ids: tuple[str, ...] = msgspec.field(default=(), name="delayed")
    interrupted_ids: tuple[str, ...] = msgspec.field(default=(), name="interrupted")
    """A stack of the characters whose turns resume when the interrupting turn ends."""

    @property
    def participant_ids(self) -> list[str]:
        return [slot.character_id for slot in self.order]


class Expiration(Stored, frozen=True):
    """When an effect ends."""

    moment: Literal["start", "end", "round", "fight", "scene", "used", "removed", "time", "rest", "attack", "source"]
    """The start or end of the turn of `anchor_id`; the end of a round, the fight or the scene; the first roll that
    the effect changes; never; `seconds` on the clock; the next rest; the end of the character's next attack; or
    when the effect's source falls."""
    round: int = 0
    anchor_id: str | None = msgspec.field(default=None, name="who")
    seconds: int = 0
    is_derived: bool = False
    """Whether a formula or dice gave the length, which is then as secret as the numbers of the effect's source."""


class Effect(Stored, frozen=True):
    id: str
    target_id: str = msgspec.field(name="bearer")
    label: str
    expiration: Expiration = msgspec.field(name="until")
    modifiers: frozendict[str, int] = frozendict()
    stack_count: int | None = msgspec.field(default=None, name="stacks")
    """The remaining uses, or None if using the effect does not consume it."""
    source_id: str | None = msgspec.field(default=None, name="source")
    """The character who applied the effect, if a rule needs it."""
    origin: Origin | None = None
    is_spent_by_rolls: bool = False
    """Whether each roll that the effect changes takes one stack."""
    temporary_health: int = 0
    dice_modifiers: frozendict[str, str] = frozendict()
    """Dice notation by stat key. It is rolled with each roll that it changes."""
    triggers: tuple[str, ...] = ()
    """Triggered steps, as text: "at turn start: damage 2"."""
    variables: frozendict[str, int] = frozendict()
    """The source's traits that `triggers` use, as they were when the effect was applied."""
    accumulated: int = 0
    committed: frozendict[str, int] = frozendict()
    """Resources that the character cannot regain while the effect lasts."""
    upkeep: frozendict[str, int] = frozendict()
    upkeep_due: int | None = None
    """The clock time of the next payment, or None to pay each turn."""
    parent_id: str = ""
    """The effect that this one ends with."""
    upkeep_seconds: int = 86400
    """The interval between payments, if `upkeep_due` is set."""

    @property
    def upkeep_period(self) -> str:
        return "turn" if self.upkeep_due is None else "minute" if self.upkeep_seconds == 60 else "day"

    @property
    def is_one_use(self) -> bool:
        """Whether a roll that the effect changes consumes it, or one of its stacks."""
        return self.is_spent_by_rolls or self.expiration.moment == "used"

    @property
    def is_sustained(self) -> bool:
        """Whether the effect holds the upkeep or the commitment of one use of a power."""
        return bool(self.committed or self.upkeep)

    @property
    def is_active(self) -> bool:
        """Whether the effect responds to events."""
        has_source = bool(self.parent_id) or self.expiration.moment == "source"
        return has_source or self.is_sustained or bool(self.triggers or self.dice_modifiers)


class RuleOverride(Stored, frozen=True):
    """A house rule: the value of one setting, or one row of a table."""

    value: Any
    is_secret: bool = msgspec.field(default=False, name="secret")
    """Whether the row was imported with a secret character. Players see it only while a visible character has it."""


class Macro(Stored, frozen=True):
    name: str
    line: str
    owner_id: str | None = msgspec.field(default=None, name="owner")
    is_shared: bool = msgspec.field(default=True, name="shared")
    """Whether players may list and use a macro with no `owner`. True for all in format 1."""


class Amendment(Stored, frozen=True):
    """The corrected text of a note. Its id is the number of the note's log entry."""

    text: str


class JournalPage(Stored, frozen=True):
    id: str
    title: str
    author_id: str
    kind: PageKind = "note"
    lines: tuple[str, ...] = ()
    """Markdown. Stored strings have no line breaks."""
    audience: tuple[str, ...] | None = ()
    """The ids of the seats that read it besides its author and the GM. None is every seat."""
    share_numbers: tuple[int, ...] = ()
    """The log entries that shared it."""

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


class Request(Stored, frozen=True):
    """A player's gain that awaits the GM's approval, or a "roll" that awaits the player of `character_id`."""

    id: str
    kind: RequestKind
    seat_id: str
    """The seat that asked."""
    summary: str
    character_id: str = ""
    amount: int = 0
    detail: str = ""
    """The item's name, the kind of healing, the trait's key, or a designed row or a character file as JSON."""
    values: dict[str, str] = {}
    """The form fields of a roll, a creation or a design."""


class EntityType[T](msgspec.Struct, frozen=True):
    name: str
    type: type[T]


CONFIG = EntityType("campaign", CampaignConfig)
CLOCK = EntityType("clock", Clock)
FIGHT = EntityType("fight", Fight)
CHARACTERS = EntityType("character", Character)
SHEETS = EntityType("sheet", Sheet)
EFFECTS = EntityType("effect", Effect)
RULE_OVERRIDES = EntityType("ruling", RuleOverride)
MACROS = EntityType("macro", Macro)
BELONGINGS = EntityType("belongings", Belongings)
ENCOUNTERS = EntityType("encounter", Encounter)
SEATS = EntityType("seat", Seat)
AMENDMENTS = EntityType("amendment", Amendment)
JOURNAL_PAGES = EntityType("page", JournalPage)
REQUESTS = EntityType("request", Request)
BATTLE_MAP = EntityType("map", BattleMap)
TOKENS = EntityType("token", Token)
STATES: EntityType[Any] = EntityType("state", Stored)
"""Wounds, spent points and remaining actions. Each game has its own struct for them."""

ENTITY_TYPES: tuple[EntityType[Any], ...] = (
    CONFIG,
    CLOCK,
    FIGHT,
    CHARACTERS,
    SHEETS,
    EFFECTS,
    RULE_OVERRIDES,
    MACROS,
    BELONGINGS,
    ENCOUNTERS,
    SEATS,
    AMENDMENTS,
    JOURNAL_PAGES,
    REQUESTS,
    BATTLE_MAP,
    TOKENS,
    STATES,
)

MAX_ENTITIES_PER_COMMAND = 10_000
"""An id is the entry number multiplied by this limit, plus a counter."""

SINGLETON_ID = ""
"""The id of the entity of a type that has exactly one."""


class EntityChange(msgspec.Struct, frozen=True):
    type_name: str
    id: str
    before: Any
    after: Any
