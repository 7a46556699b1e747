"""The handlers of RandomAnime's commands."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from tableside.rules.combat.targeting import select_opponents
from tableside.rules.engine import effects
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.errors import RuleError
from tableside.rules.games.randomanime import action_economy, equipment, powers, trait_checks
from tableside.rules.games.randomanime.attack.declaration import (
    AttackDeclaration,
    AttackOption,
    declare_attack,
    list_attack_options,
)
from tableside.rules.games.randomanime.attack.sequence import resolve_attacks
from tableside.rules.games.randomanime.combatant import MOUNTED, GameContext, get_combatant
from tableside.rules.games.randomanime.profile import SHIELD
from tableside.rules.serialization import replace
from tableside.rules.text import format_count
lazy from tableside.rules.combat.movement import grant_movement
lazy from tableside.rules.powers.power_rules import get_power_rules

type ActionEffect = Callable[[GameContext, Character], None]


def _list_options(context: GameContext, character: Character) -> Sequence[AttackOption]:
    combatant = get_combatant(context.campaign, character)
    return list_attack_options(get_power_rules(context.game), combatant.stats, combatant.mp)


def run_attack(context: GameContext) -> None:
    character = context.get_actor()
    with context.prompter.open_form("attack", f"{character.name} attacks") as form:
        targets, options = select_opponents(form, character), _list_options(context, character)
        option = form.select_named("with", "With", options, lambda each: each.format_hint(context.campaign))
        declaration = declare_attack(context, form, character, option, targets)
    resolve_attacks(context, declaration)


def run_use(context: GameContext) -> None:
    character = context.get_actor()
    combatant = get_combatant(context.campaign, character)
    declaration: AttackDeclaration | powers.GimmickDeclaration
    with context.prompter.open_form("use", f"{character.name} uses a gimmick") as form:
        gimmick = powers.ask_gimmick(form, character, combatant.profile)
        if gimmick.attack:
            option = next(
                each for each in _list_options(context, character) if each.name == gimmick.name and each.gimmick
            )
            declaration = declare_attack(context, form, character, option, select_opponents(form, character))
        else:
            declaration = powers.declare_gimmick(context, form, character, gimmick)
    if isinstance(declaration, AttackDeclaration):
        resolve_attacks(context, declaration)
    else:
        powers.resolve_gimmick(context, declaration)


def run_declare(context: GameContext) -> None:
    character = context.get_actor()
    context.require_turn(character)
    combatant = get_combatant(context.campaign, character)
    has_acted = combatant.state.used_actions or combatant.state.has_used_full_action
    context.require_rule(not has_acted, "Actions are declared before the first is taken.", code="already_acted")
    action_economy.require_no_heavy_weapon(context, combatant.stats)
    context.campaign.set_state(character, replace(combatant.state, declared_actions=0))
    with context.prompter.open_form("declare", f"{character.name} declares") as form:
        action_count = action_economy.ask_action_count(context, form, character, default_count=2)
    context.campaign.set_state(character, replace(combatant.state, declared_actions=action_count))
    context.log.add_message(character, f" declares {format_count(action_count, 'Standard action')}.")


def run_draw(context: GameContext) -> None:
    character = context.get_actor()
    stats = get_combatant(context.campaign, character).stats
    other_weapons = [weapon for weapon in stats.profile.weapons.values() if weapon is not stats.weapon]
    if not other_weapons:
        raise RuleError(f"{character.name} has no other weapon.", "Add one to the sheet, under Gear.", code="no_weapon")
    with context.prompter.open_form("draw", f"{character.name} takes up a weapon") as form:
        weapon = form.select_named("weapon", "Weapon", other_weapons)
        action_count = 1 if weapon.kind == "heavy" else action_economy.ask_action_count(context, form, character)
    equipment.draw_weapon(context, character, weapon, action_count)


def run_drop(context: GameContext) -> None:
    character = context.get_actor()
    stats = get_combatant(context.campaign, character).stats
    item_names = [stats.weapon.name] if stats.weapon else []
    item_names += [SHIELD] if stats.can_use_shield_with(stats.weapon) else []
    if not item_names:
        raise RuleError(f"{character.name} holds nothing to drop.", code="nothing_to_drop")
    with context.prompter.open_form("drop", f"{character.name} drops") as form:
        item_name = form.select_option("item", "Item", item_names)
    equipment.drop_item(context, character, item_name)


def run_brace(context: GameContext) -> None:
    campaign, character = context.campaign, context.get_actor()
    stats = get_combatant(campaign, character).stats
    with context.prompter.open_form("action", f"{character.name}: set against a charge") as form:
        action_count = 1 if stats.has_heavy_weapon else action_economy.ask_action_count(context, form, character)
    context.require_turn(character)
    rule = "Only a pole weapon or a heavy weapon can be set against a charge."
    context.require_rule(stats.weapon and stats.weapon.kind in ("pole", "heavy"), rule, code="cannot_brace")
    has_shield = stats.can_use_shield_with(stats.weapon)
    context.require_rule(
        not has_shield, "Setting a weapon takes both hands.", "Drop the shield.", code="needs_both_hands"
    )
    action_type = "F" if stats.has_heavy_weapon else "S"
    penalty = action_economy.spend_action(context, character, action_type, action_count, allows_heavy_weapon=True)
    campaign.set_state(character, replace(campaign.get_state(character), brace_penalty=penalty.amount))
    expiration = effects.expire_on_next_turn(campaign, character, "start")
    effects.apply_effect(context, character, equipment.BRACED, expiration, origin="house")


def run_switch(context: GameContext) -> None:
    campaign, character = context.campaign, context.get_actor()
    names = [gimmick.name for gimmick in campaign.get_profile(character).list_gimmicks("P")]
    if not names:
        raise RuleError(
            f"{character.name} has no Permanent gimmick.", "For someone else, add by=NAME.", code="no_gimmick"
        )
    with context.prompter.open_form("switch", f"{character.name} switches a Permanent gimmick") as form:
        name = form.select_option("power", "Gimmick", names, required=True)
    state = campaign.set_state(character, campaign.get_state(character).toggle_gimmick(name))
    context.log.add_message(character, f" switches {name} {'off' if name in state.disabled_gimmicks else 'on'}.")
    if name in state.disabled_gimmicks:
        powers.end_gimmick_effects(context, character, name)
    else:
        powers.apply_permanent_steps(context, character, context.rulebook.gimmicks[name])


class StandardActionDeclaration(NamedTuple):
    character: Character
    apply_effect: ActionEffect
    action_count: int


def resolve_standard_action(context: GameContext, declaration: StandardActionDeclaration) -> None:
    action_economy.spend_action(context, declaration.character, "S", declaration.action_count)
    declaration.apply_effect(context, declaration.character)


def _run_standard_action(title: str, apply_effect: ActionEffect, context: GameContext) -> None:
    character = context.get_actor()
    with context.prompter.open_form("action", f"{character.name}: {title}") as form:
        action_count = action_economy.ask_action_count(context, form, character)
    resolve_standard_action(context, StandardActionDeclaration(character, apply_effect, action_count))


def _log_extra_move(context: GameContext, character: Character) -> None:
    action_economy.require_can_move(context, character)
    yards = get_combatant(context.campaign, character).stats.compute_movement().total
    context.log.add_message(character, " runs", redact_text(character, f" {yards} more yards"), ".", origin="house")
    if context.campaign.battle_map:
        grant_movement(context, character, yards)


def _toggle_mount(context: GameContext, character: Character) -> None:
    if mounted := context.campaign.find_effect(character, MOUNTED):
        effects.end_effect(context, mounted)
    else:
        effects.apply_effect(context, character, MOUNTED, effects.UNTIL_REMOVED)


def end_prone(context: GameContext, character: Character) -> None:
    if not (prone := context.campaign.find_effect(character, "Prone")):
        raise RuleError(f"{character.name} is not Prone.", code="not_prone")
    effects.end_effect(context, prone)


def _log_other_action(context: GameContext, character: Character) -> None:
    context.log.add_message(character, " takes a Standard action.")


_define_command = partial(CommandDefinition, allows_players=True)


def _define_standard_action(name: str, title: str, apply_effect: ActionEffect) -> CommandDefinition:
    return _define_command(
        name, "", f"{title.capitalize()} (Standard)", partial(_run_standard_action, title, apply_effect)
    )


COMMANDS = (
    _define_command("declare", "N", "Declare this turn's Standard actions", run_declare, ("actions",)),
    _define_command("draw", "WEAPON", "Take up a weapon (Standard; Full if heavy)", run_draw, ("weapon+",)),
    _define_command("drop", "[ITEM]", "Drop a weapon or shield (Non-action)", run_drop, ("item+",)),
    _define_command("brace", "", "Set a pole or heavy weapon against a charge", run_brace),
    _define_standard_action("shield", "take up the shield", equipment.equip_shield),
    _define_standard_action("reload", "reload", equipment.reload_weapon),
    _define_standard_action("run", "run: one more normal move", _log_extra_move),
    _define_standard_action("stand", "stand up", end_prone),
    replace(_define_standard_action("mount", "mount or dismount", _toggle_mount), yields_prefix=True),
    _define_standard_action("act", "do anything else", _log_other_action),
    _define_command("switch", "GIMMICK", "Switch a Permanent gimmick off or on (Non-action)", run_switch, ("power+",)),
    trait_checks.CONTEST_COMMAND,
)
