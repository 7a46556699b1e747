"""Price and validate sheet edits. A quote is computed once, for both the preview and the purchase."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

import msgspec

from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.sheet.builder import CharacterBuilder
from tableside.rules.sheet.model import Problem, Purchase, Sheet, Trait
from tableside.rules.sheet.sampling import restrict_table, sample_candidates
from tableside.rules.sheet.validation import ValidationResult, validate_sheet
from tableside.rules.text import format_list

MAX_STEPS = 1000
_MAX_PROBED_TRAITS = 200


class PurchaseQuote(msgspec.Struct, frozen=True):
    validation: ValidationResult
    price_text: str
    """The formatted cost per budget: negative for a refund, empty if free."""
    objections: Sequence[Problem]
    """The problems that block the purchase unless the GM forces it."""

    @property
    def rejection_message(self) -> str:
        return " ".join(problem.message for problem in self.objections)

    @property
    def rejection_code(self) -> str:
        """The error code of the first objection, or "" if there is none."""
        return self.objections[0].rule_id or "illegal_sheet" if self.objections else ""

    def build_sheet(self) -> Sheet:
        """Return the edited sheet, waiving `objections` and dropping the waivers of resolved problems."""
        sheet = self.validation.sheet
        if not sheet.waived_problems and not self.objections:
            return sheet
        waivers = sheet.waived_problems | {problem.id: problem.excess for problem in self.objections}
        open_problem_ids = {problem.id for problem in self.validation.problems}
        return replace(
            sheet, waived_problems=frozendict({key: waivers[key] for key in waivers if key in open_problem_ids})
        )


def quote_purchase(
    builder: CharacterBuilder[Any], before: ValidationResult, trait: Trait, new_value: int | str
) -> PurchaseQuote:
    """Return the quote for setting `trait` to `new_value`. A decrease is not blocked by other traits' problems."""
    cached: tuple[ValidationResult, str, int | str, PurchaseQuote] | None = builder.last_quote
    if not (cached and cached[0] is before and cached[1:3] == (trait.key, new_value)):
        cached = builder.last_quote = (before, trait.key, new_value, _compute_quote(builder, before, trait, new_value))
    return cached[3]


def _compute_quote(
    builder: CharacterBuilder[Any], before: ValidationResult, trait: Trait, new_value: int | str
) -> PurchaseQuote:
    sheet = before.sheet
    objections: list[Problem] = []
    is_advancement = sheet.is_locked and sheet.creation_method != "quick"
    if is_advancement and trait.is_creation_only:
        objections.append(Problem(trait.key, f"{trait.label} is settled at creation.", rule_id="fixed"))
    if isinstance(new_value, str):
        edited_sheet, is_increase = sheet.with_choice(trait.key, new_value), False
    else:
        edited_sheet, is_increase = (sheet.with_rating(trait.key, new_value), new_value > sheet[trait.key])
        if is_advancement and builder.currency:
            ledger = _build_ledger(builder, sheet, trait, new_value, objections)
            edited_sheet = replace(edited_sheet, ledger=ledger)
    after = validate_sheet(builder, builder.reconcile_edit(sheet, edited_sheet))
    if sheet.creation_method != "paper" or sheet.is_locked:
        previous_excess = {problem.id: problem.excess for problem in before.problems if problem.severity != "warning"}
        objections += [
            _explain_overspend(problem, before, after)
            for problem in after.problems
            if problem.severity == "illegal"
            and problem.excess > previous_excess.get(problem.id, 0)
            and (is_increase or problem.trait_key == trait.key)
            and trait.key not in problem.remedy_trait_keys
        ]
    objections += builder.validate_edit(sheet, after.sheet)
    # The edited trait's problems come first: they are more specific than an overspent budget.
    objections.sort(key=lambda problem: problem.trait_key != trait.key)
    price = _format_price(before, after)
    if price and (items := builder.itemize_price(sheet, after.sheet)):
        price += f" including {format_list(items, 'and')}"
    return PurchaseQuote(after, price, objections)


def _explain_overspend(problem: Problem, before: ValidationResult, after: ValidationResult) -> Problem:
    """Restate an overspent budget as the cost of the edit and the amount that was left."""
    old, new = ({each.name: each for each in result.budgets}.get(problem.trait_key) for result in (before, after))
    if problem.rule_id != "budget" or not old or not new or old.total != new.total or new.spent <= new.total:
        return problem
    remaining = f"only {old.remaining_text}" if old.spent < old.total else "none"
    cost, total = new.format_amount(new.spent - old.spent), new.format_amount(new.total)
    available = f"{remaining} of {total}" if new.total else remaining
    return replace(problem, message=f"{new.name}: {cost} needed, but {available} left.")


def list_raising_traits(builder: CharacterBuilder[Any], before: ValidationResult, key: str, label: str) -> list[Trait]:
    """Return the numeric traits that change the maximum of the meter `key`, which is called `label`."""

    def list_texts(sheet: Sheet) -> list[str]:
        return [stat.text for stat in builder.list_derived_stats(sheet) if stat.meter_key == key or stat.label == label]

    sheet, texts = before.sheet, list_texts(before.sheet)
    numbers = [trait for trait in before.traits.values() if trait.kind == "rating" and not trait.is_checkbox]
    return [
        trait
        for trait in numbers[:_MAX_PROBED_TRAITS]
        if trait.key == key or list_texts(sheet.with_rating(trait.key, sheet[trait.key] + trait.step)) != texts
    ]


def _build_ledger(
    builder: CharacterBuilder[Any], sheet: Sheet, trait: Trait, new_rating: int, objections: list[Problem]
) -> tuple[Purchase, ...]:
    key, current_rating, ledger = trait.key, sheet[trait.key], list(sheet.ledger)
    if abs(new_rating - current_rating) > MAX_STEPS:
        raise RuleError(f"{trait.label} can change by at most {MAX_STEPS} at once.", code="too_many_steps")
    for rating in range(current_rating + 1, new_rating + 1):
        if (price := builder.get_step_price(sheet.with_rating(key, rating - 1), key, rating)) is not None:
            ledger.append(Purchase(key, rating, price))
    for rating in range(current_rating, new_rating, -1):
        if matches := [purchase for purchase in ledger if (purchase.trait_key, purchase.rating) == (key, rating)]:
            ledger.remove(matches[-1])
        elif builder.get_step_price(sheet.with_rating(key, rating - 1), key, rating):
            text = f"{trait.label} {rating} came with creation, so removing it pays nothing back."
            objections.append(Problem(key, text, rule_id="refund"))
            break
    return _drop_purchases_above(ledger, key, new_rating)


def _drop_purchases_above(ledger: Sequence[Purchase], key: str, rating: int) -> tuple[Purchase, ...]:
    return tuple(purchase for purchase in ledger if purchase.trait_key != key or purchase.rating <= rating)


def _format_price(before: ValidationResult, after: ValidationResult) -> str:
    spent = {budget.name: budget.spent for budget in before.budgets}
    return ", ".join(
        budget.format_price(cost)
        for budget in after.budgets
        if not budget.is_limit and (cost := budget.spent - spent.get(budget.name, 0))
    )


def force_rating(builder: CharacterBuilder[Any], before: ValidationResult, key: str, new_rating: int) -> Sheet:
    """Set the rating `key` to `new_rating` at no cost, waiving any errors that this introduces."""
    ledger = _drop_purchases_above(before.sheet.ledger, key, new_rating)
    edited_sheet = replace(before.sheet.with_rating(key, new_rating), ledger=ledger)
    after = validate_sheet(builder, builder.reconcile_edit(before.sheet, edited_sheet))
    previous_problems = {(problem.id, problem.excess) for problem in before.errors}
    new_problems = [problem for problem in after.errors if (problem.id, problem.excess) not in previous_problems]
    return PurchaseQuote(after, "", new_problems).build_sheet()


def find_max_rating(builder: CharacterBuilder[Any], before: ValidationResult, trait: Trait) -> int:
    """Return the highest legal rating of `trait` by binary search, assuming that all lower ratings are legal."""
    lower_bound = before.sheet[trait.key]
    upper_bound = min(trait.maximum, lower_bound + MAX_STEPS)
    while lower_bound < upper_bound:
        middle = (lower_bound + upper_bound + 1) // 2
        if quote_purchase(builder, before, trait, middle).objections:
            upper_bound = middle - 1
        else:
            lower_bound = middle
    return lower_bound


def quote_lock(builder: CharacterBuilder[Any], before: ValidationResult) -> PurchaseQuote:
    """Return the quote for ending creation. A paper sheet has no objections, and its overspend is forgiven."""
    sheet = replace(before.sheet, is_locked=True)
    if sheet.creation_method == "paper":
        overspend = {
            budget.name: budget.spent - budget.total for budget in before.budgets if budget.spent > budget.total
        }
        return PurchaseQuote(validate_sheet(builder, replace(sheet, forgiven_overspend=frozendict(overspend))), "", ())
    return PurchaseQuote(validate_sheet(builder, sheet), "", before.errors)


def spend_at_random(
    builder: CharacterBuilder[Any],
    sheet: Sheet,
    rng: Random,
    weights: Mapping[str, float],
    max_steps: int = MAX_STEPS,
    table_name: str | None = None,
) -> Sheet:
    """Raise traits one step at a time, sampled by `weights`, until no further step is legal.

    Pass the traits' table as `table_name` if its unowned rows cannot affect legality.
    """
    candidates = sample_candidates(weights, rng)
    if table_name:
        builder = restrict_table(builder, table_name, [*candidates, *sheet.ratings])
    validation = validate_sheet(builder, sheet)
    while candidates:
        (key,) = rng.choices(list(candidates), list(candidates.values()))
        trait = validation.traits.get(key)
        if trait and validation.sheet[key] + trait.step <= min(trait.maximum, sheet[key] + max_steps * trait.step):
            quote = quote_purchase(builder, validation, trait, validation.sheet[key] + trait.step)
            if not quote.objections:
                validation = quote.validation
                continue
        del candidates[key]
    return validation.sheet
