"""Changes to Life Points, pools and penalties, and the consequences of criticals."""

from tableside.rules.engine import effects
from tableside.rules.engine.command_log import CommandLog, redact_text
from tableside.rules.engine.entities import Character
from tableside.rules.engine.events import DamageApplied
from tableside.rules.engine.game_interface import CharacterStatus
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.games.anima import action_economy, criticals
from tableside.rules.games.anima.casting import zeon
from tableside.rules.games.anima.combatant import GameContext, build_resistance_roll, get_combatant
from tableside.rules.games.anima.dice_terms.open_rolls import ClosedRoll
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import DAMAGE_TYPES, Aim, Location, get_combined_origin
from tableside.rules.games.anima.state import BLEEDING, DYING, SURVIVAL_TIMER, UNCONSCIOUS
from tableside.rules.modifiers import Modifier, sum_modifiers
from tableside.rules.serialization import replace
lazy from tableside.rules.games.anima.casting import concentration

WOUND_KINDS = ("lp", *DAMAGE_TYPES)
"""The kinds of damage that can cause a critical."""

_STATUS_MESSAGES = {"up": " comes to.", "down": " falls, between life and death.", "dead": " dies."}


def _log_life_points(
    log: CommandLog, character: Character, amount: int, previous_status: CharacterStatus, verb: str, public_verb: str
) -> None:
    """Players read only `public_verb` if `character` is concealed."""
    combatant = get_combatant(log.campaign, character)
    text = redact_text(character, f" {verb} {amount} LP: {combatant.life_points} left", f" {public_verb}")
    log.add_message(character, text, ".")
    if combatant.status != previous_status:
        log.add_message(character, _STATUS_MESSAGES[combatant.status], origin="public")


class LifePointsLost(DamageApplied, frozen=True):
    previous_status: CharacterStatus
    verb: str
    public_verb: str

    def write_to(self, log: CommandLog) -> None:
        _log_life_points(log, self.character, self.amount, self.previous_status, self.verb, self.public_verb)


def set_life_points(context: GameContext, character: Character, life_points: int) -> None:
    combatant = get_combatant(context.campaign, character)
    state, maximum = combatant.state, combatant.max_life_points
    if life_points >= 0 and SURVIVAL_TIMER in state.timer_progress:
        state = state.with_timer(SURVIVAL_TIMER, 0)
    lost_life_points = maximum - min(max(life_points, combatant.death_threshold), maximum)
    if state.mended_life_points and not lost_life_points:
        state = replace(state, mended_life_points=0)
    context.campaign.set_state(character, replace(state, lost_life_points=lost_life_points))


def lose_life_points(
    context: GameContext, character: Character, amount: int, verb: str = "loses", public_verb: str = "is hurt"
) -> None:
    before = get_combatant(context.campaign, character)
    set_life_points(context, character, before.life_points - amount)
    context.emit_event(LifePointsLost(character, amount, before.status, verb, public_verb))


def heal_character(
    context: GameContext, character: Character, amount: int, verb: str = "regains", public_verb: str = "is healed"
) -> None:
    before = get_combatant(context.campaign, character)
    if before.status == "dead":
        context.log.add_message(character, " is dead, and beyond healing.")
        return
    amount = min(amount, before.max_life_points - before.life_points)
    set_life_points(context, character, before.life_points + amount)
    _log_life_points(context.log, character, amount, before.status, verb, public_verb)


def kill_character(context: GameContext, character: Character) -> None:
    context.campaign.set_state(character, replace(context.campaign.get_state(character), is_dead=True))
    context.log.add_message(character, _STATUS_MESSAGES["dead"], origin="public")


def list_pools(profile: Profile, kind: str) -> list[str]:
    """Return the keys of the pools that damage or healing of `kind` changes."""
    return [key for key in profile.pools if key.partition("_")[0] == kind]


def lacks_pool(profile: Profile, kind: str) -> bool:
    return kind in ("zeon", "ki", "pp") and not list_pools(profile, kind)


def set_pool(context: GameContext, character: Character, pool: str, value: int) -> None:
    campaign = context.campaign
    size = campaign.get_profile(character).pools[pool].size
    campaign.set_state(
        character, campaign.get_state(character).with_spent_points(pool, size - min(max(value, 0), size))
    )


def change_pool(context: GameContext, character: Character, pool: str, delta: int) -> None:
    before = get_combatant(context.campaign, character).get_remaining_points(pool)
    set_pool(context, character, pool, before + delta)
    combatant = get_combatant(context.campaign, character)
    after, label = combatant.get_remaining_points(pool), combatant.profile.pools[pool].label
    amount_text = redact_text(character, f"{abs(after - before)} {label}: {after} left", label)
    context.log.add_message(character, " loses " if delta < 0 else " regains ", amount_text, ".")


def change_penalties(context: GameContext, character: Character, pain: int = 0, injury: int = 0) -> None:
    state = context.campaign.set_state(character, context.campaign.get_state(character).add_penalties(pain, injury))
    penalties = {"pain": state.pain, "lasting injury": state.injury}
    text = " and ".join(f"{name} {-amount}" for name, amount in penalties.items() if amount) or "no pain or injury"
    public_text = " is hampered" if pain + injury > 0 else " is eased"
    context.log.add_message(character, redact_text(character, f" has {text}", public_text), ".", origin="public")


def _apply_timed_condition(context: GameContext, character: Character, label: str) -> None:
    """Apply condition `label` with its timer at zero, unless `character` already has it."""
    if not context.campaign.find_effect(character, label):
        context.campaign.set_state(character, context.campaign.get_state(character).with_timer(label, 0))
        effects.apply_effect(context, character, label, effects.UNTIL_REMOVED)


def apply_plain_damage(context: GameContext, character: Character, amount: int) -> int:
    """Take `amount` from temporary health, then from Life Points. Return the Life Points lost."""
    loss = effects.absorb_damage(context, character, amount)
    if loss or not amount:
        lose_life_points(context, character, loss)
    if loss and ((state := context.campaign.get_state(character)).accumulation or state.concentration):
        concentration.end_concentration(context, character)
        zeon.withstand_damage(context, character, loss)
    return loss


def apply_wound(
    context: GameContext, character: Character, amount: int, aim: Aim | None = None, critical_bonus: int = 0
) -> None:
    """Apply `amount` of damage, and resolve the critical if it causes one."""
    before = get_combatant(context.campaign, character)
    loss = apply_plain_damage(context, character, amount)
    if before.status != "dead" and criticals.is_critical(loss, before.life_points, before.death_threshold):
        _resolve_critical(context, character, loss, aim, critical_bonus)


def _resolve_critical(context: GameContext, character: Character, loss: int, aim: Aim | None, bonus: int) -> None:
    context.log.add_message(character, " suffers a critical.", origin="public")
    combatant = get_combatant(context.campaign, character)
    modifiers = sum_modifiers(Modifier("LP lost", loss), Modifier("bonus", bonus, "public"))
    roll = RollRequest(character, "critical level", ClosedRoll(modifiers.total), modifiers)
    level = criticals.compute_critical_level(context.roller.make_roll(roll), criticals.halves_criticals(combatant))
    context.begin_roll(character, "check")
    roll, resistance = build_resistance_roll(context.campaign, character, "PhR", level)
    total = context.roller.make_roll(roll)
    if resistance.is_success(total):
        context.log.add_message(character, " withstands it.")
        return
    failure_margin = level - total
    injury = failure_margin // 2 if failure_margin >= criticals.SERIOUS_FAILURE_MARGIN else 0
    change_penalties(context, character, failure_margin - injury, injury)
    if failure_margin >= criticals.SERIOUS_FAILURE_MARGIN:
        if combatant.profile.has_damage_resistance:
            turn = replace(
                action_economy.get_turn_state(context, character), halt_reason=action_economy.ON_THE_DEFENSIVE
            )
            action_economy.set_turn_state(context, character, turn)
        location = _determine_location(context, character, aim)
        context.log.add_message(character, f" is struck in the {location.name}.", origin=location.origin)
        if criticals.is_lethal(failure_margin, location.part):
            kill_character(context, character)
            return
        if failure_margin >= criticals.MAIMING_FAILURE_MARGIN and location.part == "limb":
            label = f"{location.name.capitalize()} destroyed"
            effects.apply_effect(context, character, label, effects.UNTIL_REMOVED, origin="public")
        if criticals.is_knockout(failure_margin, location.part):
            _apply_timed_condition(context, character, UNCONSCIOUS)
        if failure_margin >= criticals.MORTAL_FAILURE_MARGIN:
            _apply_timed_condition(context, character, DYING)
    _apply_timed_condition(context, character, BLEEDING)


def _determine_location(context: GameContext, character: Character, aim: Aim | None) -> Location:
    if aim:
        return Location(name=aim.strikes or aim.name, part=aim.part, origin=get_combined_origin("house", aim))
    face = context.roller.make_roll(RollRequest(character, "location", ClosedRoll()))
    return criticals.get_location(context.rulebook, face)
