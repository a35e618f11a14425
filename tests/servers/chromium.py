"""The installed Chromium, headless, driven by Playwright; and axe-core, which judges a page's accessibility."""

import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from servers import needs

AXE = Path(sys.prefix, "axe/node_modules/axe-core/axe.min.js")


@contextmanager
def running():
    program = needs(shutil.which("chromium"), "Chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        # No name resolves, so that the browser itself stays off the network.
        arguments = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        with playwright.chromium.launch(executable_path=program, args=arguments) as browser:
            yield browser


def faults(page):
    """All that axe-core finds, and whether the page is wider than its window."""
    needs(AXE.exists(), "axe-core", "make .venv/.with-axe")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false}).then(result => result.violations)")
    too_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return [(fault["id"], fault["nodes"][0]["html"][:200]) for fault in found] + ["too wide"] * too_wide


def faults_wide_and_narrow(page):
    """In a wide, light window, and in a narrow, dark one."""
    found = []
    for width, scheme in (1280, "light"), (390, "dark"):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        found += faults(page)
    return found
