"""Late Legends' hooks for the shared power model, and the use of a skill or an artifact."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from tableside.rules.combat.reach import Reach
from tableside.rules.content.rulebook import ConditionRow, StepRow
from tableside.rules.engine import effects
from tableside.rules.engine.command_log import CommandLog, Event, redact_text
from tableside.rules.engine.entities import CHARACTERS, Character, Effect, Expiration
from tableside.rules.games.late_legends import (
    action_economy,
    compiled_power,
    damage,
    powers,
    stat_keys,
    step_grammar,
    summons,
    trait_checks,
)
from tableside.rules.games.late_legends.attack.declaration import AttackDeclaration, build_weapon_parameters
from tableside.rules.games.late_legends.attack.resolution import AttackParameters
from tableside.rules.games.late_legends.attack.sequence import LateLegendsAttackRules
from tableside.rules.games.late_legends.attack.skill_declaration import SkillDeclaration
from tableside.rules.games.late_legends.combatant import get_combatant
from tableside.rules.games.late_legends.operations import SkillAttack
from tableside.rules.games.late_legends.profile import Profile
from tableside.rules.games.late_legends.schema import MAX_REACTIONS, RARITIES, Power, Rules, Skill
from tableside.rules.games.late_legends.state import GameContext, GameState, State
from tableside.rules.modifiers import Modifier
from tableside.rules.powers import operations, usage
from tableside.rules.powers.model import Operation, PowerDefinition, Save, Step
from tableside.rules.powers.power_rules import PowerRules, SaveRoll
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.powers.step_parser import StepVocabulary
from tableside.rules.serialization import Origin, replace
from tableside.rules.text import format_count

_DEFAULT_SAVE_STAT = "END"
_EXTRA_ACTIONS_LABEL = "Extra actions"


class SkillDeclared(Event, frozen=True):
    declaration: SkillDeclaration

    def write_to(self, log: CommandLog) -> None:
        character, power, slot_index = self.declaration.character, self.declaration.power, self.declaration.slot_index
        targets = [] if power.has_attack or power.targeting.side == "self" else self.declaration.targets
        slot_text = "" if slot_index is None else f" ({RARITIES[slot_index]} slot)"
        clauses = [step.format_description() for step in power.definition.steps]
        details = redact_text(character, f"{slot_text}: {'; '.join(clauses)}")
        log.add_message(
            character, f" uses {power.name}", " on " if targets else "", targets, details, ".", origin=power.row.origin
        )


class _SkillUse:
    """The `details` of a skill's or an artifact's `PowerRun`. Those of a trigger or an item are None."""

    def __init__(self, context: GameContext, declaration: SkillDeclaration) -> None:
        self.declaration = declaration
        characters = (declaration.character, *declaration.targets)
        self.initially_up_ids = {each.id for each in characters if get_combatant(context.campaign, each).status == "up"}
        self.attack_count = 0
        self.has_read_save_height = False
        self.has_damage_odds = declaration.power.has_damage_odds and not declaration.is_reaction

    def has_fallen(self, campaign: GameState, character: Character) -> bool:
        return character.id in self.initially_up_ids and get_combatant(campaign, character).status != "up"


def resolve_skill(context: GameContext, declaration: SkillDeclaration) -> None:
    character, power, max_count = declaration.character, declaration.power, declaration.power.targeting.max_count
    context.require_rule(
        not max_count or len(declaration.targets) <= max_count,
        f"{power.name} has at most {max_count} as its targets.",
        code="too_many_targets",
    )
    power_declaration = usage.PowerDeclaration(character, power.definition, declaration.targets, declaration.units)
    if usage.begin_gathering(context, power_declaration):
        return
    skill_use = _SkillUse(context, declaration)
    run = usage.pay_for_power(context, power_declaration, skill_use)
    if skill_use.has_damage_odds:
        usage.run_power_steps(run, declaration.targets)
    else:
        run.run_steps(power.definition.steps, declaration.targets)
    if skill_use.has_read_save_height and damage.is_present(context, character):
        effects.spend_stacks(context, character, "save_height")


ATTACK_RULES = LateLegendsAttackRules(resolve_skill)


def _build_attack_parameters(run: PowerRun, attack: SkillAttack) -> AttackParameters:
    definition = run.definition
    if run.details:
        parameters: AttackParameters = run.details.declaration.build_attack_parameters()
    else:
        parameters = replace(_build_free_attack_parameters(run.campaign, run.user), name=definition.name)
    added_power = Modifier(
        definition.name, run.evaluate_amount(attack.added_power) if attack.added_power else 0, definition.origin
    )
    extra_modifiers = run.details.declaration.power_modifiers if run.details else ()
    return replace(
        parameters,
        damage_type="true" if attack.is_true_damage else parameters.damage_type,
        power_modifiers=(*parameters.power_modifiers, added_power, *extra_modifiers),
        element=attack.element,
    )


def _build_free_attack_parameters(campaign: GameState, actor: Character) -> AttackParameters:
    """A summon attacks with its caster's stats."""
    attacker = campaign.get_entity(CHARACTERS, campaign.get_state(actor).summoner_id) or actor
    return replace(build_weapon_parameters(attacker, campaign.get_profile(attacker).grips[0]), actor=actor)


def _list_later_attacks(run: PowerRun, target: Character) -> list[SkillAttack]:
    """Return the unconditional attacks that directly follow the current step, for the odds.

    Return none if an effect would make them differ in a way that the odds do not follow.
    """
    _, steps = run.context.roller.pending_steps[-1]
    leading = takewhile(
        lambda step: isinstance(step.operation, SkillAttack) and not (step.save or step.condition), steps
    )
    attacks = [step.operation for step in leading]
    active_effects = [*run.campaign.list_effects(run.user), *run.campaign.list_effects(target)] if attacks else []
    return [] if any(each.is_active or each.expiration.moment == "attack" for each in active_effects) else attacks


def _get_save_stat(run: PowerRun, trait: str) -> str:
    """Return the core stat or the ability key for a save that names `trait`, or for the default save if it is ""."""
    if trait:
        return step_grammar.CORE_STAT_BY_TRAIT.get(trait) or trait_checks.ABILITY_PREFIX + trait
    row = run.details.declaration.power.row if run.details else None
    if isinstance(row, Skill):
        row = run.context.rulebook.classes.get(row.klass)
    return row.save if row else _DEFAULT_SAVE_STAT


def _get_save_adjustments(run: PowerRun) -> tuple[Sequence[Modifier], int]:
    declaration = run.details.declaration if run.details else None
    if declaration is None or declaration.power.has_attack:
        return (), 0
    return declaration.roll_modifiers, declaration.advantage


class LateLegendsPowerRules(PowerRules[Rules, State, Profile]):
    create_summon = staticmethod(summons.create_summon)

    def build_vocabulary(self, rulebook: Rules) -> StepVocabulary:
        return compiled_power.get_vocabulary(rulebook)

    def parse_steps(self, rulebook: Rules, steps: Sequence[str], base: PowerDefinition) -> PowerDefinition:
        return step_grammar.compile_steps(steps, self.get_vocabulary(rulebook), base)

    def build_definition(self, rulebook: Rules, row: StepRow) -> PowerDefinition:
        if not isinstance(row, Power):
            return super().build_definition(rulebook, row)
        for steps in (row.or_steps, row.aura):
            compiled_power.build_definition(rulebook, row, steps)  # raises if one of them is invalid
        return compiled_power.build_definition(rulebook, row, row.steps)

    def describe_row(self, rulebook: Rules, row: StepRow) -> str:
        """Include the alternative steps and the passive modifiers of a skill or an artifact."""
        if not isinstance(row, Power):
            return super().describe_row(rulebook, row)
        sentences = [super().describe_row(rulebook, row) if row.steps else row.note]
        if row.or_steps:
            alternative = replace(row, steps=row.or_steps, or_steps=(), note="")
            sentences.append(f"Or: {super().describe_row(rulebook, alternative)}")
        sentences += [f"{clause}." for clause in powers.list_map_clauses(row)]
        if row.modifiers:
            sentences.append(f"While owned: {stat_keys.format_modifiers(row.modifiers)}.")
        return " ".join(filter(None, sentences))

    def get_trait(self, campaign: GameState, character: Character, name: str) -> int:
        return powers.get_trait(get_combatant(campaign, character), name)

    def get_armor(self, campaign: GameState, character: Character, damage_kind: str) -> int:
        """Plain damage meets physical armor."""
        stat = {"plain": "physical_armor", "physical": "physical_armor", "magical": "magical_armor"}.get(damage_kind)
        return get_combatant(campaign, character).stats.compute_stat(stat).total if stat else 0

    def get_remaining_health(self, campaign: GameState, character: Character) -> int:
        return sum(get_combatant(campaign, character).health)

    def get_default_range(self, campaign: GameState, user: Character, definition: PowerDefinition) -> float:
        return campaign.rulebook.settings.skill_range

    def get_run_reach(self, run: PowerRun) -> Reach | None:
        if run.details is None:
            return super().get_run_reach(run)
        declaration: SkillDeclaration = run.details.declaration
        return None if declaration.is_reaction else declaration.build_reach(run.campaign)

    def spend_action(self, context: GameContext, character: Character) -> None:
        action_economy.pay_cost(context, character, {"specials": 1}, "Using an item")

    def pay_for_use(self, run: PowerRun, costs: dict[str, int]) -> None:
        if run.details is None:
            super().pay_for_use(run, costs)
            return
        declaration = run.details.declaration
        powers.pay_power_cost(run.context, run.user, declaration.power, costs, declaration.slot_index)
        run.context.emit_event(SkillDeclared(declaration))
        if declaration.power.row.charges and not run.campaign.battle_map:
            metres = powers.get_charge_distance(get_combatant(run.campaign, run.user), declaration.power.row)
            run.context.log.add_message(run.user, " charges", redact_text(run.user, f" up to {metres} m"), ".")

    def apply_damage(self, run: PowerRun, target: Character, amount: int, kind: str) -> None:
        if run.details and target.id != run.user.id:
            run.context.log.announce_unseen_attack(target)
        super().apply_damage(run, target, amount, kind)

    def change_resource(self, context: GameContext, character: Character, key: str, change: int) -> None:
        if key in ("health", "shield"):
            (damage.apply_damage if change < 0 else damage.apply_healing)(context, character, abs(change), key)
        else:
            super().change_resource(context, character, key, change)

    def grant_temporary_health(
        self, run: PowerRun, target: Character, operation: operations.GrantTemporaryHealth, amount: int
    ) -> None:
        """Only a shield that can end by itself is an effect. Any other is added to `State.shield`."""
        can_end = operation.duration or run.parent_id or (run.definition.duration and not run.effect_id)
        if can_end and not run.campaign.get_state(target).summoner_id:
            super().grant_temporary_health(run, target, operation, amount)
        else:
            damage.apply_healing(run.context, target, amount, "shield")

    def grant_actions(self, context: GameContext, character: Character, count: int) -> None:
        campaign, state = context.campaign, context.campaign.get_state(character)
        if campaign.fight.active_id == character.id:
            campaign.set_state(character, replace(state, actions=min(MAX_REACTIONS, state.actions + count)))
            context.log.add_message(character, f" gains {format_count(count, 'action')}.")
            return
        effect = campaign.find_effect(character, _EXTRA_ACTIONS_LABEL) or Effect(
            "", character.id, _EXTRA_ACTIONS_LABEL, effects.UNTIL_FIGHT_END, stack_count=1
        )
        effects.add_effect(
            context, replace(effect, triggers=(*effect.triggers, f"at turn start: {count} extra actions"))
        )

    def run_weapon_attack(self, context: GameContext, attacker: Character, target: Character) -> bool:
        attack = AttackDeclaration(
            _build_free_attack_parameters(context.campaign, attacker), [target], costs_action=False
        )
        result = ATTACK_RULES.resolve_attack(context, attack, is_secondary=True)
        return bool(result and result.hit_targets)

    def run_skill_attack(self, run: PowerRun, attack: SkillAttack, targets: Sequence[Character]) -> None:
        declaration = run.details.declaration if run.details else None
        targets = [target for target in targets if target.id != run.user.id]
        if not targets or not (declaration or damage.is_up(run.context, run.user)):
            return
        has_sequence_odds = run.context.roller.reports_outcomes and declaration and len(declaration.targets) == 1
        later_attacks = _list_later_attacks(run, targets[0]) if has_sequence_odds else []
        parameters, *later_parameters = [_build_attack_parameters(run, each) for each in (attack, *later_attacks)]
        is_secondary = declaration.is_reaction if declaration else bool(run.effect_id)
        for target in targets:
            run.begin_attack(target)
        ATTACK_RULES.resolve_attack(
            run.context, AttackDeclaration(parameters, targets, False, later_parameters, run.record_hit), is_secondary
        )

    def group_recipients(
        self, run: PowerRun, step: Step, recipients: Sequence[Character]
    ) -> Iterable[Sequence[Character]]:
        """Return one group. A skill stops when its user falls, and those whom it fells need no defence or save."""
        skill_use, is_attack = run.details, isinstance(step.operation, SkillAttack)
        if not run.find_present(run.user) or (skill_use and skill_use.has_fallen(run.campaign, run.user)):
            return []
        if skill_use and (is_attack or step.save):
            recipients = [each for each in recipients if not skill_use.has_fallen(run.campaign, each)]
            if is_attack and recipients and skill_use.declaration.power.row.spread:
                recipients = [recipients[skill_use.attack_count % len(recipients)]]
                skill_use.attack_count += 1
        return [recipients]

    def evaluate_amount(self, run: PowerRun, operation: Operation) -> int:
        """Log the parts of a skill's amount, and spend a stack of each effect on its bonus stat."""
        value = super().evaluate_amount(run, operation)
        if not (run.details and (label := powers.get_amount_label(operation))):
            return value
        total = powers.itemize_amount(get_combatant(run.campaign, run.user).stats, run.definition, operation, value)
        run.context.explain_total(label.title(), total, run.user)
        if bonus_stat := step_grammar.get_bonus_stat(operation):
            effects.spend_stacks(run.context, run.user, bonus_stat)
            run.refresh_trait(stat_keys.STAT_LABELS[bonus_stat])
        return value

    def build_save(self, run: PowerRun, target: Character, trait: str, difficulty: int | None) -> SaveRoll:
        caster = run.source or run.user
        height = self.get_trait(run.campaign, caster, "save height") if difficulty is None else difficulty
        request = trait_checks.build_d20_request(
            run.campaign, target, _get_save_stat(run, trait), height, *_get_save_adjustments(run), caster
        )
        return SaveRoll(request, lambda total: total >= height)

    def roll_saves(self, run: PowerRun, targets: Sequence[Character], save: Save, affects_odds: bool) -> list[bool]:
        """Roll all saves together, so that physical dice need one prompt."""
        if run.details and save.difficulty is None:
            run.details.has_read_save_height = True
            save_height = get_combatant(run.campaign, run.user).stats.compute_stat("save_height")
            run.context.explain_total("Save height", save_height, run.user)
        rolls = [self.prepare_save(run, target, save) for target in targets]
        for target in targets:
            trait_checks.spend_roll_stacks(
                run.context, target, _get_save_stat(run, save.trait), _get_save_adjustments(run)[1]
            )
        requests = [roll.request for roll in rolls]
        if affects_odds and (run.details is None or run.details.has_damage_odds):
            requests[0] = replace(requests[0], classify=rolls[0].is_passed)
        return [roll.is_passed(total) for roll, total in zip(rolls, run.context.roller.roll_all(requests), strict=True)]

    def format_effect_label(self, run: PowerRun, operation: operations.EffectOperation, condition: str) -> str:
        """The label names the power, so the same power renews the effect and another power adds a second."""
        name = run.definition.name
        if condition:
            return f"{condition} ({name})"
        if not isinstance(operation, operations.ModifyStat):
            return name
        siblings = [step.operation for step in run.definition.steps]
        has_others = any(
            isinstance(each, operations.ModifyStat | operations.AddTrigger | operations.ModifyAttack)
            and each.aspect != operation.aspect
            for each in siblings
        )
        return f"{name} ({operation.aspect})" if has_others else name

    def get_effect_origin(self, run: PowerRun, condition: ConditionRow | None) -> Origin:
        return "table" if condition and condition.origin == "table" else run.definition.origin

    def get_default_expiration(self, run: PowerRun, target: Character, condition: str) -> Expiration:
        return run.parent_expiration or effects.UNTIL_FIGHT_END

    def get_default_stack_count(self, run: PowerRun, operation: operations.EffectOperation) -> int | None:
        is_consumed = isinstance(operation, operations.ModifyStat | operations.ApplyCondition)
        return 1 if is_consumed and not run.parent_id else None
