"""A sheet's validation result, as imports and exports need it."""

from tableside.rules.errors import RuleError
from tableside.rules.sheet.validation import ValidationResult
from tableside.rules.views.seat_view import SeatView


def require_sheet_validation(view: SeatView, character_id: str) -> ValidationResult:
    if (validation := view.validate_sheet(character_id)) is None:
        cause = f"The numbers of {view.get_name(character_id)} are kept from the players."
        raise RuleError(cause, code="concealed_sheet")
    return validation


def list_problem_messages(validation: ValidationResult) -> list[str]:
    return [
        f"{problem.message} Forced by the GM." if problem.severity == "waived" else problem.message
        for problem in validation.problems
        if problem.severity != "warning"
    ]
