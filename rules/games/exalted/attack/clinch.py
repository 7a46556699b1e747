"""The opposed roll for control of a clinch, and the winner's hold."""

from collections.abc import Sequence

import msgspec

from tableside.rules.combat.targeting import select_opponents
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import NO_MODIFIER
from tableside.rules.engine.prompts import (
    AttackOutcome,
    AttackResolution,
    ChoiceRequest,
    Continuation,
    OpposedRequest,
    Option,
    RollRequest,
)
from tableside.rules.errors import RuleError
from tableside.rules.games.exalted import damage, enhancement_form, roll_enhancements
from tableside.rules.games.exalted.attack import outcome
from tableside.rules.games.exalted.attack.declaration import CRUSH, THROW, Maneuver, build_clinch_purpose
from tableside.rules.games.exalted.attack.defense import DefenseDeclaration
from tableside.rules.games.exalted.attack.parameters import apply_damage_charms, compute_unarmed_damage
from tableside.rules.games.exalted.attack.resolution import AttackParameters, AttackProgress, get_net_floor
from tableside.rules.games.exalted.charm_steps import CharmAttackRules
from tableside.rules.games.exalted.combatant import CLINCHED, CombatStats, GameContext, get_combatant
from tableside.rules.games.exalted.dice_terms import OpposedPools, PoolResult
from tableside.rules.games.exalted.roll_enhancements import RollEnhancement, RollPurpose
from tableside.rules.modifiers import Modifier

_HOLD_OPTIONS = (
    Option("hurt", "hurt", "Strength + 2 + margin, bashing"),
    Option("hold", "hold"),
    Option("throw", "throw", "Strength yards"),
    Option("release", "release"),
)
_MANEUVER_BY_HOLD = {"hurt": CRUSH, "throw": THROW}
_DEFAULT_HOLD = "hurt"


class ClinchDeclaration(msgspec.Struct, frozen=True):
    attacker: Character
    targets: tuple[Character]
    enhancement: RollEnhancement
    hold: str = _DEFAULT_HOLD
    modifier: Modifier = NO_MODIFIER


def declare_clinch(context: GameContext, character: Character) -> ClinchDeclaration:
    combatant = get_combatant(context.campaign, character)
    if CLINCHED not in combatant.effect_labels:
        raise RuleError(
            f"{character.name} is in no clinch.", "Begin one with: attack NAME move=clinch", code="no_clinch"
        )
    with context.prompter.open_form("clinch", f"{character.name} wrestles for control") as form:
        partner = damage.find_clinch_partner(context.campaign, character)
        target = (
            form.select_character(candidates=[partner], required=False)
            if partner
            else select_opponents(form, character, 1)[0]
        )
        hold = form.select_option("hold", "On winning", _HOLD_OPTIONS, _DEFAULT_HOLD)
        enhancement = enhancement_form.ask_enhancement(form, combatant, build_clinch_purpose(combatant.stats))
        modifier = form.read_modifier()
        form.select_dice_source(character)
    return ClinchDeclaration(character, (target,), enhancement, hold, modifier)


def _build_purpose(stats: CombatStats, opponent_stats: CombatStats, enhancement: RollEnhancement) -> RollPurpose:
    return roll_enhancements.add_conditions(build_clinch_purpose(stats), stats, enhancement.charm_uses, opponent_stats)


def _build_control_roll(
    context: GameContext, character: Character, opponent: Character, enhancement: RollEnhancement, *modifiers: Modifier
) -> RollRequest[PoolResult]:
    stats = get_combatant(context.campaign, character).stats
    purpose = _build_purpose(stats, get_combatant(context.campaign, opponent).stats, enhancement)
    total = stats.compute_pool(purpose.attribute, purpose.ability).add_modifiers(*modifiers)
    return RollRequest(character, "control", *roll_enhancements.build_enhanced_pool(stats, total, purpose, enhancement))


def _apply_hold(
    context: GameContext,
    winner: Character,
    loser: Character,
    maneuver: Maneuver,
    enhancement: RollEnhancement,
    margin: int,
) -> None:
    """Roll and apply the damage of `maneuver`, with `margin` as its net successes."""
    stats, loser_stats = get_combatant(context.campaign, winner).stats, get_combatant(context.campaign, loser).stats
    charms = roll_enhancements.collect_charms(
        stats, _build_purpose(stats, loser_stats, enhancement), enhancement.charm_uses
    )
    damage_total, damage_type = apply_damage_charms(stats, charms, compute_unarmed_damage(stats, maneuver), "bashing")
    soak = loser_stats.compute_soak(
        damage_type, ignores_armor=stats.attack_flags.ignores_armor or "ignore armor" in charms
    )
    parameters = AttackParameters(
        winner,
        stats,
        loser,
        loser_stats,
        maneuver,
        damage_total,
        damage_type,
        soak,
        DefenseDeclaration(),
        lambda _: AttackProgress(margin + get_net_floor(maneuver, charms)),
        get_combatant(context.campaign, loser).temporary_health,
        charms,
    )
    outcome.apply_attack_result(context, parameters, context.roller.run_resolution(parameters.resolution))


def _build_control_outcome(margin: int) -> AttackOutcome:
    return AttackOutcome(margin > 0, max(0, margin), side_effects=() if margin else ("tie",))


class ClinchRules(CharmAttackRules[ClinchDeclaration, ClinchDeclaration, RollEnhancement, RollEnhancement, int]):
    """The defence is the target's enhancement of the opposed roll, whose value is the attacker's margin."""

    def pay_attack_cost(self, context: GameContext, attack: ClinchDeclaration) -> ClinchDeclaration:
        context.require_turn(attack.attacker)
        has_grappled = context.campaign.get_state(attack.attacker).turn.has_grappled
        context.require_rule(
            not has_grappled, "Control of a clinch is rolled once in each later turn.", code="already_grappled"
        )
        roll_enhancements.require_affordable(context, attack.attacker, attack.enhancement)
        return attack

    def choose_defense(self, context: GameContext, attack: ClinchDeclaration, target: Character) -> RollEnhancement:
        combatant = get_combatant(context.campaign, target)
        with context.prompter.open_form("grapple", f"{target.name} wrestles back", target, is_routine=True) as form:
            enhancement = enhancement_form.ask_enhancement(form, combatant, build_clinch_purpose(combatant.stats))
        roll_enhancements.require_affordable(context, target, enhancement)
        return enhancement

    def build_resolution(
        self, context: GameContext, attack: ClinchDeclaration, defenses: Sequence[RollEnhancement]
    ) -> tuple[RollEnhancement, AttackResolution[int]]:
        attacker, (target,), (defense,) = attack.attacker, attack.targets, defenses
        enhancement = self.start_charms(context, attacker, attack.enhancement, "attack", target)
        defense = self.start_charms(context, target, defense, "check", attacker)
        attacker_roll = _build_control_roll(context, attacker, target, enhancement, attack.modifier)
        target_roll = _build_control_roll(context, target, attacker, defense)
        # Both sides pay only now, so that a health cost does not reduce this roll.
        roll_enhancements.pay_enhancement(context, attacker, enhancement)
        roll_enhancements.pay_enhancement(context, target, defense)
        outcome.start_clinch(context, attacker, target)
        contest = OpposedRequest(OpposedPools(attacker_roll.term, target_roll.term), attacker_roll, target_roll)
        return defense, AttackResolution(
            target, 0, [lambda _: Continuation(contest, int)], _build_control_outcome, "margin"
        )

    def apply_outcome(
        self, context: GameContext, attack: ClinchDeclaration, defense: RollEnhancement, values: Sequence[int]
    ) -> Sequence[Character]:
        (margin,), (target,), hold = values, attack.targets, attack.hold
        if not margin:
            context.log.add_message("Neither gains the upper hand.", origin="house")
            return ()
        winner, loser, enhancement = (
            (attack.attacker, target, attack.enhancement) if margin > 0 else (target, attack.attacker, defense)
        )
        damage.set_clinch_control(context, winner, True)
        damage.set_clinch_control(context, loser, False)
        context.log.add_message(winner, " has control of ", loser, ".", origin="text")
        roll_enhancements.grant_stunt_reward(context, winner, enhancement)
        if margin < 0:
            request = ChoiceRequest(winner, "grip", f"{winner.name} has control", _HOLD_OPTIONS, _DEFAULT_HOLD)
            hold = context.prompter.ask_choice(request)
        if hold == "release":
            damage.release_clinch(context, winner)
        elif maneuver := _MANEUVER_BY_HOLD.get(hold):
            _apply_hold(context, winner, loser, maneuver, enhancement, abs(margin))
        return attack.targets if margin > 0 else ()


def resolve_clinch(context: GameContext, attack: ClinchDeclaration) -> None:
    ClinchRules().resolve_attack(context, attack)
