"""What happens to a maintained spell or psychic power on later turns. The core pays its upkeep."""

from tableside.rules.engine import effects
from tableside.rules.engine.entities import EFFECTS, Character, Effect
from tableside.rules.games.anima.casting import potential, tiers
from tableside.rules.games.anima.combatant import GameContext, build_resistance_roll, get_combatant
from tableside.rules.games.anima.schema import RESISTANCES
from tableside.rules.games.anima.state import SHIELD_BARRIER, SHIELD_POINTS
from tableside.rules.serialization import replace

CAST_SECONDS = "cast at"
"""The key in `Effect.variables` of the clock time of the casting. A Resistance's key holds its difficulty."""
HAS_RECIPIENTS = "has recipients"
"""The key that marks a power which lasts only while it affects another character."""
INNATE_DIFFICULTY = "innate at"
"""The key of the result to which an innate power falls when the turn ends."""


def lower_innate_powers(context: GameContext, character: Character) -> None:
    """Change each newly kept power of `character` from the result that was rolled to the innate one."""
    campaign = context.campaign
    for anchor in potential.list_innate_effects(get_combatant(campaign, character)):
        row, difficulty = context.rulebook.powers.get(anchor.label), anchor.variables.get(INNATE_DIFFICULTY)
        if difficulty is None or not (row and row.results):
            continue
        innate_row = tiers.build_result_row(row, tiers.find_result(row, difficulty, True))
        limits = {SHIELD_POINTS: innate_row.shield, SHIELD_BARRIER: innate_row.barrier}
        tier_stats = {key for result in row.results for key in result.modifiers}
        for effect in (anchor, *effects.list_children(campaign, anchor)):
            variables = {
                key: innate_row.difficulty if key == row.resistance else min(value, limits.get(key, value))
                for key, value in effect.variables.items()
                if key != INNATE_DIFFICULTY
            }
            modifiers = effect.modifiers
            if modifiers and effect.label == anchor.label:
                modifiers = modifiers | {key: innate_row.modifiers.get(key, 0) for key in sorted(tier_stats)}
            modifiers = frozendict({key: amount for key, amount in modifiers.items() if amount})
            campaign.put_entity(
                EFFECTS, effect.id, replace(effect, variables=frozendict(variables), modifiers=modifiers)
            )


def _repeat_resistance(context: GameContext, anchor: Effect, name: str) -> None:
    campaign, children = context.campaign, effects.list_children(context.campaign, anchor)
    for victim_id in sorted({child.target_id for child in children} - {anchor.target_id}, key=int):
        victim = campaign.get_character(victim_id)
        if get_combatant(campaign, victim).status == "dead":
            continue
        context.begin_roll(victim, "check")
        request, check = build_resistance_roll(campaign, victim, name, anchor.variables[name])
        if check.is_success(
            context.roller.make_roll(replace(request, opponent=campaign.get_character(anchor.target_id)))
        ):
            for child in effects.list_children(campaign, anchor):
                effects.end_effect(context, child if child.target_id == victim_id else None)


def end_if_idle(context: GameContext, anchor_id: str) -> None:
    """End a maintained power that no longer affects anyone, so that it costs nothing."""
    anchor = context.campaign.get_entity(EFFECTS, anchor_id)
    if anchor is None or anchor.temporary_health or SHIELD_POINTS in anchor.variables:
        return
    campaign = context.campaign
    recipients = [campaign.get_character(child.target_id) for child in effects.list_children(campaign, anchor)]
    if not (
        anchor.modifiers
        or anchor.triggers
        or any(get_combatant(campaign, each).status != "dead" for each in recipients)
    ):
        effects.end_effect(context, anchor)


def review_maintained_powers(context: GameContext) -> None:
    """At the start of a round, let victims resist again when it is due, and end the powers that affect nobody."""
    campaign, settings = context.campaign, context.rulebook.settings
    anchors = [each for each in campaign.get_entities(EFFECTS).values() if HAS_RECIPIENTS in each.variables]
    for anchor in sorted(anchors, key=lambda each: int(each.id)):
        turn_count = (campaign.clock.seconds - anchor.variables[CAST_SECONDS]) // settings.turn_seconds
        name = next((name for name in RESISTANCES if name in anchor.variables), "")
        if name and turn_count and settings.resist_again_turns and not turn_count % settings.resist_again_turns:
            _repeat_resistance(context, anchor, name)
        end_if_idle(context, anchor.id)
