from tableside.tui.games import GameStyle, build_card_sections
lazy from tableside.tui.games.exalted_sheet import LAYOUT

STYLE = GameStyle(
    "#f2c14e",
    load_layout=lambda: LAYOUT,
    max_dot_rating=10,
    boxes={" ": "□", "/": "◪", "X": "■", "*": "✱"},
    roster_meter_keys=("personal", "peripheral"),
    meter_labels={"peripheral": "Peripheral"},
    card_sections=build_card_sections(
        Attack={"* attack": "* {} dice", "Damage": "damage {}"},
        Defence={"Dodge": "dodge {} dice", "Parry": "parry {} dice"},
        Soak={"Soak": "{}"},
        Speed={"Initiative": "initiative +{}", "Move": "move/run {}"},
    ),
    suffix_words={"B/": " bashing, ", "B": " bashing", "L": " lethal", "A": " aggravated"},
    glossary={
        "□ ◪ ■ ✱": "Health levels: unhurt, bashing, lethal and aggravated",
        "-1 I": "Under a health level: the dice lost once it is marked; I is Incapacitated",
        "B L A": "After a number: bashing, lethal or aggravated",
        "∞": "A full dodge or parry: any number of defences, each a die weaker",
        "Anima": "Peripheral motes spent this scene, which make the anima banner flare",
    },
)
