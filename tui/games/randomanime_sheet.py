"""The layout of a RandomAnime sheet."""

from tableside.rules.views.sheet_layout import SheetLayout, Step, Tab, Tree, build_box

_TIERS = {"start": "Start", "1": "Tier 1", "2": "Tier 2", "3": "Tier 3", "limit": "Limit", "general": "Other"}
_GIMMICKS = Tree(
    ("gimmick",),
    get_tier=lambda gimmick: _TIERS[gimmick.tier],
    tiers=tuple(_TIERS.values()),
    budgets=("Gimmick Points",),
)
_TABS = (
    Tab(
        "Sheet",
        (
            build_box("Concept", "section:Concept", column_count=3, cell_width=20),
            build_box("Attributes", "section:Attributes", budgets=("Attribute points",)),
            build_box("Skills", "section:Skills", budgets=("Skill points",), column_count=2),
            build_box(
                "Pools",
                "section:Pools",
                "meter:hp",
                "meter:wounds",
                "stat:Penalties",
                "meter:*",
                budgets=("Bonus points",),
            ),
            build_box("In a fight", "stat:*", legend="AT: Action Total"),
            build_box("Gear", "section:Gear", budgets=("weapons",), is_list=True),
            build_box("Known gimmicks", "gimmick:*", column_count=2, cell_width=30),
        ),
    ),
    Tab("Gimmicks", tree=_GIMMICKS),
)

LAYOUT = SheetLayout(
    lambda rulebook, sheet: _TABS,
    (
        Step("Concept", "The realm sets the points. |enter| lists the choices.", ("Concept",)),
        Step("Attributes", "Type each level, or |→|. Higher levels cost more.", ("Attributes",), ("Attribute points",)),
        Step("Skills", "Type each level, or |→|.", ("Skills",), ("Skill points",)),
        Step("Pools", "Bonus points raise health, magic and movement.", ("Pools",), ("Bonus points",)),
        Step("Gear", "|enter| lists the weapons, and then the armor.", ("Gear",)),
        Step(
            "Gimmicks",
            "|space| learns one. A class begins with its starting gimmick.",
            ("Gimmicks",),
            ("Gimmick Points",),
        ),
    ),
    labels=frozendict(
        {
            "stat:Dodge DT": "Dodge Defense",
            "stat:Melee DT": "Melee Defense",
            "stat:Move": "Move, in yards",
            "stat:Penalties": "Penalties",
            "stat:RF": "Resistance Factor",
            "stat:Armor": "Armor Grade",
            "meter:hp": "HP now",
            "meter:mp": "MP now",
        }
    ),
    gear_formats=frozendict(
        weapons=lambda row: (
            f"{row.skill:6}  damage {'Strength + ' if row.strength else '':11}{row.damage:<2}  size {row.size}  "
            f"{'two hands' if row.hands > 1 else 'one hand'}"
        ),
        armor=lambda row: f"Armor Grade {row.grade}  Defense Totals {row.dt:+}",
    ),
)
