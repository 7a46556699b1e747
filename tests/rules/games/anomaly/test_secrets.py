"""What players can learn about concealed characters."""

from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine.command import Action, Command
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.rules.engine.entities import SEATS
from tableside.rules.views.log_formatter import format_entry
from tableside.rules.views.seat_view import SeatView


def format_player_log(play, line, dice):
    play.session.dice_source = create_random_source(faces=dice)
    return format_entry(play.session.run_line(line), AUDIENCE)


def test_player_log_is_independent_of_foe_numbers(play):
    """The first foe ends Fatigued at half Nerve and passes a panic roll; the second loses few points."""
    play.create_character("Ash").run("add Thug grade=Strong init 1")
    play.start_fight("Ash")
    logs = []
    for numbers, panic in ((["endurance 1", "nerve 5"], " 9"), (["Toughness 2", "skill 3"], "")):
        play.run(*(f"set Thug {each}".replace("skill", '"Any skill roll"') for each in numbers))
        logs.append(format_player_log(play, "attack Thug", f"5 1 1 1 1 3 3{panic}"))
        play.run(*["undo"] * 3)
    assert logs[0] == logs[1]
    assert "Thug is hurt" in logs[0]


def test_foe_level_is_hidden_from_players(play):
    play.run("create Boss from=Blade role=foe")
    assert "level" not in format_player_log(play, "award 3 Boss", "")


def test_first_aid_does_not_disclose_hidden_dying_foe(play):
    play.create_character("Ash").run("add Thug init 1", "hide Thug", "set Thug blood -1", "seat Sam", "assign Ash Sam")
    play.start_fight("Ash")
    sam = play.campaign.get_entity(SEATS, play.get_character("Ash").owner_id)
    preview = SeatView(play.campaign, sam).preview_action(Action(Command("aid"), sam.id))
    assert "Nobody is dying" in preview.refusal
