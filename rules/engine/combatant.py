"""Base classes for a character's numbers in play."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Self, cast

from tableside.rules.content.rulebook import Rulebook
from tableside.rules.engine.campaign_state import CampaignState
from tableside.rules.engine.effects import DAMAGE_MULTIPLIER, DENIES_DEFENSE, HEALTH_STAT, IGNORES_ARMOR
from tableside.rules.engine.entities import Character, Effect, Expiration
from tableside.rules.modifiers import EffectModifier, Modifier
from tableside.rules.serialization import Origin, Stored

RULE_CACHE_SIZE = 4096
"""The `maxsize` of each `lru_cache` keyed by combat stats. It bounds the memory of a long forecast."""

_MAX_VARIANTS = 2048

type _EffectKey = tuple[str, str, frozendict[str, int], int | None, Origin | None]


class AttackFlags(NamedTuple):
    """What the attacker's effects do to an attack, besides adding to its stats."""

    denies_defense: bool = False
    ignores_armor: bool = False
    damage_multiplier: int = 1


_NO_FLAGS = AttackFlags()


class CharacterNumbers[R: Rulebook, P]:
    """A profile with the effects on it. Instances never change."""

    def __init__(self, rulebook: R, profile: P, effects: Sequence[Effect], is_hero: bool, is_in_fight: bool) -> None:
        self.rulebook, self.profile, self.effects = rulebook, profile, effects
        self.is_hero, self.is_in_fight = is_hero, is_in_fight
        self.effect_labels: Sequence[str] = [effect.label for effect in effects] if effects else ()
        self.compute_fields()

    def compute_fields(self) -> None:
        """Set the derived attributes that most rules read."""

    @property
    def attack_flags(self) -> AttackFlags:
        if not self.effects:
            return _NO_FLAGS
        denies, ignores, multiplier = (
            max([effect.modifiers.get(key, 0) for effect in self.effects])
            for key in (DENIES_DEFENSE, IGNORES_ARMOR, DAMAGE_MULTIPLIER)
        )
        return AttackFlags(denies > 0, ignores > 0, max(1, multiplier))

    @property
    def max_health_bonus(self) -> int:
        return sum([effect.modifiers.get(HEALTH_STAT, 0) for effect in self.effects]) if self.effects else 0

    def build_condition_effect(self, label: str, **extra_modifiers: int) -> Effect:
        """Return the game's condition `label` as an effect that is not stored."""
        row = self.rulebook.conditions.get(label)
        modifiers = frozendict(row.modifiers if row else {}) | extra_modifiers
        return Effect("", "", label, Expiration("removed"), modifiers, origin=row.origin if row else None)

    def list_effect_modifiers(self, *stat_keys: str) -> list[Modifier]:
        """Return what each effect adds to any of `stat_keys`."""
        if not self.effects:
            return []
        return [
            EffectModifier(effect.label, amount, effect.origin, effect.id if effect.is_one_use else "")
            for effect in self.effects
            if (amount := sum([effect.modifiers.get(key, 0) for key in stat_keys]))
        ]


class BaseCombatant[R: Rulebook, S: Stored, P](CharacterNumbers[R, P]):
    """A character's profile, whole state and effects. A campaign caches one for each character.

    Equal ones are shared through a cache, so the profile and the state must be hashable.
    """

    def __init__(
        self,
        rulebook: R,
        profile: P,
        state: S,
        effects: Sequence[Effect] = (),
        is_hero: bool = True,
        is_in_fight: bool = True,
    ) -> None:
        self.state = state
        self._variants: dict[S, Self] | None = None
        super().__init__(rulebook, profile, effects, is_hero, is_in_fight)

    @property
    def temporary_health(self) -> int:
        return sum([effect.temporary_health for effect in self.effects]) if self.effects else 0

    @classmethod
    def from_campaign(cls, campaign: CampaignState[R, S, P], character: Character) -> Self:
        combatant: Self | None = campaign.combatant_cache.get(character.id)
        if combatant is None:
            effects, profile = campaign.list_effects(character), campaign.get_profile(character)
            state, flags = campaign.get_state(character), (character.is_hero, campaign.fight.round > 0)
            # Effects have new ids in each run of a forecast, so only a combatant without any is likely to recur.
            if effects:
                combatant = cls(campaign.rulebook, profile, state, effects, *flags)
            else:
                inputs: tuple[Any, ...] = cls, campaign.rulebook, profile, campaign.game.default_state, *flags
                prototype: Self = _get_prototype(*inputs)
                combatant = prototype.with_state(state)
            campaign.combatant_cache[character.id] = combatant
        return combatant

    def with_state(self, state: S, effects: Sequence[Effect] | None = None) -> Self:
        """Return the same character with `state`, and with `effects` if they are given."""
        variants = self._variants if effects is None else None
        if variants and (variant := variants.get(state)):
            return variant
        effects = self.effects if effects is None else effects
        variant = type(self)(self.rulebook, self.profile, state, effects, self.is_hero, self.is_in_fight)
        if variants is not None:
            if len(variants) >= _MAX_VARIANTS:
                variants.clear()
            variant._variants, variants[state] = variants, variant
        return variant


@lru_cache(128)
def _get_prototype(
    combatant_type: Callable[..., Any], rulebook: Rulebook, profile: Hashable, state: Stored, *flags: bool
) -> Any:
    """Return a combatant without effects, whose variants by state are shared."""
    prototype = combatant_type(rulebook, profile, state, (), *flags)
    prototype._variants = {}
    return prototype


class BaseCombatStats[R: Rulebook, P, K: Hashable](CharacterNumbers[R, P]):
    """The inputs of a character's rolls, without what every attack changes.

    `roll_state` holds the parts of the state that rolls read, such as the weapon in hand and the
    wound penalty. Equal inputs give the same instance, so it is a cheap key for `lru_cache`.
    """

    def __init__(
        self, rulebook: R, profile: P, roll_state: K, effects: Sequence[Effect], is_hero: bool, is_in_fight: bool
    ) -> None:
        self.roll_state = roll_state
        super().__init__(rulebook, profile, effects, is_hero, is_in_fight)

    @classmethod
    def from_combatant(cls, combatant: CharacterNumbers[R, P], roll_state: K) -> Self:
        effect_keys = [
            (effect.id if effect.is_one_use else "", effect.label, effect.modifiers, effect.stack_count, effect.origin)
            for effect in combatant.effects
        ]
        stats = _intern_stats(
            cast("Hashable", cls),
            combatant.rulebook,
            combatant.profile,
            roll_state,
            tuple(effect_keys),
            combatant.is_hero,
            combatant.is_in_fight,
        )
        return cast("Self", stats)


@lru_cache(RULE_CACHE_SIZE)
def _intern_stats(
    stats_type: Callable[..., object],
    rulebook: Rulebook,
    profile: Hashable,
    roll_state: Hashable,
    effect_keys: tuple[_EffectKey, ...],
    is_hero: bool,
    is_in_fight: bool,
) -> object:
    effects = [
        Effect(
            one_use_id,
            "",
            label,
            Expiration("used" if one_use_id else "removed"),
            modifiers,
            stack_count,
            origin=origin,
        )
        for one_use_id, label, modifiers, stack_count, origin in effect_keys
    ]
    return stats_type(rulebook, profile, roll_state, effects, is_hero, is_in_fight)
