"""Collects the parts of a command's log entry, and decides the audience of each."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar

import msgspec

from tableside.rules.engine.effect_secrecy import redact_modifiers
from tableside.rules.engine.entities import CHARACTERS, STATES, Character, EntityChange
from tableside.rules.engine.log_entry import (
    EVERYONE,
    FORCED_PREFIX,
    GM_ONLY,
    Audience,
    BreakdownPart,
    LogPart,
    MessagePart,
    RedactedText,
    RollPart,
    TextSegment,
    is_amount_roll,
)
from tableside.rules.engine.permissions import Permissions
from tableside.rules.modifiers import ModifierTotal, strip_effect_ids
from tableside.rules.serialization import Origin, replace

type MessagePiece = TextSegment | Character | Sequence[Character]


class Event(msgspec.Struct, frozen=True, gc=False):
    """Something that a rule did, as typed data. It is formatted only if there is a log."""

    fires_triggers: ClassVar[bool] = False

    def write_to(self, log: CommandLog) -> None:
        """Add this event's messages to `log`. The default adds none."""


def redact_text(character: Character, text: str, replacement: str = "") -> TextSegment:
    """Return `text`, which players read as `replacement` if `character` is concealed."""
    return RedactedText(text, replacement) if character.is_concealed else text


def format_name(character: Character) -> TextSegment:
    return RedactedText(character.name, character.alias) if character.alias else character.name


def _is_public(part: LogPart) -> bool:
    """Return whether every seat reads all of `part`."""
    if isinstance(part, MessagePart) and any(isinstance(segment, RedactedText) for segment in part.segments):
        return False
    return part.audience is EVERYONE and (not isinstance(part, RollPart) or part.number_audience is EVERYONE)


class CommandLog:
    def __init__(self, permissions: Permissions) -> None:
        self.campaign, self._permissions = permissions.campaign, permissions
        self.parts: list[LogPart] = []
        self.character_ids: dict[str, None] = {}
        """The characters that the entry mentions, in order."""
        self._forced_indexes: dict[str, int] = {}
        self._detail_indexes: set[int] = set()

    def record_event(self, event: Event) -> None:
        event.write_to(self)

    def add_message(self, *pieces: MessagePiece, origin: Origin | None = None) -> None:
        """Log a sentence. Pass characters as objects: they determine the audience.

        A sentence that names none has the audience of the characters mentioned so far. If there
        are none either, only the acting seat and the GM read it: see `add_announcement`.
        """
        self._add_sentence(pieces, origin, is_announcement=False)

    def add_announcement(self, *pieces: MessagePiece, origin: Origin | None = None) -> None:
        """Log a sentence for every seat, unless it names a secret character."""
        self._add_sentence(pieces, origin, is_announcement=True)

    def add_detail(self, *pieces: MessagePiece, origin: Origin | None = None) -> None:
        """Like `add_message`, for a sentence that the summary of an attack replaces."""
        self._detail_indexes.add(len(self.parts))
        self.add_message(*pieces, origin=origin)

    def summarize_attack(
        self, start: int, attacker: Character, targets: Sequence[Character], hit_targets: Sequence[Character]
    ) -> None:
        """Add the one-line form of the attack whose parts begin at the index `start`."""
        named_targets = [each for each in targets if not self.campaign.is_secret(each)] or targets
        hit_ids = {each.id for each in hit_targets}
        hit, missed = ([each for each in named_targets if (each.id in hit_ids) == is_hit] for is_hit in (True, False))
        self.add_message(
            attacker,
            *((" hits ", hit) if hit else ()),
            *((" and misses " if hit else " misses ", missed) if missed else ()),
            ".",
        )
        self._convert_to_summary(start)

    def summarize_rolls(self, start: int, text: str) -> None:
        """Add `text` as the one-line form of the rolls from the index `start` on, if there are several."""
        rolls = [part for part in self.parts[start:] if isinstance(part, RollPart)]
        if len(rolls) > 1:
            is_public = sum(roll.audience is EVERYONE for roll in rolls) > 1  # else it would disclose a secret roll
            self.add_text(text, EVERYONE if is_public else GM_ONLY)
            self._convert_to_summary(start)

    def _convert_to_summary(self, start: int) -> None:
        replaces = tuple(
            index in self._detail_indexes or not isinstance(part, MessagePart)
            for index, part in enumerate(self.parts[start:-1], start)
        )
        summary = self.parts[-1]
        assert isinstance(summary, MessagePart)
        self.parts[-1] = replace(summary, replaces=replaces)

    def _add_sentence(self, pieces: Sequence[MessagePiece], origin: Origin | None, is_announcement: bool) -> None:
        flattened: list[TextSegment | Character] = []
        for piece in pieces:
            if isinstance(piece, str | RedactedText | Character):
                flattened.append(piece)
                continue
            # An area can catch secret characters. A missing sentence would disclose that to its user.
            secrets = list(filter(self.campaign.is_secret, piece)) if self.campaign.battle_map else []
            listed = [character for character in piece if character not in secrets]
            for index, character in enumerate(listed or secrets):
                flattened += [", ", character] if index else [character]
            if listed and secrets:
                self.mention_characters(secrets)
                flattened.append(RedactedText("".join([f", {character.name}" for character in secrets])))
        characters = [piece for piece in flattened if isinstance(piece, Character)]
        self.mention_characters(characters)
        if characters or is_announcement:
            audience = GM_ONLY if any(map(self.campaign.is_secret, characters)) else EVERYONE
        else:
            audience = self._infer_audience()
        segments = tuple(format_name(piece) if isinstance(piece, Character) else piece for piece in flattened)
        self.parts.append(MessagePart(segments, audience, origin))

    def _infer_audience(self) -> Audience:
        seat, ids = self._permissions.seat, {*self.character_ids, self._permissions.actor_id} - {""}
        characters = [self.campaign.get_entity(CHARACTERS, character_id) for character_id in ids]
        if characters and all(each and not self.campaign.is_secret(each) for each in characters):
            return EVERYONE
        return GM_ONLY if characters or seat.is_gm else (seat.id,)

    def mention_characters(self, characters: Sequence[Character]) -> None:
        self.character_ids.update(dict.fromkeys(character.id for character in characters))

    def add_text(self, text: str, audience: Audience, origin: Origin | None = None) -> None:
        """Log `text` for `audience` and the GM. No name in it is redacted."""
        self.parts.append(MessagePart((text,), audience, origin))

    def add_gm_message(self, text: str) -> None:
        self.add_text(text, GM_ONLY)

    def add_breakdown(self, label: str, total: ModifierTotal, owners: Sequence[Character]) -> None:
        """Log the modifiers of `total`, which discloses the numbers of `owners`."""
        if len(total.parts) > 1:
            is_secret = any(owner.is_concealed or self.campaign.is_secret(owner) for owner in owners)
            total = total if is_secret else redact_modifiers(self.campaign, total)
            self.parts.append(BreakdownPart(label, strip_effect_ids(total.parts), GM_ONLY if is_secret else EVERYONE))

    def add_forced_rule(self, rule: str) -> None:
        """Log that the GM overruled `rule`. Players read only that the command was forced."""
        if rule not in self._forced_indexes:
            replacement = "" if self._forced_indexes else f"{FORCED_PREFIX}."
            self._forced_indexes[rule] = len(self.parts)
            self.parts.append(MessagePart((RedactedText(f"{FORCED_PREFIX}: {rule.removesuffix('.')}.", replacement),)))

    def publish_forced_rules(self) -> None:
        """Tell the players that the command was forced, if they learn of the command at all."""
        if any(part.audience is EVERYONE for part in self.parts):
            for index in self._forced_indexes.values():
                self.parts[index] = replace(self.parts[index], audience=EVERYONE)

    def publish_amount_rolls(self) -> None:
        """Show everyone the dice that were rolled for a number, unless anything else in the entry is secret."""
        amount_rolls = {index: part for index, part in enumerate(self.parts) if is_amount_roll(part)}
        other_parts = [part for part in self.parts if not is_amount_roll(part)]
        if other_parts and all(map(_is_public, other_parts)):
            for index, part in amount_rolls.items():
                self.parts[index] = replace(part, audience=EVERYONE)

    def list_highlights(self, changes: Sequence[EntityChange]) -> tuple[MessagePart, ...]:
        """Return a sentence for each mentioned character whose status `changes` altered during a fight."""
        campaign, base, highlights = self.campaign, self.campaign.base, []
        for change in changes if base.fight.round else ():
            if change.type_name != STATES.name or change.id not in self.character_ids:
                continue
            before, after = base.get_entity(CHARACTERS, change.id), campaign.get_entity(CHARACTERS, change.id)
            if not (before and after):
                continue
            if (status := campaign.game.get_status(campaign, after)) != campaign.game.get_status(base, before):
                audience = GM_ONLY if campaign.is_secret(after) else EVERYONE
                text = " is back up." if status == "up" else f" is {status}."
                highlights.append(MessagePart((format_name(after), text), audience))
        return tuple(highlights)

    def announce_unseen_attack(self, target: Character) -> None:
        """Tell the players that `target` is attacked, if the attacker is secret."""
        actor_id, is_secret = self._permissions.actor_id, self.campaign.is_secret
        # An attack on the actor is a counterattack, by one of the characters mentioned so far.
        attacker_ids = list(self.character_ids) if target.id == actor_id else [actor_id]
        attackers = filter(None, (self.campaign.get_entity(CHARACTERS, each) for each in attacker_ids))
        if not is_secret(target) and any(map(is_secret, attackers)):
            self.add_announcement(RedactedText("", f"Something unseen attacks {target.alias or target.name}."))

    @contextmanager
    def restrict_audience(self, audience: Audience) -> Iterator[None]:
        """Limit the public parts logged inside the block to `audience` and the GM."""
        start = len(self.parts)
        yield
        if audience is not EVERYONE:
            self.parts[start:] = [
                replace(part, audience=audience) if part.audience is EVERYONE else part for part in self.parts[start:]
            ]
