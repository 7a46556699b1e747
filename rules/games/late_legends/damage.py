"""Changes to health and shield, and their log messages."""

from tableside.rules.engine import effects, turn_order
from tableside.rules.engine.command_log import CommandLog, Event, redact_text
from tableside.rules.engine.entities import CHARACTERS, Character
from tableside.rules.engine.events import DamageApplied
from tableside.rules.games.late_legends.action_economy import is_in_battle
from tableside.rules.games.late_legends.combatant import Combatant, Health, get_combatant
from tableside.rules.games.late_legends.state import GameContext
from tableside.rules.serialization import replace
from tableside.rules.text import format_count


class HealthChanged(Event, frozen=True):
    character: Character
    before: Combatant
    health: Health
    description: str
    redacted_description: str

    def write_to(self, log: CommandLog) -> None:
        character, state = self.character, self.before.state
        previous, current = self.before.health.current, self.health.current
        remaining = format_count(current, "stack") if state.summoner_id else f"{current} health"
        if self.health.shield or state.shield:
            remaining += f", {self.health.shield} shield"
        text = redact_text(character, f" {self.description}: {remaining}", f" {self.redacted_description}")
        log.add_message(character, text, ".")
        if state.is_dead or (current <= 0 and state.summoner_id):
            return
        if current <= 0 < previous and character.is_hero:
            log.add_message(character, " falls unconscious.", origin="public")
        elif current <= 0 < previous:
            log.add_message(character, " is out.", origin="house")
        elif previous <= 0 < current:
            log.add_message(character, " wakes.", origin="public")
        if character.is_hero and current <= self.before.settings.death_at < previous:
            origin = self.before.rulebook.get_setting_origin("death_at", "public")
            log.add_message(character, " may die: the narrator rules on it, with “fate”.", origin=origin)


def is_present(context: GameContext, character: Character) -> bool:
    """Return False for a summon that was removed earlier in the command."""
    return context.campaign.get_entity(CHARACTERS, character.id) is not None


def is_up(context: GameContext, character: Character) -> bool:
    return is_present(context, character) and get_combatant(context.campaign, character).status == "up"


def set_health(
    context: GameContext,
    character: Character,
    health: Health,
    description: str,
    redacted_description: str,
    damage: int = 0,
) -> None:
    """Store and log `health`. Players read `redacted_description` if `character` is concealed.

    `damage` is the amount dealt, if the change results from damage.
    """
    combatant = get_combatant(context.campaign, character)
    if absorbed := combatant.health.temporary - health.temporary:
        effects.absorb_damage(context, character, absorbed)
    state = replace(combatant.state, lost_health=combatant.max_health - health.current, shield=health.shield)
    context.campaign.set_state(character, state)
    context.emit_event(HealthChanged(character, combatant, health, description, redacted_description))
    if damage:
        context.emit_event(DamageApplied(character, damage))
    if health.current <= 0 and state.summoner_id and not state.is_dead:
        turn_order.leave_fight(context, [character])


def apply_damage(context: GameContext, character: Character, amount: int, kind: str = "plain") -> None:
    combatant = get_combatant(context.campaign, character)
    health = combatant.health
    if kind == "shield":
        loss = min(amount, health.shield)
        new_health = health._replace(shield=health.shield - loss)
        set_health(context, character, new_health, f"loses {loss} shield", "loses shield")
    elif kind == "health":
        new_health = health._replace(current=max(combatant.min_health, health.current - amount))
        set_health(context, character, new_health, f"loses {amount} health", "is hurt", amount)
    elif combatant.state.summoner_id:
        loss = min(1, amount)
        set_health(context, character, health.apply_damage(loss, 0), "is damaged", "is damaged", loss)
    else:
        description = f"takes {amount} {'True Damage' if kind == 'true' else 'damage'}"
        set_health(
            context, character, health.apply_damage(amount, combatant.min_health), description, "is hurt", amount
        )


def apply_healing(context: GameContext, character: Character, amount: int, kind: str = "plain") -> None:
    combatant = get_combatant(context.campaign, character)
    health = combatant.health
    if combatant.state.is_dead:
        context.log.add_message(character, " is dead, and beyond healing.")
    elif combatant.state.summoner_id and kind != "health":
        context.log.add_message(character, " has stacks, not health or shield.", origin="public")
    elif kind == "shield":
        new_health = health._replace(shield=health.shield + amount)
        set_health(context, character, new_health, f"gains {amount} shield", "is shielded")
    else:
        overflows_to_shield = kind == "plain" and is_in_battle(context.campaign, character)
        new_health = health.apply_healing(amount, combatant.max_health, overflows_to_shield)
        health_gain, shield_gain = new_health.current - health.current, new_health.shield - health.shield
        gains = [f"heals {health_gain}"] if health_gain or not shield_gain else []
        gains += [f"gains {shield_gain} shield"] if shield_gain else []
        set_health(context, character, new_health, " and ".join(gains), "is healed")
