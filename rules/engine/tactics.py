"""The interface through which a game makes choices for the forecast and for `auto`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from tableside.rules.content.rulebook import Rulebook
from tableside.rules.engine.campaign_state import CampaignState
from tableside.rules.engine.entities import Character, Side
from tableside.rules.serialization import Stored
lazy from tableside.rules.engine.battlefield import Battlefield

if TYPE_CHECKING:
    from tableside.rules.engine.command_context import CommandContext

HURT_THRESHOLD = 0.5
"""Below this fraction of health, a character is worth finishing off, healing or defending at a cost."""

OPPOSING_SIDES: dict[Side, Side] = {"party": "foes", "foes": "party"}

type PlannedAction[R: Rulebook, S: Stored, P] = Callable[[CommandContext[R, S, P]], object]
"""A rule function bound to a typed declaration, such as `partial(resolve_attacks, declaration=...)`."""


class Tactics[R: Rulebook, S: Stored, P](ABC):
    """One instance serves every run of a forecast.

    Tactics use no random numbers: `auto` runs again after each answer, and must choose the same.
    """

    omissions: str
    """The options that these tactics never use, as the forecast report lists them."""

    def __init__(self) -> None:
        self._participants: Sequence[Character] | None = None
        """Those that `_sides` was computed from. None once one of them has fallen or recovered."""
        self._is_active: dict[str, bool] = {}
        self._sides: dict[Side, list[Character]] = {}

    @abstractmethod
    def plan_turn(self, campaign: CampaignState[R, S, P], character: Character) -> Iterator[PlannedAction[R, S, P]]:
        """Yield the remaining actions of the turn. Each is run before the next is requested."""

    def choose_defense(self, campaign: CampaignState[R, S, P], defender: Character, request: Any, /) -> Any:
        """Return the game's own defence choice for `request`, or None for the form's default."""
        return None

    @abstractmethod
    def get_health_fraction(self, campaign: CampaignState[R, S, P], character: Character) -> float:
        """Return a value above 0 if `character` can still fight, else 0."""

    @abstractmethod
    def list_active_powers(self, campaign: CampaignState[R, S, P], character: Character) -> Iterable[str]:
        """Return the names of the powers that have no effect unless they are chosen."""

    def get_spent_resources(self, campaign: CampaignState[R, S, P], character: Character) -> dict[str, int]:
        """Map each resource's label to the amount by which it is below its maximum."""
        meters = campaign.game.list_meters(campaign, character)
        return {meter.label: meter.maximum - meter.current_value for meter in meters if meter.style != "number"}

    def is_dead(self, campaign: CampaignState[R, S, P], character: Character) -> bool:
        return campaign.game.get_status(campaign, character) == "dead"

    def _get_cached_health(self, campaign: CampaignState[R, S, P], character: Character) -> float:
        if (fraction := campaign.health_cache.get(character.id)) is None:
            fraction = campaign.health_cache[character.id] = self.get_health_fraction(campaign, character)
            if self._is_active.get(character.id) is not (fraction > 0):
                self._participants = None
        return fraction

    def is_hurt(self, campaign: CampaignState[R, S, P], character: Character) -> bool:
        return self._get_cached_health(campaign, character) < HURT_THRESHOLD

    def is_unhurt(self, campaign: CampaignState[R, S, P], character: Character) -> bool:
        return self._get_cached_health(campaign, character) == 1

    def has_allies(self, campaign: CampaignState[R, S, P], character: Character) -> bool:
        return len(self.get_active_sides(campaign)[character.side]) > 1

    def get_active_sides(self, campaign: CampaignState[R, S, P]) -> dict[Side, list[Character]]:
        """Return the participants who can still fight, by side and in turn order."""
        participants, fractions = campaign.list_participants(), campaign.health_cache
        for character in participants:
            if character.id not in fractions:
                self._get_cached_health(campaign, character)
        if participants is not self._participants:
            self._participants, self._sides = participants, {"party": [], "foes": []}
            self._is_active = {each.id: fractions[each.id] > 0 for each in participants}
            for character in participants:
                if fractions[character.id]:
                    self._sides[character.side].append(character)
        return self._sides

    def list_enemies(self, campaign: CampaignState[R, S, P], character: Character) -> list[Character]:
        """Return the active enemies in order of preference: the worst hurt, else the one opposite.

        On a map, those within reach come first, and then the nearest.
        """
        sides = self.get_active_sides(campaign)
        enemies = sides[OPPOSING_SIDES[character.side]]
        if len(enemies) < 2:
            return enemies
        index = [ally.id for ally in sides[character.side]].index(character.id) % len(enemies)
        rotated = enemies[index:] + enemies[:index]
        rotated.sort(key=lambda enemy: min(HURT_THRESHOLD, campaign.health_cache[enemy.id]))
        return Battlefield(campaign).sort_by_distance(character, rotated) if campaign.battle_map else rotated

    def list_fallen_allies(self, campaign: CampaignState[R, S, P], character: Character) -> list[Character]:
        """Return the allies who are down but not dead."""
        return [
            each
            for each in campaign.list_participants()
            if each.side == character.side
            and not campaign.health_cache.get(each.id)
            and campaign.game.get_status(campaign, each) == "down"
        ]


type AnyTactics = Tactics[Any, Any, Any]
