"""The `effect`, `spend` and `clear` commands, shields and armor, in every game."""

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.games import load_game
from tableside.rules.powers.power_rules import get_power_rules

FIGHT_LINES = ("add Imp init 30 side=party", "add Ogre init 20", "start")


@pytest.fixture(params=ALL_GAMES)
def play(request):
    return CampaignDriver(request.param, *FIGHT_LINES)


def get_health_meter(play, name):
    return play.view.get_character(play.get_character(name).id).meters[0]


def get_lost_health(play, name):
    meter = get_health_meter(play, name)
    return meter.maximum - meter.current_value


def get_effect(play, name):
    (effect,) = play.campaign.list_effects(play.get_character(name))
    return effect


def begin_next_turn(play, name):
    play.run("next")
    while play.turn != name:
        play.run("next")


def test_ongoing_damage_applies_once_each_turn_until_cleared(play):
    assert "at turn start, deals 1 damage" in play.run("effect Ogre Burning damage=1")
    for expected in (1, 2):
        begin_next_turn(play, "Ogre")
        assert get_lost_health(play, "Ogre") == expected
    play.run("clear Ogre Burning")
    begin_next_turn(play, "Ogre")
    assert get_lost_health(play, "Ogre") == 2


def test_ongoing_dice_are_rolled_at_turn_start(play):
    play.run("effect Ogre Burning damage=1d4-1", dice="")
    play.run("next", dice="3")
    assert get_lost_health(play, "Ogre") == 2


def test_ongoing_healing_applies_at_turn_start(play):
    play.run("damage Ogre 2", "effect Ogre Mending heal=1", "next")
    assert get_lost_health(play, "Ogre") == 1


def test_stacks_limit_the_firings_of_a_trigger(play):
    play.run("effect Ogre Burning x2 damage=1")
    for _ in range(3):
        begin_next_turn(play, "Ogre")
    assert (get_lost_health(play, "Ogre"), "Burning" in play.list_effects("Ogre")) == (2, False)


def test_steps_run_on_their_own_triggers(play):
    play.run('effect Imp Thorns steps="at turn end: damage 2; on damage: Dizzy"', "next")
    assert (get_lost_health(play, "Imp"), "Dizzy" in " ".join(play.list_effects("Imp"))) == (2, True)


def test_step_with_source_recipient_affects_named_source(play):
    play.run('effect Ogre Link steps="at turn start: source damage 2" source=Imp', "next")
    assert (get_lost_health(play, "Imp"), get_lost_health(play, "Ogre")) == (2, 0)


@pytest.mark.parametrize(
    ("arguments", "code", "value"),
    [
        ('steps="damage 2"', "invalid_step", "damage 2"),
        ('steps="at dawn: damage 2"', "invalid_step", "at dawn"),
        ('steps="at turn end for 2 rounds: damage 2"', "invalid_step", "3 rounds"),
        ("damage=-2", "out_of_range", "-2"),
        ("damage=lots", "invalid_number", "lots"),
        ("modifier=1000", "out_of_range", "1,000"),
        ("2 months", "invalid_duration", "2 months"),
        ("400 days", "out_of_range", "400 days"),
        ("1.5 hours", "invalid_duration", "1.5 hours"),
    ],
)
def test_invalid_effect_is_refused(play, arguments, code, value):
    with expect_error(code, value):
        play.run(f"effect Ogre Odd {arguments}")
    assert play.list_effects("Ogre") == []


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("10 minutes", 600), ("for an hour", 3600), ("for 1 hour and 30 minutes", 5400), ("2 days", 172_800)],
)
def test_clock_length_sets_expiration(play, text, seconds):
    play.run(f"effect Ogre Stone Skin {text}")
    effect = get_effect(play, "Ogre")
    assert (effect.label, effect.expiration.seconds - play.campaign.clock.seconds) == ("Stone Skin", seconds)


def test_long_effects_outlast_the_fight_and_end_on_time(play):
    play.run("effect Imp Warded 10 minutes", "effect Imp Footsore until=rest", "end", "scene Camp")
    assert play.list_effects("Imp") == ["Warded", "Footsore"]
    play.run("rest 5 minutes")
    assert play.list_effects("Imp") == ["Warded"]
    play.run("rest 5 minutes")
    assert play.list_effects("Imp") == []


def test_effect_ends_when_its_source_falls(play):
    assert "until Imp falls" in play.run("effect Ogre Charmed until=source of=Imp")
    play.run("damage Imp 1")
    assert play.list_effects("Ogre") == ["Charmed"]
    play.run("damage Imp 999")
    assert play.list_effects("Ogre") == []
    with expect_error("fallen_source", "Imp"):
        play.run("effect Ogre Charmed until=source of=Imp")


def test_dice_modifier_is_rolled_with_the_attack(play):
    assert "+1d4 to" in play.run("effect Imp Blessed modifier=1d4", dice="")
    entry = play.session.run_line("attack Ogre")
    assert "Blessed" in [getattr(part, "label", "") for part in entry.parts]


@pytest.mark.parametrize(("modifier", "dice"), [("3", ""), ("1d4", "3")])
def test_health_modifier_raises_the_maximum(play, modifier, dice):
    maximum = get_health_meter(play, "Ogre").maximum
    play.run(f"effect Ogre Mighty modifier={modifier} to=health", dice=dice)
    assert (get_health_meter(play, "Ogre").maximum, get_lost_health(play, "Ogre")) == (maximum + 3, 0)


def test_spend_takes_one_stack_and_then_ends_the_effect(play):
    play.run("effect Ogre Lucky x2", "spend Ogre Lucky")
    assert get_effect(play, "Ogre").stack_count == 1
    play.run("spend Ogre Lucky")
    assert play.list_effects("Ogre") == []


def test_released_prefix_is_not_taken_by_spend():
    assert CampaignDriver("exalted").session.parse_command("sp").name == "split"
    assert CampaignDriver("late-legends").session.parse_command("sp").name == "spend"


def test_shield_accumulates_and_is_lost_first(play):
    play.run("heal Ogre 2 shield", "heal Ogre 3 shield", "damage Ogre 4")
    assert get_lost_health(play, "Ogre") == 0
    play.run("damage Ogre 3")
    assert (get_lost_health(play, "Ogre"), "Temporary health" in play.list_effects("Ogre")) == (2, False)


def test_clear_all_ends_only_the_effects_of_its_target(play):
    play.run("effect Ogre Dazzled", "effect Ogre Soaked", "effect Imp Soaked", "clear Ogre *")
    assert (play.list_effects("Ogre"), play.list_effects("Imp")) == ([], ["Soaked"])
    play.run("clear Imp *")
    assert play.list_effects("Imp") == []


def test_clear_without_label_ends_the_only_effect(play):
    play.run("effect Ogre Dazzled", "clear Ogre")
    assert play.list_effects("Ogre") == []


@pytest.mark.parametrize(
    ("game", "stat", "bonus", "kind", "added_armor"),
    [
        ("anima", "armor", 1, "Cut", 10),
        ("anomaly", "toughness", 2, "health", 2),
        ("exalted", "soak", 1, "lethal", 1),
        ("late-legends", "physical_armor", 2, "physical", 2),
        ("randomanime", "armor", 2, "physical", 2),
    ],
)
def test_damage_with_armor_subtracts_each_targets_own(game, stat, bonus, kind, added_armor):
    play = CampaignDriver(game, *FIGHT_LINES, f"effect Ogre Plated until=forever modifier={bonus} to={stat}")
    base_armor = get_power_rules(load_game(game)).get_armor(play.campaign, play.get_character("Imp"), kind)
    play.run(f"damage Imp,Ogre {base_armor + added_armor + 1} {kind} armor=yes")
    assert (get_lost_health(play, "Imp"), get_lost_health(play, "Ogre")) == (added_armor + 1, 1)


def test_form_keeps_released_fields_first(play):
    keys = [field.key.partition(".")[2] for field in play.press_command("effect", "Ogre").prompt.fields]
    stacks = ["stacks"] if play.campaign.game.effects_have_stacks else []
    expected = ["target", "label", "rounds", "until", *stacks, "modifier"]
    assert keys[: len(expected)] == expected


def test_form_shows_invalid_step_on_its_field(play):
    pending = play.answer_prompt(play.press_command("effect", "Ogre"), label="Odd", steps="when att")
    assert [field.key for field in pending.prompt.fields if field.error_message] == ["effect.steps"]
    play.answer_prompt(pending, steps="", until="time", time="1 hour", damage="1d4")
    effect = get_effect(play, "Ogre")
    assert (effect.triggers, effect.stack_count) == (("at turn start: damage 1d4",), None)
