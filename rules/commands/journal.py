"""Commands that write, share and erase journal pages."""

from typing import get_args

from tableside.rules.engine.command import CommandDefinition
from tableside.rules.engine.command_context import AnyContext
from tableside.rules.engine.entities import JOURNAL_PAGES, JournalPage, PageKind
from tableside.rules.engine.form import Form
from tableside.rules.engine.log_entry import EVERYONE, Audience
from tableside.rules.engine.prompts import Option
from tableside.rules.errors import RuleError
from tableside.rules.serialization import replace
from tableside.rules.text import format_list, normalize_name, parse_name, sanitize_lines

MAX_PAGE_LENGTH = 20_000
MAX_PLAYER_PAGES, MAX_GM_PAGES = 200, 2000
"""Per seat."""
PAGE_KINDS: tuple[PageKind, ...] = get_args(PageKind)
_EXCERPT_LENGTH = 200
_EVERYONE_OPTION = Option("everyone", "everyone", short_name="all")


def _list_editable_pages(context: AnyContext) -> list[JournalPage]:
    """Return the seat's own pages first."""
    pages = filter(context.seat.can_edit, context.campaign.get_entities(JOURNAL_PAGES).values())
    return sorted(pages, key=lambda page: (page.author_id != context.seat.id, int(page.id)))


def _find_page(context: AnyContext, author_id: str, title: str) -> JournalPage | None:
    """Titles are unique per author only, so that no error discloses another seat's page."""
    pages = context.campaign.get_entities(JOURNAL_PAGES).values()
    key = normalize_name(title)
    return next((page for page in pages if page.author_id == author_id and normalize_name(page.title) == key), None)


def build_duplicate_title_error(title: str) -> RuleError:
    return RuleError(f"Another page is called “{title}”.", "Choose another title.", code="duplicate_page")


def _log_page_message(context: AnyContext, page: JournalPage, text: str, audience: Audience) -> None:
    context.log.add_text(text, None if audience is None else (page.author_id, *audience))


def _create_page(context: AnyContext) -> JournalPage:
    seat, pages = context.seat, context.campaign.get_entities(JOURNAL_PAGES).values()
    limit = MAX_GM_PAGES if seat.is_gm else MAX_PLAYER_PAGES
    if sum(page.author_id == seat.id for page in pages) >= limit:
        raise RuleError(f"A seat has at most {limit:,} journal pages.", "Erase one first.", code="too_many_pages")
    return JournalPage(context.campaign.generate_id(), "", seat.id)


def write_page(context: AnyContext) -> None:
    """Append a paragraph to a page. The app's editor passes `body`, which replaces the text of page `id`."""
    arguments, take_argument = context.command.arguments, context.prompter.take_argument
    page_id, body = (take_argument("id"), take_argument("body")) if "body" in arguments else (None, None)
    pages = _list_editable_pages(context)
    with context.prompter.open_form("journal", "Write in the journal") as form:
        own_titles = [page.title for page in pages if page.author_id == context.seat.id]
        title = form.read_text("title", "Title", required=True, hints=own_titles)
        if body is None:
            previous = _find_page(context, context.seat.id, title)
            text = form.read_text("text", "Text", required=True)
            body = f"{previous.text}\n\n{text}" if previous else text
            title = previous.title if previous else title
        else:
            previous = next((page for page in pages if page.id == page_id), None)
        kind = form.select_item(
            "kind", "Kind", PAGE_KINDS, lambda kind: Option(kind, kind), previous.kind if previous else None
        )
    lines = tuple(sanitize_lines(body.rstrip()))
    page = replace(previous or _create_page(context), title=parse_name(title), kind=kind, lines=lines)
    if len(page.text) > MAX_PAGE_LENGTH:
        cause = f"The page has {len(page.text):,} characters, and takes at most {MAX_PAGE_LENGTH:,}."
        raise RuleError(cause, "Move some to another page.", code="page_too_long")
    if _find_page(context, page.author_id, page.title) not in (None, previous):
        raise build_duplicate_title_error(page.title)
    context.campaign.put_entity(JOURNAL_PAGES, page.id, page)
    verb = "revised" if previous else "written"
    _log_page_message(context, page, f"Journal: “{page.title}” is {verb}.", page.audience)


def _select_page(context: AnyContext, form: Form) -> JournalPage:
    pages = _list_editable_pages(context)
    if not pages:
        raise RuleError("You have no journal page.", "Write one: journal TITLE TEXT", code="no_pages")
    own_titles = {normalize_name(page.title) for page in pages if page.author_id == context.seat.id}

    def build_option(page: JournalPage) -> Option:
        if page.author_id == context.seat.id or normalize_name(page.title) not in own_titles:
            return Option(page.id, page.title, page.kind)
        return Option(page.id, f"{page.title} ({context.campaign.get_seat_name(page.author_id)})", page.kind)

    return form.select_item("title", "Page", pages, build_option, required=True)


def _split_share_arguments(context: AnyContext, title: str, seats: str) -> dict[str, str]:
    """The parser gives `seats` one word. Unless both then match, split at the longest title, which needs no quotes."""
    titles = {normalize_name(page.title) for page in _list_editable_pages(context)}
    seat_names = [normalize_name(seat.name) for seat in context.campaign.list_seats()]
    first_seat, words = normalize_name(seats.partition(",")[0]), f"{title} {seats}".split()
    if normalize_name(title) not in titles or not any(name.startswith(first_seat) for name in seat_names):
        for word_count in range(len(words), 0, -1):
            if normalize_name(candidate := " ".join(words[:word_count])) in titles:
                title, seats = candidate, " ".join(words[word_count:])
                break
    return {"title": title, "seats": seats} if seats else {"title": title}


def share_page(context: AnyContext) -> None:
    arguments = context.command.arguments
    if not arguments.keys() >= {"title", "seats"}:
        _share_selected_page(context)
        return
    overrides = _split_share_arguments(context, arguments["title"], arguments["seats"])
    with context.prompter.reuse_arguments(overrides, ("seats",)):
        _share_selected_page(context)


def _share_selected_page(context: AnyContext) -> None:
    seats = [seat for seat in context.campaign.list_seats() if not seat.is_gm and seat.id != context.seat.id]
    options = [_EVERYONE_OPTION, *(Option(seat.id, seat.name, seat.role) for seat in seats)]
    with context.prompter.open_form("share", "Share a journal page") as form:
        page = _select_page(context, form)
        seat_ids = form.select_options("seats", "Readers", options, [_EVERYONE_OPTION.id], min_count=1)
    # The form opens with everyone marked, so marking a seat must narrow the audience.
    seat_ids = [seat_id for seat_id in seat_ids if seat_id != _EVERYONE_OPTION.id]
    recipients = tuple(seat_ids) or EVERYONE
    if page.audience is None:
        remedy = "" if recipients is None else "To limit its readers, “unshare” it first."
        raise RuleError(f"“{page.title}” is already shared with everyone.", remedy, code="already_shared")
    audience = EVERYONE if recipients is None else tuple(dict.fromkeys((*page.audience, *recipients)))
    share_numbers = (*page.share_numbers, context.campaign.version + 1)
    context.campaign.put_entity(JOURNAL_PAGES, page.id, replace(page, audience=audience, share_numbers=share_numbers))
    names = "everyone" if recipients is None else format_list(map(context.campaign.get_seat_name, seat_ids), "and")
    _log_page_message(context, page, f"{context.seat.name} shares “{page.title}” with {names}.", recipients)
    if text := " ".join(page.text.split()):
        excerpt = text if len(text) <= _EXCERPT_LENGTH else f"{text[:_EXCERPT_LENGTH]}…"
        _log_page_message(context, page, excerpt, recipients)


def unshare_page(context: AnyContext) -> None:
    with context.prompter.open_form("unshare", "Make a journal page private") as form:
        page = _select_page(context, form)
    if page.audience == ():
        raise RuleError(f"“{page.title}” is already private.", code="not_shared")
    context.campaign.put_entity(JOURNAL_PAGES, page.id, replace(page, audience=(), share_numbers=()))
    _log_page_message(context, page, f"Journal: “{page.title}” is private again.", ())


def erase_page(context: AnyContext) -> None:
    with context.prompter.open_form("erase", "Erase a journal page (undo brings it back)") as form:
        page = _select_page(context, form)
    context.campaign.put_entity(JOURNAL_PAGES, page.id, None)
    _log_page_message(context, page, f"Journal: “{page.title}” is erased.", page.audience)


_COMMON = CommandDefinition(
    "", "TITLE", "", None, ("title+",), topic="note", allows_players=True, yields_prefix=True, is_rate_limited=True
)
COMMANDS = (
    replace(
        _COMMON,
        name="journal",
        usage="[kind=KIND] TITLE TEXT",
        help="Write a journal page, or add to it; only you and the GM read it",
        handler=write_page,
        positional_fields=("text...",),
        field_patterns=(("kind", r"kind=(\S+)"), ("title", r'(?:title=)?("[^"]*"|“[^”]*”|\S+)')),
    ),
    replace(
        _COMMON,
        name="share",
        usage="TITLE [SEATS]",
        help="Show a journal page to everyone, or to some seats",
        handler=share_page,
        positional_fields=("title+", "seats"),
    ),
    replace(_COMMON, name="unshare", help="Make a journal page private again", handler=unshare_page),
    replace(_COMMON, name="erase", help="Delete a journal page", handler=erase_page),
)
