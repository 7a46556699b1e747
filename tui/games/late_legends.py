from tableside.tui.games import GameStyle, build_card_sections
lazy from tableside.tui.games.late_legends_sheet import LAYOUT

STYLE = GameStyle(
    "#6cb6ff",
    load_layout=lambda: LAYOUT,
    max_dot_rating=12,
    action_meters={"actions": "◆◇", "specials": "★☆", "abilities": "▲△", "reactions": "●○"},
    card_sections=build_card_sections(
        Party={"Party turns": "{} more turns this round"},
        Attack={"Power": "{}", "Power, *": "*: {}"},
        Crit={"Crit": "{}% chance", "Crit +": "+{} damage"},
        Block={"P block": "{}% physical", "M block": "{}% magical", "Block +": "stops {} damage"},
        Dodge={"Dodge": "{}%", "Move": "move {} m"},
        Armor={"P armor": "{} physical", "M armor": "{} magical", "Elements": "{}"},
        Slots={"Slots": "{}"},
        Uses={"Uses": "{}"},
        Skills={"Save": "save height {}", "True +": "+{} true damage", "Shield +": "+{} shield"},
    ),
    glossary={
        "★ ☆": "The special: a small action, left and spent",
        "▲ △": "The round's ability roll, left and spent",
        "● ○": "Reactions left and spent; they pay for blocks and dodges",
        "Slots": "Cooldowns: ● is ready, a number is the turns to wait, ○ a spent Ultimate",
        "adv dis": "Advantages and disadvantages: extra dice, keeping the best or the worst",
    },
)
