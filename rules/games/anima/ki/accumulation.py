"""Accumulating Ki over turns, and releasing it for a technique.

The reserve still counts accumulated Ki. A turn's gain is stored whole, and halved when it is read if the character
has acted, so no action needs to know about Ki.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from math import ceil

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.command_log import CommandLog, Event, redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.engine.game_interface import Meter
from tableside.rules.games.anima.combatant import Combatant, CombatStats, GameContext, get_combatant
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import GENERIC_KI, KI_POOL_KEYS, Power
from tableside.rules.games.anima.state import KiState, State
from tableside.rules.serialization import replace
from tableside.rules.text import format_count

METER_PREFIX = "accumulated_"
PENALTY_PER_RATE_POINT = 20

type KiAmounts = Mapping[str, int]
"""Ki by meter key."""


def format_amounts(amounts: KiAmounts) -> str:
    return ", ".join(f"{pool} {amounts[key]}" for key, pool in KI_POOL_KEYS.items() if key in amounts)


def select_ki(costs: Mapping[str, int]) -> dict[str, int]:
    """Return the part of `costs` that must be accumulated. Generic Ki need not be."""
    return {key: amount for key, amount in costs.items() if key in KI_POOL_KEYS and amount > 0}


def list_techniques(profile: Profile) -> list[Power]:
    return [power for power in profile.powers if power.kind == "technique"]


@lru_cache(RULE_CACHE_SIZE)
def compute_rates(stats: CombatStats) -> frozendict[str, int]:
    profile, reduction = stats.profile, 0
    if stats.settings.penalties_slow_ki:
        penalty = sum([min(0, modifier.amount) for modifier in stats.all_action_modifiers])
        reduction = -penalty // PENALTY_PER_RATE_POINT
    pools = {key: pool for key, pool in KI_POOL_KEYS.items() if key in profile.pools}
    return frozendict({key: max(0, profile[f"Accumulation {pool}"] - reduction) for key, pool in pools.items()})


def get_available(combatant: Combatant, key: str) -> int:
    """Return the Ki of pool `key` that a technique can use now. Without `accumulate`, that is one turn's gain."""
    turn, ki = combatant.turn, combatant.state.ki
    gain = ki.gain.get(key, 0) if ki else 0 if turn.has_released_ki else compute_rates(combatant.stats).get(key, 0)
    if turn.action_count or turn.defense_count or turn.attack_count:
        gain = -(-gain // 2)
    return min(gain + (ki.accumulated.get(key, 0) if ki else 0), combatant.get_available_points(key))


def compute_available(combatant: Combatant) -> dict[str, int]:
    return {key: get_available(combatant, key) for key in KI_POOL_KEYS if key in combatant.profile.pools}


def count_remaining_turns(combatant: Combatant, costs: KiAmounts) -> int | None:
    """Return the further turns, with no other action, until `costs` are accumulated; None if they never will be."""
    rates, turn_count = compute_rates(combatant.stats), 0
    for key, cost in costs.items():
        if (missing := cost - get_available(combatant, key)) > 0:
            if not rates.get(key) or cost > combatant.get_available_points(key):
                return None
            turn_count = max(turn_count, ceil(missing / rates[key]))
    return turn_count


def _set_ki_state(context: GameContext, character: Character, ki: KiState | None) -> None:
    context.campaign.set_state(character, replace(context.campaign.get_state(character), ki=ki))


class KiAccumulated(Event, frozen=True):
    character: Character
    combatant: Combatant

    def write_to(self, log: CommandLog) -> None:
        text = redact_text(self.character, f": {format_amounts(compute_available(self.combatant))}")
        log.add_message(self.character, " accumulates Ki", text, ".", origin="public")


def start_accumulating(context: GameContext, character: Character, technique_name: str = "") -> None:
    combatant = get_combatant(context.campaign, character)
    context.require_fight()
    context.require_able(character)
    rule = f"{character.name} needs Ki Control to accumulate Ki."
    context.require_rule(combatant.profile.can_accumulate_ki, rule, code="unmet_prerequisite")
    rule = f"{character.name} is already accumulating Ki."
    context.require_rule(not combatant.state.ki, rule, "End it with “accumulate stop”.", code="already_accumulating")
    gain = frozendict() if combatant.turn.has_released_ki else compute_rates(combatant.stats)
    _set_ki_state(context, character, KiState(gain=gain, technique=technique_name))
    context.emit_event(KiAccumulated(character, get_combatant(context.campaign, character)))


def stop_accumulating(context: GameContext, character: Character) -> None:
    if context.campaign.get_state(character).ki:
        _set_ki_state(context, character, None)
        context.log.add_message(character, " stops accumulating Ki.")


def begin_turn(context: GameContext, character: Character) -> None:
    """Add the rates of a character who is accumulating, or pay to hold a named technique that is ready."""
    combatant = get_combatant(context.campaign, character)
    if not (ki := combatant.state.ki):
        return
    if combatant.status != "up":
        stop_accumulating(context, character)
        return
    row = context.rulebook.powers.get(ki.technique)
    costs = select_ki(row.cost) if row else {}
    if not (row and costs) or count_remaining_turns(combatant, costs) != 0:
        _set_ki_state(context, character, replace(ki, gain=compute_rates(combatant.stats)))
        context.emit_event(KiAccumulated(character, get_combatant(context.campaign, character)))
    elif payment := allocate_generic_ki(
        combatant, (reserved := {} if combatant.profile.has_unified_ki else costs) | {GENERIC_KI: max(1, row.level)}
    ):
        context.pay_cost(character, Counter(payment) - Counter(reserved), f"holding {row.name}")
    else:
        stop_accumulating(context, character)


def end_turn(context: GameContext, character: Character) -> State:
    """Add the turn's gain to the total. Call this before the turn's actions are reset, since they halve it."""
    combatant = get_combatant(context.campaign, character)
    ki = replace(
        combatant.state.ki or KiState(), accumulated=frozendict(compute_available(combatant)), gain=frozendict()
    )
    return context.campaign.set_state(character, replace(combatant.state, ki=ki))


def release_ki(context: GameContext, character: Character, row: Power, costs: KiAmounts) -> None:
    """Require that `costs` are accumulated, and return the rest to the reserve. The caller pays them."""
    combatant = get_combatant(context.campaign, character)
    ki = combatant.state.ki
    context.require_rule(
        not row.in_advance or (ki and ki.technique == row.name),
        f"{row.name} must be declared in advance.",
        f'Begin with “accumulate ki technique="{row.name}"”.',
        code="not_declared",
    )
    # A cost above the reserve is refused by its payment, with a better message.
    is_affordable = all(cost <= combatant.get_available_points(key) for key, cost in costs.items())
    if is_affordable and (turn_count := count_remaining_turns(combatant, costs)) != 0:
        available = compute_available(combatant)
        amounts = format_amounts({key: available[key] for key in costs})
        remedy = f"It takes {format_count(turn_count, 'more turn')}." if turn_count else "Its rate is 0."
        context.require_rule(
            False,
            f"{row.name} needs Ki {format_amounts(costs)} accumulated, and {character.name} has {amounts}.",
            remedy if ki else f"Begin with “accumulate ki”. {remedy}",
            code="not_accumulated",
        )
    turn = replace(combatant.turn, has_released_ki=True)
    context.campaign.set_state(character, replace(combatant.state, ki=None, turn=turn))


def merge_unified_ki(profile: Profile, costs: Mapping[str, int]) -> dict[str, int]:
    """Return `costs` with all its Ki as generic Ki, if the pools of `profile` are unified."""
    merged = Counter[str]()
    for key, amount in costs.items():
        merged[GENERIC_KI if profile.has_unified_ki and key in KI_POOL_KEYS else key] += amount
    return dict(merged)


def allocate_generic_ki(combatant: Combatant, costs: Mapping[str, int]) -> dict[str, int] | None:
    """Return `costs` with its generic Ki taken from the fullest pools, or None if they have too little."""
    allocated = Counter({key: amount for key, amount in costs.items() if key != GENERIC_KI})
    keys = [key for key in KI_POOL_KEYS if key in combatant.profile.pools]
    remaining = Counter({key: combatant.get_remaining_points(key) - allocated[key] for key in keys})
    if costs[GENERIC_KI] > (+remaining).total():
        return None
    for _ in range(costs[GENERIC_KI]):
        ((key, _),) = remaining.most_common(1)
        remaining[key] -= 1
        allocated[key] += 1
    return dict(allocated)


def require_generic_ki(
    context: GameContext, character: Character, costs: Mapping[str, int], purpose: str
) -> dict[str, int]:
    """Return `costs` with its generic Ki allocated to pools. If forced, the generic Ki is not paid."""
    combatant = get_combatant(context.campaign, character)
    allocated, total = allocate_generic_ki(combatant, costs), combatant.get_available_points(GENERIC_KI)
    rule = f"{purpose} costs {costs[GENERIC_KI]} Ki from any pools and {character.name} has {total}."
    context.require_rule(allocated is not None, rule, code="insufficient_resource")
    return allocated or {key: amount for key, amount in costs.items() if key != GENERIC_KI}


def iter_meters(combatant: Combatant) -> Iterator[Meter]:
    available = compute_available(combatant) if combatant.state.ki else {}
    for key, pool in KI_POOL_KEYS.items():
        if key in combatant.profile.pools:
            maximum = combatant.get_available_points(key)
            yield Meter(METER_PREFIX + key, f"Accumulated Ki {pool}", available.get(key, 0), maximum, is_drawn=False)


def set_accumulated(context: GameContext, character: Character, key: str, value: int) -> None:
    context.require_fight()
    ki = context.campaign.get_state(character).ki or KiState()
    _set_ki_state(context, character, replace(ki, accumulated=ki.accumulated | {key: value}, gain=ki.gain | {key: 0}))
