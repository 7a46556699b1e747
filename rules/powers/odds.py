"""Adds the damage that follows a hit to an attack's odds: later steps of its power, and triggers."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cache, partial
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

from tableside.rules.combat.attack_odds import TAKES_EFFECT
from tableside.rules.engine import effects
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import CHARACTERS, Character
from tableside.rules.engine.executor import create_context
from tableside.rules.engine.prompts import AttackOutcome, AttackResolution, Continuation, RollRequest, map_result
from tableside.rules.engine.roller import Roller
from tableside.rules.powers.model import Step
from tableside.rules.powers.operations import ApplyCondition, ClearEffect, DealDamage, ModifyStat
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.powers.triggers import create_trigger_run, list_triggered_steps
from tableside.rules.serialization import replace

if TYPE_CHECKING:
    from tableside.rules.powers.power_rules import AnyPowerRules


type _Followup = tuple[PowerRun, Step]


class _Path(NamedTuple):
    """An attack's outcome with the damage of the steps so far, and what those steps have rolled and applied."""

    outcome: AttackOutcome
    saves: frozendict[Hashable, bool] = frozendict()
    effect_steps: tuple[_Followup, ...] = ()


class _RollSkipped(Exception):
    pass


class _SkippingRoller(Roller):
    """Ends an operation at its first roll, such as a critical, so that only its certain part is applied."""

    def roll_all(self, requests: Sequence[RollRequest[Any]]) -> list[Any]:
        raise _RollSkipped


def _list_followups(context: AnyContext, rules: AnyPowerRules, target: Character) -> list[_Followup]:
    """Return the steps that will run on `target` after the attack, each with the condition that it needs."""
    if target.id == context.permissions.actor_id:  # a counterattack, which the actor's steps do not follow
        return []
    followups = []
    if attacker := context.campaign.get_entity(CHARACTERS, context.permissions.actor_id):
        for effect in context.campaign.list_effects(attacker):
            run = create_trigger_run(context, rules, attacker, effect, "after a hit", target)
            steps = list_triggered_steps(context, rules, effect, "after a hit")
            followups += [(run, replace(step, condition="hit")) for step in steps if step.recipient == "target"]
    for run, steps in context.roller.pending_steps:
        followups += [(run, step) for step in steps if step.recipient in ("", "target")]
    while followups and not (_deals_damage(step := followups[-1][1]) or (step.save and rules.reports_resisted_effects)):
        followups.pop()
    return followups


def _deals_damage(step: Step | None) -> bool:
    return step is not None and (isinstance(step.operation, DealDamage) or _deals_damage(step.step_on_save))


def _changes_rolls(step: Step) -> bool:
    return isinstance(step.operation, ApplyCondition | ClearEffect | ModifyStat)


def _project_run(
    run: PowerRun, target: Character, outcome: AttackOutcome, effect_steps: Sequence[_Followup]
) -> PowerRun:
    """Return `run` in a copy of the campaign where `outcome` and `effect_steps` have been applied to `target`."""
    context = create_context(
        run.campaign, run.context.prompter.action, run.context.roller.source, roller_type=_SkippingRoller
    )
    projected = run.copy_into(context)
    with suppress(_RollSkipped):
        if outcome.damage:
            run.rules.apply_damage(projected, target, outcome.damage, context.game.damage_kinds[0].id)
    for label in context.rulebook.conditions:
        if label.lower() in outcome.side_effects:
            effects.apply_effect(context, target, label, effects.UNTIL_REMOVED)
    for owner, step in effect_steps:
        with suppress(_RollSkipped):
            step.operation.apply_to(owner.copy_into(context), target, 0)
    return projected if projected.find_present(target) else run


class _FollowupResolver:
    """Turns the steps that follow one attack into steps of its `AttackResolution`."""

    def __init__(self, target: Character) -> None:
        self.target = target
        self._project_run = cache(_project_run)

    def _get_current_run(self, run: PowerRun, path: _Path) -> PowerRun:
        outcome = AttackOutcome(True, path.outcome.damage, side_effects=path.outcome.side_effects)
        return self._project_run(run, self.target, outcome, path.effect_steps)

    def follow_step(self, run: PowerRun, step: Step | None, path: _Path) -> _Path | Continuation[_Path]:
        """Return the rolls of `step`, ending in `path` with its result added."""
        outcome = path.outcome
        if step is None or step.recipient not in ("", "target"):
            return path
        is_damaged = outcome.damage > 0 or self.target.id in run.damaged_ids
        if not {"": True, "hit": outcome.is_hit, "damaged": is_damaged}[step.condition]:
            return path
        if run.required_side_effect and run.required_side_effect not in outcome.side_effects:
            return path
        return map_result(self._roll_save(run, step, path), partial(self._follow_operation, run, step))

    def _roll_save(self, run: PowerRun, step: Step, path: _Path) -> _Path | Continuation[_Path]:
        """Return `path` with the result of the save of `step`. Steps with the same named save share one roll."""
        if not (save := step.save) or (save.trait and (run, save.trait, save.difficulty) in path.saves):
            return path
        key = run, save.trait, save.difficulty
        if (is_saved := run.find_save_result(save, self.target)) is not None:
            return path._replace(saves=path.saves | {key: is_saved})
        request, is_passed = run.rules.prepare_save(self._get_current_run(run, path), self.target, save)
        return Continuation(request, lambda value: path._replace(saves=path.saves | {key: is_passed(value)}))

    def _follow_operation(self, run: PowerRun, step: Step, path: _Path) -> _Path | Continuation[_Path]:
        save, operation, outcome = step.save, step.operation, path.outcome
        is_saved = save and path.saves[run, save.trait, save.difficulty]
        if save and is_saved and not save.halves:
            return self.follow_step(run, step.step_on_save, path)
        if not isinstance(operation, DealDamage):
            if save and run.rules.reports_resisted_effects and TAKES_EFFECT not in outcome.side_effects:
                path = path._replace(outcome=replace(outcome, side_effects=(*outcome.side_effects, TAKES_EFFECT)))
            return path._replace(effect_steps=(*path.effect_steps, (run, step))) if _changes_rolls(step) else path
        current_run = self._get_current_run(run, path) if operation.meets_armor and path.effect_steps else run

        def add_damage(value: int) -> _Path:
            damage = operation.compute_damage(current_run, self.target, value // 2 if is_saved else value)
            chance = run.rules.compute_drop_chance(run.campaign, self.target, outcome.damage, damage) if damage else 0
            drop_chance = 1 - (1 - outcome.drop_chance) * (1 - chance)
            return path._replace(outcome=replace(outcome, damage=outcome.damage + damage, drop_chance=drop_chance))

        if operation.amount.has_dice:
            return Continuation(run.build_roll(operation.amount), add_damage)
        return add_damage(run.evaluate_amount(operation.amount))


def add_followup_damage(
    context: AnyContext, rules: AnyPowerRules, resolution: AttackResolution[Any]
) -> AttackResolution[Any]:
    """Return `resolution` with further steps. With any, the odds are for this attack alone."""
    target = resolution.target
    followups = _list_followups(context, rules, target)
    runs = {run for run, _ in context.roller.pending_steps}
    earlier_damage = sum(run.direct_damage.get(target.id, 0) for run in runs)
    if not (followups or earlier_damage):
        return resolution
    get_status, base = context.game.get_status, context.campaign.base
    has_fallen = earlier_damage and get_status(context.campaign, target) not in ("up", get_status(base, target))
    standing_chance = 0 if has_fallen else prod(1 - run.drop_chances.get(target.id, 0) for run in runs)

    def get_outcome(path: _Path) -> AttackOutcome:
        drop_chance = 1 - standing_chance * (1 - path.outcome.drop_chance)
        return replace(path.outcome, damage=earlier_damage + path.outcome.damage, drop_chance=drop_chance)

    resolver = _FollowupResolver(target)
    steps: list[Callable[[Any], Hashable]] = [*resolution.steps, lambda value: _Path(resolution.get_outcome(value))]
    steps += [partial(resolver.follow_step, run, step) for run, step in followups]
    return replace(resolution, steps=steps, get_outcome=get_outcome, build_sequence=None, attack_count=1)
