"""Each attacker's last attack, for the key that repeats it."""

from collections.abc import Mapping

from tableside.rules.engine.command import Action
from tableside.rules.views.seat_view import SeatView
from tableside.saves.session.screen_position import SavedAttack

type AttackHistory = dict[str, SavedAttack]


def record_attack(history: AttackHistory, view: SeatView, action: Action, attacker_id: str | None) -> AttackHistory:
    """Return `history` with `action`, if that is an attack that the seat of `view` has confirmed."""
    is_confirmed = action.command.skip_first_form or "attack" in action.confirmed_forms
    if action.command.name != "attack" or not (attacker_id and is_confirmed and action.seat_id == view.seat.id):
        return history
    form_answers = {key.removeprefix("attack."): value for key, value in action.answers.items()}
    # `modifier` applies to one roll only, and `dice` is stored on the character.
    arguments, answers = (
        {key: value for key, value in fields.items() if "." not in key and key not in ("modifier", "dice")}
        for fields in (action.command.arguments, form_answers)
    )
    others = {id: attack for id, attack in history.items() if id != attacker_id and view.has_character(id)}
    return others | {attacker_id: SavedAttack(arguments, answers)}


def plan_repeat(history: AttackHistory, view: SeatView) -> tuple[Mapping[str, str], Mapping[str, str], bool]:
    """Return the arguments, the answers, and whether their targets are still valid.

    They are the active character's last attack or, if there is none, only the most recent target.
    """
    own_attack = history.get(view.active_id or "")
    attack = own_attack or next(reversed(history.values()), SavedAttack())
    target_ids = attack.answers.get("target", "").split(",")
    excluded_side = None if own_attack or not view.active_id else view.get_character(view.active_id).side
    are_targets_valid = all(map(view.has_character, target_ids)) and all(
        target.status == "up" and target.side != excluded_side for target in map(view.get_character, target_ids)
    )
    answers = {
        key: value for key, value in attack.answers.items() if (are_targets_valid if key == "target" else own_attack)
    }
    return own_attack.arguments if own_attack else {}, answers, are_targets_valid
