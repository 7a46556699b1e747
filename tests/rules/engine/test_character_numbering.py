import pytest

from support.play import CampaignDriver
from tableside.rules.engine.default_seats import AUDIENCE


@pytest.mark.parametrize("line", ["add Troll x2", "copy Troll x2"])
def test_numbering_with_hidden_permanent_namesake_has_no_gap(line):
    play = CampaignDriver("exalted", "add Troll hidden=yes", "memo Troll ambush", "remove Troll", demo=True)
    play.run(line, "force reveal Troll 1,Troll 2" if line.startswith("copy") else "next")
    names = [each.name for each in play.campaign.list_characters() if play.campaign.is_visible(each, AUDIENCE)]
    assert [name for name in names if name.startswith("Troll")] == ["Troll 1", "Troll 2"]
