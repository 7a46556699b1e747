"""The page registry, and which page is displayed."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from tableside.tui.campaign_presenter import CampaignPresenter
from tableside.tui.screens.base_page import Page
lazy from tableside.tui.screens.builder import BuilderPage
lazy from tableside.tui.screens.campaign_list import CampaignListPage
lazy from tableside.tui.screens.combat import CombatPage
lazy from tableside.tui.screens.journal import JournalScreen
lazy from tableside.tui.screens.log import LogPage
lazy from tableside.tui.screens.party import PartyPage
lazy from tableside.tui.screens.rules import RulesPage

if TYPE_CHECKING:
    from tableside.tui.screens.main_screen import MainScreen

PAGE_FACTORIES: dict[str, Callable[[CampaignPresenter], Page]] = {
    "party": lambda presenter: PartyPage(presenter),
    "builder": lambda presenter: BuilderPage(presenter),
    "combat": lambda presenter: CombatPage(presenter),
    "log": lambda presenter: LogPage(presenter),
    "rules": lambda presenter: RulesPage(presenter),
    "journal": lambda presenter: JournalScreen(presenter),
}
"""By stored page name, in tab order. The lambdas defer each import to the page's first visit."""


def get_pages_by_key(presenter: CampaignPresenter) -> dict[str, str]:
    """Return page names by key. A character file has no combat or journal page; the others keep their numbers."""
    omitted_names = ("combat", "journal") if presenter.controller.character_path else ()
    return {str(number): name for number, name in enumerate(PAGE_FACTORIES, 1) if name not in omitted_names}


class PageRouter:
    def __init__(self, main_screen: MainScreen) -> None:
        self._screen = main_screen
        self._pages: dict[str, Page] = {}
        self.page = Page()
        self.mounts_pages = False
        """False until the screen is composed, which mounts the first page."""

    def remove_pages(self) -> None:
        for page in self._pages.values():
            page.remove()
        self._pages = {}

    def show_initial_page(self) -> None:
        """Display the page that the seat last had open, or the campaign list if there is no campaign."""
        if presenter := self._screen.presenter:
            name = presenter.position.page
            self.show_page(name if name in PAGE_FACTORIES else "combat" if presenter.view.order else "party")
        else:
            self.show_page("campaign_list")

    def show_page(self, name: str) -> None:
        """Display the page `name`, creating it on its first visit."""
        presenter, page = self._screen.presenter, self._pages.get(name)
        if page is None:
            page = self._pages[name] = PAGE_FACTORIES[name](presenter) if presenter else CampaignListPage(self._screen)
            if self.mounts_pages:
                self._screen.mount(page)
        if presenter:
            presenter.position.page = name
        page.load_data()
        if page is not self.page:
            self.page.display, page.display = False, True
            self.page = page
            for panel in page.panels:
                panel.repaint()
