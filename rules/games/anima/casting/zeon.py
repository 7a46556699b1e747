"""Accumulating Zeon.

The current turn's gain is derived from the turn's state, so an action that halves it needs no hook.
"""

from functools import lru_cache
from typing import Any

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.errors import RuleError
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.combatant import Combatant, CombatStats, GameContext, get_combatant
from tableside.rules.games.anima.state import CastingTurn, ZeonAccumulation
from tableside.rules.modifiers import Modifier, ModifierTotal, sum_modifiers
from tableside.rules.serialization import Origin, replace

METER_KEY = "accumulated_zeon"
_MA_TRAITS_BY_CONDITION = {"No gestures": "MA % without gestures", "No speech": "MA % without speech"}
PREPARED_PAIN_BONUS = 40


def _halve_to_five(amount: int) -> int:
    """Return half of `amount`, rounded up to a multiple of 5."""
    return min(amount, -(-amount // 10) * 5)


def _get_impediment(stats: CombatStats, rate: int, origin: Origin) -> Modifier:
    """Return the worse loss from being unable to gesture or to speak: half of `rate`, or by advantages none or all."""
    percents = {
        label: 50 + stats.profile[trait]
        for label, trait in _MA_TRAITS_BY_CONDITION.items()
        if label in stats.effect_labels
    }
    label, percent = min(percents.items(), key=lambda item: item[1], default=("", 100))
    return Modifier(label, 0 if percent >= 100 else (_halve_to_five(rate) if percent > 0 else 0) - rate, origin)


@lru_cache(RULE_CACHE_SIZE)
def compute_rate(stats: CombatStats, path: str = "") -> ModifierTotal:
    """Return the Zeon that a turn without other actions adds, for a spell of `path`."""
    total = sum_modifiers(stats.get_rating("MA"), stats.profile.get_affinity(path), *stats.list_modifiers("ma"))
    if stats.settings.penalties_lower_ma:
        origin = stats.rulebook.get_setting_origin("penalties_lower_ma", "public")
        total = total.add_modifiers(_get_impediment(stats, total.total, origin))
        penalty = -sum([min(0, modifier.amount) for modifier in stats.all_action_modifiers])
        total = total.add_modifiers(Modifier("half of penalties", -5 * -(-penalty // 10), origin))
    return total.add_modifiers(Modifier("the least", max(0, -total.total), "public"))


def is_gain_halved(combatant: Combatant) -> bool:
    turn, casting = combatant.turn, combatant.turn.casting_turn
    has_other_action = turn.action_count > casting.spell_action_count or turn.defense_count > casting.shield_count
    return has_other_action and combatant.rulebook.settings.actions_halve_ma


def compute_prepared_rate(combatant: Combatant, spell_name: str) -> int:
    row = combatant.rulebook.powers.get(spell_name)
    return compute_rate(combatant.stats, row.path if row else "").total


def _get_turn_rate(combatant: Combatant, path: str) -> int:
    accumulation = combatant.state.accumulation
    return accumulation.rate if accumulation else compute_rate(combatant.stats, path).total


def _compute_gain(combatant: Combatant, path: str = "") -> int:
    casting, rate = combatant.turn.casting_turn, _get_turn_rate(combatant, path)
    rate = 0 if casting.is_closed else _halve_to_five(rate) if is_gain_halved(combatant) else rate
    return rate + casting.bonus_zeon


def get_castable_zeon(combatant: Combatant, path: str = "") -> int:
    """Return the Zeon that a spell of `path` can use now. One turn's gain is available without `accumulate`."""
    reserve = combatant.get_available_points("zeon")
    if not combatant.is_in_fight:
        return reserve
    stored = combatant.state.accumulation.stored if combatant.state.accumulation else 0
    return max(0, min(reserve, stored + _compute_gain(combatant, path) - combatant.turn.casting_turn.spent_zeon))


def get_accumulated_zeon(combatant: Combatant) -> int:
    return get_castable_zeon(combatant) if combatant.state.accumulation else 0


def count_remaining_turns(combatant: Combatant, zeon: int, path: str = "") -> int | None:
    """Return the further turns of accumulating that `zeon` needs, or None if it will never be reached."""
    if (missing := zeon - get_castable_zeon(combatant, path)) <= 0:
        return 0
    if combatant.turn.casting_turn.spent_zeon:
        missing = zeon + get_overdraft(combatant)  # the remainder of a casting returns to the reserve
    rate = compute_rate(combatant.stats, path).total
    return -(-missing // rate) if rate and zeon <= combatant.get_available_points("zeon") else None


def update_casting_turn(context: GameContext, character: Character, **changes: Any) -> None:
    if not context.campaign.get_slot(character):
        return  # no round would reset it
    turn = action_economy.get_turn_state(context, character)
    action_economy.set_turn_state(context, character, replace(turn, casting=replace(turn.casting_turn, **changes)))


def _set_accumulation(context: GameContext, character: Character, accumulation: ZeonAccumulation | None) -> None:
    context.campaign.set_state(character, replace(context.campaign.get_state(character), accumulation=accumulation))


def _require_turn_order(context: GameContext, character: Character) -> None:
    if not (context.campaign.fight.round and context.campaign.get_slot(character)):
        raise RuleError(f"{character.name} is not in a fight.", "Outside one, “use” casts at once.", code="no_fight")


def set_accumulated_zeon(context: GameContext, character: Character, zeon: int) -> None:
    combatant = get_combatant(context.campaign, character)
    if not zeon:
        _set_accumulation(context, character, None)
        return
    _require_turn_order(context, character)
    accumulation = combatant.state.accumulation or ZeonAccumulation(rate=compute_rate(combatant.stats).total)
    stored = zeon - _compute_gain(combatant) + combatant.turn.casting_turn.spent_zeon
    _set_accumulation(context, character, replace(accumulation, stored=stored))


def spend_fatigue(context: GameContext, character: Character, points: int) -> None:
    """Add the bonus of `points` Fatigue to this turn's gain. Their penalty starts with the next turn."""
    if not points:
        return
    before = get_combatant(context.campaign, character)
    bonus = action_economy.spend_fatigue(context, character, points).amount
    if not before.state.accumulation:
        bonus += _compute_gain(before) - _compute_gain(get_combatant(context.campaign, character))
    update_casting_turn(context, character, bonus_zeon=before.turn.casting_turn.bonus_zeon + bonus)


def _log_total(context: GameContext, character: Character) -> None:
    combatant = get_combatant(context.campaign, character)
    accumulation, text = combatant.state.accumulation, f" has accumulated {get_accumulated_zeon(combatant)} Zeon"
    if accumulation and accumulation.spell_name:
        text += f" of {accumulation.spell_zeon} for {accumulation.spell_name}"
    context.log.add_message(character, redact_text(character, text, " accumulates Zeon"), ".")


def start_accumulating(
    context: GameContext, character: Character, fatigue: int = 0, spell_name: str = "", spell_zeon: int = 0
) -> None:
    """Begin to accumulate, or change the prepared spell. It takes no action."""
    _require_turn_order(context, character)
    context.require_able(character)
    combatant = get_combatant(context.campaign, character)
    casting, reserve = combatant.turn.casting_turn, combatant.get_available_points("zeon")
    rule = f"{character.name} has already cast or stopped this turn, and can accumulate again in the next."
    context.require_rule(combatant.state.accumulation or casting.can_accumulate, rule, code="already_cast")
    rule = f"{spell_name or 'Accumulating'} needs {max(1, spell_zeon)} Zeon and {character.name} has {reserve}."
    context.require_rule(reserve >= max(1, spell_zeon), rule, code="insufficient_resource")
    accumulation = combatant.state.accumulation or ZeonAccumulation(rate=compute_prepared_rate(combatant, spell_name))
    if spell_name:
        accumulation = replace(accumulation, spell_name=spell_name, spell_zeon=spell_zeon)
    _set_accumulation(context, character, accumulation)
    spend_fatigue(context, character, fatigue)
    _log_total(context, character)


def stop_accumulating(context: GameContext, character: Character, is_lost: bool = False) -> None:
    """Return the accumulated Zeon to the reserve, less the setting `zeon_return_loss`, or lose all if `is_lost`."""
    combatant = get_combatant(context.campaign, character)
    if not (combatant.state.accumulation and "zeon" in combatant.profile.pools):
        _set_accumulation(context, character, None)
        return
    remainder, state = get_accumulated_zeon(combatant), replace(combatant.state, accumulation=None)
    loss = remainder if is_lost else min(remainder, context.rulebook.settings.zeon_return_loss)
    context.campaign.set_state(character, state.with_spent_points("zeon", state.spent_points.get("zeon", 0) + loss))
    update_casting_turn(context, character, is_closed=True, bonus_zeon=0)
    if remainder:
        left = combatant.get_remaining_points("zeon") - loss
        text = redact_text(character, f" and loses {loss} of {remainder} Zeon: {left} left")
        origin = context.rulebook.get_setting_origin("zeon_return_loss", "public")
        context.log.add_message(character, " stops accumulating", text, ".", origin=origin)


def settle_casting(context: GameContext, character: Character) -> None:
    """After a turn with a casting, return the remainder."""
    state = context.campaign.get_state(character)
    if state.accumulation and state.turn.casting_turn.spent_zeon:
        stop_accumulating(context, character)


def store_gain(context: GameContext, character: Character) -> None:
    """Keep the gain of the round that is ending. Call it before the turn's state is reset."""
    settle_casting(context, character)
    combatant = get_combatant(context.campaign, character)
    if accumulation := combatant.state.accumulation:
        if accumulation.rate and is_gain_halved(combatant):
            origin = context.rulebook.get_setting_origin("actions_halve_ma", "public")
            context.log.add_message(character, " acted, which halved the turn's Zeon.", origin=origin)
        _set_accumulation(context, character, replace(accumulation, stored=get_castable_zeon(combatant), rate=0))


def add_gain(context: GameContext, character: Character) -> None:
    """Add the gain of the round that is starting. A prepared spell that is paid for waits instead."""
    combatant = get_combatant(context.campaign, character)
    if not (accumulation := combatant.state.accumulation):
        return
    is_waiting = bool(accumulation.spell_name) and get_castable_zeon(combatant) >= accumulation.spell_zeon
    if combatant.status != "up" or (is_waiting and accumulation.waited_turn_count >= combatant.profile.scores["POW"]):
        stop_accumulating(context, character)
        return
    if is_waiting:
        accumulation = replace(accumulation, waited_turn_count=accumulation.waited_turn_count + 1)
    else:
        accumulation = replace(accumulation, rate=compute_prepared_rate(combatant, accumulation.spell_name))
    _set_accumulation(context, character, accumulation)
    _log_total(context, character)


def withstand_damage(context: GameContext, character: Character, damage: int) -> None:
    """Roll Withstand Pain to keep the accumulated Zeon after `damage`."""
    combatant = get_combatant(context.campaign, character)
    if not (accumulation := combatant.state.accumulation) or not get_accumulated_zeon(combatant):
        return
    if combatant.status != "up":
        stop_accumulating(context, character)
        return
    stats, bonus = combatant.stats, Modifier("prepared", PREPARED_PAIN_BONUS * bool(accumulation.spell_name), "public")
    total = stats.compute_ability("Withstand Pain").add_modifiers(bonus)
    check = stats.build_check("Withstand Pain", total, 2 * damage)
    result = context.roller.make_roll(RollRequest(character, "Withstand Pain", check, total, str(2 * damage)))
    if check.is_success(result):
        context.log.add_message(character, " keeps the accumulated Zeon.", origin="public")
    else:
        is_lost = stats.settings.pain_loses_zeon and not replace(check, difficulty=damage).is_success(result)
        stop_accumulating(context, character, is_lost)


def can_cast_innately(combatant: Combatant, zeon: int) -> bool:
    has_innate_spell = any(effect.upkeep.get("zeon") == 0 for effect in combatant.effects)
    is_idle = not (combatant.state.accumulation or has_innate_spell) and combatant.turn.casting_turn.can_accumulate
    return is_idle and combatant.rulebook.settings.innate_magic and 0 < zeon <= combatant.profile["Innate magic"]


def can_pay_now(combatant: Combatant, zeon: int, path: str) -> bool:
    return zeon <= get_castable_zeon(combatant, path) or can_cast_innately(combatant, zeon)


def record_casting(context: GameContext, character: Character, zeon: int, path: str, is_innate: bool) -> None:
    if is_innate:
        update_casting_turn(context, character, is_closed=True)
        return
    combatant = get_combatant(context.campaign, character)
    casting, rate = combatant.turn.casting_turn, _get_turn_rate(combatant, path)
    halvable = 0 if is_gain_halved(combatant) or casting.is_closed else rate - _halve_to_five(rate)
    stored = combatant.state.accumulation.stored if combatant.state.accumulation else 0
    remainder = max(0, stored + _compute_gain(combatant, path) - casting.spent_zeon - zeon)
    spent_halvable = max(casting.spent_halvable_zeon, halvable - remainder)
    update_casting_turn(context, character, spent_zeon=casting.spent_zeon + zeon, spent_halvable_zeon=spent_halvable)


def get_overdraft(combatant: Combatant) -> int:
    """Return the Zeon that was cast this turn, and that a later action has since halved away."""
    return combatant.turn.casting_turn.spent_halvable_zeon if is_gain_halved(combatant) else 0


def carry_overdraft(context: GameContext, character: Character) -> CastingTurn | None:
    """Return what the next turn begins with. Call it before the turn's state is reset."""
    if not (overdraft := get_overdraft(get_combatant(context.campaign, character))):
        return None
    text = redact_text(character, f"{overdraft} Zeon", "Zeon")
    context.log.add_message(
        character, " acted after casting, which takes ", text, " off the next turn.", origin="house"
    )
    return CastingTurn(bonus_zeon=-overdraft)
