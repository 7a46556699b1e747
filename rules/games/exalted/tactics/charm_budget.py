"""How many motes, and how much Willpower and health, the tactics spend on Charms."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile

from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.tactics import PlannedAction
from tableside.rules.games.exalted import essence
from tableside.rules.games.exalted.charms import CharmUse, KnownCharm
from tableside.rules.games.exalted.combatant import Combatant, CombatStats
from tableside.rules.games.exalted.profile import Profile
from tableside.rules.games.exalted.roll_enhancements import (
    RollEnhancement,
    RollPurpose,
    compute_max_units,
    list_default_specialties,
)
from tableside.rules.games.exalted.schema import Rules
from tableside.rules.games.exalted.state import State

type Action = PlannedAction[Rules, State, Profile]
type CharmUses = tuple[CharmUse, ...]

_MOTE_BUDGET_DIVISOR = 4
"""The units of one Charm cost at most the remaining motes divided by this."""
_HEALTH_RESERVE = 5
"""A Charm is paid for with health levels only if more than this many remain."""


@lru_cache(RULE_CACHE_SIZE)
def _fit_units(charm: KnownCharm, motes: int, stats: CombatStats, purpose: RollPurpose) -> CharmUse:
    """Return the most units within the dice cap whose own price is at most `motes`, or one unit."""
    unit_counts = range(1, compute_max_units(charm, purpose.compute_dice_cap(stats)) + 1)
    counts = takewhile(lambda units: charm.get_use(units).motes - charm.row.motes <= motes, unit_counts)
    return charm.get_use(max(counts, default=1))


def has_spare_willpower(combatant: Combatant) -> bool:
    return 2 * combatant.remaining_willpower > combatant["Willpower"]


def plan_uses(combatant: Combatant, charms: Sequence[KnownCharm], purpose: RollPurpose) -> CharmUses:
    """Return a use of each of `charms`, or () if they exceed the budget together."""
    used_names = combatant.turn.charms
    opens_combo = len(used_names) < 2 and (len(charms) > 1 or used_names not in ((), (charms[0].name,)))
    if opens_combo and not (combatant.profile.combos and has_spare_willpower(combatant)):
        return ()
    motes, uses = combatant.remaining_motes // _MOTE_BUDGET_DIVISOR, []
    for charm in charms:
        use = _fit_units(charm, motes, combatant.stats, purpose) if charm.has_units else charm.get_use()
        if use.health and combatant.health.remaining_levels - use.health <= _HEALTH_RESERVE:
            return ()
        uses.append(use)
    return () if essence.get_charm_error(combatant, uses) else tuple(uses)


def plan_first_use(combatant: Combatant, charms: Iterable[KnownCharm], purpose: RollPurpose) -> CharmUses:
    """Return a use of the first of `charms` that is within the budget, or ()."""
    for charm in charms:
        if uses := plan_uses(combatant, (charm,), purpose):
            return uses
    return ()


@lru_cache(RULE_CACHE_SIZE)
def list_offered_charms(profile: Profile, purpose: RollPurpose) -> Sequence[KnownCharm]:
    return [each for each in profile.charms.values() if each.duration == "instant" and purpose.can_offer_charm(each)]


@lru_cache(RULE_CACHE_SIZE)
def list_charms_by_priority(profile: Profile, purpose: RollPurpose, effects: tuple[str, ...]) -> Sequence[KnownCharm]:
    """Return the Charms with steps for this type of roll, then those with one of `effects`, in that order."""
    offered = [charm for charm in profile.charms.values() if purpose.can_offer_charm(charm)]
    step_charms = [charm for charm in offered if charm.step_roll_type == purpose.roll_type]
    return [*step_charms, *[charm for effect in effects for charm in offered if effect in charm.effects]]


@lru_cache(RULE_CACHE_SIZE)
def list_written_charms(profile: Profile) -> Sequence[KnownCharm]:
    """Return the Charms that have `steps`. Only these are ranked by an estimate, or activated with `use`."""
    return [charm for charm in profile.charms.values() if charm.row.steps and not charm.is_permanent]


def build_enhancement(
    stats: CombatStats, purpose: RollPurpose, uses: CharmUses = (), willpower_use: str = "no"
) -> RollEnhancement:
    specialties = list_default_specialties(stats.profile, purpose)
    return RollEnhancement(uses, willpower_use=willpower_use, specialties=specialties)
