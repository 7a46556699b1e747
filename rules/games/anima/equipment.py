"""Held weapons and shields, and worn armor."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from tableside.rules.games.anima.costs import WEAPON_SLOTS, format_weapon_module, get_likeness
from tableside.rules.games.anima.schema import (
    DAMAGE_TYPES,
    Armor,
    DamageType,
    Rules,
    Shield,
    Weapon,
    get_combined_origin,
)
from tableside.rules.modifiers import Modifier, ModifierTotal, sum_modifiers
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet

UNARMED = "Unarmed"
KICK = "Kick"
OFF_HAND = "off hand"
DAMAGE_TYPE_KEY = "damage type"
LEARNED_CLASS = "of a learned class"
ARMOR_SLOTS = range(1, 4)
QUALITY_STEP = 5
EXTRA_LAYER_PENALTY = -20

_DEFAULT_UNARMED_WEAPON = Weapon(name=UNARMED, damage=10, speed=20, one_hand=0, type="Impact")
_NO_ARMOR = Armor(name="no armor", origin="public")


class OwnedWeapon(NamedTuple):
    name: str
    weapon: Weapon
    quality: int = 0
    unlearned_penalty: int = 0
    art_types: tuple[DamageType, ...] = ()
    """The further damage types that martial arts give, at no penalty."""

    @property
    def is_unarmed(self) -> bool:
        return self.weapon.name == UNARMED

    @property
    def speed(self) -> int:
        return self.weapon.speed + self.quality


class HeldEquipment(NamedTuple):
    main: OwnedWeapon
    second: OwnedWeapon | None = None
    shield: Shield | None = None

    def is_two_handed_grip(self, owned_weapon: OwnedWeapon) -> bool:
        is_off_hand_free = self.second is None and self.shield is None
        return is_off_hand_free and owned_weapon.weapon.two_hands is not None

    def list_speed_modifiers(self) -> list[Modifier]:
        slowest_weapon = min(self.main, self.second or self.main, key=lambda owned_weapon: owned_weapon.speed)
        shields = [Modifier(self.shield.name, self.shield.speed, self.shield.origin)] if self.shield else []
        return [Modifier(slowest_weapon.name, slowest_weapon.speed, slowest_weapon.weapon.origin), *shields]


def _compute_unlearned_penalty(sheet: Sheet, slot: int, weapon: Weapon) -> int:
    likeness = sheet.choices.get(f"likeness:{slot}", "")
    is_learned = (
        sheet.creation_method == "quick"
        or weapon.name == sheet.choices.get("weapon:1", UNARMED)
        or sheet[f"ability:{format_weapon_module(slot)}"]
        or (weapon.name == UNARMED and sheet["ability:Unarmed module"])
        or (weapon.range and sheet["ability:Projectile module"])
        or (likeness == LEARNED_CLASS and sheet["ability:Weapon class module"])
    )
    return 0 if is_learned else get_likeness(likeness).penalty


def build_owned_weapons(rulebook: Rules, sheet: Sheet) -> dict[str, OwnedWeapon]:
    """Return the weapons on `sheet` by name, the main weapon first. `UNARMED` is always included."""
    unarmed_weapon = rulebook.weapons.get(UNARMED, _DEFAULT_UNARMED_WEAPON)
    owned_weapons = {}
    for slot in WEAPON_SLOTS:
        weapon = rulebook.weapons.get(sheet.choices.get(f"weapon:{slot}", ""))
        if weapon := weapon or (unarmed_weapon if slot == 1 else None):
            entered_type = next((each for each in DAMAGE_TYPES if each == sheet.choices.get(DAMAGE_TYPE_KEY)), None)
            if entered_type and slot == 1:
                weapon = replace(weapon, type=entered_type, second_type=None)
            name = f"{weapon.name} {slot}" if weapon.name in owned_weapons else weapon.name
            quality = sheet[f"quality:{slot}"] // QUALITY_STEP * QUALITY_STEP
            owned_weapons[name] = OwnedWeapon(name, weapon, quality, _compute_unlearned_penalty(sheet, slot, weapon))
    owned_weapons.setdefault(
        UNARMED, OwnedWeapon(UNARMED, unarmed_weapon, 0, _compute_unlearned_penalty(sheet, 0, unarmed_weapon))
    )
    return owned_weapons


def requires_two_hands(weapon: Weapon) -> bool:
    return weapon.one_hand is None and weapon.two_hands is not None


def build_held_equipment(
    rulebook: Rules,
    owned_weapons: Mapping[str, OwnedWeapon],
    main_name: str,
    off_hand_name: str,
    has_kick: bool = False,
) -> HeldEquipment:
    main_weapon = owned_weapons[main_name]
    if requires_two_hands(main_weapon.weapon) or off_hand_name == main_weapon.name:
        return HeldEquipment(main_weapon)
    kick = main_weapon._replace(name=KICK) if has_kick and main_weapon.is_unarmed else None
    return HeldEquipment(main_weapon, owned_weapons.get(off_hand_name, kick), rulebook.shields.get(off_hand_name))


def list_armor_layers(rulebook: Rules, sheet: Sheet) -> list[Armor]:
    names = (sheet.choices.get(f"armor:{slot}", "") for slot in ARMOR_SLOTS)
    return [rulebook.armor[name] for name in names if name in rulebook.armor]


def _compute_layered_armor_type(layers: Sequence[Armor], index: int) -> ModifierTotal:
    """Return the highest Armor Type of `layers` for damage type `index`, plus half of each other layer's."""
    best, *others = sorted(layers, key=lambda layer: -layer.at[index]) or [_NO_ARMOR]
    halves = [Modifier(f"half of {row.name}", row.at[index] // 2, get_combined_origin("house", row)) for row in others]
    return sum_modifiers(Modifier(best.name, best.at[index], best.origin), *halves)


class WornArmor:
    """The combined protection and penalties of all layers, for a wearer whose Wear Armor is `wear_armor`."""

    def __init__(self, worn_layers: Sequence[Armor], natural_layers: Iterable[Armor], wear_armor: int) -> None:
        self.origin = get_combined_origin("public", *worn_layers)
        wear_armor_margin = wear_armor - sum([layer.requirement for layer in worn_layers]) if worn_layers else 0
        self.requirement_penalty, surplus = min(0, wear_armor_margin), max(0, wear_armor_margin)
        base_penalty = sum([layer.penalty for layer in worn_layers])
        penalty_reduction = min(-base_penalty, surplus)
        layer_penalty = EXTRA_LAYER_PENALTY * max(0, len(worn_layers) - 1)
        self.penalty = sum_modifiers(
            Modifier("armor", base_penalty, self.origin),
            Modifier("spare Wear Armor", penalty_reduction, self.origin),
            Modifier("extra layers", layer_penalty, "public"),
        )
        self.natural_penalties = {
            "none": 0,
            "reducible": self.penalty.total,
            "half": min(base_penalty + penalty_reduction, -(-base_penalty // 2)) + layer_penalty,
            "whole": base_penalty + layer_penalty,
        }
        self.movement_penalty = min(0, sum([layer.movement for layer in worn_layers]) + surplus // 50)
        self.has_hard_layer = any(layer.hard for layer in worn_layers)
        layers = [*worn_layers, *natural_layers]
        self.armor_types = {
            damage_type: _compute_layered_armor_type(layers, index) for index, damage_type in enumerate(DAMAGE_TYPES)
        }
