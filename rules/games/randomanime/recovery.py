"""Regaining HP, Wound Points and MP."""

from tableside.rules.engine.command_log import CommandLog, Event, redact_text
from tableside.rules.engine.durations import DAY, HOUR
from tableside.rules.engine.entities import Character
from tableside.rules.engine.game_interface import ActivityLevel
from tableside.rules.engine.log_entry import EVERYONE, GM_ONLY
from tableside.rules.games.randomanime.combatant import GameContext, get_combatant
from tableside.rules.games.randomanime.damage import log_health_change
from tableside.rules.serialization import replace
from tableside.rules.text import format_count


class MpChanged(Event, frozen=True):
    character: Character
    verb: str
    amount: int
    remaining: int
    is_automatic: bool

    def write_to(self, log: CommandLog) -> None:
        # Logging a concealed character's automatic recovery would disclose that its MP were not full.
        with log.restrict_audience(GM_ONLY if self.is_automatic and self.character.is_concealed else EVERYONE):
            amount = redact_text(self.character, f"{self.amount} MP ({self.remaining} now)", "MP")
            log.add_message(self.character, f" {self.verb} ", amount, ".")


def change_mp(context: GameContext, character: Character, delta: int, is_automatic: bool = False) -> None:
    """Add `delta` to the current MP. A change that `is_automatic` is logged only if it has an effect."""
    combatant = get_combatant(context.campaign, character)
    mp = min(combatant.max_mp, max(0, combatant.mp + delta))
    if (spent_mp := combatant.max_mp - mp) != combatant.state.spent_mp:
        context.campaign.set_state(character, replace(combatant.state, spent_mp=spent_mp))
    if mp != combatant.mp or not is_automatic:
        context.emit_event(
            MpChanged(character, "loses" if delta < 0 else "regains", abs(mp - combatant.mp), mp, is_automatic)
        )


def apply_healing(
    context: GameContext, character: Character, hp: int = 0, real_wounds: int = 0, temporary_wounds: int = 0
) -> None:
    combatant = get_combatant(context.campaign, character)
    if combatant.status == "dead":
        context.log.add_message(character, " is dead, and beyond healing.")
        return
    before, after = (
        combatant.health,
        combatant.health.apply_healing(combatant.max_hp, hp, real_wounds, temporary_wounds),
    )
    context.campaign.set_state(character, combatant.state.with_health(after, combatant.max_hp))
    gains = [f"{after.hp - before.hp} HP"] if hp else []
    if healed_wounds := after.wound_points - before.wound_points:
        gains.append(format_count(healed_wounds, "Wound"))
    log_health_change(context.log, character, before, after, f"heals {' and '.join(gains) or 'nothing'}", "is healed")


def recover_after_scene(context: GameContext, character: Character) -> None:
    combatant = get_combatant(context.campaign, character)
    if combatant.status == "dead":
        return
    if combatant.health.temporary_wounds:
        apply_healing(context, character, temporary_wounds=combatant.health.temporary_wounds)
    change_mp(context, character, combatant.max_mp, is_automatic=True)
    context.campaign.set_state(character, context.campaign.get_state(character).reset_scene())


def apply_rest(context: GameContext, character: Character, seconds: int, activity: ActivityLevel) -> None:
    if activity == "active":
        return
    combatant, settings = get_combatant(context.campaign, character), context.rulebook.settings
    health, has_slept = combatant.health, seconds >= settings.night_hours * HOUR
    healed_wounds, rested_seconds = divmod(combatant.state.rested_seconds + seconds, settings.days_per_wound * DAY)
    hp = combatant.max_hp - health.hp if has_slept else 0
    if hp or (healed_wounds and health.real_wounds):
        apply_healing(context, character, hp, healed_wounds)
    state = replace(
        context.campaign.get_state(character),
        rested_seconds=rested_seconds if health.real_wounds > healed_wounds else 0,
        used_daily_gimmicks=() if has_slept else combatant.state.used_daily_gimmicks,
    )
    context.campaign.set_state(character, state)
