"""Makes and logs a command's rolls, from stored faces, the random source or a person's dice."""

from collections.abc import Sequence
from typing import Any

from tableside.rules.dice.manual_input import DiceInput, DiceMismatchError, DiceRequired, ReplaySource
from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine.command_log import format_name
from tableside.rules.engine.effect_secrecy import redact_modifiers
from tableside.rules.engine.log_entry import (
    EVERYONE,
    GM_ONLY,
    Audience,
    RedactedText,
    RollPart,
    TextSegment,
    format_faces,
)
from tableside.rules.engine.prompter import Prompter
from tableside.rules.engine.prompts import DicePrompt, DiceRequest, InputRequired, RollRequest
from tableside.rules.engine.roller import Roller
from tableside.rules.errors import RuleError
from tableside.rules.modifiers import strip_effect_ids

_NO_DICE = DiceInput()


def format_dice_input(dice: DiceInput) -> str:
    return f"[{format_faces(dice.faces)}]" if dice.announced is None else f"“{dice.announced}”"


def _format_label(request: RollRequest[Any]) -> TextSegment:
    suffix = f" ({request.secrecy})" if request.secrecy in ("secret", "blind") else ""
    label = f"{request.label}{suffix}".strip()
    return label if request.public_label is None else RedactedText(label, f"{request.public_label}{suffix}".strip())


def _get_number_audience(request: RollRequest[Any]) -> Audience:
    character = request.character
    if request.secrecy == "blind":
        return GM_ONLY
    if character and character.is_concealed:
        return (character.owner_id,) if character.owner_id else GM_ONLY
    return EVERYONE


def _replay_roll(request: RollRequest[Any], dice: DiceInput, replay: ReplaySource) -> Any:
    if dice.announced is not None:
        try:
            return request.term.parse_announced(dice.announced)
        except RuleError:
            raise DiceMismatchError from None
    value = request.term.roll_dice(replay)
    if replay.used_count < len(dice.faces):
        raise DiceMismatchError
    return value


def _is_margin_consistent(outcome: str | None, margin: int) -> bool:
    """Return False for a tie, and for an automatic `outcome` that `margin` contradicts."""
    match outcome:
        case "success":
            return margin >= 0
        case "fumble":
            return margin < 0
        case "botch":  # it has no degree
            return False
        case "tie":
            return margin != 0
    return True


class LoggingRoller(Roller):
    def __init__(self, prompter: Prompter, source: RandomSource) -> None:
        super().__init__(prompter, source)
        self._used_keys: set[str] = set()

    def _make_key(self, request: RollRequest[Any]) -> str:
        return self.prompter.make_unique_key(f"{request.character.id if request.character else ''}:{request.label}")

    def roll_all(self, requests: Sequence[RollRequest[Any]]) -> list[Any]:
        completed: list[tuple[RollRequest[Any], DiceInput, Any]] = []
        missing: list[DiceRequest] = []
        for request in requests:
            key = self._make_key(request)
            self._used_keys.add(key)
            try:
                value = self._evaluate_roll(key, request)
            except DiceRequired as needed:
                missing.append(DiceRequest(key, request, self.dice.get(key, _NO_DICE), str(needed)))
            else:
                completed.append((request, self.dice[key], value))
        if missing:
            raise InputRequired(DicePrompt(missing), self.log.parts)
        for request, dice, value in completed:
            self.campaign.mark_effects_used(request.modifiers)
            self._log_roll(request, dice, value)
        return [value for _, _, value in completed]

    def replay_stored_roll(self, request: RollRequest[Any]) -> Any:
        """Return the value of a roll whose dice are all stored. Raise NeedDice or Misfit otherwise."""
        dice = self.dice.get(self._make_key(request))
        if dice is None:
            raise DiceMismatchError  # a roll of zero dice that has not been made still has odds
        return _replay_roll(request, dice, ReplaySource(dice.faces, None))

    def _evaluate_roll(self, key: str, request: RollRequest[Any]) -> Any:
        dice, permissions = self.dice.get(key, _NO_DICE), self.prompter.permissions
        is_manual = (
            self.prompter.is_interactive
            and not dice.rolls_remaining
            and permissions.get_dice_source(request.character) == "table"
            and (request.secrecy != "blind" or permissions.seat.is_gm)
        )
        replay = ReplaySource(dice.faces, None if is_manual else self.source, self.source.is_supplied)
        try:
            value = _replay_roll(request, dice, replay)
        except DiceMismatchError:
            # The roll changed while the action waited. Keep its faces on record under another key.
            self.dice[f"set aside {len(self.dice)}"] = self.dice.pop(key)
            return self._evaluate_roll(key, request)
        self.dice[key] = DiceInput(tuple(replay.faces), dice.announced, dice.rolls_remaining)
        return value

    def _log_roll(self, request: RollRequest[Any], dice: DiceInput, value: Any) -> None:
        verdict, character, opponent = (request.term.get_verdict(value), request.character, request.opponent)
        has_margin = verdict.margin is not None and _is_margin_consistent(verdict.outcome, verdict.margin)
        margin = f" {request.margin_label} {abs(verdict.margin or 0)}" if has_margin else ""
        is_opponent_concealed = opponent is not None and opponent.is_concealed
        participants = [each for each in (character, opponent) if each]
        self.log.mention_characters(participants)
        audience = (self.prompter.permissions.seat.id,) if request.secrecy == "secret" else EVERYONE
        if request.secrecy == "gm" or any(map(self.campaign.is_secret, participants)):
            audience = GM_ONLY
        expand_notation = request.expand_notation if dice.announced is None else None
        is_gm_only = GM_ONLY in (audience, _get_number_audience(request))
        modifiers = request.modifiers if is_gm_only else redact_modifiers(self.campaign, request.modifiers)
        part = RollPart(
            roller_name=format_name(character) if character else "",
            label=_format_label(request),
            dice=request.term.format_dice(),
            faces=dice.faces,
            announced_result=dice.announced,
            modifiers=strip_effect_ids(modifiers.parts),
            total=verdict.total_text or str(verdict.total),
            difficulty_text=RedactedText(request.difficulty_text) if is_opponent_concealed else request.difficulty_text,
            outcome=verdict.outcome,
            margin=RedactedText(margin) if is_opponent_concealed else margin,
            expanded_notation=expand_notation([face.value for face in dice.faces]) if expand_notation else "",
            audience=audience,
            number_audience=_get_number_audience(request),
        )
        self.log.parts.append(part)
        if character and verdict.gm_hint:
            self.log.add_gm_message(verdict.gm_hint.format(name=character.name))
            self.campaign.game.record_gm_hint(self.campaign, character, verdict)

    def finish_command(self) -> None:
        """Log the stored dice that no roll used, so that no roll disappears unnoticed."""
        for key, dice in self.dice.items():
            if key not in self._used_keys and (dice.faces or dice.announced):
                self.log.add_gm_message(f"Set aside, as the roll changed while it waited: {format_dice_input(dice)}.")
