"""The web console: its page in headless Chromium, and its server's guards."""

import http.client
import json
import os
import shutil
import signal
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from conftest import PATIENCE, files
from playwright.sync_api import expect, sync_playwright
from steered import SteeredGrid

from scripts.grids import wait_until

MARKUP = "<img src=x onerror=alert(1)> & 写真"

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture
def shoal(wheel):
    return wheel


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    with SteeredGrid(tmp_path_factory.mktemp("grid")) as grid:
        grid.add("ann", "<b>bob")
        yield grid


class Console:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().decode().strip()
        self.parts = urlsplit(self.url)

    def request(self, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.parts.netloc, timeout=PATIENCE)
        path = path if path.startswith("/") else self.parts.path + path
        connection.request("GET" if body is None else "POST", path, body, headers)
        with connection.getresponse() as reply:
            return reply.status, reply.read().decode()

    def start(self, **fields):
        status, text = self.request("start", json.dumps({"file": "data", "key": "to"} | fields))
        return status, json.loads(text).get("error")

    def ended_job(self):
        def job():
            return json.loads(self.request("state")[1])["job"]

        wait_until(lambda: job()["phase"] in ("finished", "failed", "cancelled"))
        return job()


@pytest.fixture
def console(shoal, plain, request):
    has_grid = "grid" in request.fixturenames
    flags = request.getfixturevalue("grid").flags[2:] if has_grid else []
    with shoal.start("console", *flags) as process:
        try:
            yield Console(process)
        finally:
            process.kill()
        assert b"Traceback" not in process.stderr.read()


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def page(browser, console):
    """It must raise no error, and fetch nothing from elsewhere."""
    page, errors, fetched = browser.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(console.url)
    yield page
    page.close()
    assert errors == []
    assert all(url.startswith(console.url) for url in fetched)


def start_on(page, grid):
    page.get_by_label("Grid", exact=True).check()
    page.get_by_label("Manager").fill(grid.address)
    page.get_by_role("button", name="Start").click()


def test_a_job_on_the_grid_from_the_form_to_the_plaintext(shoal, grid, page, plain):
    os.rename("data", MARKUP)
    expect(page.locator("#phase")).to_have_text("Idle")
    page.get_by_label("Browse for the input").click()
    page.get_by_role("button", name=MARKUP).click()
    page.get_by_label("Cipher").select_option("blowfish")
    page.get_by_label("Recipient").fill(Path("to").read_text().strip())
    page.get_by_label("Unit size").fill("512KiB")
    with grid.told("ann", "hold"):
        with grid.told("<b>bob", "hold"):
            start_on(page, grid)
            expect(page.locator("#count-running")).not_to_have_text("0")
            expect(page.locator("#count-submitted")).not_to_have_text("0")
            expect(page.locator("#count-finished")).to_have_text("0")
            early_map = page.locator("#map").screenshot()
        expect(page.locator("#count-finished")).not_to_have_text("0")
        expect(page.locator("#phase")).to_have_text("running")
    expect(page.locator("#phase")).to_have_text("finished")
    expect(page.locator("#count-finished")).to_have_text("6")
    assert page.locator("#map").screenshot() != early_map
    expect(page.locator("#chart-empty")).to_be_hidden()
    expect(page.locator("#job-warning")).to_contain_text("blowfish")
    expect(page.locator("#title")).to_have_text(f"Encrypt {MARKUP} → {MARKUP}.shoal")
    expect(page.locator("#executor-rows .name")).to_have_text(["<b>bob", "ann"])
    assert sum(map(int, page.locator("#executor-rows td:last-child").all_inner_texts())) == 6
    assert shoal("decrypt", f"{MARKUP}.shoal", "-i", "key", "-o", "-").stdout == plain

    page.get_by_label("Decrypt").check()
    page.get_by_label("File", exact=True).fill(f"{MARKUP}.shoal")
    page.get_by_label("Secret key file").fill("key")
    page.get_by_label("Transfer").select_option("ship")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#job-error")).to_contain_text("already exists")
    page.get_by_label("Save as").fill("back")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#detail")).to_have_text("blowfish · units shipped")
    assert files()["back"] == plain


def test_a_job_of_many_units_is_cancelled_and_another_fails(grid, page):
    before = set(os.listdir())
    os.truncate("data", 5000 * 65536)
    page.get_by_label("File", exact=True).fill("data")
    page.get_by_label("Recipient").fill("to")
    page.get_by_label("Unit size").fill("64KiB")
    with grid.told("ann", "hold"), grid.told("<b>bob", "hold"):
        start_on(page, grid)
        expect(page.locator("#map-caption")).to_contain_text("5,000 units")
        expect(page.locator("#map-caption")).to_contain_text("A mark stands for")
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator("#phase")).to_have_text("cancelled")
    with grid.told("ann", "fail", "a secret"):
        page.get_by_role("button", name="Start").click()
        expect(page.locator("#job-error")).to_have_text("executor ann: stopped by ValueError")
    expect(page.locator("#count-failed")).not_to_have_text("0")
    assert set(os.listdir()) == before


def test_ctrl_c_discards_a_running_job(grid, console):
    before = files()
    with grid.told("ann", "hold"):
        assert console.start(place="address", address=grid.address) == (200, None)
        grid.wait_until_held("ann")
        assert console.start(output="other") == (409, "a job is running")
        console.process.send_signal(signal.SIGINT)
        console.process.wait(PATIENCE)
    assert files() == before


def test_only_the_printed_address_and_its_own_page_get_in(console):
    (listener,) = psutil.Process(console.process.pid).net_connections()
    assert listener.laddr.ip == "127.0.0.1"
    assert console.request("")[0] == console.request("main.js")[0] == 200
    assert console.request("state", Origin=f"http://{console.parts.netloc}")[0] == 200
    for path in ("/", "/state", f"{console.parts.path[:-2]}/state", "/%C3%A9/"):
        assert console.request(path)[0] == 403
    form = json.dumps({"file": "data", "key": "to"})
    for header in ({"Host": "example.org"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}):
        assert console.request("start", form, **header)[0] == 403
    assert console.request("../server.py")[0] == 404
    assert json.loads(console.request("state")[1])["job"] is None


def test_only_files_under_its_folder_are_reached(console, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    shutil.copy("to", outside / "to")
    os.symlink(outside, "door")
    os.symlink(outside / "new", "trap")
    os.mkfifo("pipe")
    for name in (str(outside / "to"), f"../{outside.name}/to", "door/to", "trap"):
        for field in ("file", "output", "key"):
            status, error = console.start(**{field: name}, replace="on")
            assert (status, "is outside the folder" in error) == (400, True)
    os.symlink("loop", "loop")
    assert console.start(file="loop/../door/to")[0] == 400
    assert console.start(file="pipe") == (400, "pipe: is not a regular file")
    assert [console.request("list", f'"{name}"')[0] for name in ("..", "door", "none")] == [400] * 3
    entries = json.loads(console.request("list", '"."')[1])["entries"]
    assert [entry["name"] for entry in entries] == ["data", "key", "to"]
    assert os.listdir(outside) == ["to"]


def test_bad_forms_are_explained_and_no_reply_holds_a_secret(console, plain):
    secret_key = Path("key").read_text().split()[-1]
    by_passphrase = {"key_kind": "passphrase", "passphrase": "hunter2"}
    for fields, cause in [
        ({"file": ""}, "choose a file"),
        ({"file": "a\0b"}, "cannot be a file's name"),
        ({"file": 7}, "strings"),
        ({"key": secret_key}, "that is a secret key"),
        ({"workers": "-1"}, "whole number"),
        ({"place": "address", "address": "mpi"}, "HOST:PORT"),
        ({"action": "decrypt"}, "the output needs a name"),
        (by_passphrase, "passphrases differ"),
    ]:
        status, error = console.start(**fields)
        assert (status, cause in error, secret_key in error) == (400, True, False), error
    assert console.request("start", "{")[0] == 400
    for fields, cause in [({"unit_size": "3"}, "multiple of 64 KiB"), ({"file": "no"}, "No such")]:
        console.start(**fields)
        assert cause in console.ended_job()["error"]

    odd_name = os.fsdecode(b"\xff\n")
    os.rename("data", odd_name)
    console.start(file=odd_name, **by_passphrase, passphrase_again="hunter2")
    assert console.ended_job()["counts"]["finished"] > 0
    assert "hunter2" not in console.request("state")[1]
    console.start(action="decrypt", file=f"{odd_name}.shoal", output="back", **by_passphrase)
    assert console.ended_job()["executors"][0]["name"] == "This machine"
    assert files()["back"] == plain


def test_what_to_install_and_a_port_that_is_taken(native, wheel, console):
    assert 'pip install ".[console]"' in native.fails("console")
    assert "already in use" in wheel.fails("console", "--port", str(console.parts.port))
    Path("hidden").mkdir()
    Path("hidden/uvicorn.py").write_text("raise ImportError")
    assert 'pip install ".[console]"' in wheel.fails("console", env={"PYTHONPATH": "hidden"})


def test_the_default_cipher_gives_way_to_an_age_ending(shoal, page, plain):
    page.get_by_label("File", exact=True).fill("data")
    page.get_by_label("Recipient").fill("to")
    page.get_by_label("Cipher").select_option("des (broken)")
    expect(page.get_by_label("keeps nothing secret")).to_be_visible()
    page.get_by_label("Cipher").select_option("aes-256-gcm")
    expect(page.get_by_label("keeps nothing secret")).to_be_hidden()
    page.get_by_label("Save as").fill("data.age")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#phase")).to_have_text("finished")
    assert Path("data.age").read_bytes().startswith(b"age-encryption.org/v1")
    assert shoal("decrypt", "data.age", "-i", "key", "-o", "-").stdout == plain
