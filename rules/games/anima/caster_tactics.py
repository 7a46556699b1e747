"""The choices of a caster for the forecast and `auto`: what to shield with, maintain, accumulate for and cast."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.tactics import AnyTactics, PlannedAction
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.attack.attack_options import (
    AttackOption,
    compute_option_attack,
    compute_option_damage,
    get_next_weapon_option,
)
from tableside.rules.games.anima.attack.declaration import AttackDeclaration
from tableside.rules.games.anima.attack.defense import (
    DefenseOption,
    IncomingAttack,
    build_incoming_attack,
    list_defense_options,
)
from tableside.rules.games.anima.attack.resolution import compute_target_armor_type
from tableside.rules.games.anima.attack.shields import compute_shield_total
from tableside.rules.games.anima.casting import concentration, potential, tiers, zeon
from tableside.rules.games.anima.combatant import Combatant, CombatStats, GameState, get_combatant
from tableside.rules.games.anima.powers import psychic, spells
from tableside.rules.games.anima.powers.activation import resolve_power
from tableside.rules.games.anima.powers.operations import RaiseShield
from tableside.rules.games.anima.powers.plans import PowerPlan, build_plan, build_plan_option
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import Rules
from tableside.rules.games.anima.state import SHIELD_POINTS, State
from tableside.rules.modifiers import Modifier
from tableside.rules.powers import operations
from tableside.rules.powers.power_rules import get_power_rules
from tableside.rules.powers.tactics import choose_targets
from tableside.rules.powers.usage import PowerDeclaration

MAX_PLANNED_TURNS = 4
"""A shield or an effect that takes this long to accumulate is not cast."""
_MEAN_ROLL = 50
_RESERVED_PP = 2
"""Free PP that are kept to absorb a failure."""
_UPKEEP_TURNS = 5
_SHIELD_ADVANTAGE = 20
_EFFECT_PERIOD = 4
"""An effect is begun once in this many rounds, so that a resisted one does not replace every attack."""

type _Action = PlannedAction[Rules, State, Profile]


class _Goal(NamedTuple):
    plan: PowerPlan
    """At the strength that it will have."""
    base: PowerPlan
    targets: Sequence[Character]
    tier: tiers.SpellTier | None = None


@lru_cache(RULE_CACHE_SIZE)
def _estimate_attack(stats: CombatStats, option: AttackOption, target_stats: CombatStats) -> float:
    """Return a rough mean of the damage: the mean margin, raised for the spread of the dice, as a percentage."""
    defense = max(-_MEAN_ROLL, list_defense_options(target_stats, build_incoming_attack(option))[0].total.total)
    armor = 10 * compute_target_armor_type(stats, target_stats, option).total
    percent = max(5, compute_option_attack(stats, option).total - defense - armor + 20)
    return compute_option_damage(stats, option).total * percent / 100


def can_cast_now(combatant: Combatant, plan: PowerPlan) -> bool:
    if plan.row.kind == "psychic":
        return potential.get_remaining_potential(combatant) >= potential.MIN_SHARE
    is_known = spells.meets_requirements(combatant.profile, plan.row)
    return is_known and zeon.can_pay_now(combatant, plan.costs["zeon"], plan.row.path)


def choose_defense_option(combatant: Combatant, options: Sequence[DefenseOption]) -> DefenseOption:
    """Raise a shield, or use an ally's, only if it is clearly better than the best free defence."""
    best = options[0]
    for option in options:
        if (row := option.power) and row.kind == "psychic" and not potential.has_free_slot(combatant, row):
            continue
        if (row or option.bearer) and option.total.total >= best.total.total + _SHIELD_ADVANTAGE:
            best = option
    return best


class CasterTurn:
    def __init__(
        self, tactics: AnyTactics, campaign: GameState, character: Character, plans: Sequence[PowerPlan]
    ) -> None:
        self.tactics, self.campaign, self.character = tactics, campaign, character
        self.combatant = combatant = get_combatant(campaign, character)
        self.reserve = combatant.get_available_points("zeon")
        self.enemies = tactics.list_enemies(campaign, character)
        self.boost = int(combatant.get_available_points("pp") > _RESERVED_PP)
        self.plans = [plan for plan in plans if self._is_within_means(plan)]

    def _is_within_means(self, plan: PowerPlan) -> bool:
        combatant = self.combatant
        if any(amount > combatant.get_available_points(key) for key, amount in plan.costs.items()):
            return False
        if plan.row.kind == "psychic":
            return can_cast_now(combatant, plan)
        is_reachable = self._get_rate(plan) > 0 or zeon.can_pay_now(combatant, plan.costs["zeon"], plan.row.path)
        return is_reachable and spells.meets_requirements(combatant.profile, plan.row)

    def _estimate_potential(self, plan: PowerPlan) -> int:
        share = potential.get_remaining_potential(self.combatant)
        total = potential.compute_potential(self.combatant, plan.row, share).total
        return total + potential.POTENTIAL_PER_PP * self.boost + _MEAN_ROLL

    def _build_goal(self, plan: PowerPlan, candidates: Sequence[Character], budget: int = 0) -> _Goal:
        """Return `plan` at the strength that `budget` Zeon buys, or that a mean potential roll reaches."""
        row, profile, tier = plan.row, self.combatant.profile, None
        if row.results and (result := tiers.find_innate_result(row, self._estimate_potential(plan))):
            row = tiers.build_result_row(row, result)
        elif row.kind == "spell":
            tier = tiers.find_strongest_tier(row, profile["Spell INT"], min(budget, self.reserve))
            row = tier.row
        strong = plan if row is plan.row else build_plan(get_power_rules(self.campaign.game), profile, row)
        return _Goal(strong, plan, choose_targets(self.campaign, self.character, strong.definition, candidates), tier)

    def _get_rate(self, plan: PowerPlan) -> int:
        return zeon.compute_rate(self.combatant.stats, plan.row.path).total

    def _count_turns(self, plan: PowerPlan) -> int:
        return max(1, -(-plan.costs.get("zeon", 0) // max(1, self._get_rate(plan))))

    def _can_sustain(self, plan: PowerPlan) -> bool:
        if plan.row.kind == "psychic":
            return not plan.row.maintained or potential.has_free_slot(self.combatant, plan.row)
        upkeep = tiers.compute_upkeep(tiers.build_base_row(plan.row))
        return (
            self._count_turns(plan) < MAX_PLANNED_TURNS
            and 2 * plan.costs["zeon"] + _UPKEEP_TURNS * upkeep <= self.reserve
        )

    def _find_healing(self) -> _Goal | None:
        """Heal a fallen ally whom that raises, or else one who is badly hurt."""
        plans = [each for each in self.plans if each.heals and self._count_turns(each) <= 2]
        for plan in plans:
            fallen = self.tactics.list_fallen_allies(self.campaign, self.character)
            patients = [each for each in fallen if -plan.heals < get_combatant(self.campaign, each).life_points < 0]
            allies = self.tactics.get_active_sides(self.campaign)[self.character.side]
            patients += [each for each in allies if self.tactics.get_health_fraction(self.campaign, each) < 1 / 3]
            if plan.definition.effective_targeting.side == "self":
                patients = [each for each in patients if each.id == self.character.id]
            if (
                patients
                and (
                    goal := self._build_goal(plan, patients, zeon.get_castable_zeon(self.combatant, plan.row.path))
                ).targets
            ):
                return goal
        return None

    def _find_shield(self) -> _Goal | None:
        if any(SHIELD_POINTS in effect.variables for effect in self.combatant.effects):
            return None
        for plan in self.plans:
            if (shield := plan.definition.find_operation(RaiseShield)) and self._can_sustain(plan):
                attack = IncomingAttack("melee")
                best_defense = list_defense_options(self.combatant.stats, attack)[0].total.total
                if compute_shield_total(self.combatant, shield.ability, attack).total > best_defense:
                    return self._build_goal(plan, [self.character])
        return None

    def _find_effect(self) -> _Goal | None:
        accumulation = self.combatant.state.accumulation
        is_due = accumulation or self.campaign.fight.round % _EFFECT_PERIOD == 2
        if not is_due or self.tactics.is_hurt(self.campaign, self.character):
            return None
        for plan in self.plans:
            definition = plan.definition
            is_effect = definition.find_operation(operations.EffectOperation) and not definition.find_operation(
                RaiseShield
            )
            is_intended = not accumulation or accumulation.spell_name == definition.name
            is_lasting = (definition.is_maintained and not plan.row.daily) or plan.row.maintained or plan.is_custom
            if is_effect and is_intended and is_lasting and definition.name not in self.combatant.effect_labels:
                goal = self._build_goal(plan, self.enemies if definition.is_harmful else [self.character])
                if goal.targets and self._can_sustain(plan) and not self._estimate_damage(goal):
                    return goal
        return None

    def _estimate_damage(self, goal: _Goal) -> float:
        plan, stats, total = goal.plan, self.combatant.stats, 0.0
        if plan.attack and goal.targets:
            option = build_plan_option(plan, stats.held_equipment)
            total = _estimate_attack(stats, option, get_combatant(self.campaign, goal.targets[0]).stats)
        for step in plan.definition.steps:
            if isinstance(step.operation, operations.DealDamage) and step.recipient != "self":
                total += plan.estimate_amount(step.operation.amount) / (2 if step.save or plan.attack else 1)
        return total * len(goal.targets)

    def _find_attack(self) -> _Goal | None:
        """Return the attack with the most damage for each turn that it takes, if that beats the weapon's."""
        combatant, stats = self.combatant, self.combatant.stats
        best, target_stats = None, get_combatant(self.campaign, self.enemies[0]).stats
        best_score = _estimate_attack(stats, get_next_weapon_option(combatant), target_stats)
        for plan in self.plans:
            if plan.deals_damage:
                path = plan.row.path
                budget = max(zeon.get_castable_zeon(combatant, path), self._count_turns(plan) * self._get_rate(plan))
                goal = self._build_goal(plan, self.enemies, budget)
                # Zeon that is already accumulated takes no further turn.
                turn_count = 1 + (zeon.count_remaining_turns(combatant, goal.plan.costs.get("zeon", 0), path) or 0)
                if combatant.state.accumulation and combatant.state.accumulation.spell_name != plan.row.name:
                    turn_count = max(turn_count, self._count_turns(goal.plan))
                if (score := self._estimate_damage(goal) / turn_count) > best_score:
                    best, best_score = goal, score
        return best

    def _bind_goal(self, goal: _Goal) -> _Action:
        character, plan, combatant = self.character, goal.plan, self.combatant
        details: AttackDeclaration | Modifier = Modifier("GM", 0)
        if plan.attack:
            option = build_plan_option(plan, combatant.held_equipment)
            details = AttackDeclaration(character, goal.targets, option)
        if goal.tier:
            cost = plan.costs["zeon"]
            if not zeon.can_pay_now(combatant, cost, plan.row.path):
                return partial(zeon.start_accumulating, character=character, spell_name=plan.row.name, spell_zeon=cost)
            declaration = PowerDeclaration(character, plan.definition, goal.targets, goal.tier.units)
            return partial(
                resolve_power, declaration=declaration, details=details, choices=spells.SpellChoices(goal.tier)
            )
        row = goal.base.row
        is_unlikely = row.results and tiers.find_result(row, self._estimate_potential(goal.base), False).fatigue
        if is_unlikely and not concentration.find_concentration(combatant):
            return partial(concentration.start_concentrating, character=character, name=row.name, target=None)
        declaration = PowerDeclaration(
            character, goal.base.definition, goal.targets[: goal.base.definition.effective_targeting.max_count]
        )
        return partial(
            resolve_power, declaration=declaration, details=details, choices=psychic.PsychicChoices(self.boost)
        )

    def choose_action(self) -> _Action | None:
        """Return an action that takes the rest of the turn, or None to fight with a weapon."""
        can_act = self.plans and self.enemies and action_economy.count_remaining_actions(self.combatant)
        goal = can_act and (self._find_healing() or self._find_shield() or self._find_effect() or self._find_attack())
        if not goal:
            return None
        combatant, cost = self.combatant, goal.plan.costs.get("zeon", 0)
        can_accumulate = combatant.state.accumulation or combatant.turn.casting_turn.can_accumulate
        is_payable = can_accumulate or cost <= zeon.get_castable_zeon(combatant, goal.plan.row.path)
        return self._bind_goal(goal) if is_payable else None
