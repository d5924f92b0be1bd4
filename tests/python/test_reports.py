"""What other programs make of the results folder. tests/reports/ has the layout of each file."""

import ast
import json
import re
import shlex
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from conftest import DATA

MARKUP = '<script>alert(\'x\')</script> ``` """ ]]> &amp; $op'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def hostile(conform, tmp_path_factory):
    """A run whose error message is full of markup, and whose paths need quoting."""
    folder = tmp_path_factory.mktemp("hostile") / "it's $HOME"
    folder.mkdir()
    operators = folder / 'my "ops".py'
    operators.write_text((DATA / "repro_ops.py").read_text())
    arguments = ["--op", "repro::hostile", "--op", "repro::count", "--subject", "torch-fake"]
    run = conform(*arguments, "--cases", 20, "--seed", 1, "--import", operators, "--out", folder)
    run.out = folder
    assert run.status == 1, run.stderr
    return run


@pytest.fixture
def rejection(hostile):
    return hostile.findings(op="repro::hostile.default", kind="rejects-valid")[0]


def test_no_control_character_reaches_the_terminal_or_a_file(hostile, rejection):
    assert f"{MARKUP} \x1b[2J\x07" in rejection["message"]
    files = [path for path in hostile.out.rglob("*") if path.is_file() and path.suffix != ".pyc"]
    for text in [hostile.stdout, *(path.read_text() for path in files)]:
        assert text.replace("\n", "").isprintable()


def test_html_shows_markup_as_text_and_links_only_to_its_own_files(hostile):
    page = Page((hostile.out / "report.html").read_text())
    assert MARKUP in page.text
    assert page.tags.count("script") == 1
    assert page.links and all((hostile.out / link).is_file() for link in page.links)


def test_junit_is_well_formed_and_has_the_message(hostile):
    suites = ElementTree.parse(hostile.out / "junit.xml").getroot()
    assert suites.get("tests") == suites.get("failures") == "2"
    failure = suites.find(".//testcase[@name='repro::hostile.default']/failure")
    assert MARKUP in failure.get("message")


def test_markdown_keeps_the_message_inside_its_fence(hostile, rejection):
    report = (hostile.out / rejection["case"]).with_name("bug.md").read_text()
    assert "<script>" in report
    assert "<script>" not in re.sub(r"\n````text\n.*?\n````\n", "", report, flags=re.S)


def test_a_path_stays_a_string_in_the_script(hostile, rejection):
    tree = ast.parse((hostile.out / rejection["repro"]).read_text())
    strings = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    assert str(hostile.out / 'my "ops".py') in strings


def test_the_printed_command_replays_and_keeps_the_other_findings(conform, hostile):
    line = next(line for line in hostile.stdout.splitlines() if line.startswith("  replay:"))
    _, _, *arguments = shlex.split(line)
    summary = hostile.summary
    assert conform(*arguments, "--out", hostile.out).status == 1
    assert hostile.findings()[0]["id"] in line
    assert len(summary["findings"]) > len(hostile.findings())
    assert all(json.loads((hostile.out / one["case"]).read_text()) for one in summary["findings"])
