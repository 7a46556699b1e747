"""RandomAnime's settings and the row types of its tables."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, field

from tableside.rules.content.rulebook import (
    MODIFIER_KEYS,
    OPEN_SET,
    ContentRow,
    PowerRow,
    Rulebook,
    Vocabulary,
    declare_reference,
    declare_setting,
)
from tableside.rules.serialization import Stored
from tableside.rules.sheet.builder import TemplateRow

ActionType = Literal["P", "F", "S", "I", "R", "N"]
Tier = Literal["general", "start", "1", "2", "3", "limit"]
Count = Annotated[int, Meta(ge=0, le=999)]

ModifierKey = Annotated[str, declare_reference("A stat.", MODIFIER_KEYS)]

WEAPON_REQUIREMENT_LABELS = {
    "melee": "a melee weapon",
    "parry": "a melee weapon or a shield",
    "weapon": "a weapon",
    "light": "a bow or a small weapon",
}

_PICK_VOCABULARY = Vocabulary(
    ("weapons",), list_values=lambda rulebook: [weapon.group for weapon in rulebook.weapons.values()], on_unknown="warn"
)


class Settings(Stored, frozen=True, kw_only=True):
    realm: Annotated[str, declare_setting("The Realm of a new character", vocabulary=Vocabulary(("realms",)))] = (
        "Shonen"
    )
    level_costs: Annotated[
        tuple[int, ...], declare_setting("Total cost of an attribute or skill, from level 1", min_length=1)
    ] = (1, 2, 3, 4, 5, 7, 9)
    bonus_per_mr: Annotated[int, declare_setting("Bonus points for +1 Movement Rate", ge=0)] = 3
    starting_weapons: Annotated[int, declare_setting("Weapons that are free at creation", ge=0)] = 2
    tier_skill: Annotated[
        tuple[int, int, int, int], declare_setting("Class skill needed for tiers 1, 2, 3 and the Limit")
    ] = (3, 4, 6, 7)
    sp_new_skill: Annotated[int, declare_setting("Style Points for a new skill", "text", ge=0)] = 8
    sp_skill: Annotated[int, declare_setting("Style Points to raise a skill, × its new level", ge=0)] = 2
    sp_attribute: Annotated[int, declare_setting("Style Points to raise an attribute, × its new level", ge=0)] = 4
    sp_mr: Annotated[int, declare_setting("Style Points to raise Movement Rate, × the new rate", ge=0)] = 3
    sp_point: Annotated[int, declare_setting("Style Points for +1 HP or +1 MP", ge=0)] = 1
    sp_gimmick: Annotated[int, declare_setting("Style Points for a gimmick, × its GP", ge=0)] = 2
    sp_adventure: Annotated[int, declare_setting("Style Points awarded for an adventure", ge=0)] = 5
    defense_base: Annotated[int, declare_setting("A Defense Total before any skill")] = 7
    multi_action_step: Annotated[int, declare_setting("Penalty for each Standard action past the first", ge=0)] = 2
    max_standard_actions: Annotated[int, declare_setting("Standard actions in one turn", ge=1, le=9)] = 4
    initiative_attribute: Annotated[
        str, declare_setting("The attribute added to initiative", vocabulary=Vocabulary(("attributes",)))
    ] = "Reflexes"
    unskilled_level: Annotated[int, declare_setting("What a skill not owned counts as")] = 0
    minimum_net_damage: Annotated[int, declare_setting("The least that a damaging hit deals", ge=0)] = 0
    yards_per_mr: Annotated[int, declare_setting("Yards of normal move for each point of MR", ge=1)] = 3
    mount_speed: Annotated[int, declare_setting("The multiplier of a rider's normal move", ge=1)] = 2
    rider_penalty: Annotated[int, declare_setting("Penalty to strike a rider on foot, without a pole weapon", ge=0)] = 2
    pole_reach: Annotated[int, declare_setting("Yards that a pole weapon reaches on a map", ge=1)] = 2
    spell_range: Annotated[int, declare_setting("Yards that a spell or another gimmick reaches on a map", ge=1)] = 30
    cover_penalty: Annotated[int, declare_setting("Penalty to shoot at a target behind cover on a map", ge=0)] = 2
    charge_yards: Annotated[int, declare_setting("The straight run that a charge needs on a map", ge=0)] = 5
    mr_cap: Annotated[int, declare_setting("The highest Movement Rate", ge=3)] = 7
    heavy_penalty_per_point: Annotated[
        int, declare_setting("Penalty to strike with a heavy weapon, per point of Strength under 6", ge=0)
    ] = 1
    trip_penalty: Annotated[int, declare_setting("Penalty to shove or knock down", ge=0)] = 4
    charge_damage: Annotated[int, declare_setting("Damage added by a charge")] = 2
    charge_dt: Annotated[int, declare_setting("A charger's Defense Totals until their next turn")] = -2
    set_damage: Annotated[int, declare_setting("Damage added by a weapon set against a charge")] = 4
    shield_dt: Annotated[int, declare_setting("What a shield adds to Melee DT")] = 1
    night_hours: Annotated[int, declare_setting("Hours of rest that restore HP and daily uses", ge=1)] = 8
    days_per_wound: Annotated[int, declare_setting("Days of rest that heal one Wound", ge=1)] = 7


class Realm(ContentRow, frozen=True, kw_only=True):
    attributes: int
    skills: int
    gimmicks: int
    bonus: int


class Class(ContentRow, frozen=True, kw_only=True):
    skill: Annotated[
        str, declare_reference("The skill that the class's gimmick tiers require.", Vocabulary(("skills",)))
    ]
    focus: Annotated[bool, Meta(description="Whether the class's gimmicks work only with its focus item.")] = False


class Difficulty(ContentRow, frozen=True, kw_only=True):
    total: int


class Weapon(ContentRow, frozen=True, kw_only=True):
    skill: Annotated[str, declare_reference("The skill rolled to attack with the weapon.", Vocabulary(("skills",)))] = (
        "Melee"
    )
    group: Annotated[str, declare_reference("The weapon group that a gimmick can be bought for.", OPEN_SET)] = ""
    size: int
    hands: Literal[1, 2] = 1
    damage: int
    strength: Annotated[bool, Meta(description="Whether Strength is added to the damage.")] = True
    kind: Literal["melee", "pole", "heavy", "ranged"] = "melee"
    one_handed: Annotated[
        int | None, Meta(description="The damage in one hand, if the weapon can be used in one or two.")
    ] = None
    range: Annotated[int, Meta(description="The range in yards. A melee weapon with a range can be thrown.")] = 0
    reload: bool = False


class Armor(ContentRow, frozen=True, kw_only=True):
    grade: int
    dt: int = 0
    starting: bool = False


class Gimmick(PowerRow, frozen=True, kw_only=True):
    """`action` determines when `modifiers` apply: always (P), to one attack on the owner (R), to the gimmick's
    own attack (S, F), or to the owner's next attack or the rest of the turn (I)."""

    klass: Annotated[
        str, declare_reference("The class that teaches the gimmick. Blank makes it general.", Vocabulary(("classes",)))
    ] = field(default="", name="class")
    tier: Annotated[
        Tier, Meta(description="Its tier in the class. Each tier needs the one before; general needs none.")
    ] = "general"
    gp: Annotated[Count, Meta(title="Gimmick Points", description="Its price in Gimmick Points.")]
    action: Annotated[
        ActionType,
        Meta(description="P passive, F full action, S standard action, I instant, R reaction, N at any time."),
    ] = "S"
    requires: Annotated[
        tuple[str, ...],
        declare_reference(
            "The gimmicks required in addition to the tier and skill.", Vocabulary(("gimmicks",), on_unknown="confirm")
        ),
    ] = ()
    ranks: Annotated[
        int, Meta(ge=1, le=99), Meta(description="The maximum rank. Each rank after the first costs 1 GP.")
    ] = 1
    pick: Annotated[
        Literal["", "weapon", "group"],
        Meta(description="What each copy of the gimmick is bought for: a weapon or a weapon group."),
    ] = ""
    instead: Annotated[
        frozendict[str, frozendict[ModifierKey, int]],
        declare_reference("The modifiers that replace the default ones for a weapon or group.", _PICK_VOCABULARY),
    ] = frozendict()
    most_mp: Annotated[Count, Meta(description="The maximum MP per use. The modifiers apply once per MP paid.")] = 0
    needs: Annotated[
        Literal["", "melee", "parry", "light", "weapon"],
        Meta(description="What must be in hand: a melee, parrying or light weapon, or any weapon."),
    ] = ""
    attack: Annotated[
        Literal["", "weapon", "spell", "touch"], Meta(description="The attack that using it makes, if any.")
    ] = ""
    attribute: Annotated[
        str,
        declare_reference("The attribute added to a spell's damage or to the HP healed.", Vocabulary(("attributes",))),
    ] = ""
    harmless: Annotated[bool, Meta(description="Whether its attack deals no damage.")] = False
    targets: Annotated[Count, Meta(description="The maximum number of targets. 0 is everyone in an area.")] = 1
    radius: Annotated[Count, Meta(description="The area's radius in yards, on a map. 0 is 3.")] = 0
    wounds: Annotated[Count, Meta(description="The Wounds that a hit inflicts.")] = 0
    wounds_unaware: Annotated[Count, Meta(description="The Wounds that a hit inflicts on an unaware target.")] = 0
    wounds_need_damage: Annotated[bool, Meta(description="Whether its Wounds need the hit to deal damage.")] = False
    temporary_wounds: Annotated[Count, Meta(description="The temporary Wounds that a hit inflicts.")] = 0
    extra_at_result: Annotated[
        Count, Meta(description="The minimum Result that inflicts one more temporary Wound.")
    ] = 0
    condition: Annotated[
        str,
        declare_reference("The condition applied to the target.", Vocabulary(("conditions",), values=("View Auras",))),
    ] = ""
    rounds: Annotated[Count, Meta(description="The condition's duration in rounds. 0 is the whole scene.")] = 0
    aids: Annotated[Literal["", "self", "anyone"], Meta(description="Whom it helps, if it is not an attack.")] = ""
    difficulty: Annotated[
        int, Meta(description="The difficulty of the class skill roll that heals attribute + Result.")
    ] = 0
    heals_all: Annotated[bool, Meta(description="Whether it restores all HP.")] = False
    heals_wounds: Annotated[Count, Meta(description="The Wounds that it heals.")] = 0
    clears_temporary: Annotated[bool, Meta(description="Whether it removes temporary Wounds.")] = False
    daily: Annotated[
        Literal["", "user", "target"], Meta(description="Limits it to once a day for each user, or for each target.")
    ] = ""
    consecrates: Annotated[bool, Meta(description="Whether it can consecrate a focus.")] = False
    frees: Annotated[
        tuple[str, ...], declare_reference("The conditions that the gimmick removes.", Vocabulary(("conditions",)))
    ] = ()
    hides: Annotated[bool, Meta(description="Whether the user becomes hidden.")] = False
    opens: Annotated[str, declare_reference("The skill whose rolls become open.", Vocabulary(("skills",)))] = ""
    substitute: Annotated[
        str, declare_reference("The attribute that replaces the trait in one check.", Vocabulary(("attributes",)))
    ] = ""
    least_armor: Annotated[
        bool, Meta(description="Whether the owner's Armor Grade is at least the gimmick's rank.")
    ] = False

    basic_fields = ("tier", "action", "cost")
    kind_fields = ("klass",)

    def __post_init__(self) -> None:
        if self.attack and self.action not in ("S", "F"):
            raise ValueError("A gimmick that attacks is a Standard (S) or Full (F) action")
        if not 0 <= self.mp <= (self.most_mp or self.mp):
            raise ValueError("A gimmick's MP cost is from 0 up to its most_mp")

    @property
    def mp(self) -> int:
        return self.cost.get("mp", 0)

    @property
    def has_variable_cost(self) -> bool:
        """Whether each MP paid is one unit."""
        return bool(self.attack and self.most_mp)

    @property
    def modifies_roll(self) -> bool:
        """Whether an Instant's short form changes an attack or a check."""
        wound_counts = (self.wounds, self.wounds_unaware, self.temporary_wounds, self.extra_at_result)
        return bool(self.modifiers or self.substitute or any(wound_counts))

    @property
    def mp_cost_text(self) -> str:
        if self.most_mp:
            return f"{self.mp}-{self.most_mp} MP"
        return f"{self.mp} MP" if self.mp else ""


class Rules(Rulebook, frozen=True, kw_only=True):
    settings: Settings
    realms: frozendict[str, Realm]
    attributes: frozendict[str, ContentRow]
    skills: frozendict[str, ContentRow]
    difficulties: frozendict[str, Difficulty]
    classes: frozendict[str, Class]
    gimmicks: frozendict[str, Gimmick]
    weapons: frozendict[str, Weapon]
    armor: frozendict[str, Armor]
    characters: frozendict[str, TemplateRow]
    npcs: frozendict[str, TemplateRow]

    def list_modifier_keys(self) -> Iterable[str]:
        return ("multiple_action", "exposed", "ward", "mp_regain", "trip_percent")

    def list_cost_keys(self) -> Iterable[str]:
        return ("mp", "hp")
