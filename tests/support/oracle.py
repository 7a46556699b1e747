"""The games' checks reimplemented in icepool, for the tests and the benchmark.

Each function builds new dice, since icepool caches results on them.
"""

from icepool import Die

from tableside.rules.dice.term import Odds


def build_die(sides):
    return Die(range(1, sides + 1))


def _to_float_chances(die):
    denominator = die.denominator()
    return {value: weight / denominator for value, weight in die.items()}


def _build_odds(totals, outcomes):
    return Odds(_to_float_chances(totals), float(totals.mean()), _to_float_chances(outcomes))


def _build_classified_odds(totals, classify):
    return _build_odds(totals, totals.map(classify))


def _build_threshold_odds(totals, threshold):
    return _build_classified_odds(totals, lambda total: "success" if total >= threshold else "failure")


def _classify_margin(margin):
    return "win" if margin > 0 else "tie" if margin == 0 else "lose"


def _build_kept_die(sides, extra):
    if extra == 0:
        return build_die(sides)
    return build_die(sides).highest(1 + extra) if extra > 0 else build_die(sides).lowest(1 - extra)


def _split_anima_roll(score, fumble_range):
    """Return the distributions of the non-fumbled and the fumbled totals."""
    rest = build_die(100)
    for opens_on in range(100, 90, -1):
        rest = Die([face + rest if face >= opens_on else face for face in range(1, 101)])
    clean = Die([face + rest if face >= 90 else face for face in range(fumble_range + 1, 101)])
    levels = Die([(build_die(100) + shift).clip(1) for shift in [15, 0, -15, -15, -15][:fumble_range]])
    return score + clean, score - levels


def _mix_anima_cases(clean, fumbled, fumble_range):
    return Die([clean, fumbled], times=[100 - fumble_range, fumble_range])


def _build_anima_total(score, fumble_range=3):
    return _mix_anima_cases(*_split_anima_roll(score, fumble_range), fumble_range)


def compute_anima_ability_odds(score, difficulty, fumble_range=3):
    def classify(total):
        if total <= difficulty:
            return "failure"
        return ["success", "great", "absolute"][min(2, (total - difficulty) // 40)]

    clean, fumbled = _split_anima_roll(score, fumble_range)
    outcomes = _mix_anima_cases(clean.map(classify), "fumble", fumble_range)
    return _build_odds(_mix_anima_cases(clean, fumbled, fumble_range), outcomes)


def compute_anima_opposed_odds(first, second):
    return _build_classified_odds(_build_anima_total(first) - _build_anima_total(second), _classify_margin)


def compute_anima_attack_odds(attack, defence):
    margins = _split_anima_roll(attack, 3)[0].clip(0) - _build_anima_total(defence).clip(0)
    return _build_odds(_mix_anima_cases(margins, 0, 3), _mix_anima_cases(margins.map(_classify_margin), "fumble", 3))


def compute_anima_resistance_odds(score, difficulty):
    return _build_threshold_odds(build_die(100) + score, min(difficulty, score + 100))


def _build_anima_d10():
    return Die([-2, 2, 3, 4, 5, 6, 7, 8, 9, 13])


def compute_anima_characteristic_odds(score):
    return _build_classified_odds(_build_anima_d10(), lambda die: "success" if die <= score else "failure")


def compute_anima_characteristics_odds(first, second):
    """Both scores are after the bonus for a wide gap."""
    ours, theirs = first - _build_anima_d10(), second - _build_anima_d10()
    leads = ours.map(lambda a, b: a - b if max(a, b) >= 0 else 0, theirs)
    return _build_classified_odds(leads, _classify_margin)


def _build_exalted_die(ten):
    return Die([0] * 6 + [1] * 3 + [ten])


def compute_exalted_pool_odds(size, difficulty, ten=2):
    # A success is worth 1,000 and a one is worth 1, so that one sum counts both.
    rolls = size @ Die([1] + [0] * 5 + [1000] * 3 + [1000 * ten])

    def classify(roll):
        return "botch" if 0 < roll < 1000 else "success" if roll >= 1000 * difficulty else "failure"

    return _build_odds(rolls // 1000, rolls.map(classify))


def compute_exalted_damage_odds(size):
    return _build_threshold_odds(size @ _build_exalted_die(1), 1)


def compute_exalted_opposed_odds(first, second):
    return _build_classified_odds(first @ _build_exalted_die(2) - second @ _build_exalted_die(2), _classify_margin)


def compute_late_legends_check_odds(bonus, difficulty, advantage=0):
    return _build_threshold_odds(_build_kept_die(20, advantage) + bonus, difficulty)


def compute_late_legends_chance_odds(chance, advantage=0):
    return _build_classified_odds(
        _build_kept_die(100, advantage) + chance,
        lambda total: "perfect" if total > 130 else "success" if total > 100 else "failure",
    )


def compute_late_legends_opposed_odds(first, second, advantage=0):
    leads = (_build_kept_die(20, advantage) + first) - (build_die(20) + second)
    return _build_classified_odds(leads, lambda margin: _classify_margin(margin if margin else first - second))


def compute_anomaly_check_odds(bonus, difficulty, net=0):
    return _build_threshold_odds(_build_kept_die(10, net) + bonus, difficulty + 1)


def compute_anomaly_opposed_odds(first, second, first_net=0, second_net=0):
    return _build_threshold_odds(
        (_build_kept_die(10, first_net) + first) - (_build_kept_die(10, second_net) + second), 1
    )


def compute_randomanime_check_odds(action_total, difficulty):
    def pair(first, second):
        if first == second and first >= 5:
            return first + second + build_die(6).explode([first], depth=14)
        return first + second

    return _build_threshold_odds(build_die(6).map(pair, build_die(6)) + action_total, difficulty)
