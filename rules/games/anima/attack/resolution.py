"""The pure arithmetic of one attack, from its totals to the Life Points lost. Play and the odds share it."""

from functools import lru_cache
from typing import Self

import msgspec

from tableside.rules.engine.combatant import RULE_CACHE_SIZE, AttackFlags
from tableside.rules.engine.form import NO_MODIFIER
from tableside.rules.engine.prompts import OpposedRequest, RollRequest
from tableside.rules.games.anima.attack.attack_options import (
    AttackOption,
    compute_critical_bonus,
    compute_option_attack,
    compute_option_damage,
    compute_option_flags,
)
from tableside.rules.games.anima.attack.declaration import AREA, HIGH_GROUND, AttackDeclaration
from tableside.rules.games.anima.attack.defense import Defense, IncomingAttack, build_incoming_attack
from tableside.rules.games.anima.attack.shields import compute_shield_loss
from tableside.rules.games.anima.combatant import SURPRISED, Combatant, CombatStats
from tableside.rules.games.anima.dice_terms.limited_attack import LimitedAttack
from tableside.rules.games.anima.dice_terms.opposed_rolls import CombatCheck, Exchange, OpposedAttack
from tableside.rules.modifiers import Modifier, ModifierTotal, sum_modifiers
from tableside.rules.serialization import replace

MAX_DAMAGE_PERCENT = 400
MAX_COUNTER_BONUS = 150
MIN_EFFECTIVE_PERCENT = 10

_DAMAGE_TABLE_EXCEPTIONS = {(0, 3): 10, (1, 3): 10, (0, 4): 30, (1, 4): 20}
"""The percentages that differ from the table's formula, by Armor Type and tens of margin."""


def compute_damage_percent(margin: int, armor_type: int, uses_exxet: bool) -> int:
    tens = margin // 10
    if uses_exxet:
        return 10 * max(0, tens - 2 - armor_type)
    if tens < 3:
        return 0
    return _DAMAGE_TABLE_EXCEPTIONS.get((armor_type, tens)) or min(max(10 * (tens - armor_type), 0), MAX_DAMAGE_PERCENT)


def compute_counter_bonus(exchange: Exchange, uses_exxet: bool) -> int | None:
    """Return the defender's bonus to a counterattack, or None if `exchange` allows none."""
    if exchange.fumble_level or exchange.margin >= 0:
        return exchange.fumble_level or None
    return min(5 * ((-exchange.margin - (not uses_exxet)) // 10), MAX_COUNTER_BONUS)


def _compute_attack_total(stats: CombatStats, declaration: AttackDeclaration) -> ModifierTotal:
    total = compute_option_attack(stats, declaration.option)
    if aim := declaration.aim:
        power = declaration.option.power
        offset = sum(each.amount for each in stats.list_modifiers("aim")) + (power.aim if power else 0)
        total = total.add_modifiers(
            Modifier(f"at the {aim.name}", aim.penalty, aim.origin), Modifier("aim", min(offset, max(0, -aim.penalty)))
        )
    if HIGH_GROUND in declaration.situations:
        total = total.add_modifiers(*stats.list_situation_modifiers(HIGH_GROUND, "attack"))
    return total.add_modifiers(*declaration.modifiers)


@lru_cache(RULE_CACHE_SIZE)
def _list_penetrations(stats: CombatStats, option: AttackOption, has_hard_layer: bool) -> tuple[Modifier, ...] | None:
    """Return what the attacker's effects, martial arts and power take off the target's AT; None if it is ignored."""
    is_mental = option.ability == "Psychic Projection" and option.power and not option.power.damage.amount
    if is_mental or compute_option_flags(stats, option).ignores_armor:
        return None
    bonuses = stats.list_modifiers("penetration") + stats.list_art_modifiers("penetration", option.owned_weapon)
    if option.power:
        bonuses.append(replace(option.power.attack, amount=option.power.penetration))
    if not has_hard_layer:
        bonuses += stats.list_art_modifiers("soft penetration", option.owned_weapon)
    return tuple([replace(bonus, amount=-bonus.amount) for bonus in bonuses if bonus.amount])


@lru_cache(RULE_CACHE_SIZE)
def _compute_target_armor_type(
    target_stats: CombatStats, option: AttackOption, modifiers: tuple[Modifier, ...] | None, is_surprised: bool
) -> ModifierTotal:
    if modifiers is None:
        return sum_modifiers(Modifier("ignored", 0))
    is_surprised |= SURPRISED in target_stats.effect_labels
    if is_surprised and target_stats.profile.has_damage_resistance and target_stats.settings.exxet_damage_resistance:
        full = target_stats.compute_armor_type(option.damage_type).total
        modifiers = (*modifiers, Modifier(SURPRISED, full // 2 - full, "public"))
    quality = option.owned_weapon.quality if option.owned_weapon else 0
    return target_stats.compute_armor_type(option.damage_type, quality, *modifiers)


def compute_target_armor_type(
    stats: CombatStats, target_stats: CombatStats, option: AttackOption, is_surprised: bool = False
) -> ModifierTotal:
    """`stats` are the attacker's. The two sides are cached apart, since their pairs rarely recur."""
    modifiers = _list_penetrations(stats, option, target_stats.profile.worn_armor.has_hard_layer)
    return _compute_target_armor_type(target_stats, option, modifiers, is_surprised)


class PaidAttack(msgspec.Struct, frozen=True):
    """An attack on one target, after its cost is paid."""

    declaration: AttackDeclaration
    combatant: Combatant
    """The attacker with this attack spent, but not its Fatigue."""
    fatigue_bonus: Modifier = NO_MODIFIER
    is_surprise: bool = False

    @property
    def flags(self) -> AttackFlags:
        return compute_option_flags(self.combatant.stats, self.declaration.option)

    def compute_armor_type(self, target_stats: CombatStats) -> ModifierTotal:
        is_surprised = self.is_surprise or SURPRISED in self.declaration.situations
        return compute_target_armor_type(self.combatant.stats, target_stats, self.declaration.option, is_surprised)

    def build_incoming_attack(self) -> IncomingAttack:
        return build_incoming_attack(self.declaration.option, self.declaration.situations, self.is_surprise)

    @property
    def is_counterable(self) -> bool:
        declaration, settings = self.declaration, self.combatant.rulebook.settings
        is_in_reach = declaration.option.reach == "melee" or settings.counter_at_range
        is_allowed = settings.counter_counters or not declaration.is_counterattack
        return self.combatant.is_in_fight and is_in_reach and is_allowed


class AttackParameters(msgspec.Struct, frozen=True):
    """The numbers of one attack against one defence."""

    rolls: OpposedRequest[Exchange]
    damage: ModifierTotal
    defense: Defense
    uses_exxet: bool
    critical_bonus: int = 0
    shield_loss: int = 0
    """What the attack takes from a shield that stops it."""
    needs_percent: bool = False
    """Whether it is a projection without damage, which takes effect only from `MIN_EFFECTIVE_PERCENT`."""

    @classmethod
    def from_attack(cls, attack: PaidAttack, defense: Defense) -> Self:
        attacker, option, stats = attack.declaration.attacker, attack.declaration.option, attack.combatant.stats
        total = _compute_attack_total(stats, attack.declaration).add_modifiers(attack.fatigue_bonus)
        check = stats.build_check(option.ability, total, check_type=CombatCheck)
        roll = RollRequest(attacker, option.name, check, total, opponent=defense.roll.character)
        rolls = OpposedRequest(OpposedAttack(check, defense.roll.term), roll, defense.roll)
        damage = compute_option_damage(stats, option)
        if attack.declaration.damage_modifiers:
            damage = damage.add_modifiers(*attack.declaration.damage_modifiers)
        if defense.has_damage_resistance and AREA in attack.declaration.situations:
            damage = damage.add_modifiers(Modifier("area", damage.total, "public"))
        critical_bonus = compute_critical_bonus(stats, option)
        parameters = cls(rolls, damage, defense, stats.settings.damage_rule == "exxet", critical_bonus)
        shield, range_difficulty = defense.choice.option.shield, attack.declaration.range_difficulty
        if option.owned_weapon and not shield:
            return parameters
        shield_loss = compute_shield_loss(shield, parameters.final_damage, option.damage_type) if shield else 0
        if (breaks_shield := shield is not None and shield_loss > shield.points) or range_difficulty:
            contest = LimitedAttack(check, defense.roll.term, range_difficulty, breaks_shield)
            rolls = OpposedRequest(contest, roll, defense.roll)
        needs_percent = not (option.owned_weapon or damage.total)
        return replace(parameters, rolls=rolls, shield_loss=shield_loss, needs_percent=needs_percent)

    def apply_breach(self, exchange: Exchange) -> Self:
        """Return the parameters that `exchange` uses: through a broken shield, only the excess damage strikes."""
        if exchange.kind != "breach" or not (shield := self.defense.choice.option.shield):
            return self
        return replace(self, damage=self.damage.add_modifiers(Modifier("shield", -shield.points, "public")))

    def is_effective(self, margin: int) -> bool:
        return margin > 0 and not (self.needs_percent and self.compute_percent(margin) < MIN_EFFECTIVE_PERCENT)

    @property
    def final_damage(self) -> int:
        """Core Exxet rounds damage up to a multiple of 10."""
        amount = max(0, self.damage.total)
        return -(-amount // 10) * 10 if self.uses_exxet else amount

    def compute_percent(self, margin: int) -> int:
        return compute_damage_percent(margin, self.defense.armor_type.total, self.uses_exxet)

    def compute_life_loss(self, margin: int) -> int:
        return self.final_damage * self.compute_percent(margin) // 100
