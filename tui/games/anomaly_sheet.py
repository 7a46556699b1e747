"""The layout of an Anomaly sheet."""

from typing import Any

from tableside.rules.sheet.model import Sheet
from tableside.rules.views.sheet_layout import (
    Box,
    Companion,
    Group,
    SheetLayout,
    Step,
    Tab,
    Tree,
    build_box,
    build_selectors,
)

_POWERS = Tree(("feat", "spell"))
_FEAT_TYPES = ("Attribute", "Skill", "Knowledge")
_RANK_LEGEND = "points → rank"


def _build_skill_box(kind: str, rows: Any) -> Box:
    categories: dict[str, list[str]] = {}
    for name, row in rows.items():
        categories.setdefault(row.category, []).append(f"{kind}:{name}")
    return Box(
        f"{kind.title()}s",
        tuple(Group(category, tuple(keys)) for category, keys in categories.items()),
        (f"{kind.title()} pts", f"{kind} backgrounds", "Backgrounds"),
        column_count=3,
        cell_width=23,
        legend=f"{_RANK_LEGEND}  ▲ a good die from background",
        companion=Companion("background", "background", "▲"),
    )


def _build_tabs(rulebook: Any, sheet: Sheet) -> tuple[Tab, ...]:
    pairs = tuple(
        Group(
            pair,
            (f"pair:{pair}", *(f"attribute:{name}" for name, row in rulebook.attributes.items() if row.pair == pair)),
        )
        for pair in rulebook.pairs
    )
    feats = tuple(
        Group(kind, (f"section:{kind} feats", f"section:{kind} specializations"), (f"{kind} feats",))
        for kind in _FEAT_TYPES
    )
    main = (
        build_box("Concept", "section:Concept", "stat:Level", "stat:XP"),
        Box("Attributes", pairs, ("Attribute pts", "Pair pts", "vitals"), column_count=2, legend=_RANK_LEGEND),
        build_box("Pools", "meter:*"),
        build_box("In a fight", "stat:*", column_count=2, legend="▲ good dice  ▼ bad dice"),
        *(_build_skill_box(kind, rows) for kind, rows in rulebook.skill_tables.items()),
        Box("Feats", feats, ("picks",), column_count=3, is_list=True, slot_count=rulebook.settings.feats_per_type),
        build_box("Perks and spells", "section:Perks and spells", is_list=True),
    )
    gear = (
        build_box("Owned", "gear:*", budgets=("Credits",), is_list=True, cell_width=36),
        build_box(
            "Load",
            "section:Gear",
            *build_selectors("stat", "Carry, Bin, Purse, Licenses, Armor price"),
            "section:Undeclared",
            cell_width=36,
        ),
        build_box("Quality", "section:Quality", column_count=2, cell_width=36),
    )
    return Tab("Sheet", main), Tab("Powers", tree=_POWERS), Tab("Gear", gear)


def _format_load(row: Any) -> str:
    return f"{row.kg:4g} kg" if row.carried else "not carried"


LAYOUT = SheetLayout(
    _build_tabs,
    (
        Step("Concept", "Choose the race and the size. |enter| lists them.", ("Concept",)),
        Step(
            "Attributes",
            "Type the points, or |→|. Points make ranks, and feed the pools.",
            ("Attributes",),
            ("Attribute pts", "Pair pts"),
        ),
        Step("Skills", "Type the points, or |→|.", ("Skills",), ("Skill pts",)),
        Step("Knowledges", "Type the points, or |→|.", ("Knowledges",), ("Knowledge pts",)),
        Step(
            "Backgrounds",
            "|f| adds a good die. Place 2, 1, 1, 1, 1 on skills, and again on knowledges.",
            ("Skills", "Knowledges"),
            ("Backgrounds",),
            is_for_companions=True,
        ),
        Step(
            "Feats",
            "|enter| adds a feat, boost or specialization. |tab| changes column.",
            ("Feats",),
            tuple(f"{kind} feats" for kind in _FEAT_TYPES),
        ),
        Step("Gear", "|enter| lists what the credits buy.", ("Owned",)),
    ),
    cell_width=22,
    labels=frozendict(
        {"stat:Level": "", "stat:XP": "Experience", "tracking": "Buys"}
        | {f"budget:{kind} pts": "points" for kind in (*_FEAT_TYPES, "Pair")}
    ),
    creation_keys=("tracking",),
    gear_formats=frozendict(
        weapons=lambda row: (
            f"{_format_load(row)}  Damage {'Strength' if row.strength else ''}{row.damage:+}"
            f"{f'  range {row.range} m' if row.range else ''}"
        ),
        armor=lambda row: f"{_format_load(row)}  Toughness {row.toughness:+}  Dodge {row.dodge:+}",
        gear=_format_load,
    ),
)
