"""The `use` command: activating a feat or casting a spell."""

from functools import partial
from typing import NamedTuple

from tableside.rules.combat.targeting import select_opponents
from tableside.rules.engine import effects
from tableside.rules.engine.entities import CHARACTERS, EFFECTS, Character
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import AttackOutcome, Option
from tableside.rules.errors import RuleError
from tableside.rules.games.anomaly import trait_checks
from tableside.rules.games.anomaly.action_economy import (
    ActionDeclaration,
    ask_free_action_feat,
    declare_action,
    resolve_action,
    spend_actions,
)
from tableside.rules.games.anomaly.attack.declaration import declare_attack
from tableside.rules.games.anomaly.attack.sequence import resolve_attacks
from tableside.rules.games.anomaly.combatant import GameContext, get_combatant
from tableside.rules.games.anomaly.commands import ACTION_FORMS
from tableside.rules.games.anomaly.feats import (
    activate_feat,
    build_feat_option,
    compile_power,
    expend_feat,
    format_hint,
    list_activated_feats,
)
from tableside.rules.games.anomaly.schema import Ability, Feat, Spell
from tableside.rules.games.anomaly.trait_checks import CheckDeclaration
from tableside.rules.powers import usage
from tableside.rules.powers.usage import PowerDeclaration
from tableside.rules.serialization import replace


class _AvailablePower(NamedTuple):
    owner: Character
    power: Feat | Spell
    option: Option


def _list_available_powers(context: GameContext, actor: Character) -> list[_AvailablePower]:
    """Triggered Impact feats come first. The GM is also offered those of the other participants."""
    campaign, combatant = context.campaign, get_combatant(context.campaign, actor)
    powers: dict[str, _AvailablePower] = {}
    for owner in (actor, *campaign.list_participants()) if context.seat.is_gm else (actor,):
        triggered_impacts = dict(campaign.get_state(owner).triggered_impacts)
        for feat in list_activated_feats(campaign.get_profile(owner)):
            if feat.name in triggered_impacts and context.seat.knows_numbers(owner):
                option = Option(feat.name, feat.name, f"{owner.name}, now: {format_hint(campaign, feat)}")
                powers.setdefault(feat.name, _AvailablePower(owner, feat, option))
    for feat in list_activated_feats(combatant.profile):
        powers.setdefault(feat.name, _AvailablePower(actor, feat, build_feat_option(campaign, combatant, feat)))
    for spell in combatant.profile.spells:
        powers[spell.name] = _AvailablePower(actor, spell, Option(spell.name, spell.name, format_hint(campaign, spell)))
    return list(powers.values())


def run_use(context: GameContext) -> None:
    actor = context.get_actor()
    if not (powers := _list_available_powers(context, actor)):
        raise RuleError(f"{actor.name} has no spell, and no feat that needs activating.", code="no_powers")
    with context.prompter.open_form("use", f"{actor.name}: feats and spells") as form:
        owner, power, _ = form.select_item("power", "Use", powers, lambda entry: entry.option, required=True)
        _show_notes(form, owner, power)
        if isinstance(power, Spell):
            _use_spell(context, form, owner, power)
        else:
            _use_feat(context, form, owner, power)


def _show_notes(form: Form, character: Character, row: Ability) -> None:
    if notes := compile_power(form.campaign, row).notes:
        form.title = f"{character.name}, {row.name}: {' '.join(notes)}"


def _use_feat(context: GameContext, form: Form, character: Character, feat: Feat) -> None:
    if feat.frees == "cast":
        spells = context.campaign.get_profile(character).spells
        spell = form.select_named("spell", "Spell", spells, partial(format_hint, context.campaign))
        _show_notes(form, character, spell)
        _use_spell(context, form, character, spell, feat)
    elif feat.frees:
        resolve_action(context, declare_action(context, form, character, feat.frees, ACTION_FORMS[feat.frees], feat))
    elif feat.gamble or feat.charges:
        resolve_attacks(context, declare_attack(context, form, character, feat))
    elif feat.impact:
        _use_impact_feat(context, form, character, feat)
    elif feat.is_roll_feat:
        raise RuleError(f"{feat.name} helps one roll.", "Tick it under Feats on that roll's form.", code="roll_feat")
    else:
        definition = compile_power(context.campaign, feat)
        declaration = (
            usage.declare_power(form, character, definition)
            if feat.steps
            else PowerDeclaration(character, definition, ())
        )
        usage.offer_dice_source(form, character, definition)
        form.submit()
        resolve_feat(context, feat, declaration)


def resolve_feat(context: GameContext, feat: Feat, declaration: PowerDeclaration) -> None:
    """Use a standalone `feat`. One that takes no action can be used out of turn."""
    if usage.begin_gathering(context, declaration):
        return
    if feat.steps and feat.actions:
        spend_actions(context, declaration.user, feat.actions)
    else:
        context.require_able(declaration.user)
    expend_feat(context, declaration.user, feat)
    usage.resolve_power(context, declaration, feat)


def _use_impact_feat(context: GameContext, form: Form, character: Character, feat: Feat) -> None:
    state = context.campaign.get_state(character)
    triggered_impacts = dict(state.triggered_impacts)
    if opponent := context.campaign.get_entity(CHARACTERS, triggered_impacts.pop(feat.name, "")):
        target = form.select_character(candidates=[opponent])
    else:
        (target,) = select_opponents(form, character, max_count=1)
    form.submit()
    damage_text = f" for {feat.least_damage} or more damage" if feat.least_damage else ""
    rule = f"{feat.name} follows straight on a successful {feat.impact.removeprefix('any ')}{damage_text}."
    context.require_rule(opponent, rule, code="impact_not_triggered")
    context.campaign.set_state(character, replace(state, triggered_impacts=tuple(triggered_impacts.items())))
    activate_feat(context, character, feat, target)


class SpellDeclaration(NamedTuple):
    spell: Spell
    power: PowerDeclaration
    check: CheckDeclaration | None = None
    difficulty: int | None = None


def _declare_spell(context: GameContext, form: Form, character: Character, spell: Spell) -> SpellDeclaration:
    definition = compile_power(context.campaign, spell)
    if spell.steps:
        power = usage.declare_power(form, character, definition)
    else:
        power = PowerDeclaration(character, definition, [form.select_character(default=character, required=False)])
    traits = [Option("", "no roll", short_name="none"), *trait_checks.list_trait_options(context.rulebook)]
    if not (trait := form.select_option("roll", "Roll", traits, spell.roll)):
        usage.offer_dice_source(form, character, definition)
        return SpellDeclaration(spell, power)
    difficulty = trait_checks.ask_difficulty(form, context.rulebook)
    check = trait_checks.declare_check(context, form, character, trait, is_brief=True)
    form.select_dice_source(character)
    return SpellDeclaration(spell, power, check, difficulty)


def _use_spell(context: GameContext, form: Form, character: Character, spell: Spell, feat: Feat | None = None) -> None:
    declaration = _declare_spell(context, form, character, spell)
    feat = ask_free_action_feat(context, form, character, "cast", feat)
    form.submit()
    resolve_spell(context, declaration, feat)


def resolve_spell(context: GameContext, declaration: SpellDeclaration, free_action_feat: Feat | None = None) -> None:
    if not usage.begin_gathering(context, declaration.power):
        cast_spell, caster = partial(_cast_spell, declaration=declaration), declaration.power.user
        resolve_action(context, ActionDeclaration(caster, cast_spell, free_action_feat, declaration.spell.actions))


def _cast_spell(context: GameContext, caster: Character, declaration: SpellDeclaration) -> None:
    spell, power, check, difficulty = declaration
    context.log.add_message(caster, f" casts {spell.name} on ", power.targets, ".")
    run = usage.pay_for_power(context, power, spell)
    is_attack = bool(spell.steps) and power.definition.is_harmful
    if check is None or _roll_casting(context, check, difficulty, is_attack):
        usage.run_power_steps(run, power.targets)
        return
    context.log.add_message(caster, "'s spell fails.")
    effects.end_effect(context, context.campaign.get_entity(EFFECTS, run.parent_id))
    if is_attack:
        context.roller.report_outcome(power.targets[0], AttackOutcome(False))


def _roll_casting(context: GameContext, check: CheckDeclaration, difficulty: int | None, affects_odds: bool) -> bool:
    def is_passed(total: int) -> bool:
        return difficulty is None or total > difficulty

    request = trait_checks.begin_check(context, check, difficulty)
    return is_passed(context.roller.make_roll(replace(request, classify=is_passed if affects_odds else None)))
