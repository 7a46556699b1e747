"""The defender's choices. One form asks for all of them before any roll, so a hero needs one key."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec

from tableside.rules.combat.attack_sequence import DEFENSE_FORM
from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import NO_MODIFIER, Form
from tableside.rules.engine.prompts import Option, RollRequest
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.attack.attack_options import AttackOption, Reach
from tableside.rules.games.anima.attack.declaration import TARGET_SITUATIONS
from tableside.rules.games.anima.casting.tiers import build_base_tier
from tableside.rules.games.anima.combatant import (
    BLINDNESS,
    SURPRISED,
    Combatant,
    CombatStats,
    GameContext,
    get_combatant,
)
from tableside.rules.games.anima.dice_terms.open_rolls import MASTERY_THRESHOLD, AbilityResult, UnrolledAbility
from tableside.rules.games.anima.dice_terms.opposed_rolls import CombatCheck
from tableside.rules.games.anima.schema import DamageType, Power
from tableside.rules.modifiers import Modifier, ModifierTotal
lazy from tableside.rules.powers.model import PowerDefinition

ELEMENT_BLOCK_PENALTY = -120

_MISSILE_PENALTIES = {
    ("shot", "Block"): (-80, -20),
    ("shot", "Shield"): (-30, 0),
    ("shot", "Dodge"): (-30, 0),
    ("thrown", "Block"): (-50, 0),
}
"""The penalties without and with mastery, by reach and defence option."""
_COUNTER_OPTIONS = (
    Option("spare", "if spare", "never with the attack of a turn still to come", "spare"),
    Option("always", "always", short_name="yes"),
    Option("never", "never", short_name="no"),
    Option("ask", "ask", "once the bonus is known"),
)


class IncomingAttack(NamedTuple):
    """The properties of an attack that modify the defence total."""

    reach: Reach
    situations: tuple[str, ...] = ()
    is_surprise: bool = False
    energy_type: DamageType | None = None
    """The type of a projected power. Any psychic power counts as Energy."""
    unseen_ability: str = ""
    """The Projection of an attack that needs supernatural sight."""


class ShieldState(NamedTuple):
    effect_id: str
    points: int
    barrier: int


class DefenseOption(msgspec.Struct, frozen=True, cache_hash=True):
    name: str
    ability: str
    total: ModifierTotal
    shield: ShieldState | None = None
    """The supernatural shield that defends."""
    bearer: Character | None = None
    """The ally whose shield covers the defender."""
    power: Power | None = None
    """The power that must first raise the shield."""

    @property
    def allows_counter(self) -> bool:
        return self.ability in ("Block", "Dodge")

    def build_roll(
        self, combatant: Combatant, defender: Character, *modifiers: Modifier, is_denied: bool = False
    ) -> RollRequest[AbilityResult]:
        if is_denied or combatant.status != "up" or (combatant.profile.has_damage_resistance and not self.shield):
            return RollRequest(defender, "has no defence", UnrolledAbility())
        return _build_defense_roll(combatant.stats, defender, self, modifiers)


@lru_cache(RULE_CACHE_SIZE)
def _build_defense_roll(
    stats: CombatStats, defender: Character, option: DefenseOption, modifiers: tuple[Modifier, ...]
) -> RollRequest[AbilityResult]:
    label, total = "Shield block" if option.name == "Shield" else option.name, option.total.add_modifiers(*modifiers)
    return RollRequest(defender, label, stats.build_check(option.ability, total, check_type=CombatCheck), total)


class DefenseRequest(msgspec.Struct, frozen=True):
    attack_name: str
    options: Sequence[DefenseOption]
    can_counter: bool
    """Whether the defender could counterattack if the attack fails."""
    techniques: Sequence[PowerDefinition] = ()
    """The defensive techniques that are ready."""


class DefenseChoice(msgspec.Struct, frozen=True):
    option: DefenseOption
    counter_policy: str = "never"
    fatigue: int = 0
    declared_attack_count: int = 1
    modifier: Modifier = NO_MODIFIER
    technique: PowerDefinition | None = None


class Defense(msgspec.Struct, frozen=True):
    """A defence whose cost is paid."""

    roll: RollRequest[AbilityResult]
    armor_type: ModifierTotal
    can_counter: bool
    choice: DefenseChoice
    has_damage_resistance: bool = False


@lru_cache(RULE_CACHE_SIZE)
def build_incoming_attack(
    option: AttackOption, situations: tuple[str, ...] = (), is_surprise: bool = False
) -> IncomingAttack:
    target_situations = tuple(name for name in situations if name in TARGET_SITUATIONS)
    if option.owned_weapon:
        return IncomingAttack(option.reach, target_situations, is_surprise)
    energy_type = "Energy" if option.ability == "Psychic Projection" else option.damage_type
    return IncomingAttack(option.reach, target_situations, is_surprise, energy_type, option.ability * option.is_unseen)


def _can_see(stats: CombatStats, ability: str) -> bool:
    profile = stats.profile
    if not ability or "see supernatural" in profile.grants or not stats.settings.unseen_powers_blind:
        return True
    if ability == "Magic Projection":
        return "magic" in profile.grants or bool(profile.spells)
    return bool(profile.grants & {"one discipline", "any discipline"} or profile.psychic_powers)


def list_situations(stats: CombatStats, ability: str, attack: IncomingAttack) -> list[Modifier]:
    """Return what the circumstances of `attack` add to the defence `ability`."""
    names = [*attack.situations, *([SURPRISED] if attack.is_surprise else [])]
    is_blind = any(advantage.row.condition == BLINDNESS[0] for advantage in stats.profile.advantages)
    names += [] if is_blind or _can_see(stats, attack.unseen_ability) else [BLINDNESS[0]]
    return [
        modifier
        for name in dict.fromkeys(names)
        for modifier in stats.list_situation_modifiers(
            name, ability.lower(), "defence", is_surprised=attack.is_surprise
        )
    ]


def _build_defense_option(stats: CombatStats, name: str, attack: IncomingAttack) -> DefenseOption:
    ability, profile = "Dodge" if name == "Dodge" else "Block", stats.profile
    missile_penalty = _MISSILE_PENALTIES.get((attack.reach, name), (0, 0))[profile[ability] >= MASTERY_THRESHOLD]
    modifiers = [Modifier(attack.reach, missile_penalty, "public"), *list_situations(stats, ability, attack)]
    if ability == "Block" and stats.settings.energy_resists_blocks and "stop energy" not in profile.grants:
        penalty = -max(0, profile["Block"]) if attack.energy_type == "Energy" else ELEMENT_BLOCK_PENALTY
        if attack.energy_type in ("Energy", "Heat", "Cold", "Electricity"):
            modifiers.append(Modifier("cannot stop energy", penalty, "public"))
    return DefenseOption(name, ability, stats.compute_defense(ability, name == "Shield").add_modifiers(*modifiers))


@lru_cache(RULE_CACHE_SIZE)
def list_defense_options(stats: CombatStats, attack: IncomingAttack) -> Sequence[DefenseOption]:
    """Return the available defences against `attack`, highest total first."""
    names = ("Block", "Shield", "Dodge") if stats.held_equipment.shield else ("Block", "Dodge")
    return sorted(
        [_build_defense_option(stats, name, attack) for name in names], key=lambda option: -option.total.total
    )


def can_counterattack(combatant: Combatant) -> bool:
    """Return whether `combatant` has an attack remaining with a melee weapon."""
    if combatant.profile.has_damage_resistance:
        return False
    main_count, second_count = action_economy.count_remaining_attacks(combatant)
    held = combatant.held_equipment
    if main_count and not held.main.weapon.range:
        return True
    return bool(second_count and held.second and not held.second.weapon.range)


def _ask_technique(form: Form, request: DefenseRequest, default: PowerDefinition | None) -> PowerDefinition | None:
    options = [
        Option("", "none"),
        *(Option(each.name, each.name, each.format_description()) for each in request.techniques),
    ]
    name = form.select_option("technique", "Technique", options, default.name if default else "")
    return next((each for each in request.techniques if each.name == name), None)


def _format_defense_hint(option: DefenseOption) -> str:
    cost = f"{option.shield.points} points" if option.shield else ""
    if option.power:
        cost = "potential roll" if option.power.kind == "psychic" else f"{build_base_tier(option.power).zeon} Zeon"
    return ", ".join(filter(None, [str(option.total.total), cost]))


def ask_defense(
    context: GameContext, defender: Character, request: DefenseRequest, default: DefenseChoice | None
) -> DefenseChoice:
    combatant, policy, attack_count = get_combatant(context.campaign, defender), "never", 1
    default = default or DefenseChoice(request.options[0], "spare" if defender.is_hero else "always")
    title = f"{defender.name} defends against {request.attack_name}"
    with context.prompter.open_form(DEFENSE_FORM, title, defender, is_routine=True) as form:
        form.option_rules["defence"] = "Shield needs a shield in hand, and a power must be known and paid for."
        option = form.select_named("defence", "Defence", request.options, _format_defense_hint, default.option.name)
        technique = _ask_technique(form, request, default.technique) if request.techniques else None
        if request.can_counter and option.allows_counter:
            policy = form.select_option("counter", "Counter", _COUNTER_OPTIONS, default.counter_policy)
        if policy == "spare":
            has_spare_attack = (
                defender.id in context.campaign.fight.finished_ids or combatant.turn.declared_attack_count
            )
            policy = "always" if has_spare_attack else "never"
        if policy != "never":
            attack_count = action_economy.ask_attack_count(form, combatant, "declare", default.declared_attack_count)
        fatigue = action_economy.ask_fatigue(form, combatant, "effort", default.fatigue)
        return DefenseChoice(option, policy, fatigue, attack_count, form.read_modifier("guard"), technique)
