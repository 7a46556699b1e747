"""The registry of games. A game's modules are imported on first use."""

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import NamedTuple

from tableside.rules.errors import RuleError
lazy from tableside.rules.engine.game_interface import AnyGame
lazy from tableside.rules.games.anima import dice_terms as anima_dice
lazy from tableside.rules.games.anima.game import GAME as ANIMA
lazy from tableside.rules.games.anima.importers import foundry_actor, foundry_items, workbook
lazy from tableside.rules.games.anomaly import dice_terms as anomaly_dice
lazy from tableside.rules.games.anomaly.game import GAME as ANOMALY
lazy from tableside.rules.games.exalted import dice_terms as exalted_dice
lazy from tableside.rules.games.exalted.game import GAME as EXALTED
lazy from tableside.rules.games.exalted.importers import anathema, generator_catalog, generator_character
lazy from tableside.rules.games.late_legends import dice_terms as late_legends_dice
lazy from tableside.rules.games.late_legends.game import GAME as LATE_LEGENDS
lazy from tableside.rules.games.randomanime import dice_terms as randomanime_dice
lazy from tableside.rules.games.randomanime.game import GAME as RANDOMANIME
lazy from tableside.rules.importing.importer import Importer

# NamedTuple evaluates its annotations, which would resolve the lazy imports. An alias defers that.
type GameLoader = Callable[[], AnyGame]
type ImporterLoader = Callable[[], Sequence[Importer]]


class GameEntry(NamedTuple):
    title: str
    load_game: GameLoader
    load_dice_terms: Callable[[], ModuleType]
    """Separate from `load_game`, so that `tableside roll` does not import the engine."""
    load_importers: ImporterLoader = tuple
    """Returns the formats of other programs, in the order in which they are tried."""


GAME_REGISTRY = {
    "randomanime": GameEntry("RandomAnime Fantasy", lambda: RANDOMANIME, lambda: randomanime_dice),
    "anima": GameEntry(
        "Anima: Beyond Fantasy", lambda: ANIMA, lambda: anima_dice, lambda: (workbook, foundry_actor, foundry_items)
    ),
    "exalted": GameEntry(
        "Exalted, first edition",
        lambda: EXALTED,
        lambda: exalted_dice,
        lambda: (anathema, generator_character, generator_catalog),
    ),
    "late-legends": GameEntry("Late Legends", lambda: LATE_LEGENDS, lambda: late_legends_dice),
    "anomaly": GameEntry("Anomaly", lambda: ANOMALY, lambda: anomaly_dice),
}
GAME_TITLES = {key: entry.title for key, entry in GAME_REGISTRY.items()}


def get_game_entry(game_key: str) -> GameEntry:
    if game_key not in GAME_REGISTRY:
        raise RuleError(
            f"This version has no game called “{game_key}”.", f"It has {', '.join(GAME_TITLES)}.", code="unknown_game"
        )
    return GAME_REGISTRY[game_key]


def load_game(game_key: str) -> AnyGame:
    return get_game_entry(game_key).load_game()
