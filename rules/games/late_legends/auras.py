"""The auras of summons, such as totems. They act only on a map."""

from collections.abc import Iterator, Sequence

from tableside.rules.engine.battlefield import Battlefield
from tableside.rules.engine.character_lifecycle import strip_number
from tableside.rules.engine.entities import CHARACTERS, Character
from tableside.rules.games.late_legends import damage, summons
from tableside.rules.games.late_legends.compiled_power import list_usable_powers
from tableside.rules.games.late_legends.operations import Summon
from tableside.rules.games.late_legends.schema import Power
from tableside.rules.games.late_legends.state import GameContext, GameState
from tableside.rules.powers.power_rules import get_power_rules
from tableside.rules.powers.power_run import PowerRun
from tableside.rules.serialization import replace
from tableside.rules.tactical_map.model import Tile, Token
from tableside.rules.text import normalize_name

_AURA_METRES = 1


def _iterate_auras(campaign: GameState, trigger: str) -> Iterator[tuple[Character, Character, Power]]:
    """Yield each summon that has an aura with `trigger`, its caster, and the caster's power that creates it."""
    for summon in campaign.list_participants():
        if (caster := campaign.get_entity(CHARACTERS, campaign.get_state(summon).summoner_id)) is None:
            continue
        for power in list_usable_powers(campaign.rulebook, campaign.get_profile(caster)):
            operation = power.definition.find_operation(Summon)
            is_source = operation and normalize_name(operation.name) == normalize_name(strip_number(summon.name))
            if is_source and power.row.aura and power.row.aura_trigger == trigger:
                yield summon, caster, power.row


def _is_in_aura(battlefield: Battlefield, summon: Character, token: Token | None) -> bool:
    origin = battlefield.find_token(summon)
    return bool(origin and token and battlefield.is_in_range(origin, token, battlefield.count_tiles(_AURA_METRES)))


def _apply_aura(
    context: GameContext, summon: Character, caster: Character, row: Power, targets: Sequence[Character]
) -> None:
    """Run the aura with the caster's stats on the standing enemies among `targets`, for one of the summon's stacks."""
    enemies = [each for each in targets if each.side != summon.side and damage.is_up(context, each)]
    if enemies:
        rules = get_power_rules(context.game)
        definition = replace(rules.compile_steps(context.rulebook, row.name, row.aura), origin=row.origin)
        context.log.add_message(summon, "'s aura catches ", enemies, ".", origin=row.origin)
        PowerRun(context, rules, definition, caster).run_steps(definition.steps, enemies)
        summons.spend_summon_stack(context, summon)


def apply_move_auras(context: GameContext, mover: Character, tiles: Sequence[Tile]) -> None:
    """Apply each aura that covers one of `tiles`, which `mover` has left."""
    if context.roller.reports_outcomes:  # a preview would disclose a hidden summon
        return
    battlefield = Battlefield(context.campaign)
    size = battlefield.require_token(mover).size
    for summon, caster, row in _iterate_auras(context.campaign, "move"):
        if any(_is_in_aura(battlefield, summon, Token(tile, size)) for tile in tiles):
            _apply_aura(context, summon, caster, row, [mover])


def apply_turn_end_auras(context: GameContext, character: Character) -> None:
    battlefield = Battlefield(context.campaign)
    for summon, caster, row in _iterate_auras(context.campaign, "turn end"):
        if caster.id == character.id and damage.is_up(context, caster):
            targets = [each for each, token in battlefield.list_tokens() if _is_in_aura(battlefield, summon, token)]
            _apply_aura(context, summon, caster, row, targets)
