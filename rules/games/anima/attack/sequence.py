"""Anima's steps of the attack sequence, and attacks on several targets."""

from collections.abc import Sequence
from typing import cast

from tableside.rules.combat.attack_sequence import AttackRules, select_defense
from tableside.rules.engine import effects
from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import AttackResolution, Continuation
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.attack import shields
from tableside.rules.games.anima.attack.attack_options import get_next_weapon_option
from tableside.rules.games.anima.attack.declaration import CHARGING, AttackDeclaration
from tableside.rules.games.anima.attack.defense import (
    Defense,
    DefenseChoice,
    DefenseRequest,
    ask_defense,
    can_counterattack,
    list_defense_options,
)
from tableside.rules.games.anima.attack.odds import OddsModel
from tableside.rules.games.anima.attack.outcome import apply_exchange
from tableside.rules.games.anima.attack.resolution import AttackParameters, PaidAttack, compute_counter_bonus
from tableside.rules.games.anima.combatant import DAMAGE_RESISTANCE, FORGOES_COUNTER, GameContext, get_combatant
from tableside.rules.games.anima.dice_terms.opposed_rolls import Exchange
from tableside.rules.games.anima.equipment import OwnedWeapon
from tableside.rules.games.anima.map_rules import CHARGE_METRES
from tableside.rules.games.anima.martial_arts import MIN_COUNTER_STRENGTH_MODIFIER
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace
from tableside.rules.text import format_count
lazy from tableside.rules.combat.charges import require_charge
lazy from tableside.rules.combat.reach import Reach, is_within_reach
lazy from tableside.rules.engine.battlefield import has_cover
lazy from tableside.rules.games.anima.ki import techniques


def _prepare_weapon(
    context: GameContext, declaration: AttackDeclaration, owned_weapon: OwnedWeapon, opposes: bool = False
) -> None:
    """Spend an attack, draw `owned_weapon` if necessary, and start its reload."""
    campaign, attacker, option, name = context.campaign, declaration.attacker, declaration.option, owned_weapon.name
    action_economy.spend_attack(context, attacker, declaration.declared_attack_count, option.is_second_weapon, opposes)
    if option.requires_draw and owned_weapon != get_combatant(campaign, attacker).held_equipment.main:
        action_economy.draw_weapon(context, attacker, name)
    if owned_weapon.weapon.reload and (current_round := campaign.fight.round):
        state = campaign.get_state(attacker)
        rule = f"The {name.lower()} is being reloaded, and shoots in turn {state.reload_rounds.get(name)}."
        context.require_rule(not state.is_reloading(name, current_round), rule, code="reloading")
        campaign.set_state(attacker, state.start_reload(name, current_round + 1 + owned_weapon.weapon.reload))


def _refresh_effects(context: GameContext, attack: PaidAttack) -> PaidAttack:
    """Return `attack` with the attacker's current effects, which the target's triggers may have changed."""
    if not context.campaign.has_active_effects:
        return attack
    current_effects = context.campaign.list_effects(attack.declaration.attacker)
    return replace(attack, combatant=attack.combatant.with_state(attack.combatant.state, current_effects))


class AnimaAttackRules(AttackRules[GameContext, AttackDeclaration, PaidAttack, Defense, AttackParameters, Exchange]):
    """Each target is attacked with a separate roll, so a declaration here has exactly one."""

    def get_reach(self, context: GameContext, declaration: AttackDeclaration) -> Reach | None:
        option = declaration.option
        return None if declaration.is_prepaid else Reach(option.name, option.get_range(context.rulebook.settings))

    def pay_attack_cost(self, context: GameContext, declaration: AttackDeclaration) -> PaidAttack:
        attacker, (target,), option = declaration.attacker, declaration.targets, declaration.option
        if context.campaign.battle_map and option.owned_weapon and has_cover(context.campaign, attacker, target):
            stats = get_combatant(context.campaign, attacker).stats
            penalty = stats.build_setting_modifier("cover", -stats.settings.cover_penalty, "cover_penalty")
            declaration = replace(declaration, modifiers=(*declaration.modifiers, penalty))
        if option.owned_weapon and not declaration.is_prepaid:
            is_surprise = action_economy.can_surprise(context.campaign, attacker, target)
            _prepare_weapon(context, declaration, option.owned_weapon, opposes=True)
        else:
            is_surprise = action_economy.record_opposed_action(context, attacker, target)
        verb = " counterattacks " if declaration.is_counterattack else " attacks "
        context.log.add_detail(attacker, verb, target, f" with {option.name}.")
        combatant = get_combatant(context.campaign, attacker)
        fatigue_bonus = action_economy.spend_fatigue(context, attacker, declaration.fatigue)
        return PaidAttack(declaration, combatant, fatigue_bonus, is_surprise)

    def choose_defense(self, context: GameContext, attack: PaidAttack, target: Character) -> Defense:
        opponent, option = get_combatant(context.campaign, target), attack.declaration.option
        attack = _refresh_effects(context, attack)
        incoming_attack = attack.build_incoming_attack()
        options = shields.list_all_options(context, target, incoming_attack)
        is_denied = attack.flags.denies_defense or (opponent.profile.has_damage_resistance and len(options) == 1)
        can_counter = not is_denied and attack.is_counterable and can_counterattack(opponent)
        if is_denied or opponent.status != "up":
            choice = DefenseChoice(list_defense_options(opponent.stats, incoming_attack)[0])
        else:
            ready = (
                techniques.list_defensive_techniques(context.campaign, target)
                if opponent.profile.has_techniques
                else ()
            )
            choice = select_defense(
                context, target, DefenseRequest(option.name, options, can_counter, ready), ask_defense
            )
        if choice.technique or choice.option.power:
            name = choice.option.name
            if choice.technique:
                techniques.use_in_defense(context, target, choice.technique)
                name = choice.technique.name if techniques.raises_shield(choice.technique) else name
            if row := choice.option.power:
                name = row.name
                cast("shields.ShieldCaster", context.game.power_rules).raise_shield(context, target, row)
            opponent = get_combatant(context.campaign, target)
            options = shields.list_all_options(context, target, incoming_attack)
            choice = replace(choice, option=next((each for each in options if each.name == name), options[0]))
        is_resistant = DAMAGE_RESISTANCE in opponent.effect_labels
        is_limited = opponent.effects and any(FORGOES_COUNTER in each.modifiers for each in opponent.effects)
        if is_resistant or is_limited or not choice.option.allows_counter:
            can_counter, choice = False, replace(choice, counter_policy="never")
        fatigue_bonus = action_economy.spend_fatigue(context, target, choice.fatigue)
        bearer = choice.option.bearer
        roller = (get_combatant(context.campaign, bearer), bearer) if bearer else (opponent, target)
        roll = choice.option.build_roll(*roller, fatigue_bonus, choice.modifier, is_denied=is_denied or is_resistant)
        is_resistant |= opponent.profile.has_damage_resistance
        return Defense(roll, attack.compute_armor_type(opponent.stats), can_counter, choice, is_resistant)

    def build_resolution(
        self, context: GameContext, attack: PaidAttack, defenses: Sequence[Defense]
    ) -> tuple[AttackParameters, AttackResolution[Exchange]]:
        parameters = AttackParameters.from_attack(_refresh_effects(context, attack), defenses[0])
        odds = OddsModel(context.campaign, attack, parameters)
        steps = [lambda _: Continuation(parameters.rolls, lambda exchange: exchange)]
        return parameters, AttackResolution(
            odds.target, Exchange(0), steps, odds.get_outcome, "LP", odds.build_sequence, odds.attack_count
        )

    def apply_outcome(
        self, context: GameContext, attack: PaidAttack, parameters: AttackParameters, values: Sequence[Exchange]
    ) -> Sequence[Character]:
        declaration, (exchange,), choice = attack.declaration, values, parameters.defense.choice
        apply_exchange(context, declaration, parameters, exchange)
        bonus = compute_counter_bonus(exchange, parameters.uses_exxet)
        if bonus is not None and choice.counter_policy != "never":
            _resolve_counterattack(context, declaration.targets[0], declaration.attacker, choice, bonus)
        return declaration.targets if parameters.is_effective(exchange.margin) else ()


_ATTACK_RULES = AnimaAttackRules()


def _resolve_counterattack(
    context: GameContext, attacker: Character, target: Character, choice: DefenseChoice, bonus: int
) -> None:
    combatant = get_combatant(context.campaign, attacker)
    option = get_next_weapon_option(combatant, prefers_melee=True)
    metres = option.get_range(combatant.rulebook.settings)
    if context.campaign.battle_map and not is_within_reach(context.campaign, attacker, target, metres):
        return
    if choice.counter_policy == "ask":
        with context.prompter.open_form("opening", f"{attacker.name} has an opening at {bonus:+}", attacker) as form:
            if not form.read_flag("take", "Counterattack", True):
                return
    bonus *= 1 + combatant.stats.get_art_bonus("counter bonus", option.owned_weapon)
    strength = max(
        MIN_COUNTER_STRENGTH_MODIFIER, context.campaign.get_profile(target).get_characteristic_modifier("STR").amount
    )
    art_modifiers = combatant.stats.list_art_modifiers("counter damage", option.owned_weapon)
    modifier = Modifier("counterattack", bonus, context.rulebook.get_setting_origin("damage_rule", "public"))
    declaration = AttackDeclaration(
        attacker,
        (target,),
        option,
        choice.declared_attack_count,
        modifiers=(modifier, *combatant.stats.list_modifiers("counterattack")),
        is_counterattack=True,
        damage_modifiers=tuple([replace(each, amount=each.amount * strength) for each in art_modifiers]),
    )
    _ATTACK_RULES.resolve_attack(context, declaration)


def _begin_attack_action(context: GameContext, declaration: AttackDeclaration) -> None:
    attacker = declaration.attacker
    if declaration.option.owned_weapon:
        context.require_turn(attacker)
    if CHARGING in declaration.situations:
        require_charge(context, attacker, declaration.targets[0], CHARGE_METRES)
        effects.apply_effect(context, attacker, CHARGING, action_economy.get_turn_expiration(context.campaign))


def resolve_attacks(context: GameContext, declaration: AttackDeclaration) -> None:
    """Attack each of the declaration's targets in order, with a weapon."""
    _begin_attack_action(context, declaration)
    if len(declaration.targets) > 1:
        _resolve_weapon_attacks(context, declaration)
    else:
        _ATTACK_RULES.resolve_attack(context, declaration)


def _resolve_weapon_attacks(context: GameContext, declaration: AttackDeclaration) -> None:
    """Spend one attack on each of several targets, until the attacker has none remaining."""
    attacker, targets, option = declaration.attacker, declaration.targets, declaration.option
    combatant = get_combatant(context.campaign, attacker)
    attack_count = sum(action_economy.count_remaining_attacks(combatant, declaration.declared_attack_count))
    rule = f"{attacker.name} has {format_count(attack_count, 'attack')} for {len(targets)} targets."
    context.require_rule(len(targets) <= attack_count, rule, "Choose fewer.", code="too_many_targets")
    for index, target in enumerate(targets):
        if index:
            combatant = get_combatant(context.campaign, attacker)
            main_count, second_count = action_economy.count_remaining_attacks(combatant)
            if not (main_count or second_count or context.command.is_forced) or combatant.status != "up":
                context.log.add_message(attacker, " can make no more attacks.")
                return
            if not main_count or option.is_second_weapon or option.reach == "thrown":
                option = get_next_weapon_option(combatant)
            declaration = replace(declaration, option=option, fatigue=0)
        _ATTACK_RULES.resolve_attack(context, replace(declaration, targets=(target,), has_other_targets=True))


def pay_for_power_attack(context: GameContext, declaration: AttackDeclaration) -> AttackDeclaration:
    """Spend one attack or action for all the targets of a power. Return `declaration` with the action's penalty."""
    _begin_attack_action(context, declaration)
    if owned_weapon := declaration.option.owned_weapon:
        _prepare_weapon(context, declaration, owned_weapon)
        return declaration
    action_penalty = action_economy.spend_action(context, declaration.attacker)
    return replace(declaration, modifiers=(*declaration.modifiers, action_penalty))


class _RecordingAttackRules(AnimaAttackRules):
    """Resolves one attack, and keeps its damage."""

    damage: int | None = None

    def apply_outcome(
        self, context: GameContext, attack: PaidAttack, parameters: AttackParameters, values: Sequence[Exchange]
    ) -> Sequence[Character]:
        if parameters.is_effective(margin := values[0].margin):
            self.damage = parameters.apply_breach(values[0]).compute_life_loss(margin)
        return super().apply_outcome(context, attack, parameters, values)


def resolve_prepaid_attack(context: GameContext, declaration: AttackDeclaration) -> int | None:
    """Attack one target at no cost. Return the damage, or None if the attack does not hit."""
    rules = _RecordingAttackRules()
    rules.resolve_attack(context, replace(declaration, is_prepaid=True))
    return rules.damage
