"""The weapons and armor that Charms conjure or alter."""

from collections.abc import Iterable

from tableside.rules.games.exalted.charms import AppliedCharms, CharmUse
from tableside.rules.games.exalted.schema import DAMAGE_TYPES, Armor, DamageType, Weapon
from tableside.rules.modifiers import Modifier
from tableside.rules.serialization import replace


def find_weapon_damage(charms: AppliedCharms) -> tuple[Modifier, DamageType] | None:
    """Return the Damage that replaces the weapon's, if a Charm states one."""
    options = [(bonus, kind) for kind in DAMAGE_TYPES.values() for bonus in charms.list_bonuses(f"weapon {kind}")]
    return max(options, key=lambda option: option[0].amount, default=None)


def build_conjured_weapon(use: CharmUse) -> Weapon:
    charm, damage = use.charm, find_weapon_damage(AppliedCharms([use]))
    return Weapon(
        name=charm.name,
        origin=charm.origin,
        ability=charm.ability or "Melee",
        damage=damage[0].amount if damage else 0,
        harm=damage[1] if damage else "lethal",
        range=use.amounts.get("weapon range", 0),
        rate=max(1, use.amounts.get("weapon rate", 1)),
    )


def build_conjured_armor(use: CharmUse) -> Armor:
    return Armor(
        name=use.charm.name,
        origin=use.charm.origin,
        bashing=use.amounts.get("armor bashing", 0),
        lethal=use.amounts.get("armor lethal", 0),
        mobility=-use.amounts.get("armor mobility penalty", 0),
    )


def alter_weapon(weapon: Weapon, charms: AppliedCharms) -> Weapon:
    """Return `weapon` with the range and Rate from `charms`. One whose Damage they replace shoots no arrow."""
    altered = replace(
        weapon,
        range=(charms.compute_maximum("weapon range") or weapon.range) * charms.compute_factor("multiply range"),
        rate=charms.compute_maximum("weapon rate") or weapon.rate,
        bow=0 if find_weapon_damage(charms) else weapon.bow,
    )
    return weapon if altered == weapon else altered


def find_conjuring_use(uses: Iterable[CharmUse]) -> CharmUse | None:
    return next((use for use in uses if "conjure weapon" in use.amounts), None)
