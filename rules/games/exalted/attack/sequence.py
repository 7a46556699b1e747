"""Exalted's steps of the shared attack sequence."""

import sys
from collections.abc import Sequence
from functools import partial

import msgspec

from tableside.rules.combat.attack_sequence import select_defense
from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import AttackResolution
from tableside.rules.games.exalted import action_economy, essence, roll_enhancements
from tableside.rules.games.exalted.attack import flurry, odds, outcome
from tableside.rules.games.exalted.attack.declaration import (
    CHARGE,
    DISARM,
    PLAIN,
    AttackDeclaration,
    AttackOption,
    adapt_to_charms,
    build_attack_purpose,
    build_reach,
)
from tableside.rules.games.exalted.attack.defense import DefenseDeclaration, declare_defense, validate_defense
from tableside.rules.games.exalted.attack.parameters import build_attack_parameters, is_intangible
from tableside.rules.games.exalted.attack.resolution import AttackParameters, AttackProgress
from tableside.rules.games.exalted.charm_steps import CharmAttackRules, roll_charm_dice
from tableside.rules.games.exalted.charms import KnownCharm
from tableside.rules.games.exalted.combatant import CLINCHED, IMMATERIAL, Combatant, GameContext, get_combatant
from tableside.rules.games.exalted.map_rules import CHARGE_YARDS, RANGE_BANDS
from tableside.rules.games.exalted.roll_enhancements import RollEnhancement, list_default_specialties
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace
lazy from tableside.rules.combat.charges import require_charge
lazy from tableside.rules.combat.reach import Reach
lazy from tableside.rules.games.exalted.attack import reactions
lazy from tableside.rules.games.exalted.charm_definition import has_counterattack


class PaidAttack(msgspec.Struct, frozen=True):
    declaration: AttackDeclaration
    combatant: Combatant
    split_penalty: Modifier


class ExaltedAttackRules(
    CharmAttackRules[AttackDeclaration, PaidAttack, DefenseDeclaration, AttackParameters, AttackProgress]
):
    def get_reach(self, context: GameContext, attack: AttackDeclaration) -> Reach | None:
        return None if attack.is_free else build_reach(attack.option.weapon, attack.enhancement)

    def pay_attack_cost(self, context: GameContext, attack: AttackDeclaration) -> PaidAttack | None:
        """Return None if the attacker fell from the mount before attacking."""
        if context.campaign.battle_map:
            attack = attack.add_position(context.campaign)
            if attack.maneuver is CHARGE:
                require_charge(context, attack.attacker, attack.targets[0], CHARGE_YARDS)
        attacker, (target,), weapon, maneuver = attack.attacker, attack.targets, attack.option.weapon, attack.maneuver
        if attack.is_free:
            context.log.add_detail(attacker, " attacks ", target, f" with {weapon.name}.")
            return PaidAttack(attack, get_combatant(context.campaign, attacker), action_economy.NO_SPLIT_PENALTY)
        if maneuver is DISARM:
            is_armed = not get_combatant(context.campaign, target).stats.weapon.natural
            context.require_rule(is_armed, f"{target.name} holds no weapon to lose.", code="target_unarmed")
        roll_enhancements.require_affordable(context, attacker, attack.enhancement)
        if uses := attack.enhancement.charm_uses:
            rolled_uses = tuple([roll_charm_dice(context, attacker, use) for use in uses])
            if rolled_uses != uses:
                attack = replace(attack, enhancement=replace(attack.enhancement, charm_uses=rolled_uses))
            essence.apply_action_rules(context, attacker, rolled_uses, attack.action_count)
        if attack.option.requires_draw and not action_economy.resolve_weapon_draw(
            context, attacker, weapon, attack.action_count
        ):
            return None
        if (split_penalty := action_economy.spend_action(context, attacker, attack.action_count)) is None:
            return None
        if weapon.range and not (turn := action_economy.get_turn(context, attacker)).flurry:
            rule = f"The {weapon.name} has a Rate of {weapon.rate} a turn."
            context.require_rule(turn.shot_count < weapon.rate, rule, code="rate_exceeded")
            action_economy.set_turn(context, attacker, replace(turn, shot_count=turn.shot_count + 1))
        if maneuver is CHARGE:
            turn = action_economy.get_turn(context, attacker)
            action_economy.set_turn(context, attacker, replace(turn, has_charged=True))
        weapon_text = "" if maneuver.is_unarmed else f" with {weapon.name}"
        suffix = "." if maneuver is PLAIN else f" ({maneuver.name})."
        context.log.add_detail(attacker, " attacks ", target, weapon_text, suffix)
        enhancement = self.start_charms(context, attacker, attack.enhancement, "attack", target)
        roll_enhancements.pay_enhancement(context, attacker, enhancement)
        combatant = get_combatant(context.campaign, attacker)
        return PaidAttack(
            flurry.begin_attack(context, attack) if combatant.turn.flurry else attack, combatant, split_penalty
        )

    def choose_defense(self, context: GameContext, attack: PaidAttack, target: Character) -> DefenseDeclaration:
        declaration = attack.declaration
        stats, target_stats = attack.combatant.stats, get_combatant(context.campaign, target).stats
        if (
            IMMATERIAL in target_stats.effect_labels
            and not declaration.is_free
            and is_intangible(stats, target_stats, declaration.collect_charms(stats))
        ):
            context.log.add_message(target, " is immaterial.", origin="house")
        defense = select_defense(context, target, declaration.build_incoming(stats, target_stats), declare_defense)
        if declaration.is_free and (uses := defense.enhancement.charm_uses):
            allowed_uses = tuple([use for use in uses if use.amounts or not has_counterattack(use.charm.definition)])
            defense = replace(defense, enhancement=replace(defense.enhancement, charm_uses=allowed_uses))
        defense = validate_defense(context, target, defense)
        enhancement = self.start_charms(context, target, defense.enhancement, "defence", declaration.attacker)
        if declaration.is_free:
            self.cancel_counterattacks()
        return defense if enhancement is defense.enhancement else replace(defense, enhancement=enhancement)

    def build_resolution(
        self, context: GameContext, attack: PaidAttack, defenses: Sequence[DefenseDeclaration]
    ) -> tuple[AttackParameters, AttackResolution[AttackProgress]]:
        declaration, split_penalty = attack.declaration, attack.split_penalty
        # The target's triggers may have changed the attacker since the payment.
        combatant = get_combatant(context.campaign, declaration.attacker)
        opponent = get_combatant(context.campaign, declaration.targets[0])
        parameters = build_attack_parameters(
            combatant.stats, declaration, opponent.stats, defenses[0], split_penalty, opponent.temporary_health
        )
        if (difficulty := parameters.difficulty) and difficulty.total > 1:
            context.explain_total("Difficulty", difficulty, parameters.attacker, parameters.target)
        if declaration.is_free or not (context.roller.reports_outcomes and context.campaign.fight.round):
            return parameters, parameters.resolution
        build_sequence = partial(
            odds.build_sequence_resolution, context, declaration, combatant, opponent, parameters, split_penalty
        )
        return parameters, replace(parameters.resolution, build_sequence=build_sequence)

    def apply_outcome(
        self, context: GameContext, attack: PaidAttack, parameters: AttackParameters, values: Sequence[AttackProgress]
    ) -> Sequence[Character]:
        declaration, run_reactions = attack.declaration, None
        if parameters.has_reactions:
            resolve_counter = partial(resolve_free_attack, context, parameters.target, parameters.attacker)
            run_reactions = partial(reactions.run_reactions, context, declaration, parameters, values, resolve_counter)
        is_hit = outcome.apply_attack_result(context, parameters, values, run_reactions)
        if attack.combatant.turn.flurry:
            flurry.record_attack(context, declaration, values, is_hit)
        if not is_hit:
            return ()
        if self._pending:
            net_successes = values[parameters.hit_step_index].net_successes
            self.hit_variables = {
                "net": parameters.count_net_successes(net_successes),
                "raw": parameters.compute_raw_damage(net_successes),
                **({} if parameters.wounds else {"damage": values[-1].levels}),
            }
        roll_enhancements.grant_stunt_reward(context, parameters.attacker, attack.declaration.enhancement)
        return attack.declaration.targets


def resolve_free_attack(
    context: GameContext, attacker: Character, target: Character, charm: KnownCharm | None = None, dice_count: int = 0
) -> bool:
    """Attack with the weapon in hand, and return whether it hit. A `charm` sets the pool to `dice_count`."""
    stats = get_combatant(context.campaign, attacker).stats
    weapon = (charm and stats.find_charm_weapon(charm)) or stats.weapon
    option, purpose = adapt_to_charms(stats, AttackOption(weapon), build_attack_purpose(stats, weapon), ())
    enhancement = RollEnhancement(specialties=list_default_specialties(stats.profile, purpose))
    base_pool, arrow = (
        Modifier(charm.name, dice_count, charm.origin) if charm else None,
        stats.find_default_arrow(option.weapon),
    )
    attack = AttackDeclaration(
        attacker, (target,), option, purpose, enhancement, 1, arrow, is_free=True, base_pool=base_pool
    )
    result = ExaltedAttackRules().resolve_attack(context, attack)
    return bool(result and result.hit_targets)


def resolve_attacks(context: GameContext, declaration: AttackDeclaration) -> None:
    """Attack each target of `declaration` in order, with one action each."""
    attacker, weapon = declaration.attacker, declaration.option.weapon
    if not context.campaign.fight.round:
        context.require_turn(attacker)
    if declaration.yards > (max_range := weapon.range * RANGE_BANDS or declaration.reach):
        context.require_rule(False, f"The {weapon.name} reaches {max_range} yards at most.", code="out_of_range")
    if len(declaration.targets) == 1:
        ExaltedAttackRules().resolve_attack(context, declaration)
        return
    attack = replace(declaration, reserved_actions=sys.maxsize)
    for target in declaration.targets:
        if ExaltedAttackRules().resolve_attack(context, replace(attack, targets=(target,))) is None:
            return
        combatant = get_combatant(context.campaign, attacker)
        if CLINCHED in combatant.effect_labels or combatant.status != "up":
            return
        if (
            (charm := combatant.flurry_charm)
            and "until a miss" in charm.effects
            and not combatant.turn.remaining_actions
        ):
            return
        uses = roll_enhancements.list_repeated_uses(combatant, attack.enhancement.charm_uses)
        option, enhancement = replace(attack.option, requires_draw=False), replace(attack.enhancement, charm_uses=uses)
        attack = replace(attack, option=option, enhancement=enhancement)
