"""The card shows the totals that the next rolls would use."""

from support.randomanime import start_duel


def get_card(play, name):
    return {value.label: value.text for value in play.view.list_card_stats(play.get_character(name).id)}


def test_card_after_declaring_includes_multiple_action_penalty():
    play = start_duel()
    play.run("declare 3")
    assert get_card(play, "Ann")["Sword AT"] == "2"  # Melee 5 + Signature Weapon 1 - 4
    assert play.preview_line("attack Bo").roll.term.action_total == 2
    play.run("act", "act", "act")
    assert get_card(play, "Ann")["Sword AT"] == "6"


def test_card_with_primed_instant_includes_its_damage():
    play = start_duel("Rogue")
    play.run('use "Vital Strike"')
    assert get_card(play, "Ann")["Damage"] == "10"  # Strength 4 + short sword 2 + 4


def test_card_of_unaware_character_shows_flat_defense_total():
    play = start_duel()
    play.run("effect Bo Unaware")
    assert (get_card(play, "Bo")["Dodge DT"], get_card(play, "Bo")["Melee DT"]) == ("7", "7")
