"""Keeping the effects of a secret source, and their labels, from the players."""

from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.entities import CHARACTERS, EFFECTS, Effect
from tableside.rules.modifiers import EffectModifier, ModifierTotal
from tableside.rules.serialization import replace

SECRET_EFFECT_LABEL = "hidden effect"


def has_secret_source(campaign: AnyCampaignState, effect: Effect) -> bool:
    source = campaign.get_entity(CHARACTERS, effect.source_id or "")
    return source is not None and campaign.is_secret(source)


def redact_modifiers(campaign: AnyCampaignState, total: ModifierTotal) -> ModifierTotal:
    """Return `total` with `SECRET_EFFECT_LABEL` as the reason of each modifier whose effect has a secret source."""
    labels = [effect.label for effect in campaign.get_entities(EFFECTS).values() if has_secret_source(campaign, effect)]
    if not labels:
        return total
    # A game may qualify the label in a reason, as in "soak, Curse".
    return ModifierTotal(
        tuple(
            replace(part, reason=SECRET_EFFECT_LABEL, origin=None)
            if isinstance(part, EffectModifier) and any(label in part.reason for label in labels)
            else part
            for part in total.parts
        )
    )
