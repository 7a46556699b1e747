"""Long checks of the simulator, which are not timed.

    python tests/benchmarks/simulation.py soak [--fights N] [GAME...]
    python tests/benchmarks/simulation.py balance [--runs N]

`soak` runs random fights, every second one on a map, in which the shipped powers are handed out in rotation. It also
uses each power by command. It exits with 1 if anything raises an exception, or if tactics have an action refused.
`balance` prints the results of mirror matches and other duels.
"""

import argparse
import sys
import traceback
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import combinations, cycle, islice
from pathlib import Path
from statistics import mean

sys.path.insert(0, str(Path(__file__).parents[1]))

from support import fights
from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.content.prerequisites import index_prerequisites
from tableside.rules.errors import RuleError

POWERS_PER_FIGHT = 3


def use_power(game, key, name, has_map):
    """Give the power to the demo's active character, force its use, and play one round. Return whether it was used."""
    play = CampaignDriver(game, *["map new 8 6"] * has_map, demo=True)
    with suppress(RuleError):
        play.run(f'force buy "{play.turn}" "{key}" 1')
    user = play.get_character(play.turn)
    enemy = next(each for each in play.campaign.list_participants() if each.side != user.side)
    for target in ("", f' "{enemy.name}"'):
        with suppress(RuleError):
            play.run(f'force use "{name}"{target}')
            break
    else:  # a passive power, or one that only a roll or a defence can use
        return False
    for _ in play.order:
        with suppress(RuleError):
            play.run("force auto")
    return True


def run_soak_test(game, fight_count):
    """Return whether all fights and powers ran without an error."""
    rulebook = fights.build_empty_campaign(game).rulebook
    spells = {f"spell:{name}": row for name, row in getattr(rulebook, "spells", {}).items()}
    rows = index_prerequisites(rulebook).rows_by_trait_key | spells
    power_keys, used_names = cycle(rows), set()
    error_counts, results, example_by_error = Counter(), {False: Counter(), True: Counter()}, {}

    def run_fight(seed):
        has_map, keys = bool(seed % 2), list(islice(power_keys, POWERS_PER_FIGHT))
        campaign = fights.build_random_fight(game, seed, power_keys=keys)
        statistics = fights.run_forecast(fights.add_random_map(campaign, seed) if has_map else campaign, 1, seed)
        results[has_map] += statistics.results
        used_names.update(name for _, name in statistics.used_powers)
        return list(statistics.refusals)

    def run_power(key, has_map):
        if use_power(game, key, rows[key].name, has_map):
            used_names.add(rows[key].name)
        return []

    cases = {f"seed {seed}": partial(run_fight, seed) for seed in range(fight_count)}
    cases |= {f"{key}, map={has_map}": partial(run_power, key, has_map) for key in rows for has_map in (False, True)}
    for label, run_case in cases.items():
        try:
            errors = run_case()
        except Exception:
            errors = [traceback.format_exc()]
        error_counts.update(errors)
        example_by_error |= dict.fromkeys(errors, label)
    used_count = sum(row.name in used_names for row in rows.values())
    print(f"{game}: {dict(results[False])}, on maps {dict(results[True])}")
    print(f"  {len(rows)} powers owned, {used_count} activated, {error_counts.total()} errors", flush=True)
    for error, count in error_counts.most_common(8):
        print(f"  {count}x, as with {example_by_error[error]}: {error}")
    return not error_counts


def format_duel(statistics):
    return f"wins {statistics.win_chance:.0%} in {statistics.mean_rounds:.2f} rounds"


def report_balance(run_count):
    for game in ALL_GAMES:
        print(f"{game} mirror match: {dict(fights.run_mirror_match(game, run_count).results)}")
    mean_rounds = []
    for pair in combinations(fights.build_empty_campaign("randomanime").builder.get_templates(), 2):
        statistics = fights.run_randomanime_duel(*pair, run_count // 2)
        mean_rounds.append(statistics.mean_rounds)
        print(f"{' v '.join(pair):18} {format_duel(statistics)}")
    print(f"RandomAnime: {mean(mean_rounds):.2f} rounds")
    for armor in ("", "Light armor", "Medium armor", "Heavy armor"):
        print(f"Anomaly, {armor or 'no armor':13} {format_duel(fights.run_anomaly_duel(armor, run_count))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("check", choices=("soak", "balance"))
    parser.add_argument("games", nargs="*", default=ALL_GAMES)
    parser.add_argument("--fights", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=4000)
    args = parser.parse_intermixed_args()
    if args.check == "balance":
        report_balance(args.runs)
    else:
        sys.exit(sum(not run_soak_test(game, args.fights) for game in args.games) > 0)
