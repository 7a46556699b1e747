"""What a seat may do."""

from collections.abc import Sequence

from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.engine.entities import CHARACTERS, SEATS, Character, DiceSource, Seat
from tableside.rules.engine.handles import get_handles
from tableside.rules.engine.transaction import AnyTransaction
from tableside.rules.errors import RuleError
from tableside.rules.text import match_name


def is_command_allowed(seat: Seat, definition: CommandDefinition) -> bool:
    if definition.topic == "chat":
        return seat.id != AUDIENCE.id
    return seat.is_gm or (seat.role == "player" and definition.allows_players)


def require_command_allowed(seat: Seat, definition: CommandDefinition, is_forced: bool = False) -> None:
    if seat.role == "spectator" and not is_command_allowed(seat, definition):
        raise RuleError("This seat only watches.", "Ask the GM for a player's seat.", code="spectator")
    if not is_command_allowed(seat, definition):
        raise RuleError(f"Only the GM can use “{definition.name}”.", "Ask them.", code="gm_only")
    if is_forced and not seat.is_gm:
        raise RuleError("Only the GM can force a command.", "Ask them.", code="gm_only")


class Permissions:
    """The rights of the seat that issued a command."""

    def __init__(self, campaign: AnyTransaction, seat: Seat) -> None:
        self.campaign, self.seat = campaign, seat
        self.actor_id = ""
        """The character who performs the command, once that is known."""
        self.has_subject = False
        """Whether the command's first character, which the seat must control, has been chosen."""

    def list_controlled(self, candidates: Sequence[Character] | None = None) -> list[Character]:
        """Return the `candidates` (default: all characters) that the seat may act for."""
        if candidates is None:
            candidates = self.campaign.list_characters_in_order()
        controlled = list(filter(self.seat.can_control, candidates))
        if not controlled and not self.seat.is_gm:
            raise RuleError("You play no character who can do that.", "Ask the GM.", code="no_character")
        return controlled

    def require_control(self, character: Character) -> Character:
        if not self.seat.can_control(character):
            raise RuleError(f"{character.name} is not yours to play.", "Ask the GM.", code="not_controlled")
        return character

    def find_character(self, name: str) -> Character:
        """Return the character visible to the seat that `name` or its handle selects."""
        handles = get_handles(self.campaign, self.seat)
        visible = [each for each in self.campaign.list_characters_in_order() if each.id in handles]
        return match_name(name, visible, lambda each: (self.seat.get_display_name(each), handles[each.id]), "character")

    def may_type_dice(self, character: Character | None) -> bool:
        has_player = self.campaign.get_entity(SEATS, character.owner_id or "") if character else not self.seat.is_gm
        return self.campaign.config.allows_typed_dice or not has_player

    def can_choose_dice_source(self, character: Character | None) -> bool:
        return self.may_type_dice(character) and (character is not None or self.seat.is_gm)

    def get_dice_source(self, character: Character | None) -> DiceSource:
        if not self.can_choose_dice_source(character):
            return "app"
        if character is None:
            return self.campaign.config.dice_source
        return (self.campaign.get_entity(CHARACTERS, character.id) or character).dice_source
