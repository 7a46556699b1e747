"""One attack's rolls as pure steps, shared by play and the odds."""

from collections.abc import Mapping
from functools import lru_cache

import msgspec

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.prompts import AttackOutcome, Continuation, OpposedRequest, RollRequest
from tableside.rules.games.anomaly import roll_modifiers
from tableside.rules.games.anomaly.attack.choices import AttackChoices, DefenseChoices
from tableside.rules.games.anomaly.combatant import RATTLED, Combatant, CombatStats
from tableside.rules.games.anomaly.feats import list_impact_feats
from tableside.rules.games.anomaly.roll_modifiers import ModifiedRoll, build_opposed_request
from tableside.rules.games.anomaly.schema import Feat
from tableside.rules.serialization import replace


@lru_cache(RULE_CACHE_SIZE)
def _build_attack_request(stats: CombatStats, attack: AttackChoices) -> tuple[ModifiedRoll, RollRequest[int]]:
    roll = roll_modifiers.build_attack_roll(stats, attack.weapon, attack.build_roll_extras(attack.penalties))
    return roll, roll.build_request(attack.character)


@lru_cache(RULE_CACHE_SIZE)
def _build_defense_request(
    stats: CombatStats, defense: DefenseChoices, is_ranged: bool
) -> tuple[ModifiedRoll, RollRequest[int]]:
    roll = defense.build_roll(stats, is_ranged)
    return roll, roll.build_request(defense.character)


@lru_cache(RULE_CACHE_SIZE)
def _build_damage_request(stats: CombatStats, attack: AttackChoices) -> RollRequest[int]:
    is_power_attack = attack.gamble is not None and attack.gamble.gamble == "payoff"
    roll = roll_modifiers.build_damage_roll(stats, attack.weapon, attack.build_payoff_extras(), is_power_attack)
    return roll.build_request(attack.character)


@lru_cache(RULE_CACHE_SIZE)
def _build_toughness_request(stats: CombatStats, defense: DefenseChoices, ignores_armor: bool) -> RollRequest[int]:
    roll = roll_modifiers.build_toughness_roll(stats, defense.build_payoff_extras(), ignores_armor)
    return roll.build_request(defense.character)


type StepCosts = Mapping[tuple[str, str], Mapping[str, int]]
"""The whole cost of each selected feat that has steps, by character id and feat name."""


class HitResult(msgspec.Struct, frozen=True, gc=False):
    is_hit: bool = False
    is_rattling: bool = False
    damage: int = 0


class AttackParameters:
    """One attack against one defence, after both sides have paid their costs."""

    def __init__(
        self,
        attack: AttackChoices,
        attacker: Combatant,
        defense: DefenseChoices,
        defender: Combatant,
        step_costs: StepCosts = frozendict(),
    ) -> None:
        self.step_costs = step_costs
        self.attack, self.attacker, self.defense, self.defender = attack, attacker, defense, defender
        self.is_ranged = bool(attack.weapon.range)
        self.attack_roll, attack_request = _build_attack_request(attacker.stats, attack)
        self.defense_roll: ModifiedRoll | None = None
        self._hit_request: RollRequest[int] | OpposedRequest[int]
        if defense.name:
            self.defense_roll, defense_request = _build_defense_request(defender.stats, defense, self.is_ranged)
            self._hit_threshold, self._hit_request = 0, build_opposed_request(attack_request, defense_request)
        else:
            silhouette = defender.profile.silhouette.total if self.is_ranged else 0
            self._hit_threshold = attacker.settings.helpless_difficulty - silhouette
            attack_request = self.attack_roll.build_request(attack.character, self._hit_threshold)
            self._hit_request = replace(attack_request, opponent=defense.character)

    def _build_damage_contest(self) -> OpposedRequest[int]:
        return build_opposed_request(
            _build_damage_request(self.attacker.stats, self.attack),
            _build_toughness_request(self.defender.stats, self.defense, self.attacker.stats.attack_flags.ignores_armor),
        )

    def resolve_hit(self, _: HitResult) -> Continuation[HitResult]:
        threshold, margin = self._hit_threshold, self.attacker.settings.rattle_margin
        return Continuation(self._hit_request, lambda total: HitResult(total > threshold, total >= threshold + margin))

    def resolve_damage(self, result: HitResult) -> HitResult | Continuation[HitResult]:
        if not result.is_hit:
            return result
        multiplier = self.attacker.stats.attack_flags.damage_multiplier
        return Continuation(
            self._build_damage_contest(),
            lambda margin: HitResult(True, result.is_rattling, max(0, margin) * multiplier),
        )

    def list_triggered_feats(self, result: HitResult) -> list[Feat]:
        """Return the Impact feats that `result` triggers: the attacker's on a hit, else the defender's."""
        if result.is_hit:
            feats = list_impact_feats(self.attacker.profile, self.attack.weapon, "hit", self.is_ranged)
            return [feat for feat in feats if result.damage >= feat.least_damage]
        feats = list_impact_feats(self.defender.profile, self.defense.weapon, "defence", self.is_ranged)
        return list(feats) if self.defense_roll else []

    def compute_resulting_combatants(self, result: HitResult) -> tuple[Combatant, Combatant, list[Feat]]:
        """Return the attacker and the defender after `result` but before any panic, and the Impact feats used."""
        attacker, defender, used_feats = self.attacker, self.defender.with_damage(result.damage), []
        if defender.status != "up":
            return attacker, defender, []
        if result.is_rattling:
            defender = defender.with_effect(defender.build_condition_effect(RATTLED))
        owner, victim = (attacker, defender) if result.is_hit else (defender, attacker)
        choices = self.attack if result.is_hit else self.defense
        for feat in self.list_triggered_feats(result):
            cost = self.step_costs.get((choices.character.id, feat.name), feat.cost)
            is_useful = feat.steps or feat.inflicts not in victim.effect_labels
            if feat in choices.feats and is_useful and owner.can_use_feat(feat, cost):
                owner = owner.with_feat_used(feat, cost)
                victim = victim.with_effect(victim.build_condition_effect(feat.inflicts))
                used_feats.append(feat)
        return (owner, victim, used_feats) if result.is_hit else (victim, owner, used_feats)

    def build_outcome(self, result: HitResult) -> AttackOutcome:
        _, defender, used_feats = self.compute_resulting_combatants(result)
        conditions = [RATTLED] if result.is_rattling and defender.status == "up" else []
        conditions += [feat.inflicts for feat in used_feats if feat.inflicts and result.is_hit]
        conditions += [feat.name for feat in used_feats if feat.steps and result.is_hit]
        side_effects = tuple(dict.fromkeys(map(str.lower, conditions)))
        return AttackOutcome(result.is_hit, result.damage, defender.status != self.defender.status, side_effects)
