from support.exalted import build_ann, build_character
from support.play import CampaignDriver
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.views.log_formatter import format_entry


def test_initiative_includes_speed_and_wounds():
    lines = build_ann("weapon:Daiklave", Dexterity=4, Wits=3)
    play = CampaignDriver("exalted", *lines, "buy Ann material:Daiklave none", "damage Ann 2 bashing")
    play.run("start", dice="6")
    assert play.campaign.fight.order[0].initiative == 15


def test_initiative_is_rerolled_each_turn_with_roll_offs():
    play = CampaignDriver("exalted", *build_character("Ann"), *build_character("Bob", Wits=2), *build_character("Cy"))
    play.run("start", dice="5,4,5, 3,3, 2,9")
    assert play.order == ["Bob", "Cy", "Ann"]
    play.run("next", "next", "next", dice="10,1,5")
    assert play.order == ["Ann", "Cy", "Bob"]


def test_manual_initiative_uses_one_prompt():
    play = CampaignDriver(
        "exalted", *build_character("Ann"), *build_character("Bob"), "add Thug x2", "dice Ann,Bob,Thug* table"
    )
    assert len(play.start_action("start").prompt.requests) == 4


def test_roll_off_does_not_disclose_hidden_foe():
    play = CampaignDriver("exalted", *build_character("Ann", Dexterity=4), "add Spy hidden=yes")
    assert "roll-off" in play.run("start", dice="5,5,1,2")
    play.run("undo")
    assert "roll-off" not in format_entry(play.session.run_line("redo"), AUDIENCE)


def test_extras_share_initiative_only_on_request():
    play = CampaignDriver("exalted", "add Thug x3")
    play.run("start", dice="1,2,3")
    play.run("together Thug*")
    play.run("next", "next", "next", dice="7")
    play.run("next", "next", "next", dice="4")
    assert [slot.initiative for slot in play.campaign.fight.order] == [9, 9, 9]
    play.run("together Thug* no", "next", "next", "next", dice="1,2,3")
    assert play.order == ["Thug 3", "Thug 2", "Thug 1"]
