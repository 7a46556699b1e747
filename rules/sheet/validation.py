"""Sheet validation, shared by the builder and by character import."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from tableside.rules.content.prerequisites import index_prerequisites
from tableside.rules.serialization import replace
from tableside.rules.sheet.builder import CharacterBuilder
from tableside.rules.sheet.model import Budget, Problem, Sheet, Trait, TraitKey
from tableside.rules.text import format_list

_MAX_CACHE_SIZE = 256
_SEVERITY_ORDER = {"illegal": 0, "unfinished": 1, "waived": 2, "warning": 3}


class ValidationResult(msgspec.Struct, frozen=True):
    sheet: Sheet
    traits: Mapping[str, Trait]
    budgets: Sequence[Budget]
    problems: Sequence[Problem]

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity in ("illegal", "unfinished")]

    @property
    def unspent_labels(self) -> list[str]:
        remaining = [(budget, budget.total - budget.spent) for budget in self.budgets if not budget.is_limit]
        return [f"{budget.format_amount(points)} {budget.name}" for budget, points in remaining if points > 0]


def validate_sheet(builder: CharacterBuilder[Any], sheet: Sheet) -> ValidationResult:
    # A cached result references its sheet, so `id(sheet)` cannot be reused while the entry exists.
    validation: ValidationResult | None = builder.validation_cache.get(id(sheet))
    if validation is None:
        if len(builder.validation_cache) > _MAX_CACHE_SIZE:
            builder.validation_cache = {}
        validation = builder.validation_cache[id(sheet)] = _compute_validation(builder, sheet)
    return validation


def _compute_validation(builder: CharacterBuilder[Any], sheet: Sheet) -> ValidationResult:
    traits = {trait.key: trait for trait in builder.list_traits(sheet)}
    budgets = _compute_budgets(builder, sheet)
    problems = [*_find_range_problems(sheet, traits), *_find_overspent_budgets(budgets)]
    if sheet.creation_method != "quick":
        problems += builder.list_problems(sheet)
        problems += (
            Problem(trait_key, message, rule_id=entry, excess=shortfall)
            for trait_key, entry, message, shortfall in index_prerequisites(builder.rulebook).find_unmet(sheet.ratings)
        )
        if not (builder.currency and sheet.is_locked):
            problems += _find_unspent_budgets(budgets)
        elif sheet.creation_method == "built":
            problems += _find_overspent_budgets(builder.compute_budgets(sheet.without_advancement()))
    if sheet.waived_problems:
        problems = [
            replace(problem, severity="waived")
            if problem.severity != "warning" and problem.excess <= sheet.waived_problems.get(problem.id, 0)
            else problem
            for problem in problems
        ]
    problems.sort(key=lambda problem: _SEVERITY_ORDER[problem.severity])
    return ValidationResult(sheet, traits, budgets, problems)


def _compute_budgets(builder: CharacterBuilder[Any], sheet: Sheet) -> Sequence[Budget]:
    if sheet.creation_method == "quick":
        return ()
    if not builder.currency:
        return [
            replace(budget, total=budget.total + forgiven_amount)
            if (forgiven_amount := sheet.forgiven_overspend.get(budget.name))
            else budget
            for budget in builder.compute_budgets(sheet)
        ]
    if sheet.is_locked:
        return [Budget(builder.currency, sum(purchase.price for purchase in sheet.ledger), sheet.earned_experience)]
    return builder.compute_budgets(sheet) if sheet.creation_method == "built" else ()


def _find_range_problems(sheet: Sheet, traits: Mapping[str, Trait]) -> Iterator[Problem]:
    ratings = sheet.ratings
    for trait in [each for each in traits.values() if each.minimum or each.kind != "rating" or each.key in ratings]:
        key = trait.key
        if trait.kind == "rating":
            value = ratings.get(key, 0)
            if value > trait.maximum:
                message = f"{trait.label} is capped at {trait.maximum}."
                yield Problem(key, message, rule_id="cap", excess=value - trait.maximum)
            elif value < trait.minimum:
                message = f"{trait.label} is at least {trait.minimum}."
                yield Problem(key, message, rule_id="floor", excess=trait.minimum - value)
        elif trait.kind == "choice" and (choice := sheet.choices.get(key, "")) not in trait.options:
            options = format_list(option or "none" for option in trait.options)
            if choice:
                yield Problem(key, f"{trait.label} cannot be “{choice}”: choose {options}.")
            else:
                yield Problem(key, f"Choose {trait.label}: {options}.", "unfinished")
    for key in (*sheet.ratings, *sheet.choices):
        if key not in traits:
            category, name = TraitKey.parse(key)
            description = f"the {category} “{name}”" if name else f"“{key}”"
            yield Problem(key, f"The sheet has {description}, which this campaign's rules lack.")


def _find_overspent_budgets(budgets: Sequence[Budget]) -> Iterator[Problem]:
    for budget in budgets:
        if (excess := budget.spent - budget.total) > 0:
            spent, total = budget.format_amount(budget.spent), budget.format_amount(budget.total)
            message = f"{budget.name}: {spent} spent, but there are only {total}."
            yield Problem(budget.name, message, rule_id="budget", excess=excess)


def _find_unspent_budgets(budgets: Sequence[Budget]) -> Iterator[Problem]:
    for budget in budgets:
        if not budget.is_limit and (remaining := budget.total - budget.spent) > 0:
            yield Problem(budget.name, f"{budget.name}: {budget.format_amount(remaining)} unspent.", "warning")
