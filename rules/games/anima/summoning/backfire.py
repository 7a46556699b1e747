"""What a badly failed summoning check does, besides its cost in Zeon."""

from tableside.rules.engine import effects
from tableside.rules.engine.entities import Character
from tableside.rules.engine.tactics import OPPOSING_SIDES
from tableside.rules.games.anima.combatant import GameContext, GameState
from tableside.rules.games.anima.summoning import creatures

BACKFIRE_MARGIN, REVERSAL_MARGIN, DISASTER_MARGIN = 51, 76, 101

_WORSE_RESULTS = {
    "Summon": ("A horde of its kind follows it", "The summoner is drawn before a being of the opposite nature"),
    "Control": ("The creature controls the summoner instead", "The creature controls the summoner for life"),
    "Bind": ("The freed creatures are immune as well", "The summoner's fate is tied to the creature's"),
    "Banish": ("More of its kind arrive, all immune", "A legion of its kind arrives, all immune"),
}
"""What the GM applies from `REVERSAL_MARGIN`, and from `DISASTER_MARGIN`."""


def _format_immunity(ability: str) -> str:
    return f"Immune to {ability}"


def is_immune(campaign: GameState, creature: Character, summoner: Character, ability: str) -> bool:
    effect = campaign.find_effect(creature, _format_immunity(ability))
    return effect is not None and effect.source_id == summoner.id


def _grant_immunity(context: GameContext, creature: Character, summoner: Character, ability: str) -> None:
    label = _format_immunity(ability)
    effects.apply_effect(context, creature, label, effects.UNTIL_REMOVED, source=summoner, origin="public")


def _spawn_opponent(context: GameContext, summoner: Character, level: int) -> None:
    """Bring the lowest creature above `level`. If the bestiary has none, the GM does."""
    rows = [row for row in creatures.list_summonable(context.rulebook) if creatures.get_row_level(row) > level]
    if not rows:
        context.log.add_gm_message(f"A hostile being above level {level} arrives instead: add one.")
        return
    row = min(rows, key=creatures.get_row_level)
    creature = creatures.spawn_creature(context, row, OPPOSING_SIDES[summoner.side], summoner.is_hidden)
    for ability in ("Control", "Bind"):
        _grant_immunity(context, creature, summoner, ability)


def apply_backfire(
    context: GameContext, summoner: Character, ability: str, level: int, creature: Character | None, margin: int
) -> None:
    """`creature` is None for Summon."""
    if creature is None:
        _spawn_opponent(context, summoner, level)
    else:
        _grant_immunity(context, creature, summoner, ability)
    if ability == "Bind":
        creatures.free_bound_creatures(context, summoner)
    if margin >= REVERSAL_MARGIN:
        context.log.add_gm_message(f"{_WORSE_RESULTS[ability][margin >= DISASTER_MARGIN]}: apply it as you see fit.")
