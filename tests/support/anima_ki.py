"""Characters with Ki and martial arts for Anima's tests."""

from support.anima import buy_traits, create_character
from support.play import CampaignDriver

SCORES = {"Strength": 8, "Dexterity": 10, "Agility": 10, "Constitution": 8, "Power": 7}
SCORES |= {"Willpower": 8, "Perception": 7}


def create_fighter(class_name, *purchases):
    """Create Ann from a blank sheet, with all 65 characteristic points spent."""
    return create_character(class_name, *(f"{name} {score}" for name, score in SCORES.items()), *purchases)


def create_technician(*purchases):
    """Create Ann with Attack 100, Dodge 85, damage 60, 100 MK unspent, and Ki rates of 2 (DEX, AGI) or 1."""
    driver = create_fighter("Technician", "Dodge 70", "Attack 80", '"Main weapon" "Long sword"', '"Martial Mastery" 3')
    return buy_traits(driver, '"Use of Ki" 1', '"Ki Control" 1', *purchases)


def start_fight(driver, *lines):
    """Start a fight against Bob, a quick Soldier. Ann acts first in every turn, and never by surprise."""
    driver.run("add Bob", *lines, "init Ann 100", "init Bob 90", "start")
    return driver


def advance_turn(driver):
    """Go to Ann in the next turn. Bob's Initiative is at most 50 + 10, and hers at least 50 + 60."""
    driver.run("next")
    return driver.run("next", dice="60 10")


def start_quick_fight(*traits):
    """Start a fight of two quick Soldiers, in which Ann has each of `traits`, such as "Kempo 1"."""
    return start_fight(CampaignDriver("anima", "add Ann side=party", *(f"set Ann {trait}" for trait in traits)))


def get_accumulated(driver, *pools):
    return tuple(driver.get_meters("Ann")[f"accumulated_ki_{pool}"] for pool in pools)


def get_card_stats(driver, name="Ann"):
    return {stat.label: stat.text for stat in driver.view.list_card_stats(driver.get_character(name).id)}
