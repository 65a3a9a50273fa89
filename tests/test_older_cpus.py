"""One binary runs on every x86-64 CPU, and picks its kernels by itself."""

import json
import platform
import shutil

import pytest
from conftest import SUITES, files

pytestmark = pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"),
    reason="needs qemu-user on x86-64",
)


@pytest.fixture
def shoal(native):
    return native


@pytest.mark.parametrize(("cpu", "cap"), [("Haswell", "avx2"), ("core2duo", "portable")])
@pytest.mark.parametrize("suite", SUITES)
def test_an_emulated_cpu_gets_the_kernel_of_its_level(shoal, plain, cpu, cap, suite):
    flags = ["-R", "to", "--cipher", suite, "--allow-broken", "--json"]
    emulated = shoal("encrypt", "data", *flags, before=["qemu-x86_64", "-cpu", cpu])
    decrypt = ["decrypt", "data.shoal", "-i", "key", "-o", "back", "--json"]
    capped = shoal(*decrypt, env={"SHOAL_KERNEL": cap})
    kernel = json.loads(emulated.stdout)["kernel"]
    assert kernel in (cap, "portable", "aws-lc")
    assert json.loads(capped.stdout)["kernel"] in (kernel, "portable")
    if suite == "3des":
        assert kernel == cap
    assert files()["back"] == plain
