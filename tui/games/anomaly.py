from tableside.tui.games import GameStyle, build_card_sections
lazy from tableside.tui.games.anomaly_sheet import LAYOUT

STYLE = GameStyle(
    "#5fd7c0",
    load_layout=lambda: LAYOUT,
    max_dot_rating=5,
    pips="▰▱",
    roster_meter_keys=("nerve", "stamina"),
    card_sections=build_card_sections(
        Attack={"In hand": "{}", "Fight": "{}", "Shoot": "{}", "Damage": "damage {}"},
        Defence={
            "Defence": "{}",
            "Parry": "parry {}",
            "Dodge": "dodge {}",
            "vs shots": "against shots {}",
            "Toughness": "toughness {}",
        },
        Move={"Move": "{}", "Kg": "load {} kg"},
        Feats={"Unexpended": "{}"},
    ),
    glossary={
        "+4 ▲3": "A roll's bonus, with three good dice: roll them too, and keep the best",
        "+2 ▼1": "A roll's bonus, with one bad die: roll it too, and keep the worst",
        "Health": "Endurance and Blood together: the damage that it takes to fall",
        "may use": "An Impact feat that the last attack allows; p uses it",
    },
)
