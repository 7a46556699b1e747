"""The damage of Late Legends' attacks, computed independently with icepool."""

import icepool

from support.play import CampaignDriver


def compute_damage_odds(power, critical, armor, block, dodge, rolls):
    """The defender buys `rolls` until one succeeds. The critical bonus is 10, the block's 5."""

    def build_grade_die(chance):
        return (icepool.d100 + chance).map(lambda total: (total > 100) + (total > 130))

    def build_damage_die(reduction):
        return build_grade_die(critical).map(
            lambda grade: max(0, power + 10 * (grade > 0) - reduction) + 10 * (grade == 2)
        )

    damage = build_damage_die(armor)
    for roll in reversed(rolls):
        is_success = build_grade_die(block if roll == "block" else dodge) > 0
        damage = is_success.if_else(build_damage_die(armor + 5) if roll == "block" else 0, damage)
    return damage


def create_onslaught_battle():
    """Power 20, critical 16 for 10; the thug blocks the first two, and Rally raises the first attack's power."""
    play = CampaignDriver("late-legends", 'create Vet from="Veteran Vanguard"', "add Thug", "start")
    play.run("buy Vet SEN 0", "buy Thug health 999", "use Rally Vet")
    return play, "use Onslaught Thug"


def compute_onslaught_odds():
    first, second = (compute_damage_odds(power, 16, 2, 17, 0, ["block"]) for power in (25, 20))
    return first + second + compute_damage_odds(20, 16, 2, 17, 0, [])
