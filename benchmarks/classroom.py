"""Thirty visitors at once on one hosted server, round after round: python -m benchmarks.classroom"""

import threading
import time

import psutil
from playwright.sync_api import expect

from benchmarks.common import table
from tests.driving import AS_HOSTS_DO, App, chromium, serving

VISITORS, ROWS, ROUNDS = 30, 10_000, 6
PATIENCE = 180_000  # ms; the thirty browsers share the server's cores


def one_round(browser, url, number):
    """Every file has the same name, and a target name of its own."""
    apps = [App(browser, url, width=1100, height=800) for _ in range(VISITORS)]
    targets = [f"y_{number}_{visitor}" for visitor in range(VISITORS)]
    for visitor, (app, target) in enumerate(zip(apps, targets, strict=True)):
        frame = table(ROWS, seed=visitor)
        content = frame.assign(y=frame.y + 1000 * visitor).rename(columns={"y": target}).to_csv(index=False).encode()
        app.page.locator("input[type=file]").set_input_files(
            {"name": "data.csv", "mimeType": "text/csv", "buffer": content}
        )
    for visitor, (app, target) in enumerate(zip(apps, targets, strict=True)):
        expect(app.main.get_by_test_id("stCode")).to_contain_text(f"{target} =", timeout=PATIENCE)
        app.settle()
        assert all(abs(y - 1000 * visitor) < 20 for y in app.trace(0, 0)), "this curve is another visitor's"
    for page, proof in (("Descent", "Click the contours"), ("Validate", "Training error can only fall")):
        for app in apps:
            app.page.get_by_test_id("stTopNavLink").filter(has_text=page).last.click(timeout=PATIENCE)
        for app in apps:
            expect(app.main).to_contain_text(proof, timeout=PATIENCE)
    for app in apps:
        assert not app.page.locator("[data-testid=stException], [data-testid=stAlertContentError]").count()
        app.context.close()


def main():
    with serving(AS_HOSTS_DO) as (url, process), chromium() as browser:
        server, samples, done = psutil.Process(process.pid), [], threading.Event()

        def sample():
            while not done.wait(0.1):
                samples.append(server.memory_info().rss / 2**20)

        threading.Thread(target=sample, daemon=True).start()
        for number in range(1, ROUNDS + 1):
            started, first = time.monotonic(), len(samples)
            one_round(browser, url, number)
            print(
                f"round {number}: {time.monotonic() - started:.0f} s, no error, peak "
                f"{max(samples[first:]):.0f} MB (target 690)",
                flush=True,
            )
        done.set()


if __name__ == "__main__":
    main()
