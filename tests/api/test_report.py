import os
import re
import shutil
import subprocess
from html import escape

import pytest

import udict
from tests.formats.test_limits import odd  # noqa: F401


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("report")


@pytest.fixture
def page(folder, request, home, cli):
    """Drawn by the first test that asks for it."""
    file = folder / "r.html"
    if not file.exists():
        words = request.getfixturevalue("odd")
        udict.train(home, "eng,ita", method="thesis", settings={"epochs": 2, "validate_every": 1}, name="thesis")
        cli("report", "[red]<i>run", "thesis", "-o", file, "--words", ",".join(words))
    return file


def test_the_page_stands_alone_and_words_stay_text(page):
    text = page.read_text()
    assert text.count("<svg") == 10 and "more than noise" in text and "Sample errors" in text
    assert escape("<script>alert(1)</script>") in text and "$a^$" in text and not re.search("<script|<i>|\x1b", text)
    assert not re.search(r'(src|href)="(?!#)', text)


def test_the_page_opens_with_the_verdict_and_draws_percentages(page):
    text = page.read_text()
    assert text.index("eng has aligned") < text.index("<table>")
    _, heat_map, by_frequency, singular_values, training = re.findall("<svg.*?</svg>", text, re.DOTALL)[:5]
    assert all("%</text>" in figure for figure in (heat_map, by_frequency, singular_values, training))


def test_the_page_in_a_browser(page, tmp_path):
    if not (browser := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += [
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        f"--user-data-dir={tmp_path / 'profile'}",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    parsed = subprocess.run(
        [browser, *flags, "--dump-dom", page.as_uri()], capture_output=True, text=True, timeout=120
    ).stdout
    assert parsed.count("</svg>") == 10 and not re.search("<script|<i>", parsed)
    assert re.search(r"<text[^>]*>&lt;script&gt;alert\(1\)&lt;/script&gt;</text>", parsed)


def test_a_run_with_no_test_still_has_a_report(home, world, tmp_path):
    for lang in ("eng", "ita"):
        udict.ingest_vectors(home, world.vector_file(lang), lang=lang)
    udict.ingest_panlex(home, world.snapshot())
    udict.train(home, "eng,ita", settings={"steps": 0})
    udict.report(home, output=tmp_path / "r.html")
    assert "held-out training words" in (tmp_path / "r.html").read_text()
