"""Long work shows a progress line on a terminal, and only there."""

import os
import pty
import select
import signal
import subprocess
import time

import pytest

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"
MANY_WIDE_ROWS = ENDLESS.replace("FROM n) SELECT count(*)", "FROM n LIMIT 300000) SELECT printf('%.200c', 'x')")
ERASE_LINE = b"\r\x1b[K"
PATIENCE_S = 60


@pytest.fixture
def terminal():
    screen, device = pty.openpty()
    yield screen, device
    os.close(screen)
    os.close(device)


def read_until(screen, is_complete):
    shown = b""
    while not is_complete(shown):
        assert select.select([screen], [], [], PATIENCE_S)[0], shown
        shown += os.read(screen, 4096)
    return shown


def test_work_that_reports_no_steps_still_shows_and_is_erased(nsift, build_profile, terminal):
    screen, device = terminal
    words = [nsift.path, "sql", build_profile("kernel 0 1 k"), ENDLESS]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=device) as process:
        try:
            shown = read_until(screen, lambda text: b"Running the query (2 s)\r" in text)
        finally:
            process.send_signal(signal.SIGINT)
        assert process.stdout.read() == b""
    assert process.returncode == 130
    assert b"(0 s)" not in shown and b"\n" not in shown
    os.write(device, b"prompt")
    assert (shown + read_until(screen, lambda text: b"prompt" in text)).endswith(ERASE_LINE + b"prompt")


def shown_if_paused_early(words, output, terminal):
    """Pauses a command while it writes, so that a second passes however fast the machine is. None if too late."""
    screen, device = terminal
    shown = b""
    with output.open("wb") as file, subprocess.Popen(words, stdout=file, stderr=device) as process:
        size_at_pause = 0
        while process.poll() is None:
            # A terminal that nobody reads fills up in about a minute, and then blocks the program.
            if select.select([screen], [], [], 0.001)[0]:
                shown += os.read(screen, 4096)
            if size_at_pause == 0 and output.stat().st_size > 0:
                process.send_signal(signal.SIGSTOP)
                time.sleep(1.2)
                size_at_pause = output.stat().st_size
                process.send_signal(signal.SIGCONT)
    assert process.returncode == 0
    os.write(device, b"prompt")
    shown += read_until(screen, lambda text: b"prompt" in text)
    return shown if 0 < size_at_pause < output.stat().st_size / 4 else None


def test_writing_results_to_a_file_shows_and_is_erased(nsift, build_profile, terminal, tmp_path):
    words = [nsift.path, "sql", build_profile("kernel 0 1 k"), MANY_WIDE_ROWS]
    attempts = (shown_if_paused_early(words, tmp_path / "rows.txt", terminal) for _ in range(10))
    shown = next(filter(None, attempts), b"")
    assert b"Writing the results (" in shown and shown.endswith(ERASE_LINE + b"prompt")


def test_a_pipe_gets_no_progress(nsift, build_profile):
    run = nsift("sql", build_profile("kernel 0 1 k"), ENDLESS, "--timeout", "1.5", code=None)
    assert run.returncode != 0
    assert run.stderr.startswith("nsift: ") and run.stderr.count("\n") == 1 and "\x1b" not in run.stderr
