"""Late Legends' settings, and the row types of its tables."""

from collections.abc import Iterable
from typing import Annotated, Literal

from msgspec import Meta, field

from tableside.rules.content.rulebook import (
    COST_KEYS,
    MODIFIER_KEYS,
    ContentRow,
    PowerRow,
    Rulebook,
    Vocabulary,
    declare_reference,
    declare_setting,
)
from tableside.rules.games.late_legends import stat_keys
from tableside.rules.serialization import Stored
from tableside.rules.sheet.builder import TemplateRow
from tableside.rules.text import format_list
lazy from tableside.rules.games.late_legends.step_grammar import extract_conditions

CoreStat = Literal["STR", "INT", "END", "AGI", "SEN", "LUC"]
Rarity = Literal["Common", "Rare", "Epic", "Ultimate"]
Aim = Literal["auto", "enemy", "ally", "self"]
Count = Annotated[int, Meta(ge=0, le=999)]

RARITIES: tuple[Rarity, ...] = ("Common", "Rare", "Epic", "Ultimate")
RESOURCES = {"actions": "action", "specials": "special", "abilities": "ability roll", "reactions": "reaction"}
MAX_REACTIONS = 99

# The lambda defers the import of the grammar until a step is validated.
_STEP_CONDITIONS = Vocabulary(
    ("conditions",), extract_names=lambda text: extract_conditions(text), on_unknown="warn", syntax="steps"
)
_QUICK_RATINGS = Vocabulary(
    values=(*stat_keys.CORE_STATS, *stat_keys.BATTLE_STATS, "d20"),
    list_values=lambda rulebook: [key for row in rulebook.npcs.values() for key in row.ratings],
    on_unknown="warn",
)


class Settings(Stored, frozen=True, kw_only=True):
    turn_mode: Annotated[Literal["grouped", "narrated"], declare_setting("How the sides take turns", "public")] = (
        "grouped"
    )
    legends_first: Annotated[bool, declare_setting("In grouped turns, the legends go first")] = True
    party_turns: Annotated[
        int, declare_setting("In narrated turns, the party's turns a round; 0 is one each", ge=0, le=99)
    ] = 0
    actions: Annotated[int, declare_setting("A legend's actions a turn", "public", ge=0, le=9)] = 2
    reactions: Annotated[int, declare_setting("A legend's reactions a turn", "public", ge=0, le=9)] = 2
    specials: Annotated[int, declare_setting("Specials a round", ge=0, le=9)] = 1
    ability_rolls: Annotated[int, declare_setting("Ability rolls a round", ge=0, le=9)] = 1
    reaction_cap: Annotated[
        int, declare_setting("The most reactions that can be saved up; 0 is no cap", ge=0, le=MAX_REACTIONS)
    ] = 0
    automatic_defence: Annotated[
        Literal["one roll", "until one succeeds", "none"],
        declare_setting("The defence rolls that are bought by default"),
    ] = "one roll"
    true_bonus_on_perfect: Annotated[bool, declare_setting("Bonus true damage is added to a perfect roll's 10")] = False
    least_damage: Annotated[int, declare_setting("The least damage of a hit, after armor", ge=0)] = 0
    weakness_percent: Annotated[int, declare_setting("Damage taken with a weakness, in %", ge=0)] = 150
    resistance_percent: Annotated[int, declare_setting("Damage taken with a resistance, in %", ge=0)] = 50
    skill_range: Annotated[int, declare_setting("Metres that a skill reaches, unless it attacks", ge=0)] = 6
    rare_points: Annotated[int, declare_setting("Points in a class before a Rare", "public", ge=0)] = 1
    epic_points: Annotated[int, declare_setting("Points in a class before an Epic", "public", ge=0)] = 3
    ultimate_points: Annotated[int, declare_setting("Points in a class before its Ultimate", ge=0)] = 5
    perk_skills: Annotated[int, declare_setting("Skills that unlock a class's perk", "public", ge=1)] = 4
    most_classes: Annotated[int, declare_setting("Classes that skills may come from", "public", ge=1)] = 3
    most_artifacts: Annotated[int, declare_setting("Artifacts that a legend may bear", "public", ge=0)] = 3
    ability_cap: Annotated[int, declare_setting("The cap on one ability; 0 is no cap", ge=0)] = 0
    death_at: Annotated[int, declare_setting("The health at which the narrator rules on death", "public", le=0)] = -30
    short_rest_percent: Annotated[int, declare_setting("Max health that a short rest restores, in %", ge=0, le=100)] = (
        50
    )

    def get_required_points(self, rarity: Rarity) -> int:
        return (0, self.rare_points, self.epic_points, self.ultimate_points)[RARITIES.index(rarity)]


class Level(ContentRow, frozen=True, kw_only=True):
    """`name` is the level number. The other fields are cumulative totals."""

    core: Count = 0
    cap: Count = 0
    abilities: Count = 0
    skills: Count = 0


class Ability(ContentRow, frozen=True, kw_only=True):
    stat: CoreStat = "STR"


class Difficulty(ContentRow, frozen=True, kw_only=True):
    total: int = 11


class ModifierRow(ContentRow, frozen=True, kw_only=True):
    modifiers: Annotated[frozendict[str, int], declare_reference("The amount added to each stat.", MODIFIER_KEYS)] = (
        frozendict()
    )

    def __post_init__(self) -> None:
        stat_keys.require_known_stats(self.modifiers)


class CharacterClass(ModifierRow, frozen=True, kw_only=True):
    """`modifiers` are the passive bonus for owning any skill of the class."""

    save: CoreStat = "STR"
    weapon: Literal["any", "physical", "magical"] = "any"


class Gear(ModifierRow, frozen=True, kw_only=True):
    kind: Literal["big", "small", "offhand", "armor"] = "small"
    type: Annotated[
        Literal["physical", "magical"], Meta(description="The damage type of a weapon (a big or small item).")
    ] = "physical"
    range: Annotated[int, Meta(ge=1)] = 1
    power: int = 0


class Power(PowerRow, frozen=True, kw_only=True):
    """A skill or an artifact. `modifiers` apply for as long as it is owned."""

    cost: Annotated[
        frozendict[str, Count], declare_reference("The amount of each resource deducted on use.", COST_KEYS)
    ] = frozendict(actions=1)
    steps: Annotated[
        tuple[str, ...],
        declare_reference("The steps performed in order, such as “attack +2, heal 10”.", _STEP_CONDITIONS),
    ] = ()
    or_steps: Annotated[
        tuple[str, ...], declare_reference("Alternative steps, chosen on each use.", _STEP_CONDITIONS)
    ] = ()
    aim: Annotated[Aim, Meta(description="With auto: an enemy if any step is harmful, else an ally.")] = "auto"
    targets: Annotated[Count, Meta(description="The maximum number of targets. 0 is unlimited.")] = 1
    everyone: Annotated[bool, Meta(description="Whether the default targets are all enemies, or all allies.")] = False
    spread: Annotated[bool, Meta(description="Whether each attack goes to the next target, not to every target.")] = (
        False
    )
    range: Annotated[
        Count, Meta(description="The range in metres. 0 is the weapon's for an attack, else the default.")
    ] = 0
    charges: Annotated[bool, Meta(description="Whether the user first moves up to half of their Movement.")] = False
    from_summons: Annotated[bool, Meta(description="Whether the range can start at one of the user's summons.")] = False
    aura: Annotated[
        tuple[str, ...], declare_reference("The steps that its summon runs on enemies within 1 m.", _STEP_CONDITIONS)
    ] = ()
    aura_trigger: Annotated[
        Literal["move", "turn end"],
        Meta(description="When the aura acts: as an enemy moves, or after the user's turn."),
    ] = "move"

    def __post_init__(self) -> None:
        stat_keys.require_known_stats(self.modifiers)
        for key in self.cost:
            if key not in stat_keys.COST_KEYS:
                raise ValueError(f"A cost is paid in {format_list(stat_keys.COST_KEYS)}, not “{key}”")


class Skill(Power, frozen=True, kw_only=True):
    klass: Annotated[
        str, declare_reference("The class that the skill belongs to.", Vocabulary(("classes",), values=("General",)))
    ] = field(default="General", name="class")
    rarity: Annotated[
        Rarity, Meta(description="Its cooldown slot. Rarer skills need more points in the class first.")
    ] = "Common"

    basic_fields = ("cost",)
    kind_fields = ("klass", "rarity")


class Artifact(Power, frozen=True, kw_only=True):
    cost: Annotated[
        frozendict[str, Count], declare_reference("The amount of each resource deducted on use.", COST_KEYS)
    ] = frozendict(specials=1)
    aim: Annotated[Aim, Meta(description="Whom it is used on.")] = "self"
    uses: Annotated[int, Meta(ge=1, le=99), Meta(description="How many uses it holds.")] = 1
    save: Annotated[CoreStat, Meta(description="The core stat that a target saves with.")] = "END"

    basic_fields = ("cost", "uses")


class Grade(TemplateRow, frozen=True, kw_only=True):
    """A quick NPC: each rating is the base value plus `per_level` times the level, rounded down."""

    per_level: Annotated[
        frozendict[str, Annotated[float, Meta(ge=-999, le=999)]],
        declare_reference("The amount added to each rating per level, rounded down.", _QUICK_RATINGS),
    ] = frozendict()


class Rules(Rulebook, frozen=True, kw_only=True):
    settings: Settings
    levels: frozendict[str, Level]
    abilities: frozendict[str, Ability]
    difficulties: frozendict[str, Difficulty]
    classes: frozendict[str, CharacterClass]
    skills: frozendict[str, Skill]
    gear: frozendict[str, Gear]
    artifacts: frozendict[str, Artifact]
    characters: frozendict[str, TemplateRow]
    npcs: frozendict[str, Grade]

    def list_modifier_keys(self) -> Iterable[str]:
        return (*stat_keys.AFFINITIES, *(key for keys in stat_keys.STATUS_KEYS.values() for key in keys))

    def list_cost_keys(self) -> Iterable[str]:
        return stat_keys.COST_KEYS
