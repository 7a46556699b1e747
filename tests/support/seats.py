"""Additional seats at a `Play`'s campaign, and everything that a seat can read."""

import copy

from tableside.rules.dice.random_source import create_random_source
from tableside.rules.engine import entities
from tableside.rules.engine.default_seats import AUDIENCE
from tableside.saves.exporters import log_export
from tableside.saves.session.campaign_session import Session


def open_seat(gm, name):
    """Return a `Play` for the seat `name`, or for the players' view if there is no such seat."""
    seat = next((s for s in gm.campaign.get_entities(entities.SEATS).values() if s.name == name), AUDIENCE)
    other = copy.copy(gm)
    other.session = Session(gm.session.file, seat, create_random_source(1))
    return other


def collect_visible_text(session):
    """Return all that the screens, log, completion and recap of `session` could show."""
    view, log = session.view, session.create_log_reader()
    seen = [view.order, view.active_id, view.handles, [told.text for told in log.read_after()]]
    seen += [
        (view.get_character(id), view.list_card_stats(id), view.describe_character(id), view.get_belongings(id))
        for id in view.character_ids
    ]
    seen += [view.map.title, view.map.rows, view.map.labels, view.map.tokens] if view.map else []
    seen += [view.complete_line(f"{verb} ").candidates for verb in view.commands]
    seen += [*log_export.render_recap(view, log, log_export.find_play_sessions(log)), *log_export.render_log_csv(log)]
    return repr([*seen, view.table.pages, view.table.requests])
