"""Players' gains that await approval, rolls that the GM asks for, and claiming a character."""

from contextlib import suppress

import pytest

from support.errors import expect_error
from support.play import ALL_GAMES, CampaignDriver
from support.seats import collect_visible_text, open_seat
from tableside.rules.engine.command import Action, Command
from tableside.rules.engine.requests import MAX_OPEN_REQUESTS
from tableside.rules.errors import RuleError
from tableside.saves.exporters.log_export import find_play_sessions, render_recap

GAIN_LINES = ["give {} Rope x2", "money {} 50", "heal {} 1", "award 1 {}"]


def create_table(game):
    """Return the GM, Mia and her hero's name. Sam plays another hero."""
    gm = CampaignDriver(game, "seat Mia", "seat Sam", demo=True)
    hero, other, *_ = (character.name for character in gm.campaign.list_characters() if character.is_hero)
    gm.run(f"assign {hero} Mia", f"assign {other} Sam", f"damage {hero} 2")
    return gm, open_seat(gm, "Mia"), hero


def get_holdings(driver):
    return [driver.campaign.stores[name] for name in ("sheet", "state", "belongings")]


@pytest.mark.parametrize("game", ALL_GAMES)
def test_gain_applies_only_on_approval_and_equals_the_gms_own(game):
    gm, mia, hero = create_table(game)
    for line in (template.format(hero) for template in GAIN_LINES):
        initial_holdings = get_holdings(gm)
        expected_text, expected_holdings = gm.run(line), get_holdings(gm)
        gm.run("undo")
        mia.run(line)
        assert get_holdings(mia) == initial_holdings != expected_holdings
        with expect_error("gm_only"):
            mia.run("approve")
        assert (gm.run("approve"), get_holdings(gm), gm.view.table.requests) == (expected_text, expected_holdings, [])


def test_raising_credits_on_the_sheet_waits_and_lowering_does_not():
    gm, mia, hero = create_table("anomaly")
    initial_credits = mia.validate_sheet(hero).sheet["credits"]
    mia.run(f"buy {hero} credits +500", f"buy {hero} credits -1")
    assert mia.validate_sheet(hero).sheet["credits"] == initial_credits - 1
    gm.run("approve")
    assert gm.validate_sheet(hero).sheet["credits"] == initial_credits + 499


@pytest.mark.parametrize(
    ("game", "trait", "key"), [("late-legends", "level", "level"), ("exalted", "Resources", "background:Resources")]
)
def test_free_rating_in_play_waits_once_and_lowering_does_not(game, trait, key):
    gm, mia, hero = create_table(game)
    initial_rating = mia.validate_sheet(hero).sheet[key]
    mia.run(f"buy {hero} {trait} +1", f"buy {hero} {trait} +2")
    assert (mia.validate_sheet(hero).sheet[key], len(mia.view.table.requests)) == (initial_rating, 1)
    gm.run("approve")
    mia.run(f"buy {hero} {trait} -1")
    assert (mia.validate_sheet(hero).sheet[key], mia.view.table.requests) == (initial_rating + 1, [])


def test_paid_purchase_in_play_needs_no_approval():
    gm, mia, hero = create_table("exalted")
    gm.run(f"award 50 {hero}")
    assert "→" in mia.run(f"buy {hero} Lore +1")


def test_second_character_waits_so_that_its_starting_money_cannot_be_handed_over():
    gm = CampaignDriver("anomaly", "seat Mia")
    mia = open_seat(gm, "Mia")
    mia.run("create Ann", "create Mule from=random")
    with expect_error("unknown_name"):
        mia.run("money Ann 100 from=Mule")
    assert gm.run("approve") == "Mule joins the campaign."
    assert (gm.get_character("Mule").owner_id, gm.get_character("Mule").is_hero) == (mia.session.seat.id, True)
    gm.run("gains free")
    assert mia.run("create Cy") == "Cy joins the campaign."


def test_recap_has_the_gain_but_not_its_request():
    gm, mia, hero = create_table("randomanime")
    mia.run(f"money {hero} 5", "say Jiro asks the GM: why?")
    gm.run("approve")
    log_reader = gm.session.create_log_reader()
    recap = "".join(render_recap(gm.view, log_reader, find_play_sessions(log_reader)))
    assert "gains 5 in money" in recap and "why?" in recap and "Mia asks" not in recap


@pytest.mark.parametrize("game", ALL_GAMES)
def test_no_command_lets_a_player_act_for_another_character(game):
    gm, _, hero = create_table(game)
    gm.run(*(["rule set power_combat yes"] if game == "exalted" else []), f"assign {hero} Sam")
    other = gm.campaign.list_characters()[2]
    gm.run(f"assign {other.name} Mia", *([] if gm.turn == hero else [f"go {hero}"]))
    mia, hero_id = open_seat(gm, "Mia"), gm.get_character(hero).id

    def get_entities():
        return [mia.campaign.stores[name].get(hero_id) for name in ("character", "sheet", "state", "belongings")]

    initial_entities = get_entities()
    for name in mia.view.commands:
        for arguments in (hero, f"by={hero}", ""):
            with suppress(RuleError):
                mia.run(f"{name} {arguments}")
            assert get_entities() == initial_entities, f"{name} {arguments}"


def test_spending_and_transfers_need_no_approval():
    gm, mia, _ = create_table("randomanime")
    gm.run("money Kaede 10", "give Kaede Rope x2")
    mia.run("money Kaede -3", "money Jiro 2 from=Kaede", "give Jiro Rope from=Kaede", "take Kaede Rope")
    belongings = mia.view.get_belongings(mia.get_character("Kaede").id)
    assert (belongings.money, belongings.items.get("Rope"), mia.view.table.requests) == (5, None, [])


def test_rolled_gain_is_not_rolled_again_on_approval():
    gm, mia, hero = create_table("randomanime")
    mia.run(f"money {hero} 2d6", dice="3,4")
    assert "gains 7 in money" in gm.run("approve", dice="")


def test_requests_are_private_and_can_be_denied_withdrawn_or_approved_together():
    gm, mia, hero = create_table("randomanime")
    mia.run(*(f"give {hero} {item}" for item in ("Qoph", "Resh", "Rope", "Torch")))
    sam = open_seat(gm, "Sam")
    with expect_error("no_request"):
        sam.run("deny")
    with expect_error("invalid_argument"):
        gm.run("approve")
    gm.run("deny 1")
    mia.run("deny 1")
    gm.run("approve all")
    assert gm.view.get_belongings(gm.get_character(hero).id).items == {"Rope": 1, "Torch": 1}
    assert not any(item in collect_visible_text(open_seat(gm, "Sam").session) for item in ("Qoph", "Resh"))


@pytest.mark.parametrize("line", ["revoke Mia", "delete Kaede"])
def test_request_without_its_seat_or_character_is_dropped(line):
    gm, mia, hero = create_table("randomanime")
    mia.run(f"money {hero} 5")
    with expect_error("no_request"):
        gm.run(line, "approve")


def test_requests_past_the_limit_are_refused_and_free_gains_apply_at_once():
    gm, mia, hero = create_table("randomanime")
    mia.run(*[f"money {hero} 1"] * MAX_OPEN_REQUESTS)
    with expect_error("too_many_requests"):
        mia.run(f"money {hero} 1")
    gm.run("gains free")
    assert "gains 1 in money (1 now)" in mia.run(f"money {hero} 1")
    with expect_error("ineligible_character"):
        mia.run("heal Jiro 1")


@pytest.mark.parametrize("game", ALL_GAMES)
def test_answer_rolls_what_the_same_check_would(game):
    gm, _, hero = create_table(game)
    gm.run("end")
    fields = gm.view.list_form_fields(Action(Command("check", {"target": hero})))
    check = f'trait="{fields["trait"].options[-2].label}" modifier=2'
    expected_text = open_seat(gm, "Mia").run(f"check {hero} {check}")  # each new seat has the same seed
    gm.run(f"undo {gm.campaign.version + 1}", f"ask party {check}")
    mia = open_seat(gm, "Mia")
    assert mia.run("answer") == expected_text
    with expect_error("no_request"):
        mia.run("answer")
    assert len(open_seat(gm, "Sam").view.table.requests) == 1


def test_answer_keeps_the_gms_choices_and_blind_secrecy():
    gm, mia, hero = create_table("exalted")
    gm.run(f"ask {hero} Lore vs 4 attribute=Strength seen=blind")
    with expect_error("unused_argument"):
        mia.run("answer difficulty=1")
    assert "rolled unseen" in mia.run("answer")
    text = next(gm.session.create_log_reader().read_before()).text
    assert "Strength" in text and "difficulty 4" in text
    assert "Lore" not in "".join(
        entry.text for entry in open_seat(gm, "Sam").session.create_log_reader(("table",)).read_after()
    )


def test_claim_takes_one_free_visible_hero():
    gm = CampaignDriver("randomanime", "create A", "create B", "create C", "create D", "hide D", "seat Mia", "seat Sam")
    mia, sam = open_seat(gm, "Mia"), open_seat(gm, "Sam")
    assert mia.run("claim A") == "A is played by Mia."
    for driver, line, code in (
        (mia, "claim B", "has_character"),
        (sam, "claim A", "ineligible_character"),
        (sam, "claim D", "unknown_name"),
    ):
        with expect_error(code):
            driver.run(line)


def test_free_rating_applies_at_once_in_creation_and_an_illegal_one_is_refused():
    gm, mia, hero = create_table("late-legends")
    with pytest.raises(RuleError):
        mia.run(f"buy {hero} level 999")
    gm.run(f"unlock {hero}")
    assert "Level 5 → 6" in mia.run(f"buy {hero} level +1")


def test_approving_a_rating_that_was_since_exceeded_lowers_nothing():
    gm, mia, hero = create_table("late-legends")
    mia.run(f"buy {hero} level 6")
    gm.run(f"award 2 {hero}", "approve")
    assert gm.validate_sheet(hero).sheet["level"] == 7


def test_roll_request_cannot_be_approved():
    gm, _, hero = create_table("randomanime")
    gm.run(f"ask {hero} Dodge")
    with expect_error("no_request"):
        gm.run("approve")
