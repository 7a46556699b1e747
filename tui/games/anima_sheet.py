"""The layout of an Anima sheet."""

from functools import lru_cache
from typing import Any

from tableside.rules.views.sheet_layout import Box, Group, SheetLayout, Step, Tab, Tree, build_box, build_selectors

_KIND_GROUPS = {
    "spell": "Spells",
    "psychic": "Psychic powers",
    "technique": "Techniques",
    "ki ability": "Ki abilities",
    "race": "Race",
}
_KI_POOLS = ("str", "dex", "agi", "con", "pow", "wp")
_SUM_LEGEND = "bought + bonuses = final"
_ARMOR_TYPES = ("Cut", "Impact", "Thrust", "Heat", "Electricity", "Cold", "Energy")
_RESISTANCES = {"PhR": "Physical", "DR": "Disease", "VR": "Venom", "MR": "Magic", "PsR": "Psychic"}
_DP_LIMITS = "DP, Combat, Supernatural, Psychic, Attack+defence, Attack alone, Defence alone, Attack gap"


def _get_power_group(row: Any) -> str:
    kind = getattr(row, "kind", "")
    return getattr(row, "path", "") or getattr(row, "discipline", "") or _KIND_GROUPS.get(kind, "Martial arts")


def _build_known_box(title: str, rulebook: Any, kind: str, column_count: int = 1) -> Box:
    return build_box(
        title,
        *(f"power:{name}" for name, row in rulebook.powers.items() if row.kind == kind),
        column_count=column_count,
    )


def _build_secondary_box(rulebook: Any) -> Box:
    fields: dict[str, list[str]] = {}
    for name, row in rulebook.secondaries.items():
        fields.setdefault(row.field, []).append(f"ability:{name}")
    groups = tuple(Group(field, tuple(keys)) for field, keys in fields.items())
    return Box("Secondary abilities", groups, ("DP",), column_count=3, legend=_SUM_LEGEND)


@lru_cache(8)
def _build_tabs(rulebook: Any) -> tuple[Tab, ...]:
    body = build_selectors("stat", "Initiative, Actions, Movement, Feet a turn, Presence, Size, Regeneration")
    main = (
        build_box("Characteristics", "section:Characteristics", budgets=("Score points",), legend="score, modifier"),
        build_box(
            "Class", "section:Class", "stat:XP", "section:Level gains", "section:Creature", "meter:lp", "meter:fatigue"
        ),
        build_box("From paper", "section:From paper", column_count=2),
        build_box("Paper, other", "section:Paper, other", column_count=2),
        build_box("Development Points", *build_selectors("budget", _DP_LIMITS), "budget:*"),
        build_box("Combat", "section:Combat", "section:Modules", budgets=("gap", "DP"), legend=_SUM_LEGEND),
        build_box("Body", *body, "stat:*", "meter:*"),
        build_box("Resistances", *(f"stat:{name}" for name in _RESISTANCES)),
        _build_known_box("Race", rulebook, "race"),
        build_box("Advantages", "section:Advantages", budgets=("CP",), is_list=True),
        build_box("Disadvantages", "section:Disadvantages", budgets=("disadvantages",), is_list=True),
    )
    skills = (
        _build_secondary_box(rulebook),
        build_box("Paper skills", "section:Paper skills", column_count=3),
        build_box("Talents", "section:Talents", budgets=("Talents",), is_list=True),
    )
    gear = (
        build_box("Gear", "section:Gear"),
        build_box(
            "With this gear", *build_selectors("stat", "Attack, Block, Dodge, Damage, Wear Armor, Natural penalty")
        ),
        build_box("Armor Type", *(f"stat:{name} AT" for name in _ARMOR_TYPES), cell_width=15),
        build_box("Martial arts", "martial_art:*"),
    )
    magic = (
        build_box("Magic", "section:Supernatural", budgets=("DP",), legend=_SUM_LEGEND),
        build_box(
            "Zeon",
            "meter:zeon",
            *build_selectors("stat", "Zeon, MA, Innate magic, Zeon recovery"),
            *build_selectors("budget", "Magic Proj., Magic Level, Free access, Magic Level DP"),
        ),
        build_box("Paths", "section:Magic paths", budgets=("Magic Level",), is_list=True),
        _build_known_box("Known spells", rulebook, "spell", column_count=3),
    )
    ki_stats = build_selectors("stat", "Ki, Accumulation, Martial Knowledge, Ki Detection, Ki Concealment")
    ki = (
        build_box("Ki", "section:Ki", budgets=("DP",), column_count=2, legend=_SUM_LEGEND),
        build_box("Ki reserves", *(f"meter:ki_{pool}" for pool in _KI_POOLS), *ki_stats, "budget:MK"),
        _build_known_box("Ki abilities", rulebook, "ki ability"),
        _build_known_box("Techniques", rulebook, "technique"),
    )
    psychic_stats = build_selectors("stat", "Psychic Points, Psychic potential, Free PP, Innate slots")
    psychic = (
        build_box(
            "Psychic",
            "section:Psychic",
            "meter:pp",
            *psychic_stats,
            "budget:Psychic Points",
            "budget:Psychic Proj.",
            budgets=("DP",),
            legend=_SUM_LEGEND,
        ),
        build_box("Training", "section:Psychic training", is_list=True, legend="PP: Psychic Points"),
        _build_known_box("Psychic powers", rulebook, "psychic"),
    )
    return (
        Tab("Main", main),
        Tab("Skills", skills),
        Tab("Gear", gear, merged_from=1),
        Tab("Magic", magic, is_optional=True),
        Tab("Ki", ki, is_optional=True),
        Tab("Psychic", psychic, is_optional=True),
        Tab("Powers", tree=Tree(("power", "martial_art"), _get_power_group, budgets=("MK",))),
    )


LAYOUT = SheetLayout(
    lambda rulebook, sheet: _build_tabs(rulebook),
    (
        Step("Scores", "Type each score, then |↓|. A 10 costs 11 points.", ("Characteristics",), ("Score points",)),
        Step("Class", "The class sets the prices and the limits. |enter| lists them.", ("Class",)),
        Step(
            "Advantages",
            "|enter| lists them. Disadvantages give more Creation Points (CP).",
            ("Advantages", "Disadvantages"),
            ("CP",),
        ),
        Step(
            "Development",
            "Type the points to buy with Development Points (DP), here and on the other tabs.",
            ("Combat", "Secondary abilities", "Magic", "Ki", "Psychic"),
            ("DP",),
        ),
        Step("Gear", "|enter| lists the weapons and the armor.", ("Gear",)),
    ),
    cell_width=35,
    labels=frozendict(
        {f"stat:{name} AT": name for name in _ARMOR_TYPES}
        | {f"stat:{key}": f"{name} ({key})" for key, name in _RESISTANCES.items()}
        | {
            "meter:lp": "Life Points",
            "stat:MA": "Magic Accumulation",
            "budget:Score points": "points",
            "budget:CP": "Creation Points",
            "method": "Scores from",
        }
        | {
            "budget:Magic Proj.": "Projection limit",
            "budget:Psychic Proj.": "Projection limit",
            "budget:MK": "Martial Knowledge spent",
            "stat:Magic Level": "",
            "stat:Free PP": "",
            "stat:Psychic Points": "",
            "meter:pp": "Free points",
            "budget:Psychic Points": "Points spent",
        }
    ),
    creation_keys=("method", "rolled"),
    gear_formats=frozendict(
        weapons=lambda row: (
            f"damage {row.damage:3} {row.type:6}  speed {row.speed:+4}  Strength {row.one_hand or row.two_hands or 0:2}"
        ),
        shields=lambda row: f"Block {row.block:+3}  Dodge {row.dodge:+3}  speed {row.speed:+3}",
        armor=lambda row: (
            f"{'hard' if row.hard else 'soft'}  Cut {row.at[0]}  Impact {row.at[1]}  Thrust {row.at[2]}  "
            f"needs {row.requirement:3}"
        ),
    ),
)
