"""A pytest plugin for SVG snapshots of the screen. `pytest --snapshot-update` rewrites them."""

import asyncio
import re

import pytest
from syrupy.extensions.image import SVGImageSnapshotExtension

# Rich prefixes every CSS class with a hash of the content, which would change every line of a diff.
CONTENT_HASH = re.compile(r"(?<=\bterminal-)\d+-")


async def capture_svg(app, terminal_size, run_before):
    async with app.run_test(size=terminal_size) as pilot:
        await run_before(pilot)
        await pilot.wait_for_scheduled_animations()
        return CONTENT_HASH.sub("", app.export_screenshot(simplify=True))


@pytest.fixture
def snap_compare(snapshot):
    """Return a function that runs an app and compares its screen with the test's snapshot."""

    def compare_screen(app, terminal_size, run_before):
        svg = asyncio.run(capture_svg(app, terminal_size, run_before))
        return svg == snapshot(extension_class=SVGImageSnapshotExtension)

    return compare_screen
