"""The static Space in Chromium, on loopback. `make test` fills the cache of runtime files."""

import csv
import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from huggingface_hub import SpaceCard, constants
from playwright.sync_api import expect, sync_playwright
from tests.hub.helpers import STATIC_SPACE, count_commits, get_uploaded_files, run_push, write_files
from tests.loopback_hub import serve_hub

from dravidian_sarcasm import Detector
from dravidian_sarcasm.hub.cards import EXAMPLES
from dravidian_sarcasm.hub.notices import FAMILY_DESCRIPTIONS, LICENSE_METADATA, LICENSE_STATEMENT
from dravidian_sarcasm.hub.runtime import fetch_runtime
from dravidian_sarcasm.hub.synchronization import list_files
from dravidian_sarcasm.persistence.registry import BUNDLED_MODELS, FAMILY_NAMES
from dravidian_sarcasm_data.corpora.fire2024 import read_task
from dravidian_sarcasm_data.errors import DownloadError
from dravidian_sarcasm_data.tables.escaping import escape_cell

pytestmark = pytest.mark.slow

TIMEOUT_MS = 120_000
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
PHONE_VIEWPORT = {"width": 360, "height": 640}
EDGE_CASES = [
    *EXAMPLES.values(),
    *("ಈ ಸಿನಿಮಾ ತುಂಬಾ ಚೆನ್ನಾಗಿದೆ 🙄", "यह फ़िल्म बहुत अच्छी है", "", "🙄🙄", "12345", "[removed]"),
    *('=HYPERLINK("x") super', '@friend semma, "mass" padam', "adipoli " * 2000, "a" * 20_000),
]


class RecordingHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def parse_request(self):
        is_valid = super().parse_request()
        self.server.requests.append((self.command, self.path, str(self.headers)))
        return is_valid

    def do_GET(self):
        if self.path in self.server.failing_paths:
            return self.send_error(503)
        return super().do_GET()


@pytest.fixture(scope="module")
def space_directory(tmp_path_factory, repo):
    """The files that a push uploads."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(constants, "HF_ASSETS_CACHE", repo / "build/assets")
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        try:
            fetch_runtime()
        except DownloadError:
            pytest.skip("the runtime files are not cached; run `make test`")
        with serve_hub() as hub:
            assert run_push("--only", "static-space") == run_push("--only", "static-space") == 0
    assert count_commits(hub) == {STATIC_SPACE: 1}
    repository = hub.repos[STATIC_SPACE]
    assert (repository.private, repository.sdk) == (True, "static")
    return write_files(tmp_path_factory.mktemp("static-space"), get_uploaded_files(repository))


@pytest.fixture(scope="module")
def server(space_directory):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(RecordingHandler, directory=space_directory)
    ) as server:
        server.url, server.requests, server.failing_paths = (
            f"http://127.0.0.1:{server.server_port}",
            [],
            set(),
        )
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def context(server, space_directory):
    """A browser context. Each of its requests must be a plain GET of one of the Space's files."""
    if not (chromium := next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)):
        pytest.skip("install Chromium to run the browser tests")
    browser_requests = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        context = browser.new_context(viewport=PHONE_VIEWPORT)
        context.route(lambda url: not url.startswith(f"{server.url}/"), lambda route: route.abort())
        context.on("request", lambda request: browser_requests.append((request.url, request.post_data)))
        expect.set_options(timeout=TIMEOUT_MS)
        yield context
    paths = {"/", *(f"/{name}" for name in list_files(space_directory))}
    assert any("/models/" in url for url, _ in browser_requests)  # the worker's requests are observed
    assert set(browser_requests) <= {(f"{server.url}{path}", None) for path in paths}
    for method, path, headers in server.requests:
        assert method == "GET" and path in paths
        assert not re.search("(?i)padam|adipoli|content-length|cookie", headers)


@pytest.fixture(scope="module")
def page(context, server):
    page = context.new_page()
    page.goto(server.url)
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text(re.compile("Ready|could not start"))
    expect(page.get_by_role("status")).to_contain_text("Ready", timeout=1)
    assert get_requested_models(server) == set()
    return page


def get_requested_models(server):
    return {path.split("/")[2] for _, path, _ in server.requests if path.startswith("/models/")}


def submit_comment(page, model, text):
    page.get_by_label("One comment").fill("")
    page.get_by_label("Model", exact=True).select_option(model)
    page.get_by_label("One comment").fill(text)
    expect(page.locator("#detail")).not_to_be_empty()
    return page.locator("#detail").inner_text()


def submit_lines(page, model, text):
    page.get_by_label("Model", exact=True).select_option(model)
    page.get_by_label("Many comments").evaluate("(element, text) => { element.value = text; }", text)
    page.get_by_role("button", name="Label lines").click()
    expect(page.locator("#summary")).not_to_be_empty()
    return page.locator("#summary").inner_text()


def test_card_and_page_state_the_licence_and_the_families(space_directory):
    card = SpaceCard.load(space_directory / "README.md")
    assert card.data.sdk == "static" and (space_directory / card.data.app_file).is_file()
    assert LICENSE_METADATA.items() <= card.data.to_dict().items()
    page_text = (space_directory / "index.html").read_text("utf-8").replace("&#39;", "'")
    for sentence in (LICENSE_STATEMENT, FAMILY_DESCRIPTIONS["general"]):
        assert sentence in card.text and sentence in page_text


def test_model_is_fetched_when_first_needed_and_again_after_a_failure(page, server):
    previous_models = get_requested_models(server)
    server.failing_paths.add("/models/fire2024-malayalam/model.safetensors")
    message = submit_comment(page, "fire2024-malayalam", EXAMPLES["malayalam"])
    server.failing_paths.clear()
    assert message.startswith("Cannot download models/fire2024-malayalam/model.safetensors (HTTP 503).")
    assert submit_comment(page, "fire2024-malayalam", EXAMPLES["malayalam"]).startswith("Score ")
    assert get_requested_models(server) - previous_models == {"fire2024-malayalam"}


@pytest.mark.parametrize("model", [*FAMILY_NAMES, "kannada"])
def test_csv_has_the_detectors_results(page, sample_data, model):
    texts = [*EDGE_CASES]
    for language in ("tamil", "malayalam"):
        texts += [" ".join(text.split()) for text in read_task(language, sample_data)["train"].texts]
    assert submit_lines(page, model, "\n".join(texts) + "\n").startswith(f"{len(texts)} lines: ")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["text", "sarcasm_label", "sarcasm_score", "sarcasm_language"]
    assert [row[0] for row in rows] == list(map(escape_cell, texts))
    assert '\'=HYPERLINK("x") super' in [row[0] for row in rows]
    predictions = Detector.from_pretrained(model).predict(texts)
    for (_, label, score, language), expected in zip(rows, predictions, strict=True):
        assert (float(score) if score else None) == pytest.approx(expected.score, abs=1e-3)
        assert (language or None) == expected.language
        assert label == (score and ("Sarcastic" if float(score) >= 0.5 else "Non-sarcastic"))
    page.get_by_label("Many comments").fill("changed")
    expect(page.get_by_role("link", name="Download CSV")).to_be_hidden()


def test_comment_shows_the_detectors_score_and_word_effects_as_text(page):
    text, detector = f"{EXAMPLES['tamil']} <img/src=x> 🙄", Detector.from_pretrained("auto")
    message, expected = submit_comment(page, "auto", text), detector.predict(text)
    assert float(message.split()[1]) == pytest.approx(expected.score, abs=1e-3)
    assert expected.language.title() in message and page.locator("#verdict").inner_text() == expected.label
    words = page.locator("#words > *").evaluate_all(
        "nodes => nodes.map(node => [node.textContent, +node.title])"
    )
    assert words == [[word, pytest.approx(effect, abs=2e-3)] for word, effect in detector.explain(text)]
    assert page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("model", "text", "expected"),
    [
        ("auto", "🙄 123", "has no words"),
        ("auto", "यह फ़िल्म बहुत अच्छी है", "do not cover"),
        ("kannada", "super " * 500, "of this comment's 3,000 characters"),
    ],
    ids=["no words", "other language", "truncated"],
)
def test_comment_message_explains_what_was_not_scored(page, model, text, expected):
    assert expected in submit_comment(page, model, text)


def test_lines_error_is_shown(page):
    assert submit_lines(page, "auto", " \n") == "Paste at least one comment."


def test_latest_input_replaces_a_running_request(page):
    page.get_by_label("Model", exact=True).select_option("fire2024-tamil")  # not loaded yet
    page.get_by_label("One comment").fill("first comment")
    expect(page.get_by_role("status")).not_to_contain_text("Ready")
    page.get_by_label("One comment").fill("second comment")
    expect(page.locator("#detail")).not_to_be_empty()
    assert page.locator("#words").inner_text().split() == ["second", "comment"]


def test_page_offers_every_model_and_fits_a_phone(page):
    values = page.locator("option").evaluate_all("options => options.map(option => option.value)")
    assert sorted(values) == sorted([*FAMILY_NAMES, *BUNDLED_MODELS])
    submit_comment(page, "kannada", "super " + "ab" * 200)
    page.evaluate("scrollTo(0, 0)")
    expect(page.locator("#verdict")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE_VIEWPORT["width"]


@pytest.mark.parametrize("color_scheme", ["light", "dark"])
def test_text_contrast_meets_wcag_aa(page, color_scheme):
    def compute_luminance(selector, style):
        color = page.locator(selector).first.evaluate(f"element => getComputedStyle(element).{style}")
        scale = 1 if color.startswith("color(srgb") else 255
        channels = [float(value) / scale for value in re.findall(r"[\d.]+", color)[:3]]
        linear = [
            value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels
        ]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    page.emulate_media(color_scheme=color_scheme)
    assert (compute_luminance("body", "backgroundColor") > 0.5) == (color_scheme == "light")
    own_backgrounds = ("#legend .raises", "#legend .lowers", "#submit", "#comment")
    for selector in ("#verdict", ".note", "footer a", *own_backgrounds):
        background = compute_luminance(selector if selector in own_backgrounds else "body", "backgroundColor")
        darker, lighter = sorted([compute_luminance(selector, "color"), background])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, selector


def test_page_reports_a_failed_runtime_download(page, context, server):
    server.failing_paths.add("/runtime/pyodide.asm.wasm")
    with context.new_page() as new_page:
        new_page.goto(server.url)
        expect(new_page.get_by_role("status")).to_contain_text("Cannot download runtime/pyodide.asm.wasm")
    server.failing_paths.clear()
