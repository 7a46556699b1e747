from tableside.rules.views.sheet_layout import SheetLayout, Step, Tab, build_box
from tableside.tui.games import GameStyle

_TABS = (Tab("Purse", (build_box("Heads", "might", "stat:Needs"), build_box("Tails", "hearts", "meter:*"))),)
_LAYOUT = SheetLayout(lambda rulebook, sheet: _TABS, (Step("Spend", "Spend the points.", ("Purse",), ("Points",)),))

STYLE = GameStyle("#c0c0c0", max_dot_rating=3, load_layout=lambda: _LAYOUT)
