"""An attack as a sequence of pure steps, shared by play and the odds."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Literal

import msgspec

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import AttackOutcome, AttackResolution, Continuation, RollRequest
from tableside.rules.games.exalted import damage
from tableside.rules.games.exalted.attack.declaration import DISARM, TACKLE, THROW, Maneuver
from tableside.rules.games.exalted.attack.defense import DefenseDeclaration, build_defense_roll
from tableside.rules.games.exalted.charms import NO_CHARMS, AppliedCharms
from tableside.rules.games.exalted.combatant import (
    DISARMED,
    PRONE,
    STUNNED,
    UNBALANCED,
    CombatStats,
    build_injured_stats,
    build_resistance_roll,
)
from tableside.rules.games.exalted.dice_terms import DamagePool, DicePool, PoolResult
from tableside.rules.games.exalted.schema import DamageType
from tableside.rules.modifiers import Modifier, ModifierTotal
from tableside.rules.serialization import replace

ATTACKER_FALLS = "attacker falls"
DICE_PER_EXTRA_HEALTH_LEVEL = 3
MAX_HIT_COUNT = 12
RAW_DAMAGE_PER_KNOCKBACK_YARD = 3

_NO_CONDITIONS: frozenset[str] = frozenset()
_SIDE_EFFECT_LABELS = {PRONE: "knockdown", STUNNED: "stun", DISARMED: "disarm", ATTACKER_FALLS: ATTACKER_FALLS}


class AttackProgress(msgspec.Struct, frozen=True, gc=False, cache_hash=True):
    """Intermediate attack state: net successes, health levels lost, conditions gained."""

    net_successes: int = 0
    """The successes not cancelled so far. After the damage roll it is 1 for any hit, so that paths merge."""
    levels: int = 0
    conditions: frozenset[str] = _NO_CONDITIONS
    shared_successes: int | None = None
    """Just after a roll that later attacks reuse, its successes."""
    worst_hit: int = 0
    """If the damage is rolled several times, the most levels of one roll."""

    def with_condition(self, label: str) -> AttackProgress:
        return AttackProgress(self.net_successes, self.levels, self.conditions | {label})


type StepResult = AttackProgress | Continuation[AttackProgress]
type AttackStep = Callable[[AttackProgress], StepResult]

_MISSED = AttackProgress()


def get_net_floor(maneuver: Maneuver, charms: AppliedCharms) -> int:
    """Return 1 for an attack that hits even with no net success. Its `AttackProgress` counts that many more."""
    return int("never miss" in charms and not maneuver.inflicted_condition)


def list_side_effects(conditions: frozenset[str]) -> tuple[str, ...]:
    return tuple([_SIDE_EFFECT_LABELS[label] for label in conditions if label in _SIDE_EFFECT_LABELS])


def _roll_to_avoid_condition(
    roll: RollRequest[PoolResult], progress: AttackProgress, label: str
) -> Continuation[AttackProgress]:
    assert isinstance(roll.term, DicePool)
    difficulty = roll.term.difficulty or 1
    return Continuation(
        roll, lambda result: progress if result.successes >= difficulty else progress.with_condition(label)
    )


class AttackParameters:
    """One attack with every choice made. Instances are cached and shared, so they never change."""

    def __init__(
        self,
        attacker: Character,
        attacker_stats: CombatStats,
        target: Character,
        target_stats: CombatStats,
        maneuver: Maneuver,
        damage_total: ModifierTotal,
        damage_type: DamageType,
        soak: ModifierTotal,
        defense: DefenseDeclaration,
        attack_step: AttackStep,
        temporary_health: int,
        charms: AppliedCharms = NO_CHARMS,
        difficulty: ModifierTotal | None = None,
        records_defense: bool = False,
    ) -> None:
        self.charms, self.difficulty, self._records_defense = charms, difficulty, records_defense
        self.damage_multiplier, self._temporary_health = attacker_stats.attack_flags.damage_multiplier, temporary_health
        self._net_floor, self._net_factor, self._dice_factor, self.hit_count, self.wounds = 0, 1, 1, 1, True
        if charms.uses:
            self.damage_multiplier *= charms.compute_factor("multiply damage")
            self._net_floor, self.wounds = get_net_floor(maneuver, charms), "no wounds" not in charms
            self._net_factor, self._dice_factor = map(charms.compute_factor, ("multiply net", "multiply damage dice"))
            self.hit_count = min(MAX_HIT_COUNT, charms.compute_factor("multiply hits"))
        defense_uses = target_stats.list_uses_in_force(defense.enhancement.charm_uses)
        self.has_reactions = bool(defense_uses) and any("reaction" in use.amounts for use in defense_uses)
        self.attacker, self.attacker_stats = attacker, attacker_stats
        self.target, self.target_stats = target, target_stats
        self.maneuver, self.damage, self.damage_type = maneuver, damage_total, damage_type
        self.soak, self.defense = soak, defense
        self.min_damage_dice = max(1, attacker_stats["Essence"]) if attacker_stats.settings.power_combat else 1
        self._hardness = target_stats.sum_effect_modifiers(f"{damage_type}_hardness")
        self._base_damage, self._soak_total = damage_total.total, soak.total
        self._remaining_levels, self._stamina = target_stats.remaining_levels, target_stats["Stamina"]
        self._knockdown_threshold = self._stamina + target_stats["Resistance"]
        self.steps = self._build_steps(attack_step)
        self.resolution = AttackResolution(target, _MISSED, [*self.steps.values()], self.build_outcome, "levels")

    def count_net_successes(self, net_successes: int) -> int:
        """Return the true net successes of an `AttackProgress` that has `net_successes`."""
        return max(0, net_successes - self._net_floor)

    def compute_success_damage(self, net_successes: int) -> int:
        damage = (net_successes - self._net_floor) * self._net_factor
        return damage // 2 if self.maneuver is THROW else damage

    def count_damage_dice(self, net_successes: int) -> int:
        return max(self.min_damage_dice, self.compute_raw_damage(net_successes) - self._soak_total) * self._dice_factor

    def compute_raw_damage(self, net_successes: int) -> int:
        return self._base_damage + self.compute_success_damage(net_successes)

    def compute_knockback(self, net_successes: int) -> int:
        raw_damage = self.compute_raw_damage(net_successes)
        if not (uses := self.charms.uses.get("knockback")):
            return raw_damage // RAW_DAMAGE_PER_KNOCKBACK_YARD
        variables = {"net": self.count_net_successes(net_successes), "raw": raw_damage}
        return max([use.charm.evaluate_effect("knockback", variables | {"units": use.units}) for use in uses])

    def _get_injured_stats(self, progress: AttackProgress) -> CombatStats:
        return build_injured_stats(
            self.target_stats, max(0, progress.levels - self._temporary_health), progress.conditions
        )

    def _is_target_upright(self, progress: AttackProgress) -> bool:
        return (
            PRONE not in progress.conditions
            and PRONE not in self.target_stats.effect_labels
            and self._remaining_levels > 0
        )

    def _resolve_defense(self, index: int, progress: AttackProgress) -> StepResult:
        net_successes = progress.net_successes
        if not net_successes or self.defense.options[index].defense_type == "perfect":
            return _MISSED
        roll = build_defense_roll(self.target_stats, self.target, self.defense, index)
        if self._net_floor or self._records_defense:
            return Continuation(
                roll,
                lambda result: AttackProgress(
                    max(self._net_floor, net_successes - result.successes),
                    shared_successes=(progress.shared_successes or 0) + result.successes
                    if self._records_defense
                    else None,
                ),
            )
        return Continuation(
            roll,
            lambda result: (
                AttackProgress(net_successes - result.successes) if result.successes < net_successes else _MISSED
            ),
        )

    def _build_footing_roll(self, stats: CombatStats, character: Character) -> RollRequest[PoolResult]:
        total = stats.compute_pool(self.maneuver.footing_attribute, "Athletics").add_modifiers(
            *stats.list_mobility_modifiers()
        )
        return stats.build_check(character, "footing", total, self.maneuver.difficulty)

    def _resolve_attacker_footing(self, progress: AttackProgress) -> StepResult:
        if not progress.net_successes or PRONE in self.attacker_stats.effect_labels:
            return progress
        return _roll_to_avoid_condition(
            self._build_footing_roll(self.attacker_stats, self.attacker), progress, ATTACKER_FALLS
        )

    def _resolve_target_footing(self, progress: AttackProgress) -> StepResult:
        if not progress.net_successes:
            return progress
        updated_progress = progress.with_condition(UNBALANCED) if self.maneuver is TACKLE else progress
        if not self._is_target_upright(progress):
            return updated_progress
        roll = self._build_footing_roll(self._get_injured_stats(progress), self.target)
        return _roll_to_avoid_condition(roll, updated_progress, PRONE)

    def _resolve_condition(self, progress: AttackProgress) -> StepResult:
        stats = self.target_stats
        if not progress.net_successes:
            return progress
        if self.maneuver is not DISARM:
            return progress.with_condition(self.maneuver.inflicted_condition)
        total = stats.compute_pool("Wits", stats.get_weapon_ability(stats.weapon))
        grip_roll = replace(
            stats.build_check(self.target, "grip", total, progress.net_successes), opponent=self.attacker
        )
        return _roll_to_avoid_condition(grip_roll, progress, DISARMED)

    def _resolve_knockdown(self, progress: AttackProgress) -> StepResult:
        if not (
            progress.net_successes
            and self.compute_raw_damage(progress.net_successes) > self._knockdown_threshold
            and self._is_target_upright(progress)
        ):
            return progress
        roll = build_resistance_roll(self._get_injured_stats(progress), self.target, "against knockdown")
        return _roll_to_avoid_condition(roll, progress, PRONE)

    def deals_damage(self, progress: AttackProgress) -> bool:
        """Return whether damage is rolled. A throw damages only a target that falls, and nothing below hardness."""
        if self._hardness and self.compute_raw_damage(progress.net_successes) < self._hardness:
            return False
        is_unharmed = self.maneuver is THROW and self._is_target_upright(progress)
        return progress.net_successes > 0 and not self.maneuver.inflicted_condition and not is_unharmed

    def _resolve_damage(self, progress: AttackProgress, is_last_hit: bool = True) -> StepResult:
        if not self.deals_damage(progress):
            return progress
        dice_count = self.count_damage_dice(progress.net_successes)
        automatic_levels = 0
        if self.target_stats.profile.is_extra:
            automatic_levels, dice_count = divmod(dice_count, DICE_PER_EXTRA_HEALTH_LEVEL)
        # The pool size would disclose the target's soak.
        secrecy: Literal["blind", ""] = "blind" if self.target.is_concealed else ""
        term = DamagePool(dice_count, automatic_successes=automatic_levels)
        roll = RollRequest(self.attacker, "damage", term, opponent=self.target, secrecy=secrecy)
        if self.hit_count > 1:

            def add_hit(result: PoolResult) -> AttackProgress:
                levels, net_successes = (
                    result.successes * self.damage_multiplier,
                    1 if is_last_hit else progress.net_successes,
                )
                worst_hit = max(levels, progress.worst_hit)
                return AttackProgress(net_successes, progress.levels + levels, progress.conditions, worst_hit=worst_hit)

            return Continuation(roll, add_hit)
        return Continuation(
            roll, lambda result: AttackProgress(1, result.successes * self.damage_multiplier, progress.conditions)
        )

    def _resolve_hardening(self, progress: AttackProgress) -> StepResult:
        if not progress.levels:
            return progress
        return Continuation(
            build_harden_roll(self.target_stats, self.target),
            lambda result: replace(progress, levels=max(0, progress.levels - result.successes)),
        )

    def _resolve_stun(self, progress: AttackProgress) -> StepResult:
        levels = progress.levels - self._temporary_health
        if levels >= self._remaining_levels or (levels := min(levels, progress.worst_hit or levels)) <= self._stamina:
            return progress
        roll = damage.find_stun_roll(self._get_injured_stats(progress), self.target, levels)
        return _roll_to_avoid_condition(roll, progress, STUNNED) if roll else progress

    def _build_steps(self, attack_step: AttackStep) -> dict[str, AttackStep]:
        """Return the steps by name, in execution order."""
        maneuver = self.maneuver
        steps = {"attack": attack_step}
        for index in range(len(self.defense.options)):
            steps[f"defense {index}"] = partial(self._resolve_defense, index)
        if maneuver is TACKLE:
            steps["own footing"] = self._resolve_attacker_footing
        if maneuver.footing_attribute:
            steps["footing"] = self._resolve_target_footing
        if maneuver.can_knock_down:
            steps["knockdown"] = self._resolve_knockdown
        self.hit_step_index = len(steps) - 1
        for index in range(1, 1 if maneuver.inflicted_condition else self.hit_count):
            steps[f"hit {index}"] = partial(self._resolve_damage, is_last_hit=False)
        self.damage_step_index = len(steps)
        steps["damage"] = self._resolve_condition if maneuver.inflicted_condition else self._resolve_damage
        if self.defense.uses_hardening and self.wounds:
            steps["harden"] = self._resolve_hardening
        if self.wounds and not maneuver.inflicted_condition:
            steps["stun"] = self._resolve_stun
        return steps

    def build_outcome(self, final_progress: AttackProgress) -> AttackOutcome:
        if not self.wounds:
            side_effects = (*list_side_effects(final_progress.conditions), *["penalty"] * (final_progress.levels > 0))
            return AttackOutcome(final_progress.net_successes > 0, side_effects=side_effects)
        return AttackOutcome(
            final_progress.net_successes > 0,
            final_progress.levels,
            0 < self._remaining_levels <= final_progress.levels - self._temporary_health,
            list_side_effects(final_progress.conditions),
        )


def build_harden_roll(stats: CombatStats, character: Character) -> RollRequest[PoolResult]:
    total = stats.compute_base_pool("Essence")
    return RollRequest(character, "anima", DicePool(total.total), total)


@lru_cache(RULE_CACHE_SIZE)
def compute_damage_dice(parameters: AttackParameters, net_successes: int) -> ModifierTotal:
    """Return the modifiers that sum to the damage pool."""
    factor = parameters.charms.compute_factor("multiply net")
    label = ("half net" if parameters.maneuver is THROW else "net") + (f" ×{factor}" if factor > 1 else "")
    total = parameters.damage.add_modifiers(
        Modifier(label, parameters.compute_success_damage(net_successes)),
        *[replace(part, reason=f"soak, {part.reason}", amount=-part.amount) for part in parameters.soak.parts],
    )
    total = total.add_modifiers(Modifier("minimum", max(0, parameters.min_damage_dice - total.total), "public"))
    for bonus in parameters.charms.list_bonuses("multiply damage dice"):
        total = total.add_modifiers(replace(bonus, amount=total.total * max(0, bonus.amount - 1)))
    return total
