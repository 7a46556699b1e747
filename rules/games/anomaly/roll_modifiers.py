"""The bonus and the good and bad dice of each roll, with the reason for each modifier."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import OpposedRequest, RollRequest
from tableside.rules.games.anomaly import equipment
from tableside.rules.games.anomaly.combatant import Combatant, CombatStats, Cover
from tableside.rules.games.anomaly.dice_terms import EXTRA_DICE, Check, OpposedCheck
from tableside.rules.games.anomaly.profile import build_specialization_key, get_abbreviation
from tableside.rules.games.anomaly.schema import COMBAT_ROLLS, Feat, Item, Rules, Skill, Weapon
from tableside.rules.modifiers import EffectModifier, Modifier, ModifierTotal, sum_modifiers
from tableside.rules.sheet.model import DerivedStat

MAX_PROFICIENCY_DICE = 2
"""The limit applies separately to background dice and to specialization dice."""

_SIZE_SIGNS = {"Intimidation": 1, "Stealth": -1, "Charm": -1}
_COMBAT_ROLL_KINDS = frozenset(["attack", "defence", "damage", "toughness", "initiative", "move"])


class RollExtras(msgspec.Struct, frozen=True):
    """The modifiers, dice, penalties and activated feats that apply to a single roll."""

    modifiers: tuple[Modifier, ...] = ()
    dice: tuple[Modifier, ...] = ()
    penalties: tuple[str, ...] = ()
    feats: tuple[Feat, ...] = ()


NO_EXTRAS = RollExtras()


class ModifiedRoll(msgspec.Struct, frozen=True):
    label: str
    bonus: ModifierTotal
    extra_dice: ModifierTotal = ModifierTotal()
    """Good dice are positive and bad dice negative."""

    def build_request(self, character: Character, difficulty: int | None = None) -> RollRequest[int]:
        net_dice = self.extra_dice.total
        good_dice, bad_dice = (min(max(0, dice_count), EXTRA_DICE.maximum) for dice_count in (net_dice, -net_dice))
        term = Check(self.bonus.total, difficulty, good_dice, bad_dice)
        return RollRequest(character, self.label, term, self.bonus, "" if difficulty is None else str(difficulty))

    @property
    def summary(self) -> str:
        """The bonus and the net dice: "+3 ▲2" has two good dice, and "+3 ▼1" one bad die."""
        net_dice = self.extra_dice.total
        return f"{self.bonus.total:+}" + (f" {'▲' if net_dice > 0 else '▼'}{abs(net_dice)}" if net_dice else "")


def build_opposed_request(first: RollRequest[int], second: RollRequest[int]) -> OpposedRequest[int]:
    return OpposedRequest(OpposedCheck(first.term, second.term), first, second)


@lru_cache(RULE_CACHE_SIZE)
def _get_stat_keys(roll_kinds: tuple[str, ...]) -> tuple[frozenset[str], frozenset[str]]:
    """Return the modifier keys that add to the bonus, and those that add dice, for `roll_kinds`."""
    bonus_keys = frozenset(["_".join(name.casefold().split()) for name in roll_kinds if name])
    return bonus_keys, frozenset([f"{stat}_dice" for stat in bonus_keys])


def _sum_amounts(modifiers: Mapping[str, int], stat_keys: frozenset[str]) -> int:
    return sum(amount for key, amount in modifiers.items() if key in stat_keys)


def is_feat_applicable(feat: Feat, roll_kinds: tuple[str, ...]) -> bool:
    return not feat.during or not _get_stat_keys(feat.during)[0].isdisjoint(_get_stat_keys(roll_kinds)[0])


def _add_fight_kind(stats: CombatStats, roll_kinds: tuple[str, ...]) -> tuple[str, ...]:
    """A combat roll counts as "in fight" at any time, so the card is the same before a fight."""
    return (
        (*roll_kinds, "in fight") if stats.is_in_fight or not _COMBAT_ROLL_KINDS.isdisjoint(roll_kinds) else roll_kinds
    )


def _list_active_feats(stats: CombatStats, roll_kinds: tuple[str, ...], extras: RollExtras) -> list[tuple[Feat, int]]:
    return [
        (feat, copy_count)
        for feat, copy_count in stats.profile.feats
        if (feat.is_passive or feat in extras.feats) and is_feat_applicable(feat, roll_kinds)
    ]


def _build_modified_roll(
    stats: CombatStats,
    label: str,
    parts: Sequence[Modifier],
    roll_kinds: tuple[str, ...],
    extras: RollExtras = NO_EXTRAS,
    proficiency_dice: Sequence[Modifier] = (),
    penalties: Iterable[str] = (),
) -> ModifiedRoll:
    """Return `parts` plus the modifiers of the feats, effects and penalties that apply to `roll_kinds`."""
    roll_kinds = _add_fight_kind(stats, roll_kinds)
    bonus_keys, dice_keys = _get_stat_keys(roll_kinds)
    bonus_modifiers, dice_modifiers = [*parts[1:], *extras.modifiers], [*proficiency_dice, *extras.dice]
    negated_penalties: set[str] = set()
    for feat, copy_count in _list_active_feats(stats, roll_kinds, extras):
        negated_penalties.update(feat.negates)
        if feat.modifiers:
            # Each copy of an expendable feat is another use, not a bigger bonus.
            multiplier = 1 if feat.is_expendable else copy_count
            bonus_modifiers.append(
                Modifier(feat.name, multiplier * _sum_amounts(feat.modifiers, bonus_keys), feat.origin)
            )
            dice_modifiers.append(
                Modifier(feat.name, multiplier * _sum_amounts(feat.modifiers, dice_keys), feat.origin)
            )
    effects = {
        name: stats.build_condition_effect(name)
        for name in (*penalties, *extras.penalties, *stats.roll_state.empty_pool_conditions)
    }
    for name, effect in (effects | {effect.label: effect for effect in stats.effects}).items():
        bonus, dice_count = _sum_amounts(effect.modifiers, bonus_keys), _sum_amounts(effect.modifiers, dice_keys)
        origin = effect.origin
        if dice_count < 0 and name in stats.rulebook.conditions:
            dice_count *= stats.settings.penalty_dice
            origin = stats.rulebook.get_setting_origin("penalty_dice", origin or "house")
        if name in negated_penalties:
            bonus, dice_count = max(0, bonus), max(0, dice_count)
        bonus_modifiers.append(EffectModifier(name, bonus, effect.origin, effect.id))
        dice_modifiers.append(EffectModifier(name, dice_count, origin, effect.id))
    return ModifiedRoll(
        label, sum_modifiers(parts[0], *bonus_modifiers), ModifierTotal().add_modifiers(*dice_modifiers)
    )


def _get_rank_modifier(stats: CombatStats, name: str) -> Modifier:
    return Modifier(get_abbreviation(stats.rulebook, name), stats.profile.ranks.get(name, 0))


def _get_size_modifier(stats: CombatStats, sign: int = 1) -> Modifier:
    return Modifier("size", sign * stats.profile.size.modifier, stats.profile.size.origin)


def _get_silhouette_modifier(stats: CombatStats) -> Modifier:
    total = stats.profile.silhouette
    is_overridden = any(part.origin == "table" for part in total.parts)
    return Modifier("Profile", -total.total, "table" if is_overridden else "house")


def _get_encumbrance_modifier(stats: CombatStats) -> Modifier:
    armor = stats.profile.armor
    return Modifier(armor.name, armor.dodge, armor.origin) if armor else Modifier("armor", 0)


def _get_upgrade_modifier(stats: CombatStats, item: Item | None, upgrade: str) -> Modifier:
    count = stats.profile.sheet[equipment.build_upgrade_key(item.name, upgrade)] if item else 0
    return Modifier("upgrade", count, "house")


class SkillMatch(NamedTuple):
    kind: str
    """Either "skill" or "knowledge"."""
    skill: Skill
    specialization: str


def find_skill(rulebook: Rules, name: str) -> SkillMatch | None:
    """Return the skill or knowledge called `name`, else the one that has the specialization `name`."""
    rows = [(kind, row) for kind, table in rulebook.skill_tables.items() for row in table.values()]
    skill_matches = (SkillMatch(kind, row, "") for kind, row in rows if row.name == name)
    specialization_matches = (SkillMatch(kind, row, name) for kind, row in rows if name in row.specializations)
    return next(skill_matches, None) or next(specialization_matches, None)


def _build_skill_roll(
    stats: CombatStats,
    label: str,
    attribute: str,
    skill: str,
    specialization: str,
    parts: Sequence[Modifier],
    roll_kinds: tuple[str, ...],
    extras: RollExtras,
    item: Item | None = None,
) -> ModifiedRoll:
    sheet, roll_kinds = stats.profile.sheet, _add_fight_kind(stats, ("roll", *roll_kinds))
    penalties: list[str] = [tag for tag in item.tags if tag in ("Unwieldy", "Improvised")] if item else []
    specialization_dice = min(MAX_PROFICIENCY_DICE, sheet[build_specialization_key(skill, specialization)])
    loses_background_dice = not specialization_dice and (
        "Complex" in extras.penalties or "Complex" in stats.effect_labels
    )
    if item and "Complex" in item.tags and not _has_specialization(stats, item.specialization or specialization):
        loses_background_dice = True
        penalties.append("Complex")
    if loses_background_dice:
        # The loss of background dice is part of the Complex penalty, so a negation restores them.
        loses_background_dice = all(
            "Complex" not in feat.negates for feat, _ in _list_active_feats(stats, roll_kinds, extras)
        )
    background_dice = (
        sheet["good"] if stats.profile.is_quick_npc else min(MAX_PROFICIENCY_DICE, sheet[f"background:{skill}"])
    )
    if loses_background_dice or not stats.has_backgrounds:
        background_dice = 0
    dice = (
        Modifier("background", background_dice, None if stats.profile.is_quick_npc else "text"),
        Modifier(specialization, specialization_dice, "text"),
    )
    if stats.profile.is_quick_npc:
        own_bonus = sheet[label.lower()] if label in COMBAT_ROLLS else 0
        bonus = Modifier(label, own_bonus) if own_bonus else Modifier("skill", sheet["skill"])
        return _build_modified_roll(stats, label, [bonus, *parts], roll_kinds, extras, dice)
    rank = _get_rank_modifier(stats, skill)
    if (
        "in fight" in roll_kinds
        and skill not in stats.rulebook.knowledges
        and not (rank.amount or background_dice or specialization_dice or loses_background_dice)
    ):
        penalties.append("Improficient")
    return _build_modified_roll(
        stats, label, [_get_rank_modifier(stats, attribute), rank, *parts], roll_kinds, extras, dice, penalties
    )


def _has_specialization(stats: CombatStats, specialization: str) -> bool:
    specialization_ratings = stats.profile.sheet.get_ratings_by_prefix("specialization:")
    return any(key.endswith(f"/{specialization}") for key in specialization_ratings)


def build_attack_roll(stats: CombatStats, weapon: Weapon, extras: RollExtras = NO_EXTRAS) -> ModifiedRoll:
    label, skill = ("Shoot", "Ranged Weaponry") if weapon.range else ("Fight", "Melee")
    parts = [] if weapon.range else [_get_size_modifier(stats)]
    roll_kinds = ("attack", label)
    return _build_skill_roll(stats, label, "Dexterity", skill, weapon.specialization, parts, roll_kinds, extras, weapon)


def build_parry_roll(stats: CombatStats, weapon: Weapon, extras: RollExtras = NO_EXTRAS) -> ModifiedRoll:
    parts = [_get_size_modifier(stats), _get_upgrade_modifier(stats, weapon, "Parry")]
    roll_kinds = ("defence", "Parry")
    return _build_skill_roll(stats, "Parry", "Instinct", "Defense", "Parry", parts, roll_kinds, extras, weapon)


def get_cover_dice(cover: Cover) -> Modifier:
    return Modifier("half cover", int(cover != "none"), "house")


def build_dodge_roll(stats: CombatStats, is_ranged: bool, extras: RollExtras = NO_EXTRAS) -> ModifiedRoll:
    size_modifier = _get_silhouette_modifier(stats) if is_ranged else _get_size_modifier(stats, -1)
    parts, roll_kinds = [size_modifier, _get_encumbrance_modifier(stats)], ("defence", "Dodge")
    return _build_skill_roll(stats, "Dodge", "Quickness", "Defense", "Dodge", parts, roll_kinds, extras)


def build_damage_roll(
    stats: CombatStats, weapon: Weapon, extras: RollExtras = NO_EXTRAS, is_power_attack: bool = False
) -> ModifiedRoll:
    parts = [
        *([_get_rank_modifier(stats, "Strength")] if weapon.strength else []),
        Modifier(weapon.name, weapon.damage, weapon.origin),
        _get_size_modifier(stats),
        _get_upgrade_modifier(stats, weapon, "Damage"),
        _get_upgrade_modifier(stats, weapon if is_power_attack else None, "power"),
    ]
    return _build_modified_roll(stats, "Damage", parts, ("damage",), extras)


def build_toughness_roll(
    stats: CombatStats, extras: RollExtras = NO_EXTRAS, ignores_armor: bool = False
) -> ModifiedRoll:
    sheet = stats.profile.sheet
    quick_npc_modifier = Modifier("Toughness", sheet["toughness"] - (sheet["armor"] if ignores_armor else 0))
    parts = [
        quick_npc_modifier if stats.profile.is_quick_npc else _get_rank_modifier(stats, "Constitution"),
        _get_size_modifier(stats),
    ]
    if (armor := stats.profile.armor) and not ignores_armor:
        parts += [Modifier(armor.name, armor.toughness, armor.origin), _get_upgrade_modifier(stats, armor, "Toughness")]
    return _build_modified_roll(stats, "Toughness", parts, ("toughness",), extras)


@lru_cache(RULE_CACHE_SIZE)
def build_initiative_roll(stats: CombatStats) -> ModifiedRoll:
    parts = [_get_rank_modifier(stats, "Quickness"), _get_rank_modifier(stats, "Instinct")]
    if stats.profile.is_quick_npc:
        parts = [Modifier("initiative", stats.profile.sheet["initiative"])]
    return _build_modified_roll(stats, "initiative", parts, ("initiative",))


def build_panic_roll(stats: CombatStats) -> ModifiedRoll:
    return _build_modified_roll(stats, "panic", [_get_rank_modifier(stats, "Willpower")], ("panic",))


def list_check_kinds(rulebook: Rules, trait: str) -> tuple[str, ...]:
    """Return the roll kinds by which effects and feats select a check of `trait`."""
    if skill_match := find_skill(rulebook, trait):
        kind, row, specialization = skill_match
        return ("check", kind, row.name, row.category, specialization)
    return ("check", trait)


def build_check_roll(
    stats: CombatStats, trait: str, extras: RollExtras = NO_EXTRAS, attribute: str = "", item: Item | None = None
) -> ModifiedRoll:
    """Return the roll for `trait`. A combat roll has the same modifiers as in an attack."""
    if trait in COMBAT_ROLLS:
        return _build_combat_roll(stats, trait, extras)
    roll_kinds = list_check_kinds(stats.rulebook, trait)
    if (skill_match := find_skill(stats.rulebook, trait)) is None:
        return _build_modified_roll(stats, trait, [_get_rank_modifier(stats, trait)], ("roll", *roll_kinds), extras)
    _, row, specialization = skill_match
    parts = [
        _get_size_modifier(stats, _SIZE_SIGNS.get(specialization, 0)),
        *([_get_encumbrance_modifier(stats)] if specialization == "Stealth" else []),
    ]
    return _build_skill_roll(
        stats, trait, attribute or row.attribute, row.name, specialization, parts, roll_kinds, extras, item
    )


def _build_combat_roll(stats: CombatStats, name: str, extras: RollExtras) -> ModifiedRoll:
    weapons = [stats.weapon, *stats.profile.weapons.values(), stats.fists, Weapon(name="", range=1)]
    weapon = next((candidate for candidate in weapons if bool(candidate.range) == (name == "Shoot")), stats.fists)
    match name:
        case "Fight" | "Shoot":
            return build_attack_roll(stats, weapon, extras)
        case "Parry":
            return build_parry_roll(stats, stats.parry_weapon, extras)
        case "Dodge":
            return build_dodge_roll(stats, False, extras)
        case "Damage":
            return build_damage_roll(stats, stats.weapon, extras)
    return build_toughness_roll(stats, extras)


def compute_move_distance(stats: CombatStats) -> ModifierTotal:
    base = Modifier("base", stats.settings.move_metres, stats.rulebook.get_setting_origin("move_metres", "house"))
    own_distance = stats.profile.sheet["move"] if stats.profile.is_quick_npc else 0
    parts = [Modifier("Move", own_distance)] if own_distance else [base, _get_rank_modifier(stats, "Quickness")]
    distance = _build_modified_roll(stats, "Move", parts, ("move",)).bonus
    if stats.profile.carried_grams > 1000 * stats.profile.carry_capacity.total:
        return distance.add_modifiers(Modifier("overloaded", distance.total // 2 - distance.total, "house"))
    return distance


def list_roll_stats(combatant: Combatant) -> list[DerivedStat]:
    """Return the weapon, the combat rolls and the Move distance, for the card and the sheet."""
    stats, weapon = combatant.stats, combatant.stats.weapon
    attack, melee_dodge = build_attack_roll(stats, weapon), build_dodge_roll(stats, False)
    ranged_dodge = build_dodge_roll(stats, True, RollExtras(dice=(get_cover_dice(combatant.cover),)))
    defenses = [
        *([] if weapon.range else [("Parry", build_parry_roll(stats, weapon))]),
        ("Dodge", melee_dodge),
        *([] if ranged_dodge.summary == melee_dodge.summary else [("vs shots", ranged_dodge)]),
    ]
    rolls = [
        (attack.label, attack),
        ("Damage", build_damage_roll(stats, weapon)),
        *([] if combatant.is_helpless else defenses),
        ("Toughness", build_toughness_roll(stats)),
    ]
    values = [DerivedStat(label, roll.summary, roll.bonus, "house") for label, roll in rolls]
    if combatant.is_helpless:
        values.insert(2, DerivedStat("Defence", "none", origin="house"))
    distance = compute_move_distance(stats)
    return [DerivedStat("In hand", weapon.name), *values, DerivedStat("Move", f"{distance.total} m", distance, "house")]
