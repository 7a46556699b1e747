"""Creation budgets and Style Point prices."""

from collections.abc import Sequence
from functools import partial

from tableside.rules.games.randomanime.builder.traits import STARTING_RATINGS
from tableside.rules.games.randomanime.schema import Gimmick, Rules
from tableside.rules.sheet.model import Budget, Sheet


def _compute_gimmick_points(gimmick: Gimmick, rank: int) -> int:
    return gimmick.gp * rank if gimmick.pick or not rank else gimmick.gp + rank - 1


def _compute_level_cost(rulebook: Rules, level: int) -> int:
    costs = (0, *rulebook.settings.level_costs)
    extra_levels = max(0, level - len(costs) + 1)
    return costs[max(0, level - extra_levels)] + extra_levels * (costs[-1] - costs[-2])


def compute_budgets(rulebook: Rules, sheet: Sheet) -> Sequence[Budget]:
    realm = rulebook.realms.get(sheet.choices.get("realm", ""))
    if realm is None:
        return ()
    attributes, skills = (
        sum(_compute_level_cost(rulebook, level) for level in sheet.get_ratings_by_prefix(prefix).values())
        for prefix in ("attribute:", "skill:")
    )
    ranks, rows = sheet.get_ratings_by_prefix("gimmick:"), rulebook.gimmicks
    gimmicks = sum(_compute_gimmick_points(rows[name], rank) for name, rank in ranks.items() if name in rows)
    hp, mp, mr = (max(0, sheet[key] - minimum) for key, minimum in STARTING_RATINGS.items())
    return [
        Budget("Attribute points", attributes, realm.attributes),
        Budget("Skill points", skills, realm.skills),
        Budget("Bonus points", hp + mp + mr * rulebook.settings.bonus_per_mr, realm.bonus),
        Budget("Gimmick Points", gimmicks, realm.gimmicks),
    ]


def get_step_price(rulebook: Rules, key: str, new_rating: int) -> int | None:
    settings = rulebook.settings
    match key.partition(":"):
        case "skill", _, _:
            return settings.sp_new_skill if new_rating == 1 else settings.sp_skill * new_rating
        case "attribute", _, _:
            return settings.sp_attribute * new_rating
        case "mr", _, _:
            return settings.sp_mr * new_rating
        case "hp" | "mp", _, _:
            return settings.sp_point
        case "gimmick", _, name:
            compute_points = partial(_compute_gimmick_points, rulebook.gimmicks[name])
            return settings.sp_gimmick * (compute_points(new_rating) - compute_points(new_rating - 1))
    return None
