"""The Action Totals of checks and contests."""

from collections.abc import Sequence

from tableside.rules.engine.entities import Character
from tableside.rules.engine.prompts import RollRequest
from tableside.rules.games.randomanime.combatant import CombatStats, GameContext, get_combatant
from tableside.rules.games.randomanime.dice_terms import Check
from tableside.rules.games.randomanime.instants import consume_primed_instants
from tableside.rules.games.randomanime.schema import Gimmick, Rules
from tableside.rules.modifiers import Modifier, ModifierTotal


def get_gimmick_skill(rulebook: Rules, gimmick: Gimmick) -> str:
    class_row = rulebook.classes.get(gimmick.klass)
    return class_row.skill if class_row else gimmick.attribute or "Resolve"


def get_base_modifier(stats: CombatStats, trait: str, instants: Sequence[Gimmick]) -> Modifier:
    """Return the rating of `trait`, or of the attribute that one of `instants` substitutes for it."""
    return stats.get_trait_modifier(next((instant.substitute for instant in instants if instant.substitute), trait))


def prepare_action_total(
    context: GameContext, character: Character, trait: str, extra_modifiers: Sequence[Modifier]
) -> ModifierTotal:
    """Return the Action Total for `trait`, consuming any primed Instant that substitutes an attribute."""
    stats = get_combatant(context.campaign, character).stats
    instants = consume_primed_instants(context, character, lambda instant: bool(instant.substitute))
    return stats.compute_action_total(get_base_modifier(stats, trait, instants), *extra_modifiers)


def roll_contest(
    context: GameContext,
    character: Character,
    label: str,
    total: ModifierTotal,
    defenders: Sequence[Character],
    defender_trait: str,
) -> list[Character]:
    """Return the `defenders` whom `character` beats. A tie goes to the defender."""
    requests = [RollRequest(character, label, Check(total.total), total)]
    for defender in defenders:
        context.begin_roll(defender, "check")
        stats = get_combatant(context.campaign, defender).stats
        defender_total = stats.compute_action_total(stats.get_trait_modifier(defender_trait))
        requests.append(RollRequest(defender, defender_trait, Check(defender_total.total), defender_total))
    own_total, *final_totals = context.roller.roll_all(requests)
    return [defender for defender, final_total in zip(defenders, final_totals, strict=True) if own_total > final_total]
