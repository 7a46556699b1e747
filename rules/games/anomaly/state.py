"""What a character has lost, spent or changed in play."""

from collections.abc import Mapping

import msgspec

from tableside.rules.serialization import Stored, replace


class State(Stored, frozen=True):
    # The points that each pool has lost.
    blood: int = 0
    endurance: int = 0
    nerve: int = 0
    stamina: int = 0
    swiftness: int = 0
    work: int = 0
    is_stable: bool = msgspec.field(default=False, name="stable")
    is_collapsed: bool = msgspec.field(default=False, name="collapsed")
    """Whether Nerve reached its minimum. A night's rest clears it; healing does not."""
    actions_used: int = msgspec.field(default=0, name="actions")
    extra_actions: int = 0
    """Granted by a power, for the current turn or the next. Each also allows another attack."""
    attacks_made: int = msgspec.field(default=0, name="attacks")
    defenses_made: int = msgspec.field(default=0, name="defences")
    expended_feats: tuple[str, ...] = msgspec.field(default=(), name="expended")
    """Feat names, repeated once for each use."""
    triggered_impacts: tuple[tuple[str, str], ...] = msgspec.field(default=(), name="openings")
    """The (feat name, opponent id) of each Impact feat that the last attack triggered and that is still unused."""
    wielded_weapon: str | None = msgspec.field(default=None, name="wielding")
    """None means the sheet's main weapon."""
    cover_rating: int | None = msgspec.field(default=None, name="cover")
    rest_seconds: int = msgspec.field(default=0, name="rested")
    """The duration of the current rest."""
    bleeding_seconds: int = msgspec.field(default=0, name="bleeding")
    """Seconds toward the next loss of Blood outside a fight."""

    def with_pool_losses(self, losses: Mapping[str, int]) -> State:
        """Return the state with the total loss of each pool in `losses` replaced."""
        return replace(
            self,
            blood=losses.get("blood", self.blood),
            endurance=losses.get("endurance", self.endurance),
            nerve=losses.get("nerve", self.nerve),
            stamina=losses.get("stamina", self.stamina),
            swiftness=losses.get("swiftness", self.swiftness),
            work=losses.get("work", self.work),
        )

    def spend_actions(self, action_count: int) -> State:
        return replace(self, actions_used=self.actions_used + action_count)

    def record_attack(self) -> State:
        return replace(self, attacks_made=self.attacks_made + 1, triggered_impacts=())

    def record_defense(self) -> State:
        return replace(self, defenses_made=self.defenses_made + 1, triggered_impacts=())

    def expend_feat(self, feat_name: str) -> State:
        return replace(self, expended_feats=(*self.expended_feats, feat_name))

    def start_turn(self) -> State:
        return replace(self, actions_used=0, attacks_made=0, defenses_made=0)

    def end_turn(self) -> State:
        return replace(self, actions_used=0, extra_actions=0, attacks_made=0)

    def leave_fight(self) -> State:
        return replace(self.end_turn(), defenses_made=0, triggered_impacts=(), cover_rating=None, wielded_weapon=None)
