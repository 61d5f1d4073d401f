from playwright.sync_api import expect

from tests.browser.helpers import Tab


def test_the_3d_view_shows_seen_and_imagined_parts_and_closes_with_its_map(page):
    tab = Tab(page, "imagine")
    tab.do("dollhouse")
    expect(tab(".dar-dollhouse canvas").first).to_be_visible()
    names = tab(".dar-dollhouse").evaluate("plot => plot.data.map(trace => trace.name)")
    assert {"couch, seen", "floor, imagined"} <= set(names)
    tab.do("blank")
    expect(tab(".dar-dollhouse")).to_be_hidden()
    expect(tab("[data-do=dollhouse]")).to_be_disabled()
