"""Running declared attacks: rule checks, costs, defences, rolls and outcomes."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Literal

import msgspec

from tableside.rules.combat.attack_sequence import AttackResult, AttackRules, select_defense
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import Character, Effect
from tableside.rules.engine.prompts import AttackResolution
from tableside.rules.games.anomaly.action_economy import apply_move, draw_weapon, end_aim, spend_actions
from tableside.rules.games.anomaly.attack.choices import EXTRA_ATTACK_COST, AttackChoices, CombatChoices, DefenseChoices
from tableside.rules.games.anomaly.attack.declaration import (
    AttackDeclaration,
    Exposure,
    declare_attack,
    list_attack_feats,
    requires_draw,
)
from tableside.rules.games.anomaly.attack.defense import DefenseRequest, ask_defense, pay_for_defense
from tableside.rules.games.anomaly.attack.odds import build_attack_sequence
from tableside.rules.games.anomaly.attack.outcome import apply_hit_result
from tableside.rules.games.anomaly.attack.resolution import AttackParameters, HitResult
from tableside.rules.games.anomaly.combatant import Combatant, Cover, GameContext, get_combatant
from tableside.rules.games.anomaly.damage import burn_pools
from tableside.rules.games.anomaly.feats import compute_feat_cost, pay_for_feat
from tableside.rules.games.anomaly.map_rules import get_shot_cover, get_weapon_range
from tableside.rules.games.anomaly.schema import Weapon
from tableside.rules.games.anomaly.trait_checks import explain_extra_dice
from tableside.rules.serialization import replace
from tableside.rules.text import format_count
lazy from tableside.rules.combat.reach import Reach
lazy from tableside.rules.engine.battlefield import measure_distance
lazy from tableside.rules.games.anomaly import feat_steps
lazy from tableside.rules.powers.power_run import PowerRun


class Attack(msgspec.Struct, frozen=True):
    """One attack roll of a declaration, after `_pay_for_attack`."""

    attacker: Character
    targets: tuple[Character]
    choices: AttackChoices
    is_target_unaware: bool
    request: DefenseRequest
    attacker_runs: Sequence[PowerRun]
    defender_runs: list[PowerRun]
    """Each side's feats that have steps and were paid for before the roll. `choose_defense` adds the defender's."""


def _pay_for_feats(context: GameContext, choices: CombatChoices, moment: Literal["attack", "used"]) -> list[PowerRun]:
    runs = []
    for feat in choices.list_prepaid_feats():
        run = pay_for_feat(context, choices.character, feat)
        if feat.steps:
            runs.append(run)
            feat_steps.run_steps_for_roll(run, feat_steps.list_user_steps(run.definition), moment)
        if feat.charges:  # on a map, the approach has made the Move
            (end_aim if context.campaign.battle_map else apply_move)(context, choices.character)
    return runs


def _changes_between_attacks(effect: Effect) -> bool:
    has_triggers = any(not step.startswith("at turn") for step in effect.triggers)
    return has_triggers or bool(effect.dice_modifiers) or effect.expiration.moment == "attack"


def _pay_for_attack(context: GameContext, choices: AttackChoices, target: Character, cover: Cover) -> list[PowerRun]:
    attacker = choices.character
    spend_actions(context, attacker)
    if cover == "total":
        rule = f"{context.seat.get_display_name(target)} is in total cover and cannot be shot."
        context.require_rule(False, rule, "From another angle, say caught=open.", code="total_cover")
    state = context.campaign.get_state(attacker)
    context.campaign.set_state(attacker, state.record_attack())
    if state.attacks_made:
        burn_pools(context, attacker, EXTRA_ATTACK_COST, "another attack")
    return _pay_for_feats(context, choices, "attack")


class AnomalyAttackRules(AttackRules[GameContext, Attack, Attack, DefenseChoices, AttackParameters, HitResult]):
    def get_reach(self, context: GameContext, attack: Attack) -> Reach:
        return Reach(attack.choices.weapon.name, get_weapon_range(attack.choices.weapon))

    def pay_attack_cost(self, context: GameContext, attack: Attack) -> Attack | None:
        """The costs are already paid, so that a trigger cannot drain the pools between the choice and the payment."""
        if context.campaign.has_active_effects and not _can_continue(context, attack.attacker):
            return None
        context.log.add_detail(attack.attacker, " attacks ", attack.targets[0], f" with {attack.choices.weapon.name}.")
        return attack

    def choose_defense(self, context: GameContext, attack: Attack, target: Character) -> DefenseChoices:
        defender = get_combatant(context.campaign, target)
        is_denied = get_combatant(context.campaign, attack.attacker).attack_flags.denies_defense
        if attack.is_target_unaware or is_denied or defender.is_helpless:
            return DefenseChoices(target, defender.stats.weapon)
        defense = pay_for_defense(context, select_defense(context, target, attack.request, ask_defense))
        attack.defender_runs.extend(_pay_for_feats(context, defense, "used"))
        return defense

    def build_resolution(
        self, context: GameContext, attack: Attack, defenses: Sequence[DefenseChoices]
    ) -> tuple[AttackParameters, AttackResolution[HitResult]]:
        campaign = context.campaign
        (target,), (defense,), attack_count = attack.targets, defenses, attack.request.remaining_attacks
        attacker, defender = get_combatant(campaign, attack.attacker), get_combatant(campaign, target)
        step_costs = {
            (choices.character.id, feat.name): compute_feat_cost(campaign, choices.character, feat)
            for choices in (attack.choices, defense)
            for feat in choices.list_step_feats()
        }
        parameters = AttackParameters(attack.choices, attacker, defense, defender, step_costs)
        explain_extra_dice(context, attack.attacker, parameters.attack_roll)
        if parameters.defense_roll:
            explain_extra_dice(context, target, parameters.defense_roll)
        if attack_count > 1 and (
            step_costs or any(map(_changes_between_attacks, [*attacker.effects, *defender.effects]))
        ):
            attack_count = 1  # the odds of later attacks do not model steps
        steps = parameters.resolve_hit, parameters.resolve_damage
        build_sequence = partial(build_attack_sequence, parameters, attack_count) if attack_count > 1 else None
        return parameters, AttackResolution(
            target, HitResult(), steps, parameters.build_outcome, "damage", build_sequence, attack_count
        )

    def apply_outcome(
        self, context: GameContext, attack: Attack, parameters: AttackParameters, results: Sequence[HitResult]
    ) -> Sequence[Character]:
        result = results[-1]
        apply_hit_result(context, parameters, result)
        for run in attack.attacker_runs if result.is_hit else ():
            feat_steps.run_opponent_steps(run, attack.targets[0], result.damage)
        for run in attack.defender_runs:
            feat_steps.end_roll_effects(run)
            feat_steps.run_opponent_steps(run, attack.attacker, result.damage if result.is_hit else None)
        return attack.targets if result.is_hit else ()


ATTACK_RULES = AnomalyAttackRules()


def _can_continue(context: GameContext, attacker: Character) -> bool:
    """Return False if a trigger has made `attacker` fall. An error would discard the dice already rolled."""
    return context.command.is_forced or get_combatant(context.campaign, attacker).status == "up"


def _resolve_attack(context: GameContext, attack: Attack) -> AttackResult[DefenseChoices] | None:
    """Run `attack`, with the steps that follow a hit declared for its odds."""
    if not context.roller.reports_outcomes:
        return ATTACK_RULES.resolve_attack(context, attack)
    with ExitStack() as stack:
        for feat in attack.choices.list_step_feats():
            stack.enter_context(feat_steps.expect_hit_steps(context, attack.attacker, feat))
        return ATTACK_RULES.resolve_attack(context, attack)


def run_free_attack(context: GameContext, attacker: Character, target: Character) -> bool:
    """Attack with the weapon in hand, without an action or Stamina. Return whether it hit."""
    combatant = get_combatant(context.campaign, attacker)
    weapon = combatant.stats.weapon
    cover = _get_cover(context, attacker, target, weapon, "aware")
    if combatant.is_helpless or cover == "total":
        context.log.add_message(attacker, " cannot attack ", target, ".")
        return False
    request = DefenseRequest(weapon, cover, 1, None)
    choices = _add_range_penalty(context, AttackChoices(attacker, weapon), target)
    result = _resolve_attack(context, Attack(attacker, (target,), choices, False, request, (), []))
    return bool(result and result.hit_targets)


def run_attack(context: GameContext) -> None:
    attacker = context.get_actor()
    with context.prompter.open_form("attack", f"{attacker.name} attacks") as form:
        resolve_attacks(context, declare_attack(context, form, attacker))


def resolve_attacks(context: GameContext, declaration: AttackDeclaration) -> None:
    """Run the attacks on each target, until that target's status changes or the attacker has no Stamina."""
    campaign, choices, exposure = context.campaign, declaration.choices, declaration.exposure
    attacker, weapon, has_attacked = choices.character, choices.weapon, False
    combatant = get_combatant(campaign, attacker)
    _require_legal_attacks(context, declaration, combatant)
    if requires_draw(combatant.stats, weapon):
        spend_actions(context, attacker)
        draw_weapon(context, attacker, weapon)
    for target in declaration.targets:
        initial_status, defense = get_combatant(campaign, target).status, None
        for remaining_attacks in range(declaration.attacks_per_target, 0, -1):
            if get_combatant(campaign, target).status != initial_status:
                break
            if has_attacked:
                if not _can_continue(context, attacker):
                    return
                # An Impact feat may have burned the last Stamina. An error would discard the dice already rolled.
                if get_combatant(campaign, attacker).pool_values["stamina"] <= 0 and not context.command.is_forced:
                    reason = redact_text(attacker, ": no Stamina")
                    context.log.add_message(attacker, " makes no further attack", reason, ".")
                    return
                choices = choices.copy_for_next_attack()
            request = DefenseRequest(
                weapon, _get_cover(context, attacker, target, weapon, exposure), remaining_attacks, defense
            )
            runs = _pay_for_attack(context, choices, target, request.cover)
            ranged_choices = _add_range_penalty(context, choices, target, declaration.distance)
            result = _resolve_attack(
                context, Attack(attacker, (target,), ranged_choices, exposure == "unaware", request, runs, [])
            )
            defense, has_attacked = result.defenses[0] if result and result.defenses[0].name else None, True


def _require_legal_attacks(context: GameContext, declaration: AttackDeclaration, combatant: Combatant) -> None:
    """Check the whole declaration before any of its attacks is rolled."""
    choices, feat = declaration.choices, declaration.required_feat
    attacker, weapon, max_attacks = choices.character, choices.weapon, combatant.max_attacks
    attack_count = len(declaration.targets) * declaration.attacks_per_target
    context.require_turn(attacker)
    if declaration.distance > 2 * weapon.range:
        context.require_rule(False, f"The {weapon.name} reaches {2 * weapon.range} m at most.", code="out_of_range")
    if feat and not choices.gamble and feat not in list_attack_feats(combatant.stats, weapon):
        context.require_rule(False, f"{feat.name} does not work with the {weapon.name}.", code="wrong_weapon")
    if combatant.state.attacks_made + attack_count > max_attacks and (combatant.remaining_actions or attack_count > 1):
        context.require_rule(False, f"A turn has at most {format_count(max_attacks, 'attack')}.", code="attack_limit")
    if attack_count > 1 and attack_count > combatant.count_remaining_attacks(requires_draw(combatant.stats, weapon)):
        rule = f"{attacker.name} lacks the actions or the Stamina for {attack_count} attacks."
        context.require_rule(False, rule, "Make fewer.", code="too_many_attacks")


def _add_range_penalty(
    context: GameContext, choices: AttackChoices, target: Character, distance: float = 0
) -> AttackChoices:
    """On a map, the measured distance replaces `distance`."""
    if choices.weapon.range and context.campaign.battle_map:
        distance = measure_distance(context.campaign, choices.character, target) or 0
    return (
        replace(choices, penalties=(*choices.penalties, "Reach/Range")) if distance > choices.weapon.range else choices
    )


def _get_cover(
    context: GameContext, attacker: Character, target: Character, weapon: Weapon, exposure: Exposure
) -> Cover:
    if not weapon.range or exposure == "open":
        return "none"
    if exposure != "half":
        return get_shot_cover(context.campaign, attacker, target)
    defender = get_combatant(context.campaign, target)
    return defender.get_cover(defender.profile.silhouette.total - 1)
