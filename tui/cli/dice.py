"""The `roll` and `odds` subcommands."""

from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import msgspec

from tableside.rules.dice.notation import Notation
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.dice.roll_list import split_rolls
from tableside.rules.dice.term import DrawFunction, Term, TwoSidedTerm, Verdict
from tableside.rules.errors import ParseError, RuleError
from tableside.rules.games.roll_parser import parse_roll
from tableside.tui.cli import shared_arguments

MAX_HISTOGRAM_ROWS = 24
BAR_WIDTH = 40
TAIL_PROBABILITY = 0.001
"""The probability at each end of a binned histogram that is merged into one row."""


class RollResult(NamedTuple):
    draws: list[Sequence[int]]
    value: Any
    verdict: Verdict

    def list_faces(self) -> list[int]:
        return [face for draw in self.draws for face in draw]


def _parse_terms(args: Namespace) -> list[Term[Any]]:
    parse_term = partial(_parse_term, game_key=args.game)
    return list(map(parse_term, split_rolls(" ".join(args.line), parse_term)))


def _parse_term(line: str, game_key: str | None) -> Term[Any]:
    try:
        return parse_roll(line, game_key)
    except ParseError as error:
        before, after = (line[max(0, error.offset - 40) : error.offset], line[error.offset : error.offset + 30])
        raise RuleError(f"{error}\nAt the mark: {before}>>>{after}", code=error.code) from None


def run_roll(args: Namespace) -> None:
    terms = _parse_terms(args)
    dice = create_random_source(args.seed, args.dice)
    rolls = [(term, [_roll_term(term, dice) for _ in range(_get_repeat_count(term))]) for term in terms]
    dice.require_exhausted()
    if args.json:
        _print_json(_merge_roll_documents([_build_roll_document(term, results) for term, results in rolls]))
        return
    for term, results in rolls:
        print(_format_heading(term), *_format_roll_lines(term, results), sep="\n")


def run_odds(args: Namespace) -> None:
    term, *other_terms = _parse_terms(args)
    if other_terms:
        raise RuleError("Odds are for one roll.", "Give one, or join them with + for their sum.", code="too_many_rolls")
    odds = term.compute_odds()
    if args.json:
        outcomes = {"outcomes": odds.outcomes} if odds.outcomes else {}
        _print_json({"reading": term.format_description(), "totals": odds.totals, "mean": odds.mean, **outcomes})
        return
    print(_format_heading(term))
    for outcome, chance in odds.outcomes.items():
        print(f"{outcome:9}{_format_percent(chance):>8}")
    if isinstance(term, TwoSidedTerm):
        print("Totals are the first side's lead.")
    elif _get_repeat_count(term) > 1:
        print("The odds are for one roll.")
    # Adding 0.0 turns the -0.0 of a rounding error into 0.0.
    print(f"mean {round(odds.mean, 2) + 0.0:.2f}\n", *_format_histogram(odds.totals), sep="\n")


def _print_json(document: Mapping[str, Any]) -> None:
    print(msgspec.json.encode(document).decode())


def _get_repeat_count(term: Term[Any]) -> int:
    return term.repeat_count if isinstance(term, Notation) else 1


def _format_heading(term: Term[Any]) -> str:
    comment = term.comment if isinstance(term, Notation) else ""
    return f"{term.format_description()}  # {comment}" if comment else term.format_description()


def _roll_term(term: Term[Any], dice: DrawFunction) -> RollResult:
    draws: list[Sequence[int]] = []

    def draw_and_record(count: int, die: range) -> Sequence[int]:
        draws.append(dice(count, die))
        return draws[-1]

    value = term.roll_dice(draw_and_record)
    return RollResult(draws, value, term.get_verdict(value))


def _replay_contest_sides(term: Term[Any], result: RollResult) -> list[RollResult]:
    """Return each side's result in an opposed roll, by replaying `result.draws`. Other terms have no sides."""
    if not isinstance(term, TwoSidedTerm):
        return []
    draws = iter(result.draws)
    first = _roll_term(term.first, lambda *_: next(draws))
    if term.find_early_result(first.value) is not None:
        return [first]
    return [first, _roll_term(term.second, lambda *_: next(draws))]


def _build_roll_document(term: Term[Any], results: Sequence[RollResult]) -> dict[str, Any]:
    totals = [result.verdict.total for result in results]
    document: dict[str, Any] = {
        "reading": term.format_description(),
        "dice": [face for result in results for face in result.list_faces()],
        "total": sum(totals),
    }
    if len(results) > 1:
        document["rolls"] = totals
    elif term.list_outcomes():
        document |= {"outcome": results[0].verdict.outcome, "margin": results[0].verdict.margin}
    if sides := _replay_contest_sides(term, results[0]):
        document["sides"] = [{"dice": side.list_faces(), "total": side.verdict.total} for side in sides]
    return document


def _merge_roll_documents(documents: Sequence[dict[str, Any]]) -> dict[str, Any]:
    if len(documents) == 1:
        return documents[0]
    return {
        "reading": "; ".join(document["reading"] for document in documents),
        "dice": [face for document in documents for face in document["dice"]],
        "total": sum(document["total"] for document in documents),
        "rolls": [total for document in documents for total in document.get("rolls", [document["total"]])],
        "parts": documents,
    }


def _format_roll_lines(term: Term[Any], results: Sequence[RollResult]) -> Iterator[str]:
    for result in results:
        verdict = result.verdict
        margin = "" if verdict.margin is None else f", margin {verdict.margin}"
        if sides := _replay_contest_sides(term, result):
            yield " against ".join(_format_roll(term, side) for side in sides)
            yield f"{verdict.outcome}{margin}"
        else:
            yield _format_roll(term, result) + (f": {verdict.outcome}{margin}" if verdict.outcome else "")
    if len(results) > 1:
        yield f"total {sum(result.verdict.total for result in results)}"


def _format_roll(term: Term[Any], result: RollResult) -> str:
    faces = result.list_faces()
    dice = term.format_breakdown(faces) if isinstance(term, Notation) else str(faces or "no dice")
    return f"{dice} → {result.verdict.total_text or result.verdict.total}"


def _format_percent(chance: float) -> str:
    """Format `chance` with two decimals, without rounding it to 0% or 100%."""
    if 0 < chance < 0.00005:
        return "<0.01%"
    return ">99.99%" if 0.99995 <= chance < 1 - 1e-12 else f"{chance:.2%}"


def _format_histogram(totals: Mapping[int, float]) -> Iterator[str]:
    rows = _bin_totals(totals)
    width = max(len("total"), *map(len, rows))
    max_chance = max(rows.values())
    tail_chances = reversed(list(accumulate(reversed(rows.values()))))
    yield f"{'total':>{width}}{'chance':>9}{'or more':>9}"
    for (label, chance), tail_chance in zip(rows.items(), tail_chances, strict=True):
        bar = "█" * round(BAR_WIDTH * chance / max_chance)
        yield f"{label:>{width}}{_format_percent(chance):>9}{_format_percent(tail_chance):>9}  {bar}".rstrip()


def _bin_totals(totals: Mapping[int, float]) -> dict[str, float]:
    """Return chances by row label: a row per total if they fit, otherwise equal-width bins and two tails."""
    sorted_totals = sorted(totals.items())
    if len(sorted_totals) <= MAX_HISTOGRAM_ROWS:
        return {str(total): chance for total, chance in sorted_totals}
    minimum, maximum = _find_tail_boundary(sorted_totals), _find_tail_boundary(sorted_totals[::-1])
    bin_widths = (digit * 10**power for power in range(len(str(maximum - minimum))) for digit in (1, 2, 5))
    bin_width = next(
        bin_width for bin_width in bin_widths if maximum // bin_width - minimum // bin_width < MAX_HISTOGRAM_ROWS - 2
    )
    minimum, maximum = minimum - minimum % bin_width, maximum - maximum % bin_width + bin_width - 1
    rows: defaultdict[str, float] = defaultdict(float)
    for total, chance in sorted_totals:
        if minimum <= total <= maximum:
            start = total - total % bin_width
            first, last = max(start, sorted_totals[0][0]), min(start + bin_width - 1, sorted_totals[-1][0])
            label = str(first) if first == last else f"{first} to {last}"
        else:
            label = f"under {minimum}" if total < minimum else f"over {maximum}"
        rows[label] += chance
    return rows


def _find_tail_boundary(sorted_totals: Sequence[tuple[int, float]]) -> int:
    cumulative = accumulate(chance for _, chance in sorted_totals)
    return next(
        total for (total, _), chance in zip(sorted_totals, cumulative, strict=True) if chance > TAIL_PROBABILITY
    )


def add_odds_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("line", metavar="LINE", nargs="+", help="dice notation, or a check of --game")
    shared_arguments.add_game(parser)
    shared_arguments.add_json(parser)


def add_roll_arguments(parser: ArgumentParser) -> None:
    add_odds_arguments(parser)
    shared_arguments.add_seed_and_dice(parser)
