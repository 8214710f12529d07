#!/usr/bin/env python3
"""Makes report.png from a real run of `unmix demo --room`. Needs what scripts/test installs."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

HERE = Path(__file__).resolve().parent
# Leaves the transport, one microphone and the sources.
CROP = "header, #listen > h2, #listen > p, #microphones > :not(:first-child), section:not(#listen) { display: none }"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        subprocess.run([HERE / "../../build/unmix", "demo", "--room", "--no-play", "-o", folder], check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1150, "height": 300}, color_scheme="light")
        page.goto(Path(folder, "separated/report.html").as_uri())
        page.add_style_tag(content=CROP + " #listen { margin: -1rem 0 }")
        for key in ("1", "ArrowRight", "ArrowRight"):
            page.keyboard.press(key)
        page.screenshot(path=HERE / "report.png", full_page=True)


if __name__ == "__main__":
    main()
