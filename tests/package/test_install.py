"""`cmake --install`, and what it installs as read by man, bash, zsh and fish."""

import os
import pty
import select
import shutil
import subprocess

import pytest

# What is typed before Tab, and what the line must then be.
COMPLETIONS = [
    ("nsift diagn", "nsift diagnose"),
    ("nsift skill ru", "nsift skill run"),
    ("nsift skill run top_ker", "nsift skill run top_kernels"),
    ("nsift diagnose --form", "nsift diagnose --format"),
    ("nsift diagnose run.sqlite --format js", "nsift diagnose run.sqlite --format json"),
    ("nsift diagnose only-pro", "nsift diagnose only-profile.sqlite"),
    ("nsift skill run top_kernels only-pro", "nsift skill run top_kernels only-profile.sqlite"),
    ("nsift only-pro", "nsift only-profile.sqlite"),
    ("nsift graphics nsight_st", "nsift graphics nsight_status"),
]

# Each shell finds the completion by itself, where it was installed. `nsift` only shows what it was given.
SHELLS = {
    "bash": (["--norc"], '. /usr/share/bash-completion/bash_completion; nsift() { echo "<$((1+1))>nsift $*<end>"; }'),
    "zsh": (
        ["-f"],
        "fpath+=($XDG_DATA_DIRS/zsh/site-functions); autoload compinit; compinit -u -D; "
        'nsift() { echo "<$((1+1))>nsift $*<end>"; }',
    ),
    "fish": ([], 'function nsift; echo "<"(math 1+1)">nsift $argv<"end">"; end'),
}


@pytest.fixture(scope="module")
def prefix(build_dir, tmp_path_factory):
    path = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", build_dir, "--prefix", path], check=True, capture_output=True)
    return path


def require(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


def test_the_installed_program_runs_and_has_its_manual(prefix):
    assert "GPU" in subprocess.check_output([prefix / "bin/nsift", "demo"], cwd="/", text=True)
    assert (prefix / "share/doc/nsift/LICENSE").is_file() and (prefix / "share/doc/nsift/docs/install.md").is_file()


def test_man_shows_the_page_without_warnings(prefix):
    require("groff")
    page = prefix / "share/man/man1/nsift.1"
    shown = subprocess.run(["groff", "-k", "-man", "-ww", "-Tutf8", "-P-cbou", page], capture_output=True, text=True)
    assert shown.stderr == "" and "diagnose" in shown.stdout and "--format" in shown.stdout


def shown_after_typing(terminal, keys):
    os.write(terminal, keys.encode())
    screen = b""
    while b"<end>" not in screen.partition(b"<2>")[2]:
        assert select.select([terminal], [], [], 60)[0], screen
        screen += os.read(terminal, 4096)
    return screen.partition(b"<2>")[2].partition(b"<end>")[0].decode()


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_in_a_real_shell(shell, prefix, tmp_path):
    require(shell)
    if shell == "bash" and not os.path.exists("/usr/share/bash-completion/bash_completion"):
        pytest.skip("bash-completion is not installed")
    (tmp_path / "only-profile.sqlite").touch()
    # fish fills this folder from every manual page, in the background, unless it is there.
    (tmp_path / ".local/share/fish/generated_completions").mkdir(parents=True)
    options, setup = SHELLS[shell]
    env = {"HOME": tmp_path, "TERM": "xterm", "XDG_DATA_DIRS": prefix / "share", "PATH": f"{prefix}/bin:{os.defpath}"}
    terminal, inside = pty.openpty()
    words = ["setsid", "--ctty", shutil.which(shell), *options, "-i"]
    with subprocess.Popen(words, stdin=inside, stdout=inside, stderr=inside, env=env, cwd=tmp_path) as running:
        try:
            assert shown_after_typing(terminal, f"{setup}; nsift ready\n") == "nsift ready"
            for typed, completed in COMPLETIONS:
                assert shown_after_typing(terminal, f"{typed}\t\n") == completed
        finally:
            running.kill()
            os.close(terminal)
            os.close(inside)
