"""Every override that validation accepts leaves the game playable."""

import os
from random import Random

import pytest
from msgspec.structs import astuple

from support.play import ALL_GAMES, CampaignDriver
from support.rulings import generate_edge_case_packs, import_pack, simulate_play_session
from tableside.rules.errors import RuleError

# To run every case (several minutes): TABLESIDE_RULINGS=9999 pytest tests/rules/house_rules
SAMPLE_SIZE = int(os.environ.get("TABLESIDE_RULINGS", "5"))


@pytest.mark.parametrize("game", ALL_GAMES)
def test_edge_case_override_is_rejected_or_playable_and_undoable(game):
    play, rng = CampaignDriver(game, demo=True), Random(1)
    demo, packs = play.session, list(generate_edge_case_packs(game))
    for pack in rng.sample(packs, min(SAMPLE_SIZE, len(packs))):
        play.session = demo.copy_to_memory(demo.dice_source)
        try:
            import_pack(play, pack, replace=True, force=True)
            simulate_play_session(play, rng)
        except RuleError:
            assert play.campaign.version == demo.campaign.version, pack
        with pytest.raises(RuleError, match="nothing to undo"):
            while True:
                play.run("undo")
        assert astuple(play.campaign.rulebook) == astuple(demo.campaign.rulebook), pack
