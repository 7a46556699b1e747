"""A character's numbers in play. Instances are immutable, so the odds can evaluate hypothetical ones."""

from collections.abc import Mapping
from typing import Literal

import msgspec

from tableside.rules.engine.campaign_state import CampaignState
from tableside.rules.engine.combatant import BaseCombatant, BaseCombatStats
from tableside.rules.engine.command_context import CommandContext
from tableside.rules.engine.entities import Effect
from tableside.rules.engine.game_interface import CharacterStatus
from tableside.rules.games.anomaly.equipment import FISTS
from tableside.rules.games.anomaly.profile import Profile
from tableside.rules.games.anomaly.schema import Feat, Rules
from tableside.rules.games.anomaly.state import State
from tableside.rules.serialization import replace

RATTLED, KNOCKED_DOWN, PANICKED = "Rattled", "Knocked down", "Panicked"
AIMING, FOCUSED = "Aiming", "Focused"
_EMPTY_POOL_CONDITIONS = (("stamina", "Tired"), ("endurance", "Fatigued"), ("work", "Exhausted"))

type Cover = Literal["none", "half", "total"]
type GameState = CampaignState[Rules, State, Profile]
type GameContext = CommandContext[Rules, State, Profile]


class RollState(msgspec.Struct, frozen=True):
    wielded_weapon: str | None
    empty_pool_conditions: tuple[str, ...]
    """A pool affects rolls only once it is empty."""


class CombatStats(BaseCombatStats[Rules, Profile, RollState]):
    def compute_fields(self) -> None:
        profile, wielded_name = self.profile, self.roll_state.wielded_weapon
        self.settings = self.rulebook.settings
        self.fists = self.rulebook.weapons.get(FISTS.name, FISTS)
        self.weapon = profile.weapons.get(
            profile.main_weapon_name if wielded_name is None else wielded_name, self.fists
        )
        self.parry_weapon = self.fists if self.weapon.range else self.weapon
        self.is_panicked = self._sum_effects("panicked") > 0
        self.has_backgrounds = self._sum_effects("no_backgrounds") <= 0
        self.has_helpless_effect = self._sum_effects("helpless") > 0

    def _sum_effects(self, stat_key: str) -> int:
        return sum(modifier.amount for modifier in self.list_effect_modifiers(stat_key))


class Combatant(BaseCombatant[Rules, State, Profile]):
    def compute_fields(self) -> None:
        maximums, state = self.profile.pool_maximums, self.state
        if bonus := self.max_health_bonus:
            maximums = {**maximums, "endurance": max(1, maximums["endurance"] + bonus)}
        self.pool_maximums = maximums
        self._stats: CombatStats | None = None  # `cached_property` would slow the reads of every other attribute
        max_blood, max_nerve = maximums["blood"], maximums["nerve"]
        self.settings = self.rulebook.settings
        self.pool_values = {
            "blood": max(-max_blood, max_blood - state.blood),
            "endurance": max(0, maximums["endurance"] - state.endurance),
            "nerve": max(-max_nerve, max_nerve - state.nerve),
            "stamina": max(0, maximums["stamina"] - state.stamina),
            "swiftness": max(0, maximums["swiftness"] - state.swiftness),
            "work": max(0, maximums["work"] - state.work),
        }
        self.status: CharacterStatus = "up"
        if state.blood >= max_blood:
            self.status = "dead" if state.blood >= 2 * max_blood else "down"
        elif state.is_collapsed or state.nerve >= 2 * max_nerve:
            self.status = "down"

    @property
    def stats(self) -> CombatStats:
        if self._stats is None:
            roll_state = RollState(self.state.wielded_weapon, self.empty_pool_conditions)
            self._stats = CombatStats.from_combatant(self, roll_state)
        return self._stats

    # The odds of several attacks merge the paths that lead to equal combatants.

    @property
    def _identity(self) -> tuple[CombatStats, State, int]:
        return self.stats, self.state, self.temporary_health

    def __hash__(self) -> int:
        return hash(self._identity)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Combatant) and self._identity == other._identity

    @property
    def empty_pool_conditions(self) -> tuple[str, ...]:
        return tuple([label for pool, label in _EMPTY_POOL_CONDITIONS if not self.pool_values[pool]])

    @property
    def health(self) -> int:
        return self.pool_values["blood"] + self.pool_values["endurance"]

    @property
    def is_dying(self) -> bool:
        return self.status == "down" and self.pool_values["blood"] <= 0 and not self.state.is_stable

    @property
    def is_helpless(self) -> bool:
        return self.status != "up" or self.stats.has_helpless_effect

    @property
    def cover(self) -> Cover:
        return self.get_cover(self.state.cover_rating)

    @property
    def has_used_free_defenses(self) -> bool:
        return self.state.defenses_made >= self.settings.free_defences

    @property
    def max_actions(self) -> int:
        return self.profile.actions_per_turn + self.state.extra_actions

    @property
    def max_attacks(self) -> int:
        return self.profile.attacks_per_turn + self.state.extra_actions

    @property
    def remaining_actions(self) -> int:
        return max(0, self.max_actions - self.state.actions_used)

    def count_remaining_attacks(self, needs_draw: bool = False) -> int:
        """Return the attacks that actions, Stamina and the turn's limit allow. A draw costs one action."""
        attacks_made = self.state.attacks_made
        affordable_attacks = self.pool_values["stamina"] + (not attacks_made)
        return min(self.remaining_actions - needs_draw, self.max_attacks - attacks_made, affordable_attacks)

    def get_pool_minimum(self, pool: str) -> int:
        return -self.profile.pool_maximums[pool] if pool in ("blood", "nerve") else 0

    def get_cover(self, rating: int | None) -> Cover:
        if rating is None or (exposed_size := self.profile.silhouette.total - rating) > 1:
            return "none"
        is_half_cover_total = any(feat.half_cover_is_total for feat, _ in self.profile.feats)
        return "total" if exposed_size <= 0 or is_half_cover_total else "half"

    def count_remaining_uses(self, feat: Feat) -> int:
        copy_count = sum(count for owned_feat, count in self.profile.feats if owned_feat.name == feat.name)
        return max(0, copy_count - self.state.expended_feats.count(feat.name))

    def can_use_feat(self, feat: Feat, cost: Mapping[str, int]) -> bool:
        can_pay = all(self.pool_values[pool] >= amount for pool, amount in cost.items())
        return can_pay and (not feat.is_expendable or self.count_remaining_uses(feat) > 0)

    def with_pool_changes(self, deltas: Mapping[str, int]) -> Combatant:
        """Return the combatant with `deltas` added to the pools, clamped to each pool's range."""
        maximums = self.pool_maximums
        losses = {
            pool: max(0, maximums[pool] - max(self.get_pool_minimum(pool), self.pool_values[pool] + delta))
            for pool, delta in deltas.items()
        }
        return self.with_state(self.state.with_pool_losses(losses))

    def with_cost_paid(self, cost: Mapping[str, int]) -> Combatant:
        return self.with_pool_changes({pool: -amount for pool, amount in cost.items()})

    def with_damage(self, damage: int) -> Combatant:
        """Subtract `damage` from temporary health, Endurance, then Blood. Damage to those pools also costs Nerve."""
        if damage <= 0:
            return self
        if temporary_health := self.temporary_health:
            return self._with_damage_absorbed(damage).with_damage(damage - temporary_health)
        blood_loss = max(0, damage - self.pool_values["endurance"])
        nerve_loss = self.settings.bloodied_nerve if blood_loss else self.settings.hurt_nerve
        return self.with_pool_changes({"endurance": -damage, "blood": -blood_loss, "nerve": -nerve_loss})

    def _with_damage_absorbed(self, damage: int) -> Combatant:
        """Return the combatant as `effects.absorb_damage` would leave it."""
        remaining_effects = []
        for effect in self.effects:
            absorbed = min(damage, effect.temporary_health)
            damage -= absorbed
            if not absorbed or absorbed < effect.temporary_health:
                remaining_effects.append(replace(effect, temporary_health=effect.temporary_health - absorbed))
        return self.with_state(self.state, remaining_effects)

    def with_feat_used(self, feat: Feat, cost: Mapping[str, int]) -> Combatant:
        combatant = self.with_cost_paid(cost)
        return combatant.with_state(combatant.state.expend_feat(feat.name)) if feat.is_expendable else combatant

    def with_effect(self, effect: Effect) -> Combatant:
        """Return the combatant with `effect`, which replaces any effect of the same label."""
        return self.with_state(self.state, [*self.without_effect(effect.label).effects, effect])

    def without_effect(self, label: str) -> Combatant:
        return self.with_state(self.state, [effect for effect in self.effects if effect.label != label])


get_combatant = Combatant.from_campaign
