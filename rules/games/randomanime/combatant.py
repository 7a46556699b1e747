"""A character's current numbers: health and MP (`Combatant`), and the totals that rolls read (`CombatStats`)."""

from collections.abc import Mapping
from functools import cache
from typing import Literal

import msgspec

from tableside.rules.engine.campaign_state import CampaignState
from tableside.rules.engine.combatant import BaseCombatant, BaseCombatStats
from tableside.rules.engine.command_context import CommandContext
from tableside.rules.engine.entities import Character
from tableside.rules.games.randomanime.health import Health
from tableside.rules.games.randomanime.profile import SHIELD, UNARMED, OwnedGimmick, Profile, format_focus_key
from tableside.rules.games.randomanime.schema import Gimmick, Rules, Weapon
from tableside.rules.games.randomanime.state import State
from tableside.rules.modifiers import Modifier, ModifierTotal, sum_modifiers
from tableside.rules.serialization import replace

MAX_RF = 3
HEAVY_WEAPON_STRENGTH = 6

type DefenseKind = Literal["Dodge", "Melee"]
type GameState = CampaignState[Rules, State, Profile]
type GameContext = CommandContext[Rules, State, Profile]
MOUNTED = "Mounted"
UNAWARE = "Unaware"


class RollState(msgspec.Struct, frozen=True):
    weapon_name: str
    is_shield_stowed: bool
    unloaded_weapons: tuple[str, ...]
    wound_penalty: int
    disabled_gimmicks: tuple[str, ...]
    used_instants: tuple[str, ...]


class Combatant(BaseCombatant[Rules, State, Profile]):
    def compute_fields(self) -> None:
        state, sheet = self.state, self.profile.sheet
        self.max_hp, self.max_mp = max(1, sheet["hp"] + self.max_health_bonus), sheet["mp"]
        hp = max(0, self.max_hp - state.lost_hp)
        self.health = Health(hp, state.real_wounds, state.temporary_wounds, state.carried_damage)
        self.status = self.health.status
        self.mp = max(0, self.max_mp - state.spent_mp)
        self._stats: CombatStats | None = None  # `cached_property` would slow the reads of every other attribute

    @property
    def stats(self) -> CombatStats:
        if self._stats:
            return self._stats
        state = self.state
        roll_state = RollState(
            self.profile.main_weapon if state.wielded_weapon is None else state.wielded_weapon,
            state.is_shield_stowed,
            state.unloaded_weapons,
            self.health.wound_penalty,
            state.disabled_gimmicks,
            state.used_instants,
        )
        self._stats = CombatStats.from_combatant(self, roll_state)
        return self._stats


get_combatant = Combatant.from_campaign


def list_standing_opponents(campaign: GameState, character: Character) -> list[Character]:
    characters = campaign.list_participants() or campaign.list_characters()
    return [each for each in characters if each.side != character.side and get_combatant(campaign, each).status == "up"]


class CombatStats(BaseCombatStats[Rules, Profile, RollState]):
    def compute_fields(self) -> None:
        self.settings, self.sheet = self.rulebook.settings, self.profile.sheet
        self.compute_multiple_action_penalty = cache(self._compute_multiple_action_penalty)
        self.is_quick_npc = self.sheet.creation_method == "quick"
        self.weapon = self.profile.weapons.get(self.roll_state.weapon_name)
        self.has_heavy_weapon = self.weapon is not None and self.weapon.kind == "heavy"
        self.permanent_gimmicks: list[OwnedGimmick] = [
            owned
            for owned in self.profile.gimmicks.values()
            if owned.gimmick.action == "P" and self.is_gimmick_enabled(owned.gimmick)
        ]

    def is_unloaded(self, weapon: Weapon | None) -> bool:
        return weapon is not None and weapon.name in self.roll_state.unloaded_weapons

    def can_use_shield_with(self, weapon: Weapon | None) -> bool:
        has_free_hand = weapon is None or weapon.hands == 1
        return has_free_hand and bool(self.sheet[f"gear:{SHIELD}"]) and not self.roll_state.is_shield_stowed

    @property
    def can_parry(self) -> bool:
        has_melee_weapon = self.weapon is not None and (self.weapon.kind != "ranged" or self.is_quick_npc)
        return has_melee_weapon or self.can_use_shield_with(self.weapon)

    def build_setting_modifier(self, reason: str, amount: int, setting_key: str) -> Modifier:
        """The modifier's origin is "house", or "table" if the campaign overrides `setting_key`."""
        return Modifier(reason, amount, self.rulebook.get_setting_origin(setting_key, "house"))

    def get_trait_modifier(self, name: str) -> Modifier:
        if name in self.profile.traits:
            return Modifier(name, self.profile.traits[name])
        return self.build_setting_modifier(f"no {name}", self.settings.unskilled_level, "unskilled_level")

    def is_gimmick_enabled(self, gimmick: Gimmick) -> bool:
        class_row = self.rulebook.classes.get(gimmick.klass)
        has_focus = class_row is None or not class_row.focus or bool(self.sheet[format_focus_key(class_row.name)])
        return (has_focus or self.is_quick_npc) and gimmick.name not in self.roll_state.disabled_gimmicks

    def list_bonuses(self, *stat_keys: str, weapon: Weapon | None = None) -> list[Modifier]:
        """Return what Permanent gimmicks and effects add to any of `stat_keys` while using `weapon`."""
        modifiers: list[Modifier] = []
        for owned in self.permanent_gimmicks:
            gimmick = owned.gimmick
            pick = "" if weapon is None else weapon.name if gimmick.pick == "weapon" else weapon.group
            if not gimmick.pick or (pick and pick in owned.picks):
                modifiers += list_gimmick_modifiers(gimmick, *stat_keys, amounts=gimmick.instead.get(pick))
        return modifiers + self.list_effect_modifiers(*stat_keys)

    def meets_weapon_requirement(self, gimmick: Gimmick, weapon: Weapon | None, is_thrown: bool = False) -> bool:
        is_armed = weapon is not None and weapon is not UNARMED
        is_melee = weapon is not None and weapon.kind != "ranged" and not is_thrown and weapon.damage >= 1
        is_light = weapon is not None and is_armed and (weapon.group == "bows" or weapon.size <= 2)
        can_parry = is_melee or self.can_use_shield_with(weapon)
        return {"": True, "weapon": is_armed, "melee": is_melee, "light": is_light, "parry": can_parry}[gimmick.needs]

    def compute_resistance(self) -> ModifierTotal:
        if self.is_quick_npc:
            return sum_modifiers(Modifier("RF", self.sheet["rf"]), *self.list_bonuses("rf"))
        endurance = min(MAX_RF, self.get_trait_modifier("Endurance").amount)
        return sum_modifiers(Modifier(f"Endurance (at most {MAX_RF})", endurance, "text"), *self.list_bonuses("rf"))

    def compute_armor_grade(self) -> ModifierTotal:
        armor = self.profile.armor
        grades = [Modifier(armor.name, armor.grade, armor.origin) if armor else Modifier("no armor", 0)]
        grades += [
            Modifier(owned.gimmick.name, owned.rank, owned.gimmick.origin)
            for owned in self.permanent_gimmicks
            if owned.gimmick.least_armor
        ]
        return sum_modifiers(max(grades, key=lambda grade: grade.amount), *self.list_bonuses("armor"))

    def list_soak_modifiers(self, includes_armor: bool) -> list[Modifier]:
        """Return the damage reductions as separate modifiers, so that each keeps its origin."""
        resistance, *modifiers = self.compute_resistance().parts
        modifiers.insert(0, replace(resistance, reason="RF"))
        if includes_armor:
            grade, *bonuses = self.compute_armor_grade().parts
            modifiers += [grade if grade.reason in self.profile.gimmicks else replace(grade, reason="armor"), *bonuses]
        modifiers += self.list_effect_modifiers("ward")
        return [replace(modifier, amount=-modifier.amount) for modifier in modifiers]

    def get_base_defense(self) -> Modifier:
        return self.build_setting_modifier("base", self.settings.defense_base, "defense_base")

    def compute_defense_total(self, kind: DefenseKind) -> ModifierTotal:
        stat_key, armor = f"{kind.lower()}_dt", self.profile.armor
        bonuses = self.list_bonuses("dt", stat_key)
        if self.is_quick_npc:
            return sum_modifiers(Modifier(kind, self.sheet[stat_key]), *bonuses)
        has_shield = kind == "Melee" and self.can_use_shield_with(self.weapon)
        return sum_modifiers(
            self.get_base_defense(),
            self.get_trait_modifier(kind),
            self.build_setting_modifier("shield", self.settings.shield_dt if has_shield else 0, "shield_dt"),
            *([Modifier(armor.name, armor.dt, armor.origin)] if armor else []),
            *bonuses,
        )

    def _compute_multiple_action_penalty(self, action_count: int) -> Modifier:
        penalty = self.settings.multi_action_step * (action_count - 1)
        penalty -= sum([bonus.amount for bonus in self.list_effect_modifiers("multiple_action")])
        for instant in filter(None, map(self.rulebook.gimmicks.get, self.roll_state.used_instants)):
            penalty -= instant.modifiers.get("multiple_action", 0)
        return self.build_setting_modifier(f"{action_count} actions", -max(0, penalty), "multi_action_step")

    def compute_action_total(self, base: Modifier, *extra_modifiers: Modifier) -> ModifierTotal:
        wounds = Modifier("Wounds", self.roll_state.wound_penalty, "text")
        return sum_modifiers(base, *extra_modifiers, wounds, *self.list_bonuses("at"))

    def list_strike_bonuses(self, weapon: Weapon | None) -> list[Modifier]:
        modifiers = self.list_bonuses("strike", weapon=weapon)
        if weapon and weapon.kind == "heavy":
            strength_shortfall = max(0, HEAVY_WEAPON_STRENGTH - self.get_trait_modifier("Strength").amount)
            penalty = strength_shortfall * self.settings.heavy_penalty_per_point
            modifiers.append(self.build_setting_modifier("too heavy", -penalty, "heavy_penalty_per_point"))
        return modifiers

    def list_trip_modifiers(self, maneuver: str, weapon: Weapon | None) -> list[Modifier]:
        """Return the penalty for a shove or knockdown, then the bonuses that cancel a percentage of it."""
        penalty, bonuses = self.settings.trip_penalty, self.list_bonuses("trip_percent", weapon=weapon)
        return [
            self.build_setting_modifier(maneuver, -penalty, "trip_penalty"),
            *(replace(bonus, amount=penalty * bonus.amount // 100) for bonus in bonuses),
        ]

    def compute_weapon_damage(self, weapon: Weapon) -> ModifierTotal:
        one_handed_damage = weapon.one_handed if self.can_use_shield_with(weapon) else None
        base = Modifier(weapon.name, weapon.damage if one_handed_damage is None else one_handed_damage, weapon.origin)
        modifiers = [self.get_trait_modifier("Strength"), base] if weapon.strength else [base]
        return sum_modifiers(*modifiers, *self.list_bonuses("damage", weapon=weapon))

    def compute_movement(self) -> ModifierTotal:
        rate, yards = self.sheet["mr"], self.settings.yards_per_mr
        total = sum_modifiers(self.build_setting_modifier(f"MR {rate} × {yards} =", rate * yards, "yards_per_mr"))
        if MOUNTED not in self.effect_labels:
            return total
        extra_yards = total.total * (self.settings.mount_speed - 1)
        return total.add_modifiers(self.build_setting_modifier("mount", extra_yards, "mount_speed"))


def list_gimmick_modifiers(
    gimmick: Gimmick, *stat_keys: str, multiplier: int = 1, amounts: Mapping[str, int] | None = None
) -> list[Modifier]:
    """Return what `gimmick` adds to `stat_keys`, if anything. `amounts` replaces its own modifiers."""
    amounts = gimmick.modifiers if amounts is None else amounts
    amount = multiplier * sum([amounts.get(key, 0) for key in stat_keys])
    return [Modifier(gimmick.name, amount, gimmick.origin)] if amount else []
