"""Anomaly's settings and the row types of its tables."""

from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta

from tableside.rules.content.rulebook import (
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

POOLS = {
    "blood": ("Willpower", "Constitution"),
    "endurance": ("Willpower", "Quickness"),
    "nerve": ("Willpower", "Instinct"),
    "stamina": ("Constitution", "Quickness"),
    "swiftness": ("Quickness", "Instinct"),
    "work": ("Constitution", "Instinct"),
}
VITALS, RESOURCES = tuple(POOLS)[:3], tuple(POOLS)[3:]

FeatType = Literal["attribute", "skill", "knowledge"]
License = Literal["weapons", "armor", "vehicles", "tools"]
Amount = Annotated[float, Meta(ge=0, le=1_000_000)]
Count = Annotated[int, Meta(ge=0, le=1_000_000)]

COMBAT_ROLLS = ("Fight", "Shoot", "Parry", "Dodge", "Damage", "Toughness")
_QUIRK_NAMES = Vocabulary(("traits", "perks", "flaws", "boons", "banes"))
_DELTA_KEYS = Vocabulary(
    ("attributes", "skills", "knowledges"),
    (*map(str.title, POOLS), "Profile", "Carry"),
    lambda rulebook: rulebook.pairs,
    on_unknown="warn",
)
_SPECIALIZATIONS = Vocabulary(list_values=lambda rulebook: rulebook.list_specializations(), on_unknown="warn")
_ROLLED_TRAITS = Vocabulary(
    ("attributes", "skills", "knowledges"),
    COMBAT_ROLLS,
    lambda rulebook: rulebook.list_specializations(),
    on_unknown="warn",
)
_ROLL_KINDS = Vocabulary(list_values=lambda rulebook: rulebook.list_roll_kinds(), on_unknown="warn")


class Settings(Stored, frozen=True, kw_only=True):
    rank_points: Annotated[
        tuple[Annotated[int, Meta(ge=1)], ...],
        declare_setting("Points needed in all for each rank, from rank 1", min_length=1),
    ] = (1, 3, 6, 10, 15, 21, 28, 36, 45, 55)
    starting_xp: Annotated[int, declare_setting("Experience at level 1", "text", ge=0, le=30)] = 3
    attribute_points: Annotated[int, declare_setting("Attribute points for each XP", "text", ge=0, le=30)] = 8
    skill_points: Annotated[int, declare_setting("Skill points for each XP", "text", ge=0, le=30)] = 1
    knowledge_points: Annotated[int, declare_setting("Knowledge points for each XP", "text", ge=0, le=30)] = 1
    attribute_cap: Annotated[int, declare_setting("Most points in one attribute; 0 is no cap", ge=0)] = 0
    feats_per_type: Annotated[int, declare_setting("Feats of each type at creation", "text", ge=0)] = 3
    feats_per_level: Annotated[int, declare_setting("Feats of each type for each later level", ge=0)] = 0
    attribute_boost: Annotated[int, declare_setting("Points from a feat that boosts one attribute")] = 2
    pair_boost: Annotated[int, declare_setting("Points from a feat that boosts a pair")] = 1
    credits_per_xp: Annotated[int, declare_setting("Starting credits for each XP", "text", ge=0)] = 50
    undeclared_credits: Annotated[int, declare_setting("Credits for Undeclared Purchased equipment", "text", ge=0)] = (
        150
    )
    bulk_price: Annotated[
        float, declare_setting("The dearest Undeclared Bulk item, in credits", ge=0, le=1_000_000)
    ] = 1
    profile_percent: Annotated[
        int, declare_setting("Percent added to armor's cost for each point of Profile", "text", ge=0)
    ] = 10
    best_quality: Annotated[int, declare_setting("The highest quality of a part", ge=1, le=9)] = 5
    license_credits: Annotated[int, declare_setting("A license for quality H costs this × H × (H - 1)", ge=0)] = 15
    round_seconds: Annotated[int, declare_setting("Seconds in a round", ge=1, le=3600)] = 6
    actions: Annotated[int, declare_setting("Actions in a turn", ge=1, le=9)] = 2
    attacks: Annotated[int, declare_setting("Most attacks in a turn", ge=1, le=4)] = 2
    free_defences: Annotated[int, declare_setting("Free defences between one's turns", ge=0)] = 1
    move_metres: Annotated[int, declare_setting("Metres in a Move, before Quickness", ge=0)] = 5
    penalty_dice: Annotated[int, declare_setting("Bad dice for each penalty", ge=0, le=5)] = 1
    helpless_difficulty: Annotated[int, declare_setting("Difficulty to hit the unaware or unconscious")] = 3
    rattle_margin: Annotated[int, declare_setting("A hit by this much Rattles", ge=1)] = 6
    hurt_nerve: Annotated[int, declare_setting("Nerve lost to damage", ge=0)] = 1
    bloodied_nerve: Annotated[int, declare_setting("Nerve lost to damage that reaches Blood", ge=0)] = 2
    intimidate_nerve: Annotated[int, declare_setting("Nerve lost to intimidation", ge=0)] = 2
    first_aid_difficulty: Annotated[int, declare_setting("Difficulty to stabilize the dying")] = 6
    panic_difficulty: Annotated[int, declare_setting("Difficulty of a panic roll")] = 6
    save_difficulty: Annotated[int, declare_setting("Difficulty of a save whose step gives none")] = 6
    backgrounds_lost_on: Annotated[
        int, declare_setting("In a panic, backgrounds are lost on a d10 up to this", ge=0, le=10)
    ] = 5
    breather_percent: Annotated[
        int, declare_setting("Percent of each resource that a breather returns", ge=0, le=100)
    ] = 50
    breather_nerve: Annotated[int, declare_setting("Nerve that a breather returns", ge=0)] = 1
    short_rest_minutes: Annotated[int, declare_setting("Minutes of rest that restore resources and feats", ge=1)] = 10
    night_hours: Annotated[int, declare_setting("Hours in a night's rest", ge=1, le=24)] = 8
    night_blood: Annotated[int, declare_setting("Blood regained in a night's rest", ge=0)] = 1

    def __post_init__(self) -> None:
        if list(self.rank_points) != sorted(set(self.rank_points)):
            raise ValueError("each rank must need more points than the last")


class Size(ContentRow, frozen=True, kw_only=True):
    metres: Annotated[Amount, Meta(description="The minimum height in metres.")] = 0
    modifier: Annotated[int, Meta(ge=-99, le=99)] = 0
    carry: Annotated[Count, Meta(description="The kilograms carried per point of Strength.")] = 10
    armor_cost: Amount = 1


class Attribute(ContentRow, frozen=True, kw_only=True):
    short: Annotated[str, declare_reference("The abbreviation of the attribute's name.", OPEN_SET)] = ""
    pair: Annotated[str, declare_reference("The attribute pair that it belongs to.", OPEN_SET)] = ""


class Skill(ContentRow, frozen=True, kw_only=True):
    """A skill or a knowledge."""

    category: Annotated[str, declare_reference("The category, which modifiers can name.", OPEN_SET)] = ""
    attribute: Annotated[
        str, declare_reference("The default attribute for its rolls.", Vocabulary(("attributes",)))
    ] = "Intellect"
    specializations: Annotated[
        tuple[str, ...], declare_reference("The specializations that can be bought.", OPEN_SET)
    ] = ()


class Difficulty(ContentRow, frozen=True, kw_only=True):
    total: int = 6


class Race(ContentRow, frozen=True, kw_only=True):
    size: Annotated[str, declare_reference("The average size.", Vocabulary(("sizes",)))] = "Normal"
    perks: Annotated[
        tuple[str, ...], declare_reference("The perks that every member has.", Vocabulary(("perks",)))
    ] = ()
    traits: Annotated[
        tuple[str, ...], declare_reference("The racial traits that every member has.", Vocabulary(("traits",)))
    ] = ()


class Ethnicity(ContentRow, frozen=True, kw_only=True):
    race: Annotated[str, declare_reference("The race that the ethnicity belongs to.", Vocabulary(("races",)))] = "Human"
    size: Annotated[str, declare_reference("The average size. Blank is the race's size.", Vocabulary(("sizes",)))] = ""
    adds: Annotated[tuple[str, ...], declare_reference("The traits or perks added to the race's.", _QUIRK_NAMES)] = ()
    removes: Annotated[
        tuple[str, ...], declare_reference("The traits or perks removed from the race's.", _QUIRK_NAMES)
    ] = ()


class Quirk(ContentRow, frozen=True, kw_only=True):
    """A racial trait, perk, flaw, boon or bane."""

    deltas: Annotated[
        frozendict[str, int],
        declare_reference("The points added to an attribute, pair, skill, knowledge or derived value.", _DELTA_KEYS),
    ] = frozendict()


class Ability(PowerRow, frozen=True, kw_only=True):
    deltas: Annotated[
        frozendict[str, int],
        declare_reference("The points added to each sheet value while it is on the sheet.", _DELTA_KEYS),
    ] = frozendict()
    actions: Annotated[
        int, Meta(ge=0, le=9, description="The actions that “use” takes, for a spell or a feat that has only steps.")
    ] = 1

    def __post_init__(self) -> None:
        if any(pool not in POOLS or amount < 0 for pool, amount in self.cost.items()):
            raise ValueError(f"a cost is 0 or more of {', '.join(POOLS)}")

    @property
    def cost_text(self) -> str:
        return ", ".join(f"{amount} {pool.title()}" for pool, amount in self.cost.items())


class Feat(Ability, frozen=True, kw_only=True):
    """A passive feat always applies. Any other must be activated."""

    type: Annotated[FeatType, Meta(description="Which kind of feat slot it fills.")] = "skill"
    expends: Annotated[bool, Meta(description="Whether each copy is one use per breather. Implied by “frees”.")] = False
    not_with: Annotated[Literal["", "light", "heavy"], Meta(description="The weapons that it cannot be used with.")] = (
        ""
    )
    negates: Annotated[
        tuple[str, ...], declare_reference("The penalty conditions that the feat ignores.", Vocabulary(("conditions",)))
    ] = ()
    picks_penalty: Annotated[bool, Meta(description="Whether each copy ignores one penalty, chosen on the sheet.")] = (
        False
    )
    during: Annotated[
        tuple[str, ...],
        declare_reference("The kinds of roll that it applies to, such as attack. Blank is all.", _ROLL_KINDS),
    ] = ()
    frees: Annotated[
        Literal["", "move", "draw", "stand", "cover", "aim", "focus", "cast", "intimidate", "aid", "other"],
        Meta(description="The action that it makes free."),
    ] = ""
    charges: Annotated[bool, Meta(description="Whether a Move and a melee attack together cost one action.")] = False
    gamble: Annotated[
        Literal["", "payoff", "odds"],
        Meta(description="What the gamble raises: Damage or Toughness (payoff), or the roll (odds)."),
    ] = ""
    limit: Annotated[
        str, declare_reference("The attribute whose rank caps the gamble.", Vocabulary(("attributes",)))
    ] = "Strength"
    impact: Annotated[
        Literal["", "melee hit", "any hit", "melee defence", "any defence"],
        Meta(description="The success that it must follow."),
    ] = ""
    least_damage: Annotated[Count, Meta(description="The damage that a hit must deal for it to apply.")] = 0
    inflicts: Annotated[
        str, declare_reference("The condition that the impact applies to the opponent.", Vocabulary(("conditions",)))
    ] = ""
    lasts: Annotated[Literal["turn", "fight"], Meta(description="How long what it inflicts lasts.")] = "turn"
    carry_percent: Annotated[Count, Meta(description="The percentage that it adds to Carry Capacity.")] = 0
    half_cover_is_total: Annotated[bool, Meta(description="Whether half cover counts as total cover.")] = False

    basic_fields = ("cost",)
    kind_fields = ("type",)

    @property
    def is_expendable(self) -> bool:
        return self.expends or bool(self.frees)

    @property
    def is_passive(self) -> bool:
        return not (self.cost or self.steps or self.is_expendable or self.gamble or self.impact or self.charges)

    @property
    def is_roll_feat(self) -> bool:
        """Whether the feat is selected under Feats on a roll's form, and paid for before that roll."""
        is_for_roll = self.negates or self.modifiers or (self.steps and self.during)
        return bool(is_for_roll) and not (self.gamble or self.impact or self.charges or self.frees)

    @property
    def is_standalone(self) -> bool:
        """Whether `use` runs the feat by itself, outside any roll or other action."""
        return not (self.is_passive or self.is_roll_feat or self.gamble or self.impact or self.charges or self.frees)


class Spell(Ability, frozen=True, kw_only=True):
    """Its `modifiers` apply to the target until the scene ends."""

    system: Annotated[
        Literal["Alchemy", "Arcane", "Elementalism", "Oath", "Psionics", "Pact"],
        Meta(description="The system of magic that it belongs to."),
    ] = "Arcane"
    shape: Annotated[str, declare_reference("The spell's shape. It is only displayed.", OPEN_SET)] = ""
    function: Annotated[str, declare_reference("The spell's function. It is only displayed.", OPEN_SET)] = ""
    roll: Annotated[str, declare_reference("The default trait rolled to cast the spell.", _ROLLED_TRAITS)] = ""

    basic_fields = ("cost",)
    kind_fields = ("system",)


class Item(Quirk, frozen=True, kw_only=True):
    kg: Amount = 0
    credits: Amount = 0
    carried: bool = True
    license: License = "tools"
    specialization: Annotated[
        str, declare_reference("The specialization that applies to rolls with the item.", _SPECIALIZATIONS)
    ] = ""
    tags: tuple[Literal["light", "heavy", "Complex", "Unwieldy", "Improvised"], ...] = ()
    parts: Annotated[
        tuple[str, str, str], declare_reference("The names of the three parts that can have a quality.", OPEN_SET)
    ] = ("part 1", "part 2", "part 3")


class Weapon(Item, frozen=True, kw_only=True):
    license: License = "weapons"
    damage: int = 0
    strength: Annotated[bool, Meta(description="Whether Strength is added to Damage.")] = True
    range: Annotated[Count, Meta(description="The range in metres. 0 is a melee weapon.")] = 0


class Armor(Item, frozen=True, kw_only=True):
    license: License = "armor"
    toughness: int = 0
    dodge: Annotated[int, Meta(description="The amount added to Dodge and Stealth rolls.")] = 0


class Rules(Rulebook, frozen=True, kw_only=True, dict=True):
    settings: Settings
    races: frozendict[str, Race]
    ethnicities: frozendict[str, Ethnicity]
    sizes: frozendict[str, Size]
    attributes: frozendict[str, Attribute]
    skills: frozendict[str, Skill]
    knowledges: frozendict[str, Skill]
    difficulties: frozendict[str, Difficulty]
    feats: frozendict[str, Feat]
    traits: frozendict[str, Quirk]
    perks: frozendict[str, Quirk]
    flaws: frozendict[str, Quirk]
    boons: frozendict[str, Quirk]
    banes: frozendict[str, Quirk]
    spells: frozendict[str, Spell]
    weapons: frozendict[str, Weapon]
    armor: frozendict[str, Armor]
    gear: frozendict[str, Item]
    characters: frozendict[str, TemplateRow]
    npcs: frozendict[str, TemplateRow]

    @cached_property
    def items(self) -> dict[str, Item]:
        return {**self.gear, **self.armor, **self.weapons}

    @property
    def quirk_tables(self) -> dict[str, frozendict[str, Quirk]]:
        """The quirk tables, by the prefix of their rating keys."""
        return {"trait": self.traits, "perk": self.perks, "flaw": self.flaws, "boon": self.boons, "bane": self.banes}

    @property
    def skill_tables(self) -> dict[str, frozendict[str, Skill]]:
        return {"skill": self.skills, "knowledge": self.knowledges}

    @property
    def pairs(self) -> list[str]:
        return list({row.pair: None for row in self.attributes.values() if row.pair})

    @cached_property
    def penalties(self) -> list[str]:
        """The names of the conditions that add bad dice."""
        return [
            name
            for name, row in self.conditions.items()
            if any(stat.endswith("_dice") and amount < 0 for stat, amount in row.modifiers.items())
        ]

    def list_specializations(self) -> list[str]:
        rows = (*self.skills.values(), *self.knowledges.values())
        return [name for row in rows for name in row.specializations]

    def list_roll_kinds(self) -> list[str]:
        """Return the names that select rolls, in a feat's `during` and in modifier keys."""
        rows = (*self.skills.values(), *self.knowledges.values())
        return [
            *("roll", "attack", "defence", "check", "in fight", "initiative", "panic"),
            *self.skill_tables,
            *COMBAT_ROLLS,
            *self.attributes,
            *(name for row in rows for name in (row.name, row.category) if name),
            *self.list_specializations(),
        ]

    def list_modifier_keys(self) -> Iterable[str]:
        keys = ["_".join(kind.casefold().split()) for kind in self.list_roll_kinds()]
        return (*keys, *(f"{key}_dice" for key in keys))

    def list_cost_keys(self) -> Iterable[str]:
        return POOLS
