"""The visual style of each game."""

from collections.abc import Callable, Mapping, Sequence

import msgspec

lazy from tableside.rules.views.sheet_layout import DEFAULT_LAYOUT, SheetLayout
lazy from tableside.saves.exporters.character_sheet import PrintStyle
lazy from tableside.tui.games.anima import STYLE as ANIMA_STYLE
lazy from tableside.tui.games.anomaly import STYLE as ANOMALY_STYLE
lazy from tableside.tui.games.exalted import STYLE as EXALTED_STYLE
lazy from tableside.tui.games.late_legends import STYLE as LATE_LEGENDS_STYLE
lazy from tableside.tui.games.randomanime import STYLE as RANDOMANIME_STYLE

type CardSections = frozendict[str, frozendict[str, str]]


def build_card_sections(**sections: Mapping[str, str]) -> CardSections:
    return frozendict({heading: frozendict(templates) for heading, templates in sections.items()})


class GameStyle(msgspec.Struct, frozen=True):
    accent: str
    max_dot_rating: int = 0
    """Ratings up to this value are drawn as dots, as on the game's paper sheet."""
    pips: str = "●○"
    """The full and the empty pip."""
    boxes: Mapping[str, str] = frozendict({" ": "■", "/": "◪", "X": "□"})
    """The one-column glyph for each mark of a health box."""
    roster_meter_keys: Sequence[str] = ()
    """The meters that the roster shows after health, most important first: as many of a character's as fit."""
    meter_labels: Mapping[str, str] = frozendict()
    """By key, the names of the meters whose own labels are abbreviations."""
    action_meters: Mapping[str, str] = frozendict()
    """By key, the full and the empty pip of each meter that the card shows in place of the action economy."""
    card_sections: CardSections = frozendict()
    """By heading, the card's stats: a glob for the stat's label, and its wording. In that, {} is the value and * is
    what the glob matched. An empty wording omits the stat.
    """
    suffix_words: Mapping[str, str] = frozendict()
    """What the card writes for a capital letter that follows a number."""
    glossary: Mapping[str, str] = frozendict()
    """The game's marks and abbreviations, with their meanings, for the help."""
    load_layout: Callable[[], SheetLayout] = lambda: DEFAULT_LAYOUT
    """A function, so that the layout is imported only when a sheet is drawn."""

    def build_print_style(self) -> PrintStyle:
        return PrintStyle(self.accent, self.max_dot_rating, self.load_layout())


DEFAULT_STYLE = GameStyle("#8fb4d9")
STYLE_LOADERS: dict[str, Callable[[], GameStyle]] = {
    "randomanime": lambda: RANDOMANIME_STYLE,
    "anima": lambda: ANIMA_STYLE,
    "exalted": lambda: EXALTED_STYLE,
    "late-legends": lambda: LATE_LEGENDS_STYLE,
    "anomaly": lambda: ANOMALY_STYLE,
}


def get_game_style(game_key: str) -> GameStyle:
    return STYLE_LOADERS[game_key]() if game_key in STYLE_LOADERS else DEFAULT_STYLE
