"""A command context that runs the real rules without a log or stored dice."""

from collections.abc import Hashable, Sequence
from typing import Any

from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command import Action, Command
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.command_log import CommandLog, Event, MessagePiece
from tableside.rules.engine.entities import Character
from tableside.rules.engine.events import PowerUsed
from tableside.rules.engine.executor import create_context
from tableside.rules.engine.permissions import Permissions
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.engine.roller import Roller
from tableside.rules.modifiers import ModifierTotal
from tableside.rules.serialization import Origin


class SimulationLog(CommandLog):
    """Formats nothing. It keeps only what the statistics need."""

    def __init__(self, permissions: Permissions) -> None:
        super().__init__(permissions)
        self.used_powers: set[tuple[str, str]] = set()
        """Pairs of a character's name and a power's name."""
        self.attack_count = 0

    def record_event(self, event: Event) -> None:
        if isinstance(event, PowerUsed):
            self.used_powers.add((event.character.name, event.power_name))

    def add_message(self, *pieces: MessagePiece, origin: Origin | None = None) -> None:
        pass

    add_announcement = add_detail = add_message

    def summarize_attack(self, *_: object) -> None:
        pass

    def add_breakdown(self, label: str, total: ModifierTotal, owners: Sequence[Character]) -> None:
        pass

    def announce_unseen_attack(self, target: Character) -> None:
        self.attack_count += 1


class SimulationRoller(Roller):
    def make_roll[T: Hashable](self, request: RollRequest[T]) -> T:
        self.campaign.mark_effects_used(request.modifiers)
        self.source.stream_key = request.character.name if request.character else "", request.label
        return request.term.roll_dice(self.source)

    def roll_all(self, requests: Sequence[RollRequest[Any]]) -> list[Any]:
        return [self.make_roll(request) for request in requests]


def create_simulation_context(campaign: AnyCampaignState, source: RandomSource) -> AnyContext:
    """Return a context for a whole fight. `campaign` is never changed."""
    return create_context(
        campaign, Action(Command("next")), source, log_type=SimulationLog, roller_type=SimulationRoller
    )
