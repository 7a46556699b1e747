"""The lines of a caster's card: what is accumulated, concentrated on, shielded and maintained."""

from collections.abc import Iterator

from tableside.rules.engine.durations import format_duration
from tableside.rules.engine.entities import Effect
from tableside.rules.engine.game_interface import PowerStatus
from tableside.rules.games.anima.casting import zeon
from tableside.rules.games.anima.combatant import Combatant, GameState
from tableside.rules.games.anima.state import SHIELD_POINTS, Concentration, ZeonAccumulation
from tableside.rules.text import format_count
lazy from tableside.rules.games.anima.casting import concentration, tiers
lazy from tableside.rules.games.anima.ki import accumulation as ki_accumulation
lazy from tableside.rules.games.anima.ki import techniques


def format_wait(turn_count: int | None) -> str:
    return "out of reach" if turn_count is None else f"in {format_count(turn_count, 'turn')}" if turn_count else "ready"


def _describe_accumulation(combatant: Combatant, accumulation: ZeonAccumulation) -> PowerStatus:
    """Without a prepared spell, the goal is the cheapest spell that is not yet paid for."""
    total, name, cost = zeon.get_accumulated_zeon(combatant), accumulation.spell_name, accumulation.spell_zeon
    if not name:
        costs = [(tiers.build_base_tier(row).zeon, row.name) for row in combatant.profile.spells]
        cost, name = min((each for each in costs if each[0] > total), default=(0, ""))
    path = row.path if (row := combatant.rulebook.powers.get(accumulation.spell_name)) else ""
    clauses = [
        f"{name} {format_wait(zeon.count_remaining_turns(combatant, cost, path))}" if name else "every spell ready"
    ]
    if accumulation.spell_name and total >= cost:
        clauses.append(
            f"waits {format_count(combatant.profile.scores['POW'] - accumulation.waited_turn_count, 'turn')}"
        )
    elif zeon.is_gain_halved(combatant):
        clauses.append("halved this turn")
    else:
        clauses.append(f"+{zeon.compute_prepared_rate(combatant, accumulation.spell_name)} a turn")
    return PowerStatus("Accumulated", ", ".join(clauses), total, cost)


def _describe_concentration(campaign: GameState, combatant: Combatant, current: Concentration) -> PowerStatus:
    seconds, turn_seconds = concentration.count_seconds(campaign, current), combatant.rulebook.settings.turn_seconds
    if current.power_name == concentration.RITUAL:
        elapsed = format_count(seconds // turn_seconds, "turn") if campaign.fight.round else format_duration(seconds)
        return PowerStatus("Ritual", f"{elapsed} so far")
    text = f"{current.power_name} {concentration.compute_bonus(combatant, seconds):+}"
    if threshold := next((each for each in concentration.list_thresholds(combatant) if each > seconds), 0):
        turn_count = -(-(current.start_seconds + threshold - campaign.clock.seconds) // turn_seconds)
        text += f", {concentration.compute_bonus(combatant, threshold):+} {format_wait(turn_count)}"
    return PowerStatus("Concentrating", text)


def _describe_upkeep(combatant: Combatant, effect: Effect) -> str:
    pools, period = combatant.profile.pools, effect.upkeep_period
    if costs := [
        f"{amount} {pools[key].label if key in pools else key}" for key, amount in effect.upkeep.items() if amount
    ]:
        return f"{' and '.join(costs)} a {period}"
    return "innate" if effect.upkeep else ""


def iter_power_statuses(campaign: GameState, combatant: Combatant) -> Iterator[PowerStatus]:
    if combatant.state.accumulation:
        yield _describe_accumulation(combatant, combatant.state.accumulation)
    if (bonus := combatant.turn.casting_turn.bonus_zeon) < 0:
        yield PowerStatus("MA", f"{bonus} this turn, for acting after casting")
    if combatant.state.ki:
        progress = list(techniques.iter_progress(campaign, combatant))
        for name, amounts, turn_count in progress:
            yield PowerStatus("Ki", f"{name} {format_wait(turn_count)}: {amounts}")
        if not progress:
            yield PowerStatus("Ki", ki_accumulation.format_amounts(ki_accumulation.compute_available(combatant)))
    if current := concentration.find_concentration(combatant):
        yield _describe_concentration(campaign, combatant, current)
    for effect in combatant.effects:
        points = f"{effect.variables[SHIELD_POINTS]} points" if SHIELD_POINTS in effect.variables else ""
        if text := ", ".join(filter(None, [points, _describe_upkeep(combatant, effect)])):
            yield PowerStatus("Shield" if points else "Maintains", f"{effect.label}: {text}")
