"""Fixed and random fights for testing the simulator."""

from contextlib import suppress
from functools import cache, reduce
from random import Random

import msgspec

from tableside.rules.content.rulebook import ConditionRow, PowerRow, list_table_names
from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine import character_lifecycle, effects, placement, turn_order
from tableside.rules.engine.campaign_state import CampaignState
from tableside.rules.engine.command import Action, Command, CommandDefinition
from tableside.rules.engine.entities import RULE_OVERRIDES, Character, RuleOverride
from tableside.rules.engine.executor import create_context
from tableside.rules.games import load_game
from tableside.rules.sheet.model import Sheet
from tableside.rules.simulation.encounter_setup import EncounterSetup
from tableside.rules.simulation.simulator import Simulator
from tableside.rules.simulation.statistics import SimulationStatistics
from tableside.rules.tactical_map.layouts import LAYOUTS, generate_rows
from tableside.rules.tactical_map.model import BattleMap


@cache
def build_empty_campaign(game):
    return CampaignState(load_game(game), {})


def apply_handler(campaign, handler, source=None):
    """Return the campaign after `handler` runs on a real, logging context."""
    context = create_context(
        campaign,
        Action(Command("set-up")),
        source or RandomSource(0),
        definition=CommandDefinition("set-up", "", "", handler),
    )
    context.run_handler()
    return campaign.with_changes(context.campaign.list_changes(), campaign.version + 1)


def build_encounter(campaign, party, foes, foes_first=False):
    """Add the sheets in `party` and `foes` to the turn order, without initiative."""

    def add_characters(context):
        sides = [("party", "Hero", party), ("foes", "Foe", foes)]
        for side, name, sheets in sides[::-1] if foes_first else sides:
            is_hero = side == "party"
            for number, sheet in enumerate(sheets, 1):
                character = character_lifecycle.create_character(
                    context,
                    Character("", f"{name} {number}", side=side, is_hero=is_hero, is_hidden=False, is_concealed=False),
                    sheet,
                    keep_visibility=True,
                )
                turn_order.add_to_order(context, [character], None)

    return apply_handler(campaign, add_characters)


def run_forecast(campaign, run_count, seed=1, **options):
    return Simulator(campaign, EncounterSetup(), **options).run_batch(seed, range(run_count))


@cache
def list_sheets(game, random_sheet_count):
    builder, rng = build_empty_campaign(game).builder, Random(game)
    levels = range(1, builder.max_quick_level + 1, 4)
    return [
        *map(builder.copy_template, builder.get_templates()),
        *(builder.create_quick_sheet(grade, level) for grade in builder.get_npc_grades() for level in levels),
        *(builder.generate_random_sheet(rng) for _ in range(random_sheet_count)),
    ]


@cache
def build_house_ruled_campaign(game, seed):
    """Return a campaign with random overrides of settings, conditions and costs."""
    rng, campaign = Random(seed), build_empty_campaign(game)
    rulebook, overrides = campaign.rulebook, {}
    hero_campaign = build_encounter(
        campaign, [campaign.builder.copy_template(next(iter(campaign.builder.get_templates())))], []
    )
    meter_keys = [meter.key for meter in campaign.game.list_meters(hero_campaign, *hero_campaign.list_participants())]
    for field in msgspec.inspect.type_info(type(rulebook.settings)).fields:
        field_type = getattr(field.type, "type", field.type)
        is_flag = isinstance(field_type, msgspec.inspect.BoolType)
        if values := (True, False) if is_flag else getattr(field_type, "values", ()):
            overrides[f"settings.{field.name}"] = rng.choice(values)
    for table_name in list_table_names(type(rulebook)):
        for name, row in getattr(rulebook, table_name).items():
            changes = {"health": 1, "willpower": 1} if hasattr(row, "unit_motes") else {}
            if isinstance(row, ConditionRow):
                changes["modifiers"] = row.modifiers | {rng.choice(campaign.game.stats).id: -3}
            elif isinstance(row, PowerRow):
                changes["cost"] = row.cost | {rng.choice(meter_keys): rng.randint(1, 3)}
            elif hasattr(row, "reload"):
                changes["reload"] = type(row.reload)(1)
            if changes := {key: value for key, value in changes.items() if rng.random() < 0.4}:
                # Row validation rejects a cost key that the game does not define.
                with suppress(msgspec.ValidationError):
                    changed_row = msgspec.to_builtins(row) | changes
                    msgspec.convert(changed_row, type(row), str_keys=True)
                    overrides[f"{table_name}.{name}"] = changed_row
    return CampaignState(
        campaign.game, {RULE_OVERRIDES.name: {key: RuleOverride(value) for key, value in overrides.items()}}
    )


def build_random_fight(game, seed, random_sheet_count=60, campaign=None, power_keys=()):
    """Return 1 to 4 random characters on each side. Half of the fights are started, with damage and effects.

    The first character of each side also owns the powers in `power_keys`, whatever their prerequisites.
    """
    rng, sheets = Random(seed), list_sheets(game, random_sheet_count)
    sides = [rng.choices(sheets, k=rng.randint(1, 4)) for _ in range(2)]
    for side in sides:
        side[0] = reduce(lambda sheet, key: sheet.with_rating(key, 1), power_keys, side[0])
    encounter = build_encounter(campaign or build_empty_campaign(game), *sides)

    def start_with_damage(context):
        turn_order.start_fight(context)
        for character in context.campaign.list_participants():
            if character.name != "Hero 1" and rng.random() < 0.4:
                max_health = context.game.list_meters(context.campaign, character)[0].maximum
                context.game.apply_damage(
                    context, character, rng.randint(0, max_health), context.game.damage_kinds[0].id
                )
            if character.name != "Hero 1" and rng.random() < 0.4:
                effects.apply_effect(
                    context, character, rng.choice([*context.rulebook.conditions]), effects.UNTIL_FIGHT_END
                )
            if rng.random() < 0.2:
                modifiers = {rng.choice(context.game.stats).id: rng.choice([-2, 2])}
                effects.apply_effect(context, character, "Omen", effects.Expiration("used"), modifiers)

    return apply_handler(encounter, start_with_damage, RandomSource(seed)) if rng.random() < 0.5 else encounter


def add_random_map(campaign, seed):
    """Return `campaign` on a small generated map, with everyone placed."""
    rng, rules = Random(seed), campaign.game.map_rules
    rows = generate_rows(rng.choice([*LAYOUTS]), rng.randint(8, 30), rng.randint(6, 20), seed)
    battle_map = BattleMap(rows, rng.choice(["hex", "square"]), rules.default_scale)
    return apply_handler(campaign, lambda context: placement.set_map(context, battle_map))


def run_mirror_match(game, run_count):
    """Simulate identical sides. Each wins initiative ties, and any first-turn setting, in half of the runs."""
    campaign, total = build_empty_campaign(game), SimulationStatistics()
    sheet = campaign.builder.copy_template(next(iter(campaign.builder.get_templates())))
    for foes_first in (False, True):
        if hasattr(campaign.rulebook.settings, "legends_first"):
            overrides = {"settings.legends_first": RuleOverride(not foes_first)}
            campaign = CampaignState(campaign.game, {RULE_OVERRIDES.name: overrides})
        total += run_forecast(build_encounter(campaign, [sheet], [sheet], foes_first), run_count // 2, foes_first)
    return total


def run_randomanime_duel(hero_template, foe_template, run_count):
    """Simulate two templates that always use the first, free defence."""
    campaign = build_empty_campaign("randomanime")
    tactics = campaign.game.create_tactics()
    tactics.choose_defense = lambda campaign, defender, request: request.options[0]
    hero, foe = map(campaign.builder.copy_template, (hero_template, foe_template))
    return run_forecast(build_encounter(campaign, [hero], [foe]), run_count, tactics=tactics)


def run_anomaly_duel(armor, run_count):
    """Simulate a mirror match with 3 points in each attribute, a sword, and no feats."""
    campaign = build_empty_campaign("anomaly")
    ratings = {f"attribute:{name}": 3 for name in campaign.rulebook.attributes}
    ratings |= {f"skill:{name}": 1 for name in ("Melee", "Ranged Weaponry", "Defense")}
    ratings |= {"background:Melee": 2, "background:Defense": 1, "gear:Sword": 1}
    ratings |= {f"gear:{armor}": 1} if armor else {}
    choices = campaign.builder.create_blank_sheet().choices | {"weapon": "Sword", "armor": armor}
    sheet = Sheet("paper", ratings, choices)
    return run_forecast(build_encounter(campaign, [sheet], [sheet]), run_count)
