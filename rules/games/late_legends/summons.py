"""Summons: combatants that have stacks instead of health, and act on their caster's turn."""

from functools import partial

from tableside.rules.engine import character_lifecycle, turn_order
from tableside.rules.engine.command_log import redact_text
from tableside.rules.engine.default_seats import AUDIENCE, GM
from tableside.rules.engine.entities import Character
from tableside.rules.engine.form import Form
from tableside.rules.games.late_legends import damage
from tableside.rules.games.late_legends.combatant import get_combatant
from tableside.rules.games.late_legends.state import GameContext, GameState
from tableside.rules.serialization import replace
from tableside.rules.sheet.model import Sheet
from tableside.rules.tactical_map.model import Tile, Token
lazy from tableside.rules.combat.move_forms import read_location
lazy from tableside.rules.engine.battlefield import Battlefield
lazy from tableside.rules.engine.placement import put_token

_SUMMON_RANGE = 3


def list_summons(campaign: GameState, caster: Character) -> list[Character]:
    return [each for each in campaign.list_participants() if campaign.get_state(each).summoner_id == caster.id]


def ask_summon_tile(form: Form, caster: Character) -> Tile | None:
    """On a map, add the field "at". None stands for the free tile nearest to `caster`."""
    if form.campaign.battle_map is None:
        return None
    context = form.prompter.context
    battlefield = Battlefield(form.campaign, context.seat)
    location, token = read_location(form, battlefield, "at", "At (blank: beside)"), battlefield.require_token(caster)
    if location is None:
        return None
    spot = location if isinstance(location, Token) else battlefield.require_token(location)
    is_free = not (battlefield.terrain.is_opaque(spot.tile) or battlefield.list_occupants({spot.tile}))
    is_legal = is_free and battlefield.is_in_range(token, spot, battlefield.count_tiles(_SUMMON_RANGE))
    rule = f"A summon appears on a free tile in sight within {_SUMMON_RANGE} m."
    form.defer_action(partial(context.require_rule, is_legal, rule, code="out_of_range"))
    form.update_field("at", tiles=(spot.tile,))
    return spot.tile


def create_summon(
    context: GameContext, caster: Character, name: str, stack_count: int, tile: Tile | None = None
) -> None:
    campaign = context.campaign
    context.require_rule(
        campaign.fight.round, "A summon lasts for one battle.", "Begin one with “start”.", code="no_fight"
    )
    (name,) = character_lifecycle.generate_numbered_names(campaign, name, 1, GM if caster.is_hidden else AUDIENCE)
    summon = Character(
        "", name, side=caster.side, is_temporary=True, is_hidden=caster.is_hidden, is_concealed=caster.is_concealed
    )
    if campaign.battle_map:  # so that the caster's player can move it
        summon = replace(summon, owner_id=caster.owner_id)
    ratings = {"level": campaign.get_profile(caster).level, "health": stack_count, "range": 1}
    sheet = Sheet("quick", frozendict(ratings), frozendict({"type": "physical"}), is_locked=True)
    summon = character_lifecycle.create_character(context, summon, sheet, keep_visibility=True)
    campaign.set_state(summon, replace(campaign.get_state(summon), summoner_id=caster.id))
    context.log.add_message(caster, " summons ", summon, redact_text(summon, f" ×{stack_count}"), ".")
    turn_order.add_to_order(context, [summon], None, shares_initiative=False)
    if tile:
        put_token(context, summon, Token(tile))


def spend_summon_stack(context: GameContext, summon: Character) -> None:
    if damage.is_present(context, summon):
        health = get_combatant(context.campaign, summon).health
        health = health._replace(current=health.current - 1)
        damage.set_health(context, summon, health, "is used", "is used")
