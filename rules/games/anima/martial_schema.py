"""The row types of martial arts and of the technique designer."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from tableside.rules.content.rulebook import OPEN_SET, ContentRow, Vocabulary, declare_reference
from tableside.rules.serialization import Stored

KiPool = Literal["STR", "DEX", "AGI", "CON", "POW", "WP"]
Amounts = Annotated[tuple[Annotated[int, Meta(ge=0, le=100_000)], ...], Meta(min_length=1)]

ART_BONUSES = (
    *("attack", "block", "dodge", "better defence", "initiative", "critical", "penetration", "soft penetration"),
    *("extra attack", "kick", "total defence", "counter damage", "counter bonus", "focus", "reckless"),
)


class MartialArt(ContentRow, frozen=True, kw_only=True):
    advanced: Annotated[bool, Meta(description="Whether its damage adds to that of the best basic art.")] = False
    requires: Annotated[
        tuple[str, ...], declare_reference("The arts and Ki abilities needed first: A, B or C.", Vocabulary())
    ] = ()
    minimums: Annotated[
        frozendict[str, int],
        declare_reference(
            "The lowest final value of each ability. “defence” is the higher of Block and Dodge.",
            Vocabulary(("secondaries",), ("Attack", "defence")),
        ),
    ] = frozendict()
    damage: Annotated[int, Meta(ge=0, le=999)] = 0
    characteristic: Annotated[KiPool, Meta(description="The modifier that a basic art adds to damage.")] = "STR"
    factor: Annotated[int, Meta(ge=0, le=9, description="How many times that modifier is added.")] = 1
    types: Annotated[
        tuple[Literal["Cut", "Thrust", "Heat", "Electricity", "Cold", "Energy"], ...],
        Meta(description="The damage types that it offers besides Impact."),
    ] = ()
    mk: Annotated[int, Meta(ge=0, le=999, description="The Martial Knowledge that it gives.")] = 10
    bonuses: Annotated[
        frozendict[str, int], declare_reference("The bonuses while unarmed.", Vocabulary(values=ART_BONUSES))
    ] = frozendict()


class EffectVariant(Stored, frozen=True, kw_only=True):
    """One of the results that an effect must choose from. Its price adds to the grade's."""

    name: Annotated[str, declare_reference("The name that selects it.", OPEN_SET)]
    step: Annotated[str, declare_reference("The power's step, with N for the value.", OPEN_SET)]
    ki: Annotated[int, Meta(ge=0, le=99)] = 0
    mk: Annotated[int, Meta(ge=0, le=999)] = 0
    level: Annotated[int, Meta(ge=1, le=3)] = 1


class TechniqueEffect(ContentRow, frozen=True, kw_only=True):
    """Each list has one item for each grade of the effect."""

    step: Annotated[str, declare_reference("The power's steps, separated by “;”, with N for the value.", OPEN_SET)] = (
        "attack +N"
    )
    maintained_step: Annotated[
        str, declare_reference("The step of a maintained technique, if it differs.", OPEN_SET)
    ] = ""
    attacks: Annotated[bool, Meta(description="Whether the step changes an attack, which the technique makes.")] = False
    repeats_effects: Annotated[
        bool, Meta(description="Whether the technique's bonuses to an attack also apply to N more attacks.")
    ] = False
    variants: Annotated[
        tuple[EffectVariant, ...],
        Meta(description="The results to choose from. Each has its own step and added price."),
    ] = ()
    pool: KiPool = "DEX"
    surcharges: Annotated[
        frozendict[KiPool, Annotated[int, Meta(ge=0, le=99)]],
        Meta(description="The optional pools, and the Ki that using each adds."),
    ] = frozendict()
    values: Amounts = (10,)
    primary: Annotated[Amounts, Meta(description="The Ki of each grade as the first effect.")] = (2,)
    secondary: Annotated[Amounts, Meta(description="The Ki of each grade as a further effect.")] = (4,)
    mk: Amounts = (5,)
    upkeep: Amounts = (1,)
    levels: Annotated[Amounts, Meta(description="The lowest technique level of each grade.")] = (1,)

    def find_conflict(self, rulebook: Any) -> str:
        if len({*map(len, (self.values, self.primary, self.secondary, self.mk, self.upkeep, self.levels))}) > 1:
            return "values, primary, secondary, mk, upkeep and levels need one number for each grade."
        return ""


class TechniqueDisadvantage(ContentRow, frozen=True, kw_only=True):
    mk: Annotated[Amounts, Meta(description="The MK that it takes off, at each severity.")] = (5,)
    in_advance: Annotated[bool, Meta(description="Whether the technique must be named before accumulating.")] = False
