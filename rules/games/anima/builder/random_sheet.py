"""Generating a random legal character. Amounts are computed, since validating each point would take seconds."""

from collections.abc import Sequence
from random import Random

from tableside.rules.content.prerequisites import index_prerequisites
from tableside.rules.games.anima import equipment
from tableside.rules.games.anima.builder import supernatural_traits
from tableside.rules.games.anima.costs import MAX_ATTACK_GAP, ZEON_STEP
from tableside.rules.games.anima.power_rows import get_prerequisite_error
from tableside.rules.games.anima.profile import MAX_SCORE, MIN_TRAINED_POINTS, Profile
from tableside.rules.games.anima.schema import CHARACTERISTICS, Class, Rules
from tableside.rules.games.anima.supernatural_sheet import compute_spent_magic_level
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet
from tableside.rules.sheet.sampling import sample_candidates

CREATION_POINTS = 3

_PREFERRED_CHARACTERISTICS = {"Mystic": ("POW", "INT"), "Psychic": ("WP",), "Fighter": ("STR", "CON")}
_GRANTS_BY_ARCHETYPE = {"Mystic": "magic", "Psychic": "any discipline"}


def get_score_cost(score: int) -> int:
    return score + (score >= 10)


def _sample_names(rng: Random, names: Sequence[str], count: int) -> list[str]:
    return rng.sample(names, min(count, len(names)))


def generate_random_sheet(
    rulebook: Rules, blank_sheet: Sheet, rng: Random, class_name: str = "", level: int = 1
) -> Sheet:
    class_name = class_name or rng.choice([*rulebook.classes] or [""])
    sheet = blank_sheet.with_choice("class", class_name).with_rating("level", level)
    row = Profile(rulebook, sheet).class_history.current_class
    scores = _generate_scores(rulebook, row, rng)
    ratings = {f"score:{name}": score for name, score in scores.items()}
    ratings |= _choose_advantages(rulebook, row, rng)
    skills = _sample_names(rng, list(rulebook.secondaries), 8 + level // 2)
    choices = {f"natural:{number}": rng.choice(skills) for number in range(1, level + 1) if skills}
    for even_level in range(2, level + 1, 2):
        name = choices[f"raise:{even_level}"] = rng.choice([key for key in scores if scores[key] < MAX_SCORE])
        scores[name] += 1
    ratings |= {f"talent:{name}": level for name in skills[: row.talents]}
    sheet = replace(sheet, ratings=sheet.ratings | ratings, choices=sheet.choices | choices)
    sheet = _spend_development_points(Profile(rulebook, sheet), rng, skills)
    return _choose_equipment_and_powers(Profile(rulebook, sheet), rng)


def _generate_scores(rulebook: Rules, character_class: Class, rng: Random) -> dict[str, int]:
    scores = dict.fromkeys(CHARACTERISTICS, 3)
    preferred = {"DEX", "AGI"}.union(*(_PREFERRED_CHARACTERISTICS.get(kind, ()) for kind in character_class.archetypes))
    remaining_points = rulebook.settings.characteristic_points - sum(scores.values())
    while candidates := [
        name for name, score in scores.items() if score < 10 and get_score_cost(score + 1) - score <= remaining_points
    ]:
        (name,) = rng.choices(candidates, [2 if name in preferred else 1 for name in candidates])
        remaining_points -= get_score_cost(scores[name] + 1) - scores[name]
        scores[name] += 1
    return scores


def _choose_advantages(rulebook: Rules, character_class: Class, rng: Random) -> dict[str, int]:
    required_grants = [
        _GRANTS_BY_ARCHETYPE[kind] for kind in character_class.archetypes if kind in _GRANTS_BY_ARCHETYPE
    ]
    rows = [
        row
        for row in rulebook.advantages.values()
        if row.cost[0] > 0 and not row.pick and "Starting XP" not in row.stats
    ]
    rng.shuffle(rows)
    rows = [row for row in rows if row.grants in required_grants] + [row for row in rows if not row.grants]
    remaining_points, ratings, grants = CREATION_POINTS, {}, set[str]()
    for row in rows:
        if row.cost[0] <= remaining_points and (not row.needs or _GRANTS_BY_ARCHETYPE[row.needs] in grants):
            grants.add(row.grants)
            ratings[f"advantage:{row.name}"] = 1
            remaining_points -= row.cost[0]
    return ratings


def _spend_development_points(profile: Profile, rng: Random, skills: Sequence[str]) -> Sheet:
    class_history, purchases = profile.class_history, dict[str, int]()
    total, combat_limit, magic_limit, psychic_limit, *_ = (
        budget.total for budget in class_history.list_budgets(class_history.class_periods)
    )
    remaining_points = total

    def get_price(name: str) -> int:
        return class_history.get_price(name, class_history.current_class)

    def spend_points(name: str, points: int, max_units: int = 9999) -> None:
        nonlocal remaining_points
        units = max(0, min(min(points, remaining_points) // get_price(name), max_units))
        remaining_points -= units * get_price(name)
        purchases[name] = purchases.get(name, 0) + units * (ZEON_STEP if name == "Zeon" else 1)

    defense_name = min(rng.sample(["Block", "Dodge"], 2), key=get_price)
    has_magic, is_psychic = "magic" in profile.grants, "any discipline" in profile.grants
    if (has_magic or is_psychic) and "Fighter" not in class_history.current_class.archetypes:
        spend_points(defense_name, min(combat_limit, total // 5))
    else:
        combat_budget = min(combat_limit, total * rng.randint(35, 50) // 100 - total // 10 * (has_magic or is_psychic))
        equal_points = combat_budget // (get_price("Attack") + get_price(defense_name))
        spend_points(defense_name, combat_budget, equal_points)
        max_attack_points = equal_points + MAX_ATTACK_GAP if equal_points else 0
        spend_points("Attack", combat_budget - equal_points * get_price(defense_name), max_attack_points)
        spend_points("Wear Armor", min(combat_limit - combat_budget, total // 12))
    if has_magic:
        spend_points("Magic Projection", min(magic_limit // 2, remaining_points // 3))
        spend_points("MA multiples", min(magic_limit // 3, remaining_points // 2))
        spend_points("Zeon", min(magic_limit // 6, remaining_points // 3))
    if is_psychic:
        spend_points("Psychic Projection", min(psychic_limit // 2, remaining_points // 3))
        spend_points("Psychic Points", min(psychic_limit // 2, remaining_points // 2))
    spend_points("Life multiples", remaining_points // 5)
    while candidates := [name for name in skills if get_price(name) * MIN_TRAINED_POINTS <= remaining_points]:
        spend_points(rng.choice(candidates), remaining_points, MIN_TRAINED_POINTS)
    for name in skills:
        if purchases.get(name):
            spend_points(name, remaining_points)
    ratings = {f"ability:{name}": points for name, points in purchases.items() if points}
    return replace(profile.sheet, ratings=profile.sheet.ratings | ratings)


def _choose_equipment_and_powers(profile: Profile, rng: Random) -> Sheet:
    rulebook, sheet = profile.rulebook, profile.sheet
    weapons = [
        name
        for name, row in rulebook.weapons.items()
        if not row.range and name != equipment.UNARMED and (row.two_hands or row.one_hand or 0) <= profile.scores["STR"]
    ]
    wear_armor = max(0, profile["Wear Armor"])
    armor = [name for name, row in rulebook.armor.items() if row.requirement <= wear_armor]
    sheet = sheet.with_choice("weapon:1", rng.choice(weapons or [""]))
    sheet = sheet.with_choice("armor:1", rng.choice(armor[-3:] or [""]))
    free_powers = {name: 1 for name, row in rulebook.powers.items() if not (row.is_passive or row.dp or row.cp)}
    for name in sample_candidates(free_powers, rng):
        candidate = Profile(rulebook, sheet.with_rating(f"power:{name}", 1))
        is_affordable = candidate.invested_psychic_points <= candidate["Psychic Points"]
        is_affordable &= sum(power.mk for power in candidate.powers) <= candidate["Martial Knowledge"]
        is_affordable &= (
            compute_spent_magic_level(rulebook, candidate.sheet, candidate.spells) <= candidate["Magic Level"]
        )
        is_affordable &= not supernatural_traits.list_problems(candidate)
        has_prerequisites = not any(index_prerequisites(rulebook).find_unmet(candidate.sheet.ratings))
        if is_affordable and has_prerequisites and not get_prerequisite_error(candidate, rulebook.powers[name]):
            sheet = candidate.sheet
    return sheet
