"""Anima's settings, and the row types of its tables."""

import re
from collections.abc import Iterable
from typing import Annotated, Literal, get_args

from msgspec import Meta

from tableside.rules.content import rulebook
from tableside.rules.content.rulebook import (
    OPEN_SET,
    ContentRow,
    Rulebook,
    StepRow,
    Vocabulary,
    declare_reference,
    declare_setting,
)
from tableside.rules.games.anima.martial_schema import MartialArt, TechniqueDisadvantage, TechniqueEffect
from tableside.rules.serialization import Origin, Stored
from tableside.rules.sheet.builder import TemplateRow
from tableside.rules.text import format_list

Characteristic = Literal["STR", "DEX", "AGI", "CON", "INT", "POW", "WP", "PER"]
DamageType = Literal["Cut", "Impact", "Thrust", "Heat", "Electricity", "Cold", "Energy"]
BodyPart = Literal["body", "limb", "head", "heart"]
ArmorTypes = tuple[int, int, int, int, int, int, int]
Count = Annotated[int, Meta(ge=0, le=9999)]
PositiveInt = Annotated[int, Meta(ge=1, le=9999)]

DAMAGE_TYPES: tuple[DamageType, ...] = get_args(DamageType)
CHARACTERISTICS = {
    "STR": "Strength",
    "DEX": "Dexterity",
    "AGI": "Agility",
    "CON": "Constitution",
    "INT": "Intelligence",
    "POW": "Power",
    "WP": "Willpower",
    "PER": "Perception",
}
CHARACTERISTIC_BY_NAME = {name: key for key, label in CHARACTERISTICS.items() for name in (key, label)}
KI_POOLS = ("STR", "DEX", "AGI", "CON", "POW", "WP")
KI_POOL_KEYS = {f"ki_{pool.lower()}": pool for pool in KI_POOLS}
GENERIC_KI = "ki"
"""The cost key of Ki that any pool can pay."""
RESISTANCES = {"PhR": "CON", "DR": "CON", "VR": "CON", "MR": "POW", "PsR": "WP"}
PRIMARIES = {
    "Attack": "DEX",
    "Block": "DEX",
    "Dodge": "AGI",
    "Wear Armor": "STR",
    "Magic Projection": "DEX",
    "Summon": "POW",
    "Control": "WP",
    "Bind": "POW",
    "Banish": "POW",
    "Psychic Projection": "DEX",
}
COMBAT_ABILITIES = ("Attack", "Block", "Dodge")
PROJECTION_BY_POWER_KIND = {"spell": "Magic Projection", "psychic": "Psychic Projection"}

SHIELD_ABILITY_BY_POWER_KIND = {"spell": "Defensive Projection", "psychic": "Psychic Projection"}
SUMMONING_ABILITIES = ("Summon", "Control", "Bind", "Banish")
ADDED_EFFECT_ZEON = 10
TIER_FIELDS = ("damage", "heals", "shield", "barrier", "difficulty", "turns", "targets")
"""The numbers of a power that added effects, grades and psychic results change."""
_CASTER_TRAITS = (
    *(
        "Spell INT",
        "MA % without speech",
        "MA % without gestures",
        "Magical exhaustion",
        "Tied magic",
        "Zeon recovery %",
        "PP recovery",
        "Concentration %",
        "Passive concentration",
    ),
    *("Psychic Fatigue %", "Projection per PP", "Innate rows", "Tireless psychic", "Psychic consumption"),
    *("Single power", "Monthly penalty"),
)
"""Values that only advantages change."""

SHEET_VALUE_NAMES = (
    *("Magic Level", "Innate magic", "Zeon recovery", "Defensive Projection", "Free PP", "Innate slots", "Gnosis"),
    *PRIMARIES,
    *RESISTANCES,
    *(f"{kind} {pool}" for kind in ("Ki", "Accumulation") for pool in KI_POOLS),
    *("Life Points", "Initiative", "Presence", "Fatigue", "Size", "Regeneration", "Actions"),
    *("Zeon", "MA", "Psychic Points", "Psychic potential", "Martial Knowledge", "Fumble range"),
    *("Ki Detection", "Ki Concealment", "Total accumulation", "Hourly Ki", "Fatigue per turn", "XP per award"),
)
ATTACK_STATS = ("attack", "projection", "damage", "penetration", "critical", "aim")
_PASSIVE_STATS = (
    *SHEET_VALUE_NAMES,
    *_CASTER_TRAITS,
    *CHARACTERISTICS,
    "Secondaries",
    "Sight",
    "Weapon damage",
    "Energy armor",
    "Other weapons",
    "Starting XP",
)
_COST_STEP = re.compile(
    r"\s*(?:costs?|commit|upkeep)\s.*\s(zeon|pp|ki(?:\s+(?:str|dex|agi|con|pow|wp))?)\b", re.IGNORECASE
)


def _list_secondary_fields(rules: Rules) -> list[str]:
    return [row.field for row in rules.secondaries.values()]


_SHEET_VALUES = Vocabulary(("secondaries",), SHEET_VALUE_NAMES, on_unknown="warn")
_ADVANTAGE_STATS = Vocabulary(
    ("secondaries",), _PASSIVE_STATS, _list_secondary_fields, includes_stats=True, on_unknown="warn"
)
_COST_ITEMS = Vocabulary(
    ("secondaries",),
    (
        *PRIMARIES,
        "Recovery multiples",
        "Life multiples",
        "Ki",
        "Accumulation",
        "Martial arts",
        "Zeon",
        "MA multiples",
        "Psychic Points",
    ),
    _list_secondary_fields,
    on_unknown="warn",
)
_SCALED_VALUES = Vocabulary(values=(*RESISTANCES, "pain", "fatigue", "healing"), on_unknown="warn")


def get_combined_origin(default_origin: Origin, *rows: ContentRow) -> Origin:
    """Return the origin of a value derived from `rows`: "table" if any is overridden, else `default_origin`."""
    return "table" if any(row.origin == "table" for row in rows) else default_origin


class Settings(Stored, frozen=True, kw_only=True):
    characteristic_points: Annotated[
        int, declare_setting("Points for characteristics; the core book only rolls them", ge=24, le=88)
    ] = 65
    lowest_rolled: Annotated[int, declare_setting("A characteristic's d10 is rolled again under this", ge=1, le=9)] = 4
    highest_level: Annotated[int, declare_setting("The highest level", ge=1, le=40)] = 20
    tie_passes: Annotated[bool, declare_setting("A tie passes an ability check", "text")] = False
    untrained_knowledge: Annotated[bool, declare_setting("Untrained knowledge may be rolled")] = False
    damage_rule: Annotated[
        Literal["table", "exxet"],
        declare_setting("The first edition's damage table, or Core Exxet's absorption", "public"),
    ] = "table"
    highest_at: Annotated[int, declare_setting("The highest Armor Type", ge=0)] = 10
    second_type: Annotated[int, declare_setting("Attack with a weapon's second damage type")] = -10
    unlearned_throw: Annotated[int, declare_setting("Attack when throwing without the module")] = -60
    counter_counters: Annotated[bool, declare_setting("A counterattack can be countered")] = True
    counter_at_range: Annotated[bool, declare_setting("A missile or a power can be countered")] = False
    thrown_range: Annotated[int, declare_setting("Metres that a thrown weapon reaches on a map", ge=1)] = 20
    cover_penalty: Annotated[
        int, declare_setting("Penalty to shoot or throw at a target behind cover on a map", ge=0)
    ] = 40
    least_movement: Annotated[int, declare_setting("Movement in the heaviest armor", ge=0)] = 1
    turn_seconds: Annotated[int, declare_setting("Seconds in a turn", ge=1, le=60)] = 3
    survival_minutes: Annotated[int, declare_setting("Minutes between checks while below 0 Life Points", ge=1)] = 60
    waking_minutes: Annotated[int, declare_setting("Minutes until the unconscious wake", ge=1)] = 60
    treatments: Annotated[int, declare_setting("Times that Medicine heals, for each fight", ge=0)] = 1
    hourly_recovery: Annotated[
        int, declare_setting("Fatigue for an hour of rest, and free Psychic Points for any hour", ge=0)
    ] = 1
    actions_halve_ma: Annotated[
        bool, declare_setting("Another action or a defence halves the turn's Zeon (Core Exxet sources)", "public")
    ] = True
    penalties_lower_ma: Annotated[
        bool, declare_setting("Penalties, and being unable to gesture or speak, lower MA (Core Exxet source)", "public")
    ] = True
    zeon_return_loss: Annotated[
        int, declare_setting("Zeon lost when the accumulated rest returns (Core Exxet sources)", "public", ge=0)
    ] = 10
    pain_loses_zeon: Annotated[
        bool,
        declare_setting("Withstand Pain under the damage loses all accumulated Zeon (Core Exxet source)", "public"),
    ] = True
    innate_magic: Annotated[
        bool, declare_setting("One small spell a turn is free, by MA (Core Exxet sources)", "public")
    ] = True
    resist_again_turns: Annotated[
        int, declare_setting("Turns between Resistances to a maintained power; 0 is never (Core Exxet)", "public", ge=0)
    ] = 5
    energy_resists_blocks: Annotated[
        bool, declare_setting("Blocking a power needs a way to stop energy (Core Exxet source)", "public")
    ] = True
    unseen_powers_blind: Annotated[
        bool, declare_setting("Who cannot see a spiritual spell or psychic power defends as Blind", "public")
    ] = True
    shield_cover: Annotated[
        int, declare_setting("Defence when a supernatural shield covers another (Core Exxet sources)", "public")
    ] = -40
    buys_magic_level: Annotated[bool, declare_setting("Magic Level can be bought with DP (optional)", "public")] = False
    buys_zeon_recovery: Annotated[
        bool, declare_setting("Multiples of Zeon recovery can be bought (optional)", "public")
    ] = False
    highest_psychic_bonus: Annotated[
        int, declare_setting("The most that PP add to one power; one source also says 50", "public", ge=0, le=990)
    ] = 100
    summoning_failure_costs: Annotated[
        bool, declare_setting("Failing a summoning check by over 25 multiplies its Zeon (Core Exxet sources)", "public")
    ] = True
    summoning_backfires: Annotated[
        bool, declare_setting("Failing a summoning check by over 50 backfires (Core Exxet source)", "public")
    ] = True
    control_check_minutes: Annotated[
        int, declare_setting("Minutes between checks to keep a creature controlled; 0 is never", "public", ge=0)
    ] = 60
    ki_accumulation: Annotated[
        bool, declare_setting("In a fight, a technique's Ki must be accumulated first", "public")
    ] = True
    penalties_slow_ki: Annotated[
        bool, declare_setting("Each -20 to all actions lowers Ki accumulation by 1, as in Core Exxet", "public")
    ] = True
    exxet_damage_resistance: Annotated[
        bool,
        declare_setting(
            "With Damage Resistance, criticals are halved and surprise halves AT, as in Core Exxet", "public"
        ),
    ] = True
    adjusts_awards: Annotated[
        bool, declare_setting("Each award counts as a session, for the XP of Nephilim and of learners")
    ] = True
    npc_combat: Annotated[int, declare_setting("A quick NPC's Attack and defence, a level", ge=0)] = 25
    npc_life: Annotated[int, declare_setting("A quick NPC's Life Points, a level", ge=0)] = 15
    npc_other: Annotated[int, declare_setting("A quick NPC's Initiative and Resistances, a level", ge=0)] = 5


class Score(ContentRow, frozen=True, kw_only=True):
    """The values derived from a characteristic score. The row's name is the score."""

    modifier: int = 0
    base: Annotated[int, Meta(description="The base Life Points for this CON, and the base Zeon for this POW.")] = 70
    regeneration: int = 1
    ma: int = 5
    potential: int = 10
    accumulation: int = 1
    feet: Annotated[int, Meta(description="The feet moved per turn with this Movement.")] = 65


class Class(ContentRow, frozen=True, kw_only=True):
    archetypes: Annotated[
        tuple[str, ...], declare_reference("The archetypes, which set the DP cost of a change of class.", OPEN_SET)
    ] = ()
    limits: Annotated[
        tuple[Count, Count, Count],
        Meta(description="The maximum percentages of DP for Combat, Supernatural and Psychic."),
    ] = (50, 50, 50)
    levels_per_pp: PositiveInt = 3
    costs: Annotated[
        frozendict[str, PositiveInt],
        declare_reference("The DP cost by ability or field. Omitted ones cost as for a Freelancer.", _COST_ITEMS),
    ] = frozendict()
    bonuses: Annotated[
        frozendict[str, int], declare_reference("The amount added to each sheet value per level.", _SHEET_VALUES)
    ] = frozendict()
    talents: Annotated[Count, Meta(description="The number of different secondaries that gain +10 per level.")] = 0
    changes_freely: bool = False
    module_percent: Count = 100
    may_forgo: Annotated[
        tuple[str, ...],
        declare_reference("The bonuses that a character can exchange for those in “instead”.", _SHEET_VALUES),
    ] = ()
    instead: Annotated[
        frozendict[str, int],
        declare_reference("The bonuses per level that replace those in “may forgo”.", _SHEET_VALUES),
    ] = frozendict()


class Secondary(ContentRow, frozen=True, kw_only=True):
    field: Annotated[str, declare_reference("The field, which sets the default DP cost for each class.", OPEN_SET)] = (
        "Creative"
    )
    characteristic: Characteristic = "INT"
    knowledge: bool = False
    armor: Annotated[
        Literal["none", "reducible", "half", "whole"],
        Meta(description="How much of armor's natural penalty Wear Armor removes: all, half or none."),
    ] = "none"
    sight: bool = False


class Advantage(ContentRow, frozen=True, kw_only=True):
    """A disadvantage has a negative cost."""

    cost: Annotated[
        tuple[int, ...], Meta(min_length=1), Meta(description="The cost in Creation Points of each tier.")
    ] = (1,)
    stats: Annotated[
        tuple[str, ...], declare_reference("The sheet values or stats that the amount applies to.", _ADVANTAGE_STATS)
    ] = ()
    amounts: Annotated[tuple[int, ...], Meta(min_length=1), Meta(description="The amount applied at each tier.")] = (0,)
    pick: Literal["", "characteristic", "secondary", "field", "size", "path", "discipline", "element"] = ""
    pick_count: Annotated[int, Meta(ge=1, le=8, description="How many picks one copy has.")] = 1
    effect: Annotated[
        Literal["adds", "each level", "becomes", "cheaper", "affinity", "free levels"],
        Meta(description="“affinity” adds to a path's MA and MR, a discipline's result, or Resistances to an element."),
    ] = "adds"
    repeats: bool = False
    needs: Annotated[
        Literal["", "Mystic", "Psychic"],
        Meta(description="Mystic needs The Gift, and Psychic an advantage that opens a discipline."),
    ] = ""
    percent: Annotated[
        frozendict[str, Count],
        declare_reference("The percentage that scales a Resistance, pain, fatigue or healing.", _SCALED_VALUES),
    ] = frozendict()
    at: ArmorTypes | None = None
    condition: Annotated[
        str, declare_reference("The condition that the character always has.", Vocabulary(("conditions",)))
    ] = ""
    grants: Literal[
        "", "magic", "one discipline", "any discipline", "training", "ambidexterity", "danger sense", "see supernatural"
    ] = ""


class Weapon(ContentRow, frozen=True, kw_only=True):
    damage: Count = 40
    speed: int = 0
    one_hand: Annotated[
        int | None, Meta(description="The STR required in one hand. Blank if it cannot be used in one.")
    ] = None
    two_hands: int | None = None
    type: DamageType = "Cut"
    second_type: DamageType | None = None
    thrown: bool = False
    range: Annotated[Count, Meta(description="The range in metres of a weapon that shoots.")] = 0
    reload: Annotated[Count, Meta(description="The number of whole turns between shots.")] = 0
    own_strength: Count = 0


class Shield(ContentRow, frozen=True, kw_only=True):
    block: int = 0
    dodge: int = 0
    speed: int = 0


class Armor(ContentRow, frozen=True, kw_only=True):
    requirement: Count = 0
    penalty: Annotated[int, Meta(le=0)] = 0
    movement: Annotated[int, Meta(le=0)] = 0
    at: ArmorTypes = (0, 0, 0, 0, 0, 0, 0)
    hard: bool = False


class MagicPath(ContentRow, frozen=True, kw_only=True):
    minor: Annotated[bool, Meta(description="A minor path has free-access slots at levels 8, 18… as well.")] = False
    opposes: Annotated[
        tuple[str, ...], declare_reference("The paths that make this one cost double.", Vocabulary(("paths",)))
    ] = ()


class PowerTier(Stored, frozen=True, kw_only=True):
    """One strength of a power. A number left at 0 is the power's own."""

    damage: Count = 0
    heals: Count = 0
    shield: Count = 0
    barrier: Count = 0
    difficulty: Count = 0
    turns: Count = 0
    targets: Count = 0
    modifiers: Annotated[
        frozendict[str, int], declare_reference("Replaces the power's own, by stat.", rulebook.MODIFIER_KEYS)
    ] = frozendict()
    note: Annotated[str, declare_reference("Your own text, logged with this strength.", OPEN_SET)] = ""


class Grade(PowerTier, frozen=True, kw_only=True):
    name: Annotated[str, declare_reference("The name that selects it, such as Base.", OPEN_SET)] = ""
    zeon: Count
    intelligence: Count = 0
    upkeep: Count = 0
    radius: Annotated[Count, Meta(description="The radius of its area in metres, in place of the power's own.")] = 0


class PsychicResult(PowerTier, frozen=True, kw_only=True):
    """What a potential roll that beats `potential` does. With `fatigue`, it is a failure."""

    potential: Count
    fatigue: Count = 0


PowerGrant = Literal[
    "",
    "techniques",
    "stop energy",
    "ki detection",
    "ki concealment",
    "penalty reduction",
    "inhumanity",
    "zen",
    "survival",
    "unified ki",
]


class Power(rulebook.PowerRow, frozen=True, kw_only=True):
    """`modifiers` are permanent for a martial art or a race, apply to the power's own attack if it
    makes one, and otherwise become an effect. The keys of `cost` are those of `Rules.list_cost_keys`."""

    kind: Annotated[
        Literal["spell", "technique", "psychic", "martial art", "race", "ki ability"],
        Meta(description="What sort of power it is, which decides how it is paid for and rolled."),
    ] = "spell"
    dp: Annotated[Count, Meta(description="The DP cost to learn the power, counted against the Combat limit.")] = 0
    mk: Annotated[Count, Meta(description="The Martial Knowledge that learning it takes.")] = 0
    cp: Annotated[int, Meta(description="Its price in Creation Points.")] = 0
    discipline: Annotated[str, declare_reference("The discipline of a psychic power.", OPEN_SET)] = ""
    potential: Annotated[Count, Meta(description="The difficulty of the psychic potential roll.")] = 0
    attack: Annotated[
        Literal["", "projection", "weapon"],
        Meta(description="Whether it is an attack, which the target defends against."),
    ] = ""
    damage: Annotated[Count, Meta(description="The base damage of its attack.")] = 0
    type: Annotated[DamageType, Meta(description="The Armor Type that protects against its damage.")] = "Energy"
    resistance: Annotated[
        Literal["", "PhR", "DR", "VR", "MR", "PsR"],
        Meta(description="The Resistance that the target rolls against it."),
    ] = ""
    difficulty: Annotated[Count, Meta(description="The number that the Resistance roll must reach.")] = 80
    heals: Annotated[Count, Meta(description="The Life Points that it restores.")] = 0
    condition: Annotated[
        str, declare_reference("The condition applied to the target.", Vocabulary(("conditions",)))
    ] = ""
    turns: Annotated[Count, Meta(description="The effect's duration in turns. 0 is the whole scene.")] = 0
    on_self: Annotated[bool, Meta(description="Whether it affects its user, not a target.")] = False
    targets: Annotated[Count, Meta(description="The maximum number of targets. 0 is everyone in an area.")] = 1

    level: Annotated[
        int, Meta(description="A spell's level, to 100, or another power's, to 3. At 0 it needs none.", ge=0, le=100)
    ] = 0
    path: Annotated[
        str, declare_reference("The path of a spell. Blank with a level is free access.", Vocabulary(("paths",)))
    ] = ""
    closed_paths: Annotated[
        tuple[str, ...], declare_reference("The paths whose slots cannot take this spell.", Vocabulary(("paths",)))
    ] = ()
    action: Annotated[
        Literal["active", "passive"], Meta(description="A passive power takes no action, and works out of turn.")
    ] = "active"
    visible: Annotated[
        bool, Meta(description="Whether anyone can see this psychic projection or spiritual spell coming.")
    ] = False
    shield: Annotated[Count, Meta(description="The points of a shield, which defends with Projection.")] = 0
    barrier: Annotated[Count, Meta(description="The shield ignores damage under this, except Energy.")] = 0
    added: Annotated[
        frozendict[str, int],
        declare_reference(
            "What each further 10 Zeon adds: damage 5, shield 100, or a stat of the modifiers.",
            Vocabulary(values=TIER_FIELDS, includes_stats=True),
        ),
    ] = frozendict()
    max_factor: Annotated[
        Count, Meta(description="A spell takes at most INT times this in Zeon. At 0 it has no added effects.")
    ] = 0
    upkeep: Annotated[Count, Meta(description="The Zeon that maintains a spell each turn, or day.")] = 0
    upkeep_per: Annotated[
        Count, Meta(description="The upkeep is due for each this many Zeon cast. At 0 it is a flat amount.")
    ] = 0
    daily: Annotated[bool, Meta(description="Whether the upkeep is paid each day instead of each turn.")] = False
    grades: Annotated[
        tuple[Grade, ...], Meta(description="Core Exxet grades, each with its Zeon, lowest INT, upkeep and numbers.")
    ] = ()
    description: rulebook.Description = ""
    maintained: Annotated[bool, Meta(description="Whether an innate slot can keep this psychic power.")] = False
    results: Annotated[
        tuple[PsychicResult, ...],
        Meta(description="What a psychic power does at each difficulty, or the Fatigue of failing."),
    ] = ()

    in_advance: Annotated[bool, Meta(description="Whether a technique must be named before accumulating.")] = False
    grants: Annotated[PowerGrant, Meta(description="The capability that a Ki ability or a race gives.")] = ""
    provisional: rulebook.Provisional = False

    basic_fields = ("cost",)
    kind_fields = ("kind", "discipline")

    @property
    def sorted_results(self) -> list[PsychicResult]:
        return sorted(self.results, key=lambda result: result.potential)

    @property
    def has_shield(self) -> bool:
        return bool(self.shield) or any(each.shield for each in (*self.grades, *self.results))

    @property
    def is_passive(self) -> bool:
        return self.kind in ("martial art", "race", "ki ability")

    def list_pool_keys(self) -> list[str]:
        """Return the keys of the pools that this power is paid from. A profile needs them before any is compiled."""
        found = filter(None, map(_COST_STEP.match, self.steps))
        return [*self.cost, *(["zeon"] if self.grades else []), *("_".join(each[1].lower().split()) for each in found)]

    def _find_casting_conflict(self) -> str:
        fields_by_kind = {
            "spell": ("path", "closed_paths", "added", "max_factor", "upkeep", "upkeep_per", "daily", "grades"),
            "psychic": ("maintained", "results"),
        }
        for kind, names in fields_by_kind.items():
            if kind != self.kind and (name := next((each for each in names if getattr(self, each)), "")):
                return f"Only the kind “{kind}” reads “{name}”. Remove it, or change the kind."
        if self.added and not self.max_factor:
            return "Added effects need a limit. Set max_factor: the spell takes at most INT times that in Zeon."
        if self.grades and (self.max_factor or self.upkeep):
            return "Grades replace added effects and the spell's own upkeep. Remove max_factor and upkeep, or grades."
        if len({grade.zeon for grade in self.grades}) < len(self.grades):
            return "Two grades cost the same Zeon, which is what selects one. Give each its own cost."
        return "Results replace “potential”. Remove one of the two." if self.results and self.potential else ""

    def find_conflict(self, rulebook: Rules) -> str:
        meters = list(rulebook.list_cost_keys())
        if unknown := [key for key in self.cost if key not in meters]:
            return f"No meter “{unknown[0]}” can pay the cost. Use {format_list(meters, 'or', 10)}."
        if conflict := self._find_casting_conflict():
            return conflict
        if self.attack and self.on_self:
            return "An attack cannot target its user. Remove attack or on_self."
        for stat in () if self.is_passive else self.modifiers:
            if self.attack and not self.resistance and stat not in ATTACK_STATS:
                return (
                    f"An attack's modifiers are {format_list(ATTACK_STATS, 'and')}, not “{stat}”. "
                    "To affect the target, give the power a condition or a resistance."
                )
            if stat in rulebook.list_modifier_keys():
                return (
                    f"Only a martial art or a race can modify the sheet's “{stat}”. "
                    "Use a stat of effects, such as all, attack, defence or armor."
                )
        return ""


class Fumble(StepRow, frozen=True, kw_only=True):
    """An effect that the GM can apply to a character who fumbles."""

    disastrous: Annotated[bool, Meta(description="Whether it suits a fumble level above 100.")] = False


class Difficulty(ContentRow, frozen=True, kw_only=True):
    total: int
    supernatural: bool = False


class Location(ContentRow, frozen=True, kw_only=True):
    up_to: int = 100
    part: BodyPart = "body"


class Aim(ContentRow, frozen=True, kw_only=True):
    penalty: int = 0
    strikes: Annotated[str, declare_reference("The location that a critical hits.", OPEN_SET)] = ""
    part: BodyPart = "body"


class Regeneration(ContentRow, frozen=True, kw_only=True):
    resting: Count = 0
    active: Count = 0
    penalty: Count = 0


class Rules(Rulebook, frozen=True, kw_only=True):
    settings: Settings
    scores: frozendict[str, Score]
    classes: frozendict[str, Class]
    secondaries: frozendict[str, Secondary]
    advantages: frozendict[str, Advantage]
    weapons: frozendict[str, Weapon]
    shields: frozendict[str, Shield]
    armor: frozendict[str, Armor]
    powers: frozendict[str, Power]
    paths: frozendict[str, MagicPath]
    martial_arts: frozendict[str, MartialArt]
    technique_effects: frozendict[str, TechniqueEffect]
    technique_disadvantages: frozendict[str, TechniqueDisadvantage]
    fumbles: frozendict[str, Fumble]
    difficulties: frozendict[str, Difficulty]
    locations: frozendict[str, Location]
    aims: frozendict[str, Aim]
    regeneration: frozendict[str, Regeneration]
    characters: frozendict[str, TemplateRow]
    npcs: frozendict[str, TemplateRow]

    def get_score_row(self, value: int) -> Score:
        return self.scores.get(str(value)) or Score(name=str(value))

    def list_modifier_keys(self) -> Iterable[str]:
        return (*_PASSIVE_STATS, *self.secondaries)

    def list_cost_keys(self) -> Iterable[str]:
        return ("zeon", "pp", "fatigue", "lp", *KI_POOL_KEYS, GENERIC_KI)
