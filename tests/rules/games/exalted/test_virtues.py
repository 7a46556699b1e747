import pytest

from support.exalted import build_character, parse_pool_sizes
from support.play import CampaignDriver
from tableside.rules.errors import RuleError

HOUR, DAY = 3600, 86400


def create_exalt(flaw="Foolhardy Contempt", *lines, **traits):
    defaults = {"Compassion": 2, "Conviction": 3, "Temperance": 4, "Valor": 3, "willpower": 6, "Presence": 4}
    flaw_traits = {"flaw": flaw} if flaw else {}
    return CampaignDriver("exalted", *build_character("Ann", **defaults | flaw_traits | traits), *lines)


def get_break_length(play):
    (effect,) = play.campaign.list_effects(play.get_character("Ann"))
    expiration = effect.expiration
    return expiration.seconds - play.campaign.clock.seconds if expiration.moment == "time" else expiration.moment


def test_flaw_trigger_worked_example_breaks_for_three_days():
    play = create_exalt("Foolhardy Contempt", "set Ann limit 8", "damage Ann 5 willpower", "heal Ann 1 willpower")
    assert play.get_meters("Ann")["willpower"] == 2
    play.run("limit Ann", dice="10,7,2")
    meters = play.get_meters("Ann")
    assert (meters["limit"], meters["willpower"], get_break_length(play)) == (0, 5, 3 * DAY)
    assert "Flaw: Foolhardy Contempt" in play.view.get_character(play.get_character("Ann").id).tags
    play.run("rest 3 days")
    assert play.list_effects("Ann") == []


@pytest.mark.parametrize(
    ("flaw", "lines", "expected"),
    [
        ("Berserk Anger", (), "scene"),
        ("heart of tears", (), 2 * DAY),
        ("Heart of Tears", ("start",), "scene"),
        ("Red Rage of Compassion", (), 2 * HOUR),
        ("Deliberate Cruelty", (), 4 * DAY),
        ("Heart of Flint", (), 3 * DAY),
        ("Ascetic Drive", (), "removed"),
        ("Trusts no one", (), 4 * DAY),
        ("Trusts no one", ("buy Ann flawed Compassion",), 2 * DAY),
    ],
)
def test_limit_break_lasts_as_flaw_says(flaw, lines, expected):
    assert get_break_length(create_exalt(flaw, *lines, "damage Ann 10 limit")) == expected


@pytest.mark.parametrize(
    ("flaw", "dice"), [("Heart of Flint", 2), ("Red Rage of Compassion", 5), ("Overindulgence", 4)]
)
def test_limit_break_changes_wounded_social_pool(flaw, dice):
    play = create_exalt(flaw, "damage Ann 1 bashing", "damage Ann 1 bashing", "damage Ann 10 limit")
    assert parse_pool_sizes(play.run("check Ann Presence"), "Presence") == [dice]


@pytest.mark.parametrize(
    ("line", "dice", "text", "willpower", "limit"),
    [
        ("Compassion suppress", "", "is free", 6, 0),
        ("Valor suppress", "2,3,4", "is free", 6, 0),
        ("Valor", "7,3,4", "must obey", 6, 0),
        ("Conviction suppress", "7,3,4", "suppresses", 5, 0),
        ("Valor suppress", "7,3,4", "suppresses", 5, 1),
    ],
)
def test_acting_against_virtue_costs_willpower_and_limit(line, dice, text, willpower, limit):
    play = create_exalt("Foolhardy Contempt", "set Ann willpower 6")
    assert text in play.run(f"virtue Ann {line}", dice=dice)
    assert (play.get_meters("Ann")["willpower"], play.get_meters("Ann")["limit"]) == (willpower, limit)


def test_suppression_without_willpower_must_obey():
    play = create_exalt("Foolhardy Contempt", "damage Ann 9 willpower")
    assert "must obey" in play.run("virtue Ann Valor suppress", dice="7,3,4")


@pytest.mark.parametrize(("resonance", "dice", "difficulty"), [(2, 5, 1), (4, 3, 2), (8, 2, 3), (10, 2, 4)])
def test_resonance_costs_social_dice_and_raises_virtue_difficulty(resonance, dice, difficulty):
    play = create_exalt("", f"damage Ann {resonance} resonance", type="Abyssal")
    log = play.run("check Ann Presence", "check Ann Presence intimidate=yes", "check Ann Valor")
    assert parse_pool_sizes(log, "Presence") == [dice, 5]
    assert f"difficulty {difficulty}" in log.splitlines()[-1]
    assert (play.get_meters("Ann")["resonance"], play.list_effects("Ann")) == (resonance, [])


def test_paradox_stops_at_ten_and_has_no_flaw_roll():
    play = create_exalt("", "damage Ann 12 paradox", type="Sidereal")
    assert play.get_meters("Ann")["paradox"] == 10
    assert "has no Resonance" in play.run("damage Ann 1 resonance")
    with pytest.raises(RuleError) as error:
        play.run("limit Ann")
    assert error.value.code == "no_limit"


@pytest.mark.parametrize(
    ("text", "expected"), [("berserk", "Berserk Anger"), ("Heart of", "Heart of"), ("Pride", "Pride")]
)
def test_flaw_is_completed_from_unambiguous_prefix(text, expected):
    play = CampaignDriver("exalted", "create Ann", f'buy Ann "Virtue Flaw" "{text}"')
    assert play.campaign.get_sheet(play.get_character("Ann")).choices["flaw"] == expected
