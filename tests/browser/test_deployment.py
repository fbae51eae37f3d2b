"""The ways in which the app is installed and started."""

import os
import shutil
import subprocess
import sys
import sysconfig
import time

import psutil
import pytest

from tests.driving import AS_HOSTS_DO, CLOUD_OVERRIDES, ROOT, free_port, serving, wait_for
from tests.oracles import noisy_table

NGINX = shutil.which("nginx", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
THEME_BLUE = "rgb(11, 99, 182)"


def is_themed(app):
    button = app.page.get_by_role("button", name="Download the model")
    return button.evaluate("button => getComputedStyle(button).backgroundColor") == THEME_BLUE


def test_the_packaged_config_is_the_root_one():
    assert (ROOT / "dashboard/.streamlit/config.toml").read_text() == (ROOT / ".streamlit/config.toml").read_text()


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_opens_themed_on_loopback_with_no_statistics(visitor, tmp_path, route):
    source, environment = tmp_path / "source", tmp_path / "environment"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__", "tests"))
    shutil.copytree(ROOT / "dashboard/.streamlit", source / "dashboard/.streamlit")
    if route == "git":
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for words in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "test"]):
            subprocess.run(["git", *words], cwd=source, check=True)
        package = f"git+{source.as_uri()}"
    else:
        subprocess.run([sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, source], check=True)
        package = next(tmp_path.glob("*.whl"))
    # The new environment borrows the dependencies, and nothing of the checkout.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    python = environment / "bin" / "python"
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-deps", package], check=True)
    (next(environment.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(source)

    with serving([environment / "bin" / "descentlab", "--port"], cwd=tmp_path) as (url, process):
        app = visitor(url)
        assert is_themed(app)
        assert "500MB" in app.text
        assert all(each.startswith((url, "data:", "blob:")) for each in app.requests)
        listening = [each for each in psutil.Process(process.pid).net_connections() if each.status == "LISTEN"]
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}


@pytest.mark.skipif(not NGINX, reason="there is no nginx on this machine")
def test_hosted_behind_nginx_under_a_sub_path(visitor, tmp_path):
    """The location block is the one in the manual."""
    location = (ROOT / "docs/hosting.md").read_text(encoding="utf-8").split("```nginx\n")[1].split("```")[0]
    with serving(AS_HOSTS_DO, ["--server.baseUrlPath=lab"], path="/lab", overrides=CLOUD_OVERRIDES) as (inner, server):
        port = free_port()
        folders = "".join(
            f"{kind}_temp_path {tmp_path}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ access_log off; {folders}"
            "server "
            f"{{ listen 127.0.0.1:{port}; {location.replace('http://127.0.0.1:8501', inner.removesuffix('/lab'))} }} }}"
        )
        proxy = subprocess.Popen(
            [NGINX, "-e", "stderr", "-g", f"error_log {tmp_path}/log warn;", "-c", tmp_path / "nginx.conf"]
        )
        try:
            wait_for(outer := f"http://127.0.0.1:{port}/lab/")
            app = visitor(outer)
            assert is_themed(app)
            assert "10MB" in app.text
            written = psutil.Process(server.pid).io_counters().write_chars
            app.upload("large.csv", noisy_table(100_000).to_csv().encode())
            assert psutil.Process(server.pid).io_counters().write_chars - written < 1_000_000, "it went to disk"
            app.reload()
            assert "100,000 rows" in app.text
            assert "temporary file" not in (tmp_path / "log").read_text()
            app.upload("line.csv", b"x,y\n1,2\n2,4\n3,6\n5,10\n")
            assert app.download("Download the model", tmp_path).stat().st_size
            app.go("Export")
            link = app.link("The settings and the table")
            assert link.startswith(f"{outer}export?")
            assert visitor(link).equation == "y = 2·x"
        finally:
            proxy.terminate()
            proxy.wait(30)


def test_a_visitors_table_is_freed_after_they_leave(visitor, tmp_path):
    freed = tmp_path / "freed"
    (tmp_path / "watched.py").write_text(
        "import pathlib, weakref, streamlit\n"
        "from dashboard.samples import sample_project\n"
        "from dashboard.session.current import taking_turn\n"
        "from dashboard.session.leaving import free_on_leaving\n"
        "with taking_turn() as visit:\n"
        "    visit.open(sample_project('prices'))\n"
        f"    weakref.finalize(visit.loaded.table, pathlib.Path({str(freed)!r}).touch)\n"
        "    free_on_leaving(visit)\n"
        "streamlit.write('loaded')\n"
    )
    command = [word.replace("dashboard/app.py", str(tmp_path / "watched.py")) for word in AS_HOSTS_DO]
    with serving(command, ["--server.disconnectedSessionTTL=1"]) as (url, _):
        app, deadline = visitor(url), time.monotonic() + 60
        assert not freed.exists()
        app.context.close()
        while not freed.exists() and time.monotonic() < deadline:
            time.sleep(0.2)
        assert freed.exists()
