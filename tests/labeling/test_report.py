import shutil
from pathlib import Path

import pytest
from tests.evaluation.html_page import HtmlPage
from tests.labeling.helpers import KeywordDetector, parse_csv, run_pipeline, write_csv

from dravidian_sarcasm import Detector
from dravidian_sarcasm.labeling.report import MAX_GROUPS, render_summary, write_report

MARKUP_COMMENT = "<b>x</b> oscar [a](b) <img src=x> &c"
LONG_NAME = "<i>trailer</i>" + "நீண்ட" * 60


@pytest.fixture
def report_file(tmp_path):
    rows = [(f"c{n}", "teaser", f"2026-03-{n + 1:02}", f"nalla padam {n}") for n in range(25)]
    rows += [("d1", LONG_NAME, "2026-03-01", MARKUP_COMMENT), ("d2", "teaser", "", "")]
    rows += [("d3", LONG_NAME, "2026-03-02", "oscar " + "m" * 5_000 + " mass" * 5_000)]
    paths = [
        write_csv(tmp_path / f"{n}.csv", "id,video,date,text", part)
        for n, part in enumerate([rows, rows[:2]])
    ]
    pipeline = run_pipeline(*paths, top=3, use_default_groups=True)
    write_report(tmp_path / "report.html", pipeline, KeywordDetector(), "keyword")
    return tmp_path / "report.html"


def test_report_has_every_section_and_shows_markup_as_text(report_file):
    page = HtmlPage(report_file.read_text("utf-8"))
    for heading in ("By video", "By source_file", "Over time", "Languages", "Scores"):
        assert heading in page.texts
    assert "7.4% labelled sarcastic (95% interval 2.1% to 23.4%)" in page.text
    assert "No text 1 3.3%" in page.text and "counted once 2 6.7%" in page.text
    assert page.text.index("teaser 26 25 0 0.0% (0.0% to 13.3%)") < page.text.index("<i>trailer</i>")
    assert MARKUP_COMMENT in page.text and not page.tags & {"b", "i", "a", "script", "link"}
    assert list(page.images) == ["Sarcastic share by day", "Labelled comments by day"]
    assert all(uri.startswith("data:") for uri in page.images.values())
    assert len(page.text) < 6_000


def test_report_lists_a_bounded_number_of_groups(tmp_path):
    path = write_csv(tmp_path / "in.csv", "author,text", [(f"viewer{n}", "mass") for n in range(300)])
    text = HtmlPage(render_summary(run_pipeline(path, group_by=["author"]), KeywordDetector())).text
    assert f"The first {MAX_GROUPS} of 300 groups" in text and text.count("viewer") == MAX_GROUPS


def test_report_option_highlights_the_detector_explanation(predict, example_file):
    rows = parse_csv(predict(example_file, "--report", "out/report.html").out)
    content = Path("out/report.html").read_text("utf-8")
    top_text = max(rows, key=lambda row: float(row["sarcasm_score"] or 0))["text"]
    first_item = content.partition('<ol class="report-comments">')[2].partition("</li>")[0]
    assert " ".join(top_text.split()) in HtmlPage(first_item).text
    titles = [float(title) for title in HtmlPage(first_item).titles]
    assert titles == pytest.approx(
        [word.effect for word in Detector.from_pretrained().explain(top_text)], abs=2e-3
    )


def test_report_option_omits_ambiguous_dates_unless_a_period_is_requested(predict):
    write_csv("in.csv", "date,text", [("01/02/2026", "nalla padam")])
    output = predict("in.csv", "--report", "report.html")
    assert "no time series" in output.err and "--date-order" in output.err
    assert "is ambiguous; set the date order to dmy" in HtmlPage(Path("report.html").read_text("utf-8")).text


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_report_fits_desktop_and_phone_screens_offline(report_file):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for width in (1280, 360):
            page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
            requests = []
            page.on("request", lambda request, requests=requests: requests.append(request.url))
            page.goto(report_file.as_uri())
            page.locator("summary").click()
            assert requests == [report_file.as_uri()]
            assert page.evaluate("document.documentElement.scrollWidth") == width
            for table in page.locator(".report-table").all():
                assert table.evaluate("table => table.scrollWidth <= table.clientWidth")
            assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True, True]
            words = page.locator(".report-comments .report-words").first
            assert words.inner_text() == MARKUP_COMMENT
            color = words.get_by_text("oscar").evaluate("word => getComputedStyle(word).backgroundColor")
            assert color == "rgba(240, 120, 20, 0.55)"
