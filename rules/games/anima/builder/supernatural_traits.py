"""The builder's traits, budgets and rules for magic and psychic powers."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from tableside.rules.games.anima import supernatural_sheet as keys
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import MagicPath, Rules
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Budget, Problem, Sheet, Trait
from tableside.rules.text import format_count, format_list

MAGIC_SECTION, PSYCHIC_SECTION = "Magic paths", "Psychic training"
MAGIC_FINALS = ("Magic Level", "Defensive Projection", "Zeon recovery", "Innate magic", "Gnosis")
PSYCHIC_FINALS = ("Free PP", "Innate slots")
OPTIONAL_PURCHASES = {"Magic Level": "buys_magic_level", "Recovery multiples": "buys_zeon_recovery"}
"""The setting that allows each purchase."""

_MAGIC_LEVEL_DP_DIVISOR = 10
_MAX_SLOTS = 20
_MAX_LATER_PP = 999


def is_offered(profile: Profile, name: str) -> bool:
    """Return whether the builder lists the purchase `name`."""
    setting = OPTIONAL_PURCHASES.get(name)
    return not setting or getattr(profile.rulebook.settings, setting) or name in profile.class_history.purchases


def _build_path_trait(profile: Profile, path: MagicPath) -> Trait:
    sheet, key = profile.sheet, keys.PATH_PREFIX + path.name
    slot_count = len(keys.list_slot_levels(path, sheet[key]))
    gains = f"{format_count(sheet[key] // 2 - slot_count, 'spell')}, {format_count(slot_count, 'slot')}"
    price = keys.get_level_price(profile.rulebook, sheet, path.name)
    note = (
        f"{price} Magic Level a level. Each even level gives the path's spell, or a free-access slot: {gains}. "
        f"Opposed to {format_list(path.opposes, 'and', 3) or 'none'}."
    )
    annotation = " ".join(filter(None, ["×2" if price > 1 else "", gains if sheet[key] else ""]))
    return Trait(
        key,
        path.name,
        MAGIC_SECTION,
        0,
        keys.MAX_PATH_LEVEL,
        step=2,
        annotation=annotation,
        note=note,
        origin=path.origin,
    )


def _iter_magic_traits(profile: Profile) -> Iterator[Trait]:
    sheet, rulebook = profile.sheet, profile.rulebook
    has_magic = "magic" in profile.grants
    for name, path in rulebook.paths.items():
        if has_magic or sheet[keys.PATH_PREFIX + name]:
            yield _build_path_trait(profile, path)
        is_opposed = sheet[keys.PATH_PREFIX + name] and keys.list_opposed_paths(rulebook, sheet, name)
        if is_opposed or sheet[keys.LATER_PATH_PREFIX + name]:
            note = "Of two opposed paths, the one begun later costs double. With no mark, that is the lower."
            yield Trait(keys.LATER_PATH_PREFIX + name, f"{name} begun later", MAGIC_SECTION, note=note)
    if has_magic or sheet[keys.IMBALANCE_KEY]:
        note = f"Moves Magic Projection from shields to attacks, or back: up to {keys.IMBALANCE_PER_LEVEL} a level."
        limit = keys.MAX_IMBALANCE
        yield Trait(keys.IMBALANCE_KEY, "Imbalance", MAGIC_SECTION, -limit, limit, step=10, note=note, origin="public")


@lru_cache(16)
def list_disciplines(rulebook: Rules) -> Sequence[str]:
    return sorted({row.discipline for row in rulebook.powers.values() if row.kind == "psychic" and row.discipline})


def _iter_psychic_traits(profile: Profile) -> Iterator[Trait]:
    sheet, section = profile.sheet, PSYCHIC_SECTION
    is_psychic = bool(profile.grants & {"one discipline", "any discipline"} or profile.psychic_powers)
    # They add to a number copied from paper, which already includes the earlier ones.
    can_train = is_psychic and (sheet.creation_method == "built" or sheet.is_locked)
    if can_train or sheet[keys.POTENTIAL_KEY]:
        note = f"+{keys.PSYCHIC_STEP} potential each. The first costs 1 PP, the second 2 more, and so on."
        result = "→", str(profile["Psychic potential"])
        yield Trait(
            keys.POTENTIAL_KEY, "Potential steps", section, 0, keys.MAX_POTENTIAL_STEPS, result=result, note=note
        )
    if can_train or sheet[keys.INNATE_SLOTS_KEY]:
        note = "Each keeps one maintainable power, at no cost."
        label = "Innate slots" if sheet.creation_method == "built" else "Innate slots bought"
        yield Trait(keys.INNATE_SLOTS_KEY, label, section, 0, _MAX_SLOTS, annotation="2 PP", note=note)
    if sheet[keys.LATER_PP_KEY]:
        note = "The PP put into disciplines and powers since the sheet was copied. They come off the free PP."
        yield Trait(keys.LATER_PP_KEY, "PP invested since", section, -_MAX_LATER_PP, _MAX_LATER_PP, note=note)
    power_disciplines = {row.discipline for row in profile.psychic_powers}
    unused_names = [name for name in list_disciplines(profile.rulebook) if is_psychic and name not in power_disciplines]
    for name in dict.fromkeys([*unused_names, *sheet.get_ratings_by_prefix(keys.DISCIPLINE_PREFIX)]):
        note = "Opens it without a power, so that a free PP can lend one. Learning a power opens it as well."
        yield Trait(keys.DISCIPLINE_PREFIX + name, f"Discipline: {name}", section, annotation="1 PP", note=note)
    max_count = profile.rulebook.settings.highest_psychic_bonus // keys.PSYCHIC_STEP
    names = [row.name for row in profile.psychic_powers]
    for name in dict.fromkeys([*names, *sheet.get_ratings_by_prefix(keys.BOOST_PREFIX)]):
        note = f"Each permanent PP adds {keys.PSYCHIC_STEP} to the potential of {name}."
        yield Trait(keys.BOOST_PREFIX + name, f"Bonus: {name}", section, 0, max_count, annotation="1 PP", note=note)


def iter_traits(profile: Profile) -> Iterator[Trait]:
    yield from _iter_magic_traits(profile)
    yield from _iter_psychic_traits(profile)


def record_later_pp(rulebook: Rules, before: Sheet, after: Sheet) -> Sheet:
    """The free PP copied from paper exclude the earlier powers, so only those learned in play come off them."""
    if not (after.is_locked and after["final:Free PP"]):
        return after

    def count_pp(sheet: Sheet) -> int:
        """Potential steps and innate slots are omitted: the paper profile never has them."""
        untrained = sheet.with_rating(keys.POTENTIAL_KEY, 0).with_rating(keys.INNATE_SLOTS_KEY, 0)
        return Profile(rulebook, untrained).invested_psychic_points

    return after.with_rating(keys.LATER_PP_KEY, after[keys.LATER_PP_KEY] + count_pp(after) - count_pp(before))


def mark_known_spells(profile: Profile, traits: Sequence[Trait]) -> Sequence[Trait]:
    """Annotate the spells among the power `traits` that a path gives."""
    known_keys = {f"power:{row.name}" for row in profile.spells if keys.is_path_spell(profile.sheet, row)}
    if not known_keys:
        return traits
    return [
        replace(trait, annotation="known by path", is_granted=True) if trait.key in known_keys else trait
        for trait in traits
    ]


def iter_budgets(profile: Profile, total_dp: int) -> Iterator[Budget]:
    sheet, rulebook = profile.sheet, profile.rulebook
    spent = keys.compute_spent_magic_level(rulebook, sheet, profile.spells, profile.free_path_levels)
    if spent or "magic" in profile.grants:
        yield Budget("Magic Level", spent, profile["Magic Level"], True)
    if slots := keys.list_slots(rulebook, sheet):
        yield Budget("Free access", len(keys.fill_slots(slots, profile.spells)), len(slots), True)
    if bought := sheet["ability:Magic Level"]:
        yield Budget("Magic Level DP", bought, total_dp // _MAGIC_LEVEL_DP_DIVISOR, True)


def _validate_magic(profile: Profile) -> Iterator[Problem]:
    sheet = profile.sheet
    for name in () if "magic" in profile.grants else sheet.get_ratings_by_prefix(keys.PATH_PREFIX):
        yield Problem(keys.PATH_PREFIX + name, f"The path of {name} needs The Gift.", rule_id="needs")
    if (excess := abs(sheet[keys.IMBALANCE_KEY]) - keys.IMBALANCE_PER_LEVEL * profile.level) > 0:
        message = f"The imbalance is at most {keys.IMBALANCE_PER_LEVEL} for each level."
        yield Problem(keys.IMBALANCE_KEY, message, excess=excess)
    for name, setting in OPTIONAL_PURCHASES.items():
        if (bought := sheet[f"ability:{name}"]) and not getattr(profile.rulebook.settings, setting):
            yield Problem(f"ability:{name}", f"Buying {name} needs the setting {setting}.", excess=bought)
    for row in profile.spells if profile["Tied magic"] else ():
        if row.level and not keys.is_path_spell(sheet, row):
            yield Problem(
                f"power:{row.name}", f"{row.name} is not given by a path, as Magical Ties needs.", rule_id="ties"
            )
    if sheet["ability:Magic Level"] % 5:
        yield Problem("ability:Magic Level", "Magic Level is bought in fives.", rule_id="step")


def _validate_psychic(profile: Profile) -> Iterator[Problem]:
    levels = {(row.discipline, row.level) for row in profile.psychic_powers}
    for row in profile.psychic_powers:
        if row.level > 1 and (row.discipline, row.level - 1) not in levels:
            message = f"{row.name} needs a level {row.level - 1} power of {row.discipline or 'its discipline'}."
            yield Problem(f"power:{row.name}", message, rule_id="level")
    for name in profile.sheet.get_ratings_by_prefix(keys.BOOST_PREFIX):
        if not profile.sheet[f"power:{name}"]:
            yield Problem(keys.BOOST_PREFIX + name, f"The bonus to {name} needs that power.", rule_id="needs")
    limit = 99 if "any discipline" in profile.grants else int("one discipline" in profile.grants)
    for name in profile.sheet.get_ratings_by_prefix(keys.DISCIPLINE_PREFIX) if len(profile.disciplines) > limit else ():
        yield Problem(keys.DISCIPLINE_PREFIX + name, f"No advantage opens the discipline {name}.", rule_id="needs")


def _validate_advantages(profile: Profile) -> Iterator[Problem]:
    is_psychic = bool(profile.grants & {"one discipline", "any discipline"})
    picks: set[tuple[str, str]] = set()
    for row, _, _, pick, key in profile.advantages:
        if pick and row.pick == "path" and (row.name, pick) in picks:
            yield Problem(key, f"{row.name} already has {pick}.", rule_id="repeated")
        picks.add((row.name, pick))
    for row in dict.fromkeys(advantage.row for advantage in profile.advantages):
        if not {"": True, "Mystic": "magic" in profile.grants, "Psychic": is_psychic}[row.needs]:
            prerequisite = "The Gift" if row.needs == "Mystic" else "an advantage that opens a psychic discipline"
            yield Problem(f"advantage:{row.name}", f"{row.name} needs {prerequisite}.", rule_id="needs")


def list_problems(profile: Profile) -> list[Problem]:
    return (
        []
        if profile.is_quick
        else [*_validate_magic(profile), *_validate_psychic(profile), *_validate_advantages(profile)]
    )
