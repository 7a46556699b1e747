"""Mark the derived stats that a campaign's overrides affect.

Each stat is recomputed under the default rulebook and compared, so formulas need not declare their inputs.
"""

from collections.abc import Callable, Sequence
from functools import cache

from tableside.rules.engine.campaign_state import AnyCampaignState, CampaignState
from tableside.rules.engine.game_interface import AnyGame
from tableside.rules.modifiers import ModifierTotal
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import DerivedStat


@cache
def _get_default_campaign(game: AnyGame) -> AnyCampaignState:
    return CampaignState(game, {})


def compute_with_provenance(
    campaign: AnyCampaignState, compute_stats: Callable[[AnyCampaignState], Sequence[DerivedStat]]
) -> Sequence[DerivedStat]:
    """Return `compute_stats(campaign)`, with the origin "table" on each value that an override changed."""
    stats = compute_stats(campaign)
    if all(key.startswith("bestiary.") for key in campaign.rulebook.ruled):
        return stats
    default_campaign = campaign.with_rules_of(_get_default_campaign(campaign.game))
    default_stats = {stat.label: stat for stat in compute_stats(default_campaign)}
    return [_mark_overridden(stat, default_stats.get(stat.label, DerivedStat("", ""))) for stat in stats]


def _mark_overridden(stat: DerivedStat, default_stat: DerivedStat) -> DerivedStat:
    default_parts = {(part.reason, part.amount) for part in default_stat.breakdown.parts}
    parts = [
        replace(part, origin="table") if part.origin and (part.reason, part.amount) not in default_parts else part
        for part in stat.breakdown.parts
    ]
    origin = "table" if stat.origin and stat.text != default_stat.text else stat.origin
    return replace(stat, breakdown=ModifierTotal(tuple(parts)), origin=origin)
