"""The rules that a sheet must satisfy, apart from its budgets."""

from collections.abc import Iterator

from tableside.rules.games.anima import equipment
from tableside.rules.games.anima.builder import supernatural_traits, traits
from tableside.rules.games.anima.builder.martial_traits import validate_martial_traits
from tableside.rules.games.anima.costs import MAX_ATTACK_GAP, MIN_LEVELS_BEFORE_CHANGE
from tableside.rules.games.anima.power_rows import get_prerequisite_error
from tableside.rules.games.anima.profile import MAX_SCORE, Profile
from tableside.rules.games.anima.schema import CHARACTERISTICS
from tableside.rules.sheet.model import Problem

MAX_DISADVANTAGES = 3
MAX_HARD_LAYERS, MAX_SOFT_LAYERS = 1, 2
MIN_SCORE = 3

_PHYSICAL_CHARACTERISTICS = ("STR", "DEX", "AGI", "CON")


def validate_profile(profile: Profile) -> list[Problem]:
    return [
        *_validate_scores(profile),
        *_validate_attack_gap(profile),
        *_validate_class_history(profile),
        *_validate_level_gains(profile),
        *_validate_advantages(profile),
        *_validate_equipment(profile),
        *validate_martial_traits(profile),
        *supernatural_traits.list_problems(profile),
    ]


def _validate_scores(profile: Profile) -> Iterator[Problem]:
    sheet = profile.sheet
    if traits.get_score_method(profile) == "rolled":
        dice = sheet.choices.get("rolled", "").replace(",", " ").split()
        if sorted(dice) != sorted(str(sheet[f"score:{name}"]) for name in CHARACTERISTICS):
            message = f"Place the rolled scores, each once: {' '.join(dice)}."
            yield Problem("rolled", message if dice else "Roll with “generate”.", "unfinished")
    for name, label in CHARACTERISTICS.items():
        total, key = profile.score_totals[name].total, f"score:{name}"
        if (excess := total - MAX_SCORE) > 0 and total > sheet[key]:
            yield Problem(key, f"{label} stops at {MAX_SCORE}.", rule_id="ceiling", excess=excess)
    for row, _, amount, pick, key in profile.advantages if sheet.creation_method == "built" else ():
        if pick in CHARACTERISTICS and row.effect == "adds":
            score = profile.score_totals[pick].total - profile.choice_counts["raise", pick]
            limit = MIN_SCORE if amount < 0 else 11 if pick in _PHYSICAL_CHARACTERISTICS else 13
            if (overshoot := limit - score if amount < 0 else score - limit) > 0:
                message = f"{row.name} cannot take {pick} past {limit}."
                yield Problem(key, message, rule_id=pick, excess=overshoot)


def _validate_attack_gap(profile: Profile) -> Iterator[Problem]:
    """Raising the lower ability stays allowed, since its first points always exceed the gap."""
    if (excess := abs(profile.attack_gap) - MAX_ATTACK_GAP) > 0:
        lower_abilities = ("Block", "Dodge") if profile.attack_gap > 0 else ("Attack",)
        lowest_ability = max(lower_abilities, key=profile.count_points)
        message = (
            f"{lowest_ability} needs {excess} more, or none at all: "
            f"Attack and the better defence differ by at most {MAX_ATTACK_GAP}."
        )
        remedy_keys = tuple(f"ability:{name}" for name in lower_abilities)
        yield Problem("gap", message, rule_id=lower_abilities[0], excess=excess, remedy_trait_keys=remedy_keys)


def _validate_class_history(profile: Profile) -> Iterator[Problem]:
    class_history, class_periods = profile.class_history, profile.class_history.class_periods
    for number, (character_class, levels) in enumerate(class_periods[:-1], 1):
        key = f"since:{number + 1}"
        if (shortfall := MIN_LEVELS_BEFORE_CHANGE - len(levels)) > 0:
            message = f"A class is left after {MIN_LEVELS_BEFORE_CHANGE} levels in it, no sooner."
            yield Problem(key, message, rule_id="early", excess=shortfall)
        if (levels_ahead := profile.sheet[key] - profile.level) > 0:
            message = f"Class {number + 1} begins at a level not yet reached."
            yield Problem(key, message, rule_id="ahead", excess=levels_ahead)
        for budget in (
            class_history.list_budgets(class_periods[:number]) if class_history.get_editable_levels(levels) else ()
        ):
            if (excess := budget.spent - budget.total) > 0:
                message = (
                    f"{budget.name}: {budget.spent} spent as {character_class.name}, whose levels allow "
                    f"{budget.total}. Lower a row of Old prices."
                )
                yield Problem(f"{character_class.name} {number}", message, rule_id=budget.name, excess=excess)


def _validate_level_gains(profile: Profile) -> Iterator[Problem]:
    levels = profile.class_history.get_editable_levels(range(1, profile.level + 1))
    kinds = {"natural": "natural bonus", "raise": "characteristic point"}
    for kind, description in kinds.items():
        required_keys = [f"{kind}:{level}" for level in levels if kind == "natural" or level % 2 == 0]
        if missing_keys := [key for key in required_keys if key not in profile.sheet.choices]:
            yield Problem(missing_keys[0], f"A {description} is still to be chosen.", "warning", "blank")
        for key in profile.sheet.choices:
            if key.startswith(f"{kind}:") and key not in required_keys:
                yield Problem(key, f"Level {key.partition(':')[2]} gives no {description} here.")


def _validate_advantages(profile: Profile) -> Iterator[Problem]:
    if (excess := sum(advantage.cost < 0 for advantage in profile.advantages) - MAX_DISADVANTAGES) > 0:
        message = f"A character has at most {MAX_DISADVANTAGES} disadvantages."
        yield Problem("disadvantages", message, excess=excess)
    for power in profile.powers:
        if error_message := get_prerequisite_error(profile, power):
            yield Problem(f"power:{power.name}", error_message, rule_id="needs")
    if (excess := sum(power.kind == "race" for power in profile.powers) - 1) > 0:
        yield Problem("race", "A character is of one race.", excess=excess)


def _validate_equipment(profile: Profile) -> Iterator[Problem]:
    choices = profile.sheet.choices
    layers = [profile.rulebook.armor.get(choices.get(f"armor:{slot}", "")) for slot in equipment.ARMOR_SLOTS]
    hard_count = sum(layer.hard for layer in layers if layer)
    soft_count = sum(not layer.hard for layer in layers if layer)
    if hard_count > MAX_HARD_LAYERS or soft_count > MAX_SOFT_LAYERS:
        # Report every layer of the excess kind, so that the one added last is refused.
        for slot, layer in zip(equipment.ARMOR_SLOTS, layers, strict=True):
            if layer and layer.hard == (hard_count > MAX_HARD_LAYERS):
                message = f"{layer.name}: at most one hard layer and two soft ones are worn."
                yield Problem(f"armor:{slot}", message, rule_id="layers")
    if shortfall := profile.worn_armor.requirement_penalty:
        message = f"Wear Armor is {-shortfall} short: {shortfall} to physical actions."
        yield Problem("armor:1", message, "warning", "heavy")
    main = profile.held_equipment.main
    if equipment.OFF_HAND in choices and equipment.requires_two_hands(main.weapon):
        yield Problem(equipment.OFF_HAND, f"The {main.name.lower()} takes both hands.", "warning")
