"""Describes what an effect does, for the log and the screens."""

from tableside.rules.engine import effects
from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.command_log import CommandLog, Event
from tableside.rules.engine.entities import CHARACTERS, Effect
from tableside.rules.engine.log_entry import GM_ONLY
from tableside.rules.serialization import replace

_ATTACK_FLAG_TEXTS = {
    effects.DENIES_DEFENSE: "denies the target any defence",
    effects.IGNORES_ARMOR: "ignores armor",
    effects.DAMAGE_MULTIPLIER: "multiplies damage by {}",
}


def format_signed(amount: int | str) -> str:
    """Format a number or dice notation with its sign: "+2", "-1d4"."""
    return str(amount) if str(amount).startswith("-") else f"+{amount}"


def get_stat_modifiers(effect: Effect) -> dict[str, int]:
    """Return the fixed modifiers of `effect`, without its attack flags."""
    return {key: amount for key, amount in effect.modifiers.items() if key not in _ATTACK_FLAG_TEXTS}


def _describe_modifier(campaign: AnyCampaignState, stat_key: str, amount: int | str) -> str:
    label = next((stat.label for stat in campaign.game.stats if stat.id == stat_key), stat_key.replace("_", " "))
    return f"{format_signed(amount)} to {label}"


def describe_stat_modifiers(campaign: AnyCampaignState, effect: Effect) -> list[str]:
    return [_describe_modifier(campaign, key, amount) for key, amount in get_stat_modifiers(effect).items()]


def describe_behavior(campaign: AnyCampaignState, effect: Effect, knows_source: bool = True) -> list[str]:
    """Return a clause for each thing that `effect` does, other than its fixed modifiers.

    Unless `knows_source`, a trigger is reduced to its moment, since its amounts are the source's numbers.
    """
    health_unit = "left" if effect.label == effects.SHIELD_LABEL else "temporary health"
    clauses = [f"{effect.temporary_health} {health_unit}"] if effect.temporary_health else []
    clauses += [_describe_modifier(campaign, key, dice) for key, dice in effect.dice_modifiers.items()]
    clauses += [
        text.format(effect.modifiers[key]) for key, text in _ATTACK_FLAG_TEXTS.items() if key in effect.modifiers
    ]
    clauses += [f"{effect.accumulated} gathered"] if effect.accumulated else []
    if not knows_source:
        clauses += dict.fromkeys(f"takes effect {text.partition(':')[0]}" for text in effect.triggers)
    elif effect.triggers:
        clauses += campaign.game.power_rules.describe_triggers(campaign.rulebook, effect)
        clauses += [f"with {name} {value}" for name, value in effect.variables.items()]
    period = effect.upkeep_period
    clauses += [
        f"upkeep {amount} {key.replace('_', ' ')} a {period}" for key, amount in effect.upkeep.items() if amount
    ]
    return clauses + [f"{amount} {key.replace('_', ' ')} committed" for key, amount in effect.committed.items()]


class EffectExtended(Event, frozen=True):
    """Logs what `effect` does and `previous` did not. Temporary health has its own message."""

    previous: Effect | None
    """None for a new effect. Its fixed modifiers are then omitted if its label implies them."""
    effect: Effect

    def write_to(self, log: CommandLog) -> None:
        campaign, effect = log.campaign, self.effect
        target = campaign.get_character(effect.target_id)
        source = campaign.get_entity(CHARACTERS, effect.source_id or "")
        is_implied = effect.label in campaign.rulebook.conditions or any(
            format_signed(amount) in effect.label for amount in effect.modifiers.values()
        )
        implied_modifiers = effect.modifiers if is_implied else frozendict()
        previous = self.previous or Effect("", target.id, effect.label, effect.expiration, implied_modifiers)
        known_clauses, clauses = (
            describe_stat_modifiers(campaign, each) + describe_behavior(campaign, replace(each, temporary_health=0))
            for each in (previous, effect)
        )
        if new_clauses := [clause for clause in clauses if clause not in known_clauses]:
            is_secret = target.is_concealed or (source is not None and source.is_concealed)
            with log.restrict_audience(GM_ONLY if is_secret else effects.get_audience(campaign, effect)):
                log.add_message(target, f"'s {effect.label}: {'; '.join(new_clauses)}.")
