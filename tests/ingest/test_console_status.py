from playwright.sync_api import expect
from sqlalchemy import delete

from speakscore.monitoring.tables import monitor_tasks, worker_heartbeats
from speakscore.records import Recognition
from speakscore.runtime.runner import Runner
from tests.support.console import visit
from tests.support.stored import submit
from tests.support.toy_worker import QUEUES
from tests.support.traffic import add_model, check, population, report_alive, store_answers


def test_a_stopped_stage_is_named_on_every_page_and_its_backlog_can_be_listed(page, store):
    submit(store)
    Runner(store, lambda work: Recognition()).run_next(QUEUES[0])
    report_alive(store)
    with store.write() as conn:
        conn.execute(delete(worker_heartbeats).filter_by(queue="features-v2"))
        conn.execute(delete(monitor_tasks).filter_by(task="drift"))

    visit(page, "overview")
    expect(page.get_by_role("row", name="features").get_by_role("cell")).to_contain_text(
        ["stopped", "0", "1"]
    )
    expect(page.locator("#status")).to_contain_text("has not renewed drift")
    page.get_by_role("link", name="Backlog").click()
    expect(page.get_by_role("row", name="processing")).to_be_visible()
    expect(page.locator("#status")).to_contain_text("The features stage has stopped")
    expect(page.locator("#status")).not_to_contain_text("drift")


def test_the_drift_page_refreshes_and_a_page_that_does_not_says_so(page, store, tmp_path):
    bundle = add_model(store, tmp_path)
    store_answers(store, bundle, population(1))
    check(store)
    page.clock.install()
    visit(page, "drift")
    page.get_by_text("All 6 features").click()

    store_answers(store, bundle, population(2, shift={"snr_db": -3}))
    check(store)
    page.clock.fast_forward(5000)
    expect(page.get_by_role("row", name="signal-to-noise")).to_contain_text("more under 20 dB")

    page.get_by_role("link", name="Answers").click()
    expect(page.get_by_role("heading", name="Answers")).to_be_visible()
    page.clock.fast_forward(130_000)
    page.get_by_role("button", name="Refresh").click()
    expect(page.locator("#status")).not_to_contain_text("Not refreshed")
    page.route("**/v1/status", lambda route: route.abort())
    page.clock.fast_forward(5000)
    expect(page.locator("#status")).to_contain_text("The service does not answer")
