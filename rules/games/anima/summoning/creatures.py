"""A summoned creature's arrival, master, vessel and departure."""

from tableside.rules.content.rulebook import BestiaryRow
from tableside.rules.engine import effects, encounters, turn_order
from tableside.rules.engine.durations import DAY
from tableside.rules.engine.entities import CHARACTERS, EFFECTS, Character, Effect, EncounterMember, Side
from tableside.rules.games.anima import action_economy
from tableside.rules.games.anima.combatant import GameContext, GameState
from tableside.rules.games.anima.profile import Profile
from tableside.rules.games.anima.schema import Rules
from tableside.rules.games.anima.state import BANISHED, BOUND, CONTROLLED, UNCONTROLLED
from tableside.rules.serialization import replace

RITUAL_BONUS = "bonus"
"""The key in `Effect.variables` of the modifiers of the check that gained control."""


def list_summonable(rulebook: Rules, includes_own: bool = True) -> list[BestiaryRow]:
    """The campaign's own bestiary rows may be secret, so a player is not offered them."""
    return [
        row
        for name, row in rulebook.bestiary.items()
        if row.ratings.get("final:Gnosis") and (includes_own or f"bestiary.{name}" not in rulebook.ruled)
    ]


def get_row_level(row: BestiaryRow) -> int:
    return row.ratings.get("level", 0)


def get_level(profile: Profile) -> int:
    """A profile's level is at least 1, but a creature's can be 0."""
    return profile.level if profile.sheet["level"] else 0


def list_bonds(campaign: GameState, summoner: Character) -> list[Effect]:
    children = [
        child for effect in campaign.list_effects(summoner) for child in effects.list_children(campaign, effect)
    ]
    return [child for child in children if child.label == BOUND]


def list_in_vessels(campaign: GameState, summoner: Character) -> list[Character]:
    creatures = [campaign.get_character(bond.target_id) for bond in list_bonds(campaign, summoner)]
    return [each for each in creatures if not (campaign.get_slot(each) or campaign.find_effect(each, BANISHED))]


def _join_next_turn(context: GameContext, creature: Character) -> None:
    fight = context.campaign.fight
    if fight.round and creature.id not in fight.finished_ids:
        context.campaign.set_fight(replace(fight, finished_ids=(*fight.finished_ids, creature.id)))


def release_creature(context: GameContext, summoner: Character, creature: Character) -> None:
    action_economy.spend_action(context, summoner)
    context.log.add_message(summoner, " releases ", creature, " from its vessel.")
    turn_order.join_fight(context, [creature])
    _join_next_turn(context, creature)


def spawn_creature(context: GameContext, row: BestiaryRow, side: Side, is_hidden: bool) -> Character:
    known_ids = set(context.campaign.get_entities(CHARACTERS))
    encounters.add_to_fight(context, [EncounterMember(row.name, encounters.build_bestiary_sheet(row), side, is_hidden)])
    (creature,) = (each for each in context.campaign.list_characters() if each.id not in known_ids)
    _join_next_turn(context, creature)
    return creature


def gain_control(context: GameContext, summoner: Character, creature: Character, bonus: int) -> None:
    campaign = context.campaign
    for label in (UNCONTROLLED, CONTROLLED):
        effects.end_effect(context, campaign.find_effect(creature, label))
    campaign.put_character(replace(creature, side=summoner.side, owner_id=creature.owner_id or summoner.owner_id))
    effect = Effect("", creature.id, CONTROLLED, effects.UNTIL_REMOVED, source_id=summoner.id, origin="public")
    effects.add_effect(context, replace(effect, variables=frozendict({RITUAL_BONUS: bonus})))


def lose_control(context: GameContext, creature: Character) -> None:
    effects.end_effect(context, context.campaign.find_effect(creature, CONTROLLED))
    context.campaign.put_character(replace(creature, owner_id=None))
    effects.apply_effect(context, creature, UNCONTROLLED, effects.UNTIL_REMOVED, origin="public")


def put_in_vessel(context: GameContext, creature: Character) -> None:
    """Keep `creature` in the campaign, since it can return."""
    context.campaign.put_character(creature := replace(context.campaign.get_character(creature.id), is_temporary=False))
    if context.campaign.get_slot(creature):
        turn_order.leave_fight(context, [creature])


def bind_creature(context: GameContext, summoner: Character, creature: Character, daily_zeon: int) -> None:
    anchor = Effect(
        "", summoner.id, f"Binding {creature.alias or creature.name}", effects.UNTIL_REMOVED, origin="public"
    )
    upkeep_due = context.campaign.clock.seconds + DAY
    anchor = effects.add_effect(context, replace(anchor, upkeep=frozendict(zeon=daily_zeon), upkeep_due=upkeep_due))
    bond = Effect("", creature.id, BOUND, effects.UNTIL_REMOVED, source_id=summoner.id, parent_id=anchor.id)
    effects.add_effect(context, bond)
    put_in_vessel(context, creature)


def free_bound_creatures(context: GameContext, summoner: Character) -> None:
    creatures = list_in_vessels(context.campaign, summoner)
    for bond in list_bonds(context.campaign, summoner):
        effects.end_effect(context, context.campaign.get_entity(EFFECTS, bond.parent_id))
    if creatures and context.campaign.fight.round:
        turn_order.join_fight(context, creatures)
