"""The token graph, the map, About the model and the report, in Chromium."""

import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from mpaa_core.explain.evaluation_results import load_evaluation_results
from mpaa_core.explain.film_map import load_film_map
from mpaa_core.paths import DEFAULT_CHECKPOINT

MARKUP = "<img src=x onerror=window.ran=1></script><a href=x>"
MARKED_UP = f"""INT. {MARKUP} - DAY

He stabs her, and blood pours out. {MARKUP}

@{MARKUP}
Fuck, the knife! {MARKUP}
"""

# The graph is a canvas, so it is read through the library that drew it.
GET_NODES = """({network}) => network.body.data.nodes.map(({id, label}) => {
    const {left, top, width} = network.body.nodes[id].shape;
    const position = network.canvasToDOM(network.getPosition(id));
    return {label, row: parseInt(id), box: [top, left, width], position};
})"""

COUNT_MARKERS = "({calcdata}) => calcdata.filter(([{trace}]) => trace.mode === 'markers').flat().length"
GET_X_RANGE = "({layout}) => layout.xaxis.range"
# The fraction of the visible films whose pixel on the canvas is painted.
GET_PAINTED_FRACTION = """(frame) => {
    const [canvas, {_fullData: traces, _fullLayout: {xaxis, yaxis}}] = frame.children;
    const isPainted = (x, y) => canvas.getContext("2d").getImageData(x, y, 1, 1).data[3];
    const points = traces.filter((trace) => trace.marker?.maxdisplayed)
        .flatMap(({x, y}) => [...x].map((_, index) => [xaxis.l2p(x[index]), yaxis.l2p(y[index])]))
        .filter(([x, y]) => x > 1 && x < xaxis._length - 1 && y > 1 && y < yaxis._length - 1);
    const painted = points.filter(([x, y]) => isPainted(x + xaxis._offset, y + yaxis._offset));
    return painted.length / points.length;
}"""

RECORD_PRINT_WIDTHS = """() => addEventListener("beforeprint", () => {
    const charts = document.querySelectorAll(".js-plotly-plot .main-svg, .lens-graph canvas");
    window.printWidths = [...charts].map((chart) => chart.getBoundingClientRect().width);
})"""


def locate_graph(frame):
    return frame.locator(".lens-graph[data-words]")


def assert_markup_stayed_text(page):
    for frame in page.frames:
        assert frame.evaluate("window.ran") is None
        assert frame.locator("img[src=x], a[href=x]").count() == 0


def select_option(visit, label, option):
    """`BrowserTab.select_option` ends with Escape, which empties a box that may be left empty."""
    visit.page.get_by_role("combobox", name=label).press_sequentially(option)
    visit.page.get_by_role("option", name=option).first.click()


def download_file(visit, button, directory):
    with visit.page.expect_download() as download_info:
        visit.click_button(button)
    download_info.value.save_as(path := directory / download_info.value.suggested_filename)
    return path


@pytest.fixture
def open_report(browser):
    """Opens a file with no network, and asserts that it made no request and raised no error."""
    page, errors = browser.new_page(offline=True), []
    page.on("request", lambda r: r.url.startswith(("file:", "data:", "blob:")) or errors.append(r.url))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(error))
    yield lambda path: page.goto(path.as_uri()) and page
    page.close()
    assert errors == []


def test_the_graph_follows_k_and_no_word_covers_another_at_five(visit):
    page = visit.page
    visit.try_sample()
    visit.open_page("Token graph")
    graph = locate_graph(page)
    for _ in range(2):
        drawn = graph.get_attribute("data-words")
        page.get_by_role("slider").press("ArrowRight")
        expect(graph).not_to_have_attribute("data-words", drawn)
    words = graph.evaluate(GET_NODES)
    top = max(word["row"] for word in words)
    assert [word["label"] for word in words if word["row"] == top] == ["[CLS]"]
    assert sum(word["row"] == top - 1 for word in words) == 5
    assert all(re.match(r"\w", word["label"]) for word in words if word["row"] < top)
    boxes = sorted(word["box"] for word in words)
    for (y, x, width), (next_y, next_x, _) in pairwise(boxes):
        assert next_y > y + 20 or next_x >= x + width
    assert max(x + width for _, x, width in boxes) <= graph.bounding_box()["width"]

    graph.hover(position=words[0]["position"])
    expect(graph.locator(".tip mark")).to_have_text(words[0]["label"])

    page.mouse.move(0, 0)
    for key in ("ArrowDown", "ArrowDown"):
        graph.get_by_role("application").press(key)
    assert graph.locator(".tip mark").inner_text() in {w["label"] for w in words if w["row"] == top - 1}

    page.get_by_text("The thesis’s exact algorithm").click()
    expect(graph).not_to_have_attribute("data-words", str(len(words)))
    assert {"[SEP]", "[CLS]", "."} & {
        word["label"] for word in graph.evaluate(GET_NODES) if word["row"] < top
    }


def test_selected_passage_survives_rapid_changes_of_k_and_a_page_change(visit):
    visit.try_sample()
    visit.open_page("Token graph")
    visit.click_radio("Any scene")
    visit.select_option("Scene", "BOAT SHED")
    expect(visit.page.get_by_role("combobox", name="Passage")).to_have_value(
        re.compile("^#1 · R: bloody violence .* Cal swings")
    )
    expect(visit.page.locator(".lens-page .heading")).to_contain_text("BOAT SHED")
    visit.click_radio("Top passages")
    visit.select_option("Passage", "#3")
    passage = visit.page.get_by_role("combobox", name="Passage")
    for key in ["ArrowRight", "ArrowLeft"] * 20:  # without waiting for the redraw
        visit.page.get_by_role("slider").press(key, delay=30)
    visit.open_page("Rating")
    visit.open_page("Token graph")
    expect(passage).to_have_value(re.compile("^#3"))


def test_the_map_shows_drafts_overlays_a_found_film_and_filtered_comparables(visit):
    page, film_map = visit.page, load_film_map(DEFAULT_CHECKPOINT)
    visit.try_sample()
    visit.open_page("Map of films")
    assert page.locator(".js-plotly-plot").evaluate(COUNT_MARKERS) == len(film_map.texts) + 2
    expect(page.locator(".annotation-text")).to_have_text([re.compile("^1 · "), re.compile("^2 · ")])
    expect(page.locator(".films tbody tr")).to_have_count(10)

    visit.click_button("Filter")
    page.get_by_role("button", name="PG", exact=True).click()
    expect(page.locator(".films .lens-rated")).to_have_text(["PG"] * 10)
    page.keyboard.press("Escape")
    expect(page.locator(".st-key-active-filters")).to_contain_text("Rated PG")
    visit.select_option("Mark films with", "crude humor (official reason)")
    expect(page.locator(".legend").first).to_contain_text("crude humor (official reason)")
    visit.click_radio("UMAP")
    visit.select_option("Colour by", "Genres")
    expect(page.locator(".legend").first).to_contain_text("Comedy")
    select_option(visit, "Find a film", "Les Miserables")
    expect(page.locator(".annotation-text").last).to_contain_text("Les Misérables")
    expect(page.locator(".films")).to_have_count(2)
    filter_notes = page.get_by_text("Among the films that pass your filters: Rated PG")
    expect(filter_notes).to_have_count(3)
    visit.click_button("Reset filters")
    expect(filter_notes).to_have_count(0)
    expect(page.get_by_text(f"Showing {len(film_map.films):,} of")).to_be_visible()


def test_the_map_keeps_its_zoom_and_its_marks_when_a_control_changes(visit):
    page = visit.page
    frame, plot = page.locator(".lens-plot"), page.locator(".js-plotly-plot")
    visit.open_page("Map of films")
    initial_range = plot.evaluate(GET_X_RANGE)
    page.get_by_role("button", name="Zoom in").press("Enter")
    zoomed = plot.evaluate(GET_X_RANGE)
    assert initial_range[0] < zoomed[0] < zoomed[1] < initial_range[1]
    assert frame.evaluate(GET_PAINTED_FRACTION) == 1
    visit.select_option("Colour by", "Violence")
    expect(page.locator(".colorbar")).to_contain_text("Violence")
    visit.wait_until_idle()
    assert plot.evaluate(GET_X_RANGE) == pytest.approx(zoomed, abs=5)
    assert frame.evaluate(GET_PAINTED_FRACTION) == 1
    visit.click_button("Reset axes")
    assert plot.evaluate(GET_X_RANGE) == pytest.approx(initial_range, abs=10)
    visit.click_button("Zoom in")
    visit.click_radio("UMAP")
    page.wait_for_function(f"({GET_X_RANGE})(document.querySelector('.js-plotly-plot'))[0] < 0")


def test_the_map_and_about_need_no_script(visit):
    page = visit.page
    visit.open_page("Map of films")
    expect(page.get_by_text("Open a script to see it on the map")).to_be_visible()
    visit.open_page("About the model")
    benchmark = next(iter(load_evaluation_results(DEFAULT_CHECKPOINT).values()))["screenplay, as shot"]
    expect(page.locator(".lens-tiles").first).to_contain_text(f"{benchmark.weighted_f1:.1f}")
    counts = [f"{films:,}" for row in benchmark.confusion for films in row]
    expect(page.locator(".lens-confusion b")).to_have_text(counts)
    expect(page.locator(".lens-words")).to_have_count(4)
    for chart in page.locator(".lens-plot").all():  # each is drawn as it comes into view
        chart.scroll_into_view_if_needed()
        expect(chart.locator(".js-plotly-plot")).to_be_attached()
    expect(page.locator(".js-plotly-plot")).to_have_count(3)


def test_comparable_films_show_their_shift_and_are_kept(visit):
    page, films = visit.page, load_film_map(DEFAULT_CHECKPOINT).films
    film = films.index[(films.rating == "PG") & (films.year > 2000)][0]
    card = page.locator(".st-key-card-comparables")
    visit.try_sample()
    visit.select_option("Films that yours is like", film)
    expect(card.locator(".lens-shift")).to_be_visible()
    expect(page.locator(".lens-rating")).to_contain_text("with what you added")
    visit.open_page("Rule check")
    visit.open_page("Rating")
    expect(card).to_contain_text(f"{film} · PG")
    card.get_by_text("Count this in the rating").click()
    expect(page.locator(".lens-rating")).not_to_contain_text("with what you added")


def test_the_report_opens_offline_and_draws_its_figures(visit, open_report, tmp_path):
    visit.try_sample()
    visit.select_option("Draft", "draft-2")
    visit.open_page("Report")
    table = download_file(visit, "Download the scene table", tmp_path).read_text("utf-8-sig").splitlines()
    expect(visit.page.locator(".scenes tr")).to_have_count(len(table))
    select_option(visit, "Compare with another draft", "draft-1")
    expect(visit.page.get_by_text("what changed since")).to_be_visible()
    report = open_report(download_file(visit, "Download the report", tmp_path))
    expect(report.locator("header")).to_contain_text("draft-2")
    expect(report.get_by_role("heading", name="What changed")).to_be_visible()
    expect(report.locator("#timeline .js-fill").first).to_be_attached()
    expect(report.locator("#map .annotation-text")).to_have_count(2)
    expect(report.locator(".lens-excerpt .lens-page")).to_have_count(3)
    expect(report.locator(".films tbody tr")).to_have_count(10)
    expect(report.locator(".modebar")).to_have_count(0)
    expect(locate_graph(report)).to_be_visible()
    report.set_viewport_size({"width": 390, "height": 800})
    report.evaluate(RECORD_PRINT_WIDTHS)
    report.pdf()
    assert min(report.evaluate("printWidths")) > 900


def test_markup_in_a_script_or_its_name_shows_as_text(visit, open_report, tmp_path):
    page, name = visit.page, "<img src=x onerror=a>.fountain"
    visit.upload_file(name, MARKED_UP.encode())
    visit.wait_for_page("Rating")
    visit.open_page("Map of films")
    expect(page.locator(".annotation-text")).to_have_text(name)
    assert_markup_stayed_text(page)
    visit.open_page("Report")
    expect(page.locator(".scenes")).to_contain_text(MARKUP)
    assert_markup_stayed_text(page)
    report = open_report(download_file(visit, "Download the report", tmp_path))
    expect(report.locator("h1")).to_have_text(name)
    expect(report.locator(".lens-page .character")).to_have_text(MARKUP)
    expect(report.locator("#map .annotation-text")).to_have_text(name)

    visit.open_page("Token graph")
    for shown, graph in ((page, locate_graph(page)), (report, locate_graph(report))):
        graph.hover(position=graph.evaluate(GET_NODES)[0]["position"])
        expect(graph.locator(".tip")).to_contain_text(re.compile("<img|</script>"))
        assert_markup_stayed_text(shown)
