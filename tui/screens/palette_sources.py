"""What the command palette lists. To list something more, add a function to `PALETTE_SOURCES`."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from tableside.rules.engine.command import TOPICS
from tableside.tui.campaign_presenter import CampaignPresenter
from tableside.tui.dialogs.command_palette import CommandPalette, PaletteEntry
from tableside.tui.screens.page_router import get_pages_by_key

if TYPE_CHECKING:
    from tableside.tui.screens.main_screen import MainScreen

_COMMON_COMMANDS = ("attack", "use", "next", "check", "roll", "damage", "heal", "effect", "add", "start", "create")


def _list_commands(presenter: CampaignPresenter) -> Iterator[PaletteEntry]:
    """Yield the commands by topic, the most common first."""
    bindings = presenter.main_screen.key_dispatcher.list_bindings()
    key_labels = {binding.help: binding.key_label for binding in bindings}
    ranks = {name: index - len(_COMMON_COMMANDS) for index, name in enumerate(_COMMON_COMMANDS)}
    for each in sorted(
        presenter.view.commands.values(), key=lambda each: ranks.get(each.name, TOPICS.index(each.topic))
    ):
        run = partial(presenter.run_command, each.name)
        yield PaletteEntry("command", each.name, each.help, run, key_labels.get(each.help, ""))


def _list_pages(presenter: CampaignPresenter) -> Iterator[PaletteEntry]:
    for key, name in get_pages_by_key(presenter).items():
        show_page = partial(presenter.main_screen.show_page, name)
        yield PaletteEntry("page", name.capitalize(), f"Go to the {name.capitalize()} page", show_page, key)


def _list_characters(presenter: CampaignPresenter) -> Iterator[PaletteEntry]:
    view, position = presenter.view, presenter.position

    def select_character(character_id: str) -> None:
        is_listed = position.page == "builder" or (position.page == "combat" and character_id in view.order)
        presenter.main_screen.open_item(position.page if is_listed else "party", character_id)

    for character_id in view.character_ids:
        role = "Hero" if view.is_hero(character_id) else "NPC"
        hint = f"{role}, in the fight" if character_id in view.initiatives else role
        select = partial(select_character, character_id)
        yield PaletteEntry("character", view.get_name(character_id), hint, select, item_id=character_id)


def _list_powers(presenter: CampaignPresenter) -> Iterator[PaletteEntry]:
    """Yield the powers that `use` would offer now."""
    if "use" in presenter.view.commands:
        for option in presenter.controller.list_field_options("use", "power"):
            use = partial(presenter.run_command, "use", answers={"power": option.id})
            yield PaletteEntry("power", option.label, f"Use it: {option.hint}" if option.hint else "Use it", use)


def _list_rules(presenter: CampaignPresenter) -> Iterator[PaletteEntry]:
    open_item = partial(presenter.main_screen.open_item, "rules")
    items = {item.key or item.name: (topic, item) for topic in presenter.list_rule_topics() for item in topic.items}
    for item_id, (topic, item) in items.items():
        hint = ": ".join(filter(None, [topic.name, item.description or item.value_text]))
        yield PaletteEntry("rule", item.name, hint, partial(open_item, item_id), item_id=item_id)


def _list_journal_pages(presenter: CampaignPresenter) -> Iterator[PaletteEntry]:
    """The hint has the whole text without its markup, so that the palette finds any word of it."""
    for page in presenter.view.table.pages:
        hint = " ".join([f"{page.kind}:", *re.findall(r"[^\s#*_>`|~\[\]()\"“”]+", page.text)])
        open_page = partial(presenter.main_screen.open_item, "journal", page.id)
        yield PaletteEntry("journal", page.title, hint, open_page, item_id=page.id)


PALETTE_SOURCES: list[Callable[[CampaignPresenter], Iterable[PaletteEntry]]] = [
    _list_commands,
    _list_powers,
    _list_characters,
    _list_journal_pages,
    _list_pages,
    _list_rules,
]
"""In order of precedence among equally good matches. A source must read only the presenter's `SeatView`."""


def _list_entries(main_screen: MainScreen) -> list[PaletteEntry]:
    """Return the entries of every source, and one for each key binding that has a `palette_name`."""
    actions = [
        PaletteEntry(
            "command", each.palette_name, each.help, partial(each.handler, each.keys.split()[0]), each.key_label
        )
        for each in main_screen.key_dispatcher.list_bindings()
        if each.palette_name and each.handler
    ]
    if not (presenter := main_screen.presenter):
        return actions
    commands, *others = [source(presenter) for source in PALETTE_SOURCES]
    return [*commands, *actions, *(entry for entries in others for entry in entries)]


def build_palette(main_screen: MainScreen) -> CommandPalette:
    presenter = main_screen.presenter
    return CommandPalette(_list_entries(main_screen), presenter.position.recent_entry_ids if presenter else [])
