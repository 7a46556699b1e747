from support import fights
from support.play import CampaignDriver
from tableside.rules.engine import turn_order
from tableside.rules.games.late_legends import summons


def test_summon_hit_without_damage_loses_no_stack(bran):
    bran.run("summon Wolf", "next")
    bran.run("attack Wolf extra=-16", dice=[1])
    assert bran.get_meters("Wolf") == {"health": 1}


def test_summon_attack_uses_caster_stats_and_action(bran):
    bran.teach_bran_skill(aim="self", cost={"specials": 1}, steps=["summon Wolf (2)"])
    bran.run("use Trick")
    bran.run("attack Thug with=Wolf defence=none", dice=[1])
    assert (bran.get_health_and_shield("Thug"), bran.get_meters("Wolf")) == ((47, 0), {"health": 1})
    bran.run("attack Thug by=Wolf", dice=[1, 1])
    assert (bran.order, bran.get_meters("Bran")["actions"]) == (["Bran", "Thug"], 0)


def test_summon_loses_stacks_and_has_no_reactions_or_turn(bran):
    bran.run("summon Wolf x4", "next")
    assert bran.turn == "Thug"
    bran.run("attack Wolf", "attack Wolf", dice=[1, 89])
    assert bran.get_meters("Wolf") == {"health": 1}
    bran.run("damage Wolf 50")
    assert bran.order == ["Bran", "Thug"]


def test_perfect_block_damages_summon_instead_of_caster(bran):
    bran.run("summon Wolf", "buy Thug physical_block 60")
    bran.run("attack Thug with=Wolf", dice=[99, 1])
    assert (bran.order, bran.get_health_and_shield("Bran")) == (["Bran", "Thug"], (74, 0))


def test_summon_is_removed_when_battle_ends():
    play = CampaignDriver("late-legends", demo=True)
    before = [character.name for character in play.campaign.list_characters() if character.is_hero]
    campaign = fights.apply_handler(
        play.campaign, lambda context: summons.create_summon(context, play.get_character("Wren"), "Wolf", 2)
    )
    assert [
        character.name for character in fights.apply_handler(campaign, turn_order.end_fight).list_characters()
    ] == before
