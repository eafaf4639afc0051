"""axe-core's findings on a page, in both themes and in a wide and a narrow window."""

from functools import cache
from pathlib import Path

AXE = Path(__file__).parents[2] / ".tools/npm/node_modules/axe-core/axe.min.js"
WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 360, "height": 700}
_RUN = """async (options) => {
  const { violations } = await axe.run({ resultTypes: ["violations"], iframes: false, ...options });
  return violations
    .filter((each) => ["serious", "critical"].includes(each.impact))
    .map((each) => `${each.id}: ${each.nodes[0].html} ${each.nodes[0].failureSummary}`);
}"""


@cache
def _source():
    return AXE.read_text()


def assert_accessible(page):
    """Check the page as it is, and in the other theme and width, and then put it back."""
    size = page.viewport_size
    page.evaluate(_source())
    for scheme, window in (("light", WIDE), ("dark", NARROW)):
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        page.set_viewport_size(window)
        assert page.evaluate(_RUN, {}) == [], (page.url, scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= window["width"], page.url
    page.emulate_media(color_scheme="null")
    page.set_viewport_size(size)
