import os
import re
import shutil
import subprocess
from html import escape

import pytest

import udict
from tests.formats.test_limits import odd  # noqa: F401


@pytest.fixture
def page(odd, home, cli, tmp_path):  # noqa: F811
    udict.train(home, "eng,ita", method="thesis", settings={"epochs": 2, "validate_every": 1}, name="thesis")
    cli("report", "[red]<i>run", "thesis", "-o", tmp_path / "r.html", "--words", ",".join(odd))
    return tmp_path / "r.html"


def test_the_page_stands_alone_and_words_stay_text(page):
    text = page.read_text()
    assert text.count("<svg") == 10 and "more than noise" in text and "Sample errors" in text
    assert escape("<script>alert(1)</script>") in text and "$a^$" in text and not re.search("<script|<i>|\x1b", text)
    assert not re.search(r'(src|href)="(?!#)', text)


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
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    parsed = subprocess.run(
        [browser, *flags, "--dump-dom", page.as_uri()], capture_output=True, text=True, timeout=120
    ).stdout
    assert parsed.count("</svg>") == 10 and not re.search("<script|<i>", parsed)
    assert re.search(r"<text[^>]*>&lt;script&gt;alert\(1\)&lt;/script&gt;</text>", parsed)


def test_a_run_with_no_test_still_has_a_report(home, world, tmp_path):
    for lang in ("eng", "ita"):
        udict.ingest_vectors(home, world.vector_file(lang), lang=lang)
    udict.ingest_panlex(home, world.snapshot())
    udict.train(home, "eng,ita")
    udict.report(home, output=tmp_path / "r.html")
    assert "held-out training words" in (tmp_path / "r.html").read_text()
