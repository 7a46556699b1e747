"""Solars who know the core Charms, and dice that are given as a pool size and a number of successes."""

from copy import copy
from functools import cache

from support.play import CampaignDriver
from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.entities import SHEETS
from tableside.rules.serialization import replace

RATINGS = {
    "attribute:Strength": 2,
    "attribute:Dexterity": 4,
    "attribute:Stamina": 5,
    **{f"ability:{name}": 2 for name in ("Archery", "Brawl", "Melee", "Thrown", "Dodge", "Endurance")},
    "ability:Martial Arts": 1,
    "ability:Resistance": 4,
    "essence": 3,
    "willpower": 6,
    **{f"weapon:{name}": 1 for name in ("Axe", "Self Bow", "Throwing Knife")},
}
"""Pools are 6 dice, or 5 with Martial Arts, and 9 against the knockdown of raw damage over 9. Soak is 5B and 2L.

Base damage is 7L with the axe, 4L with the bow or the knife, and 2B with the fist. The pools have 15 and 31 motes.
"""


class ScriptedDice(RandomSource):
    """`rolls` is like "6:2 7:0": a roll of exactly 6 dice with 2 successes, then one of 7 with none."""

    def __init__(self, rolls):
        super().__init__(0)
        self.remaining_rolls = [tuple(map(int, roll.split(":"))) for roll in rolls.split()]

    def __call__(self, count, die):
        assert self.remaining_rolls, f"unexpected roll of {count} dice"
        expected_count, successes = self.remaining_rolls.pop(0)
        assert count == expected_count, f"rolled {count} dice, expected {expected_count}"
        return [7] * successes + [2] * (count - successes)


def run_with_rolls(play, lines, rolls):
    """Run `lines`, which must make exactly `rolls`, and return their log text."""
    original_source, source = play.session.dice_source, ScriptedDice(rolls)
    play.session.dice_source = source
    try:
        text = play.run(*lines)
    finally:
        play.session.dice_source = original_source
    assert not source.remaining_rolls
    return text


@cache
def _create_template(charms, ratings, choices):
    play = CampaignDriver("exalted", "create Ann from=paper", "create Bob from=paper", "init Ann 20", "init Bob 10")
    if charms is None:
        rows = play.campaign.rulebook.charms.values()
        charms = [row.name for row in rows if row.page and row.duration != "permanent"]
    ratings = RATINGS | {f"charm:{name}": 1 for name in charms} | dict(ratings)

    def put_sheets(context):
        for character in context.campaign.list_characters():
            sheet = context.campaign.get_sheet(character)
            sheet = replace(
                sheet, ratings=sheet.ratings | ratings, choices=sheet.choices | {"weapon": "Axe", **choices}
            )
            context.campaign.put_entity(SHEETS, character.id, sheet)

    play.session.run_definition(CommandDefinition("set-up", "", "", put_sheets))
    return play


def create_solars(*charms, ratings=frozendict(), **choices):
    """Return a campaign in which Ann acts before Bob. Both know `charms`, by default every core Charm but Ox-Body."""
    play = copy(_create_template(charms or None, frozendict(ratings), frozendict(choices)))
    play.session = play.session.copy_to_memory(RandomSource(0))
    return play


def get_card(play, name):
    return {stat.label: stat.text for stat in play.view.list_card_stats(play.get_character(name).id)}


def get_paid_costs(play, name):
    """Return the motes and the Willpower that `name` has spent."""
    state = play.get_state(name)
    return state.personal + state.peripheral, state.spent_willpower


def edit_sheet(play, name, ratings=frozendict(), choices=frozendict()):
    """Change the sheet of `name` without the builder's rules."""

    def put_sheet(context):
        character = play.get_character(name)
        sheet = context.campaign.get_sheet(character)
        sheet = replace(sheet, ratings=sheet.ratings | ratings, choices=sheet.choices | choices)
        context.campaign.put_entity(SHEETS, character.id, sheet)

    play.session.run_definition(CommandDefinition("set-up", "", "", put_sheet))
