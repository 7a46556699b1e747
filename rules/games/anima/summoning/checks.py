"""The four summoning checks: their difficulty, ritual, cost and results."""

from typing import NamedTuple

from tableside.rules.content.rulebook import BestiaryRow
from tableside.rules.engine import effects, encounters, turn_order
from tableside.rules.engine.durations import DAY, HOUR, MINUTE, WEEK
from tableside.rules.engine.entities import CHARACTERS, Character, Effect
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.games.anima import action_economy, damage, recovery
from tableside.rules.games.anima.casting import concentration, zeon
from tableside.rules.games.anima.combatant import GameContext, GameState, get_combatant
from tableside.rules.games.anima.dice_terms.open_rolls import AbilityCheck
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.state import BANISHED, BOUND, CONTROLLED, UNCONTROLLED
from tableside.rules.games.anima.summoning import backfire, creatures
from tableside.rules.modifiers import Modifier, ModifierTotal

DIFFICULTY_PER_LEVEL = 20

_BASE_DIFFICULTIES = {"Summon": 140, "Control": 180, "Bind": 160, "Banish": 100}
MAX_GNOSIS = {"Summon": 40, "Control": 30, "Bind": 35, "Banish": 40}
_FAILURE_MULTIPLIERS = {10: 0, 25: 1, 75: 2, 100: 4}
"""The multiple of the Zeon that a failure by up to each margin costs. A worse one costs the whole reserve."""


class Ritual(NamedTuple):
    name: str
    bonus: int
    turn_count: int = 0
    seconds: int = 0

    @property
    def modifier(self) -> Modifier:
        return Modifier("ritual", self.bonus, "public")


RITUALS = (
    Ritual("at once", -100),
    Ritual("1 turn", -50, 1),
    Ritual("3 turns", -20, 3),
    Ritual("5 turns", 0, 5),
    Ritual("minute", 10, seconds=MINUTE),
    Ritual("hour", 20, seconds=HOUR),
    Ritual("6 hours", 30, seconds=6 * HOUR),
    Ritual("day", 40, seconds=DAY),
    Ritual("week", 50, seconds=WEEK),
    Ritual("month", 60, seconds=30 * DAY),
)


class Attempt(NamedTuple):
    summoner: Character
    ability: str
    modifiers: tuple[Modifier, ...]
    is_ritual_complete: bool = True
    vessel_presence: int | None = None


def compute_difficulty(ability: str, level: int) -> int:
    return _BASE_DIFFICULTIES[ability] + DIFFICULTY_PER_LEVEL * level


def compute_zeon(ability: str, level: int) -> int:
    match ability:
        case "Summon":
            return 20 * level or 10
        case "Control":
            return 40 * level or 20
        case "Bind":
            return max(5, 10 * level, 20 * level - 100)
    return max(5, 5 * level, 10 * level - 30, 20 * level - 120)


def list_completed_rituals(campaign: GameState, summoner: Character) -> list[Ritual]:
    """In a fight, the ritual is as long as `summoner` has concentrated. Outside one, the GM moves the clock."""
    current = concentration.find_concentration(get_combatant(campaign, summoner))
    if current and current.power_name == concentration.RITUAL:
        seconds = concentration.count_seconds(campaign, current)
    else:
        seconds = 0 if campaign.fight.round else MINUTE
    turn_seconds = campaign.rulebook.settings.turn_seconds
    return [each for each in RITUALS if each.seconds + each.turn_count * turn_seconds <= seconds]


def has_hold(campaign: GameState, summoner: Character, ability: str, creature: Character) -> bool:
    is_in_range = 0 < campaign.get_profile(creature)["Gnosis"] <= MAX_GNOSIS[ability]
    return is_in_range and not backfire.is_immune(campaign, creature, summoner, ability)


def build_check(campaign: GameState, attempt: Attempt, level: int) -> tuple[AbilityCheck, ModifierTotal]:
    stats = get_combatant(campaign, attempt.summoner).stats
    total = stats.compute_ability(attempt.ability).add_modifiers(*attempt.modifiers)
    return stats.build_check(attempt.ability, total, compute_difficulty(attempt.ability, level)), total


def compute_backfire_chance(campaign: GameState, attempt: Attempt, level: int) -> float:
    highest_total = compute_difficulty(attempt.ability, level) - backfire.BACKFIRE_MARGIN
    chances = build_check(campaign, attempt, level)[0].compute_chances()
    return sum(chance for result, chance in chances.items() if result.total <= highest_total)


def _roll_check(context: GameContext, attempt: Attempt, level: int, creature: Character | None) -> tuple[bool, int]:
    """Return whether the check passes, and its total less the difficulty."""
    context.begin_roll(attempt.summoner, "check")
    check, total = build_check(context.campaign, attempt, level)
    difficulty = compute_difficulty(attempt.ability, level)
    result = context.roller.make_roll(
        RollRequest(attempt.summoner, attempt.ability, check, total, str(difficulty), creature)
    )
    return check.is_success(result), result.total - difficulty


def _find_obstacle(attempt: Attempt, profile: Profile, cost: int, reserve: int) -> tuple[str, str, str] | None:
    """Return the rule, remedy and code of a refusal that depends on the creature's numbers in `profile`."""
    ability = attempt.ability
    if profile["Gnosis"] <= 0:
        return f"{ability} works only on a supernatural creature.", "Give it a Gnosis on its sheet.", "not_a_creature"
    if profile["Gnosis"] > MAX_GNOSIS[ability]:
        return f"{ability} has no hold on a creature with Gnosis over {MAX_GNOSIS[ability]}.", "", "gnosis_too_high"
    if attempt.vessel_presence is not None and attempt.vessel_presence < profile["Presence"]:
        return "The vessel's Presence is below the creature's.", "", "weak_vessel"
    if cost > reserve:
        return f"{ability} costs {cost} Zeon and {attempt.summoner.name} has {reserve}.", "", "insufficient_resource"
    return None


def _roll_attempt(
    context: GameContext, attempt: Attempt, profile: Profile, creature: Character | None, is_free: bool = False
) -> int:
    """Roll against the creature of `profile`, and pay the Zeon. Return the margin of a success, or 0."""
    summoner, ability, level = attempt.summoner, attempt.ability, creatures.get_level(profile)
    cost = 0 if is_free else compute_zeon(ability, level)
    before = get_combatant(context.campaign, summoner)
    used_abilities, reserve = before.turn.casting_turn.summoning_abilities, before.get_available_points("zeon")
    obstacle = _find_obstacle(attempt, profile, cost, reserve)
    # A refusal is free, so it would let a player find out a concealed creature's numbers.
    if obstacle and (creature is None or context.seat.knows_numbers(creature)):
        context.require_rule(False, *obstacle[:2], code=obstacle[2])
        obstacle = None
    is_immune = creature and backfire.is_immune(context.campaign, creature, summoner, ability)
    context.require_rule(not is_immune, f"That creature is immune to {summoner.name}'s {ability}.", code="immune")
    remedy = "Begin one with “concentrate ritual”, or choose a shorter one."
    context.require_rule(
        attempt.is_ritual_complete, "The ritual has not lasted that long.", remedy, code="short_ritual"
    )
    context.require_rule(ability not in used_abilities, f"{ability} is rolled once a turn.", code="already_rolled")
    penalty = action_economy.spend_action(context, summoner)
    concentration.set_concentration(context, summoner, None)
    zeon.update_casting_turn(context, summoner, summoning_abilities=(*used_abilities, ability))
    if obstacle:
        context.log.add_message(summoner, f"'s {ability} has no effect.")
        context.log.add_gm_message(obstacle[0])
        return 0
    is_passed, margin = _roll_check(context, attempt._replace(modifiers=(*attempt.modifiers, penalty)), level, creature)
    if is_passed:
        context.pay_cost(summoner, {"zeon": cost}, ability)
        return max(1, margin)
    backfires = -margin >= backfire.BACKFIRE_MARGIN and context.rulebook.settings.summoning_backfires and not is_free
    context.log.add_message(summoner, " fails, and it backfires." if backfires else " fails.", origin="public")
    _pay_for_failure(context, summoner, -margin, cost)
    if backfires:
        backfire.apply_backfire(context, summoner, ability, level, creature, -margin)
    return 0


def _pay_for_failure(context: GameContext, summoner: Character, margin: int, cost: int) -> None:
    reserve = get_combatant(context.campaign, summoner).get_available_points("zeon")
    loss = next((cost * factor for limit, factor in _FAILURE_MULTIPLIERS.items() if margin <= limit), reserve)
    if not context.rulebook.settings.summoning_failure_costs:
        loss = min(loss, cost)
    if loss and cost:
        damage.change_pool(context, summoner, "zeon", -loss)


def resolve_summon(context: GameContext, attempt: Attempt, row: BestiaryRow) -> None:
    if _roll_attempt(context, attempt, Profile(context.rulebook, encounters.build_bestiary_sheet(row)), None):
        creature = creatures.spawn_creature(context, row, attempt.summoner.side, attempt.summoner.is_hidden)
        effects.apply_effect(context, creature, UNCONTROLLED, effects.UNTIL_REMOVED, origin="public")


def resolve_control(context: GameContext, attempt: Attempt, creature: Character) -> None:
    """A repeated check on a creature that obeys is free, and failing it frees the creature."""
    control = context.campaign.find_effect(creature, CONTROLLED)
    is_repeat = control is not None and control.source_id == attempt.summoner.id
    if not _roll_attempt(context, attempt, context.campaign.get_profile(creature), creature, is_repeat):
        if is_repeat:
            creatures.lose_control(context, creature)
    elif is_repeat:
        context.log.add_message(creature, " still obeys.")
    else:
        creatures.gain_control(context, attempt.summoner, creature, sum(each.amount for each in attempt.modifiers))


def resolve_bind(context: GameContext, attempt: Attempt, creature: Character) -> None:
    profile = context.campaign.get_profile(creature)
    if _roll_attempt(context, attempt, profile, creature):
        creatures.bind_creature(context, attempt.summoner, creature, compute_zeon("Bind", creatures.get_level(profile)))


def resolve_banish(context: GameContext, attempt: Attempt, creature: Character) -> None:
    campaign = context.campaign
    if margin := _roll_attempt(context, attempt, campaign.get_profile(creature), creature):
        effects.apply_effect(context, creature, BANISHED, effects.expire_after_seconds(campaign, margin * DAY))
        if campaign.get_slot(creature):
            turn_order.leave_fight(context, [creature])


def repeat_control_checks(context: GameContext, creature: Character, control: Effect, seconds: int) -> None:
    """Roll the checks that fall due in `seconds`, until one fails. None is due in a vessel or while banished."""
    campaign, minutes = context.campaign, context.rulebook.settings.control_check_minutes
    summoner = campaign.get_entity(CHARACTERS, control.source_id or "")
    if not (summoner and minutes) or any(campaign.find_effect(creature, label) for label in (BOUND, BANISHED)):
        return
    modifier = Modifier("first check's bonus", control.variables.get(creatures.RITUAL_BONUS, 0), "house")
    attempt, level = Attempt(summoner, "Control", (modifier,)), creatures.get_level(campaign.get_profile(creature))
    for _ in range(recovery.advance_timer(context, creature, CONTROLLED, seconds, minutes * MINUTE)):
        if not _roll_check(context, attempt, level, creature)[0]:
            creatures.lose_control(context, creature)
            return
