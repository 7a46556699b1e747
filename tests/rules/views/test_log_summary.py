"""The collapsed log: one line for an attack, and one for the initiative rolls."""

import pytest

from support.play import CampaignDriver
from tableside.rules.engine.default_seats import AUDIENCE, GM
from tableside.rules.games import GAME_TITLES
from tableside.rules.serialization import replace


def read_last_entry(play, seat=GM):
    return next(replace(play.session.create_log_reader(), seat=seat).read_before())


def list_summary(play, seat=GM):
    return [line.text for line in read_last_entry(play, seat).summary_lines]


@pytest.mark.parametrize("game", GAME_TITLES)
def test_attack_summary_names_both_sides_and_omits_rolls(game):
    play = CampaignDriver(game, demo=True)
    view = play.view
    attacker, target = view.get_name(view.active_id), view.get_name(next(filter(view.is_foe, view.order)))
    play.run(f'attack "{target}"')
    entry = read_last_entry(play)
    assert entry.summary_lines[0].text.startswith((f"{attacker} hits {target}", f"{attacker} misses {target}"))
    assert {line.kind for line in entry.summary_lines} == {"summary"}
    assert "rolled" in {line.kind for line in entry.lines}
    assert "summary" not in {line.kind for line in entry.lines}


def test_attack_summary_gives_players_no_concealed_number():
    play = CampaignDriver("randomanime", demo=True)
    play.run("attack b1", dice="2,4")  # 6 + 6 against 9 is Result 3: damage 9 + 3 - Resistance Factor 1
    assert list_summary(play) == ["Kaede hits Bandit 1, who takes 11 damage: 14 HP left."]
    assert list_summary(play, AUDIENCE) == ["Kaede hits Bandit 1, who takes the blow."]


def test_attack_summary_omits_hidden_attacker_for_players():
    play = CampaignDriver("randomanime", demo=True)
    play.run("hide b1", "go b1", "attack Kaede")
    assert list_summary(play)[0].startswith("Bandit 1 ")
    assert list_summary(play, AUDIENCE) == []
    assert "Something unseen attacks Kaede." in read_last_entry(play, AUDIENCE).text


def test_initiative_summary_does_not_disclose_hidden_rolls():
    play = CampaignDriver("randomanime", "create Ann from=random", "add Imp x2 hidden=yes", "start")
    assert "Initiative is rolled." in list_summary(play)
    assert list_summary(play, AUDIENCE) == []


def test_log_reader_omits_building_only():
    play = CampaignDriver("randomanime", "create Ann", "buy Ann Strength +1", "note done")
    reader = replace(play.session.create_log_reader(), omits_building=True)
    assert [entry.command_name for entry in reader.read_after()] == ["note"]
