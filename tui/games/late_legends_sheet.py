"""The layout of a Late Legends sheet."""

from typing import Any

from tableside.rules.sheet.model import Sheet
from tableside.rules.views.sheet_layout import Box, Group, SheetLayout, Step, Tab, Tree, build_box, build_selectors

_RARITIES = ("Common", "Rare", "Epic", "Ultimate")
_SKILLS = Tree(("skill",), get_tier=lambda skill: skill.rarity, tiers=_RARITIES, budgets=("Skill points", "classes"))
_CORE_STATS = {
    "STR": "Strength",
    "INT": "Intelligence",
    "END": "Endurance",
    "AGI": "Agility",
    "SEN": "Sensory",
    "LUC": "Luck",
}


def _build_tabs(rulebook: Any, sheet: Sheet) -> tuple[Tab, ...]:
    abilities = tuple(
        Group(title, tuple(f"ability:{name}" for name, row in rulebook.abilities.items() if row.stat == stat))
        for stat, title in _CORE_STATS.items()
    )
    known_skills = [rulebook.skills[name] for name in sheet.get_ratings_by_prefix("skill:") if name in rulebook.skills]
    slots = tuple(
        Group(
            rarity, (f"meter:{rarity.lower()}", *(f"skill:{row.name}" for row in known_skills if row.rarity == rarity))
        )
        for rarity in _RARITIES
    )
    chances = build_selectors("stat", "Crit chance, Phys. block, Magic block, Dodge")
    main = (
        build_box("Core stats", "section:Core stats", "level", budgets=("Core points",)),
        build_box("Battle stats", "meter:*", "stat:*", column_count=2),
        build_box("Chances", *chances, bar_maximum=100, cell_width=30),
        build_box("Equipment", "section:Equipment"),
        Box("Abilities", abilities, ("Bound points", "Free points"), column_count=3, cell_width=20),
        Box("Known skills", slots, column_count=4, cell_width=17),
        build_box("Artifacts borne", "artifact:*", cell_width=26),
    )
    story = (build_box("Elements", "section:Elements"), build_box("Story", "section:Story"))
    return (
        Tab("Legend", main),
        Tab("Skills", tree=_SKILLS),
        Tab("Artifacts", tree=Tree(("artifact",), budgets=("artifacts",))),
        Tab("Story", story),
    )


def _format_gear(row: Any) -> str:
    numbers = [f"{row.kind} {row.type}, {row.range} m"] if row.kind in ("big", "small") else []
    modifiers = ({"power": row.power} if row.power else {}) | dict(row.modifiers)
    return "  ".join(numbers + [f"{key.replace('_', ' ')} {amount:+}" for key, amount in modifiers.items()])


LAYOUT = SheetLayout(
    _build_tabs,
    (
        Step("Core stats", "Type each rating, or |→|. They give the battle stats.", ("Core stats",), ("Core points",)),
        Step(
            "Abilities",
            "Each core point gives a point bound to that stat's abilities. Free points go anywhere.",
            ("Abilities",),
            ("Bound points", "Free points"),
        ),
        Step(
            "Skills",
            "|space| learns one. Rarer skills need points in their class first.",
            ("Skills",),
            ("Skill points",),
        ),
        Step("Equipment", "|enter| lists the choices: one big item, or two small ones.", ("Equipment",)),
    ),
    labels=frozendict(
        {f"meter:{rarity.lower()}": "Cooldown" for rarity in _RARITIES} | {"stat:Move": "Movement, in m"}
    ),
    gear_formats=frozendict(gear=_format_gear),
)
