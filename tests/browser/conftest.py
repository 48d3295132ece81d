import shutil
import threading
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.db import connection

from exercises.queue import drain
from exercises.wakeup import wait_for_wakeups, wake_workers
from tests.browser.editor import open_editor

AXE = Axe().axe_script
FIND_VIOLATIONS = Path(__file__).with_name("accessibility.js").read_text()
UNUSED_FEATURES = [
    # Nobody sees the address bar's pop-ups, which cost a second of CPU in each test.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup"),
    # Each of these starts processes or frames that the tests do not need.
    *("SpareRendererForSitePerProcess", "RenderDocument", "InitialWebUI", "WebUIReloadButton"),
    # This list replaces Playwright's, so it repeats what keeps pages steady and the browser off the network.
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades", "PaintHolding"),
    *("AimEnabled", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PreconnectToSearch"),
]


@pytest.fixture(scope="session")
def chromium():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not installed")
    return chromium


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args, chromium):
    """The headless shell is Chromium without its window and toolbar, which makes it quicker."""
    program = shutil.which("chromium-headless-shell") or chromium
    switches = ["--disable-gpu", "--in-process-gpu", "--disable-quic", "--process-per-site"]
    switches.append(f"--disable-features={','.join(UNUSED_FEATURES)}")
    return browser_type_launch_args | {"executable_path": program, "args": switches}


@pytest.fixture
def context(browser, live_server):
    """Tests share a context, since a new process with empty caches costs more than most of them do.

    Its first tab keeps the process alive, and wipes what a test has stored.
    """
    if not browser.contexts:
        browser.new_context().new_page().goto(f"{live_server.url}/static/css/theme.css")
    context = browser.contexts[0]
    yield context
    first_tab, *others = context.pages
    for tab in others:
        tab.close()
    context.clear_cookies()
    context.set_offline(False)
    # A fake clock cannot be taken out again.
    if "native code" not in first_tab.evaluate("localStorage.clear(), String(setTimeout)"):
        context.close()


@pytest.fixture
def site(live_server, transactional_db, settings):
    """The address of a running site, with a worker that grades."""
    settings.SITE_URL = live_server.url
    stop = threading.Event()

    def work():
        while not stop.is_set():
            drain(stop.is_set)
            wait_for_wakeups(0.5)
        connection.close()

    worker = threading.Thread(target=work)
    worker.start()
    yield live_server.url
    stop.set()
    wake_workers()
    worker.join()


@pytest.fixture
def page(site, page):
    """Fails its test on a script error, a breach of the content security policy, or a request to another host."""
    problems = []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
    local = ("http://localhost", "http://127.0.0.1", "data:", "blob:")
    page.on("request", lambda request: request.url.startswith(local) or problems.append(request.url))
    yield page
    assert not problems


@pytest.fixture
def sign_in(site, page, client_for):
    def sign_in(enrollment):
        session = client_for(enrollment).cookies["sessionid"].value
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": site}])

    return sign_in


@pytest.fixture
def exercise_url(site, page, sign_in, student, batch_gd):
    """The address of batch-gd, which the page has open as the student."""
    sign_in(student)
    open_editor(page, site + batch_gd.get_absolute_url())
    return page.url


@pytest.fixture
def assert_accessible(page):
    def assert_accessible():
        if page.evaluate("!window.axe"):
            page.evaluate(AXE)
        violations = page.evaluate(FIND_VIOLATIONS)
        assert not violations, "\n".join(violations)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"

    return assert_accessible
