"""A campaign exported by 0.1.0, whose own Charms have the names of core Charms that came later."""

from pathlib import Path

from support.cli import run_cli
from support.play import CampaignDriver
from tableside.rules.dice.random_source import create_random_source
from tableside.saves.session.campaign_session import Session

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures" / "powers"


def test_format_1_charms_with_core_names_keep_their_own_rules(tmp_path):
    path, play = tmp_path / "old.tableside", CampaignDriver("exalted")
    run_cli("import", path, FIXTURE_DIRECTORY / "exalted-core-names-1.json")
    with Session.open(str(path), dice_source=create_random_source(3)) as play.session:
        assert "Hungry Tiger Technique 4" in play.run("attack Orc by=Ann charms=Hungry modifier=30")
        play.run("heal Ann 30 motes")
        card = {stat.label: stat.text for stat in play.view.list_card_stats(play.get_character("Ann").id)}
        assert (card["Soak"], play.get_state("Ann").personal) == (f"{1 + 3}B/{3}L", 3)
        assert play.campaign.rulebook.charms["Snake Strikes the Heel"].requires == ("snake form",)
