"""The page, in real Chromium."""

import urllib.request
from urllib.error import HTTPError

import pytest
from playwright.sync_api import expect

from tests.support.browser import PATIENCE_MS, chromium
from tests.support.facts import candidates
from worldmodel.ipc.messages.memory import NewLink, RecordFact

RULES = {"AGENTS.md": "- Use `pnpm`, not `npm`.\n- Keep functions small.\n"}
MARKUP = "<img src=x><b>bold</b>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, box):
    """Opens a project's dashboard. No page may raise an error, or ask for anything from elsewhere."""
    faults, page = [], browser.new_page(viewport={"width": 380, "height": 800})
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))

    def open_page(project):
        page.goto(box.cli("dashboard", "--no-open", cwd=project).strip())
        return page

    yield open_page
    page.close()
    assert faults == []


def go(page, view):
    page.click(f"nav a[href='#/{view}']")
    page.wait_for_selector(f"main[data-view={view}]")
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")


def test_a_candidate_is_reviewed_by_keyboard_and_the_answer_undone(box, visit):
    project = box.project()
    box.cli("import", "-", cwd=project, input=candidates("Snapshot tests need TZ=UTC"))
    go(page := visit(project), "review")
    page.keyboard.press("r")
    expect(page.locator("main")).to_contain_text("Nothing waits")
    page.keyboard.press("u")
    page.keyboard.press("a")
    expect(page.locator("#toast")).to_contain_text("Accepted")
    assert [fact["settled"] for fact in box.json("list", cwd=project)["facts"]] == [True]


def test_a_verdict_arrives_live_and_its_rule_is_narrowed_muted_and_restored(box, visit):
    project = box.project(RULES)
    go(page := visit(project), "live")
    expect(page.get_by_text("Waiting for a verdict")).to_be_visible()
    with box.agent(project) as agent:
        agent.bash("cd web && npm view react")
        expect(page.locator(".verdict.deny")).to_contain_text("AGENTS.md:1")
        page.get_by_text("This was wrong").click()
        page.get_by_role("button", name="Exempt").click()
        expect(page.locator("#toast")).to_contain_text("Exempted npm view react")
        assert [agent.bash(command).decision for command in ("npm view react", "npm ci")] == ["pass", "deny"]

        page.get_by_role("button", name="This was wrong").first.click()
        page.get_by_text("Mute the rule").click()
        expect(page.locator("#toast")).to_contain_text("Muted")
        assert agent.bash("npm ci").decision == "pass"

    go(page, "trends")
    expect(page.locator(".tile strong").first).to_have_text("2")
    go(page, "rules")
    expect(page.locator(".line .badge")).to_have_text(["muted", "advice"])
    page.get_by_role("button", name="Unmute").click()
    page.get_by_label("Try a command").fill("sudo npm ci")
    expect(page.locator(".trial .badge")).to_have_text("deny")


def test_a_fact_is_found_and_traced_and_stays_text(box, visit):
    project = box.project()
    with box.client(project) as client:
        cause = client.call(RecordFact(f"The mailer retries after a timeout {MARKUP}")).id
        client.call(RecordFact(f"Invoices can be sent twice {MARKUP}", links=(NewLink("caused_by", cause),)))
    go(page := visit(project), "memory")
    page.get_by_label("Search memory").fill("invoice")
    expect(page.locator("main")).to_contain_text("Best matches")
    page.locator(".fact").first.click()
    expect(page.locator("h1")).to_have_text(f"Invoices can be sent twice {MARKUP}")
    expect(page.locator(".graph")).to_contain_text("caused by")
    assert page.locator("main img, main b").count() == 0
    assert "token" not in page.url


def status_of(url, path, token="", **headers):
    request = urllib.request.Request(
        url.partition("/#")[0] + path, b"{}", {"Authorization": f"Bearer {token}", **headers}
    )
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return response.status
    except HTTPError as error:
        error.close()
        return error.code


def test_only_its_own_page_with_a_token_gets_in(box):
    url, once = box.json("dashboard", "--no-open", cwd=box.project()).values()
    token = url.partition("token=")[2]
    assert status_of(url, "/api/get_overview", token) == 200
    assert status_of(url, "/api/get_overview") == 401
    assert status_of(url, "/api/get_overview", token, Origin="http://example.test") == 403
    assert status_of(url, "/api/get_overview", token, Host="example.test") == 421
    assert [status_of(once, "/session", once.partition("token=")[2]) for _ in range(2)] == [200, 401]
