"""report.html in headless Chromium."""

import json
import shutil

import pytest
from conftest import DATA
from playwright.sync_api import sync_playwright

MARKUP = "</pre><script>document.title = 'run'</script><img src=x onerror=alert(1)> ``` `"
OVERLOADS = 3000


@pytest.fixture(scope="module")
def results(conform, tmp_path_factory):
    """As large as a sweep of ATen, from a real run's journal, with markup in every message."""
    heading, line = (DATA / "formats/run-1.jsonl").read_text().splitlines()[:2]
    task = json.loads(line)
    for finding in task["task"]["findings"]:
        finding["message"] += MARKUP
    task["task"]["findings"] = [one for one in task["task"]["findings"] if one["kind"] == "stride"]
    lines = [
        json.dumps(task).replace("aten::rsub", f"lib::op{number}")
        for number in range(0, OVERLOADS, 10)
    ]
    task["task"] |= {"findings": [], "reason": MARKUP}
    lines += [
        json.dumps(task).replace("aten::rsub", f"lib::op{number}")
        for number in range(OVERLOADS)
        if number % 10
    ]
    journal = tmp_path_factory.mktemp("sweep") / "run.jsonl"
    journal.write_text("\n".join([heading, *lines, ""]))
    values = conform(
        "--op",
        "exp.default",
        "--subject",
        "torch-cpu",
        "--dtype",
        "half",
        "--cases",
        100,
        "--branches",
    )
    return conform("report", journal, values.out)


@pytest.fixture
def page(results):
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((results.out / "report.html").as_uri())
        yield page
        assert len(requests) == 1 and errors == []


def test_a_finding_is_searched_opened_and_copied_by_keyboard_alone(page, results):
    page.keyboard.type("/lib::op1230.")
    for key in ("Enter", "j", "Enter", "c"):
        page.keyboard.press(key)
    entry = page.locator("details.entry:visible").first
    assert (
        "lib::op1230.Tensor" in entry.inner_text() and entry.locator(".marked").first.is_visible()
    )
    page.get_by_text("Copied.").wait_for()
    repros = [
        (results.out / one["repro"]).read_text()
        for one in results.findings(op="lib::op1230.Tensor")
    ]
    assert page.evaluate("navigator.clipboard.readText()") in repros
    assert page.locator("#operators .entry:visible").count() == 1


def test_filters_narrow_the_list(page):
    page.get_by_label("pair", exact=True).select_option("torch-cpu vs oracle")
    assert (
        page.locator("#operators .entry:visible")
        .all_inner_texts()[0]
        .startswith("aten::exp.default")
    )
    assert page.locator("#new .entry:visible").count() == 0
    page.get_by_label("pair", exact=True).select_option("")
    page.get_by_label("kind", exact=True).select_option("stride")
    assert (
        page.locator("#new .entry:visible").count()
        == page.locator("#new [data-kind=stride]").count()
        > 0
    )


def test_the_figures_are_drawn(page):
    assert page.locator("#grid .mark").count() > 20
    assert page.locator("#float16-error circle.mark").count() > 10
    assert page.locator("#cells-over-time polyline").is_visible()


def test_markup_stays_text(page, results):
    assert page.title() == "conform report" and page.locator("img").count() == 0
    assert MARKUP in page.locator(".message").first.text_content()
    markdown = (results.out / "summary.md").read_text()
    outside_blocks = "".join(part.partition("\n````\n")[2] for part in markdown.split("````text\n"))
    assert "<script>" in markdown
    assert all(
        "<script>" not in "".join(line.split("````")[::2]) for line in outside_blocks.splitlines()
    )
