"""Maps style names to the colors of the app's theme and the game's accent."""

from functools import cache, lru_cache
from typing import Literal

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.strip import Strip
from textual.theme import Theme

from tableside.tui.widgets.styled_text import StyledRow

type ColourDepth = Literal["many", "sixteen", "none"]

_MAX_CACHED_STRIPS = 2000

_ASCII_TRANSLATION = str.maketrans(
    "▸▾♥⚔├└╭╮╰╯│─━▌▶◆◇●○■□◪✱▮▯▰▱−∞²☆△±◌★▲▼✓✗✎•·…→←↑↓↶›×“”’–▁▂▃▄▅▆▇█",
    '>v+!+`++++|-=>**.*.#o/*#.#.-~2..~o*^vvx**|~><^v<>x""\'-_..--==#',
)
# A 16-color terminal cannot blend shades, so each style maps to a fixed ANSI style.
_ANSI_STYLES = {"dim": "dim", "faint": "dim", "good": "green", "warn": "yellow", "bad": "red"}
_HUES = (
    *("bright_magenta", "yellow", "yellow", "green", "green", "cyan"),
    *("bright_blue", "bright_blue", "magenta", "magenta", "bright_magenta", "bright_magenta"),
)
"""ANSI colors by hue, in steps of 30 degrees. Red is reserved for errors."""


def _build_theme_styles(theme: Theme, accent: str) -> dict[str, Style]:
    colors = theme.to_color_system().generate()
    background, foreground = Color.parse(colors["background"]), Color.parse(colors["foreground"])

    def blend_for_contrast(color: str) -> Color:
        return Color.parse(color).blend(foreground, 0.15 if theme.dark else 0.58)

    text_colors = {
        "dim": background.blend(foreground, 0.66),
        "faint": background.blend(foreground, 0.36),
        "accent": blend_for_contrast(accent),
        "good": blend_for_contrast(colors["success"]),
        "warn": blend_for_contrast(colors["warning"]),
        "bad": Color.parse(colors["error"]).blend(foreground, 0.3),
    }
    return {name: Style(color=color.rich_color) for name, color in text_colors.items()} | {
        "base": Style(color=foreground.rich_color, bgcolor=background.rich_color),
        "cursor": Style(bgcolor=background.blend(Color.parse(accent), 0.22 if theme.dark else 0.4).rich_color),
    }


def _build_ansi_styles(accent: str, has_color: bool) -> dict[str, Style]:
    """Return styles that use the terminal's ANSI colors and default background."""
    hue = _HUES[int(Color.parse(accent).hsl.h * len(_HUES)) % len(_HUES)]
    definitions = {**_ANSI_STYLES, "accent": hue, "cursor": f"{hue} reverse not dim"}
    styles = {name: Style.parse(definition) for name, definition in definitions.items()}
    return {"base": Style(), **{name: style if has_color else style.without_color for name, style in styles.items()}}


class Palette:
    def __init__(self, theme: Theme, accent: str, color_depth: ColourDepth = "many", ascii: bool = False) -> None:
        is_full_color = color_depth == "many"
        styles = (
            _build_theme_styles(theme, accent) if is_full_color else _build_ansi_styles(accent, color_depth != "none")
        )
        self._styles = styles | {
            name: Style.parse(name) for name in ("bold", "italic", "strike", "underline", "reverse")
        }
        self._is_ascii = ascii
        # The caches are per instance, so that they are freed when the theme changes.
        self._resolve_style = cache(self._build_style)
        self.render_strip = lru_cache(_MAX_CACHED_STRIPS)(self._build_strip)

    def _build_style(self, names: str) -> Style:
        styles = [self._styles[name] for name in names.split()]
        style = Style.chain(self._styles["base"], *styles)
        if sum(bool(part.reverse) for part in styles) == 2:  # a caret on a reversed cursor
            style += Style(reverse=False, underline=True)
        return style

    def _build_strip(self, row: StyledRow, width: int) -> Strip:
        return Strip(self._build_segments(row), width)

    def _build_segments(self, row: StyledRow) -> list[Segment]:
        """A style change costs about 40 bytes of output, so whitespace is merged into the preceding segment."""
        segments: list[Segment] = []
        for text, names in row:
            style, text = (self._resolve_style(names), text.translate(_ASCII_TRANSLATION) if self._is_ascii else text)
            previous_style = segments[-1].style if segments else None
            if previous_style and (
                previous_style is style or (not text.strip() and _is_same_when_blank(previous_style, style))
            ):
                segments[-1] = Segment(segments[-1].text + text, previous_style)
            elif text:
                segments.append(Segment(text, style))
        return segments


def _is_same_when_blank(first: Style, second: Style) -> bool:
    is_decorated = any(style.reverse or style.underline or style.strike for style in (first, second))
    return first.bgcolor == second.bgcolor and not is_decorated
