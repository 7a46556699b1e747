"""Short descriptions of Charms and equipment."""

from tableside.rules.games.exalted.charms import KnownCharm
from tableside.rules.games.exalted.schema import COUNTED_DURATIONS, Charm, Equipment, Weapon, format_effect
from tableside.rules.text import format_count

_COST_UNITS = {"willpower": " Willpower", "health": " health"}
_COST_SUFFIXES = {"turn": " a turn", "minute": " a minute", "day": " a day"}
_DURATION_TEXTS = {"scene": "1 scene", "task": "1 task", "next action": "until the next action"}


def format_charm_effect(charm: KnownCharm) -> str:
    return ", ".join([each.summary for each in charm.operations if each.effect != "duration"])


def format_charm_cost(charm: KnownCharm) -> str:
    parts, row = [], charm.row
    unit_text = f"per {row.unit}" if row.unit and row.effect == "note" else "each"
    for cost in charm.definition.costs:
        amount_text, per_unit, _ = cost.amount.text.partition("×units")
        if row.variable and per_unit and cost.meter_key == "motes":
            parts.append(f"{charm.get_use().motes} motes or more")
            continue
        if not per_unit and "units" in cost.amount.names and cost.meter_key == "motes":
            parts.append(f"{'/'.join([str(charm.get_use(units).motes) for units in (1, 2, 3)])}… motes")
            continue
        amount_text = amount_text if amount_text.isdecimal() else f"({amount_text})"
        suffix = (f" {unit_text}" if per_unit else "") + _COST_SUFFIXES.get(cost.kind, "")
        unit = " mote" + "s" * (amount_text != "1") if cost.meter_key == "motes" else _COST_UNITS[cost.meter_key]
        parts.append(f"{amount_text}{unit}{suffix}")
    return " + ".join([*parts, *[f"{row.xp} experience"] * bool(row.xp)]) or "no cost"


def _format_charm_summary(charm: KnownCharm) -> str:
    duration = format_charm_duration(charm.row) if charm.row.page and charm.row.duration != "instant" else ""
    steps_text = "; ".join([step.format_description() for step in charm.shared_steps])
    effect, cost = format_charm_effect(charm), format_charm_cost(charm)
    # The steps of a core Charm can be long, and a narrow list cuts off the end.
    parts = [cost, duration, effect] if charm.row.page and charm.row.steps else [effect, cost, duration]
    return ", ".join(filter(None, [*parts, steps_text]))


def format_charm_hint(charm: KnownCharm) -> str:
    return ". ".join([_format_charm_summary(charm), *charm.definition.notes])


def format_row_cost(charm: Charm) -> str:
    """Return the cost in the fields of `charm`, such as "5m 1wp". The builder lists every row, so it compiles none."""
    parts = [
        charm.motes and f"{charm.motes}m{'+' * charm.variable}",
        charm.unit_motes and f"{charm.unit_motes}m/{charm.unit or 'unit'}",
        any(step.lower().startswith(("cost", "commit", "upkeep")) for step in charm.steps) and "varies",
        charm.willpower and f"{charm.willpower}wp",
        charm.health and f"{charm.health}hl",
        charm.xp and f"{charm.xp}xp",
    ]
    return " ".join([part for part in parts if isinstance(part, str)])


def format_charm_duration(charm: Charm) -> str:
    if charm.duration in COUNTED_DURATIONS:
        return f"{charm.duration_count} {charm.duration}s" if charm.duration_count else f"1 {charm.duration}"
    return _DURATION_TEXTS.get(charm.duration, charm.duration)


def list_charm_facts(charm: Charm) -> tuple[str, ...]:
    minimums = {charm.ability: charm.minimum, **charm.also_needs, "Essence": charm.essence}
    facts = [format_charm_duration(charm).capitalize(), *[f"{name} {dots}" for name, dots in minimums.items()]]
    return (*facts, *["Form"] * charm.form, *([f"p. {charm.page}"] if charm.page else []))


def format_charm_note(charm: Charm) -> str:
    """Return the effect of `charm` as it is written in its row."""
    short_form = "" if charm.effect == "note" else format_effect(charm.effect, str(charm.amount))
    if short_form and charm.unit_motes:
        short_form += f" for each {format_count(charm.unit_motes, 'mote')}"
    effect = "; ".join(filter(None, [short_form, *charm.steps]))
    if charm.page and charm.origin == "public":
        effect = f"our reading: {effect}" if effect else f"the effect is on page {charm.page}; using it pays its cost"
    return " ".join(filter(None, [effect and f"{effect[0].upper()}{effect[1:]}.", charm.note]))


def format_equipment_cost(item: Equipment) -> str:
    return f"Artifact {item.artifact}" if item.artifact else f"Resources {item.resources}"


def format_weapon_note(weapon: Weapon) -> str:
    damage_text = f"{weapon.damage:+}{weapon.harm[0].upper()}"
    parts = [weapon.ability, f"Accuracy {weapon.accuracy:+}"]
    parts.append(f"arrows, Strength up to {weapon.bow}" if weapon.bow else f"Damage {damage_text}")
    if weapon.range:
        parts += [f"Rate {weapon.rate}", f"{weapon.range} yards"]
    else:
        parts += [f"Speed {weapon.speed:+}", f"Defence {weapon.defence:+}"]
        parts += [f"needs Strength {weapon.strength}", *(["long"] if weapon.long else [])]
    return f"{', '.join(parts)}. {weapon.note}".rstrip()
