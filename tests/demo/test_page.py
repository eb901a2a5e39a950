"""The page in Chromium. The tests share one server and one page, and each sets the inputs that it needs."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from gradio_client import handle_file
from playwright.sync_api import expect, sync_playwright
from xlsxwriter import Workbook

from dravidian_sarcasm import Detector
from dravidian_sarcasm_data.tables import xlsx_writer

pytestmark = pytest.mark.slow

MARKUP = "<b>x</b> [a](b) <img src=x> ${7*7} {{7*7}}"
DESKTOP, PHONE = {"width": 1200, "height": 900}, {"width": 360, "height": 640}
# Returns the visible texts whose WCAG contrast ratio is below 4.5. A canvas composites the backgrounds.
FIND_LOW_CONTRAST = """() => {
  document.getAnimations().filter((each) => each instanceof CSSTransition).forEach((each) => each.finish());
  const context = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const paint = (color, opacity = 1) => {
    Object.assign(context, { fillStyle: color, globalAlpha: opacity }).fillRect(0, 0, 1, 1);
    const [red, green, blue] = [...context.getImageData(0, 0, 1, 1).data].map((value) =>
      value <= 10 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  return [...document.querySelectorAll("main *")].filter((element) => {
    const hasText = [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    const isVisible = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    if (!hasText || !isVisible || element.closest("[aria-hidden=true], .sr-only")) return false;
    const styles = [];
    for (let node = element; node; node = node.parentElement) styles.unshift(getComputedStyle(node));
    paint("white");
    const background = styles.map((style) => paint(style.backgroundColor)).at(-1);
    const opacity = styles.reduce((product, style) => product * style.opacity, 1);
    const foreground = paint(styles.at(-1).color, opacity);
    return Math.max(foreground / background, background / foreground) < 4.5;
  }).map((element) => element.textContent.trim());
}"""


@pytest.fixture(scope="module")
def shared_page(url):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("install Chromium to run the browser tests")
    external_urls, script_errors = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"]).new_page()
        page.route(
            lambda request_url: not request_url.startswith(url),
            lambda route: (external_urls.append(route.request.url), route.abort()),
        )
        page.on("pageerror", lambda error: script_errors.append(error.message))
        expect.set_options(timeout=30_000)
        page.goto(url)
        yield page
    assert (external_urls, script_errors) == ([], [])


def open_tab(page, name):
    page.set_viewport_size(DESKTOP)
    page.get_by_role("tab", name=name).click()
    return page


@pytest.fixture
def comment_page(shared_page):
    page = open_tab(shared_page, "Try it")
    select_radios(page, "General", "Auto")
    return page


@pytest.fixture
def file_page(shared_page):
    page = open_tab(shared_page, "Files")
    select_radios(page, "General", "Auto", "csv")
    return page


def set_theme(page, theme):
    page.evaluate("(theme) => document.body.classList.toggle('dark', theme === 'dark')", theme)


def select_radios(page, *names):
    for name in names:
        page.get_by_role("radio", name=name).check()


def select_option(page, label, option):
    page.get_by_label(label, exact=True).filter(visible=True).click()
    page.get_by_role("option", name=option).click()


def type_comment(page, text):
    page.get_by_label("Comment", exact=True).fill(text)
    return page.locator("#comment-result")


def upload_files(page, *paths):
    if (clear_button := page.locator("#upload").get_by_label("Clear")).count():
        clear_button.click()
    page.locator("#upload input[type=file]").set_input_files(paths)
    expect(page.locator("#upload .filename")).to_have_count(len(paths))
    page.wait_for_timeout(400)  # the change event follows the file list, and supersedes an earlier click


def write_file(path, content):
    path.write_text(content, encoding="utf-8")
    return path


def label_files(page):
    page.get_by_role("button", name="Label the files").click()
    return page.locator("#file-result")


def download_file(page, element_id):
    with page.expect_download() as download:
        page.locator(f"#{element_id} a[download]").click()
    return download.value


def get_field(page, label):
    return page.get_by_label(label, exact=True).filter(visible=True)


def test_comment_shows_the_detectors_result_as_text(comment_page, detector):
    text = f"படம் அருமை {MARKUP}"
    result, expected = type_comment(comment_page, text), detector.predict(text)
    comment_page.get_by_role("button", name="Check").click()
    expect(result.locator(".words")).to_have_text(text)
    expect(result.locator(".verdict")).to_have_text(expected.label)
    assert float(result.locator(".score").inner_text()) == pytest.approx(expected.score, abs=1e-3)
    comment_page.get_by_text("The trailer is excellent").click()
    expect(result).to_contain_text("അടിപൊളി")


def test_comment_offers_both_families_and_every_language(comment_page):
    result = type_comment(comment_page, "super film")
    for language in ("Malayalam", "Kannada", "English", "Tamil"):
        select_radios(comment_page, language)
        expect(result).to_contain_text(f"Language: {language}")
    select_radios(comment_page, "FIRE-2024")
    expected_score = Detector.from_pretrained("fire2024-tamil").predict("super film").score
    expect(result.locator(".score")).to_contain_text(f"{expected_score:.4f}"[:5])
    select_radios(comment_page, "Kannada")
    expect(result).to_contain_text("must be one of auto, tamil, malayalam")
    for sentence in ("whereas the FIRE-2024 models", "no native speaker has checked"):
        expect(comment_page.get_by_text(sentence).filter(visible=True)).to_have_count(1)


def test_comment_without_a_label_gives_the_reason(comment_page):
    expect(type_comment(comment_page, "😂😂 ???")).to_contain_text("has no words")
    expect(type_comment(comment_page, "यह फिल्म अच्छी है")).to_contain_text("language that the models do not")


def test_long_comment_says_how_much_was_read(comment_page):
    comment_page.get_by_label("Comment", exact=True).clear()
    comment_page.keyboard.insert_text("படம் " * 5_000)
    result = comment_page.locator("#comment-result")
    expect(result).to_contain_text("only the first 499 of this comment's 25,000 characters")
    expect(result.locator(".words span")).to_have_count(100)


def test_edit_during_a_request_updates_the_result(comment_page, gate):
    result = type_comment(comment_page, "blocked படம்")
    comment_page.get_by_role("button", name="Check").click()
    gate.wait_for_arrival()
    type_comment(comment_page, "second படம்")
    type_comment(comment_page, "last படம்")
    select_radios(comment_page, "Kannada")
    gate.opened.set()
    expect(result.locator(".words")).to_have_text("last படம்")
    expect(result).to_contain_text("Language: Kannada")
    expect(type_comment(comment_page, "").locator(".verdict")).to_have_count(0)


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_result_on_a_phone_is_in_view_and_readable(comment_page, theme):
    page, result = comment_page, comment_page.locator("#comment-result")
    set_theme(page, theme)
    page.set_viewport_size(PHONE)
    type_comment(page, "semma padam " * 60)
    page.get_by_role("button", name="Check").click()
    expect(result).to_contain_text("read only the first")
    expect(result.locator(".score")).to_be_in_viewport(ratio=1)
    page.get_by_text("I am still looking for the story").click()
    expect(result).to_contain_text("கதையைத்")
    expect(result).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    for label_class in ("sarcastic", "non-sarcastic"):
        result.locator(".verdict").evaluate("(node, name) => node.className = `verdict ${name}`", label_class)
        assert page.evaluate(FIND_LOW_CONTRAST) == []


def test_file_is_labeled_with_a_selected_column_and_cleared_by_a_change(file_page, tmp_path):
    page = file_page
    upload_files(page, write_file(tmp_path / "mine.csv", f"text,comment\na,படம் {MARKUP}\nb,படம் அருமை\nc,\n"))
    expect(page.locator("#upload-notice")).to_contain_text("the Text column field")
    select_option(page, "Text column", "comment")
    expect(page.locator("#upload-notice .notice")).to_have_count(0)
    result = label_files(page)
    expect(result).to_contain_text("3 rows, 1 without text")
    expect(result.locator(".report-histogram")).to_be_visible()
    expect(result.locator(".report-comments")).to_contain_text(MARKUP)
    download = download_file(page, "download")
    assert download.suggested_filename == "mine-labelled.csv"
    with Path(download.path()).open(encoding="utf-8-sig", newline="") as file:
        assert [bool(row["sarcasm_label"]) for row in csv.DictReader(file)] == [True, True, False]
    select_radios(page, "Tamil")
    expect(result).not_to_contain_text("3 rows")
    expect(label_files(page)).to_contain_text("3 rows")
    upload_files(page, write_file(tmp_path / "other.csv", "text\nsemma padam\n"))
    expect(result).not_to_contain_text("3 rows")
    expect(page.locator("#file-output a[download]")).to_have_count(0)


def test_file_action_during_a_job_supersedes_it(file_page, tmp_path, gate):
    upload_files(file_page, write_file(tmp_path / "first.csv", "text\nblocked padam\n"))
    expect(get_field(file_page, "Text column")).to_have_value("text")
    result = label_files(file_page)
    gate.wait_for_arrival()
    upload_files(file_page, write_file(tmp_path / "last.csv", "text\nsemma padam\nmokka padam\n"))
    expect(label_files(file_page)).to_contain_text("2 rows")
    gate.opened.set()
    file_page.wait_for_timeout(1_000)  # for the superseded job's response, which changes nothing
    expect(result).to_contain_text("2 rows")
    assert download_file(file_page, "download").suggested_filename == "last-labelled.csv"


def test_workbook_lists_its_sheets_and_a_new_upload_resets_the_settings(file_page, tmp_path):
    page = file_page
    with Workbook(tmp_path / "two.xlsx") as workbook:
        workbook.add_worksheet("January").write_column(0, 0, ["text", "semma padam"])
        workbook.add_worksheet("February").write_column(0, 0, ["comment", "semma padam", "mokka padam"])
    upload_files(page, tmp_path / "two.xlsx")
    expect(page.locator("#upload-notice")).to_contain_text("the Sheet field")
    select_option(page, "Sheet", "February")
    expect(get_field(page, "Text column")).to_have_value("comment")
    expect(label_files(page)).to_contain_text("2 rows")
    page.get_by_role("button", name="other settings").click()
    get_field(page, "Encoding").fill("cp1252")
    upload_files(page, write_file(tmp_path / "next.csv", "text\nபடம் அருமை\n"))
    expect(get_field(page, "Encoding")).to_have_value("utf-8")
    expect(get_field(page, "Sheet")).to_have_count(0)
    expect(label_files(page).locator(".report-comments")).to_contain_text("படம் அருமை")
    with Workbook(tmp_path / "one.xlsx") as workbook:
        workbook.add_worksheet("March").write_column(0, 0, ["text", "mokka padam"])
    upload_files(page, tmp_path / "one.xlsx")
    expect(label_files(page)).to_contain_text("sheet 'March'")
    page.get_by_role("button", name="other settings").click()


def test_youtube_exports_are_grouped_by_video_with_a_report(file_page, tmp_path):
    paths = []
    for video, count in {"video-a": 2, "video-b": 3}.items():
        comments = [
            {"id": f"{video}-{index}", "text": "படம் அருமை", "author": "anbu", "timestamp": 1_750_000_000}
            for index in range(count)
        ]
        export = json.dumps({"id": video, "title": video, "extractor": "youtube", "comments": comments})
        paths.append(write_file(tmp_path / f"{count}.info.json", export))
    upload_files(file_page, *paths)
    expect(get_field(file_page, "Text column")).to_have_value("text")
    file_page.set_viewport_size(PHONE)
    result = label_files(file_page)
    expect(result.get_by_role("row", name="video-b").get_by_role("cell").nth(1)).to_have_text("3")
    expect(result.get_by_role("heading", name="Over time")).to_be_visible()
    expect(result.locator(".report-headline")).to_be_in_viewport()
    assert file_page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    for theme in ("dark", "light"):
        set_theme(file_page, theme)
        assert file_page.evaluate(FIND_LOW_CONTRAST) == []
    assert "video-b" in Path(download_file(file_page, "report").path()).read_text("utf-8")
    select_option(file_page, "Group by", "author")
    file_page.keyboard.press("Tab")
    expect(label_files(file_page).get_by_role("row", name="anbu")).to_contain_text("5")


@pytest.mark.parametrize(("name", "cause"), [("picture.png", "image"), ("nothing.csv", "is empty")])
def test_unusable_upload_gives_the_cause(file_page, tmp_path, repo, name, cause):
    (path := tmp_path / name).write_bytes((repo / "docs/space.png").read_bytes() if cause == "image" else b"")
    upload_files(file_page, path)
    expect(file_page.locator("#upload-notice")).to_contain_text(cause)
    expect(label_files(file_page)).to_contain_text(cause)


def test_column_list_does_not_wait_for_other_visitors_jobs(file_page, client, tmp_path, gate):
    blocked_file = handle_file(write_file(tmp_path / "large.csv", "text\nblocked padam\n"))
    jobs = [client.submit(blocked_file, api_name="/label_file") for _ in range(2)]
    for _ in jobs:
        gate.wait_for_arrival()
    upload_files(file_page, write_file(tmp_path / "small.csv", "id,body\n1,semma padam\n"))
    expect(get_field(file_page, "Text column")).to_have_value("body")
    assert not any(job.done() for job in jobs)
    gate.opened.set()
    assert [job.result()[1]["rows"] for job in jobs] == [1, 1]


def test_xlsx_output_shows_progress(file_page, tmp_path, gate, monkeypatch):
    write_cell = xlsx_writer._write_cell

    def write_after_gate(sheet, row, *arguments):
        if row == 1_500:
            gate.block_thread()
        write_cell(sheet, row, *arguments)

    monkeypatch.setattr(xlsx_writer, "_write_cell", write_after_gate)
    upload_files(file_page, write_file(tmp_path / "rows.csv", "text\n" + "semma padam\n" * 2_048))
    select_radios(file_page, "xlsx")
    result = label_files(file_page)
    expect(result.get_by_text("Writing - 50.0%")).to_be_visible()
    gate.opened.set()
    expect(result).to_contain_text("2,048 rows")


def test_expired_download_and_upload_say_so(file_page, tmp_path, upload_directory):
    upload_files(file_page, write_file(tmp_path / "old.csv", "text\nsemma padam\n"))
    expect(label_files(file_page)).to_contain_text("1 row")
    for path in list(upload_directory.rglob("old*")):
        path.unlink()
    file_page.locator("#download a[download]").click()
    expect(file_page.locator("#download .notice")).to_be_visible()
    expect(file_page.locator("#download")).to_contain_text("has expired")
    expect(label_files(file_page)).to_contain_text("has expired")
    upload_files(file_page, tmp_path / "old.csv")
    expect(label_files(file_page)).to_contain_text("1 row")
    expect(file_page.locator("#download")).not_to_contain_text("has expired")


def test_about_gives_the_limits_and_the_scores(shared_page):
    about = open_tab(shared_page, "About").locator(".about")
    for expected in ("first 100 words", "20,000 characters", "0.5 MB", "3,000 rows", "no native speaker"):
        expect(about).to_contain_text(expected)
    about.get_by_text("fire2024-tamil", exact=True).click()
    expect(about.locator("details[open]")).to_contain_text("macro-F1")
