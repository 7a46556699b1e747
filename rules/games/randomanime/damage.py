"""Applying and logging changes to health."""

from tableside.rules.engine import effects
from tableside.rules.engine.command_log import CommandLog, redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.engine.events import DamageApplied
from tableside.rules.games.randomanime.combatant import GameContext, get_combatant
from tableside.rules.games.randomanime.health import Health, Injury
from tableside.rules.text import format_count, format_list

_STATUS_MESSAGES = {"up": " wakes.", "down": " falls unconscious.", "dead": " dies."}


def log_health_change(
    log: CommandLog, character: Character, before: Health, after: Health, text: str, redacted_text: str
) -> None:
    """Players read `redacted_text` in place of `text` and the remaining health if `character` is concealed."""
    remaining = f"{after.hp} HP"
    if after.real_wounds or after.temporary_wounds or before.real_wounds or before.temporary_wounds:
        temporary_text = f" ({after.temporary_wounds} temporary)" if after.temporary_wounds else ""
        remaining += f", {format_count(after.wound_points, 'Wound Point')}{temporary_text}"
    log.add_message(character, redact_text(character, f" {text}: {remaining} left", f" {redacted_text}"), ".")
    if after.status != before.status:
        log.add_message(character, _STATUS_MESSAGES[after.status], origin="text")


class InjuryApplied(DamageApplied, frozen=True):
    injury: Injury
    before: Health
    after: Health
    redacted_text: str

    def write_to(self, log: CommandLog) -> None:
        damage, wounds, temporary_wounds = self.injury
        losses = [] if damage is None else [f"{damage} damage"]
        for count, noun in ((wounds, "Wound"), (temporary_wounds, "temporary Wound")):
            if count is not None:
                losses.append(format_count(count, noun))
        text = f"takes {format_list(losses, 'and')}"
        log_health_change(log, self.character, self.before, self.after, text, self.redacted_text)


def apply_injury(context: GameContext, character: Character, injury: Injury, redacted_text: str) -> None:
    if injury.damage and context.campaign.list_effects(character):
        injury = injury._replace(damage=effects.absorb_damage(context, character, injury.damage))
    combatant = get_combatant(context.campaign, character)
    health = combatant.health.apply_injury(injury)
    context.campaign.set_state(character, combatant.state.with_health(health, combatant.max_hp))
    context.emit_event(InjuryApplied(character, injury.damage or 0, injury, combatant.health, health, redacted_text))
