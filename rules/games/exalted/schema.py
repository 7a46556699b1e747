"""Exalted's settings and table schemas."""

from typing import Annotated, Literal, get_args

from msgspec import Meta, field

from tableside.rules.content.rulebook import (
    MODIFIER_KEYS,
    OPEN_SET,
    ContentRow,
    Description,
    Provisional,
    Rulebook,
    StepRow,
    Vocabulary,
    declare_reference,
    declare_setting,
)
from tableside.rules.serialization import Origin, Stored
from tableside.rules.sheet.builder import TemplateRow

DamageType = Literal["bashing", "lethal", "aggravated"]
DAMAGE_TYPES: dict[str, DamageType] = {name: name for name in get_args(DamageType)}
Count = Annotated[int, Meta(ge=0, le=99)]
Bonus = Annotated[int, Meta(ge=-99, le=99)]
Hours = Annotated[int, Meta(ge=1, le=99_999)]
HealthLevels = Annotated[str, Meta(pattern=r"^(-[0-4]( -[0-4]){0,9})?$")]
"""Health levels by their penalties: "-1 -2 -2"."""

CharmType = Literal["supplemental", "reflexive", "simple", "extra action"]
CharmDuration = Literal[
    "instant", "turn", "next action", "scene", "minute", "hour", "day", "week", "task", "special", "indefinite",
    "permanent",
]  # fmt: skip
COUNTED_DURATIONS = ("turn", "minute", "hour", "day", "week")
StyleTier = Literal["Terrestrial", "Celestial", "Sidereal"]
CharmEffect = Literal[
    "note", "dice", "successes", "damage", "soak", "initiative", "health levels", "actions", "dodge", "parry", "perfect"
]


ATTRIBUTE_GROUPS = {
    "Physical": ("Strength", "Dexterity", "Stamina"),
    "Social": ("Charisma", "Manipulation", "Appearance"),
    "Mental": ("Perception", "Intelligence", "Wits"),
}
ATTRIBUTES = tuple(name for group in ATTRIBUTE_GROUPS.values() for name in group)
Virtue = Literal["Compassion", "Conviction", "Temperance", "Valor"]
BreakLength = Literal["days", "hours", "scene", "until removed"]

_UNBUNDLED_CHARMS = (
    "Finding the Spirit's Shape",
    *[f"{circle} Circle Necromancy" for circle in ("Shadowlands", "Labyrinth", "Void")],
)
_OPTIONAL_CHARMS = Vocabulary(("charms",), _UNBUNDLED_CHARMS, on_unknown="accept")
_ATTRIBUTE_NAMES = Vocabulary(list_values=lambda _: ATTRIBUTES, on_unknown="confirm")
_CHARM_TRAITS = Vocabulary(
    ("abilities",), ("Essence", "Compassion", "Conviction", "Temperance", "Valor"), lambda _: ATTRIBUTES
)
_ABILITY_ALTERNATIVES = Vocabulary(("abilities",), extract_names=lambda text: text.split(" or "), on_unknown="confirm")


_ADDED_EFFECTS = ("dice", "successes", "damage", "soak", "bashing soak", "lethal soak", "initiative", "actions")
_EFFECT_TEXTS = {
    "dodge": "a free dodge",
    "parry": "a free parry",
    "perfect": "a perfect defence",
    "health levels": "more health levels",
}


def format_effect(effect: str, amount_text: str) -> str:
    """Return a phrase such as "+2 dice", or "" if only its step describes `effect`."""
    if effect in _ADDED_EFFECTS:
        return f"+{amount_text} {'actions at full pool' if effect == 'actions' else effect}".replace(
            "+1 dice", "+1 die"
        )
    return _EFFECT_TEXTS.get(effect, "")


def resolve_origin(row: ContentRow, default_origin: Origin) -> Origin:
    """Return the origin of a value derived from `row`: "table" if a house rule changed the row."""
    return "table" if row.origin == "table" else default_origin


class Settings(Stored, frozen=True, kw_only=True):
    power_combat: Annotated[
        bool,
        declare_setting(
            "Power Combat: least damage dice = Essence, Essence 2+ adds to dodges, no unskilled "
            "penalty for the Exalted, double stunt motes, and full parry"
        ),
    ] = False
    battlefield_infection: Annotated[
        int, declare_setting("Added to the difficulty of infection on a battlefield", ge=0, le=20)
    ] = 1
    bleed_interval: Annotated[
        int, declare_setting("Minutes for bleeding to cost a level; 0 is as many as Stamina", ge=0)
    ] = 0
    stanch_ability: Annotated[
        str,
        declare_setting(
            "Added to Stamina when the Exalted stop their own bleeding", vocabulary=Vocabulary(("abilities",))
        ),
    ] = "Endurance"
    most_actions: Annotated[int, declare_setting("The largest split of a dice pool", ge=2, le=20)] = 9
    combo_uses_all: Annotated[
        bool, declare_setting("A Combo's Simple and Supplemental Charms join each of its actions (second edition)")
    ] = True
    combo_pays_each_use: Annotated[bool, declare_setting("A Combo's Charms are paid for on each action")] = True
    charm_health_cost: Annotated[DamageType, declare_setting("The damage type of a Charm's health levels")] = "lethal"
    cap_counts_stunts: Annotated[bool, declare_setting("Stunts and specialties count against the dice cap")] = False
    own_limit_overrides_cap: Annotated[
        bool, declare_setting("A Charm's own unit limit overrides the Lunar and Sidereal dice caps")
    ] = True
    lowest_target_number: Annotated[int, declare_setting("The lowest target number from Charms", ge=2, le=7)] = 4
    foreign_charm_motes: Annotated[
        int, declare_setting("Multiplies the motes of another type's Charms, for a caste that learns them", ge=1, le=9)
    ] = 2
    form_replaces_form: Annotated[bool, declare_setting("A new Form ends the old one; off refuses it")] = True
    gear_bars_charms: Annotated[bool, declare_setting("Barred armour or weapons refuse a Charm; off warns")] = False
    fatigue_hours: Annotated[int, declare_setting("Hours of rest that clear armour fatigue", ge=0)] = 1
    shaping_turns_per_circle: Annotated[
        int, declare_setting("Further turns of shaping for each circle above the first", ge=0, le=20)
    ] = 1
    shaping_difficulty: Annotated[
        int, declare_setting("Difficulty of keeping a spell after damage, before adding the levels lost", ge=0, le=20)
    ] = 1
    lost_spell_refund: Annotated[bool, declare_setting("A spell lost to damage returns its motes")] = False
    sunrise_hour: Annotated[int, declare_setting("The hour of sunrise; sunset is 12 hours later", ge=0, le=11)] = 6
    compelling_virtue: Annotated[
        int, declare_setting("The lowest Virtue that must be rolled to act against it", ge=1, le=10)
    ] = 3
    suppression_willpower: Annotated[int, declare_setting("Willpower to suppress a Virtue", ge=0, le=10)] = 1
    suppression_limit: Annotated[int, declare_setting("Limit for suppressing the flawed Virtue", ge=0, le=10)] = 1
    limit_per_success: Annotated[
        int, declare_setting("Limit for each success when the Flaw's trigger is met", ge=0, le=10)
    ] = 1
    limit_after_break: Annotated[int, declare_setting("Limit left after a Limit Break", ge=0, le=9)] = 0
    break_willpower: Annotated[
        int, declare_setting("Willpower that a Limit Break returns, for each dot of the flawed Virtue", ge=0, le=10)
    ] = 1
    defender_wins_ties: Annotated[bool, declare_setting("A tied contest goes to the one who resists")] = True
    botch_resets_progress: Annotated[bool, declare_setting("A botch loses the successes of an extended roll")] = True
    unskilled_penalty: Annotated[int, declare_setting("Dice lost for an Ability of 0", "public", ge=0, le=20)] = 2
    motes_at_ease: Annotated[int, declare_setting("Motes an hour when at ease", "public", ge=0)] = 4
    motes_relaxing: Annotated[int, declare_setting("Motes an hour when relaxing", "public", ge=0)] = 8
    bonus_attribute: Annotated[int, declare_setting("Bonus points for an Attribute", "public", ge=0)] = 4
    bonus_virtue: Annotated[int, declare_setting("Bonus points for a Virtue", "public", ge=0)] = 3
    bonus_willpower: Annotated[int, declare_setting("Bonus points for Willpower", "public", ge=0)] = 2
    bonus_caste_attribute: Annotated[int, declare_setting("Bonus points for a caste Attribute", "public", ge=0)] = 3
    xp_attribute: Annotated[int, declare_setting("Experience for an Attribute, × its rating", "public", ge=0)] = 4
    xp_ability: Annotated[
        int, declare_setting("Experience for an Ability, × its rating; 1 less if favoured", "public", ge=1)
    ] = 2
    xp_new_ability: Annotated[int, declare_setting("Experience for a first dot", "public", ge=0)] = 3
    xp_specialty: Annotated[int, declare_setting("Experience for a specialty", "public", ge=0)] = 3
    xp_virtue: Annotated[int, declare_setting("Experience for a Virtue, × its rating", "public", ge=0)] = 3
    xp_willpower: Annotated[int, declare_setting("Experience for Willpower, × its rating", "public", ge=0)] = 2
    xp_background: Annotated[int, declare_setting("Experience for a Background dot", ge=0)] = 0


class CharacterType(ContentRow, frozen=True, kw_only=True):
    """A type of character. Pairs of prices are (other, caste or favoured)."""

    exalted: bool = False
    attributes: tuple[Count, Count, Count] = (4, 3, 3)
    favoured: Count = 0
    favoured_leads: Annotated[
        bool, Meta(description="Whether the favoured Ability is optional and caps all other Abilities.")
    ] = False
    always_favoured: Annotated[
        tuple[str, ...], declare_reference("The Abilities that must be among the favoured.", _ABILITY_ALTERNATIVES)
    ] = ()
    abilities: Count = 16
    abilities_reserved: Count = 0
    minimums: Annotated[
        frozendict[str, int],
        declare_reference("The minimum dots per Ability. A key can be “Brawl or Martial Arts”.", _ABILITY_ALTERNATIVES),
    ] = frozendict()
    backgrounds: Count = 5
    renegade_backgrounds: Annotated[Count, Meta(description="A renegade's Background dots. 0 if there are none.")] = 0
    virtues: Count = 5
    charms: Count = 0
    charms_reserved: Count = 0
    free_charms: Annotated[tuple[str, ...], declare_reference("The Charms that take no pick.", _OPTIONAL_CHARMS)] = ()
    shared_charms: Annotated[
        tuple[str, ...], declare_reference("The Charms of another type that it learns as its own.", _OPTIONAL_CHARMS)
    ] = ()
    bonus: Count = 21
    essence: Count = 1
    most_essence: Count = 1
    essence_bonus: Count = 0
    essence_xp: Count = 0
    charm_bonus: tuple[Count, Count] = (0, 0)
    charm_xp: tuple[Count, Count] = (0, 0)
    personal: Annotated[Count, Meta(description="The personal motes per dot of Essence.")] = 0
    personal_willpower: Annotated[Count, Meta(description="The personal motes per dot of Willpower.")] = 1
    personal_virtues: Annotated[Count, Meta(description="The number of highest Virtues that add to them.")] = 0
    peripheral: Count = 0
    peripheral_willpower: Annotated[Count, Meta(description="The peripheral motes per dot of Willpower.")] = 1
    virtue_motes: Annotated[Count, Meta(description="The motes per dot of a Virtue that adds to a pool.")] = 1
    peripheral_virtues: Annotated[
        Count, Meta(description="The number of highest Virtues that add to peripheral motes.")
    ] = 0
    breeding: Annotated[
        tuple[Count, ...], Meta(description="The peripheral motes added at each Breeding rating, from 0.")
    ] = ()
    cap_has_attribute: Annotated[
        bool, Meta(description="Whether Charm dice are capped at Attribute + Ability, not at Ability.")
    ] = False
    dice_cap: Annotated[
        Literal["", "Attribute", "Essence"],
        Meta(description="The trait that caps Charm dice. Blank follows “cap_has_attribute”."),
    ] = ""
    style_tier: Annotated[
        StyleTier, Meta(description="The highest tier of martial arts that needs no initiation or later teacher.")
    ] = "Terrestrial"
    sidereal_style_xp: Annotated[
        tuple[Count, Count], Meta(description="The experience for a Sidereal-tier Charm. 0 bars them.")
    ] = (0, 0)
    sidereal_style_bonus: Annotated[
        tuple[Count, Count], Meta(description="The bonus points for a Sidereal-tier Charm. 0 is a Charm's price.")
    ] = (0, 0)
    immaculate_bonus: Annotated[tuple[Count, Count], Meta(description="The bonus points for an Immaculate Charm.")] = (
        0,
        0,
    )
    immaculate_xp: Annotated[
        tuple[Count, Count], Meta(description="The experience for an Immaculate Charm. 0 is a Charm's price.")
    ] = (0, 0)
    immaculate_charms: Annotated[
        Count, Meta(description="The free Charms of one who starts with an Immaculate style.")
    ] = 0
    ox_body_trait: Annotated[
        str, declare_reference("The trait that Ox-Body belongs to, if it is not the Charm's own.", _CHARM_TRAITS)
    ] = ""
    dark: Annotated[bool, Meta(description="Whether it is a creature of darkness.")] = False
    ox_body: Annotated[
        tuple[HealthLevels, ...],
        declare_reference("The health levels of each Ox-Body option, as penalties: “-1 -2 -2”.", OPEN_SET),
    ] = ()
    limit: bool = False
    track: Annotated[
        Literal["", "Resonance", "Paradox"], Meta(description="The track that the type has instead of Limit.")
    ] = ""
    sorcery: Annotated[Count, Meta(description="The highest circle of sorcery, from 1. 0 is none.")] = 0
    necromancy: Annotated[Count, Meta(description="The highest circle of necromancy, from 1. 0 is none.")] = 0
    spell_trait: Annotated[
        Literal["Occult", "Intelligence"], Meta(description="The trait whose Charms a spell is priced as.")
    ] = "Occult"
    spell_xp: Annotated[
        tuple[Count, ...], Meta(description="The experience for a spell of each circle. Blank is a Charm's price.")
    ] = ()
    notes: Annotated[tuple[str, ...], declare_reference("The labels of further text on the sheet.", OPEN_SET)] = ()
    typed_only: Annotated[bool, Meta(description="Whether only quick NPCs and paper sheets can have the type.")] = False

    @property
    def track_label(self) -> str:
        return self.track or ("Limit" if self.limit else "")

    def is_foreign(self, charm: Charm) -> bool:
        return charm.exalt not in ("", self.name) and charm.name not in self.shared_charms

    def get_charm_trait(self, charm: Charm) -> str:
        """Return the trait that sets the minimum and the price of `charm`."""
        if self.ox_body_trait and charm.effect == "health levels" and not charm.levels:
            return self.ox_body_trait
        return self.spell_trait if charm.ability == "Occult" and charm.name in self.shared_charms else charm.ability


class Caste(ContentRow, frozen=True, kw_only=True):
    type: Annotated[str, declare_reference("The character type that the caste belongs to.", Vocabulary(("types",)))] = (
        "Solar"
    )
    abilities: Annotated[tuple[str, ...], declare_reference("The caste Abilities.", Vocabulary(("abilities",)))] = ()
    minimums: Annotated[
        frozendict[str, int],
        declare_reference("The minimum dots per Ability, besides the type's.", _ABILITY_ALTERNATIVES),
    ] = frozendict()
    foreign_charms: Annotated[bool, Meta(description="Whether it can learn the Charms of other types.")] = False
    attribute_group: Annotated[
        Literal["", "Physical", "Social", "Mental"],
        Meta(description="The caste Attributes. They and their Charms are cheaper."),
    ] = ""
    attributes: Annotated[
        tuple[Count, Count, Count] | None, Meta(description="The Attribute dots, if not those of the type.")
    ] = None
    charms: Annotated[Count, Meta(description="The Charm picks, if not those of the type.")] = 0
    spell_discount: Annotated[Count, Meta(description="The experience taken off the type's spell_xp.")] = 0
    power: Literal["", "terrify", "smite", "harden", "hide", "oath"] = ""
    motes: Count = 0
    willpower: Count = 0


class Ability(ContentRow, frozen=True, kw_only=True):
    attribute: Annotated[
        str, declare_reference("The default Attribute for rolls of this Ability.", _ATTRIBUTE_NAMES)
    ] = "Dexterity"
    ride_capped: bool = False


class Background(ContentRow, frozen=True, kw_only=True):
    types: Annotated[
        tuple[str, ...],
        declare_reference("The character types that can have it. Blank allows all.", Vocabulary(("types",))),
    ] = ()
    magical: Annotated[bool, Meta(description="Whether a mortal needs the Storyteller's permission to have it.")] = (
        False
    )


class Style(ContentRow, frozen=True, kw_only=True):
    """A martial-arts style."""

    tier: StyleTier = "Celestial"
    weapons: Annotated[
        tuple[str, ...], declare_reference("Words in the names of the weapons that count as unarmed.", OPEN_SET)
    ] = ()
    immaculate: Annotated[bool, Meta(description="Whether a Dynast pays the Immaculate prices for it.")] = False


class Charm(StepRow, frozen=True, kw_only=True):
    ability: Annotated[
        str, declare_reference("The Ability, Attribute or Virtue that the Charm belongs to.", _CHARM_TRAITS)
    ] = "Melee"
    minimum: Annotated[Count, Meta(description="The dots of its Ability that learning it needs.")] = 1
    essence: Annotated[Count, Meta(description="The permanent Essence that learning it needs.")] = 1
    requires: Annotated[tuple[str, ...], declare_reference("The prerequisite Charms.", Vocabulary(("charms",)))] = ()
    exalt: Annotated[
        str,
        declare_reference("The character type that can learn it. Blank allows all Exalted.", Vocabulary(("types",))),
    ] = ""
    type: Annotated[
        CharmType,
        Meta(description="When it is used: with an action, as the action, for extra actions, or in response."),
    ] = "supplemental"
    duration: Annotated[CharmDuration, Meta(description="How long its effect lasts.")] = "instant"
    motes: Annotated[Count, Meta(description="The motes of Essence that each use costs.")] = 0
    unit_motes: Annotated[
        Count, Meta(description="The motes per “amount” of the effect, if more than one can be bought.")
    ] = 0
    willpower: Annotated[Count, Meta(description="The Willpower that each use costs.")] = 0
    health: Annotated[Count, Meta(description="The health levels that each use costs.")] = 0
    effect: Annotated[
        CharmEffect, Meta(description="A built-in effect, of the size in Amount. Steps can do the same, and more.")
    ] = "note"
    amount: Annotated[
        int, Meta(ge=1, le=99), Meta(description="The size of Effect: dice, successes, soak or actions.")
    ] = 1
    on: Annotated[
        Literal["any", "attack", "defence"],
        Meta(description="The rolls of the Charm's Ability that gain its dice or successes."),
    ] = "any"
    levels: Annotated[
        HealthLevels,
        declare_reference("The health levels added, as penalties. Blank offers the Ox-Body options.", OPEN_SET),
    ] = ""
    repeatable: Annotated[bool, Meta(description="Whether the Charm can be bought once per dot of its Ability.")] = (
        False
    )
    repeat_trait: Annotated[
        str, declare_reference("The trait that limits repurchase, if it is not the Ability.", _CHARM_TRAITS)
    ] = ""
    options: Annotated[
        tuple[str, ...], declare_reference("What each purchase chooses among, such as the senses.", OPEN_SET)
    ] = ()
    also_needs: Annotated[frozendict[str, int], declare_reference("The minimums in other traits.", _CHARM_TRAITS)] = (
        frozendict()
    )
    duration_count: Annotated[
        str, declare_reference("The number of turns, minutes, hours, days or weeks: 3, Essence.", OPEN_SET)
    ] = ""
    unit: Annotated[str, declare_reference("What “unit_motes” buys: die, 2 damage.", OPEN_SET)] = ""
    variable: Annotated[bool, Meta(description="Whether each use asks for its motes, “motes” being the least.")] = False
    xp: Annotated[Count, Meta(description="The experience that each use costs.")] = 0
    style: Annotated[str, declare_reference("The martial-arts style.", Vocabulary(("styles",)))] = ""
    form: Annotated[bool, Meta(description="Whether it is a Form, of which only one is active.")] = False
    initiation: Annotated[bool, Meta(description="Whether it opens Celestial styles to a Dynast.")] = False
    combo: Annotated[
        Literal["", "never", "any ability", "allowed"],
        Meta(description="In a Combo: never; with any Ability; or allowed although it is not instant."),
    ] = ""
    combo_bars: Annotated[
        tuple[str, ...], declare_reference("The Charms, types and Abilities that it cannot join in a Combo.", OPEN_SET)
    ] = ()
    page: Annotated[int, Meta(ge=0, le=9999, description="The page of the book that describes it.")] = 0
    description: Description = ""
    provisional: Provisional = False

    basic_fields = ("minimum", "essence", "duration", "motes")
    kind_fields = ("ability", "type", "style")

    def find_conflict(self, rulebook: Rules) -> str:
        if self.effect == "health levels" and self.duration not in ("instant", "permanent"):
            return f"Health levels cannot last for a {self.duration}. Set duration=permanent."
        if self.duration_count and self.duration not in COUNTED_DURATIONS:
            return (
                f"The duration “{self.duration}” takes no count. Set duration to one of {', '.join(COUNTED_DURATIONS)}."
            )
        if self.variable and self.unit_motes:
            return "A variable cost has no units. Clear unit_motes, or set variable=no."
        if self.effect == "damage" and self.on == "defence":
            return "A defence deals no damage. Set on=attack, or effect=soak."
        return ""


class Circle(ContentRow, frozen=True, kw_only=True):
    art: Literal["sorcery", "necromancy"] = "sorcery"
    rank: Annotated[int, Meta(ge=1, le=9, description="1 for the lowest circle of the art.")] = 1
    willpower: Annotated[Count, Meta(description="The Willpower of each casting.")] = 1
    charm: Annotated[str, declare_reference("The Charm that its spells need.", _OPTIONAL_CHARMS)] = ""

    def is_opened_by(self, charm_name: str) -> bool:
        """Another type's version of the Charm has a suffix: "Terrestrial Circle Sorcery (Lunar)"."""
        return bool(self.charm) and charm_name.casefold().startswith(self.charm.casefold())


class Spell(StepRow, frozen=True, kw_only=True):
    circle: Annotated[str, declare_reference("The circle of the spell.", Vocabulary(("circles",)))] = "Terrestrial"
    motes: Annotated[int, Meta(ge=0, le=999)] = 0
    willpower: Annotated[Count, Meta(description="The Willpower beyond that of the circle.")] = 0
    health: Count = 0
    variable: Annotated[bool, Meta(description="Whether a casting asks for further motes.")] = False
    break_motes: Annotated[
        Count, Meta(description="For countermagic: the motes to break a spell. “motes” then raises a shield.")
    ] = 0
    until_sunrise_or_sunset: Annotated[bool, Meta(description="Whether its effects last until then.")] = False
    page: Annotated[int, Meta(ge=0, le=9999, description="Its page in the book. 0 is none.")] = 0
    description: Description = ""
    provisional: Provisional = False

    kind_fields = ("circle",)

    def format_summary(self, circle: Circle) -> str:
        motes = f"{self.motes}{f' or {self.break_motes}' if self.break_motes else '+' * self.variable}m"
        cost = f"{motes} + {circle.willpower + self.willpower} Willpower" + f" + {self.health} health" * bool(
            self.health
        )
        return f"{circle.name} spell, {cost}" + f", p. {self.page}" * bool(self.page)


class Flaw(ContentRow, frozen=True, kw_only=True):
    """A Virtue Flaw, and the Limit Break that it causes."""

    virtue: Virtue = "Valor"
    modifiers: Annotated[
        frozendict[str, int], declare_reference("The amount added to each stat during a Limit Break.", MODIFIER_KEYS)
    ] = frozendict()
    lasts: Annotated[BreakLength, Meta(description="Days and hours are as many as the Virtue.")] = "days"
    lasts_in_fight: Annotated[
        BreakLength | Literal[""], Meta(description="The length of a break that starts in a fight, if it differs.")
    ] = ""
    length_virtue: Annotated[
        Virtue | Literal[""], Meta(description="The Virtue that counts the days or hours, if not the flawed one.")
    ] = ""


class Equipment(ContentRow, frozen=True, kw_only=True):
    resources: Count = 0
    artifact: Count = 0
    attune: Count = 0


class Weapon(Equipment, frozen=True, kw_only=True):
    ability: Annotated[
        str, declare_reference("The Ability rolled to attack with the weapon.", Vocabulary(("abilities",)))
    ] = "Melee"
    speed: Bonus = 0
    accuracy: Bonus = 0
    damage: Bonus = 0
    harm: DamageType = "lethal"
    defence: Bonus = 0
    strength: Count = 0
    dexterity: Count = 0
    long: bool = False
    charge: Annotated[Count, Meta(description="The damage of a lance in a mounted charge. 0 for other weapons.")] = 0
    natural: bool = False
    range: Annotated[int, Meta(ge=0), Meta(description="The range in yards. 0 is hand to hand.")] = 0
    rate: Annotated[int, Meta(ge=1)] = 1
    bow: Annotated[
        Count, Meta(description="The maximum Strength added to damage, for a weapon that shoots arrows.")
    ] = 0


class Arrow(ContentRow, frozen=True, kw_only=True):
    damage: Bonus = 2
    harm: DamageType = "lethal"
    armor_percent: Annotated[int, Meta(ge=0, le=1000)] = 100


class Armor(Equipment, frozen=True, kw_only=True):
    lethal: Count = 0
    bashing: Count = 0
    mobility: Bonus = 0
    fatigue: Count = 0


class Cover(ContentRow, frozen=True, kw_only=True):
    """A source of attack difficulty, such as a wall, darkness or a shield."""

    melee: Count = 0
    ranged: Count = 0


class Shield(Cover, frozen=True, kw_only=True):
    mobility: Bonus = 0


class Material(ContentRow, frozen=True, kw_only=True):
    type: Annotated[
        str, declare_reference("The character type that gains the material's bonuses.", Vocabulary(("types",)))
    ] = "Solar"
    speed: Bonus = 0
    accuracy: Bonus = 0
    defence: Bonus = 0
    damage: Bonus = 0
    soak: Count = 0
    tireless: bool = False


class Mount(ContentRow, frozen=True, kw_only=True):
    control: Count = 2
    run: Annotated[Count, Meta(description="The yards of its run. With 0, the rider keeps their own.")] = 0


class BannerStage(ContentRow, frozen=True, kw_only=True):
    """A stage of the anima banner."""

    motes: int = 1
    stealth: Annotated[
        Count, Meta(description="The difficulty added to Stealth. Any above 0 defeats magical stealth.")
    ] = 0
    no_stealth: bool = False


class HealingRate(ContentRow, frozen=True, kw_only=True):
    """The hours of rest per healed level. `name` is "bashing", or the penalty of a lethal level."""

    exalted: Hours = 3
    mortal: Hours = 12


class Rules(Rulebook, frozen=True, kw_only=True):
    settings: Settings = field(default_factory=Settings)
    types: frozendict[str, CharacterType]
    castes: frozendict[str, Caste]
    abilities: frozendict[str, Ability]
    backgrounds: frozendict[str, Background]
    charms: frozendict[str, Charm]
    styles: frozendict[str, Style]
    circles: frozendict[str, Circle]
    spells: frozendict[str, Spell]
    flaws: frozendict[str, Flaw]
    weapons: frozendict[str, Weapon]
    arrows: frozendict[str, Arrow]
    armor: frozendict[str, Armor]
    shields: frozendict[str, Shield]
    materials: frozendict[str, Material]
    cover: frozendict[str, Cover]
    mounts: frozendict[str, Mount]
    banner: frozendict[str, BannerStage]
    healing: frozendict[str, HealingRate]
    characters: frozendict[str, TemplateRow]
    npcs: frozendict[str, TemplateRow]

    def get_circle(self, spell: Spell) -> Circle:
        """A circle that a house rule has struck counts as the lowest."""
        return self.circles.get(spell.circle) or Circle(name=spell.circle)
