"""What the log hides from players, and the origin of each modifier."""

import pytest

from support.exalted import MISS, build_ann, build_bob, start_duel
from support.play import CampaignDriver
from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine.default_seats import AUDIENCE, GM
from tableside.rules.engine.entities import SEATS
from tableside.rules.views.log_formatter import format_entry, format_parts
from tableside.rules.views.seat_view import SeatView
from tableside.saves.session.campaign_session import Session


def start_duel_with_foe(*owned_keys, **traits):
    return start_duel(build_ann("weapon:Knife"), build_bob(*owned_keys, role="foe", **traits), "reveal Bob")


def run_as_audience(play, line, dice):
    play.session.dice_source = create_random_source(faces=dice)
    entry = play.session.run_line(line)
    play.session.dice_source.require_exhausted()
    return format_entry(entry, AUDIENCE)


def test_public_hit_text_is_independent_of_target_soak():
    hard, soft = start_duel_with_foe(Resistance=5, armor="Lamellar"), start_duel_with_foe(Stamina=1, Resistance=1)
    public_text = run_as_audience(hard, "attack Bob", "7,7,2,2,2, 7")
    assert public_text == run_as_audience(soft, "attack Bob", f"7,7,2,2,2, 7,2, 7,{MISS * 5}")
    assert public_text.endswith("Ann damage (blind): rolled unseen\nBob is hurt.\nBob is knocked back.")


def test_automatic_damage_levels_do_not_disclose_extra():
    play = start_duel(build_ann("weapon:Knife"), build_bob(), "add Thug init 1")
    text = run_as_audience(play, "attack Thug", "7,7,2,2,2, 7,2,2,2,2")
    assert "Ann damage (blind): rolled unseen" in text and "Thug is hurt" in text
    assert play.get_state("Thug").lethal == 1


def test_public_stun_text_omits_stamina():
    public_views = set()
    for stamina, dice in ((1, "2,2"), (2, "2,2,2")):
        play = start_duel_with_foe(Stamina=stamina)
        text = run_as_audience(play, "damage Bob 3 bashing", dice)
        (stunned,) = SeatView(play.campaign, AUDIENCE).get_character(play.get_character("Bob").id).effects
        public_views.add((text, stunned.summary, stunned.duration_text))
    assert public_views == {("Bob is hurt.\nBob: Stunned.", "Stunned", "")}


def test_public_foe_attack_text_is_independent_of_enhancements():
    public_texts = set()
    for strength, arguments, dice in ((2, "actions=2 units=1", 5), (3, "actions=3 units=3", 6)):
        play = start_duel_with_foe("weapon:Axe", "charm:Excellent Strike", Strength=strength, Melee=4)
        play.run("buy Ann Resistance 5", "buy Ann Stamina 4", "attack Bob modifier=-9", "next")
        rolls = f"7,{MISS * (dice - 1)} 7,{MISS * (strength + 3)}"
        line = f"attack Ann charms=Excellent {arguments}"
        public_texts.add(run_as_audience(play, line, rolls))
    assert len(public_texts) == 1


def test_blind_damage_roll_prompts_only_gm():
    play = start_duel_with_foe()
    play.run("seat Mia", "assign Ann Mia", "dice Ann table")
    (mia,) = play.campaign.get_entities(SEATS).values()
    suspended = play.answer_prompt(play.start_action("attack Bob"), "7 2 2 2 2")
    assert (suspended.prompt.requests[0].roll.label, suspended.awaited_seat_ids) == ("damage", [GM.id])
    play.session = Session(play.session.file, mia, create_random_source(1))
    assert play.preview_line("attack Bob").attack is None


def test_unaffordable_standing_orders_do_not_block_attack():
    play = start_duel(build_ann(Brawl=5), build_bob())
    suspended = play.start_action("attack Bob actions=2 willpower=success")
    play.answer_prompt(suspended, always=True, defence="abort to dodge", willpower="success")
    play.run("set Bob willpower 0")
    text = play.run("attack Bob willpower=success")
    assert "Bob cannot pay for all of the standing orders" in text and "Bob dodge" in text


def get_modifier_origins(play, line):
    lines = format_parts(play.session.run_line(line).parts, GM)
    return {part.reason: part.origin for each in lines for part in each.modifiers}


@pytest.mark.parametrize(
    ("house_rule", "line", "reason", "defaults"),
    [
        ("set unskilled_penalty 1", "check Ann Lore", "unskilled", "public"),
        ("edit banner burning stealth=3", "check Ann Stealth", "anima banner", "text"),
        ("edit materials Orichalcum accuracy=2", "attack Bob", "accuracy", "public"),
        ("edit weapons Daiklave strength=3", "attack Bob", "unwieldy", "public"),
        ("edit materials Orichalcum soak=3", "attack Bob willpower=success", "soak, Breastplate (Artifact)", "public"),
        ("set battlefield_infection 2", "infection Ann", "battlefield", "house"),
    ],
)
def test_house_ruled_modifier_has_table_origin(house_rule, line, reason, defaults):
    sheets = build_ann("weapon:Daiklave", Strength=1), build_bob(armor="Breastplate (Artifact)")
    origins = [
        get_modifier_origins(start_duel(*sheets, "set Ann anima 4", "site battlefield", *rule), line)[reason]
        for rule in ([], [f"rule {house_rule}"])
    ]
    assert origins == [defaults, "table"]


def test_damage_and_heal_accept_mote_pool_as_kind():
    play = CampaignDriver("exalted", *build_ann(), "add Thug", "damage Ann 4 peripheral", "damage Ann 3 personal")
    play.run("heal Ann 1 peripheral", "damage Ann 3 health", "heal Ann 1 health")
    meters = play.get_meters("Ann")
    assert [meters[key] for key in ("health", "personal", "peripheral", "anima")] == [5, 5, 17, 4]
    assert "has no motes" in play.run("damage Thug 1 motes")
