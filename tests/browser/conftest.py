import pytest

from tests.driving import CHROMIUM, CLOUD_OVERRIDES, App, chromium, serving


@pytest.fixture(scope="session")
def browser():
    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(browser):
    with serving(overrides=CLOUD_OVERRIDES) as (url, _):
        yield url


@pytest.fixture
def visitor(browser, server):
    """Opens an address, by default the first screen, as a new visitor."""
    opened = []

    def arrive(url=server, **options):
        opened.append(App(browser, url, **options))
        return opened[-1]

    yield arrive
    for app in opened:
        app.context.close()
