"""The enhancements of one roll: Charms, a stunt, Willpower and specialties."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

import msgspec

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.games.exalted import combos, essence
from tableside.rules.games.exalted.charms import (
    ANY_ABILITY,
    ATTACK_EFFECTS,
    DEFENSE_EFFECTS,
    NO_CHARMS,
    ONCE_PER_TURN_TYPES,
    PROTECTIVE_EFFECTS,
    ROLL_EFFECTS,
    AppliedCharms,
    CharmUse,
    KnownCharm,
)
from tableside.rules.games.exalted.combatant import (
    UNARMED_ABILITIES,
    Combatant,
    CombatStats,
    GameContext,
    get_combatant,
)
from tableside.rules.games.exalted.dice_terms import TARGET_NUMBER, DicePool
from tableside.rules.games.exalted.profile import VIRTUES, Profile
from tableside.rules.modifiers import EffectModifier, Modifier, ModifierTotal
from tableside.rules.serialization import replace


class RollPurpose(msgspec.Struct, frozen=True):
    """The properties of a roll that determine which Charms and specialties apply."""

    roll_type: Literal["attack", "defence", "check"]
    attribute: str = ""
    ability: str = ""
    weapon_name: str = ""
    is_action: bool = True
    """Whether the roll is an action, which a Supplemental Charm requires."""
    is_unarmed: bool = False
    """Whether Brawl and Martial Arts can both make the roll."""
    conditions: frozenset[str] = frozenset()
    """The result of `CombatStats.list_conditions`, if a Charm in use has any."""

    def matches_trait(self, charm: KnownCharm) -> bool:
        return (
            charm.ability in (self.ability, self.attribute, ANY_ABILITY)
            or (self.is_unarmed and charm.ability in UNARMED_ABILITIES)
            or bool(charm.row.style and charm.is_style_weapon(self.weapon_name))
        )

    def accepts_charm(self, charm: KnownCharm) -> bool:
        if charm.row.on not in ("any", self.roll_type):
            return False
        if not charm.scopes:
            return self.matches_trait(charm)
        defense_type = "dodge" if self.ability == "Dodge" else "parry"
        combat_scopes = {"attack": ("combat", "attack"), "defence": ("combat", defense_type), "check": ()}
        scopes = ("all", self.attribute, self.ability, *combat_scopes[self.roll_type])
        return bool(self.attribute) and not charm.scopes.isdisjoint(scopes)

    def can_offer_charm(self, charm: KnownCharm) -> bool:
        if not (charm.joins_rolls and (self.is_action or charm.type == "reflexive")):
            return False
        if self.roll_type == "defence" and charm.type in ONCE_PER_TURN_TYPES:
            return False
        effects = charm.effects
        if effects & DEFENSE_EFFECTS:  # it is an option of the field "defence"
            return False
        if effects & PROTECTIVE_EFFECTS or charm.step_roll_type == "defence":
            return self.roll_type == "defence"
        if effects & ATTACK_EFFECTS or "actions" in effects or charm.step_roll_type == "attack":
            return self.roll_type == "attack" and (self.matches_trait(charm) or "conjure weapon" in effects)
        if not effects & ROLL_EFFECTS:
            is_own_action = charm.shared_steps and (charm.type in ONCE_PER_TURN_TYPES or charm.definition.is_harmful)
            if is_own_action or effects or charm.row.combo == "never":
                return False
        return self.accepts_charm(charm)

    def compute_dice_cap(self, stats: CombatStats, uses: Sequence[CharmUse] = ()) -> int:
        """Return the maximum number of dice that Charms can add to a roll with `uses`."""
        character_type = stats.profile.character_type
        if len(uses) > 1 and combos.mixes_trait_kinds([use.charm.row for use in uses]):
            return 2 * stats["Essence"]
        if character_type.dice_cap:
            return stats[self.attribute if character_type.dice_cap == "Attribute" else "Essence"]
        attribute = stats[self.attribute] if character_type.cap_has_attribute else 0
        return attribute + stats.get_rating(self.ability).amount


@lru_cache(RULE_CACHE_SIZE)
def _collect_charms(stats: CombatStats, purpose: RollPurpose, uses: tuple[CharmUse, ...]) -> AppliedCharms:
    return AppliedCharms(
        use.apply_conditions(purpose.conditions)
        for use in stats.list_uses_in_force(uses)
        # The steps of a lasting conjured weapon are already in its row.
        if purpose.accepts_charm(use.charm) and (use.charm.duration == "instant" or "conjure weapon" not in use.amounts)
    )


def collect_charms(stats: CombatStats, purpose: RollPurpose, uses: tuple[CharmUse, ...]) -> AppliedCharms:
    """Return those of the Charms in force and of `uses` that act on a roll of `purpose`."""
    return _collect_charms(stats, purpose, uses) if uses or stats.active_uses else NO_CHARMS


def add_conditions(
    purpose: RollPurpose, stats: CombatStats, uses: Sequence[CharmUse], opponent: CombatStats, is_unaware: bool = False
) -> RollPurpose:
    """Return `purpose` itself unless a Charm in use has a condition, so that the cached rolls are shared."""
    for use in stats.list_uses_in_force(uses):
        if use.charm.conditions:
            return replace(purpose, conditions=stats.list_conditions(opponent, is_unaware))
    return purpose


def _has_own_limit(stats: CombatStats, charm: KnownCharm) -> bool:
    """Return whether the unit limit of `charm` overrides a dice cap that is only inferred from such limits."""
    is_inferred = stats.profile.character_type.dice_cap and stats.settings.own_limit_overrides_cap
    return bool(is_inferred and charm.definition.max_units)


class RollEnhancement(msgspec.Struct, frozen=True):
    charm_uses: tuple[CharmUse, ...] = ()
    mote_source: str = "personal"
    stunt_dice: int = 0
    rewards_willpower: bool = False
    """Whether the stunt's reward is Willpower rather than motes."""
    willpower_use: str = "no"
    """ "no", "success", or the Virtue that is channelled."""
    specialties: tuple[Modifier, ...] = ()


NO_ENHANCEMENT = RollEnhancement()


def compute_max_units(charm: KnownCharm, dice_cap: int | None) -> int:
    """Return the Charm's own limit, or the fewest units that reach `dice_cap` if that is lower."""
    dice = charm.get_use().amounts.get("dice", 0)
    unit_dice = charm.get_use(2).amounts.get("dice", 0) - dice
    if (
        dice_cap is None
        or unit_dice <= 0
        or charm.shared_steps
        or charm.effects - {"dice", "scope"}
        or charm.definition.max_units
    ):
        return charm.max_units
    return max(1, min(charm.max_units, 1 - (dice - dice_cap) // unit_dice))


def list_default_specialties(profile: Profile, purpose: RollPurpose) -> tuple[Modifier, ...]:
    """Return the specialties of the rolled Ability that name the weapon."""
    specialties = profile.specialties.get(purpose.ability, {}) if purpose.ability else {}
    weapon_name = purpose.weapon_name.casefold()
    return tuple(
        [Modifier(name, dots) for name, dots in specialties.items() if name.casefold().removesuffix("s") in weapon_name]
    )


def list_compulsory_charms(
    combatant: Combatant, purpose: RollPurpose, names: Sequence[str], offered: Sequence[KnownCharm]
) -> list[KnownCharm]:
    """Return the Simple and Supplemental Charms in `offered` of the Combo that this turn and `names` are in."""
    turn_names, profile = {*combatant.turn.charms, *names}, combatant.profile
    if len(turn_names) < 2 or not (combatant.settings.combo_uses_all and purpose.is_action):
        return []
    types = (
        ("supplemental", "simple")
        if combatant.turn.declared_actions < 2 or combatant.turn.is_unsplit
        else ("supplemental",)
    )
    members = profile.combos.get(combos.find_smallest_combo(profile.combos, turn_names) or "", ())
    return [charm for name in members for charm in offered if charm.name == name and charm.type in types]


def waive_repeat_cost(combatant: Combatant, use: CharmUse) -> CharmUse:
    """Return `use` at no cost if it repeats in a Combo that the settings charge only once."""
    if combatant.settings.combo_pays_each_use or use.charm.type == "reflexive":
        return use
    is_repeat = essence.is_combo_open(combatant) and use.charm.name in combatant.turn.charms
    return replace(use, motes=0, willpower=0, health=0) if is_repeat else use


def list_repeated_uses(combatant: Combatant, uses: Sequence[CharmUse]) -> tuple[CharmUse, ...]:
    """Return those of an action's `uses` that the next action of the turn can have."""
    is_granted = essence.is_combo_open(combatant) and combatant.turn.is_unsplit
    excluded_types = ("extra action",) if is_granted else ONCE_PER_TURN_TYPES
    repeated = [use for use in uses if use.charm.type not in excluded_types and use.charm.duration == "instant"]
    return tuple([waive_repeat_cost(combatant, use) for use in repeated if "actions" not in use.amounts])


def get_enhancement_error(combatant: Combatant, character: Character, enhancement: RollEnhancement) -> str:
    virtue = enhancement.willpower_use
    if virtue in VIRTUES and combatant.state.channeled_virtues.count(virtue) >= combatant[virtue]:
        return f"{character.name} has channelled {virtue} all they can this story. “story” begins the next."
    return essence.get_charm_error(combatant, enhancement.charm_uses, enhancement.mote_source, virtue != "no")


def require_affordable(context: GameContext, character: Character, enhancement: RollEnhancement) -> None:
    """Refuse `enhancement` if it cannot be paid for. Call this before any die is rolled."""
    if enhancement.charm_uses or enhancement.willpower_use != "no":
        error_message = get_enhancement_error(get_combatant(context.campaign, character), character, enhancement)
        context.require_rule(not error_message, error_message, code="cannot_pay")


def pay_enhancement(context: GameContext, character: Character, enhancement: RollEnhancement) -> None:
    if enhancement.charm_uses:
        essence.pay_charms(context, character, enhancement.charm_uses, enhancement.mote_source)
    if enhancement.willpower_use == "success":
        essence.spend_willpower(context, character, 1, "on a success")
    elif enhancement.willpower_use != "no":
        essence.spend_willpower(context, character, 1, f"to channel {enhancement.willpower_use}")
        state = context.campaign.get_state(character)
        virtues = (*state.channeled_virtues, enhancement.willpower_use)
        context.campaign.set_state(character, replace(state, channeled_virtues=virtues))


def grant_stunt_reward(context: GameContext, character: Character, enhancement: RollEnhancement) -> None:
    """Restore motes or Willpower after a successful roll with a stunt."""
    if enhancement.rewards_willpower:
        essence.regain_willpower(context, character, 1, " for the stunt")
    elif enhancement.stunt_dice:
        motes = enhancement.stunt_dice * (2 if context.rulebook.settings.power_combat else 1)
        essence.regain_motes(context, character, motes, " for the stunt")


def _sum_charm_effect_dice(stats: CombatStats, total: ModifierTotal) -> int:
    """Return the dice in `total` from steps such as "attack +2" in a Charm. They count against the dice cap."""
    charms = stats.rulebook.charms
    return sum(
        max(0, part.amount)
        for part in total.parts
        if isinstance(part, EffectModifier) and (part.reason in charms or part.reason.rpartition(" (")[0] in charms)
    )


def build_enhanced_pool(
    stats: CombatStats,
    total: ModifierTotal,
    purpose: RollPurpose,
    enhancement: RollEnhancement,
    difficulty: int | None = None,
) -> tuple[DicePool, ModifierTotal]:
    """Return the dice pool for `total` plus `enhancement`, and its modifiers."""
    charms = collect_charms(stats, purpose, enhancement.charm_uses)
    dice_modifiers = charms.list_bonuses("dice")
    capped_dice = _sum_charm_effect_dice(stats, total) if stats.effects else 0
    if dice_modifiers or capped_dice:
        uses = charms.uses.get("dice", ())
        capped_dice += sum([use.amounts["dice"] for use in uses if not _has_own_limit(stats, use.charm)])
        excess = capped_dice - purpose.compute_dice_cap(stats, enhancement.charm_uses)
        if stats.settings.cap_counts_stunts:
            excess = min(
                capped_dice, excess + enhancement.stunt_dice + sum([each.amount for each in enhancement.specialties])
            )
        dice_modifiers.append(Modifier("Charm dice cap", -max(0, excess), stats.profile.character_type.origin))
    virtue_dice = stats[enhancement.willpower_use] if enhancement.willpower_use in VIRTUES else 0
    total = total.add_modifiers(
        *enhancement.specialties,
        *dice_modifiers,
        Modifier("stunt", enhancement.stunt_dice, "public"),
        Modifier(enhancement.willpower_use, virtue_dice, "house"),
    )
    successes, target_number = charms.compute_sum("successes"), TARGET_NUMBER
    for bonus in charms.list_bonuses("converted dice"):
        converted_count = min(bonus.amount, max(0, total.total))
        total, successes = total.add_modifiers(replace(bonus, amount=-converted_count)), successes + converted_count
    if reduction := charms.compute_sum("target number"):
        target_number = max(stats.settings.lowest_target_number, TARGET_NUMBER - reduction)
    buys_success, is_extra = enhancement.willpower_use == "success", stats.profile.is_extra
    pool = DicePool(
        total.total, difficulty, successes, is_extra, spends_willpower=buys_success, target_number=target_number
    )
    return pool, total
