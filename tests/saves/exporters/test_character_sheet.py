"""Markdown stat blocks and HTML sheets."""

from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from support.cli import run_cli
from support.play import ALL_GAMES, CampaignDriver
from tableside.rules.serialization import replace
from tableside.rules.text import sanitize_text
from tableside.saves.formats.markdown_escaping import escape_markdown

SOURCE_PATH = Path("c.tableside")
MARKUP_NAMES = ["Zoë [b]", "<script>alert(1)</script>", "=1+1", "../../up", "龍王 *x* [a](b) &amp; |"]


class ParsedHtml(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.tags, self.attributes = "", set(), set()
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def render_markdown(text):
    return ParsedHtml(MarkdownIt().enable(["table", "strikethrough"]).render(text))


@settings(max_examples=200)
@given(st.text("ab1 .:()[]<>!&#*_`~|\\-+=$^;", min_size=1).map(sanitize_text).filter(bool))
def test_escape_markdown_renders_any_text_literally(text):
    page = render_markdown(escape_markdown(text))
    assert (page.text.strip(), page.tags) == (text, {"p"})


@pytest.mark.parametrize(("game", "name"), list(zip(ALL_GAMES, MARKUP_NAMES, strict=False)))
def test_rendered_sheet_contains_all_traits_and_escapes_names(game, name):
    driver = CampaignDriver(game, demo=True, path=SOURCE_PATH)
    id = driver.view.character_ids[0]
    driver.run(f'rename {id} name="{name}"', f'give {id} "<img src=x>"')
    validation = driver.view.validate_sheet(id)
    for output_path, render in ((Path("c.md"), render_markdown), (Path("c.html"), ParsedHtml)):
        run_cli("export", SOURCE_PATH, name, "-o", output_path)
        page = render(output_path.read_text("utf-8"))
        companions = ("favoured:", "background:")  # listed by name alone, under their own title
        traits = [validation.traits[key] for key in validation.sheet.ratings]
        traits = [
            replace(each, label=each.key.partition(":")[2]) if each.key.startswith(companions) else each
            for each in traits
        ]
        meter_keys = {meter.key for meter in driver.view.get_character(id).meters}
        trait_texts = [
            trait.final_stat.text if trait.final_stat else trait.label
            for trait in traits
            if trait.key not in meter_keys
        ]
        stat_texts = [value.text for value in driver.view.list_derived_stats(validation) if not value.is_abbreviation]
        for expected_text in (name, "<img src=x>", *trait_texts, *validation.sheet.choices.values(), *stat_texts):
            assert expected_text in page.text
        assert not page.tags & {"script", "img", "a", "link"}
        assert not page.attributes & {"src", "href"}
