"""Casters for Anima's tests. Ann and Bob are the Soldiers of `start_duel`."""

from support.anima import override_rule, start_duel
from tableside.rules.content.schema import get_rule_value

WIZARD_LINES = ("set Ann Zeon 335", "set Ann MA 30", 'set Ann "Magic Projection" 100', 'set Ann "Withstand Pain" 10')
PSYCHIC_LINES = ("set Ann Willpower 10", 'set Ann "Psychic Points" 5', 'set Ann "Psychic Projection" 100')


def set_row_fields(driver, name, **fields):
    """Add `fields` to the house power `name`. `rule add` takes a list of rows only one number at a time."""
    row = get_rule_value(driver.campaign.rulebook, f"powers.{name}") | fields
    return override_rule(driver, f"powers.{name}", row)


def start_wizard(fields, *lines):
    """Ann has 335 Zeon, MA 30, Projection 100, and the spell Zap with `fields`."""
    return start_duel(*WIZARD_LINES, f"rule add powers Zap {fields}", "set Ann Zap 1", *lines)


def start_psychic(fields, results, *lines):
    """Ann has potential 60, 5 PP, Projection 100, and the psychic power Zap with `fields` and `results`."""
    driver = start_duel(*PSYCHIC_LINES, f"rule add powers Zap kind=psychic {fields}", "set Ann Zap 1", *lines)
    return set_row_fields(driver, "Zap", results=results)


def pass_rounds(driver, round_count=1, dice=""):
    """Pass turns until Ann has begun `round_count` more rounds. `dice` follow the last initiative roll."""
    for index in range(round_count):
        if driver.turn == "Ann":
            driver.run("next")
        log = driver.run("next", dice=f"60 50 {dice if index == round_count - 1 else ''}".strip())
    return log


def get_meter(driver, key, name="Ann"):
    return driver.get_meters(name)[key]


def list_statuses(driver, name="Ann"):
    statuses = driver.campaign.game.list_power_statuses(driver.campaign, driver.get_character(name))
    return [(each.label, each.text, each.current_value, each.required_value) for each in statuses]
