"""Choosing a power in the `attack` and `use` forms, and using it."""

from collections.abc import Iterable

from tableside.rules.combat.targeting import select_opponents
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import NO_MODIFIER, Form
from tableside.rules.errors import RuleError
from tableside.rules.games.anima import action_economy, power_rows
from tableside.rules.games.anima.attack import sequence
from tableside.rules.games.anima.attack.attack_options import AttackOption, get_next_weapon_option, iter_attack_options
from tableside.rules.games.anima.attack.declaration import AttackDeclaration, read_attack_fields
from tableside.rules.games.anima.casting import tiers
from tableside.rules.games.anima.casting.spell_fields import format_cost_hint
from tableside.rules.games.anima.combatant import Combatant, GameContext, GameState, get_combatant
from tableside.rules.games.anima.ki import techniques
from tableside.rules.games.anima.power_rows import compile_powers
from tableside.rules.games.anima.powers import ki_abilities, psychic, spells
from tableside.rules.games.anima.powers.operations import PassiveUse, PotentialCheck, PowerAttack
from tableside.rules.modifiers import Modifier
from tableside.rules.powers import usage
from tableside.rules.powers.model import PowerDefinition
from tableside.rules.powers.power_rules import get_power_rules
from tableside.rules.powers.usage import PowerDeclaration
from tableside.rules.serialization import replace
from tableside.rules.text import format_count
lazy from tableside.rules.combat.reach import Reach, apply_reach

type CastingChoices = spells.SpellChoices | psychic.PsychicChoices | None


def _format_hint(combatant: Combatant, definition: PowerDefinition) -> str:
    row = combatant.rulebook.powers[definition.name]
    costs = [cost for cost in definition.costs if cost.is_paid_on_use]
    cost_text = ", ".join(f"{cost.amount.text} {power_rows.format_pool_name(cost.meter_key)}" for cost in costs)
    if row.kind == "spell" and tiers.build_base_tier(row).zeon and len(costs) == 1 and not definition.gather_rate:
        cost_text = format_cost_hint(combatant, row)
    elif techniques.is_maintained(combatant, row):
        cost_text = "maintained: free once a turn"
    elif row.kind == "technique":
        cost_text = ", ".join(filter(None, [cost_text, techniques.format_readiness(combatant, definition)]))
    elif row.results:
        working = tiers.find_innate_result(row, 0)
        cost_text = f"beat {working.potential}" if working else "always fails"
        cost_text += "" if row in combatant.profile.powers else ", unlearned: 1 PP"
    return ". ".join(filter(None, [cost_text, " ".join(definition.notes)]))


def _find_unevaluated_option(campaign: GameState, user: Character, definition: PowerDefinition) -> AttackOption | None:
    """Return the power's attack for a form, with every amount 0: they depend on the units and on dice."""
    attack = definition.find_operation(PowerAttack)
    return (
        attack.build_option(definition, get_combatant(campaign, user).held_equipment, lambda _: 0) if attack else None
    )


def _add_description(form: Form, definition: PowerDefinition) -> None:
    """Show the description of `definition` as the help of the last field, and its notes in the title."""
    usage.show_notes(form, definition)
    use, tiers_only = (
        replace(definition, passive_clauses=()),
        PowerDefinition(name="", passive_clauses=definition.passive_clauses),
    )
    texts = (
        use.format_description(),
        tiers_only.format_description(),
        form.campaign.rulebook.powers[definition.name].description,
    )
    form.fields[-1] = replace(form.fields[-1], help=" ".join(filter(None, texts)))


def _declare_power(
    form: Form, user: Character, definition: PowerDefinition, targets: list[Character]
) -> tuple[PowerDeclaration, CastingChoices]:
    """Add the fields that set the strength of the power, and then those that aim it on a map."""
    rulebook = form.campaign.rulebook
    row = rulebook.powers[definition.name]
    if spells.uses_accumulation(row, definition):
        choices, units = spells.read_spell_fields(form, user, row, definition)
        definition = get_power_rules(form.campaign.game).compile_row(rulebook, choices.tier.row)
        return PowerDeclaration(user, definition, usage.aim_power(form, user, definition, targets), units), choices
    declaration = PowerDeclaration(
        user,
        definition,
        usage.aim_power(form, user, definition, targets),
        1 if row.results else usage.ask_units(form, user, definition),
    )
    is_psychic = psychic.rolls_potential(row, definition)
    return declaration, psychic.read_psychic_fields(form, user, row, definition) if is_psychic else None


def _get_default_option(combatant: Combatant, power_options: Iterable[AttackOption], target_count: int) -> AttackOption:
    """Return a maintained technique that is still free this turn, or else the next weapon."""
    weapon_option = get_next_weapon_option(combatant)
    for option in power_options if target_count == 1 and not weapon_option.is_second_weapon else ():
        row = combatant.rulebook.powers[option.name]
        if techniques.is_maintained(combatant, row) and row.name not in combatant.turn.used_power_names:
            return option
    return weapon_option


def run_attack(context: GameContext) -> None:
    attacker, campaign = context.get_actor(), context.campaign
    combatant = get_combatant(campaign, attacker)
    definitions = {
        option: definition
        for definition in compile_powers(get_power_rules(context.game), combatant.profile).values()
        if (option := _find_unevaluated_option(campaign, attacker, definition))
    }
    with context.prompter.open_form("attack", f"{attacker.name} attacks") as form:
        targets = select_opponents(form, attacker)
        option = form.select_named(
            "with",
            "With",
            iter_attack_options(combatant, definitions),
            lambda each: _format_hint(combatant, definitions[each]) if each.power else each.format_hint(),
            _get_default_option(combatant, definitions, len(targets)).name,
        )
        if definition := definitions.get(option):
            _add_description(form, definition)
            declaration, choices = _declare_power(form, attacker, definition, targets)
            targets = list(declaration.targets)
        elif campaign.battle_map:
            targets = apply_reach(
                form, attacker, targets, Reach(option.name, option.get_range(campaign.rulebook.settings))
            )
        attack = read_attack_fields(form, attacker, targets, option)
    if definition:
        resolve_power(context, declaration, attack, choices)
    else:
        sequence.resolve_attacks(context, attack)


def _select_targets(form: Form, user: Character, definition: PowerDefinition) -> list[Character]:
    """The form does not limit the count, so that the GM can force more targets."""
    targeting = definition.effective_targeting
    if targeting.side == "ally" and not targeting.selects_all:
        return form.select_characters(required=False, default=[] if form.prompter.command.focus_ids else [user])
    return usage.select_unaimed_targets(form, user, replace(definition, targeting=replace(targeting, max_count=None)))


def _get_awaited_name(combatant: Combatant) -> str | None:
    """Return the power that `combatant` has prepared or concentrates on."""
    accumulation, concentration = combatant.state.accumulation, combatant.state.concentration
    return (accumulation and accumulation.spell_name) or (concentration and concentration.power_name) or None


def use_power(context: GameContext) -> None:
    user, rules = context.get_actor(), get_power_rules(context.game)
    profile = context.campaign.get_profile(user)
    definitions = compile_powers(rules, profile)
    if not (rows := [row for row in profile.powers if power_rows.can_activate(row)]):
        remedy = "Use “summon”, or P." if profile.can_summon else "Tick one under Powers on the sheet."
        raise RuleError(f"{user.name} has no power to use.", remedy, code="no_powers")
    combatant = get_combatant(context.campaign, user)
    if combatant.get_available_points("pp") and (unlearned := psychic.list_unlearned_powers(profile)):
        rows, definitions = [*rows, *unlearned], definitions | rules.compile_rows(profile.rulebook, unlearned)
    with context.prompter.open_form("use", f"{user.name} uses a power") as form:
        hints = {name: _format_hint(combatant, definition) for name, definition in definitions.items()}
        row = form.select_named(
            "power",
            "Power",
            rows,
            lambda each: hints.get(each.name, "invalid"),
            _get_awaited_name(combatant),
            required=True,
        )
        definition = rules.compile_row(context.rulebook, row)
        _add_description(form, definition)
        targets = _select_targets(form, user, definition)
        definition = ki_abilities.ask_augmentation(form, user, definition)
        declaration, choices = _declare_power(form, user, definition, targets)
        details: AttackDeclaration | Modifier = NO_MODIFIER
        if isinstance(choices, spells.SpellChoices) and choices.prepares:
            pass
        elif option := _find_unevaluated_option(context.campaign, user, definition):
            details = read_attack_fields(form, user, declaration.targets, option)
        elif row.results or definition.find_operation(PotentialCheck):
            details = form.read_modifier()
            form.select_dice_source(user)
        elif any(step.save for step in definition.steps):
            details = form.read_modifier()
        usage.offer_dice_source(form, user, definition)
    resolve_power(context, declaration, details, choices)


def resolve_power(
    context: GameContext,
    declaration: PowerDeclaration,
    details: AttackDeclaration | Modifier = NO_MODIFIER,
    choices: CastingChoices = None,
) -> None:
    """`details` are the choices for the power's attack, or the GM's modifier to its potential roll, else its saves."""
    user, definition = declaration.user, declaration.definition
    profile, row = context.campaign.get_profile(user), context.rulebook.powers[definition.name]
    error_message = power_rows.get_prerequisite_error(profile, row)
    context.require_rule(not error_message, error_message, code="unmet_prerequisite")
    if (max_count := definition.effective_targeting.max_count) and len(declaration.targets) > max_count:
        rule = f"{definition.name} reaches {format_count(max_count, 'target')}."
        context.require_rule(False, rule, code="too_many_targets")
    if usage.begin_gathering(context, declaration):
        return
    if spells.uses_accumulation(row, definition):
        spells.cast_spell(
            context,
            declaration,
            details,
            choices if isinstance(choices, spells.SpellChoices) else spells.SpellChoices(tiers.build_base_tier(row)),
        )
        return
    if psychic.rolls_potential(row, definition):
        choices = choices if isinstance(choices, psychic.PsychicChoices) else psychic.PsychicChoices()
        psychic.use_psychic_power(context, declaration, details, row, choices)
        return
    if row.kind in ("technique", "ki ability"):
        declaration = techniques.prepare_use(context, declaration)
    if definition.find_operation(PassiveUse):
        context.require_able(user)
    elif isinstance(details, AttackDeclaration):
        details = sequence.pay_for_power_attack(context, details)
    else:
        action_economy.spend_action(context, user)
    usage.resolve_power(context, declaration, details)
