"""Running a Charm's shared steps: on activation, or around the roll that it was chosen with."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from tableside.rules.combat.attack_sequence import AttackResult, AttackRules, DeclaredAttack
from tableside.rules.engine import effects
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.games.exalted import essence
from tableside.rules.games.exalted.charms import CharmUse, KnownCharm
from tableside.rules.games.exalted.combatant import DISARMED, GameContext, get_combatant
from tableside.rules.games.exalted.roll_enhancements import RollEnhancement
from tableside.rules.games.exalted.schema import ATTRIBUTES
from tableside.rules.games.exalted.state import SustainedCharm
from tableside.rules.serialization import replace
lazy from tableside.rules.games.exalted.charm_definition import is_attack_step, split_roll_steps
lazy from tableside.rules.games.exalted.operations import SUCCESSES, roll_successes
lazy from tableside.rules.powers import usage
lazy from tableside.rules.powers.amounts import DAMAGE, UNITS, build_constant
lazy from tableside.rules.powers.model import Step
lazy from tableside.rules.powers.operations import EffectOperation, ModifyStat
lazy from tableside.rules.powers.power_run import PowerRun

TARGET_TRAITS: Mapping[str, str] = {f"target {name}": name for name in (*ATTRIBUTES, "Essence")}
"""The variables by which a step reads the traits of its first target."""


# A `NamedTuple` evaluates its annotations, which would load the power modules before the first paint.
type _Run = PowerRun
type _Steps = Sequence[Step]


class PendingSteps(NamedTuple):
    run: _Run
    steps: _Steps
    opponent: Character
    opponent_health: int


def roll_charm_dice(context: GameContext, character: Character, use: CharmUse) -> CharmUse:
    """Return `use` with the result of its "roll" step, if it has one."""
    if "roll" not in use.amounts or use.successes is not None:
        return use
    successes = roll_successes(context, character, use.charm.name, use.amounts["roll"])
    return use.charm.get_use(use.units, min(successes, use.charm.evaluate_effect("roll", {UNITS: use.units}, True)))


def set_run_variables(run: PowerRun, use: CharmUse, target: Character | None) -> None:
    run.set_variable(SUCCESSES, use.successes or 0)
    for variable, trait in TARGET_TRAITS.items() if target else ():
        run.set_variable(variable, run.rules.get_trait(run.campaign, target or run.user, trait))


def _check_gear(context: GameContext, character: Character, charm: KnownCharm) -> None:
    stats, breaches = get_combatant(context.campaign, character).stats, []
    if "no armor" in charm.effects and (stats.armor.lethal or stats.armor.bashing):
        breaches.append("armour")
    is_unarmed = stats.weapon.natural or charm.is_style_weapon(stats.weapon.name)
    if (charm.row.form or "no weapons" in charm.effects) and not is_unarmed:
        breaches.append(f"the {stats.weapon.name}")
    if breaches:
        rule = f"{charm.name} does not go with {' or '.join(breaches)}."
        context.require_rule(not stats.settings.gear_bars_charms, rule, code="barred_gear")
        context.log.add_message(redact_text(character, rule), origin=charm.origin)


def _end_other_forms(context: GameContext, character: Character, charm: KnownCharm) -> None:
    stats = get_combatant(context.campaign, character).stats
    for other in [use.charm.name for use in stats.active_uses if use.charm.row.form and use.charm.name != charm.name]:
        rule = f"Only one Form is active at once, and {other} is."
        context.require_rule(stats.settings.form_replaces_form, rule, code="second_form")
        effects.end_effect(context, context.campaign.find_effect(character, other))


def declare_charm(character: Character, use: CharmUse, targets: Sequence[Character]) -> usage.PowerDeclaration:
    # `pay_charms` logs the notes, which a concealed character's log entry must hide.
    definition = replace(use.charm.definition, notes=(), steps=tuple(use.charm.shared_steps))
    return usage.PowerDeclaration(character, definition, targets, use.units)


def activate_charm(
    context: GameContext, declaration: usage.PowerDeclaration, use: CharmUse, mote_source: str
) -> PowerRun:
    """Pay for `use`, make its roll, and sustain it if it lasts. Return the run for its shared steps."""
    campaign, character, charm = context.campaign, declaration.user, use.charm
    _check_gear(context, character, charm)
    personal, peripheral = essence.pay_charms(context, character, [use], mote_source, emits_events=False)
    use = roll_charm_dice(context, character, use)
    if charm.row.form:
        _end_other_forms(context, character, charm)
    if charm.duration != "instant":  # a forced second use replaces the first
        effects.end_effect(context, campaign.find_effect(character, charm.name))
    run = usage.pay_for_power(context, declaration, use)
    set_run_variables(run, use, next(iter(declaration.targets), None))
    if charm.duration == "instant":
        return run
    if charm.duration == "steps":  # only the motes of its "commit" steps stay spent
        committed = usage.compute_costs(campaign, character, run.definition, use.units, "committed").get("motes", 0)
        if committed < use.motes:
            peripheral = min(peripheral, committed)
            personal = min(personal, committed - peripheral)
    combatant = get_combatant(campaign, character)
    others = [other for other in combatant.sustained_charms if other.charm != charm.name]
    sustained = (*others, SustainedCharm(charm.name, use.units, personal, peripheral, use.successes))
    weapon_name = charm.name if "conjure weapon" in use.amounts else combatant.state.wielded_weapon
    campaign.set_state(character, replace(combatant.state, sustained_charms=sustained, wielded_weapon=weapon_name))
    if "conjure weapon" in use.amounts:
        effects.end_effect(context, campaign.find_effect(character, DISARMED))
    if not run.parent_id:
        anchor = run.put_effect(run.build_effect(character, EffectOperation()))
        run.parent_id, run.parent_expiration = anchor.id, anchor.expiration
    return run


def _roll_stat_dice(run: PowerRun, step: Step) -> Step:
    """Fix the dice of a modifier to this roll, since `begin_roll` has already rolled those of other effects."""
    operation = step.operation
    if isinstance(operation, ModifyStat) and operation.duration and operation.duration.kind in ("attack", "used"):
        return replace(step, operation=replace(operation, change=build_constant(run.evaluate_amount(operation.change))))
    return step


def _start_charm(
    context: GameContext, character: Character, use: CharmUse, roll_type: str, opponent: Character | None
) -> tuple[PowerRun, Sequence[Step]]:
    run = usage.create_run(context, usage.PowerDeclaration(character, use.charm.definition, (), use.units))
    set_run_variables(run, use, opponent)
    before, after = split_roll_steps(run.definition, roll_type)
    run.run_steps([_roll_stat_dice(run, step) for step in before], [character])
    run.hit_ids.clear()
    return run, after


def start_charms(
    context: GameContext,
    character: Character,
    enhancement: RollEnhancement,
    roll_type: str,
    opponent: Character | None = None,
) -> tuple[RollEnhancement, Sequence[PendingSteps]]:
    """Pay for the Charms that act before the dice, and run their steps that precede them.

    Return `enhancement` with those Charms marked as paid, and the steps that follow the attack.
    """
    uses = [use for use in enhancement.charm_uses if use.charm.acts_before_dice]
    if not uses:
        return enhancement, ()
    instant_uses = [use for use in uses if use.charm.duration == "instant"]
    essence.pay_charms(context, character, instant_uses, enhancement.mote_source)
    pending, started_uses = [], {}
    for use in uses:
        if use not in instant_uses:
            activate_charm(context, declare_charm(character, use, ()), use, enhancement.mote_source)
            started_uses[use] = replace(use, is_paid=True)
            continue
        started_uses[use] = replace(roll_charm_dice(context, character, use), is_paid=True)
        if not use.charm.shared_steps:
            continue
        run, steps = _start_charm(context, character, started_uses[use], roll_type, opponent)
        if opponent:
            run.other = opponent
            health = run.rules.get_remaining_health(context.campaign, opponent)
            pending.append(PendingSteps(run, steps, opponent, health))
    marked_uses = [started_uses.get(use, use) for use in enhancement.charm_uses]
    return replace(enhancement, charm_uses=tuple(marked_uses)), pending


def _finish_charm(context: GameContext, pending: PendingSteps, is_hit: bool, variables: Mapping[str, int]) -> None:
    run, steps, opponent, health = pending
    context.end_used_effects()
    for effect in context.campaign.list_effects(run.user):
        if effect.expiration.moment == "used" and effect.label.startswith(run.definition.name):
            effects.end_effect(context, effect)
    if run.find_present(opponent):
        if is_hit:
            lost_levels = health - run.rules.get_remaining_health(context.campaign, opponent)
            for name, value in {DAMAGE: lost_levels, **variables}.items():
                run.set_variable(name, value)
            run.record_hit(opponent, run.get_variable(DAMAGE))
        run.run_steps(steps, [opponent])


class CharmAttackRules[Attack: DeclaredAttack, PaidAttack, Defense, Parameters, Value: Hashable](
    AttackRules[GameContext, Attack, PaidAttack, Defense, Parameters, Value]
):
    """An instance resolves one attack, and then runs the remaining steps of both sides' Charms."""

    _pending: Sequence[PendingSteps] = ()
    hit_variables: Mapping[str, int] = frozendict()
    """What the steps after a hit can read of it."""

    def start_charms(
        self, context: GameContext, user: Character, enhancement: RollEnhancement, roll_type: str, opponent: Character
    ) -> RollEnhancement:
        if not enhancement.charm_uses:
            return enhancement
        enhancement, pending = start_charms(context, user, enhancement, roll_type, opponent)
        self._pending = (*self._pending, *pending)
        if roll_type == "attack":
            context.roller.pending_steps.extend([(each.run, each.steps) for each in pending])
        return enhancement

    def cancel_counterattacks(self) -> None:
        """Remove the attacks from the pending steps, so that two Charms cannot counter each other without end."""
        self._pending = [
            each._replace(steps=[step for step in each.steps if not is_attack_step(step)]) for each in self._pending
        ]

    def resolve_attack(
        self, context: GameContext, attack: Attack, is_secondary: bool = False
    ) -> AttackResult[Defense] | None:
        pending_count = len(context.roller.pending_steps)
        result = super().resolve_attack(context, attack, is_secondary)
        if self._pending:
            del context.roller.pending_steps[pending_count:]
            hit_ids = [target.id for target in result.hit_targets] if result else []
            for pending in self._pending:
                _finish_charm(
                    context,
                    pending if result else pending._replace(steps=()),
                    pending.opponent.id in hit_ids,
                    self.hit_variables,
                )
        return result
