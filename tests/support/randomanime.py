"""A RandomAnime duel between Ann and Bo."""

from support.play import CampaignDriver


def start_duel(ann_template="Warrior", bo_template="Warrior", *setup_lines):
    """Ann has the first turn. A Warrior has Melee DT 13, Dodge DT 11, RF 3 and armor 1."""
    lines = [f"create Ann from={ann_template}", f"create Bo from={bo_template} role=ally", "side Bo foes"]
    lines += ["lock Ann", "lock Bo", *setup_lines, "init Ann 20", "init Bo 10", "start"]
    return CampaignDriver("randomanime", *lines)


def get_lost_hp(play, name="Bo"):
    return play.get_state(name).lost_hp


def grant_traits(name, *traits):
    return [f'set {name} "{trait}" 1' for trait in traits]


def equip_weapon(name, weapon):
    return [f'buy {name} "{weapon}" 1', f'buy {name} "Main weapon" "{weapon}"']


def start_duel_with_gimmick(steps, fields="", *setup_lines, owner="Ann", ann_template="Warrior"):
    """`owner` has the gimmick "Test", which is typed with `rule add`."""
    rule_line = f'rule add gimmicks Test gp=1 {fields} steps="{steps}"'
    return start_duel(ann_template, "Warrior", rule_line, *grant_traits(owner, "Test"), *setup_lines)
