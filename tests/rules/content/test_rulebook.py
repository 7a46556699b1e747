"""Loading a rulebook."""

import pytest

from support.play import ALL_GAMES
from tableside.rules.content.rulebook import list_table_names, load_rulebook
from tableside.rules.games import load_game


@pytest.mark.parametrize("game", ALL_GAMES)
def test_rows_loaded_twice_have_equal_hashes(game):
    rulebook_type = load_game(game).rulebook_type
    first, second = load_rulebook(rulebook_type, {}), load_rulebook(rulebook_type, {})
    for table_name in list_table_names(rulebook_type):
        assert hash(getattr(first, table_name)) == hash(getattr(second, table_name)), table_name
