"""The manual's examples, run as they stand and in order, and its links."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from conftest import Shoal
from terminal import Terminal

from scripts.tools import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
NEEDS_MORE = re.compile(r"pip |cargo |scripts/|hub:|mpiexec|run\.h5|shoal (lab|console)")
DATA = "mkdir photos old; seq 300000 > photos/a; tar cf data.tar photos"
KEYS = "shoal keygen -o key.txt | tee recipient.txt recipients.txt > team.txt"
SEALED = "shoal encrypt data.tar -R recipient.txt"
OLD = """
    echo tulip > passphrase.txt; printf '%048d' 123456789 > key.hex
    shoal encrypt photos/a -o ledger.enc --format openssl --cipher bf-cbc --md md5 \
        --passphrase-file passphrase.txt
    cp ledger.enc old
    shoal encrypt photos/a -o card.bin --format raw --cipher des-ede3-cbc --key-file key.hex \
        --iv 4142434445464748
"""
# What each page takes for granted.
GIVEN = {
    "README.md": [DATA, KEYS, OLD, f"cp -r {ROOT}/docs .; {SEALED} -o README.md.shoal"],
    "docs/age.md": [DATA, KEYS],
    "docs/command-line.md": [DATA],
    "docs/everyday.md": [DATA, KEYS, SEALED, "cp data.tar.shoal damaged.shoal"],
    "docs/install.md": [],
    "docs/migration.md": [DATA, KEYS, OLD],
    "docs/python.md": [DATA, OLD],
}


def examples(page):
    """Each as a shell script."""
    blocks = re.findall(r"^```(sh|console|python)\n(.*?)^```", page.read_text(), re.M | re.S)
    programs = [text for kind, text in blocks if kind == "python" and not NEEDS_MORE.search(text)]
    for kind, text in blocks:
        lines = re.findall(r"^\$ (.*)", text, re.M) if kind == "console" else text.splitlines()
        if kind != "python":
            yield "\n".join(line for line in lines if not NEEDS_MORE.search(line))
    Path("example.py").write_text("\n".join(programs))
    yield "python example.py"


@pytest.mark.parametrize("page", GIVEN)
def test_the_examples_work(page, folder, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.prefix, "bin")), prepend=":")
    monkeypatch.setenv("HOME", str(folder))
    bash = Shoal(shutil.which("bash"))
    for script in [*GIVEN[page], *examples(ROOT / page)]:
        terminal = Terminal(bash, "-euo", "pipefail", "-c", script)
        assert terminal.finish(passphrase=b"tulip\n") == 0, terminal.screen.decode()
    assert list(Path().iterdir()) != [Path("example.py")]


def test_every_link_leads_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                anchors = [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings]
                assert anchor in anchors, f"{page.name}: {path}#{anchor}"
