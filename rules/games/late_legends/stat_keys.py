"""The keys and labels of the stats that gear, skills and effects can modify."""

from collections.abc import Iterable, Mapping

from tableside.rules.text import suggest_name

CORE_STATS = {
    "STR": "Strength",
    "INT": "Intelligence",
    "END": "Endurance",
    "AGI": "Agility",
    "SEN": "Sensory",
    "LUC": "Luck",
}

BATTLE_STATS = {
    "power": "Power",
    "health": "Max health",
    "critical_chance": "Critical chance",
    "critical_bonus": "Critical bonus",
    "physical_block": "Physical block",
    "magical_block": "Magical block",
    "block_bonus": "Block bonus",
    "physical_armor": "Physical armor",
    "magical_armor": "Magical armor",
    "dodge": "Dodge",
    "movement": "Movement",
    "save_height": "Save height",
    "bonus_true_damage": "Bonus true damage",
    "bonus_shield": "Bonus shield",
}
SHEET_LABELS = BATTLE_STATS | {
    "critical_chance": "Crit chance",
    "critical_bonus": "Crit bonus",
    "physical_block": "Phys. block",
    "magical_block": "Magic block",
    "physical_armor": "Phys. armor",
    "magical_armor": "Magic armor",
    "bonus_true_damage": "Bonus true",
}
"""Short enough for two columns beside the builder."""
CARD_LABELS = {
    "critical_chance": "Crit",
    "critical_bonus": "Crit +",
    "dodge": "Dodge",
    "physical_block": "P block",
    "magical_block": "M block",
    "block_bonus": "Block +",
    "physical_armor": "P armor",
    "magical_armor": "M armor",
    "movement": "Move",
    "save_height": "Save",
    "bonus_true_damage": "True +",
    "bonus_shield": "Shield +",
}
"""Short enough for three columns beside the turn order."""
CHANCE_STATS = frozenset({"critical_chance", "physical_block", "magical_block", "dodge"})
"""These may be negative. The other battle stats are clamped at 0."""

DAMAGE_KINDS = ("plain", "physical", "magical", "true", "health", "shield")
HEAL_KINDS = ("plain", "health", "shield")
COST_KEYS = ("actions", "specials", "abilities", "reactions", "health", "shield")

ROLL_KINDS = ("critical", "block", "dodge", "ability", "save")
STAT_LABELS = {
    **{key: label.lower() for key, label in BATTLE_STATS.items()},
    "block": "both block chances",
    "armor": "both armors",
    "ability": "ability rolls",
    "save": "saving rolls",
    "advantage": "advantage on any roll",
    **{f"{roll}_advantage": f"advantage on {roll} rolls" for roll in ROLL_KINDS},
}

ADVANTAGE_STATS = frozenset(["advantage", *(f"{roll}_advantage" for roll in ROLL_KINDS)])
ROLL_KIND_BY_CHANCE_STAT = {
    "critical_chance": "critical",
    "physical_block": "block",
    "magical_block": "block",
    "dodge": "dodge",
}

_PAIRED_MODIFIER_KEYS = {
    f"{kind}_{stat}": (f"{kind}_{stat}", stat) for kind in ("physical", "magical") for stat in ("block", "armor")
}

ELEMENTS = ("Fire", "Water", "Air", "Earth", "Light", "Dark")
ELEMENT_STATUSES = ("weakness", "neutral", "resistance", "immunity", "absorption")
AFFINITIES = {f"{element} affinity": element for element in ELEMENTS}
STATUS_KEYS = {element: tuple(f"{element} {status}" for status in ELEMENT_STATUSES) for element in ELEMENTS}

_KNOWN_KEYS = (*STAT_LABELS, *AFFINITIES, *(key for keys in STATUS_KEYS.values() for key in keys))


def get_modifier_keys(stat: str) -> tuple[str, ...]:
    """Return the modifier keys that apply to `stat`."""
    return _PAIRED_MODIFIER_KEYS.get(stat) or (stat,)


def get_advantage_keys(roll_kind: str) -> tuple[str, str]:
    return "advantage", f"{roll_kind}_advantage"


def require_known_stats(stats: Iterable[str]) -> None:
    """Raise `ValueError`, which the table loader reports with the row's name, for an unknown key in `stats`."""
    for stat in stats:
        if stat not in _KNOWN_KEYS:
            raise ValueError(f"There is no stat “{stat}”. {suggest_name(stat, _KNOWN_KEYS)}")


def format_modifiers(modifiers: Mapping[str, int]) -> str:
    return ", ".join(
        f"{STAT_LABELS[key]} {amount:+}" if key in STAT_LABELS else key for key, amount in modifiers.items()
    )
