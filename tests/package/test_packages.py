"""Installs nsift outside the checkout in each way a Linux user can, and diagnoses a profile with each.

.ci/steps/packages runs these. tests/windows/ has the zip.
"""

import json
import os
import pathlib
import platform
import re
import shutil
import subprocess
import tempfile

import pytest

ROOT = pathlib.Path(__file__).resolve().parent.parent.parent
PACKAGES = pathlib.Path(os.environ.get("NSIFT_PACKAGES", "")).resolve()
NOBODY = 65534

pytestmark = pytest.mark.skipif("NSIFT_PACKAGES" not in os.environ, reason="run by .ci/steps/packages")


def run(*words, **options):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture
def version(nsift):
    return nsift("--version").stdout.split()[1]


@pytest.fixture
def outside():
    with tempfile.TemporaryDirectory(prefix="nsift-install-") as folder:
        os.chmod(folder, 0o755)
        yield pathlib.Path(folder)


@pytest.fixture
def diagnoses(nsift, outside):
    """Checks that a command finds what the build finds in a job with a slow GPU."""
    nsift("demo", "--fault", "straggler", "-o", outside / "job.sqlite")
    (outside / "job.sqlite").chmod(0o644)
    expected = nsift.json("diagnose", "job.sqlite", cwd=outside)["findings"]

    def check(*command):
        shown = run(*command, "diagnose", "job.sqlite", "--format", "json", cwd=outside, env={})
        assert expected and json.loads(shown)["findings"] == expected

    return check


def test_the_checksums_are_those_of_the_three_packages():
    assert run("sha256sum", "--check", "SHA256SUMS", cwd=PACKAGES).count(": OK") == 3


def test_dpkg_installs_and_removes_the_deb(version, outside, diagnoses):
    deb = PACKAGES / f"nsift_{version}_{run('dpkg', '--print-architecture').strip()}.deb"
    assert "libsqlite3-0" in run("dpkg-deb", "--field", deb, "Depends")
    # A root of its own spares the system. With a copy of the system's list of packages, dpkg checks what it depends on.
    database = outside / "var/lib/dpkg"
    (database / "info").mkdir(parents=True)
    shutil.copy("/var/lib/dpkg/status", database)
    shutil.copy("/var/lib/dpkg/info/format", database / "info")
    dpkg = ["dpkg", f"--root={outside}", f"--log={outside}/log", "--force-not-root", "--force-bad-path"]
    run(*dpkg, "--no-triggers", "--install", deb, stderr=subprocess.DEVNULL)
    diagnoses(outside / "usr/bin/nsift")
    for name in ("man/man1/nsift.1.gz", "zsh/vendor-completions/_nsift", "doc/nsift/copyright"):
        assert (outside / "usr/share" / name).stat().st_size > 0
    run(*dpkg, "--no-triggers", "--purge", "nsift", stderr=subprocess.DEVNULL)
    assert not (outside / "usr/bin/nsift").exists()


@pytest.fixture
def unpacked(version, outside):
    name = f"nsift-{version}-linux-{platform.machine()}"
    run("tar", "-xf", PACKAGES / f"{name}.tar.gz", cwd=outside)
    return outside / name


def test_the_archive_is_static_and_has_its_notices(unpacked, diagnoses):
    diagnoses(unpacked / "bin/nsift")
    assert "no dynamic section" in run("readelf", "--dynamic", unpacked / "bin/nsift", env={"PATH": os.defpath})
    notices = (unpacked / "share/doc/nsift/NOTICES").read_text()
    named = set(re.findall(r"^======== (\S+) ", notices, re.MULTILINE))
    assert {"sqlite3", "lz4", "libzstd", "zlib", "jansson", "pcre2", "libuv1", "utf8proc", "civetweb"} <= named
    assert {"ncurses", "glibc"} <= named
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in notices


def test_the_archive_runs_unprivileged_on_a_system_that_holds_nothing_else(unpacked, outside, diagnoses):
    if os.geteuid() != 0:
        pytest.skip("chroot needs root")
    chroot = shutil.which("chroot", path="/usr/sbin:/usr/bin")
    diagnoses(chroot, f"--userspec={NOBODY}:{NOBODY}", outside, f"/{unpacked.name}/bin/nsift")


def test_a_clone_builds_and_installs(outside, diagnoses):
    run("git", "clone", "--quiet", ROOT.as_uri(), outside / "clone")
    run("make", "-C", outside / "clone", "install", f"PREFIX={outside}/prefix")
    shutil.rmtree(outside / "clone")
    diagnoses(outside / "prefix/bin/nsift")
