import pytest

from support.errors import expect_error
from support.exalted import MISS, build_character, start_duel
from support.play import CampaignDriver
from tableside.rules.errors import RuleError


def build_solar(*charms, name="Ann", **traits):
    """The Solar has 12 personal and 24 peripheral motes."""
    defaults = {"Strength": 2, "Dexterity": 3, "Stamina": 2, "Melee": 3, "Dodge": 3, "willpower": 6}
    return build_character(name, "weapon:Axe", *(f"charm:{charm}" for charm in charms), **defaults | traits)


def start_solar_duel(*charms, **traits):
    return start_duel(build_solar(*charms, **traits), build_solar(*charms, name="Bob", **traits))


def get_roll_term(play, line):
    return play.preview_line(line).roll.term


def test_charm_dice_cost_motes_up_to_cap():
    play = start_solar_duel("Excellent Strike")
    with pytest.raises(RuleError, match="from 1 to 6"):
        play.run("attack Bob charms=Excellent units=7")
    play.run("attack Bob charms=Excellent units=6", dice=MISS * 12)
    assert (play.get_meters("Ann")["personal"], play.get_meters("Ann")["anima"]) == (6, 0)


def test_dynast_charm_dice_cap_is_ability():
    play = start_solar_duel("Reed in the Wind")
    play.run("force buy Bob type Dynast")
    line = 'attack Bob defence="abort to dodge" charms=Reed units=2'
    assert "Reed in the Wind 4 - Charm dice cap 1" in play.run(line, dice=f"7,{MISS * 5} 7,{MISS * 8}")


def test_unaffordable_enhancement_is_refused():
    play = start_solar_duel("Biting Edge")
    play.run("set Ann personal 1", "set Ann peripheral 0", "set Ann willpower 0")
    assert "costs 2 motes, with 1 left" in play.preview_line("attack Bob charms=Biting").refusal
    assert "1 Willpower, with 0 left" in play.preview_line("attack Bob willpower=success").refusal


def test_second_charm_without_combo_is_refused():
    play = start_solar_duel("Excellent Strike", "Biting Edge")
    play.run("attack Bob actions=3 charms=Excellent", "attack Bob charms=Excellent", dice=MISS * 7)
    with expect_error("cannot_pay", "Combo", "Biting Edge"):
        play.run("attack Bob charms=Biting")


def test_combo_costs_one_willpower_per_turn():
    play = start_solar_duel("Excellent Strike", "Biting Edge")
    play.run("buy Ann combo: Sun", 'buy Ann "Sun: Biting Edge" 1', 'buy Ann "Sun: Excellent Strike" 1')
    play.run("attack Bob actions=2 charms=Excellent,Biting", dice=MISS * 5)
    text = play.run("attack Bob charms=Biting", dice=f"7,2,2,2, {MISS * 10}")
    assert "Axe 5 + Biting Edge 3 + net 1" in text
    assert (play.get_meters("Ann")["willpower"], play.get_meters("Ann")["personal"]) == (5, 12 - 2 * 3)


def test_extra_action_charm_grants_full_pools():
    play = start_solar_duel("Wheel of Blades")
    play.run("attack Bob charms=Wheel", "attack Bob", "attack Bob", dice=MISS * 18)
    assert "no action left" in play.preview_line("attack Bob").refusal


def test_simple_charm_spends_turn_and_commits_motes():
    play = start_solar_duel("Bronze Hide")
    play.run("split 2")
    assert "split pool" in play.preview_line("use Bronze").refusal
    play.run("undo", "use Bronze", "heal Ann 9 motes")
    assert "no action left" in play.preview_line("attack Bob").refusal
    card = {value.label: value.text for value in play.view.list_card_stats(play.get_character("Ann").id)}
    assert (card["Soak"], play.get_meters("Ann")["personal"]) == ("5B/4L", 7)
    play.run("end", "heal Ann 9 motes")
    assert (play.list_effects("Ann"), play.get_meters("Ann")["personal"]) == ([], 12)


def test_initiative_charm_reorders_user():
    play = start_solar_duel("A Step Ahead")
    play.run('use "A Step" by=Bob')
    assert play.campaign.get_slot(play.get_character("Bob")).initiative == 13
    play.run("next", "next", dice="3,1")
    assert play.order == ["Bob", "Ann"]


@pytest.mark.parametrize(
    ("charm", "dice", "remaining_motes"), [("Shadow Over Water", f"7,{MISS * 5}", 10), ("Seven Shadow Evasion", "", 6)]
)
def test_charm_defense_spends_no_action(charm, dice, remaining_motes):
    play = start_solar_duel(charm)
    assert "aside" in play.run(f'attack Bob defence="{charm}"', dice=f"7,{MISS * 5}{dice}")
    assert (play.get_state("Bob").turn.declared_actions, play.get_meters("Bob")["personal"]) == (0, remaining_motes)


def test_foe_uses_parry_charm_by_default():
    play = start_duel(build_solar(), [*build_solar("Ready Blade", name="Bob", role="foe"), "join Bob"])
    assert "Bob uses Ready Blade" in play.run("attack Bob willpower=success")


def test_custom_charm_pays_all_costs():
    play = CampaignDriver("exalted", *build_solar(Lore=1))
    fields = "ability=Lore effect=successes unit_motes=2 willpower=1 health=1"
    play.run(f"rule add charms Deep Reading {fields}")
    play.run('buy Ann "Deep Reading" 1')
    assert "= 3 successes" in play.run("check Ann Lore charms=Deep units=3", dice="1,2")
    assert [play.get_meters("Ann")[key] for key in ("health", "willpower", "personal")] == [6, 5, 6]


def test_stunt_is_rewarded_only_on_success():
    play = CampaignDriver("exalted", *build_solar(), "set Ann personal 0", "set Ann willpower 0")
    play.run("check Ann Melee stunt=2", dice=MISS * 8)
    play.run("check Ann Melee stunt=3", dice=f"7,{MISS * 8}")
    play.run("check Ann Melee stunt=2 reward=Willpower", dice=f"7,{MISS * 7}")
    assert (play.get_meters("Ann")["personal"], play.get_meters("Ann")["willpower"]) == (3, 1)


def test_willpower_prevents_botch():
    play = CampaignDriver("exalted", *build_solar(Lore=2))
    assert "botch" in play.run("check Ann Lore", dice="1,2,6")
    assert "= 1 success" in play.run("check Ann Lore willpower=success", dice="1,2,6")


def test_virtue_channels_are_limited_by_rating_per_story():
    play = CampaignDriver("exalted", *build_solar(Valor=2))
    play.run(*["check Ann Melee willpower=Valor"] * 2, dice=MISS * 16)
    assert "this story" in play.preview_line("check Ann Melee willpower=Valor").refusal
    play.run("story", "check Ann Melee willpower=Valor")
    assert play.get_meters("Ann")["willpower"] == 3


def test_check_pool_derives_from_sheet():
    lines = [*build_solar(Valor=3, Wits=4), 'buy Ann specialty: "Melee Axes"', "damage Ann 2 bashing"]
    play = CampaignDriver("exalted", *lines)
    sizes = {"Valor": 2, "Ride": 1, "Melee": 5, "Melee specialty=Axes": 6}
    assert {line: get_roll_term(play, f"check Ann {line}").count_dice() for line in sizes} == sizes


def test_anima_banner_raises_stealth_difficulty():
    play = CampaignDriver("exalted", *build_solar("Unheard Tread", Stealth=2), "set Ann personal 5")
    assert "glitter" in play.run("damage Ann 8 motes")
    assert get_roll_term(play, "check Ann Stealth").difficulty == 1
    assert "burning" in play.run("damage Ann 1 motes")
    assert get_roll_term(play, "check Ann Stealth").difficulty == 3
    assert "magical stealth" in play.preview_line("check Ann Stealth charms=Unheard").refusal
    play.run("damage Ann 4 motes")
    assert "impossible" in play.preview_line("check Ann Stealth").refusal
    play.run("scene")
    assert play.get_meters("Ann")["anima"] == 0


@pytest.mark.parametrize(
    ("motes", "tags"),
    [
        (0, []),
        (3, ["anima glitter"]),
        (7, ["anima burning"]),
        (10, ["anima aura"]),
        (11, ["anima bonfire"]),
        (15, ["anima bonfire"]),
        (16, ["anima totem"]),
    ],
)
def test_anima_banner_stage_appears_as_tag(motes, tags):
    play = CampaignDriver("exalted", *build_solar(), f"set Ann anima {motes}")
    assert play.view.get_character(play.get_character("Ann").id).tags == tags


def test_dawn_anima_penalizes_mortals_who_fail_valor():
    play = start_duel(build_solar(caste="Dawn"), [], "add Bob")
    play.run("use Anima", "dodge", "next")
    assert "terror 2" in play.run("attack Ann", dice=MISS * (3 + 4))
    play.run("undo")
    assert "terror" not in play.run("attack Ann", dice="7," + MISS * (2 + 6))


def test_zenith_anima_ignores_soak():
    play = start_solar_duel(caste="Zenith", armor="Lamellar")
    play.run("use Anima Bob", dice="10,7")
    assert (play.get_state("Bob").aggravated, play.get_state("Ann").turn.remaining_actions) == (2, 0)


def test_twilight_anima_cancels_levels():
    play = start_solar_duel(caste="Twilight", Resistance=3)
    play.run("attack Bob anima=yes", dice=f"7,{MISS * 5} 7,{MISS * 4} 7,7,7,2,2,2,2, 10,2")
    assert (play.get_state("Bob").lethal, play.get_meters("Bob")["personal"]) == (1, 7)
    play.run("damage Ann 2", "use Anima", dice="7,2")
    assert (play.get_state("Ann").lethal, play.get_state("Ann").bleeding) == (1, 0)


def test_night_anima_doubles_cost_and_hides_banner():
    play = start_solar_duel("Biting Edge", caste="Night")
    play.run("attack Bob charms=Biting motes=hidden")
    assert (play.get_meters("Ann")["peripheral"], play.get_meters("Ann")["anima"]) == (20, 0)


def test_eclipse_anima_costs_motes_and_willpower():
    play = CampaignDriver("exalted", *build_solar(caste="Eclipse"), "use Anima by=Ann")
    assert (play.get_meters("Ann")["personal"], play.get_meters("Ann")["willpower"]) == (2, 5)


def test_limit_breaks_at_ten():
    play = CampaignDriver("exalted", *build_solar(flaw="Rage"), "damage Ann 9 limit")
    assert "Limit Break: Rage" in play.run("damage Ann 1 limit")
    assert play.get_meters("Ann")["limit"] == 0


def test_permanent_charm_commits_motes_and_applies_each_turn():
    fields = "duration=permanent effect=actions motes=4"
    play = start_duel([f"rule add charms Swift {fields}", *build_solar("Swift")], build_solar(name="Bob"))
    assert play.get_meters("Ann")["peripheral"] == 24 - 4
    play.run("attack Bob", "attack Bob", dice=MISS * 12)
    assert "no action left" in play.preview_line("attack Bob").refusal
