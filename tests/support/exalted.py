"""Exalted test characters, and an icepool oracle for the odds of a whole attack."""

import re

import icepool

from support.play import CampaignDriver

MISS = "2,"
ATTRIBUTES = {"Strength", "Dexterity", "Stamina", "Wits", "Perception"}
VIRTUES = {"Compassion", "Conviction", "Temperance", "Valor"}
PLAIN_KEYS = {"essence", "willpower", "hearthstone", "armor", "shield", "caste", "flaw"}


def build_character(name, *owned_keys, type="Solar", role="hero", **traits):
    """Return the command lines that create a character. `owned_keys` are trait keys such as "weapon:Axe"."""
    lines = [f"create {name} from=paper role={role}"]
    lines += [] if type == "Solar" else [f'buy {name} type "{type}"']
    for trait, value in traits.items():
        kind = "attribute" if trait in ATTRIBUTES else "virtue" if trait in VIRTUES else "ability"
        key = trait if trait in PLAIN_KEYS else f"{kind}:{trait.replace('_', ' ')}"
        if value != 1 or kind == "ability":
            lines.append(f'buy {name} "{key}" "{value}"')
    return lines + [f'buy {name} "{key}" 1' for key in owned_keys]


def build_ann(*owned_keys, **traits):
    defaults = {"Strength": 3, "Dexterity": 3, "Stamina": 3, "Melee": 2, "Brawl": 2, "Athletics": 1}
    return build_character("Ann", *owned_keys, **defaults | traits)


def build_bob(*owned_keys, **traits):
    defaults = {"Dexterity": 2, "Stamina": 3, "Resistance": 2, "Athletics": 2, "Dodge": 2}
    return build_character("Bob", *owned_keys, **defaults | traits)


def parse_pool_sizes(text, label):
    return [int(count) for count in re.findall(rf"{label}: (\d+)d10", text)]


def preview_dice_count(play, line):
    return play.preview_line(line).roll.term.count_dice()


def start_duel(ann_lines, bob_lines, *extra_lines):
    """Return a fight in which it is Ann's turn, and Bob is next."""
    return CampaignDriver("exalted", *ann_lines, *bob_lines, *extra_lines, "init Ann 20", "init Bob 10", "start")


def compute_oracle_odds(attack, dodge, parry, damage, soak, stamina, resistance):
    """Return the distribution of (hit, levels, knocked down, stunned) against an unhurt Solar with 7 health levels."""
    success = icepool.Die([0] * 6 + [1] * 3 + [2])
    level = icepool.Die([0] * 6 + [1] * 4)
    penalties = (0, 0, 1, 1, 2, 2, 4)
    toughness = stamina + resistance

    def resolve_stun(levels, prone):
        if not stamina < levels < 7:
            return True, levels, prone, False
        resisted = max(0, toughness - penalties[levels] - 2 * prone) @ success
        return resisted.map(lambda n: (True, levels, prone, n < levels - stamina))

    def resolve_hit(net):
        if net <= 0:
            return False, 0, False, False
        prone = (toughness @ success) == 0 if damage + net > toughness else icepool.Die([False])
        return icepool.map(resolve_stun, max(1, damage + net - soak) @ level, prone)

    return (attack @ success - dodge @ success - parry @ success).map(resolve_hit)


def build_twenty_dice_attack():
    """Return a fight, a 20-dice attack line against a dodge and a parry, and the oracle's arguments for it."""
    ann = build_character("Ann", "weapon:Axe", Strength=4, Dexterity=5, Melee=5)
    bob = build_character("Bob", "weapon:Axe", Strength=2, Dexterity=5, Stamina=3, Dodge=5, Melee=5, Resistance=2)
    play = CampaignDriver("exalted", *ann, *bob, "init Bob 20", "init Ann 10", "start", "split 2", "next")
    return play, "attack Bob modifier=10 defence=dodge also=parry", (20, 8, 7, 9, 1, 3, 2)
