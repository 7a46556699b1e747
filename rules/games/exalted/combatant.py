"""A character's values in play, and the dice pools derived from them."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import msgspec

from tableside.rules.engine.campaign_state import CampaignState
from tableside.rules.engine.combatant import RULE_CACHE_SIZE, BaseCombatant, BaseCombatStats, CharacterNumbers
from tableside.rules.engine.command_context import CommandContext
from tableside.rules.engine.entities import Character
from tableside.rules.engine.game_interface import CharacterStatus
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.games.exalted import charm_gear
from tableside.rules.games.exalted.charms import ANY_ABILITY, NO_CHARMS, AppliedCharms, CharmUse, KnownCharm
from tableside.rules.games.exalted.dice_terms import DicePool, PoolResult
from tableside.rules.games.exalted.health_track import HealthTrack
from tableside.rules.games.exalted.profile import FIST, Profile
from tableside.rules.games.exalted.schema import (
    ATTRIBUTE_GROUPS,
    Armor,
    Arrow,
    BannerStage,
    DamageType,
    Rules,
    Weapon,
    resolve_origin,
)
from tableside.rules.games.exalted.state import DefenseType, State, SustainedCharm
from tableside.rules.modifiers import Modifier, ModifierTotal, sum_modifiers
from tableside.rules.serialization import replace
from tableside.rules.text import normalize_name

PRONE, STUNNED, UNBALANCED = "Prone", "Stunned", "Unbalanced"
CLINCHED, DISARMED, TERRIFYING = "Clinched", "Disarmed", "Terrifying"
DARK, IMMATERIAL = "Creature of Darkness", "Immaterial"
UNAWARE, BLINDED = "Unaware", "Blinded"
UNARMED_ABILITIES = ("Brawl", "Martial Arts")
EXALTED_FEVER_PENALTY = 2
MAX_BONUS_LEVELS = 99
BARE_HANDS = "bare hands"

_STAT_BY_TRAIT = {"Athletics": "athletics"} | {
    name: group.lower() for group in ("Physical", "Social") for name in ATTRIBUTE_GROUPS[group]
}
_RUN_BONUS_BY_WOUND_PENALTY = {0: 12, -1: 8, -2: 4}


def _list_health_levels(numbers: CharacterNumbers[Rules, Profile]) -> tuple[int, ...]:
    """A health bonus adds -0 levels. A penalty removes the first levels."""
    levels = numbers.profile.health_levels
    if not (numbers.effects and (bonus := numbers.max_health_bonus)):
        return levels
    return (0,) * min(bonus, MAX_BONUS_LEVELS) + levels if bonus > 0 else levels[-bonus:] or levels[-1:]


@lru_cache(RULE_CACHE_SIZE)
def _list_permanent_uses(profile: Profile) -> Sequence[CharmUse]:
    return [
        charm.get_permanent_use(profile.sheet[f"charm:{name}"])
        for name, charm in profile.charms.items()
        if charm.is_permanent and (charm.row.steps or charm.row.effect != "health levels")
    ]


class RollState(msgspec.Struct, frozen=True, gc=False):
    """The parts of `State` that rolls read. Every damage type has the same wound penalty."""

    marked_count: int
    sustained_charms: tuple[SustainedCharm, ...]
    wielded_weapon: str | None
    mount: str
    fatigue: int
    fever: int


class CombatStats(BaseCombatStats[Rules, Profile, RollState]):
    def compute_fields(self) -> None:
        profile = self.profile
        self.settings, self.is_exalted = self.rulebook.settings, profile.character_type.exalted
        health = HealthTrack(_list_health_levels(self), self.roll_state.marked_count)
        self.wound_penalty, self.remaining_levels = health.penalty, health.remaining_levels
        if self.wound_penalty and self.effects:
            self.wound_penalty = min(0, self.wound_penalty + self.sum_effect_modifiers("wounds"))
        # Nearly every roll reads these, and most characters have no Charm in force.
        has_charms = self.roll_state.sustained_charms or _list_permanent_uses(profile)
        self.active_uses = self._list_active_uses() if has_charms else ()
        self.charms = AppliedCharms(self.active_uses) if has_charms else NO_CHARMS
        if has_charms:
            self.wound_penalty = min(0, self.wound_penalty + self.charms.compute_maximum("ignore wounds"))

    def sum_effect_modifiers(self, stat_key: str) -> int:
        return sum([effect.modifiers.get(stat_key, 0) for effect in self.effects])

    def __getitem__(self, trait: str) -> int:
        return self.profile.traits.get(trait, 0)

    def _list_active_uses(self) -> Sequence[CharmUse]:
        charms = self.profile.charms
        sustained = [each for each in self.roll_state.sustained_charms if each.charm in self.effect_labels]
        uses = [charms[each.charm].get_use(each.units, each.successes) for each in sustained if each.charm in charms]
        return [*uses, *_list_permanent_uses(self.profile)]

    def list_uses_in_force(self, uses: Sequence[CharmUse]) -> Sequence[CharmUse]:
        """Return the sustained Charms, the permanent Charms and `uses`. One of `uses` may have become sustained."""
        if not self.active_uses:
            return uses
        active_names = [use.charm.name for use in self.active_uses]
        return [*self.active_uses, *[use for use in uses if use.charm.name not in active_names]]

    def list_charm_uses(self, effect: str, uses: Sequence[CharmUse] = ()) -> list[CharmUse]:
        return [use for use in self.list_uses_in_force(uses) if effect in use.amounts]

    def list_bonuses(self, effect: str, uses: Sequence[CharmUse] = ()) -> list[Modifier]:
        return [use.get_bonus(effect) for use in self.list_charm_uses(effect, uses)]

    def list_conditions(self, opponent: CombatStats, is_unaware: bool = False) -> frozenset[str]:
        """Return the phrases that can end a Charm's step and that hold against `opponent`."""
        labels = [*opponent.effect_labels, *[DARK] * opponent.profile.character_type.dark, *["unaware"] * is_unaware]
        phrases = [*[f"against {label}" for label in labels], *[f"while {label}" for label in self.effect_labels]]
        return frozenset(map(normalize_name, phrases))

    @cached_property
    def has_conditional_charms(self) -> bool:
        return any(charm.row.steps and charm.conditions for charm in self.profile.charms.values())

    @cached_property
    def armor(self) -> Armor:
        """Conjured armor replaces the sheet's."""
        uses = self.charms.uses.get("armor lethal") or self.charms.uses.get("armor bashing")
        return charm_gear.build_conjured_armor(uses[-1]) if uses else self.profile.armor

    @cached_property
    def weapons(self) -> Mapping[str, Weapon]:
        """The sheet's weapons, and the conjured ones."""
        conjured = map(charm_gear.build_conjured_weapon, self.charms.uses.get("conjure weapon", ()))
        return (
            {**self.profile.weapons, **{each.name: each for each in conjured}}
            if self.active_uses
            else self.profile.weapons
        )

    def find_charm_weapon(self, charm: KnownCharm) -> Weapon | None:
        """Return the weapon in hand if `charm` works with it, or else the fist if it works with that."""
        weapon = self.weapon
        if charm.ability in (weapon.ability, ANY_ABILITY) or charm.is_style_weapon(weapon.name):
            return weapon
        return self.weapons[FIST.name] if charm.ability in UNARMED_ABILITIES else None

    @cached_property
    def granted_action_count(self) -> int:
        """The further actions at the full pool that each turn has."""
        return (
            self.profile.stat_block.get("attacks", 1) - 1 + sum([each.amount for each in self.list_bonuses("actions")])
        )

    def _find_stat_block_total(self, key: str, weapon: Weapon | None = None) -> ModifierTotal | None:
        """Return a quick NPC's final number for `key`. It applies only to the `weapon` that the sheet selects."""
        value = self.profile.stat_block.get(key)
        if not value or (weapon and weapon.name != (self.profile.sheet.choices.get("weapon") or FIST.name)):
            return None
        return sum_modifiers(Modifier(key.replace("_", " "), value))

    def get_rating(self, trait: str) -> Modifier:
        row = self.rulebook.abilities.get(trait)
        if self.roll_state.mount and row and row.ride_capped and self["Ride"] < self[trait]:
            return Modifier(f"{trait}, capped by Ride", self["Ride"], resolve_origin(row, "text"))
        return Modifier(trait, self[trait])

    def get_highest_trait(self, *traits: str) -> str:
        return max(traits, key=self.__getitem__)

    def compute_base_pool(self, *traits: str) -> ModifierTotal:
        total = ModifierTotal(tuple([self.get_rating(trait) for trait in traits]))
        ignores_unskilled_penalty = self.profile.sheet.creation_method == "quick" or (
            self.settings.power_combat and self.is_exalted
        )
        if not ignores_unskilled_penalty and any(
            trait in self.rulebook.abilities and not self[trait] for trait in traits
        ):
            origin = self.rulebook.get_setting_origin("unskilled_penalty", "public")
            return total.add_modifiers(Modifier("unskilled", -self.settings.unskilled_penalty, origin))
        return total

    def list_roll_modifiers(
        self, *stat_keys: str, includes_wounds: bool = True, includes_fever: bool = True
    ) -> list[Modifier]:
        """Return the modifiers that apply to every roll, and those of the effects on `stat_keys`."""
        state, modifiers = self.roll_state, self.list_effect_modifiers("dice", *stat_keys)
        if PRONE in self.effect_labels:
            modifiers = [modifier for modifier in modifiers if modifier.reason != UNBALANCED]
        if includes_wounds and state.marked_count:
            modifiers.append(Modifier("wounds", self.wound_penalty, "public"))
        if includes_fever and state.fever:
            modifiers.append(Modifier("fever", -(EXALTED_FEVER_PENALTY if self.is_exalted else state.fever), "text"))
        if state.fatigue:
            modifiers.append(Modifier("fatigue", -state.fatigue, "public"))
        return modifiers

    def compute_pool(self, *traits: str, includes_wounds: bool = True, includes_fever: bool = True) -> ModifierTotal:
        stat_keys = [_STAT_BY_TRAIT[trait] for trait in traits if trait in _STAT_BY_TRAIT]
        return self.compute_base_pool(*traits).add_modifiers(
            *self.list_roll_modifiers(*stat_keys, includes_wounds=includes_wounds, includes_fever=includes_fever)
        )

    def build_check(
        self, character: Character, label: str, total: ModifierTotal, difficulty: int = 1, scope: str = "all"
    ) -> RollRequest[PoolResult]:
        """Return a roll of `total` with no stunt. Only the Charms in force for all rolls, or for `scope`, apply."""
        successes = 0
        if uses := [use for use in self.active_uses if not use.charm.scopes.isdisjoint(("all", scope))]:
            charms = AppliedCharms(uses)
            total, successes = total.add_modifiers(*charms.list_bonuses("dice")), charms.compute_sum("successes")
        term = DicePool(total.total, difficulty, successes, self.profile.is_extra)
        return RollRequest(character, label, term, total, f"difficulty {difficulty}")

    def list_mobility_modifiers(self) -> list[Modifier]:
        modifiers = [Modifier(item.name, item.mobility, item.origin) for item in (self.armor, self.profile.shield)]
        if reliefs := self.charms.list_bonuses("ignore mobility"):
            relief = max(reliefs, key=lambda each: each.amount)
            modifiers.append(replace(relief, amount=min(relief.amount, max(0, -self.armor.mobility))))
        return modifiers

    @cached_property
    def weapon(self) -> Weapon:
        """The wielded weapon, or the fist if there is none."""
        weapons, name = self.weapons, self.roll_state.wielded_weapon
        name = self.profile.sheet.choices.get("weapon", "") if name is None else name
        return weapons[name if name in weapons and DISARMED not in self.effect_labels else FIST.name]

    def find_default_arrow(self, weapon: Weapon) -> Arrow | None:
        return next(iter(self.rulebook.arrows.values()), None) if weapon.bow else None

    def get_weapon_ability(self, weapon: Weapon) -> str:
        is_unarmed = weapon.natural and weapon.ability == "Brawl"
        return self.get_highest_trait(*UNARMED_ABILITIES) if is_unarmed else weapon.ability

    def list_weapon_modifiers(self, weapon: Weapon, label: str, bonus: int) -> list[Modifier]:
        """Return `bonus`, and -1 for each dot of Strength or Dexterity below the minimums of `weapon`."""
        shortfall = max(0, weapon.strength - self["Strength"]) + max(0, weapon.dexterity - self["Dexterity"])
        return [Modifier(label, bonus, weapon.origin), Modifier("unwieldy", -shortfall, weapon.origin)]

    @cached_property
    def initiative(self) -> ModifierTotal:
        return self.profile.base_initiative.add_modifiers(
            *self.list_weapon_modifiers(self.weapon, "speed", self.weapon.speed),
            Modifier("wounds", self.wound_penalty, "public"),
            *self.list_bonuses("initiative"),
            *self.list_effect_modifiers("initiative"),
        )

    def compute_attack_pool(self, weapon: Weapon, attribute: str = "Dexterity", ability: str = "") -> ModifierTotal:
        if total := self._find_stat_block_total("attack", weapon):
            return total.add_modifiers(*self.list_roll_modifiers("attack", "physical"))
        base = self.compute_base_pool(attribute, ability or self.get_weapon_ability(weapon))
        return base.add_modifiers(
            *self.list_weapon_modifiers(weapon, "accuracy", weapon.accuracy),
            *self.list_roll_modifiers("attack", "physical"),
        )

    def compute_defense_pool(self, defense_type: DefenseType, weapon: Weapon, impairment: str = "") -> ModifierTotal:
        """A non-empty `impairment` is the reason why Dexterity and the Ability add no dice."""
        total = self._find_stat_block_total(defense_type, weapon if defense_type == "parry" else None)
        if total and impairment in ("", BARE_HANDS):
            return total.add_modifiers(*self.list_roll_modifiers(defense_type, "physical"))
        if defense_type == "parry":
            ability, modifiers = (
                self.get_weapon_ability(weapon),
                self.list_weapon_modifiers(weapon, "defence", weapon.defence),
            )
        else:
            ability, modifiers = "Dodge", self.list_mobility_modifiers()
            if self.settings.power_combat and self["Essence"] > 1:
                modifiers.append(Modifier("Essence", self["Essence"], "public"))
        base = (
            sum_modifiers(Modifier(impairment, 0, "public"))
            if impairment
            else self.compute_base_pool("Dexterity", ability)
        )
        return base.add_modifiers(*modifiers, *self.list_roll_modifiers(defense_type, "physical"))

    def compute_damage(self, weapon: Weapon, arrow: Arrow | None = None) -> ModifierTotal:
        unarmed_modifiers = self.list_effect_modifiers("unarmed_damage") if weapon.natural else ()
        if total := self._find_stat_block_total("damage", weapon):
            return total.add_modifiers(*unarmed_modifiers)
        strength = min(self["Strength"], weapon.bow) if weapon.bow else self["Strength"]
        return sum_modifiers(
            Modifier("Strength", strength),
            *[Modifier(item.name, item.damage, item.origin) for item in (weapon, arrow) if item],
            *unarmed_modifiers,
        )

    def compute_soak(
        self,
        damage_type: DamageType,
        arrow: Arrow | None = None,
        uses: tuple[CharmUse, ...] = (),
        ignores_armor: bool = False,
    ) -> ModifierTotal:
        armor, stamina, bonuses = self.armor, self["Stamina"], []
        if uses or self.active_uses:
            if damage_type == "lethal" and self.list_charm_uses("soak lethal as bashing", uses):
                damage_type = "bashing"
            bonuses = [*self.list_bonuses("soak", uses), *self.list_bonuses(f"{damage_type} soak", uses)]
        arrow_modifiers = []
        if arrow and damage_type != "bashing" and not ignores_armor:
            change = armor.lethal * arrow.armor_percent // 100 - armor.lethal
            arrow_modifiers.append(Modifier(f"{arrow.name} on armour", change, arrow.origin))
        if damage_type == "bashing":
            natural_soak, armor_soak = Modifier("Stamina", stamina), armor.bashing
        else:
            half_stamina = stamina // 2 if self.is_exalted and damage_type == "lethal" else 0
            natural_soak, armor_soak = Modifier("half Stamina", half_stamina), armor.lethal
        if total := self._find_stat_block_total("bashing_soak" if damage_type == "bashing" else "lethal_soak"):
            # The final number includes the armor, and only armor soaks aggravated damage.
            armor_soak = min(armor_soak, total.total)
            natural_soak = Modifier("natural soak", 0 if damage_type == "aggravated" else total.total - armor_soak)
        return ModifierTotal().add_modifiers(
            natural_soak,
            Modifier(armor.name, 0 if ignores_armor else armor_soak, armor.origin),
            *arrow_modifiers,
            *bonuses,
            *self.list_effect_modifiers("soak", f"{damage_type}_soak"),
        )

    @property
    def run_distance(self) -> int:
        if (mount := self.rulebook.mounts.get(self.roll_state.mount)) and mount.run:
            return mount.run
        yards = self["Dexterity"] + _RUN_BONUS_BY_WOUND_PENALTY.get(self.wound_penalty, 0)
        return yards * self.charms.compute_factor("multiply run")


class Combatant(BaseCombatant[Rules, State, Profile]):
    def compute_fields(self) -> None:
        profile, state = self.profile, self.state
        self.settings, self.turn, self.is_exalted = self.rulebook.settings, state.turn, profile.character_type.exalted
        self.health = HealthTrack(
            _list_health_levels(self), state.bashing, state.lethal, state.aggravated, state.overflow
        )
        self.remaining_levels = self.health.remaining_levels
        self.status: CharacterStatus = "dead" if state.is_dead else "up" if self.remaining_levels else "down"
        self.personal_motes = max(0, profile.max_motes["personal"] - state.personal)
        self.peripheral_motes = max(0, profile.max_motes["peripheral"] - state.peripheral)
        self.remaining_motes = self.personal_motes + self.peripheral_motes

    def __getitem__(self, trait: str) -> int:
        return self.profile.traits.get(trait, 0)

    @cached_property
    def stats(self) -> CombatStats:
        state = self.state
        return CombatStats.from_combatant(
            self,
            RollState(
                state.marked_count,
                state.sustained_charms,
                state.wielded_weapon,
                state.mount,
                state.fatigue,
                state.fever,
            ),
        )

    def with_injuries(self, levels: int, damage_type: DamageType, conditions: frozenset[str]) -> Combatant:
        """`levels` are those that temporary health did not absorb."""
        injured = build_injured_stats(self.stats, levels, conditions)
        state = self.state.with_health(self.health.with_damage(levels, damage_type))
        return self.with_state(replace(state, mount=injured.roll_state.mount), injured.effects)

    def get_remaining_motes(self, pool: str) -> int:
        return self.personal_motes if pool == "personal" else self.peripheral_motes

    @property
    def remaining_willpower(self) -> int:
        return max(0, self["Willpower"] - self.state.spent_willpower)

    @property
    def sustained_charms(self) -> list[SustainedCharm]:
        return [sustained for sustained in self.state.sustained_charms if sustained.charm in self.effect_labels]

    def get_committed_motes(self, pool: str) -> int:
        return sum([each.get_committed_motes(pool) for each in self.sustained_charms])

    def compute_max_motes(self, pool: str) -> int:
        """Return the size of `pool` without the motes of sustained Charms."""
        return max(self.get_remaining_motes(pool), self.profile.max_motes[pool] - self.get_committed_motes(pool))

    @property
    def flurry_charm(self) -> KnownCharm | None:
        return self.profile.charms.get(self.turn.flurry.charm) if self.turn.flurry else None

    @property
    def banner_stage(self) -> BannerStage | None:
        reached = [stage for stage in self.rulebook.banner.values() if stage.motes <= self.state.banner]
        return max(reached, key=lambda stage: stage.motes, default=None)

    @property
    def mount_control_difficulty(self) -> int:
        """The difficulty of the control roll; 0 if the rider's Ride makes the roll unnecessary."""
        mount = self.rulebook.mounts.get(self.state.mount)
        return mount.control if mount and self["Ride"] < mount.control else 0


type GameState = CampaignState[Rules, State, Profile]
type GameContext = CommandContext[Rules, State, Profile]

get_combatant = Combatant.from_campaign


@lru_cache(RULE_CACHE_SIZE)
def build_injured_stats(stats: CombatStats, levels: int, conditions: frozenset[str]) -> CombatStats:
    """Return `stats` after `levels` of damage and the new `conditions`."""
    new_effects = [stats.build_condition_effect(label) for label in sorted(conditions.difference(stats.effect_labels))]
    numbers = CharacterNumbers(
        stats.rulebook, stats.profile, [*stats.effects, *new_effects], stats.is_hero, stats.is_in_fight
    )
    roll_state = replace(
        stats.roll_state,
        marked_count=stats.roll_state.marked_count + min(levels, stats.remaining_levels),
        mount="" if PRONE in conditions else stats.roll_state.mount,
    )
    return CombatStats.from_combatant(numbers, roll_state)


@lru_cache(RULE_CACHE_SIZE)
def build_resistance_roll(
    stats: CombatStats, character: Character, label: str, difficulty: int = 1
) -> RollRequest[PoolResult]:
    """Return a Stamina + Resistance roll. A concealed NPC's is secret, since needing it discloses their traits."""
    roll = stats.build_check(character, label, stats.compute_pool("Stamina", "Resistance"), difficulty)
    return replace(roll, secrecy="gm") if character.is_concealed and not character.owner_id else roll
