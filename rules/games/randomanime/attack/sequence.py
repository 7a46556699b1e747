"""Resolving declared attacks through the shared attack sequence."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import msgspec

from tableside.rules.combat.attack_sequence import AttackRules, select_defense
from tableside.rules.engine import effects
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import EFFECTS, Character
from tableside.rules.engine.prompts import AttackResolution, Continuation, RollRequest
from tableside.rules.games.randomanime import action_economy, equipment, powers
from tableside.rules.games.randomanime.attack import odds, outcome
from tableside.rules.games.randomanime.attack.declaration import AttackDeclaration, AttackOption, AttackSpec
from tableside.rules.games.randomanime.attack.defense import (
    DefenseOption,
    DefenseRequest,
    add_response,
    ask_defense,
    is_unaware_of,
    list_defense_options,
    list_responses,
    list_unaware_effects,
)
from tableside.rules.games.randomanime.attack.resolution import AttackParameters, build_attack_parameters
from tableside.rules.games.randomanime.combatant import (
    MOUNTED,
    UNAWARE,
    Combatant,
    CombatStats,
    GameContext,
    GameState,
    get_combatant,
)
from tableside.rules.games.randomanime.instants import consume_primed_instants
from tableside.rules.games.randomanime.profile import UNARMED
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace
from tableside.rules.text import format_count
lazy from tableside.rules.combat.charges import require_charge
lazy from tableside.rules.combat.reach import Reach
lazy from tableside.rules.engine.battlefield import has_cover
lazy from tableside.rules.powers import usage
lazy from tableside.rules.powers.model import Step
lazy from tableside.rules.powers.power_rules import get_power_rules
lazy from tableside.rules.powers.power_run import PowerRun

type _PendingSteps = tuple[PowerRun, Sequence[Step]]


class Attack(msgspec.Struct, frozen=True):
    """One attack roll. Its Final Total is compared with the Defense Total of each of `targets`."""

    attacker: Character
    targets: Sequence[Character]
    spec: AttackSpec
    is_repeated: bool = False
    """Whether the odds assume that the turn's remaining actions repeat this attack."""
    responses: list[tuple[Character, PowerRun]] = []
    """The defenders' paid responses that have steps, which finish after the attack."""

    def build_roll(self, parameters: AttackParameters) -> RollRequest[int]:
        check, total, difficulty = parameters.check, parameters.action_total, parameters.defense.summary
        return RollRequest(
            self.attacker, self.spec.option.name, check, total, difficulty, self.targets[0], "with Result"
        )


def resolve_attacks(context: GameContext, declaration: AttackDeclaration) -> None:
    attacker, targets, spec, action_count, instants, units = declaration
    campaign, option, target_groups = context.campaign, spec.option, spec.option.group_targets(targets)
    context.require_turn(attacker)
    if len(targets) > 1:
        can_split = option.action_type == "S" and not option.is_thrown
        max_count = context.rulebook.settings.max_standard_actions if can_split else 1
        rule = f"With {option.name}, {attacker.name} can attack at most {format_count(max_count, 'target')} at once."
        context.require_rule(len(target_groups) <= max_count, rule, code="too_many_targets")
    units = spec.mp if option.gimmick and option.gimmick.has_variable_cost else units
    use = powers.declare_use(campaign, attacker, option.gimmick, targets, units) if option.gimmick else None
    if use and usage.begin_gathering(context, use):
        return
    for instant in instants:
        powers.prime_instant(context, attacker, instant, declaration.units, targets)
    if option.requires_draw and option.weapon:
        equipment.draw_weapon(context, attacker, option.weapon, action_count)
    if (max_count := option.max_targets or 0) > 1:
        rule = f"{option.name} reaches {max_count} targets."
        context.require_rule(len(targets) <= max_count, rule, code="too_many_targets")
    for index, group in enumerate(target_groups):
        if index and get_combatant(campaign, attacker).status != "up":
            break
        if index:
            context.end_used_effects()
        # Secret targets come last and are named only after the roll, so that the players can read the roll.
        group = sorted(group, key=campaign.is_secret)
        attack = Attack(attacker, group, spec.build_follow_up() if index else spec, len(target_groups) == 1)
        _resolve_paid_attack(context, *_pay_costs(context, attack, action_count, use))


def resolve_free_attack(context: GameContext, attacker: Character, target: Character) -> bool:
    """Attack with the weapon in hand, or unarmed if it is empty, and return whether it hit."""
    combatant = get_combatant(context.campaign, attacker)
    stats = combatant.stats
    weapon = stats.weapon if stats.weapon and not stats.is_unloaded(stats.weapon) else UNARMED
    if weapon.reload:
        context.campaign.set_state(attacker, combatant.state.unload_weapon(weapon.name))
    penalty = stats.compute_multiple_action_penalty(combatant.state.declared_actions or 1)
    option = AttackOption(weapon.name, weapon)
    modifiers = (penalty, *_list_position_modifiers(context.campaign, stats, attacker, option, target))
    return bool(
        _resolve_paid_attack(context, Attack(attacker, [target], AttackSpec(option, attack_modifiers=modifiers)))
    )


def _list_position_modifiers(
    campaign: GameState, stats: CombatStats, attacker: Character, option: AttackOption, target: Character
) -> list[Modifier]:
    """Return the penalty for a target who is behind cover, or who rides."""
    if option.is_melee:
        is_outreached = campaign.find_effect(target, MOUNTED) and MOUNTED not in stats.effect_labels
        if is_outreached and option.weapon and option.weapon.kind != "pole":
            return [stats.build_setting_modifier("rider", -stats.settings.rider_penalty, "rider_penalty")]
    elif campaign.battle_map and option.max_targets == 1 and has_cover(campaign, attacker, target):
        return [stats.build_setting_modifier("cover", -stats.settings.cover_penalty, "cover_penalty")]
    return []


def _resolve_paid_attack(
    context: GameContext, attack: Attack, pending_steps: Sequence[_PendingSteps] = (), is_secondary: bool = False
) -> Sequence[Character]:
    """Roll `attack`, then run `pending_steps` and the responses' last steps. Return the targets that were hit."""
    campaign, health_before = context.campaign, {}
    if pending_steps:
        get_health = get_power_rules(context.game).get_remaining_health
        health_before = {each.id: get_health(campaign, each) for each in attack.targets}
        with ExitStack() as stack:
            for run, steps in pending_steps:
                stack.enter_context(run.expect_steps(steps))
            result = _ATTACK_RULES.resolve_attack(context, attack, is_secondary)
    else:
        result = _ATTACK_RULES.resolve_attack(context, attack, is_secondary)
    if result is None:
        return ()
    if not is_secondary:
        _finish_attack(context, attack)
    for run, steps in pending_steps:
        run.hit_ids.clear()
        for target in result.hit_targets:
            run.record_hit(target, health_before[target.id] - run.rules.get_remaining_health(campaign, target))
        run.run_steps(steps, attack.targets)
    for defender, run in attack.responses:
        powers.end_gimmick_effects(context, defender, run.definition.name, "used")
        if defender in result.hit_targets:
            run.record_hit(attack.attacker, 1)
        run.run_steps([step for step in run.definition.steps if not powers.is_preparatory(step)], [attack.attacker])
    return result.hit_targets


def _finish_attack(context: GameContext, attack: Attack) -> None:
    """A thrown weapon leaves the hand, and the attacker is no longer hidden from those in the fight."""
    campaign, attacker = context.campaign, attack.attacker
    if attack.spec.option.is_thrown:
        campaign.set_state(attacker, replace(campaign.get_state(attacker), wielded_weapon=""))
    for effect in list_unaware_effects(campaign.get_entities(EFFECTS).values(), attacker):
        if campaign.get_slot(campaign.get_character(effect.target_id)):
            effects.end_effect(context, effect)


def _pay_costs(
    context: GameContext, attack: Attack, action_count: int, use: usage.PowerDeclaration | None
) -> tuple[Attack, list[_PendingSteps]]:
    """Return `attack` with its multiple action penalty and Instants, and the steps that follow its roll.

    It precedes the attack's triggers, so that none can make a declared attack unaffordable.
    """
    campaign, attacker, spec, option = context.campaign, attack.attacker, attack.spec, attack.spec.option
    stats, weapon, gimmick = get_combatant(campaign, attacker).stats, option.weapon, option.gimmick
    is_heavy_attack = gimmick is None and option.action_type == "F"
    penalty = action_economy.spend_action(context, attacker, option.action_type, action_count, is_heavy_attack)
    if weapon and weapon.reload:
        rule = f"The {weapon.name.lower()} is empty."
        context.require_rule(not stats.is_unloaded(weapon), rule, "“reload” it.", code="weapon_unloaded")
        campaign.set_state(attacker, campaign.get_state(attacker).unload_weapon(weapon.name))
    pending_steps: list[_PendingSteps] = []
    if gimmick and use:
        powers.require_weapon(context, stats, gimmick, weapon)
        run = powers.pay_for_gimmick(context, gimmick, use)
        if run.definition.steps:
            powers.run_preparatory_steps(run)
            pending_steps.append((run, [step for step in run.definition.steps if not powers.is_preparatory(step)]))
    instants = consume_primed_instants(
        context, attacker, lambda instant: stats.meets_weapon_requirement(instant, weapon, option.is_thrown)
    )
    for instant in instants:
        if instant.steps:
            units = campaign.get_state(attacker).primed_units
            run = usage.create_run(context, powers.declare_use(campaign, attacker, instant, units=units))
            pending_steps.append((run, [step for step in run.definition.steps if step.condition]))
    position_modifiers = _list_position_modifiers(campaign, stats, attacker, option, attack.targets[0])
    spec = replace(spec, attack_modifiers=(*spec.attack_modifiers, penalty, *position_modifiers), instants=instants)
    return replace(attack, spec=spec, is_repeated=attack.is_repeated and not pending_steps), pending_steps


def _resolve_charge(context: GameContext, charger: Character, targets: Sequence[Character]) -> None:
    """Lower the Defense Totals of `charger`, then let each target with a set weapon attack first."""
    campaign, settings, state = context.campaign, context.rulebook.settings, context.campaign.get_state(charger)
    context.require_rule(not state.has_charged, "A charge is made once a turn.", code="already_charged")
    action_economy.require_can_move(context, charger)
    require_charge(context, charger, targets[0], settings.charge_yards)
    campaign.set_state(charger, replace(state, has_charged=True))
    expiration = effects.expire_on_next_turn(campaign, charger, "start")
    origin = context.rulebook.get_setting_origin("charge_dt", "house")
    effects.apply_effect(context, charger, "Charging", expiration, {"dt": settings.charge_dt}, origin=origin)
    for target in targets:
        braced_effect, opponent = campaign.find_effect(target, equipment.BRACED), get_combatant(campaign, target)
        stats = opponent.stats
        if braced_effect and stats.weapon and opponent.status == "up":
            context.log.add_message(charger, " runs onto ", target, "'s set weapon.", origin="house")
            effects.end_effect(context, braced_effect)
            penalty = stats.build_setting_modifier("several actions", opponent.state.brace_penalty, "multi_action_step")
            bonus = stats.build_setting_modifier("set", settings.set_damage, "set_damage")
            option = AttackOption(stats.weapon.name, stats.weapon)
            spec = AttackSpec(option, attack_modifiers=(penalty,), damage_modifiers=(bonus,))
            is_hit = _resolve_paid_attack(context, Attack(target, [charger], spec), is_secondary=True)
            if is_hit and campaign.find_effect(charger, MOUNTED):
                outcome.knock_down(context, charger)


def _build_stats_after_attacks(combatant: Combatant, attack_count: int) -> CombatStats:
    """Return the stats without the effects that `attack_count` attacks use up."""
    remaining_effects = [
        effect
        for effect in combatant.effects
        if not (effect.is_one_use or effect.expiration.moment == "attack") or (effect.stack_count or 1) > attack_count
    ]
    return combatant.with_state(combatant.state, remaining_effects).stats


def _build_turn_resolution(
    campaign: GameState, attack: Attack, first: AttackParameters
) -> AttackResolution[Any] | None:
    """Chain `attack` with the repeats that the attacker's remaining actions and MP cover.

    Return None if a trigger or a dice modifier may change the later attacks.
    """
    spec, target = attack.spec, attack.targets[0]
    combatant, opponent = get_combatant(campaign, attack.attacker), get_combatant(campaign, target)
    if any(effect.triggers or effect.dice_modifiers for effect in (*combatant.effects, *opponent.effects)):
        return None
    repeat_count = combatant.state.remaining_actions
    repeat_count = min(repeat_count, combatant.mp // spec.mp) if spec.mp else repeat_count
    attacks = [(attack.build_roll(first), first)]
    for attack_count in range(1, repeat_count + 1):
        stats, target_stats = (_build_stats_after_attacks(each, attack_count) for each in (combatant, opponent))
        is_flat = spec.is_target_unaware or opponent.status != "up" or UNAWARE in opponent.effect_labels
        defense = list_defense_options(
            target_stats, spec.option.is_melee, is_flat or stats.attack_flags.denies_defense
        )[0]
        repeat = build_attack_parameters(stats, target_stats, spec.build_follow_up(), defense)
        attacks.append((attack.build_roll(repeat), repeat))
    return odds.build_sequence_resolution(
        target, odds.AttackProgress(opponent.health, opponent.temporary_health), attacks
    )


def _can_afford(campaign: GameState, defender: Character, option: DefenseOption) -> bool:
    response = option.response
    assert response
    if response.cost.keys() <= {"mp"} and not (response.steps or response.has_variable_cost):
        return response.mp <= get_combatant(campaign, defender).mp
    return usage.can_afford(campaign, defender, powers.get_definition(campaign, response))


class RandomAnimeAttackRules(AttackRules[GameContext, Attack, Attack, DefenseOption, Sequence[AttackParameters], int]):
    def get_reach(self, context: GameContext, attack: Attack, /) -> Reach:
        return attack.spec.option.build_reach(context.campaign, attack.attacker)

    def pay_attack_cost(self, context: GameContext, attack: Attack, /) -> Attack | None:
        """`_pay_costs` has spent the action and the MP. A charge also costs the charger's defence."""
        spec = attack.spec
        if spec.maneuver == "charge":
            was_mounted = MOUNTED in get_combatant(context.campaign, attack.attacker).effect_labels
            _resolve_charge(context, attack.attacker, attack.targets)
            charger = get_combatant(context.campaign, attack.attacker)
            if charger.status != "up" or (was_mounted and MOUNTED not in charger.effect_labels):
                context.log.add_message(attack.attacker, "'s charge is broken.", origin="house")
                return None
        named_targets = [each for each in attack.targets if not context.campaign.is_secret(each)] or attack.targets
        maneuver_text = "" if spec.maneuver == "plain" else f" ({spec.maneuver})"
        context.log.add_detail(attack.attacker, " attacks ", named_targets, f" with {spec.option.name}{maneuver_text}.")
        return attack

    def choose_defense(self, context: GameContext, attack: Attack, target: Character, /) -> DefenseOption:
        opponent, spec = get_combatant(context.campaign, target), attack.spec
        is_flat = spec.is_target_unaware or opponent.status != "up" or is_unaware_of(opponent, attack.attacker)
        is_flat = is_flat or get_combatant(context.campaign, attack.attacker).attack_flags.denies_defense
        can_respond = not (opponent.state.has_used_full_action and context.campaign.fight.active_id == target.id)
        options = list_defense_options(opponent.stats, spec.option.is_melee, is_flat)
        if can_respond and not is_flat and opponent.profile.gimmicks:
            responses = list_responses(get_power_rules(context.game), opponent.stats, spec.option.is_melee)
            options = [*options, *(each for each in responses if _can_afford(context.campaign, target, each))]
        defense = select_defense(context, target, DefenseRequest(spec.option.name, options), ask_defense)
        if not (response := defense.response):
            return defense
        use = powers.declare_use(context.campaign, target, response, [attack.attacker], defense.units)
        run = powers.pay_for_gimmick(context, response, use)
        if not response.steps:
            return defense
        powers.run_preparatory_steps(run)
        attack.responses.append((target, run))
        options = list_defense_options(get_combatant(context.campaign, target).stats, spec.option.is_melee, False)
        return add_response(next((each for each in options if each.kind == defense.kind), options[0]), response)

    def build_resolution(
        self, context: GameContext, attack: Attack, defenses: Sequence[DefenseOption], /
    ) -> tuple[Sequence[AttackParameters], AttackResolution[int]]:
        """The resolution's value is the Final Total, and its odds are those against the first target."""
        campaign, stats = context.campaign, get_combatant(context.campaign, attack.attacker).stats
        parameters = [
            build_attack_parameters(stats, get_combatant(campaign, target).stats, attack.spec, defense)
            for target, defense in zip(attack.targets, defenses, strict=True)
        ]
        first, opponent = parameters[0], get_combatant(campaign, attack.targets[0])
        is_repeated = attack.is_repeated and attack.spec.option.is_repeatable and campaign.fight.round
        return parameters, AttackResolution(
            attack.targets[0],
            0,
            [lambda _: Continuation(attack.build_roll(first), int)],
            lambda final_total: (
                odds.AttackProgress(opponent.health, opponent.temporary_health)
                .apply_roll(first, final_total)
                .get_outcome()
            ),
            build_sequence=partial(_build_turn_resolution, campaign, attack, first) if is_repeated else None,
        )

    def apply_outcome(
        self, context: GameContext, attack: Attack, parameters: Sequence[AttackParameters], values: Sequence[int], /
    ) -> Sequence[Character]:
        (final_total,), hit_targets = values, []
        for target, target_parameters in zip(attack.targets, parameters, strict=True):
            defense = target_parameters.defense
            if target.id != attack.targets[0].id:
                comparison = redact_text(target, f": {final_total} against {defense.summary}")
                context.log.add_detail(target, " is in its reach", comparison, ".")
            context.explain_total(f"{defense.kind} DT", defense.total, target)
            if (result := target_parameters.check.compute_result(final_total)) is None:
                context.log.add_detail(attack.attacker, " misses ", target, ".")
            else:
                outcome.apply_hit(context, attack.attacker, target, attack.spec, target_parameters, result)
                hit_targets.append(target)
        return hit_targets


_ATTACK_RULES = RandomAnimeAttackRules()
