"""Real Chromium, and a person who rates by keyboard. Import the `chromium` and `tabs` fixtures."""

import shutil
from pathlib import Path

import pytest

AXE = Path(__file__).parents[2] / ".ci/tools/node_modules/axe-core/axe.min.js"
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
READY = "main[aria-busy=false]"


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Chromium is not installed; run .ci/install-browser.sh")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=OFFLINE)
        yield browser
        browser.close()


@pytest.fixture
def tabs(chromium):
    """Opens an address or a Path as a new person. A script error or a CSP report fails the test."""
    opened = []

    def open_tab(address, **options):
        context = chromium.new_context(**DESKTOP | options, reduced_motion="reduce")
        opened.append(Tab(context.new_page()))
        opened[-1].page.goto(address.as_uri() if isinstance(address, Path) else address)
        return opened[-1]

    yield open_tab
    for tab in opened:
        tab.page.context.close()
    assert [error for tab in opened for error in tab.errors] == []


class Tab:
    def __init__(self, page):
        self.page, self.errors, self.requests = page, [], []
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("console", self._note_policy_report)

    @property
    def screen(self):
        """Such as choice, warning, welcome, practice, item, break, hand-in, waiting or done."""
        return self.page.locator(READY).get_attribute("data-screen")

    @property
    def text(self):
        return self.page.locator(READY).inner_text()

    @property
    def outputs(self):
        self.page.locator(f"{READY} .answering").wait_for()
        return self.page.locator("main .output > :last-child").all_inner_texts()

    def wait_for(self, *screens):
        selector = ", ".join(f"{READY}[data-screen={name}]" for name in screens)
        self.page.locator(selector).wait_for()

    def press(self, *keys):
        for key in keys:
            self.page.locator(READY).wait_for()
            self.page.keyboard.press(key)

    def begin(self):
        """Goes through the warning, the welcome and any practice."""
        while (screen := self.screen) in ("warning", "welcome", "practice", "practised"):
            option = self.page.locator(".option[data-key]").first
            is_asked = screen == "practice" and option.count()
            self.press(option.get_attribute("data-key") if is_asked else "Enter")
        return self

    def write_note(self, note):
        self.press("w")
        self.page.keyboard.insert_text(note)
        self.press("Enter")

    def rate_all(self, keys_for, limit=1000):
        """Presses `keys_for(outputs)`, such as "y4", on each item. Returns the outputs seen."""
        seen = []
        while len(seen) < limit and self.begin().screen == "item":
            seen.append(self.outputs)
            self.press(*keys_for(seen[-1]))
        return seen

    def accessibility_faults(self):
        if not AXE.is_file():
            pytest.skip("axe-core is not installed; run .ci/install-browser.sh")
        self.page.locator(READY).wait_for()
        self.page.evaluate(f"() => {{ if (!window.axe) {{ {AXE.read_text()} }} }}")
        found = self.page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")
        return [(v["id"], [node["html"] for node in v["nodes"]]) for v in found["violations"]]

    def _note_policy_report(self, message):
        if "Content Security Policy" in message.text or "Trusted" in message.text:
            self.errors.append(message.text)
