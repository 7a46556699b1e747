"""The layout of an Exalted sheet."""

from itertools import batched
from typing import Any

from tableside.rules.sheet.model import Sheet
from tableside.rules.views.sheet_layout import Box, Companion, Group, SheetLayout, Step, Tab, Tree, build_box

_CHARMS = Tree(
    ("charm",),
    get_group=lambda charm: charm.style or charm.ability,
    get_group_priority=lambda sheet, ability: sheet[f"ability:{ability}"],
    budgets=("Charms",),
)
_SPELLS = Tree(("spell",), get_group=lambda spell: f"{spell.circle} Circle")
_ATTRIBUTES = Box(
    "Attributes",
    tuple(Group(name, (f"section:{name}",), (name,)) for name in ("Physical", "Social", "Mental")),
    column_count=3,
    cell_width=20,
)


def _build_ability_box(rulebook: Any, sheet: Sheet) -> Box:
    """Group the Abilities by the castes of the character's type, or else in untitled columns."""
    castes = [row for row in rulebook.castes.values() if row.abilities and row.type == sheet.choices.get("type")]
    columns = [(caste.name, caste.abilities) for caste in castes]
    columns = columns or [("", names) for names in batched(sorted(rulebook.abilities), 5, strict=False)]
    groups = [Group(title, tuple(f"ability:{name}" for name in names)) for title, names in columns]
    return Box(
        "Abilities",
        (*groups, Group("Other" if castes else "", ("ability:*",))),
        ("Abilities", "Favoured"),
        column_count=5,
        cell_width=21,
        legend="■ caste  ◆ favoured",
        companion=Companion("favoured", "favour"),
        markers=(("caste", "■"), ("favoured", "◆")),
    )


def _build_tabs(rulebook: Any, sheet: Sheet) -> tuple[Tab, ...]:
    essence = ("essence", "meter:personal", "meter:peripheral", "meter:anima", "stat:Motes committed")
    traits = (
        build_box("Concept", "section:Concept", column_count=2, cell_width=36),
        _ATTRIBUTES,
        _build_ability_box(rulebook, sheet),
        build_box(
            "Virtues",
            "section:Virtues",
            "meter:willpower",
            "meter:limit",
            "meter:resonance",
            "meter:paradox",
            budgets=("Virtues",),
        ),
        build_box("Essence", *essence, budgets=("attunement",)),
        build_box("Health", "meter:health", "section:Health"),
        build_box("Backgrounds", "section:Backgrounds", budgets=("Backgrounds",), is_list=True),
        build_box("Specialties", "section:Specialties", "craft:"),
    )
    combat = (
        build_box("In a fight", "stat:*", "meter:*"),
        build_box("Weapons", "section:Weapons", is_list=True),
        build_box("Gear", "section:Gear", cell_width=30),
        build_box("Artifacts", "section:Artifacts"),
        build_box("Known Charms", "charm:*", column_count=2, cell_width=30),
        build_box("Combos", "section:Combos", cell_width=38),
        build_box("Known spells", "spell:*", cell_width=34),
    )
    return (Tab("Traits", traits), Tab("Charms", tree=_CHARMS), Tab("Spells", tree=_SPELLS), Tab("Combat", combat))


LAYOUT = SheetLayout(
    _build_tabs,
    (
        Step(
            "Concept",
            "Choose the type, the caste, and which Attributes come first. |enter| lists the choices.",
            ("Concept",),
        ),
        Step(
            "Attributes",
            "Each group has its own dots. |→| buys one, or type the rating.",
            ("Attributes",),
            ("Physical", "Social", "Mental"),
        ),
        Step(
            "Favoured",
            "|f| favours the Ability under the cursor. Each needs a dot.",
            ("Abilities",),
            ("Favoured",),
            is_for_companions=True,
        ),
        Step(
            "Abilities",
            "Dots above 3 cost bonus points. |shift+→| goes to the next column.",
            ("Abilities",),
            ("Abilities",),
        ),
        Step("Virtues", "Willpower follows the two highest.", ("Virtues",), ("Virtues",)),
        Step("Backgrounds", "|enter| adds one, and |→| raises it.", ("Backgrounds",), ("Backgrounds",)),
        Step("Charms", "|space| learns one. Your best Abilities come first.", ("Charms",), ("Charms",)),
        Step("Gear", "|enter| lists the weapons, then the armour.", ("Weapons", "Gear")),
        Step("Bonus", "Anything past the free dots costs bonus points.", ("Attributes",), ("Bonus points",)),
    ),
    labels=frozendict(
        {
            "meter:peripheral": "Peripheral",
            "meter:willpower": "Temporary",
            "stat:Peripheral": "",
            "ranks": "Priority",
            "stat:Bonus spent": "Bonus points spent",
        }
    ),
    creation_keys=("ranks",),
    gear_formats=frozendict(
        weapons=lambda row: (
            f"speed {row.speed:+3}  accuracy {row.accuracy:+}  "
            f"damage {row.damage:+3}{row.harm[0].upper()}  defence {row.defence:+}"
        ),
        armor=lambda row: (
            f"soak {row.lethal:2} lethal {row.bashing:2} bashing  mobility {row.mobility:2}  fatigue {row.fatigue}"
        ),
        shields=lambda row: f"cover {row.melee} in melee, {row.ranged} at range  mobility {row.mobility}",
    ),
)
