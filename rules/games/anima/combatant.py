"""A character's numbers in play: the profile with the state and effects applied."""

from functools import cached_property, lru_cache
from typing import Self

import msgspec

from tableside.rules.engine.campaign_state import CampaignState
from tableside.rules.engine.combatant import RULE_CACHE_SIZE, BaseCombatant, BaseCombatStats
from tableside.rules.engine.command_context import CommandContext
from tableside.rules.engine.effects import HEALTH_STAT
from tableside.rules.engine.entities import Character
from tableside.rules.engine.game_interface import CharacterStatus
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.games.anima.dice_terms.open_rolls import (
    AbilityCheck,
    InitiativeResult,
    InitiativeRoll,
    ResistanceCheck,
)
from tableside.rules.games.anima.equipment import KICK, QUALITY_STEP, UNARMED, OwnedWeapon
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import (
    COMBAT_ABILITIES,
    GENERIC_KI,
    KI_POOL_KEYS,
    DamageType,
    Rules,
    get_combined_origin,
)
from tableside.rules.games.anima.state import COMA, DYING, UNCONSCIOUS, State, TurnState
from tableside.rules.games.anima.supernatural_sheet import IMBALANCE_KEY
from tableside.rules.modifiers import Modifier, ModifierTotal, sum_modifiers
from tableside.rules.serialization import replace

SURPRISED = "Surprised"
BLINDNESS = ("Blind", "Partly blind")
TOTAL_DEFENSE = "Total defence"
DAMAGE_RESISTANCE = "Damage Resistance"
"""The label of an effect under which its bearer takes attacks as such a creature does."""
FORGOES_COUNTER = "forgone_counterattack"
"""The key in `Effect.modifiers` of a defence that allows no counterattack."""
STRENGTH_SHORTFALL_PENALTY = -10
FATIGUE_PENALTIES = (-120, -80, -40, -20, -10)
"""Indexed by the remaining Fatigue."""
MIN_UNPENALIZED_FATIGUE = len(FATIGUE_PENALTIES)

_DOWN_CONDITIONS = frozenset({UNCONSCIOUS, DYING, COMA})
_REPEATED_DEFENSE_PENALTIES = (0, -30, -50, -70, -90)


class RollState(msgspec.Struct, frozen=True):
    """The parts of `State` that rolls read."""

    wielded_weapon: str
    fatigue_penalty: int
    pain: int
    injury: int
    declared_attack_count: int
    earlier_action_count: int
    defense_count: int
    style_choices: tuple[str, ...]


class CombatStats(BaseCombatStats[Rules, Profile, RollState]):
    def compute_fields(self) -> None:
        self.settings = self.rulebook.settings
        self.held_equipment = self.profile.get_held_equipment(self.roll_state.wielded_weapon)
        self.fumble_range = min(max(self.profile["Fumble range"], 0), 20)

    # Modifiers

    def list_modifiers(self, *stat_keys: str) -> list[Modifier]:
        """Return the permanent and effect modifiers to any of `stat_keys`."""
        modifiers = [modifier for key in stat_keys for modifier in self.profile.list_permanent_modifiers(key)]
        modifiers += [
            each for each in self.list_effect_modifiers(*stat_keys) if not self._is_negated_by_danger_sense(each.reason)
        ]
        for advantage in self.profile.advantages:
            if advantage.row.condition:
                modifiers += self.list_situation_modifiers(advantage.row.condition, *stat_keys)
        return modifiers

    def list_art_modifiers(self, key: str, owned_weapon: OwnedWeapon | None) -> list[Modifier]:
        """Return the bonuses `key` of the martial arts, if `owned_weapon` is unarmed."""
        if not (self.profile.martial_arts and owned_weapon and owned_weapon.is_unarmed):
            return []
        return self.profile.unarmed_style.list_modifiers(key, self.roll_state.style_choices)

    def get_art_bonus(self, key: str, owned_weapon: OwnedWeapon | None) -> int:
        return (
            sum([each.amount for each in self.list_art_modifiers(key, owned_weapon)])
            if self.profile.martial_arts
            else 0
        )

    def _is_negated_by_danger_sense(self, label: str) -> bool:
        return label == SURPRISED and "danger sense" in self.profile.grants

    def list_situation_modifiers(self, name: str, *stat_keys: str, is_surprised: bool = False) -> list[Modifier]:
        """Return the modifier of condition `name` for one roll, unless an effect already applies it.

        `is_surprised` means surprise by initiative, which danger sense does not negate.
        """
        row, is_negated = self.rulebook.conditions.get(name), self._is_negated_by_danger_sense(name)
        if row is None or (not is_surprised if is_negated else name in self.effect_labels):
            return []
        return [Modifier(name, sum([row.modifiers.get(key, 0) for key in stat_keys]), row.origin)]

    @cached_property
    def health_penalties(self) -> list[Modifier]:
        penalties = {
            "tired": self.profile.scale_amount("fatigue", self.roll_state.fatigue_penalty),
            "pain": self.profile.scale_amount("pain", -self.roll_state.pain),
            "injury": self.profile.scale_amount("injury", -self.roll_state.injury),
        }
        return [Modifier(reason, amount, "public") for reason, amount in penalties.items() if amount]

    @cached_property
    def all_action_modifiers(self) -> list[Modifier]:
        return self.list_modifiers("all") + self.health_penalties

    @cached_property
    def physical_action_modifiers(self) -> list[Modifier]:
        armor = self.profile.worn_armor
        armor_penalty = Modifier("heavy armor", armor.requirement_penalty, armor.origin)
        return [*self.all_action_modifiers, *self.list_modifiers("physical"), armor_penalty]

    @property
    def repeated_defense_penalty(self) -> Modifier:
        free_count = sum([each.amount for each in self.list_effect_modifiers("free_defences")])
        index = min(max(0, self.roll_state.defense_count - free_count), len(_REPEATED_DEFENSE_PENALTIES) - 1)
        return Modifier("repeated defence", _REPEATED_DEFENSE_PENALTIES[index], "public")

    def get_rating(self, name: str) -> Modifier:
        return Modifier(name, self.profile[name])

    def is_physical(self, ability: str) -> bool:
        row = self.rulebook.secondaries.get(ability)
        return row.characteristic in ("STR", "DEX", "AGI") if row else ability in COMBAT_ABILITIES

    def can_roll(self, ability: str) -> bool:
        row = self.rulebook.secondaries.get(ability)
        requires_training = row is not None and row.knowledge and not self.settings.untrained_knowledge
        return not requires_training or self.profile.is_trained(ability)

    def list_weapon_modifiers(self, owned_weapon: OwnedWeapon) -> list[Modifier]:
        """Return the modifiers of `owned_weapon` to Attack and Block."""
        weapon, is_two_handed = owned_weapon.weapon, self.held_equipment.is_two_handed_grip(owned_weapon)
        required_strength = (weapon.two_hands if is_two_handed else weapon.one_hand) or 0
        shortfall = 0 if self.profile.is_quick else max(0, required_strength - self.profile.scores["STR"])
        is_main = owned_weapon.name in (self.profile.held_equipment.main.name, KICK)
        return [
            *(() if is_main else self.profile.list_permanent_modifiers("Other weapons")),
            Modifier("quality", 0 if is_main and self.profile.is_quick else owned_weapon.quality, "public"),
            Modifier("unlearned weapon", owned_weapon.unlearned_penalty, "public"),
            Modifier("too heavy", STRENGTH_SHORTFALL_PENALTY * shortfall, weapon.origin),
        ]

    # Totals

    def compute_attack(self, owned_weapon: OwnedWeapon) -> ModifierTotal:
        modifiers = self.list_weapon_modifiers(owned_weapon) + self.list_modifiers("attack")
        modifiers += self.list_art_modifiers("attack", owned_weapon)
        return sum_modifiers(self.get_rating("Attack"), *modifiers, *self.physical_action_modifiers)

    def compute_defense(self, ability: str, uses_shield: bool = False) -> ModifierTotal:
        shield, modifiers = self.held_equipment.shield, []
        if shield and (uses_shield or ability == "Dodge"):
            modifiers = [Modifier(shield.name, shield.block if uses_shield else shield.dodge, shield.origin)]
        elif ability == "Block":
            modifiers = self.list_weapon_modifiers(self.held_equipment.main)
        modifiers += [self.repeated_defense_penalty, *self.list_modifiers(ability.lower(), "defence")]
        modifiers += self.list_art_modifiers(ability.lower(), self.held_equipment.main)
        if TOTAL_DEFENSE in self.effect_labels:
            modifiers += self.list_art_modifiers("total defence", self.held_equipment.main)
        return sum_modifiers(self.get_rating(ability), *modifiers, *self.physical_action_modifiers)

    def _list_projection_modifiers(self, name: str) -> list[Modifier]:
        imbalance = self.profile.sheet[IMBALANCE_KEY] if name == "Magic Projection" else 0
        blindness = [modifier for modifier in self.list_modifiers("attack") if modifier.reason in BLINDNESS]
        return [Modifier("imbalance", imbalance, "public"), *self.list_modifiers("projection"), *blindness]

    def compute_ability(self, name: str) -> ModifierTotal:
        """Return the current total of the primary or secondary ability `name`."""
        if name == "Attack":
            return self.compute_attack(self.held_equipment.main)
        if name in ("Block", "Dodge"):
            return self.compute_defense(name)
        if name == "Psychic potential":
            return sum_modifiers(self.get_rating(name), *self.list_modifiers("potential"))
        modifiers = self._list_projection_modifiers(name) if name.endswith("Projection") else []
        if row := self.rulebook.secondaries.get(name):
            armor = self.profile.worn_armor
            penalty = Modifier("armor", armor.natural_penalties[row.armor], get_combined_origin(armor.origin, row))
            modifiers = [penalty, *self.list_modifiers("secondary")]
        modifiers += self.physical_action_modifiers if self.is_physical(name) else self.all_action_modifiers
        return sum_modifiers(self.get_rating(name), *modifiers)

    def compute_base_initiative(self) -> ModifierTotal:
        """Return Initiative with the held equipment and worn armor, before effects and penalties."""
        speed_modifiers = self.profile.list_equipment_speed_modifiers(self.held_equipment)
        return self.profile.get_final_total("Initiative").add_modifiers(*speed_modifiers)

    @cached_property
    def initiative(self) -> ModifierTotal:
        penalty = sum([min(0, modifier.amount) for modifier in self.physical_action_modifiers])
        has_focus = "initiative" in self.roll_state.style_choices
        return sum_modifiers(
            Modifier("Initiative", self.compute_base_initiative().total),
            *self.list_modifiers("initiative"),
            *(self.list_art_modifiers("focus", self.held_equipment.main) if has_focus else ()),
            Modifier("half of penalties", -(-penalty // 2), "public"),
        )

    def compute_characteristic(self, name: str, *modifiers: Modifier) -> ModifierTotal:
        score = Modifier(name, self.profile.scores[name])
        return sum_modifiers(
            score, *self.list_modifiers("characteristic"), *self.list_effect_modifiers(name), *modifiers
        )

    def compute_resistance(self, name: str) -> ModifierTotal:
        return sum_modifiers(
            self.get_rating(name), *self.list_modifiers("resistance"), *self.list_effect_modifiers(name)
        )

    def compute_damage(self, owned_weapon: OwnedWeapon) -> ModifierTotal:
        profile, weapon = self.profile, owned_weapon.weapon
        if (
            profile.is_quick or profile.sheet["final:Damage"]
        ) and owned_weapon.weapon == profile.held_equipment.main.weapon:
            return sum_modifiers(profile.get_final_total("Damage").parts[0], *self.list_modifiers("damage"))
        strength = profile.get_characteristic_modifier("STR")
        if weapon.own_strength:
            amount = self.rulebook.get_score_row(weapon.own_strength).modifier
            strength = Modifier("its STR", amount, get_combined_origin("house", weapon))
        elif self.held_equipment.is_two_handed_grip(owned_weapon) and not weapon.range:
            strength = Modifier("STR twice", 2 * strength.amount, strength.origin)
        bases = [(Modifier(weapon.name, weapon.damage, weapon.origin), strength)]
        if profile.martial_arts and owned_weapon.is_unarmed:
            bases += profile.unarmed_style.iter_base_damages(profile.get_characteristic_modifier)
        return sum_modifiers(
            *max(bases, key=lambda base: base[0].amount + base[1].amount),
            *self.list_art_modifiers("damage", owned_weapon),
            *(() if owned_weapon.is_unarmed else profile.list_permanent_modifiers("Weapon damage")),
            Modifier("quality", 2 * owned_weapon.quality, "public"),
            *self.list_modifiers("damage"),
        )

    def compute_armor_type(
        self, damage_type: DamageType, weapon_quality: int = 0, *modifiers: Modifier
    ) -> ModifierTotal:
        total = self.profile.worn_armor.armor_types[damage_type]
        best = max([part.amount for part in total.parts], default=0)
        for layer in self.list_effect_modifiers("armor_layer"):
            # The highest layer counts whole, and each other by half.
            gain = max(layer.amount, best) + min(layer.amount, best) // 2 - best
            total, best = total.add_modifiers(replace(layer, amount=gain)), max(layer.amount, best)
        total = total.add_modifiers(
            *self.list_modifiers("armor"),
            Modifier("weapon's quality", -(weapon_quality // QUALITY_STEP), "public"),
            *modifiers,
        )
        max_value = max(self.settings.highest_at, self.profile.sheet[f"final:{damage_type} AT"])
        correction = min(max(total.total, 0), max_value) - total.total
        return total.add_modifiers(self.build_setting_modifier("limit", correction, "highest_at"))

    def build_setting_modifier(self, reason: str, amount: int, setting: str) -> Modifier:
        """Return a modifier whose origin is that of the house default `setting`."""
        return Modifier(reason, amount, self.rulebook.get_setting_origin(setting, "house"))

    def build_check(
        self,
        name: str,
        total: ModifierTotal,
        difficulty: int | None = None,
        check_type: type[AbilityCheck] = AbilityCheck,
    ) -> AbilityCheck:
        rating = self.profile[name]
        return check_type(rating, difficulty, total.total - rating, self.fumble_range, self.settings.tie_passes)


class Combatant(BaseCombatant[Rules, State, Profile]):
    def compute_fields(self) -> None:
        profile, state = self.profile, self.state
        self.turn, weapon_name = state.turn, state.wielded_weapon
        self.held_equipment = profile.get_held_equipment(weapon_name) if weapon_name else profile.held_equipment
        self.death_threshold, self.max_life_points = profile.life_point_limits
        for effect in self.effects:
            if HEALTH_STAT in effect.modifiers:
                self.max_life_points = max(1, profile.life_point_limits[1] + self.max_health_bonus)
        self.life_points = max(self.death_threshold, self.max_life_points - state.lost_life_points)
        self.status: CharacterStatus = "up"
        if state.is_dead or self.life_points == self.death_threshold:
            self.status = "dead"
        elif self.life_points < 0 or not _DOWN_CONDITIONS.isdisjoint(self.effect_labels):
            self.status = "down"

    @cached_property
    def stats(self) -> CombatStats:
        state, turn, fatigue_penalty = self.state, self.turn, 0
        # A full pool carries no penalty, however small it is.
        if (
            "fatigue" in state.spent_points
            and (fatigue := self.get_remaining_points("fatigue")) < MIN_UNPENALIZED_FATIGUE
        ):
            fatigue_penalty = FATIGUE_PENALTIES[fatigue]
        roll_state = RollState(
            state.wielded_weapon,
            fatigue_penalty,
            state.pain,
            state.injury,
            turn.declared_attack_count,
            turn.earlier_action_count,
            turn.defense_count,
            state.style_choices,
        )
        return CombatStats.from_combatant(self, roll_state)

    def get_remaining_points(self, pool: str) -> int:
        return max(0, self.profile.pools[pool].size - self.state.spent_points.get(pool, 0))

    def get_available_points(self, meter_key: str) -> int:
        """Return how much of a cost in `meter_key` can be paid, which is 0 without that meter."""
        if meter_key == GENERIC_KI or (self.profile.has_unified_ki and meter_key in KI_POOL_KEYS):
            return sum([self.get_remaining_points(key) for key in KI_POOL_KEYS if key in self.profile.pools])
        if meter_key in self.profile.pools:
            return self.get_remaining_points(meter_key)
        return self.life_points if meter_key == "lp" else 0

    def with_turn(self, turn: TurnState) -> Self:
        return self.with_state(replace(self.state, turn=turn))


type GameState = CampaignState[Rules, State, Profile]
type GameContext = CommandContext[Rules, State, Profile]

get_combatant = Combatant.from_campaign


def get_stats(campaign: GameState, character: Character) -> CombatStats:
    return get_combatant(campaign, character).stats


def build_initiative_roll(
    campaign: GameState, character: Character, *modifiers: Modifier
) -> RollRequest[InitiativeResult]:
    combatant = get_combatant(campaign, character)
    if combatant.state.is_casting and (unarmed := combatant.profile.owned_weapons.get(UNARMED)):
        gain = unarmed.speed - combatant.held_equipment.list_speed_modifiers()[0].amount
        modifiers += (Modifier("casting, as unarmed", gain, "public"),)
    return _build_initiative_roll(combatant.stats, character, modifiers)


@lru_cache(RULE_CACHE_SIZE)
def _build_initiative_roll(
    stats: CombatStats, character: Character, modifiers: tuple[Modifier, ...]
) -> RollRequest[InitiativeResult]:
    total = stats.initiative.add_modifiers(*modifiers)
    return RollRequest(character, "initiative", InitiativeRoll(total.total, stats.fumble_range), total)


def build_resistance_roll(
    campaign: GameState, character: Character, name: str, difficulty: int | None, *modifiers: Modifier
) -> tuple[RollRequest[int], ResistanceCheck]:
    total = get_stats(campaign, character).compute_resistance(name).add_modifiers(*modifiers)
    term = ResistanceCheck(total.total, difficulty)
    return RollRequest(character, name, term, total, "" if difficulty is None else str(difficulty)), term
