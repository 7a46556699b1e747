"""Campaigns and sheets for Anima's tests."""

from support.play import CampaignDriver
from tableside.rules.engine.entities import RULE_OVERRIDES, EntityChange, RuleOverride

BUILDER = CampaignDriver("anima").campaign.builder
RULEBOOK = BUILDER.rulebook
RAISED, LOWERED, NINE = "Raised Characteristic", "Lowered Characteristic", "Characteristic of Nine"
FIELD, SUBJECT = "Aptitude in a Field", "Aptitude in a Subject"


def start_duel(*lines, first_line="add Ann side=party"):
    """Start a fight of two quick Soldiers (Attack 100, Block 90, damage 60, AT 4, 153 LP, PhR 40) on Ann's turn."""
    return CampaignDriver("anima", first_line, "add Bob", *lines, "init Ann 100", "init Bob 90", "start")


def define_power(*steps, fields=""):
    """Return the lines that add the power Zap with `steps`, and give it to Ann."""
    return f'rule add powers Zap {fields} steps="{", ".join(steps)}"', "set Ann Zap 1"


def start_hero_duel(template, *lines):
    return start_duel(*lines, first_line=f"create Ann from={template}")


def create_soldier(*lines):
    """Add Bob, with 153 LP, PhR 40, CON 9, Regeneration 2, and 20 in every secondary."""
    return CampaignDriver("anima", "add Bob", *lines)


def create_character(class_name="Warrior", *purchases):
    return buy_traits(CampaignDriver("anima", "create Ann"), f'Class "{class_name}"', *purchases)


def create_typed_warrior(*purchases):
    """Create Ann with typed scores, which no point budget limits."""
    return create_character("Warrior", "Method typed", *purchases)


def buy_traits(driver, *purchases):
    driver.run(*(f"buy Ann {purchase}" for purchase in purchases))
    return driver


def format_pick(advantage, value, copy_number=1):
    return f'"pick:{advantage} {copy_number}" {value}'


def get_final_value(driver, name):
    return driver.campaign.get_profile(driver.get_character("Ann"))[name]


def format_errors(driver):
    return " ".join(problem.message for problem in driver.validate_sheet("Ann").errors)


def override_rule(driver, key, value):
    """Set rule `key` without the validation of the `rule` command. None removes a row."""
    change = EntityChange(RULE_OVERRIDES.name, key, None, RuleOverride(value))
    driver.session.campaign = driver.campaign.with_changes([change], driver.campaign.version)
    return driver
