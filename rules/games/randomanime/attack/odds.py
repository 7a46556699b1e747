"""The outcomes of one attack, or of several against one target, as the odds report them."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import AttackOutcome, AttackResolution, Continuation, RollRequest
from tableside.rules.games.randomanime.attack.resolution import AttackParameters
from tableside.rules.games.randomanime.health import Health


class AttackProgress(NamedTuple):
    """The target's health, and the accumulated result of the attacks so far."""

    health: Health
    temporary_hp: int
    has_hit: bool = False
    net_damage: int = 0
    has_dropped: bool = False

    def apply_roll(self, parameters: AttackParameters, final_total: int) -> AttackProgress:
        if (result := parameters.check.compute_result(final_total)) is None:
            return self
        injury = parameters.compute_injury(result, self.temporary_hp)
        damage = injury.damage or 0
        absorbed = min(damage, self.temporary_hp)
        health = self.health.apply_injury(injury._replace(damage=damage - absorbed))
        has_dropped = health.status != self.health.status
        return AttackProgress(health, self.temporary_hp - absorbed, True, self.net_damage + damage, has_dropped)

    def get_outcome(self) -> AttackOutcome:
        return AttackOutcome(self.has_hit, self.net_damage, self.has_dropped)


def _roll_unless_dropped(
    request: RollRequest[int], parameters: AttackParameters, progress: AttackProgress
) -> AttackProgress | Continuation[AttackProgress]:
    return progress if progress.has_dropped else Continuation(request, partial(progress.apply_roll, parameters))


def build_sequence_resolution(
    target: Character, initial: AttackProgress, attacks: Sequence[tuple[RollRequest[int], AttackParameters]]
) -> AttackResolution[AttackProgress]:
    """Chain `attacks` against `target`, stopping once its status changes."""
    steps = [partial(_roll_unless_dropped, request, parameters) for request, parameters in attacks]
    return AttackResolution(target, initial, steps, AttackProgress.get_outcome, attack_count=len(attacks))
