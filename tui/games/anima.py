from tableside.tui.games import GameStyle, build_card_sections
lazy from tableside.tui.games.anima_sheet import LAYOUT

STYLE = GameStyle(
    "#b69cff",
    load_layout=lambda: LAYOUT,
    pips="▮▯",
    roster_meter_keys=("zeon", "pp", "fatigue"),
    meter_labels={"lp": "Life"},
    card_sections=build_card_sections(
        Attack={"Attack": "{}", "Damage": "damage {}"},
        Defence={"Block": "block {}", "Shield block": "shield {}", "Dodge": "dodge {}"},
        Magic={"Magic Proj.": "projection {}", "Shield Proj.": "for shields {}", "MA": "gathers {} Zeon a turn"},
        Psychic={"Psychic Proj.": "projection {}", "Potential": "potential {}"},
        Armor={"Armor Types": "{}"},
        Resist={"PhR": "physical {}", "MR": "magic {}", "PsR": "psychic {}"},
        Speed={"Initiative": "initiative {}", "Feet a turn": "move {} ft", "Movement": "", "Actions": ""},
    ),
    glossary={
        "LP": "Life Points",
        "AT": "Armor Type: how well the armor stops one kind of damage",
        "PhR": "Physical Resistance; MR is Magic, PsR Psychic, DR Disease and VR Venom",
        "PP": "Psychic Points",
        "MA": "Magic Accumulation: the Zeon gathered in a turn",
        "DP": "Development Points, which buy abilities",
    },
)
