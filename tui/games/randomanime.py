from tableside.tui.games import GameStyle, build_card_sections
lazy from tableside.tui.games.randomanime_sheet import LAYOUT

STYLE = GameStyle(
    "#ff7eb6",
    load_layout=lambda: LAYOUT,
    max_dot_rating=7,
    roster_meter_keys=("mp", "wounds"),
    card_sections=build_card_sections(
        Attack={"* AT": "* {}", "Damage": "damage {}"},
        Defence={"Dodge DT": "dodge {}", "Melee DT": "parry {}", "* DT": "* {}"},
        Absorbs={"RF": "resistance {}", "Armor": "armor {}"},
        Move={"Move": "{} yards"},
    ),
    glossary={
        "■ ◪ □": "Wound Points: left, lost until the scene ends, and lost",
        "HP MP": "Hit Points and Magic Points",
        "AT": "Action Total: what is added to 2d6",
        "DT": "Defense Total: what an attack must reach. Melee DT is a parry",
        "RF": "Resistance Factor: taken off the damage of each hit",
        "Result": "By how much a roll beat its target; an attack adds it to damage",
    },
)
