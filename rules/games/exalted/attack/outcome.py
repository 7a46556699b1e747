"""Applying the result of an attack's steps."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from tableside.rules.engine import effects
from tableside.rules.engine.command_log import CommandLog, Event, redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.games.exalted import action_economy, damage, essence, roll_enhancements
from tableside.rules.games.exalted.attack import defense
from tableside.rules.games.exalted.attack.declaration import THROW
from tableside.rules.games.exalted.attack.resolution import (
    ATTACKER_FALLS,
    AttackParameters,
    AttackProgress,
    compute_damage_dice,
)
from tableside.rules.games.exalted.combatant import CLINCHED, DISARMED, PRONE, STUNNED, UNBALANCED, GameContext
from tableside.rules.serialization import replace
from tableside.rules.text import format_count
lazy from tableside.rules.combat.forced_movement import push_character


class KnockedBack(Event, frozen=True):
    attacker: Character
    target: Character
    yards: int

    def write_to(self, log: CommandLog) -> None:
        # The distance would disclose the Strength or the defence of a concealed character.
        owner = self.attacker if self.attacker.is_concealed else self.target
        distance_text = redact_text(owner, f" {format_count(self.yards, 'yard')}")
        log.add_message(self.target, " is knocked back", distance_text, ".", origin="text")


def apply_attack_result(
    context: GameContext,
    parameters: AttackParameters,
    step_results: Sequence[AttackProgress],
    run_reactions: Callable[[], None] | None = None,
) -> bool:
    """Pay for the defence and apply `step_results`. Return whether the attack hit."""
    target, defense_count = parameters.target, len(parameters.defense.options)
    if step_results[0].net_successes:
        used_count = sum([progress.net_successes > 0 for progress in step_results[:defense_count]])
        defense.pay_defense(context, target, parameters.defense, used_count)
    if not step_results[defense_count].net_successes:
        if step_results[0].net_successes:
            context.log.add_detail(target, " turns ", parameters.attacker, "'s attack aside.")
            roll_enhancements.grant_stunt_reward(context, target, parameters.defense.enhancement)
        else:
            context.log.add_detail(parameters.attacker, " misses ", target, ".")
        if run_reactions:
            run_reactions()
        return False
    if run_reactions:
        run_reactions()
    _apply_hit(context, parameters, step_results)
    return True


def _apply_wounds(context: GameContext, parameters: AttackParameters, step_results: Sequence[AttackProgress]) -> None:
    """Mark each damage roll as a wound of its own. Cancelled levels come off the last."""
    final_levels = step_results[-1].levels
    totals = [
        min(each.levels, final_levels)
        for each in step_results[parameters.hit_step_index : parameters.damage_step_index + 1]
    ]
    for before, after in pairwise(totals):
        if after > before and context.game.get_status(context.campaign, parameters.target) != "dead":
            damage.apply_wound(context, parameters.target, after - before, parameters.damage_type)


def _apply_hit(context: GameContext, parameters: AttackParameters, step_results: Sequence[AttackProgress]) -> None:
    hit_progress, final_progress = step_results[parameters.hit_step_index], step_results[-1]
    rolled_levels = step_results[parameters.damage_step_index].levels
    character, target, maneuver = parameters.attacker, parameters.target, parameters.maneuver
    if maneuver is THROW:
        damage.release_clinch(context, target)
        strength = parameters.attacker_stats["Strength"]
        distance_text = redact_text(character, f" {format_count(strength, 'yard')}")
        context.log.add_message(character, " throws ", target, distance_text, ".", origin="text")
        if context.campaign.battle_map:
            push_character(context, character, target, strength, " flies")
    if parameters.deals_damage(hit_progress):
        context.explain_total(
            "Damage dice", compute_damage_dice(parameters, hit_progress.net_successes), character, target
        )
        if rolled_levels and parameters.damage_multiplier > 1:
            factor_text = redact_text(character, f" by {parameters.damage_multiplier}")
            context.log.add_message(character, " multiplies the damage", factor_text, ".", origin="house")
        caste = parameters.target_stats.profile.caste
        if rolled_levels and "harden" in parameters.steps and caste:
            essence.spend_motes(context, target, "the anima", caste.motes, parameters.defense.enhancement.mote_source)
        if final_progress.levels and parameters.wounds and parameters.hit_count > 1:
            _apply_wounds(context, parameters, step_results)
        elif final_progress.levels and parameters.wounds:
            damage.apply_wound(context, target, final_progress.levels, parameters.damage_type)
        else:
            context.log.add_message(target, " is not hurt by the hit.")
    elif maneuver is not THROW and not maneuver.inflicted_condition:
        context.log.add_message(target, " is hit too lightly for any damage to be rolled.")
    if "drain" in parameters.charms.uses:
        motes = parameters.charms.compute_sum("drain")
        essence.regain_motes(context, character, essence.drain_motes(context, target, motes))
    yards = parameters.compute_knockback(hit_progress.net_successes)
    if maneuver.can_knock_down and yards > 0:
        if not (context.campaign.battle_map and push_character(context, character, target, yards, " is knocked back")):
            context.emit_event(KnockedBack(character, target, yards))
    elif maneuver.inflicted_condition == DISARMED and DISARMED not in final_progress.conditions:
        context.log.add_message(target, " keeps hold of the weapon.", origin="text")
    if not final_progress.conditions:
        return
    if ATTACKER_FALLS in final_progress.conditions:
        effects.apply_effect(context, character, PRONE, effects.UNTIL_FIGHT_END)
    if context.game.get_status(context.campaign, target) != "up":
        return
    if PRONE in final_progress.conditions:
        effects.apply_effect(context, target, PRONE, effects.UNTIL_FIGHT_END)
    if UNBALANCED in final_progress.conditions:
        damage.apply_timed_condition(context, target, UNBALANCED)
    if STUNNED in final_progress.conditions:
        damage.apply_timed_condition(context, target, STUNNED)
    if DISARMED in final_progress.conditions:
        effects.apply_effect(context, target, DISARMED, effects.UNTIL_FIGHT_END)
    if CLINCHED in final_progress.conditions and context.game.get_status(context.campaign, character) == "up":
        damage.release_clinch(context, target)
        start_clinch(context, character, target)
        damage.set_clinch_control(context, character, True)


def start_clinch(context: GameContext, first: Character, second: Character) -> None:
    """Put `first` and `second` in a clinch, which spends the current turn of both."""
    for character, partner in ((first, second), (second, first)):
        existing_effect = context.campaign.find_effect(character, CLINCHED)
        if existing_effect is None or existing_effect.source_id != partner.id:
            effects.apply_effect(context, character, CLINCHED, effects.UNTIL_FIGHT_END, source=partner)
        turn = action_economy.get_turn(context, character).with_turn_spent(forfeit_reason="in a clinch")
        action_economy.set_turn(context, character, replace(turn, has_grappled=True))
