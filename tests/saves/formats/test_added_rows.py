"""A user's row overrides a row of the same name that a later release bundles."""

import pytest

from support.errors import expect_error
from support.play import CampaignDriver
from support.rulings import import_pack
from tableside.rules.content import rulebook, schema
from tableside.rules.content.reference import build_topics
from tableside.saves.formats.character_file import parse_character_document
from tableside.saves.formats.content_pack import serialize_pack
from tableside.saves.importers.import_service import build_character_request

PACKAGE = "tableside.rules.games.randomanime"
SPELLINGS = ["Moon Blade", "moon BLADE"]


@pytest.fixture
def bundle_new_rows(monkeypatch):
    def bundle_new_rows():
        weapons, gimmicks = (rulebook.read_bundled_toml(PACKAGE, f"tables/{name}") for name in ("weapons", "gimmicks"))
        monkeypatch.setitem(weapons, "Moon Blade", {"size": 2, "damage": 9, "range": 50})
        monkeypatch.setitem(gimmicks, "Moon Cut", {"gp": 1, "pick": "weapon", "instead": {"Moon Blade": {"damage": 1}}})
        schema.load_default_rulebook.cache_clear()

    yield bundle_new_rows
    schema.load_default_rulebook.cache_clear()


def list_moon_blades(play):
    weapons = play.campaign.rulebook.weapons.values()
    return [(row.damage, row.range, row.origin) for row in weapons if row.name.lower() == "moon blade"]


@pytest.mark.parametrize("name", SPELLINGS)
def test_stored_row_overrides_added_row(bundle_new_rows, tmp_path, name):
    play = CampaignDriver("randomanime", demo=True, path=tmp_path / "campaign.tableside")
    play.run(f'rule add weapons "{name}" size=3 damage=4', f'force set Kaede "{name}" 1')
    bundle_new_rows()
    play.reopen()
    assert list_moon_blades(play) == [(4, 0, "table")]
    assert list(play.campaign.rulebook.gimmicks["Moon Cut"].instead) == [name]
    assert not play.validate_sheet("Kaede").errors
    assert [item.name for item in build_topics(play.campaign.rulebook)[1].items] == [f"{name} (weapons)"]


@pytest.mark.parametrize("name", SPELLINGS)
@pytest.mark.parametrize("source", ["pack", "csv"])
def test_imported_row_overrides_added_row_without_replace(bundle_new_rows, tmp_path, name, source):
    bundle_new_rows()
    play, path = CampaignDriver("randomanime"), tmp_path / "weapons.csv"
    path.write_text(f"name,size,damage\n{name},3,4\n")
    import_pack(play, path if source == "csv" else {"weapons": {name: {"size": 3, "damage": 4}}})
    assert list_moon_blades(play) == [(4, 0, "table")]
    for existing_name in (name, "Sword"):
        with expect_error("content_conflict"):
            import_pack(play, {"weapons": {existing_name: {"size": 3, "damage": 5}}})


@pytest.mark.parametrize("name", SPELLINGS)
def test_imported_character_keeps_its_row_over_added_row(bundle_new_rows, name):
    content = serialize_pack(CampaignDriver("randomanime", f'rule add weapons "{name}" size=3 damage=4').campaign)
    data = {"game": "randomanime", "name": "Ann", "sheet": {"ratings": {f"gear:{name}": 1}}, "content": content}
    bundle_new_rows()
    play = CampaignDriver("randomanime")
    request = build_character_request(parse_character_document(data, "ann.toml"), "ann.toml", play.campaign)
    play.session.run_definition(request.definition, False)
    assert list_moon_blades(play) == [(4, 0, "table")]
    assert play.validate_sheet("Ann").sheet["gear:Moon Blade"] == 1
