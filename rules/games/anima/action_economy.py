"""What a turn allows: active actions, declared attacks, fatigue, stances and surprise."""

from collections.abc import Mapping

from tableside.rules.engine import effects
from tableside.rules.engine.command_log import CommandLog, Event, redact_text
from tableside.rules.engine.entities import Character, Expiration
from tableside.rules.engine.events import CostPaid
from tableside.rules.engine.form import NO_MODIFIER, Form
from tableside.rules.engine.prompts import Option
from tableside.rules.games.anima.combatant import (
    TOTAL_DEFENSE,
    Combatant,
    CombatStats,
    GameContext,
    GameState,
    get_combatant,
)
from tableside.rules.games.anima.equipment import KICK, UNARMED, OwnedWeapon
from tableside.rules.games.anima.state import TurnState
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace
from tableside.rules.text import format_count

FURTHER_ACTION_PENALTY = -25
EXTRA_ATTACK_PENALTY = -25
ATTACK_PER_EXTRA_ATTACK = 100
MAX_ATTACKS = 10
SECOND_WEAPON_PENALTY, AMBIDEXTROUS_PENALTY = -40, -10
FATIGUE_BONUS = 15
SURPRISE_MARGIN = 150
ON_THE_DEFENSIVE = "on the defensive"
OFF_BALANCE = "off balance"
STANCES = ("Offensive", "Defensive", TOTAL_DEFENSE)
DRAWING = "Drawing a weapon"


def get_turn_state(context: GameContext, character: Character) -> TurnState:
    return context.campaign.get_state(character).turn


def set_turn_state(context: GameContext, character: Character, turn: TurnState) -> None:
    """Store `turn`. Outside a fight actions are not counted, so nothing is stored."""
    campaign = context.campaign
    if campaign.fight.round:
        campaign.set_state(character, replace(campaign.get_state(character), turn=turn))


def get_turn_expiration(campaign: GameState) -> Expiration:
    return Expiration("round", campaign.fight.round)


def count_remaining_actions(combatant: Combatant) -> int:
    turn = combatant.turn
    can_act = not turn.halt_reason and combatant.status == "up"
    return max(0, combatant.profile["Actions"] - turn.action_count) + turn.extra_action_count if can_act else 0


def get_max_attacks(combatant: Combatant) -> int:
    return min(MAX_ATTACKS, 1 + max(0, combatant.profile["Attack"]) // ATTACK_PER_EXTRA_ATTACK)


def _count_undeclared_attacks(combatant: Combatant) -> int:
    """Return the main weapon's attacks beyond those declared. They add no penalty."""
    return combatant.turn.extra_attack_count + combatant.profile.base_attack_count - 1


def count_remaining_attacks(combatant: Combatant, declared_attack_count: int = 1) -> tuple[int, int]:
    """Return the counts for the main and the second weapon. `declared_attack_count` applies until one is stored."""
    turn = combatant.turn
    can_act = not turn.halt_reason and combatant.status == "up" and TOTAL_DEFENSE not in combatant.effect_labels
    if not can_act or not (turn.declared_attack_count or count_remaining_actions(combatant)):
        return 0, 0
    has_second_attack = combatant.held_equipment.second is not None and not turn.has_used_second_weapon
    declared_count = turn.declared_attack_count or declared_attack_count
    return max(0, declared_count + _count_undeclared_attacks(combatant) - turn.attack_count), int(has_second_attack)


def get_action_penalty(earlier_action_count: int) -> Modifier:
    return Modifier("further action", FURTHER_ACTION_PENALTY * earlier_action_count, "public")


def get_extra_attack_penalty(stats: CombatStats, owned_weapon: OwnedWeapon) -> int:
    return min(0, EXTRA_ATTACK_PENALTY + stats.get_art_bonus("extra attack", owned_weapon))


def list_attack_penalties(stats: CombatStats, owned_weapon: OwnedWeapon, is_second_weapon: bool) -> list[Modifier]:
    off_hand_penalty = AMBIDEXTROUS_PENALTY if "ambidexterity" in stats.profile.grants else SECOND_WEAPON_PENALTY
    off_hand = Modifier("second weapon", off_hand_penalty if is_second_weapon else 0, "public")
    if owned_weapon.name == KICK:
        off_hand = Modifier("kick", -stats.get_art_bonus("kick", owned_weapon), "public")
    extra_count = max(0, stats.roll_state.declared_attack_count - 1)
    return [
        get_action_penalty(stats.roll_state.earlier_action_count),
        Modifier("extra attacks", get_extra_attack_penalty(stats, owned_weapon) * extra_count, "public"),
        off_hand,
    ]


def require_not_halted(context: GameContext, character: Character, turn: TurnState) -> None:
    if turn.halt_reason:
        rule = f"{character.name} is {turn.halt_reason}, with no active action left this turn."
        context.require_rule(False, rule, code="halted")


def _require_action(context: GameContext, character: Character, turn: TurnState) -> None:
    max_count = context.campaign.get_profile(character)["Actions"]
    if turn.action_count >= max_count and not turn.extra_action_count:
        rule = f"{character.name} has used all {format_count(max_count, 'action')} of this turn."
        context.require_rule(False, rule, code="no_actions_left")


def spend_action(context: GameContext, character: Character) -> Modifier:
    """Spend one active action and return its penalty."""
    if not context.campaign.fight.round or not context.campaign.get_slot(character):
        context.require_able(character)
        return get_action_penalty(0)
    context.require_turn(character)
    turn = get_turn_state(context, character)
    require_not_halted(context, character, turn)
    _require_action(context, character, turn)
    set_turn_state(context, character, turn.spend_action())
    return get_action_penalty(turn.penalized_action_count)


def grant_extras(context: GameContext, character: Character, action_count: int = 0, attack_count: int = 0) -> None:
    """Give `character` more actions or attacks, at no penalty. After their turn, these wait for the next."""
    turn = get_turn_state(context, character)
    if character.id in context.campaign.fight.finished_ids:
        deferred_actions, deferred_attacks = turn.deferred_extras
        turn = replace(turn, deferred_extras=(deferred_actions + action_count, deferred_attacks + attack_count))
    else:
        turn = replace(
            turn,
            extra_action_count=turn.extra_action_count + action_count,
            extra_attack_count=turn.extra_attack_count + attack_count,
        )
    set_turn_state(context, character, turn)
    noun = "extra action" if action_count else "extra attack"
    text = redact_text(character, format_count(action_count or attack_count, noun), f"{noun}s")
    context.log.add_message(character, " gains ", text, ".")


def spend_attack(
    context: GameContext, character: Character, declared_attack_count: int, is_second_weapon: bool, opposes: bool
) -> None:
    """Spend one attack. The first of a turn also spends an action and stores `declared_attack_count`.

    `opposes` records it as an opposed action, which a power does for each target instead.
    """
    combatant = get_combatant(context.campaign, character)
    turn, can_attack = combatant.turn, TOTAL_DEFENSE not in combatant.effect_labels
    require_not_halted(context, character, turn)
    context.require_rule(can_attack, "Total defence allows no attack.", "Change “stance”.", code="total_defense")
    if not turn.declared_attack_count:
        _require_action(context, character, turn)
        turn = turn.declare_attacks(declared_attack_count)
    has_opposed = turn.has_opposed or opposes
    if is_second_weapon:
        rule = "A second weapon attacks once a turn."
        context.require_rule(not turn.has_used_second_weapon, rule, code="no_attacks_left")
        set_turn_state(context, character, replace(turn, has_used_second_weapon=True, has_opposed=has_opposed))
        return
    if turn.attack_count >= (max_count := turn.declared_attack_count + _count_undeclared_attacks(combatant)):
        count_text = format_count(max_count, "attack")
        rule = f"{character.name} has made the {count_text} declared for this turn."
        context.require_rule(False, rule, code="no_attacks_left")
    set_turn_state(context, character, replace(turn, attack_count=turn.attack_count + 1, has_opposed=has_opposed))


def ask_attack_count(form: Form, combatant: Combatant, key: str = "attacks", default_count: int = 1) -> int:
    """Ask only with the first attack of a turn, since the count penalizes every attack."""
    max_count = get_max_attacks(combatant)
    if combatant.turn.declared_attack_count or max_count == 1:
        return combatant.turn.declared_attack_count or 1
    penalty = get_extra_attack_penalty(combatant.stats, combatant.held_equipment.main)
    return form.select_count(
        key, "Attacks", max_count, max(default_count, 1), lambda count: f"{penalty * (count - 1)} to each"
    )


def get_max_fatigue(combatant: Combatant) -> int:
    """Return the Fatigue points that `combatant` can still spend this turn."""
    return max(
        0,
        min(
            combatant.profile["Fatigue per turn"] - combatant.turn.fatigue_spent,
            combatant.get_remaining_points("fatigue"),
        ),
    )


def ask_fatigue(form: Form, combatant: Combatant, key: str = "fatigue", default: int = 0) -> int:
    # Labelled by bonus: the label "1" beside its selection key 2 would mislead.
    options = [Option("0", "none")] + [
        Option(str(points), f"{FATIGUE_BONUS * points:+}", format_count(points, "point"))
        for points in range(1, get_max_fatigue(combatant) + 1)
    ]
    return int(form.select_option(key, "Fatigue", options, str(default)))


def try_pay_from_pools(
    context: GameContext, character: Character, costs: Mapping[str, int], purpose: str, turn: TurnState | None = None
) -> bool:
    """Pay `costs` if each is above 0 and a pool covers it. Otherwise return False, and leave the case to `pay_cost`.

    It is the forecast's fast path: it builds no meters, and stores one state, which has `turn` if that is given.
    """
    combatant = get_combatant(context.campaign, character)
    spent_points, payments = combatant.state.spent_points, []
    for key, (label, size) in combatant.profile.pools.items():
        if (amount := costs.get(key, 0)) and (spent := spent_points.get(key, 0) + amount) <= size:
            spent_points |= {key: spent}
            payments.append(CostPaid(character, purpose, amount, label, size - spent))
    if not payments or len(payments) < len(costs):
        return False
    context.campaign.set_state(
        character, replace(combatant.state, spent_points=spent_points, turn=turn or combatant.turn)
    )
    for payment in payments:
        context.emit_event(payment)
    return True


def spend_fatigue(context: GameContext, character: Character, points: int) -> Modifier:
    """Spend `points` and return their bonus. Compute the roll's total first: a fatigue penalty starts after it."""
    if not points:
        return NO_MODIFIER
    turn = get_turn_state(context, character)
    turn = replace(turn, fatigue_spent=turn.fatigue_spent + points) if context.campaign.fight.round else turn
    if not try_pay_from_pools(context, character, {"fatigue": points}, "extra effort", turn):
        context.pay_cost(character, {"fatigue": points}, "extra effort")
        set_turn_state(context, character, turn)
    return Modifier("fatigue", FATIGUE_BONUS * points, "public")


def has_surprise_margin(campaign: GameState, character: Character, opponent: Character) -> bool:
    own_slot, opponent_slot = campaign.get_slot(character), campaign.get_slot(opponent)
    if not own_slot or not opponent_slot or own_slot.initiative is None or opponent_slot.initiative is None:
        return False
    return bool(campaign.fight.round) and own_slot.initiative - opponent_slot.initiative >= SURPRISE_MARGIN


class SurprisesFound(Event, frozen=True):
    """Logs whom each participant outspeeds by `SURPRISE_MARGIN` in the new turn."""

    def write_to(self, log: CommandLog) -> None:
        campaign, participants = log.campaign, log.campaign.list_participants()
        initiatives = [slot.initiative for slot in campaign.fight.order if slot.initiative is not None]
        if not initiatives or max(initiatives) - min(initiatives) < SURPRISE_MARGIN:
            return
        for character in participants:
            opponents = [each for each in participants if each.side != character.side]
            surprised = [each for each in opponents if has_surprise_margin(campaign, character, each)]
            # Secret opponents get a separate message, which the players do not see.
            for is_secret in (False, True) if surprised else ():
                if group := [opponent for opponent in surprised if campaign.is_secret(opponent) == is_secret]:
                    log.add_message(character, " surprises ", group, ".", origin="public")


def can_surprise(campaign: GameState, character: Character, opponent: Character) -> bool:
    """Only the first opposed action of a turn can surprise."""
    return not campaign.get_state(character).turn.has_opposed and has_surprise_margin(campaign, character, opponent)


def record_opposed_action(context: GameContext, character: Character, opponent: Character) -> bool:
    """Return whether the action surprises `opponent`."""
    is_surprise = can_surprise(context.campaign, character, opponent)
    set_turn_state(context, character, replace(get_turn_state(context, character), has_opposed=True))
    return is_surprise


def wield_weapon(context: GameContext, character: Character, name: str) -> None:
    context.campaign.set_state(character, replace(context.campaign.get_state(character), wielded_weapon=name))


def draw_weapon(context: GameContext, character: Character, name: str) -> None:
    wield_weapon(context, character, name)
    context.log.add_message(character, f" changes to {name}.")
    if context.campaign.fight.round and name != UNARMED:
        effects.apply_effect(context, character, DRAWING, get_turn_expiration(context.campaign))


def end_other_stances(context: GameContext, character: Character, stance: str) -> None:
    for label in STANCES:
        if label != stance:
            effects.end_effect(context, context.campaign.find_effect(character, label))
