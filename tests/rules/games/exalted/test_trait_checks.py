from support.exalted import build_ann, build_bob, preview_dice_count
from support.play import CampaignDriver


def test_extra_counts_tens_once():
    play = CampaignDriver("exalted", "add Thug")
    assert "= 2 successes" in play.run("check Thug Melee", dice="10,7,6,1,1")


def test_card_values_match_rolled_pools():
    lines = [*build_ann("weapon:Slashing Sword", Wits=2), "damage Ann 2 bashing", "effect Ann Stunned"]
    play = CampaignDriver("exalted", *lines, *build_bob())
    card = {
        value.label: int(value.breakdown.total) for value in play.view.list_card_stats(play.get_character("Ann").id)
    }
    play.run("start", dice="10,1")
    assert play.campaign.fight.order[0].initiative - 10 == card["Initiative"] == 3 + 2 + 3 - 1
    assert preview_dice_count(play, "attack Bob") == card["Slashing Sword"] == 3 + 2 + 1 - 1 - 2
    assert preview_dice_count(play, "check Ann Melee") == 3 + 2 - 1 - 2


def test_armor_penalizes_only_whole_body_athletics():
    play = CampaignDriver("exalted", *build_ann(armor="Lamellar"))
    assert [preview_dice_count(play, f"check Ann Athletics body={b}") for b in ("yes", "no")] == [2, 4]
