"""The `use` command: a Charm, a spell or an anima power."""

from collections.abc import Sequence

from tableside.rules.combat.targeting import select_opponents
from tableside.rules.engine import effects
from tableside.rules.engine.entities import Character
from tableside.rules.engine.events import PowerUsed
from tableside.rules.engine.form import Form
from tableside.rules.engine.prompts import Option, RollRequest
from tableside.rules.errors import RuleError
from tableside.rules.games.exalted import (
    action_economy,
    charm_steps,
    damage,
    enhancement_form,
    essence,
    formatting,
    roll_enhancements,
)
from tableside.rules.games.exalted.attack import resolution
from tableside.rules.games.exalted.attack.declaration import read_attack_fields
from tableside.rules.games.exalted.attack.sequence import resolve_attacks
from tableside.rules.games.exalted.charms import DEFENSE_EFFECTS, PROTECTIVE_EFFECTS, CharmUse, KnownCharm
from tableside.rules.games.exalted.combatant import STUNNED, TERRIFYING, GameContext, get_combatant
from tableside.rules.games.exalted.dice_terms import DamagePool
from tableside.rules.games.exalted.profile import Profile
from tableside.rules.games.exalted.schema import Caste, DamageType
from tableside.rules.serialization import replace
lazy from tableside.rules.games.exalted import sorcery
lazy from tableside.rules.games.exalted.operations import set_initiative
lazy from tableside.rules.powers import usage

ANIMA = "Anima"


def _describe_usage(charm: KnownCharm) -> str:
    """Return the remedy for an instant Charm that `use` cannot activate."""
    if charm.effects & DEFENSE_EFFECTS:
        return f'Choose it when attacked: defence="{charm.name}".'
    field = f'charms="{charm.name}"'
    ability = f" with {charm.ability}" if charm.ability else ""
    if charm.effects & PROTECTIVE_EFFECTS or charm.step_roll_type == "defence":
        return f"Choose it when attacked: defence-{field}."
    if charm.is_for_defense:
        ability = "" if charm.scopes else ability
        return f"Choose it in a defence{ability}: {field}."
    if charm.is_offensive:
        return f"Choose it in an attack{ability}: attack TARGET {field}."
    return f"Choose it in an attack, defence or check{ability}: {field}."


def _starts_attack(charm: KnownCharm) -> bool:
    return charm.is_offensive and not charm.is_standalone


def _list_power_options(context: GameContext, profile: Profile) -> list[Option]:
    """Return the spells, the Charms that work alone, the anima power, and then the Charms that need a roll."""
    caste, rulebook, command = profile.caste, context.rulebook, context.command
    has_anima = caste and caste.power not in ("", "hide")
    anima_options = [Option(ANIMA, ANIMA, f"{caste.name}, {caste.motes}m", caste.name)] if caste and has_anima else []
    if anima_options and command.skip_first_form and command.arguments.get("power") == ANIMA:
        return anima_options  # sorting the Charms would compile them, and load the power modules as the demo starts
    charms = [
        charm
        for charm in profile.charms.values()
        if not (charm.is_permanent or any(row.is_opened_by(charm.name) for row in rulebook.circles.values()))
    ]
    return [
        *[Option(name, name, row.format_summary(rulebook.get_circle(row))) for name, row in profile.spells.items()],
        *[Option(each.name, each.name, formatting.format_charm_hint(each)) for each in charms if each.is_standalone],
        *anima_options,
        *[Option(each.name, each.name, formatting.format_charm_hint(each)) for each in charms if _starts_attack(each)],
        *[
            Option(each.name, each.name, "chosen with its roll")
            for each in charms
            if not (each.is_standalone or each.is_offensive)
        ],
    ]


def use_power(context: GameContext) -> None:
    character = context.get_actor()
    combatant = get_combatant(context.campaign, character)
    caste, spells, options = (
        combatant.profile.caste,
        combatant.profile.spells,
        _list_power_options(context, combatant.profile),
    )
    if not options:
        raise RuleError(f"{character.name} has no Charm or power to use.")
    with context.prompter.open_form("use", f"{character.name} uses Essence") as form:
        name = form.select_option("power", "Power", options, required=True)
        if name in spells:
            casting = sorcery.declare_casting(form, character, spells[name])
            form.submit()
            sorcery.cast_spell(context, casting)
        elif name in combatant.profile.charms:
            _use_charm(context, form, character, combatant.profile.charms[name])
        elif caste:
            _use_anima_power(context, form, character, caste)


def _use_charm(context: GameContext, form: Form, character: Character, charm: KnownCharm) -> None:
    if _starts_attack(charm):
        attack = read_attack_fields(context, form, character, charm)
        form.submit()
        if charm not in [use.charm for use in attack.enhancement.charm_uses] and not attack.purpose.matches_trait(
            charm
        ):
            raise RuleError(
                f"{charm.name} does not go with this weapon.", _describe_usage(charm), code="charm_needs_roll"
            )
        resolve_attacks(context, attack)
        return
    has_targets = charm.is_standalone and charm.shared_steps
    targets = usage.select_targets(form, character, charm.definition) if has_targets else [character]
    (use,) = enhancement_form.ask_units(form, [charm.get_use()])
    combatant = get_combatant(context.campaign, character)
    mote_source = essence.ask_mote_source(form, combatant) if use.motes else "personal"
    usage.show_notes(form, charm.definition)
    usage.offer_dice_source(form, character, charm.definition)
    form.submit()
    if not charm.is_standalone:
        raise RuleError(f"{charm.name} goes with a roll.", _describe_usage(charm), code="charm_needs_roll")
    resolve_charm(context, character, use, targets, mote_source)


def resolve_charm(
    context: GameContext,
    character: Character,
    use: CharmUse,
    targets: Sequence[Character],
    mote_source: str = "personal",
) -> None:
    """Activate a standalone Charm."""
    campaign, charm = context.campaign, use.charm
    combatant, grants_actions = get_combatant(campaign, character), "actions" in use.amounts
    context.require_able(character)
    is_in_force = charm.name in combatant.effect_labels and (charm.duration != "instant" or not charm.shared_steps)
    context.require_rule(not is_in_force, f"{charm.name} is already in force.")
    roll_enhancements.require_affordable(context, character, roll_enhancements.RollEnhancement((use,), mote_source))
    declaration = charm_steps.declare_charm(character, use, targets)
    if usage.begin_gathering(context, declaration):
        return
    if campaign.fight.round and (charm.type != "reflexive" or grants_actions):
        action_economy.require_unclinched_turn(context, character)
        use = charm_steps.roll_charm_dice(context, character, use) if grants_actions else use
        essence.apply_action_rules(context, character, [use], combatant.turn.declared_actions or 1)
    if charm.type == "simple" and not grants_actions and not action_economy.spend_action(context, character, 1):
        return
    if "no split" in use.amounts:
        action_economy.require_undeclared(context, character, charm.name)
        action_economy.set_turn(context, character, action_economy.get_turn(context, character).with_granted_actions(0))
    run = charm_steps.activate_charm(context, declaration, use, mote_source)
    slot = campaign.get_slot(character)
    if "initiative" in use.amounts and slot and slot.initiative is not None:
        set_initiative(context, character, slot.initiative + run.details.amounts["initiative"])
    usage.run_power_steps(run, targets)


def _use_anima_power(context: GameContext, form: Form, character: Character, caste: Caste) -> None:
    campaign = context.campaign
    combatant, is_smite = get_combatant(campaign, character), caste.power == "smite"
    target = select_opponents(form, character, 1)[0] if is_smite else character
    action_count = action_economy.ask_action_count(context, form, character) if is_smite else 1
    mote_source = essence.ask_mote_source(form, combatant)
    form.submit()
    power_name = f"the {caste.name} anima"
    levels, damage_type = combatant.state.last_wound
    if caste.power == "harden":
        context.require_rule(levels and not combatant.state.is_dead, f"{character.name} has taken no damage just now.")
    else:
        context.require_able(character)
    error_message = essence.get_mote_error(combatant, f"The {caste.name} anima", caste.motes, mote_source)
    context.require_rule(not error_message, error_message)
    context.require_rule(
        caste.willpower <= combatant.remaining_willpower, f"{character.name} lacks the Willpower for {power_name}."
    )
    if is_smite and not action_economy.spend_action(context, character, action_count):
        return
    context.emit_event(PowerUsed(character, ANIMA))
    essence.spend_motes(context, character, power_name, caste.motes, mote_source)
    essence.spend_willpower(context, character, caste.willpower, "on it")
    if caste.power == "terrify":
        effects.apply_effect(context, character, TERRIFYING, effects.UNTIL_SCENE_END)
    elif is_smite:
        dice = combatant.stats.compute_base_pool("Essence")
        result = context.roller.make_roll(
            RollRequest(character, "damage", DamagePool(dice.total), dice, opponent=target)
        )
        apply_direct_damage(context, target, result.successes, "aggravated")
    elif caste.power == "harden":
        canceled_levels = min(
            levels, context.roller.make_roll(resolution.build_harden_roll(combatant.stats, character)).successes
        )
        damage.heal_levels(context, character, canceled_levels, damage_type)
        campaign.set_state(character, replace(campaign.get_state(character), last_wound=(0, damage_type)))
        if combatant.state.bleeding == levels and levels - canceled_levels < damage.BLEEDING_THRESHOLD:
            campaign.set_state(character, replace(campaign.get_state(character), bleeding=0))
    else:
        context.log.add_message(character, " seals an oath.", origin=caste.origin)


def apply_direct_damage(context: GameContext, character: Character, levels: int, damage_type: DamageType) -> None:
    """Apply damage that has no attack roll. It can stun, but causes no knockdown."""
    levels = damage.apply_wound(context, character, levels, damage_type)
    roll = damage.find_stun_roll(get_combatant(context.campaign, character).stats, character, levels)
    if roll and not action_economy.roll_check(context, roll):
        damage.apply_timed_condition(context, character, STUNNED)
