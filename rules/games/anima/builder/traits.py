"""The builder's traits, in the order of character creation."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from tableside.rules.games.anima import equipment
from tableside.rules.games.anima.action_economy import MAX_ATTACKS
from tableside.rules.games.anima.builder import supernatural_traits
from tableside.rules.games.anima.builder.martial_traits import build_damage_resistance_trait, iter_art_traits
from tableside.rules.games.anima.costs import (
    AREA_BY_ABILITY,
    LIKENESSES,
    MIN_LEVELS_BEFORE_CHANGE,
    MODULE_COSTS,
    RESISTANT_LIFE,
    WEAPON_SLOTS,
    ZEON_STEP,
    format_class_key,
    format_retained_prefix,
    format_weapon_module,
    get_xp_threshold,
)
from tableside.rules.games.anima.power_rows import format_level, format_summary
from tableside.rules.games.anima.profile import (
    BASE_ATTACKS_KEY,
    MAX_COPIES,
    MAX_SCORE,
    QUICK_FINALS,
    SIZES,
    TALENT_BONUS,
    ZERO_PREFIX,
    Profile,
    format_pick_key,
    get_copy_numbers,
)
from tableside.rules.games.anima.schema import (
    CHARACTERISTICS,
    DAMAGE_TYPES,
    KI_POOLS,
    PRIMARIES,
    RESISTANCES,
    SUMMONING_ABILITIES,
    Advantage,
    Armor,
    Class,
    Rules,
    Weapon,
)
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import DerivedStat, Trait

type AdvantageTraits = list[tuple[Advantage, Trait]]

SCORE_METHODS = ("points", "rolled", "typed")
MAX_POINTS = 999
MAX_POOL_SIZE = 9999

_CLASS_CHANGE_NOTE = "Change class, before spending this level's DP. What is bought keeps its price."
_STAT_BY_PURCHASE = {
    "Life multiples": "Life Points",
    RESISTANT_LIFE: "Life Points",
    "MA multiples": "MA",
    "Recovery multiples": "Zeon recovery",
}
_METER_KEYS = {"Life Points": "lp", "Psychic Points": "pp"}
_PURCHASES = {
    "Combat": ("Attack", "Block", "Dodge", "Wear Armor", "Life multiples", *MODULE_COSTS),
    "Ki": tuple(f"{kind} {pool}" for kind in ("Ki", "Accumulation") for pool in KI_POOLS),
    **{
        area: tuple(name for name in AREA_BY_ABILITY if AREA_BY_ABILITY[name] == area)
        for area in ("Supernatural", "Psychic")
    },
}
_POOLS = ("Zeon", "MA", "Psychic Points", "Psychic potential", *(f"Ki {pool}" for pool in KI_POOLS))
_STAT_BLOCK_FINALS = (
    *("DR", "VR", "Withstand Pain", "Actions", "Fatigue", "Regeneration", "Size", "MA", "Psychic Points"),
    *_PURCHASES["Ki"],
)
_OTHER_PAPER_FINALS = (
    *("Martial Knowledge", *(f"Accumulation {pool}" for pool in KI_POOLS)),
    *("Presence", "Fatigue", "Regeneration", "Size", "Actions"),
)
_POWER_SECTIONS = {"ki ability": "Ki abilities", "race": "Race"}
_FINAL_NOTES = {
    "Initiative": "With the weapon, shield and armor on this sheet.",
    "Damage": "Of the main weapon, with Strength counted.",
    "PhR": "The Physical Resistance.",
    "Defensive Projection": "The Magic Projection of shields, if an imbalance makes it differ.",
    "Gnosis": "Above 0, a creature that can be summoned, controlled, bound and banished.",
    "Zeon recovery": "The Zeon that returns in a day.",
    "Innate magic": "The Zeon of a spell that is free.",
    "Secondaries": "For any secondary ability.",
}


def list_traits(profile: Profile, advantages: AdvantageTraits) -> list[Trait]:
    if profile.is_quick:
        return list(_iter_quick_traits(profile))
    sheet = profile.sheet
    can_purchase = sheet.creation_method == "built" or _is_in_play(profile)
    has_resistant_life = profile.has_damage_resistance or RESISTANT_LIFE in profile.class_history.purchases
    # On a locked sheet advantages cannot change, so they follow the traits that can.
    advantage_traits = _iter_advantage_traits(profile, advantages)
    return [
        *_iter_characteristic_traits(profile),
        *_iter_class_traits(profile),
        *(_iter_paper_traits(profile) if sheet.creation_method == "paper" else ()),
        *(() if sheet.is_locked else advantage_traits),
        *(
            _iter_purchase_traits(profile)
            if can_purchase
            else (_build_purchase_trait(profile, name, "Modules") for name in MODULE_COSTS)
        ),
        *_iter_level_gain_traits(profile),
        *supernatural_traits.iter_traits(profile),
        *supernatural_traits.mark_known_spells(profile, _list_power_traits(profile.rulebook)),
        *iter_art_traits(profile),
        *_iter_weapon_traits(profile),
        *_iter_armor_traits(profile),
        *(advantage_traits if sheet.is_locked else ()),
        build_damage_resistance_trait("Creature"),
        *([_build_purchase_trait(profile, RESISTANT_LIFE, "Creature")] if has_resistant_life else ()),
        *_iter_earlier_price_traits(profile),
    ]


def _is_in_play(profile: Profile) -> bool:
    return profile.sheet.is_locked or any(not name.endswith(" module") for name in profile.class_history.purchases)


def _build_choice_trait(
    key: str, label: str, section: str, options: Iterable[str], note: str = "", is_creation_only: bool = False
) -> Trait:
    return Trait(
        key, label, section, kind="choice", options=tuple(options), note=note, is_creation_only=is_creation_only
    )


def build_final_stat(profile: Profile, name: str) -> DerivedStat:
    """Return the sheet value `name` with its permanent modifiers."""
    meter_key = _METER_KEYS.get(name, "")
    return DerivedStat(name, str(profile[name]), profile.get_final_total(name), "public", meter_key=meter_key)


def _build_final_trait(profile: Profile, name: str, section: str, label: str = "") -> Trait:
    is_as_typed = profile.sheet[f"final:{name}"] == profile[name]
    note = _FINAL_NOTES.get(name, "")
    if not profile.is_quick or name not in QUICK_FINALS:
        note = f"{note} Left at 0, it is worked out.".strip()
    return Trait(
        f"final:{name}",
        label or name,
        section,
        -99,
        MAX_POOL_SIZE,
        step=5,
        result=None if is_as_typed else ("→", str(profile[name])),
        note=note,
        final_stat=build_final_stat(profile, name),
    )


def _iter_quick_traits(profile: Profile) -> Iterator[Trait]:
    rulebook, section = profile.rulebook, "Quick NPC"
    note = "Changing it moves the numbers below."
    yield Trait("level", "Level", section, 1, rulebook.settings.highest_level, note=note)
    yield from (_build_final_trait(profile, name, section) for name in QUICK_FINALS)
    yield _build_choice_trait("weapon:1", "Main weapon", section, ("", *rulebook.weapons))
    yield _build_choice_trait(equipment.OFF_HAND, "Off hand", section, ("", *rulebook.shields))
    yield _build_choice_trait("armor:1", "Armor", section, ("", *rulebook.armor))
    yield Trait("hide", "Natural AT", section, 0, 20, note="A layer against all but Energy.")
    yield from _iter_score_traits(profile, 1, MAX_SCORE)
    for name in ("Magic Projection", "Psychic Projection", "Zeon", "Psychic potential"):
        yield _build_final_trait(profile, name, "Powers")
    yield from _list_power_traits(profile.rulebook)
    yield from iter_art_traits(profile)
    yield from _iter_stat_block_traits(profile)


def _iter_stat_block_traits(profile: Profile) -> Iterator[Trait]:
    """The numbers of a printed stat block that most quick NPCs leave to be derived."""
    section = "Stat block"
    note = "Of the main weapon. Left blank, it is the weapon's own."
    yield _build_choice_trait(equipment.DAMAGE_TYPE_KEY, "Type of damage", section, ("", *DAMAGE_TYPES), note)
    note = "Attacks in a turn at no penalty, such as claws and a bite. Left at 0, there is one."
    yield Trait(BASE_ATTACKS_KEY, "Base attacks", section, 0, MAX_ATTACKS, note=note)
    note = "Of the main weapon. Each +5 lowers the target's AT by 1; the numbers above include the rest."
    yield Trait("quality:1", "Weapon quality", section, -5, 25, step=equipment.QUALITY_STEP, note=note)
    yield replace(build_damage_resistance_trait(section), is_creation_only=False)
    yield from _iter_entered_armor_traits(profile, section)
    for name in ("Defensive Projection", "Gnosis", *SUMMONING_ABILITIES):
        yield _build_final_trait(profile, name, section)
    for name in (*_STAT_BLOCK_FINALS, "Innate slots"):
        trait = _build_final_trait(profile, name, section)
        yield replace(trait, step=5 if name in ("DR", "VR", "Withstand Pain", "MA") else 1)


def _iter_entered_armor_traits(profile: Profile, section: str) -> Iterator[Trait]:
    """The AT of each type, and the Movement in that armor."""
    note = "Replaces all layers. Left at 0, it is worked out; -1 is no protection."
    for damage_type, total in profile.worn_armor.armor_types.items():
        label = f"{damage_type} AT"
        yield Trait(f"final:{label}", label, section, -1, 20, note=note, result=("→", str(total.total)))
    annotation, note = f"→{profile.movement.total:>4}", "In armor. Left at 0, it is worked out."
    yield Trait("final:Movement", "Movement", section, 0, MAX_SCORE, annotation=annotation, note=note)


def _iter_paper_traits(profile: Profile) -> Iterator[Trait]:
    # In play, the unsuffixed labels belong to the purchase traits.
    suffix = " as copied" if _is_in_play(profile) else ""
    numbers = ("Life Points", "Initiative", *PRIMARIES, *RESISTANCES, *_POOLS)
    for section, names in (("From paper", numbers), ("Paper skills", profile.rulebook.secondaries)):
        yield from (_build_final_trait(profile, name, section, name + suffix) for name in names)
    for name in (*supernatural_traits.MAGIC_FINALS, *supernatural_traits.PSYCHIC_FINALS):
        trait = _build_final_trait(profile, name, "Paper, other", name + suffix)
        yield replace(trait, step=1) if name in supernatural_traits.PSYCHIC_FINALS else trait
    for name in _OTHER_PAPER_FINALS:
        trait = _build_final_trait(profile, name, "Paper, other", name + suffix)
        yield replace(trait, step=5 if name in ("Martial Knowledge", "Presence") else 1)
    note = f"{_FINAL_NOTES['Damage']} Left at 0, it is worked out."
    yield Trait("final:Damage", "Damage", "Paper, other", 0, MAX_POOL_SIZE, step=5, note=note)
    yield from _iter_entered_armor_traits(profile, "Paper, other")
    for name in profile.sheet.get_ratings_by_prefix(ZERO_PREFIX):
        yield Trait(ZERO_PREFIX + name, f"{name} is 0", "Paper, other", note="As imported. Unticked, it is worked out.")


def _iter_score_traits(profile: Profile, minimum: int, maximum: int) -> Iterator[Trait]:
    for name, label in CHARACTERISTICS.items():
        key, score = f"score:{name}", profile.scores[name]
        modifier = f"{profile.get_characteristic_modifier(name).amount:+}"
        yield Trait(
            key,
            label,
            "Characteristics",
            minimum,
            maximum,
            is_creation_only=True,
            final_stat=DerivedStat(label, str(score)),
            result=("" if score == profile.sheet[key] else f"now {score}", modifier),
        )


def get_score_method(profile: Profile) -> str:
    return profile.sheet.choices.get("method", "points") if profile.sheet.creation_method == "built" else "typed"


def _iter_characteristic_traits(profile: Profile) -> Iterator[Trait]:
    method, section = get_score_method(profile), "Characteristics"
    yield from _iter_score_traits(profile, *((3, 10) if method == "points" else (1, MAX_SCORE)))
    note = "Bought with points (a 10 costs 11), rolled with “generate”, or typed freely."
    if profile.sheet.creation_method == "built":
        yield _build_choice_trait("method", "Method", section, SCORE_METHODS, note, is_creation_only=True)
    elif "method" in profile.sheet.choices:
        yield Trait(
            "method",
            "Method",
            section,
            kind="choice",
            options=SCORE_METHODS,
            annotation="unused",
            is_creation_only=True,
        )
    if method == "rolled" or "rolled" in profile.sheet.choices:
        note = "The eight dice, to place as you like."
        yield Trait("rolled", "Rolled scores", section, kind="text", note=note, is_creation_only=True)


def _format_class_note(character_class: Class) -> str:
    gains = ", ".join(f"{name} {amount:+}" for name, amount in character_class.bonuses.items())
    limits = "/".join(map(str, character_class.limits))
    return f"{' and '.join(character_class.archetypes)}. Limits {limits}%. A level: {gains}." if gains else ""


def _iter_class_traits(profile: Profile) -> Iterator[Trait]:
    class_history, rulebook, sheet = profile.class_history, profile.rulebook, profile.sheet
    max_level, class_periods = rulebook.settings.highest_level, class_history.class_periods
    yield _build_choice_trait(
        "class", "Class", "Class", rulebook.classes, _format_class_note(class_periods[0].character_class), True
    )
    yield Trait(
        "level",
        "Starting level" if sheet.is_locked else "Level",
        "Class",
        1,
        max_level,
        annotation="" if profile.level == sheet["level"] else f"now {profile.level}",
        note=f"In play, “award” raises it: {class_history.xp} of {get_xp_threshold(profile.level + 1)} XP.",
        is_creation_only=True,
    )
    if sheet["forgo"] or any(class_period.character_class.may_forgo for class_period in class_periods):
        note = "Trades the class's supernatural bonuses for a mundane one."
        yield Trait("forgo", "No supernatural bonuses", "Class", note=note, is_creation_only=True)
    for number, (previous_class, levels) in enumerate(class_periods, 2):
        has_changed = number <= len(class_periods)
        if has_changed or len(levels) > MIN_LEVELS_BEFORE_CHANGE:
            note = _format_class_note(class_periods[number - 1].character_class) if has_changed else _CLASS_CHANGE_NOTE
            other_classes = ("", *(name for name in rulebook.classes if name != previous_class.name))
            yield _build_choice_trait(format_class_key(number), f"Class {number}", "Class", other_classes, note)
        if has_changed:
            yield Trait(f"since:{number}", f"Class {number} from level", "Class", 1, max_level)


def list_pick_options(rulebook: Rules, row: Advantage) -> tuple[str, ...]:
    match row.pick:
        case "field":
            return tuple(dict.fromkeys(secondary.field for secondary in rulebook.secondaries.values()))
        case "secondary":
            return tuple(rulebook.secondaries)
        case "path":
            return tuple(name for name, path in rulebook.paths.items() if row.pick_count == 1 or len(path.opposes) == 1)
        case "discipline":
            return tuple(supernatural_traits.list_disciplines(rulebook))
        case "element":
            return "Heat", "Cold"
    return tuple(SIZES if row.pick == "size" else CHARACTERISTICS) if row.pick else ()


def _format_advantage_note(row: Advantage) -> str:
    amounts = "/".join(f"{amount:+}" for amount in row.amounts)
    sentences = [f"{', '.join(row.stats)} {amounts}."] if row.stats else []
    sentences += [
        f"{stat_name[:1].upper()}{stat_name[1:]} counts {value}%." for stat_name, value in row.percent.items()
    ]
    return " ".join([*sentences, row.note]).strip()


def build_advantage_traits(rulebook: Rules) -> AdvantageTraits:
    """Return each advantage with its trait. The result does not depend on a sheet."""
    return [
        (
            row,
            Trait(
                f"advantage:{name}",
                name,
                "Advantages" if row.cost[0] >= 0 else "Disadvantages",
                maximum=MAX_COPIES if row.repeats else len(row.cost),
                annotation=f"{'/'.join(map(str, row.cost))} CP",
                note=_format_advantage_note(row),
                origin=row.origin,
                is_creation_only=True,
            ),
        )
        for name, row in sorted(rulebook.advantages.items(), key=lambda entry: entry[1].cost[0] < 0)
    ]


def _iter_advantage_traits(profile: Profile, advantage_traits: AdvantageTraits) -> Iterator[Trait]:
    for row, trait in advantage_traits:
        yield trait
        for copy in get_copy_numbers(row, profile.sheet[trait.key]) if row.pick else ():
            label = f"{row.name} {copy}" if row.repeats or row.pick_count > 1 else f"{row.name}: which"
            options = list_pick_options(profile.rulebook, row)
            yield _build_choice_trait(
                format_pick_key(row.name, copy), label, trait.section, options, is_creation_only=True
            )


def _build_purchase_trait(profile: Profile, name: str, section: str) -> Trait:
    class_history, key = profile.class_history, f"ability:{name}"
    price = class_history.get_price(name, class_history.current_class)
    if name.endswith(" module"):
        maximum = 9 if name == "Weapon class module" else 1
        return Trait(key, name, section, 0, maximum, annotation=f"{price} DP", origin="public")
    stat_name = _STAT_BY_PURCHASE.get(name, name)
    total = profile.get_final_total(stat_name)
    maximum, step = (MAX_POOL_SIZE, ZEON_STEP) if name in ("Zeon", "Magic Level") else (MAX_POINTS, 1)
    price *= step if name == "Magic Level" else 1
    bonus = total.total - profile.sheet[key]
    note = f"{price} DP for {step}. {stat_name}: {total.format_breakdown()}."
    return Trait(
        key,
        name,
        section,
        0,
        maximum,
        step=step,
        annotation=f"{price} DP",
        note=note,
        origin="public",
        result=(f"{bonus:+} =" if stat_name == name else "→", str(total.total)),
        final_stat=build_final_stat(profile, stat_name),
    )


def _iter_purchase_traits(profile: Profile) -> Iterator[Trait]:
    sections = _PURCHASES | {"Secondaries": tuple(profile.rulebook.secondaries)}
    return (
        _build_purchase_trait(profile, name, section)
        for section, names in sections.items()
        for name in names
        if supernatural_traits.is_offered(profile, name)
    )


def _iter_level_gain_traits(profile: Profile) -> Iterator[Trait]:
    class_history, sheet, section = profile.class_history, profile.sheet, "Level gains"
    levels = class_history.get_editable_levels(range(1, profile.level + 1))
    secondaries, scores = ("", *profile.rulebook.secondaries), ("", *CHARACTERISTICS)
    for level in range(1, profile.rulebook.settings.highest_level + 1):
        if level in levels or f"natural:{level}" in sheet.choices:
            note = "This secondary adds its characteristic's modifier once more."
            yield _build_choice_trait(f"natural:{level}", f"Natural bonus {level}", section, secondaries, note)
        if (level in levels and level % 2 == 0) or f"raise:{level}" in sheet.choices:
            note = "Each even level adds 1 to a characteristic."
            yield _build_choice_trait(f"raise:{level}", f"Characteristic {level}", section, scores, note)
    max_talents, note = (len(class_history.talents_per_level), f"+{TALENT_BONUS}, at most once for each level.")
    for name in profile.rulebook.secondaries if max_talents else sheet.get_ratings_by_prefix("talent:"):
        yield Trait(f"talent:{name}", f"Talent: {name}", "Talents", 0, max_talents, note=note)


@lru_cache(16)
def _list_power_traits(rulebook: Rules) -> Sequence[Trait]:
    return [
        Trait(
            f"power:{name}",
            name,
            _POWER_SECTIONS.get(row.kind, "Powers"),
            annotation=f"{row.mk} MK" if row.mk else format_level(row) or row.kind,
            note=format_summary(row),
            origin=row.origin,
        )
        for name, row in sorted(rulebook.powers.items(), key=lambda entry: _POWER_SECTIONS.get(entry[1].kind, ""))
    ]


def _format_weapon_note(weapon: Weapon) -> str:
    strength_text = "/".join("-" if value is None else str(value) for value in (weapon.one_hand, weapon.two_hands))
    types = " or ".join(filter(None, [weapon.type, weapon.second_type]))
    reach = f", {weapon.range} m, reload {weapon.reload}" if weapon.range else ""
    return f"{weapon.damage} {types}, speed {weapon.speed:+}, STR {strength_text}{reach}."


def _iter_weapon_traits(profile: Profile) -> Iterator[Trait]:
    rulebook, choices, options = profile.rulebook, profile.sheet.choices, ("", *profile.rulebook.weapons)
    for slot in WEAPON_SLOTS:
        name = choices.get(f"weapon:{slot}")
        if not name and slot > 1 and f"weapon:{slot - 1}" not in choices:
            continue
        label = "Main weapon" if slot == 1 else f"Weapon {slot}"
        note = _format_weapon_note(rulebook.weapons[name]) if name in rulebook.weapons else ""
        module_note = " Known without a module." if slot == 1 else ""
        yield _build_choice_trait(f"weapon:{slot}", label, "Gear", options, f"{note}{module_note}".strip())
        if name:
            note = "Each +5: +5 Attack, Block and speed, +10 damage, -1 to the target's AT."
            yield Trait(f"quality:{slot}", f"{label} quality", "Gear", -5, 25, step=equipment.QUALITY_STEP, note=note)
        if name and slot > 1:
            note = "How like the main weapon: -20, -40 or -60 without its module."
            likenesses = (*LIKENESSES, equipment.LEARNED_CLASS)
            yield _build_choice_trait(f"likeness:{slot}", f"{label} is", "Gear", likenesses, note)
            yield _build_purchase_trait(profile, format_weapon_module(slot), "Gear")
    note = "A shield, or a second weapon. With neither, a weapon that can takes both hands."
    yield _build_choice_trait(equipment.OFF_HAND, "Off hand", "Gear", list_off_hand_options(profile), note)


def list_off_hand_options(profile: Profile) -> tuple[str, ...]:
    spare_weapons = [
        owned_weapon.name
        for owned_weapon in list(profile.owned_weapons.values())[1:]
        if owned_weapon.name != equipment.UNARMED and not equipment.requires_two_hands(owned_weapon.weapon)
    ]
    return ("", *profile.rulebook.shields, *spare_weapons)


def _format_armor_note(layer: Armor) -> str:
    return (
        f"{'Hard' if layer.hard else 'Soft'}. AT {'/'.join(map(str, layer.at))}, "
        f"Wear Armor {layer.requirement}, natural penalty {layer.penalty}."
    )


def _iter_armor_traits(profile: Profile) -> Iterator[Trait]:
    armor = profile.rulebook.armor
    for slot in equipment.ARMOR_SLOTS:
        layer = armor.get(profile.sheet.choices.get(f"armor:{slot}", ""))
        note = _format_armor_note(layer) if layer else "At most one hard layer and two soft ones."
        label = "Armor" if slot == 1 else f"Layer {slot}"
        yield _build_choice_trait(f"armor:{slot}", label, "Gear", ("", *armor), note)


def _iter_earlier_price_traits(profile: Profile) -> Iterator[Trait]:
    class_history = profile.class_history
    for number, (character_class, _) in enumerate(class_history.class_periods[:-1], 1):
        prefix, note = format_retained_prefix(number), f"Bought before leaving the {character_class.name} class."
        for name in profile.sheet.get_ratings_by_prefix(prefix):
            label, annotation = f"{name} by class {number}", f"{class_history.get_price(name, character_class)} DP each"
            stat = _build_purchase_trait(profile, name, "").final_stat
            yield Trait(
                prefix + name, label, "Old prices", 0, MAX_POOL_SIZE, annotation=annotation, note=note, final_stat=stat
            )
