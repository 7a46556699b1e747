"""The traits, gear and gimmicks that play reads from a sheet."""

from collections.abc import Sequence
from functools import lru_cache

import msgspec

from tableside.rules.games.randomanime.schema import Armor, Gimmick, Rules, Weapon
from tableside.rules.sheet.model import Sheet

SHIELD = "Shield"
UNARMED = Weapon(name="Unarmed", skill="Brawling", size=0, damage=0)
_MAX_PICKS = 99


class OwnedGimmick(msgspec.Struct, frozen=True):
    gimmick: Gimmick
    rank: int
    picks: tuple[str, ...]
    """The weapon or weapon group that each copy was bought for."""


class Profile(msgspec.Struct, frozen=True, eq=False):
    sheet: Sheet
    traits: frozendict[str, int]
    weapons: frozendict[str, Weapon]
    main_weapon: str
    armor: Armor | None
    gimmicks: frozendict[str, OwnedGimmick]
    deals_energy_damage: bool = False
    """Whether a quick NPC's weapon ignores armor."""

    def list_gimmicks(self, *action_types: str) -> Sequence[Gimmick]:
        return _select_gimmicks(self, action_types)


@lru_cache(1024)
def _select_gimmicks(profile: Profile, action_types: tuple[str, ...]) -> Sequence[Gimmick]:
    return tuple(owned.gimmick for owned in profile.gimmicks.values() if owned.gimmick.action in action_types)


def format_pick_key(gimmick_name: str, copy_number: int) -> str:
    return f"pick:{gimmick_name} {copy_number}"


def format_focus_key(class_name: str) -> str:
    return f"gear:{class_name} focus"


def _build_quick_profile(rulebook: Rules, sheet: Sheet, gimmicks: frozendict[str, OwnedGimmick]) -> Profile:
    weapon = Weapon(
        name="Weapon",
        skill="Attack",
        size=3,
        damage=sheet["damage"],
        strength=False,
        kind="ranged" if sheet["unparryable"] else "melee",
    )
    traits = {name: sheet[f"skill:{name}"] or sheet["other"] for name in rulebook.skills}
    traits |= {name: sheet[f"attribute:{name}"] or sheet["other"] for name in rulebook.attributes}
    traits |= {"Reflexes": sheet["reflexes"], "Attack": sheet["attack"]}
    armor, deals_energy = Armor(name="armor", grade=sheet["armor"]), bool(sheet["energy"])
    weapons = frozendict({weapon.name: weapon})
    return Profile(sheet, frozendict(traits), weapons, weapon.name, armor, gimmicks, deals_energy)


def build_profile(rulebook: Rules, sheet: Sheet) -> Profile:
    gimmicks = {}
    for gimmick in sheet.list_owned_rows("gimmick:", rulebook.gimmicks):
        name, rank = gimmick.name, sheet[f"gimmick:{gimmick.name}"]
        picks = (sheet.choices.get(format_pick_key(name, index + 1), "") for index in range(min(rank, _MAX_PICKS)))
        gimmicks[name] = OwnedGimmick(gimmick, rank, tuple(picks))
    if sheet.creation_method == "quick":
        return _build_quick_profile(rulebook, sheet, frozendict(gimmicks))
    return Profile(
        sheet,
        frozendict(sheet.get_ratings_by_prefix("skill:") | sheet.get_ratings_by_prefix("attribute:")),
        frozendict({name: weapon for name, weapon in rulebook.weapons.items() if sheet[f"gear:{name}"]}),
        sheet.choices.get("weapon", ""),
        rulebook.armor.get(sheet.choices.get("armor", "")),
        frozendict(gimmicks),
    )
