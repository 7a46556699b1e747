"""The seats, journal pages and requests of a campaign, filtered for one seat."""

from functools import cached_property
from typing import NamedTuple

from tableside.rules.engine.campaign_state import AnyCampaignState
from tableside.rules.engine.entities import JOURNAL_PAGES, Character, JournalPage, Request, Seat
from tableside.rules.engine.requests import list_requests
from tableside.rules.search import normalize_for_search
from tableside.rules.text import format_list


class SeatAssignment(NamedTuple):
    seat: Seat
    character_names: list[str]


class TableView:
    def __init__(self, campaign: AnyCampaignState, seat: Seat) -> None:
        self._campaign, self._seat = campaign, seat

    @cached_property
    def seats(self) -> list[Seat]:
        return self._campaign.list_seats()

    @cached_property
    def requests(self) -> list[Request]:
        return list_requests(self._campaign, self._seat)

    @cached_property
    def pages(self) -> list[JournalPage]:
        pages = filter(self._seat.can_read, self._campaign.get_entities(JOURNAL_PAGES).values())
        return sorted(pages, key=lambda page: (normalize_for_search(page.title), int(page.id)))

    @cached_property
    def _characters(self) -> list[Character]:
        return [each for each in self._campaign.list_characters() if self._campaign.is_visible(each, self._seat)]

    def find_page(self, page_id: str) -> JournalPage | None:
        return next((page for page in self.pages if page.id == page_id), None)

    def search_pages(self, text: str) -> list[JournalPage]:
        """Return the pages that contain every word of `text`, those that match by title first."""
        words = normalize_for_search(text).split()
        if not words:
            return self.pages

        def has_words(content: str) -> bool:
            return all(map(normalize_for_search(content).__contains__, words))

        pages = [page for page in self.pages if has_words(f"{page.title} {page.kind} {page.text}")]
        return sorted(pages, key=lambda page: not has_words(page.title))

    def describe_readers(self, page: JournalPage) -> str:
        """Only a seat that can edit `page` learns who else reads it."""
        if page.audience is None:
            return "everyone"
        if not self._seat.can_edit(page):
            return "shared with you"
        return format_list([seat.name for seat in self.seats if seat.id in page.audience], "and") or "private"

    def find_player(self, character_id: str | None) -> Seat | None:
        owner_id = next((each.owner_id for each in self._characters if each.id == character_id), None)
        return next((seat for seat in self.seats if seat.id == owner_id and seat.role == "player"), None)

    def list_assignments(self) -> list[SeatAssignment]:
        get_name = self._seat.get_display_name
        return [
            SeatAssignment(seat, [get_name(each) for each in self._characters if each.owner_id == seat.id])
            for seat in self.seats
        ]

    def list_own_character_ids(self) -> list[str]:
        return [each.id for each in self._characters if each.owner_id == self._seat.id]

    def list_claimable_ids(self) -> list[str]:
        return [each.id for each in self._characters if each.is_claimable]
