"""Writing, sharing and erasing journal pages."""

import pytest

from support.errors import expect_error
from support.play import CampaignDriver
from support.seats import collect_visible_text, open_seat
from tableside.rules.commands import journal
from tableside.rules.engine.command import Action, Command
from tableside.saves.exporters.log_export import find_play_sessions, render_recap
from tableside.saves.formats.campaign_json import generate_campaign_json, import_campaign
from tableside.saves.session.campaign_session import Session


@pytest.fixture
def gm():
    return CampaignDriver("randomanime", "seat Mia", 'seat "Sam Lee"', "seat Tom", 'journal "The Letter" He has fled')


def list_readers(gm, text):
    names = ("Mia", "Sam Lee", "Tom", "view")
    return [name for name in names if text in collect_visible_text(open_seat(gm, name).session)]


def save_body(driver, title, body, page_id=""):
    command = Command("journal", {"id": page_id, "title": title, "body": body}, skip_first_form=True)
    driver.session.submit_action(Action(command, driver.session.seat.id))


@pytest.mark.parametrize(
    ("lines", "expected_readers"),
    [
        ([], []),
        (["share The Letter"], ["Mia", "Sam Lee", "Tom", "view"]),
        (["share The Letter everyone,Mia"], ["Mia"]),
        (['journal "The Letter Mia" Other', "share The Letter Mia"], ["Mia"]),
        (["share the"], ["Mia", "Sam Lee", "Tom", "view"]),
        (["share The Letter Sam Lee"], ["Sam Lee"]),
        (['share "the letter" mia, tom'], ["Mia", "Tom"]),
        (["share The Letter Mia", "share The Letter seats=Tom"], ["Mia", "Tom"]),
    ],
)
def test_page_is_read_only_by_the_seats_it_is_shared_with(gm, lines, expected_readers):
    gm.run(*lines)
    assert list_readers(gm, "Letter") == list_readers(gm, "fled") == expected_readers


@pytest.mark.parametrize("line", ["unshare The Letter", "undo"])
def test_text_added_after_sharing_ends_is_private(gm, line):
    gm.run("share The Letter", line, 'journal "The Letter" to Nexus')
    assert list_readers(gm, "Nexus") == []


def test_player_page_with_a_secret_title_is_separate(gm):
    mia = open_seat(gm, "Mia")
    with expect_error("no_pages"):
        mia.run("share The Letter")
    assert mia.run('journal kind=clue "The Letter" mine') == "Journal: “The Letter” is written."
    assert [(page.kind, page.text) for page in mia.view.table.pages] == [("clue", "mine")]
    gm.run("erase The Letter")
    assert [page.text for page in gm.view.table.pages] == ["mine"]
    assert list_readers(gm, "mine") == ["Mia"]


def test_reader_cannot_change_a_shared_page(gm):
    gm.run("share The Letter")
    mia = open_seat(gm, "Mia")
    with expect_error("no_pages"):
        mia.run("erase The Letter")
    save_body(mia, "The Letter", "forged", mia.view.table.pages[0].id)
    assert [(page.author_id == "gm", page.text) for page in mia.view.table.pages] == [
        (True, "He has fled"),
        (False, "forged"),
    ]


def test_journal_with_an_existing_title_appends_and_undo_restores(gm):
    gm.run("journal “the letter” to Nexus, x=1")
    assert [(page.title, page.text) for page in gm.view.table.pages] == [("The Letter", "He has fled\n\nto Nexus, x=1")]
    gm.run("erase The Letter", "undo", "undo")
    assert [page.text for page in gm.view.table.pages] == ["He has fled"]


def test_page_keeps_its_lines_without_controls_through_an_export(gm, tmp_path):
    save_body(gm, "List", "- a\r\n\t- b\x1b[2J\r\rend\n")
    (tmp_path / "c.json").write_text("".join(generate_campaign_json(gm.session.file)))
    import_campaign(str(tmp_path / "c.json"), str(tmp_path / "c.tableside"))
    with Session.open(str(tmp_path / "c.tableside")) as session:
        assert session.view.table.pages[0].lines == ("- a", "    - b[2J", "", "end")


def test_page_past_a_limit_is_refused(gm, monkeypatch):
    save_body(gm, "Long", "x" * journal.MAX_PAGE_LENGTH)
    with expect_error("page_too_long"):
        gm.run("journal Long y")
    with expect_error("duplicate_page"):
        save_body(gm, "long", "y")
    monkeypatch.setattr(journal, "MAX_PLAYER_PAGES", 1)
    with expect_error("too_many_pages"):
        open_seat(gm, "Mia").run("journal A a", "journal A more", "journal B b")


def test_search_matches_every_word_and_lists_titles_first(gm):
    gm.run("journal Abbey Holds the létter he wrote", "journal Bridge Nothing")
    assert [page.title for page in gm.view.table.search_pages("LETTER he")] == ["The Letter", "Abbey"]


def test_reader_is_not_told_who_else_reads_a_page(gm):
    gm.run('share "The Letter" Mia,Tom')
    tables = (gm.view.table, open_seat(gm, "Mia").view.table)
    assert [table.describe_readers(table.pages[0]) for table in tables] == ["Mia and Tom", "shared with you"]


def test_unshared_page_leaves_the_recap(gm):
    gm.run('share "The Letter"', 'unshare "The Letter"')
    log_reader = gm.session.create_log_reader()
    assert "fled" not in "".join(render_recap(gm.view, log_reader, find_play_sessions(log_reader)))
