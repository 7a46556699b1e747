"""What a power's row tells: its summary, its prerequisites and whether it can be activated."""

from tableside.rules.games.anima.casting.tiers import build_base_row, compute_upkeep, format_added_effect
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import TIER_FIELDS, Power, PowerTier
from tableside.rules.text import format_count
lazy from tableside.rules.powers.model import PowerDefinition
lazy from tableside.rules.powers.power_rules import AnyPowerRules


def format_pool_name(key: str) -> str:
    if key in ("pp", "lp"):
        return key.upper()
    return f"Ki {key[3:].upper()}" if key.startswith("ki_") else key.title()


def _format_tier(tier: PowerTier) -> str:
    numbers = [f"{name} {value}" for name in TIER_FIELDS if (value := getattr(tier, name))]
    return ", ".join([*numbers, *(f"{key} {amount:+}" for key, amount in tier.modifiers.items())]) or tier.note


def list_tier_clauses(power: Power) -> list[str]:
    """Describe the added effects, the grades or the results of `power`."""
    clauses = (
        [f"each further 10 Zeon gives {format_added_effect(power)}, up to INT × {power.max_factor}"]
        if power.max_factor
        else []
    )
    clauses += [
        f"{grade.name or 'grade'} ({grade.zeon} Zeon, INT {grade.intelligence}): {_format_tier(grade)}"
        + (f", radius {grade.radius} m" if grade.radius else "")
        for grade in power.grades
    ]
    for result in power.sorted_results:
        clauses.append(f"{result.potential}: {f'Fatigue {result.fatigue}' if result.fatigue else _format_tier(result)}")
    return [*clauses, *(["an innate slot can keep it"] if power.maintained else [])]


def format_level(power: Power) -> str:
    """Return where a spell or a psychic power is learned, as in "Fire 10"; "" if it has no level."""
    school = power.path or power.discipline or ("free access" if power.kind == "spell" else "level")
    return f"{school} {power.level}" if power.level and power.kind in ("spell", "psychic") else ""


def format_summary(power: Power) -> str:
    power, tier_clauses = build_base_row(power), list_tier_clauses(power)
    learning_costs = {"DP": power.dp, "MK": power.mk, "CP": power.cp}
    details = [
        *(f"{amount} {currency}" for currency, amount in learning_costs.items() if amount),
        format_level(power) or power.discipline,
        *(f"{amount} {format_pool_name(key)}" for key, amount in power.cost.items()),
        f"potential {power.potential}" if power.potential else "",
        f"{power.attack} attack" if power.attack else "",
        f"{power.damage} {power.type}" if power.damage else "",
        f"{power.resistance} {power.difficulty}" if power.resistance else "",
        f"heals {power.heals}" if power.heals else "",
        f"shield {power.shield}" if power.shield else "",
        f"upkeep {compute_upkeep(power)} a {'day' if power.daily else 'turn'}" if power.upkeep else "",
        power.condition,
        *(f"{stat} {amount:+}" for stat, amount in power.modifiers.items()),
        format_count(power.turns, "turn") if power.turns else "",
        "; ".join([*power.steps, *tier_clauses]),
    ]
    return f"{', '.join(filter(None, details))}. {power.note}".lstrip(". ").strip()


def get_prerequisite_error(profile: Profile, power: Power) -> str:
    """Return the unmet prerequisite of `power` as a message, or "" if there is none."""
    if profile.is_quick:
        return ""
    if power.kind == "technique" and power.level:
        if "techniques" not in profile.grants:
            return f"{power.name} needs Ki Control."
        lower_count = sum(each.kind == "technique" and max(1, each.level) == power.level - 1 for each in profile.powers)
        if power.level > 1 and lower_count < 2:
            return f"{power.name} needs two techniques of level {power.level - 1}."
    if power.kind == "spell" and "magic" not in profile.grants:
        return f"{power.name} needs The Gift."
    if power.kind != "psychic" or "any discipline" in profile.grants:
        return ""
    if "one discipline" not in profile.grants:
        return f"{power.name} needs an advantage that opens a psychic discipline."
    return f"{power.name}: only one discipline is open." if len(profile.disciplines) > 1 else ""


def can_activate(power: Power) -> bool:
    """Whether `use` offers `power`. A passive power must have a cost or an active effect."""
    has_action = power.attack or power.damage or power.heals or power.resistance or power.condition
    return bool(not power.is_passive or has_action or power.steps or any(power.cost.values()))


def compile_powers(rules: AnyPowerRules, profile: Profile) -> dict[str, PowerDefinition]:
    """Return the powers of `profile` that can be activated, by name. One with an invalid step is omitted."""
    return rules.compile_rows(profile.rulebook, [row for row in profile.powers if can_activate(row)])
