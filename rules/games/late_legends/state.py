"""A character's stored state, and its transitions."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta, field

from tableside.rules.engine.campaign_state import CampaignState
from tableside.rules.engine.command_context import CommandContext
from tableside.rules.games.late_legends.profile import Profile
from tableside.rules.games.late_legends.schema import Rules
from tableside.rules.serialization import Stored, replace

READY_COOLDOWNS = (0, 0, 0, 0)


class State(Stored, frozen=True):
    lost_health: int = field(default=0, name="lost")
    """For a summon, lost stacks."""
    shield: int = 0
    is_dead: bool = field(default=False, name="dead")
    """Set only by the narrator's ruling."""
    actions: int = 0
    specials: int = 0
    abilities: int = 0
    reactions: int = 0
    cooldowns: Annotated[tuple[int, ...], Meta(min_length=4, max_length=4)] = READY_COOLDOWNS
    """Turns until each slot is ready, by rarity. The Ultimate's is 1 once it is spent."""
    artifact_uses: frozendict[str, int] = field(default=frozendict(), name="used")
    """The number of uses of each artifact since it was last refilled."""
    joined_round: int = field(default=0, name="joined")
    last_acted_round: int = field(default=0, name="acted")
    turn_start_snapshot: tuple[int, ...] = field(default=(), name="untouched")
    """The reactions that this turn gave, then the cooldowns before it. Empty once the turn is taken.

    A narrated round can end without the turn, which `cancel_turn` then reverts.
    """
    summoner_id: str = field(default="", name="summoner")

    @property
    def resources(self) -> dict[str, int]:
        """The remaining amount for each key of `RESOURCES`."""
        return {
            "actions": self.actions,
            "specials": self.specials,
            "abilities": self.abilities,
            "reactions": self.reactions,
        }

    def with_resources(self, amounts: Mapping[str, int]) -> State:
        return replace(
            self,
            actions=amounts.get("actions", self.actions),
            specials=amounts.get("specials", self.specials),
            abilities=amounts.get("abilities", self.abilities),
            reactions=amounts.get("reactions", self.reactions),
        )

    def with_cooldown(self, slot_index: int, turn_count: int) -> State:
        return replace(self, cooldowns=(*self.cooldowns[:slot_index], turn_count, *self.cooldowns[slot_index + 1 :]))

    def with_artifact_uses(self, name: str, use_count: int) -> State:
        return replace(self, artifact_uses=self.artifact_uses | {name: use_count})

    def begin_turn(self, actions: int, gained_reactions: int) -> State:
        common, rare, epic, ultimate = self.cooldowns
        return replace(
            self,
            actions=actions,
            reactions=self.reactions + gained_reactions,
            cooldowns=(max(0, common - 1), max(0, rare - 1), max(0, epic - 1), ultimate),
            turn_start_snapshot=(gained_reactions, *self.cooldowns),
        )

    def commit_turn(self, round_number: int) -> State:
        return replace(self, last_acted_round=round_number, turn_start_snapshot=())

    def cancel_turn(self) -> State:
        gained_reactions, *cooldowns = self.turn_start_snapshot
        reactions = max(0, self.reactions - gained_reactions)
        return replace(self, reactions=reactions, cooldowns=tuple(cooldowns), turn_start_snapshot=())


type GameState = CampaignState[Rules, State, Profile]
type GameContext = CommandContext[Rules, State, Profile]
