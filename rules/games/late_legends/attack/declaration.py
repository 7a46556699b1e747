"""The declaration of an attack, and its form."""

from collections.abc import Callable, Sequence
from functools import partial

import msgspec

from tableside.rules.combat.reach import Reach, apply_reach
from tableside.rules.combat.targeting import select_opponents
from tableside.rules.engine.entities import CHARACTERS, Character
from tableside.rules.engine.prompts import Option
from tableside.rules.games.late_legends import powers, summons
from tableside.rules.games.late_legends.attack import skill_declaration
from tableside.rules.games.late_legends.attack.resolution import AttackParameters
from tableside.rules.games.late_legends.attack.skill_declaration import SkillDeclaration
from tableside.rules.games.late_legends.combatant import Combatant, describe_grip, get_combatant
from tableside.rules.games.late_legends.compiled_power import CompiledPower, list_usable_powers
from tableside.rules.games.late_legends.profile import Grip
from tableside.rules.games.late_legends.state import GameContext
from tableside.rules.serialization import replace

type AttackOption = Grip | CompiledPower | Character
"""A `Character` is a summon, which attacks with its caster's stats."""


class AttackDeclaration(msgspec.Struct, frozen=True):
    parameters: AttackParameters
    targets: Sequence[Character]
    costs_action: bool = True
    """False for a step of a power, whose cost is already paid."""
    later_attacks: Sequence[AttackParameters] = ()
    """The same power's following attacks on the only target. The odds include them."""
    on_hit: Callable[[Character, int], None] | None = None
    """Called with each target that did not dodge, and its damage."""

    @property
    def attacker(self) -> Character:
        return self.parameters.attacker


def build_weapon_parameters(attacker: Character, grip: Grip) -> AttackParameters:
    return AttackParameters(attacker, attacker, grip.name, grip.damage_type, grip.range, grip.power_modifiers)


def build_attack_reach(parameters: AttackParameters) -> Reach:
    actor = parameters.actor
    return Reach(parameters.name if actor.id == parameters.attacker.id else actor.name, parameters.range, origin=actor)


def _build_option(combatant: Combatant, option: AttackOption) -> Option:
    if isinstance(option, Grip):
        return Option(option.name, option.name, describe_grip(combatant.stats, option))
    if isinstance(option, CompiledPower):
        return powers.build_option(combatant, option)
    return Option(option.id, option.name, "summon", option.handle)


def declare_attack(context: GameContext, actor: Character) -> AttackDeclaration | SkillDeclaration:
    """If `actor` is a summon, its caster attacks and `actor` is the default attack option."""
    campaign = context.campaign
    character = campaign.get_entity(CHARACTERS, campaign.get_state(actor).summoner_id) or actor
    combatant, default_id = get_combatant(campaign, character), None if actor is character else actor.id
    attack_powers = [power for power in list_usable_powers(campaign.rulebook, combatant.profile) if power.has_attack]
    options: list[AttackOption] = [*combatant.profile.grips, *attack_powers, *summons.list_summons(campaign, character)]
    with context.prompter.open_form("attack", f"{character.name} attacks") as form:
        targets = select_opponents(form, character)
        option = form.select_item("with", "With", options, partial(_build_option, combatant), default_id)
        if isinstance(option, CompiledPower):
            return skill_declaration.ask_power_details(context, form, character, option, targets)
        if isinstance(option, Grip):
            parameters = build_weapon_parameters(character, option)
        else:
            grip = skill_declaration.ask_grip(form, combatant, combatant.profile.grips)
            parameters = replace(build_weapon_parameters(character, grip), actor=option, name="its caster's stats")
        targets = apply_reach(form, character, targets, build_attack_reach(parameters))
        power_modifiers = (*parameters.power_modifiers, skill_declaration.ask_extra_power(form))
        advantage, modifier = skill_declaration.ask_roll_adjustments(form, "Crit")
        form.select_dice_source(character)
    parameters = replace(
        parameters, power_modifiers=power_modifiers, critical_modifiers=(modifier,), advantage=advantage
    )
    return AttackDeclaration(parameters, targets)
