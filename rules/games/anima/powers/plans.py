"""What the tactics know of a profile's powers. None of it depends on the state, so it is computed once."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.games.anima import power_rows
from tableside.rules.games.anima.attack.attack_options import (
    AttackOption,
    compute_option_attack,
    compute_option_damage,
    compute_option_flags,
)
from tableside.rules.games.anima.combatant import CombatStats
from tableside.rules.games.anima.equipment import HeldEquipment
from tableside.rules.games.anima.power_rows import compile_powers
from tableside.rules.games.anima.powers.operations import GrantAttacks, PassiveUse, PowerAttack
from tableside.rules.games.anima.powers.psychic import rolls_potential
from tableside.rules.games.anima.powers.spells import uses_accumulation
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import Power
from tableside.rules.powers.amounts import UNITS, Amount
from tableside.rules.powers.model import PowerDefinition
from tableside.rules.powers.operations import DealDamage, RestoreHealth
from tableside.rules.powers.power_rules import AnyPowerRules

_PENETRATION_SCORE = 10
_FURTHER_EFFECT_SCORE = 20
"""What each flag or further step of an attack is worth, in points of attack or damage."""


class PowerPlan:
    """One power of `profile`, used with one unit."""

    def __init__(self, profile: Profile, row: Power, definition: PowerDefinition) -> None:
        self.profile, self.row, self.definition = profile, row, definition
        self.is_custom = f"powers.{row.name}" in profile.rulebook.ruled
        """Whether a GM wrote or changed the power."""
        self.attack = definition.find_operation(PowerAttack)
        self.grants_attacks = definition.find_operation(GrantAttacks) is not None
        self.renews_attack = self.grants_attacks or definition.find_operation(PassiveUse) is not None
        """Whether using the power leaves as many attacks as before, so that repeating it would not end the turn."""
        self.costs: dict[str, int] = {}
        for cost in definition.costs:
            if cost.is_paid_on_use:
                self.costs[cost.meter_key] = self.costs.get(cost.meter_key, 0) + self.estimate_amount(cost.amount)
        self.deals_damage = bool(
            (self.attack and (self.attack.amount or self.attack.adjustments or row.added or row.grades or row.results))
            or definition.find_operation(DealDamage)
        )
        """False only if no strength of the power deals damage."""
        healing = definition.find_operation(RestoreHealth)
        self.heals = self.estimate_amount(healing.amount) if healing and not definition.is_harmful else 0
        self.is_cast = uses_accumulation(row, definition) or rolls_potential(row, definition)
        """Whether MA or psychic potential limits its use."""

    def estimate_amount(self, amount: Amount) -> int:
        """Return the value of `amount`, or its mean if it has dice."""

        def get_value(name: str) -> int:
            return 1 if name == UNITS else self.profile.get_trait(name)

        if amount.has_dice:
            return int(amount.build_expression(get_value).compute_odds().mean)
        return amount.compute_value(get_value)


@lru_cache(RULE_CACHE_SIZE)
def build_plan_option(plan: PowerPlan, held_equipment: HeldEquipment) -> AttackOption:
    """`plan` must have an attack."""
    assert plan.attack
    return plan.attack.build_option(plan.definition, held_equipment, plan.estimate_amount)


class PowerPlans(NamedTuple):
    revivals: Sequence[PowerPlan]
    """The shipped powers that heal an ally."""
    projections: Sequence[PowerPlan]
    techniques: Sequence[PowerPlan]
    """The powers that attack with the weapon in hand."""
    custom: Sequence[PowerPlan]
    castings: Sequence[PowerPlan]
    """The spells and psychic powers, other than attacks with a weapon."""
    ki_abilities: Sequence[PowerPlan]


@lru_cache(RULE_CACHE_SIZE)
def build_plan(rules: AnyPowerRules, profile: Profile, row: Power) -> PowerPlan:
    return PowerPlan(profile, row, rules.compile_row(profile.rulebook, row))


@lru_cache(RULE_CACHE_SIZE)
def build_power_plans(rules: AnyPowerRules, profile: Profile) -> PowerPlans:
    definitions = compile_powers(rules, profile)
    plans = [
        PowerPlan(profile, row, definitions[row.name])
        for row in profile.powers
        if row.name in definitions and not power_rows.get_prerequisite_error(profile, row)
    ]
    return PowerPlans(
        [plan for plan in plans if plan.row.heals and not plan.is_custom],
        [plan for plan in plans if plan.attack and plan.attack.damage_type and not plan.is_cast],
        [plan for plan in plans if plan.attack and not plan.attack.damage_type],
        [plan for plan in plans if plan.is_custom and not (plan.row.kind == "technique" and plan.row.level)],
        [plan for plan in plans if plan.is_cast and not (plan.attack and not plan.attack.damage_type)],
        [plan for plan in plans if plan.row.kind == "ki ability" and not plan.is_custom],
    )


def _score_option(stats: CombatStats, option: AttackOption) -> int:
    is_denied, ignores_armor, _ = compute_option_flags(stats, option)
    total = compute_option_attack(stats, option).total + compute_option_damage(stats, option).total
    total += _PENETRATION_SCORE * option.power.penetration if option.power else 0
    return total + _FURTHER_EFFECT_SCORE * (is_denied + ignores_armor)


@lru_cache(RULE_CACHE_SIZE)
def choose_attack_option(
    stats: CombatStats, weapon_option: AttackOption, plans: tuple[PowerPlan, ...]
) -> tuple[AttackOption, PowerDefinition | None]:
    """Return the option with the highest score, of `weapon_option` and `plans`, and its power if it has one."""
    best: tuple[AttackOption, PowerDefinition | None] = weapon_option, None
    best_score = _score_option(stats, weapon_option)
    for plan in plans:
        option = build_plan_option(plan, stats.held_equipment)
        further_step_count = len(plan.definition.steps) - 1 if plan.is_custom or plan.row.level else 0
        if (score := _score_option(stats, option) + _FURTHER_EFFECT_SCORE * further_step_count) > best_score:
            best, best_score = (option, plan.definition), score
    return best
