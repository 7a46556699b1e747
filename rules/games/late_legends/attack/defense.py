"""A target's choice of defence: the available rolls and reaction powers, the default, and the form."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tableside.rules.combat.attack_sequence import DEFENSE_FORM
from tableside.rules.engine.combatant import RULE_CACHE_SIZE
from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import Option
from tableside.rules.games.late_legends import powers
from tableside.rules.games.late_legends.combatant import Combatant, CombatStats, clamp_advantage, get_combatant
from tableside.rules.games.late_legends.compiled_power import CompiledPower, list_usable_powers
from tableside.rules.games.late_legends.dice_terms import ChanceRoll
from tableside.rules.games.late_legends.state import GameContext
from tableside.rules.modifiers import Modifier
from tableside.rules.text import format_count

REACTION_COSTS = {"block": 1, "dodge": 2}
NO_DEFENSE = "none"

_ON_FAILURE_OPTIONS = (
    Option("stop", "take the hit", short_name="stop"),
    Option("again", "choose again", short_name="again"),
)


class DefenseChoice(NamedTuple):
    roll_kind: str = NO_DEFENSE
    retries_on_failure: bool = False
    """Whether the defender chooses another roll after each failure."""
    modifiers: tuple[Modifier, ...] = ()
    reaction_power: CompiledPower | None = None
    """If set, it is used instead of the roll, and the defender then chooses again."""


def get_chance_stat(roll_kind: str, damage_type: str) -> str:
    return "dodge" if roll_kind == "dodge" else f"{damage_type}_block"


def count_available_reactions(combatant: Combatant) -> int:
    if combatant.status != "up" or combatant.state.summoner_id:
        return 0
    # Against an attack forced outside a battle, the defender has the reactions that a battle starts with.
    return combatant.state.reactions if combatant.is_in_fight else combatant.profile.reactions


def list_affordable_rolls(damage_type: str, reactions: int) -> list[str]:
    """True Damage cannot be blocked."""
    return [
        roll_kind
        for roll_kind, cost in REACTION_COSTS.items()
        if cost <= reactions and (roll_kind == "dodge" or damage_type != "true")
    ]


def list_reaction_powers(combatant: Combatant) -> list[CompiledPower]:
    return [
        power
        for power in list_usable_powers(combatant.rulebook, combatant.profile)
        if power.is_reaction
        and combatant.is_in_fight
        and count_available_reactions(combatant)
        and not powers.get_unavailable_reason(combatant, power)
        and not power.definition.gather_rate
    ]


def select_best_roll(stats: CombatStats, damage_type: str, reactions: int) -> str:
    """Return the affordable roll with the highest chance above 0, else `NO_DEFENSE`. A block wins a tie."""
    chances = {NO_DEFENSE: 0} | {
        roll_kind: stats.compute_stat(get_chance_stat(roll_kind, damage_type)).total
        for roll_kind in list_affordable_rolls(damage_type, reactions)
    }
    return max(chances, key=chances.__getitem__)


@lru_cache(RULE_CACHE_SIZE)
def select_default_defense(stats: CombatStats, damage_type: str, reactions: int) -> DefenseChoice:
    mode = stats.settings.automatic_defence
    roll_kind = NO_DEFENSE if mode == "none" else select_best_roll(stats, damage_type, reactions)
    return DefenseChoice(roll_kind, mode == "until one succeeds")


@lru_cache(RULE_CACHE_SIZE)
def list_roll_options(stats: CombatStats, damage_type: str, reactions: int) -> Sequence[Option]:
    options = []
    for roll_kind in list_affordable_rolls(damage_type, reactions):
        chance = stats.compute_stat(get_chance_stat(roll_kind, damage_type)).total
        term = ChanceRoll(chance, clamp_advantage(stats.compute_advantage(roll_kind)))
        failure, _, perfect = term.compute_grade_probabilities()
        odds_text = f"{1 - failure:.0%}" + (f", perfect {perfect:.0%}" if perfect else "")
        cost_text = format_count(REACTION_COSTS[roll_kind], "reaction")
        options.append(Option(roll_kind, roll_kind, f"{odds_text} · {cost_text}"))
    return [*options, Option(NO_DEFENSE, NO_DEFENSE, "take the hit")]


def ask_defense(
    context: GameContext, defender: Character, damage_type: str, default: DefenseChoice | None
) -> DefenseChoice:
    combatant = get_combatant(context.campaign, defender)
    stats, reactions = combatant.stats, count_available_reactions(combatant)
    default = default or select_default_defense(stats, damage_type, reactions)
    default_id = default.reaction_power.name if default.reaction_power else default.roll_kind
    reaction_powers = {power.name: power for power in list_reaction_powers(combatant)}
    options = [*list_roll_options(stats, damage_type, reactions)]
    options += [powers.build_option(combatant, power) for power in reaction_powers.values()]
    title = f"{defender.name} defends · {format_count(reactions, 'reaction')} left"
    with context.prompter.open_form(DEFENSE_FORM, title, defender, is_routine=True) as form:
        form.option_rules["defence"] = (
            f"{defender.name} has {format_count(reactions, 'reaction')} left. A block costs {REACTION_COSTS['block']} "
            f"and a dodge {REACTION_COSTS['dodge']}; True Damage cannot be blocked."
        )
        option_id = form.select_option("defence", "Defence", options, default_id)
        form.has_obvious_default = not reaction_powers and select_best_roll(stats, damage_type, reactions) == NO_DEFENSE
        if option_id not in REACTION_COSTS:
            return DefenseChoice(reaction_power=reaction_powers.get(option_id))
        on_failure = "stop"
        if list_affordable_rolls(damage_type, reactions - REACTION_COSTS[option_id]):
            default_id = "again" if default.retries_on_failure else "stop"
            on_failure = form.select_option("then", "If it fails", _ON_FAILURE_OPTIONS, default_id)
        modifier = form.read_modifier("chance")
    return DefenseChoice(option_id, on_failure == "again", (modifier,) if modifier.amount else ())
