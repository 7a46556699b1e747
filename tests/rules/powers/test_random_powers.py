"""Properties of powers generated from the whole step grammar, in every game."""

from contextlib import suppress
from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from support.errors import expect_error
from support.fights import run_forecast
from support.play import ALL_GAMES
from support.powers import GAME_TERMS, StepGenerator, format_power_lines, get_vocabulary, start_fight
from tableside.rules.dice.random_source import RandomSource
from tableside.rules.engine.command import Action
from tableside.rules.engine.entities import EFFECTS
from tableside.rules.engine.executor import create_context
from tableside.rules.errors import RuleError
from tableside.rules.powers.model import PowerDefinition
from tableside.rules.powers.step_parser import parse_steps
from tableside.saves.session.campaign_session import Session

pytestmark = pytest.mark.parametrize("game", ALL_GAMES)
seeds = st.integers(0, 2**32)

POWER_NAMES = ("Zap", "Jinx", "Quux")
LINES = (
    *["use {power} {target}", "force use {power} {target}", "force use {power}", "force consume Flask {target}"] * 3,
    *["attack {target}", "force attack {target}", "next", "next", "auto"] * 2,
    "damage {target} 3",
    "heal {target} 20",
    "check {target} {trait}",
    "clear {target} {power}",
)
CLOSING_LINES = ("prepare Lair", "remove Imp", "damage Bo 999", "next", "end", "rest 3 days", "encounter Lair", "next")
SAMPLE_COUNT = 300


def check_effect_invariants(campaign):
    effects = campaign.get_entities(EFFECTS)
    for effect in effects.values():
        assert campaign.get_character(effect.target_id)
        assert not effect.parent_id or effect.parent_id in effects
        assert effect.dice_modifiers.keys().isdisjoint(effect.modifiers)


def play_random_powers(game, seed):
    rng, play = Random(seed), start_fight(game, "add Imp init 5")
    initial_stores, generator = play.campaign.stores, StepGenerator(game, rng)
    lines = [f"rule add consumables Flask steps='{'; '.join(generator.generate_steps())}'"]
    for name in POWER_NAMES:
        lines += format_power_lines(game, name, generator.generate_steps(), "Ann", "Bo", "Imp")
    print(*lines, sep="\n")  # pytest shows the lines of a failed example
    play.run(*lines)
    entry_count = len(lines)
    for index, template in enumerate([*rng.choices(LINES, k=24), *CLOSING_LINES]):
        target = rng.choice(["Ann", "Bo", "Imp"])
        line = template.format(power=rng.choice(POWER_NAMES), target=target, trait=GAME_TERMS[game].trait)
        print(line)
        try:
            if index % 6 == 0 and (odds := play.preview_line(line).attack):
                assert sum(odds.damage_chances.values()) == pytest.approx(1, abs=1e-6)
            play.run(line)
            entry_count += 1
        except RuleError as error:
            assert line not in ("next", "end") or error.code in ("no_turn", "no_fight"), "blocked by a trigger"
        check_effect_invariants(play.campaign)
        if index == 12:
            with suppress(RuleError):  # the party may have fallen
                assert run_forecast(play.campaign, 2, round_limit=4).results.total() == 2
    assert Session(play.session.file).campaign.stores == play.campaign.stores
    play.run(*["undo"] * entry_count)
    assert play.campaign.stores == initial_stores


@settings(max_examples=8)
@given(seed=seeds)
def test_random_powers_play_without_crash_and_undo_to_initial_state(game, seed):
    play_random_powers(game, seed)


def compare_odds_with_samples(game, seed):
    steps = StepGenerator(game, Random(seed)).generate_attack_steps()
    play = start_fight(game, *format_power_lines(game, "Zap", steps, "Ann"), "add Imp init 5")
    campaign, target, source = play.campaign, play.get_character("Imp"), RandomSource(seed)
    preview = play.preview_line("use Zap Imp")
    if "too many combinations" in preview.note:
        return
    get_health = campaign.game.power_rules.get_remaining_health
    health, action = get_health(campaign, target), Action(play.session.parse_command("use Zap Imp"))
    losses, drop_count = [], 0
    for _ in range(SAMPLE_COUNT):
        context = create_context(campaign, action, source)
        context.run_handler()
        losses.append(min(health, health - get_health(context.campaign, target)))
        drop_count += campaign.game.get_status(context.campaign, target) != "up"
    # By the Dvoretzky-Kiefer-Wolfowitz inequality, a sample exceeds this with a probability of 0.001.
    tolerance, chances = 1.95 / SAMPLE_COUNT**0.5, preview.attack.damage_chances
    for limit in {*losses, *chances} & {*range(health)}:
        expected = sum(loss <= limit for loss in losses) / SAMPLE_COUNT
        actual = sum(chance for damage, chance in chances.items() if damage <= limit)
        assert actual == pytest.approx(expected, abs=tolerance), (steps, limit)
    assert preview.attack.drop_chance == pytest.approx(drop_count / SAMPLE_COUNT, abs=tolerance), steps


@settings(max_examples=5)
@example(seed=11)  # a save that steps before and after the attack share
@example(seed=12)  # "if hit" after a miss and further damage
@given(seed=seeds)
def test_previewed_odds_of_random_power_match_sampled_play(game, seed):
    compare_odds_with_samples(game, seed)


@given(seed=seeds)
def test_corrupted_step_parses_or_names_itself_in_error(game, seed):
    rng = Random(seed)
    for step in StepGenerator(game, rng).generate_steps():
        start = rng.randrange(len(step))
        text = (
            step[:start]
            + rng.choice(["", ".", ":", " else ", "(", "ſ", "{0}", "9" * 30])
            + step[start + rng.choice([0, 1, 5, 99]) :]
        )
        try:
            assert parse_steps(
                [text, "note Kept"], get_vocabulary(game), PowerDefinition(name="Zap")
            ).format_description()
        except RuleError:
            with expect_error("invalid_step", "Zap"):
                raise
