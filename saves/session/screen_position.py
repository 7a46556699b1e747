"""The interface state that is stored for each seat."""

import msgspec


class PageDraft(msgspec.Struct):
    """A journal page in the editor."""

    title: str
    kind: str
    page_id: str = ""
    """Empty for a new page."""
    lines: list[str] = []
    original_lines: tuple[str, ...] = ()


class SavedAttack(msgspec.Struct):
    arguments: dict[str, str] = msgspec.field(default_factory=dict, name="given")
    answers: dict[str, str] = {}


class ScreenPosition(msgspec.Struct):
    """The interface state that is restored when the seat reopens the campaign."""

    page: str = ""
    character_id: str | None = msgspec.field(default=None, name="character")
    trait_key: str = msgspec.field(default="", name="trait")
    history: list[str] = []
    recent_entry_ids: list[str] = []
    """The command palette's last entries, oldest first."""
    attacks: dict[str, SavedAttack] = {}
    """Each attacker's last attack by character id, oldest first."""
    read_number: int = 0
    """The log entry of the last chat message that the seat has read."""
    seen_page_ids: list[str] = []
    """The shared journal pages that no longer raise an alert."""
    draft: PageDraft | None = None
    is_welcomed: bool = False
    rings_bell: bool = True
    sets_title: bool = True
