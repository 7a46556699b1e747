"""One attack's rolls and damage, as pure steps that play and the odds share."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec

from tableside.rules.dice.term import Odds
from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import ChoiceRequest, Continuation, RollRequest
from tableside.rules.games.late_legends import stat_keys
from tableside.rules.games.late_legends.attack import defense
from tableside.rules.games.late_legends.attack.defense import NO_DEFENSE, REACTION_COSTS, DefenseChoice
from tableside.rules.games.late_legends.combatant import Combatant, CombatStats, Health, clamp_advantage
from tableside.rules.games.late_legends.dice_terms import (
    CHANCE_DIFFICULTY,
    PERFECT_GRADE,
    PERFECT_THRESHOLD,
    ChanceRoll,
    compute_grade,
)
from tableside.rules.modifiers import Modifier, ModifierTotal
from tableside.rules.serialization import replace
from tableside.rules.text import format_count

PERFECT_DAMAGE = 10


class AttackParameters(msgspec.Struct, frozen=True, cache_hash=True):
    attacker: Character
    """The character whose stats and dice the attack uses."""
    actor: Character
    """`attacker` or their summon. It takes the damage of a perfect block."""
    name: str
    damage_type: str
    range: int
    power_modifiers: tuple[Modifier, ...] = ()
    element: str = ""
    critical_modifiers: tuple[Modifier, ...] = ()
    advantage: int = 0


class AttackState(msgspec.Struct, frozen=True, cache_hash=True):
    """Intermediate state of an attack on one target. A grade is an index into `GRADES`."""

    attacker: Combatant
    defender: Combatant
    remaining_reactions: int
    defense_choice: DefenseChoice
    dodge_grade: int = 0
    block_grade: int = 0
    critical_grade: int = 0
    defense_rolls: tuple[str, ...] = ()
    """The kind of each defence roll so far."""
    secondary_state: AttackState | None = None
    """The state of another target of the same attack, just after its defence."""
    has_secondary_hit: bool = False


type AttackNode = AttackState | Continuation[AttackState]


class _GradedChanceRoll(ChanceRoll, frozen=True):
    """An attack reads only the grade, so its odds follow one representative total per grade."""

    def compute_chances(self) -> Mapping[int, float]:
        totals = (CHANCE_DIFFICULTY, CHANCE_DIFFICULTY + 1, PERFECT_THRESHOLD)
        return dict(zip(totals, self.compute_grade_probabilities(), strict=True))

    def compute_odds(self) -> Odds:
        return ChanceRoll(self.bonus, self.advantage).compute_odds()


@lru_cache(RULE_CACHE_SIZE)
def _build_chance_request(
    stats: CombatStats, character: Character, stat: str, modifiers: tuple[Modifier, ...], extra_advantage: int = 0
) -> RollRequest[int]:
    chance, roll_kind = stats.compute_stat(stat, *modifiers), stat_keys.ROLL_KIND_BY_CHANCE_STAT[stat]
    term = _GradedChanceRoll(chance.total, clamp_advantage(stats.compute_advantage(roll_kind, extra_advantage)))
    return RollRequest(character, roll_kind, term, chance, str(CHANCE_DIFFICULTY))


class TargetedAttack(msgspec.Struct, frozen=True):
    parameters: AttackParameters
    target: Character

    def roll_defenses(self, state: AttackState) -> AttackNode:
        """Make defence rolls until one succeeds or the defender stops."""
        return self._roll_defense(state, state.defense_choice.roll_kind)

    def _roll_defense(self, state: AttackState, roll_kind: str) -> AttackNode:
        if roll_kind == NO_DEFENSE:
            return state
        choice, damage_type = state.defense_choice, self.parameters.damage_type
        stat = defense.get_chance_stat(roll_kind, damage_type)
        spent_keys = *stat_keys.get_modifier_keys(stat), *stat_keys.get_advantage_keys(roll_kind)
        defender = state.defender.spend_stacks(*spent_keys)
        reactions, rolls = state.remaining_reactions - REACTION_COSTS[roll_kind], (*state.defense_rolls, roll_kind)

        def apply_total(total: int) -> AttackNode:
            grade = compute_grade(total)
            dodge_grade, block_grade = (grade, 0) if roll_kind == "dodge" else (0, grade)
            next_state = AttackState(state.attacker, defender, reactions, choice, dodge_grade, block_grade, 0, rolls)
            if not grade and choice.retries_on_failure and defense.list_affordable_rolls(damage_type, reactions):
                return self._ask_next_defense(next_state)
            return next_state

        request = _build_chance_request(state.defender.stats, self.target, stat, choice.modifiers)
        return Continuation(request, apply_total)

    def _ask_next_defense(self, state: AttackState) -> Continuation[AttackState]:
        stats, damage_type, reactions = state.defender.stats, self.parameters.damage_type, state.remaining_reactions
        default = state.defense_rolls[-1]
        title = f"{self.target.name}'s {default} failed · {format_count(reactions, 'reaction')} left"
        if default not in defense.list_affordable_rolls(damage_type, reactions):
            default = defense.select_best_roll(stats, damage_type, reactions)
        options = defense.list_roll_options(stats, damage_type, reactions)
        request = ChoiceRequest(self.target, "again", title, options, default)
        return Continuation(request, lambda roll_kind: self._roll_defense(state, roll_kind))

    def roll_critical(self, state: AttackState) -> AttackNode:
        if state.dodge_grade and not state.has_secondary_hit:
            return state
        stats, parameters = state.attacker.stats, self.parameters
        request = _build_chance_request(
            stats, parameters.attacker, "critical_chance", parameters.critical_modifiers, parameters.advantage
        )
        return Continuation(request, lambda total: replace(state, critical_grade=compute_grade(total)))


class HitResult(msgspec.Struct, frozen=True):
    attacker: Combatant
    defender: Combatant
    damage_breakdown: ModifierTotal = ModifierTotal()
    damage: int = 0
    absorbed_damage: int = 0
    reflected_damage: ModifierTotal = ModifierTotal()
    """The True Damage of a perfect block."""

    def compute_defender_health(self, health: Health) -> Health:
        if self.absorbed_damage:
            health = health.apply_healing(self.absorbed_damage, self.defender.max_health, overflows_to_shield=True)
        return health.apply_damage(self.damage, self.defender.min_health)


class _DamageCalculation(NamedTuple):
    breakdown: ModifierTotal
    absorbed_damage: int
    reflected_damage: ModifierTotal
    attacker_keys: Sequence[str]
    """The stats that were read. Each effect on one of them loses a stack."""
    defender_keys: Sequence[str]


def resolve_hit(parameters: AttackParameters, state: AttackState) -> HitResult:
    attacker, defender = state.attacker, state.defender
    if state.dodge_grade:
        return HitResult(attacker, defender)
    breakdown, absorbed_damage, reflected_damage, attacker_keys, defender_keys = _compute_damage(
        attacker.stats, defender.stats, parameters, state.block_grade, state.critical_grade
    )
    damage = breakdown.total
    if defender.state.summoner_id:
        damage, absorbed_damage = 2 if state.critical_grade else min(1, damage), 0
    attacker, defender = attacker.spend_stacks(*attacker_keys), defender.spend_stacks(*defender_keys)
    return HitResult(attacker, defender, breakdown, damage, absorbed_damage, reflected_damage)


def _compute_perfect_damage(stats: CombatStats, roll_kind: str, used_keys: list[str]) -> ModifierTotal:
    """Return the True Damage of a perfect roll, and append the stats that it reads to `used_keys`."""
    total = ModifierTotal((Modifier(f"perfect {roll_kind}", PERFECT_DAMAGE, "text"),))
    if not stats.settings.true_bonus_on_perfect:
        return total
    used_keys.append("bonus_true_damage")
    origin = stats.rulebook.get_setting_origin("true_bonus_on_perfect", "house")
    return total.add_modifiers(Modifier("bonus true damage", stats.compute_stat("bonus_true_damage").total, origin))


def _compute_element_modifier(defender: CombatStats, elements: Sequence[str], damage: int) -> tuple[Modifier, int]:
    """Return the modifier to `damage` for the most damaging of `elements`, and the amount absorbed."""
    percents = (defender.settings.weakness_percent, 100, defender.settings.resistance_percent, 0, -100)
    percent_by_status = dict(zip(stat_keys.ELEMENT_STATUSES, percents, strict=True))
    element = max(elements, key=lambda each: percent_by_status[defender.get_element_status(each)])
    status = defender.get_element_status(element)
    scaled_damage = damage * percent_by_status[status] // 100
    origin = defender.rulebook.get_setting_origin(f"{status}_percent", "house")
    return Modifier(f"{element} {status}", max(0, scaled_damage) - damage, origin), max(0, -scaled_damage)


@lru_cache(RULE_CACHE_SIZE)
def _compute_damage(
    attacker: CombatStats, defender: CombatStats, parameters: AttackParameters, block_grade: int, critical_grade: int
) -> _DamageCalculation:
    attacker_keys = ["power", "critical_chance", *stat_keys.get_advantage_keys("critical"), *stat_keys.AFFINITIES]
    defender_keys: list[str] = []
    total = attacker.compute_stat("power", *parameters.power_modifiers)
    is_true_damage = parameters.damage_type == "true"
    for stat, applies in (("critical_bonus", critical_grade), ("bonus_true_damage", is_true_damage)):
        if applies:
            total = total.add_modifiers(*attacker.compute_stat(stat, merge_sheet_parts=True).parts)
            attacker_keys.append(stat)
    flags = attacker.attack_flags
    if (factor := flags.damage_multiplier) > 1:
        total = total.add_modifiers(Modifier(f"multiplied by {factor}", total.total * (factor - 1), "house"))
    meets_armor = not (is_true_damage or flags.ignores_armor)
    for stat, applies in ((f"{parameters.damage_type}_armor", meets_armor), ("block_bonus", block_grade)):
        if applies:
            parts = defender.compute_stat(stat, merge_sheet_parts=True).parts
            total = total.add_modifiers(*(replace(part, amount=-part.amount) for part in parts))
            defender_keys += stat_keys.get_modifier_keys(stat)
    if (shortfall := attacker.settings.least_damage - total.total) > 0:
        origin = attacker.rulebook.get_setting_origin("least_damage", "house")
        total = total.add_modifiers(Modifier("least damage", shortfall, origin))

    absorbed_damage, reflected_damage = 0, ModifierTotal()
    if elements := [*filter(None, [parameters.element]), *attacker.list_affinities()]:
        element_modifier, absorbed_damage = _compute_element_modifier(defender, elements, total.total)
        total = total.add_modifiers(element_modifier)
        defender_keys += [key for element in elements for key in stat_keys.STATUS_KEYS[element]]
    if critical_grade == PERFECT_GRADE:
        total = total.add_modifiers(*_compute_perfect_damage(attacker, "critical", attacker_keys).parts)
    if block_grade == PERFECT_GRADE:
        reflected_damage = _compute_perfect_damage(defender, "block", defender_keys)
    return _DamageCalculation(total, absorbed_damage, reflected_damage, attacker_keys, defender_keys)
