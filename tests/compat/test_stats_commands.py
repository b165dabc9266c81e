"""`stats` and `analyze` on small profiles whose figures follow from arithmetic, and what they do beyond nsys."""

import contextlib
import csv
import io
import json
import os
import shlex
import sqlite3
import subprocess

import pytest

TWO_PROCESSES = """
range 0 10 step
range 1 3 forward
kernel 2 3 "void a<int>()" launch=1.1:1.2
kernel 3 5 "void a<int>()" launch=1.3:1.4
kernel 5 11 "void a<float>()" launch=4:4.1
copy 11 12 h2d 2MB src=pageable launch=5:5.5 api=cudaMemcpyAsync_v3020
sync 6 12
set pid=200 device=1
kernel 20 21 b launch=19:19.5
kernel 24 26 b launch=19.6:19.7
"""


@pytest.fixture
def profile(build_profile):
    return build_profile(TWO_PROCESSES, "run.sqlite")


@pytest.fixture
def rows(nsift):
    def run(report, path, *words, columns, verb="stats"):
        printed = nsift(verb, "-q", "-r", report, "-f", "csv", *words, path).stdout
        return [tuple(row[column] for column in columns) for row in csv.DictReader(io.StringIO(printed))]

    return run


def test_summary(nsift, profile):
    assert nsift("stats", "-q", "-r", "cuda_gpu_kern_sum:base", "-f", "csv:time=us", profile).stdout == (
        "Time (%),Total Time (us),Instances,Avg (us),Med (us),Min (us),Max (us),StdDev (us),Name\n"
        "75.0,9000.000,3,3000.000,2000.000,1000.000,6000.000,2645.751,a\n"
        "25.0,3000.000,2,1500.000,1500.000,1000.000,2000.000,707.107,b\n\n"
    )


def test_projection_runs_from_the_first_operation_to_the_last(rows, profile):
    columns = ["Name", "Projected Start (ns)", "Projected Duration (ns)", "NumGPUOps", "Lvl"]
    assert rows("nvtx_gpu_proj_trace", profile, columns=columns) == [
        (":step", "2000000", "10000000", "4", "0"),
        (":forward", "2000000", "3000000", "2", "1"),
    ]


def test_a_window_keeps_whole_events(rows, profile):
    found = rows("cuda_gpu_kern_sum", profile, "--filter-time", "6ms/7ms", columns=["Total Time (ns)", "Name"])
    assert found == [("6000000", "void a<float>()")]


@pytest.mark.parametrize("words", [["--device", "1"], ["--pid=200"], ["--gpu", "1", "--pid", "100,200"]])
def test_device_and_pid(rows, profile, words):
    assert rows("cuda_gpu_kern_sum", profile, *words, columns=["Name"]) == [("b",)]
    assert rows("cuda_api_sum", profile, *words, columns=["Total Time (ns)"]) == [("600000",)]


def test_rules(rows, profile):
    gaps = rows("gpu_gaps:gap=2", profile, verb="analyze", columns=["Duration (ns)", "Start (ns)", "PID"])
    assert gaps == [("3000000", "21000000", "200")]
    assert rows("cuda_memcpy_async", profile, verb="analyze", columns=["Bytes (MB)"]) == [("2.000",)]
    slack = rows(
        "gpu_time_util:chunks=3:threshold=60", profile, verb="analyze", columns=["In-Use (%)", "Duration (ns)"]
    )
    assert slack == [("25.0", "4000000")]


@pytest.mark.parametrize(
    "verb, old, new",
    [
        ("stats", "gpukernsum", "cuda_gpu_kern_sum"),
        ("stats", "cudaapisum", "cuda_api_sum"),
        ("stats", "nvtxkernsum", "nvtx_kern_sum"),
        ("stats", "nvtxppsum", "nvtx_pushpop_sum"),
        ("analyze", "cuda-sync-api", "cuda_api_sync"),
    ],
)
def test_old_names(nsift, profile, verb, old, new):
    printed = nsift(verb, "-q", "-r", old, profile).stdout
    assert "(ns)" in printed
    assert printed == nsift(verb, "-q", "-r", new, profile).stdout


def test_answers_without_tables_it_does_not_need(rows, build_profile):
    bare = build_profile("kernel 1 2 k launch=0:0.5\nomit TARGET_INFO_GPU ThreadNames")
    assert rows("cuda_gpu_trace:nvtx-name", bare, columns=["Name"]) == [("k",)]
    assert rows("cuda_api_trace", bare, columns=["Duration (ns)"]) == [("500000",)]


def test_default_set_skips_what_is_absent(nsift, profile):
    printed = nsift("stats", profile).stdout
    assert printed.count("Processing [") == 20
    assert printed.count(" ** ") == 5
    assert printed.count("SKIPPED: ") == 15


@pytest.mark.parametrize(
    "words, message",
    [
        (["-r", "cuda_gpu_kern_sun"], "mean 'cuda_gpu_kern_sum'"),
        (["-r", "gpu_gaps"], "nsift analyze"),
        (["-r", "nvtx_sum:base"], "does not take 'base'"),
        (["-r", "um_sum:rows=many"], "whole number"),
        (["-r", ",nvtx_sum"], "blank"),
        (["-f", "cvs"], "csv"),
        (["--timeunit", "m"], "msec"),
        (["--filter-time", "2s/1s"], "ends before"),
        (["--filter-time", "1parsec/"], "cannot read"),
        (["--filter-nvtx", "stepp"], "step"),
        (["--filter-nvtx", "step/1"], "from 0 to 0"),
        (["--device", "5"], "it has 0, 1"),
        (["--pid", "5"], "it has 100, 200"),
        (["--device", "0", "--pid", "200"], "none of the chosen"),
        (["--force-overwrite", "maybe"], "true or false"),
        (["--formt", "csv"], "format"),
    ],
)
def test_wrong_usage(nsift, profile, words, message):
    run = nsift("stats", *words, profile, code=2)
    assert message in run.stderr
    assert run.stdout == ""


def test_damaged_file_writes_nothing(nsift, profile, tmp_path):
    profile.write_bytes(profile.read_bytes()[:-5000])
    assert nsift("stats", "-o", ".", profile, code=3).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["run.sqlite"]


def test_files_are_replaced_only_on_request(nsift, profile, tmp_path):
    output = tmp_path / "run_nvtx_sum.csv"
    output.write_text("mine")
    assert "SKIPPED: output file" in nsift("stats", "-r", "nvtx_sum", "-o", ".", profile).stdout
    assert output.read_text() == "mine"
    nsift("stats", "-r", "nvtx_sum", "-o", ".", "--force-overwrite=true", profile)
    assert ":forward" in output.read_text()
    nsift("stats", "-r", "nvtx_sum", "-o", tmp_path / "absent" / "base", profile, code=3)


def test_command_gets_no_shell(nsift, profile, tmp_path):
    run = nsift("stats", "-q", "-r", "nvtx_sum", "-o", "@echo $HOME > made", profile, cwd=tmp_path)
    assert run.stdout.strip() == "$HOME > made"
    assert nsift("stats", "-q", "-r", "nvtx_sum", "-o", "@wc -l", profile).stdout.strip() == "3"


def test_sqlite_flag_writes_the_export_once(nsift, profile, tmp_path):
    export = tmp_path / "kept.sqlite"
    words = ["stats", "-r", "nvtx_sum", "-o", ".", "--sqlite", export, profile]
    assert "Generating" in nsift(*words).stdout
    assert ":forward" in (tmp_path / "kept_nvtx_sum.csv").read_text()
    assert "Generating" not in nsift(*words).stdout
    assert "Generating" in nsift(*words, "--force-export=true").stdout


def test_an_outdated_export_is_not_believed(nsift, build_profile, profile):
    earlier = build_profile("range 0 1 earlier", "earlier.sqlite")
    os.utime(earlier, (1, 1))
    run = nsift("stats", "-r", "nvtx_sum", "--sqlite", earlier, profile)
    assert ":forward" in run.stdout and ":earlier" not in run.stdout
    assert "is older than" in run.stderr


@pytest.mark.parametrize(
    "before, after",
    [
        (["-qr", "nvtx_sum", "--force-overwrite"], []),
        (["-q", "--force-overwrite", "--force-export", "-rnvtx_sum.py"], []),
        (["--force-overwrite", "TRUE"], ["-qrnvtx_sum", "--force-export"]),
    ],
)
def test_spellings_that_nsys_accepts(nsift, profile, tmp_path, before, after):
    output = tmp_path / "run_nvtx_sum.csv"
    output.write_text("earlier")
    assert nsift("stats", "-o", ".", *before, profile, *after).stdout == ""
    assert ":forward" in output.read_text()


def test_an_unknown_report_does_not_stop_the_others(nsift, profile):
    run = nsift("stats", "-q", "-r", "mine,nvtx_sum,osrt_sum:yours", "-f", "csv,json,csv", profile, code=2)
    assert [row["Range"] for row in json.loads(run.stdout)] == [":step", ":forward"]
    assert "'mine'" in run.stderr and "'yours'" in run.stderr


def test_names_stay_text(nsift, build_profile):
    path = build_profile(r'range 0 1 "<b>\x1b[2J\n\"x"')

    def printed(chosen):
        return nsift("stats", "-q", "-r", "nvtx_sum", "-f", chosen, path).stdout

    assert json.loads(printed("json"))[0]["Range"] == ':<b>\x1b[2J\n"x'
    assert "\x1b" not in printed("column") + printed("table")
    assert "<b>" not in printed("hdoc:title=<b>")


def test_help_covers_everything(nsift):
    assert nsift("stats", "--help-reports").stdout.count(" -- ") == 40
    assert nsift("analyze", "--help-rules", "ALL").stdout.count("Columns: ") == 7
    assert "default 500" in nsift("analyze", "--help-rules=gpu_gaps").stdout
    assert "colmax" in nsift("stats", "--help-formats", "table").stdout
    assert "--filter-nvtx" in nsift("stats", "--help").stdout


def test_deep_nesting(rows, build_profile):
    depth = 10_000
    ranges = "".join(f"range {level} {2 * depth - level} deep\n" for level in range(depth))
    path = build_profile(f"{ranges}repeat 1000 0.001 kernel 30000 30000.001 k launch={depth}:{depth}.0005")
    columns = ["Range Instances", "Proj Max (ns)", "Total GPU Ops", "Avg Range Lvl"]
    assert rows("nvtx_gpu_proj_sum", path, columns=columns) == [("10000", "1000000", "10000000", "4999.5")]
    assert rows("cuda_gpu_kern_sum:nvtx-name", path, columns=["Instances", "Name"]) == [("1000", "deep/k")]


def test_many_rows_do_not_depend_on_the_cores(nsift, build_profile):
    path = build_profile('repeat 60000 1 range 0 0.5 "op {i}"')
    one, many = (nsift("stats", "-q", "-r", "nvtx_sum", "-f", "csv", "--threads", n, path).stdout for n in (1, 4))
    assert one == many
    assert {line.rpartition(",")[2] for line in one.split("\n")[1:-2]} == {f":op {i}" for i in range(60000)}


def call_run_stats(nsift, **arguments):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    requests = [("initialize", hello), ("tools/call", {"name": "run_stats", "arguments": arguments})]
    with subprocess.Popen([nsift.path, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for number, (method, params) in enumerate(requests):
            print(
                json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}),
                file=server.stdin,
                flush=True,
            )
            reply = json.loads(server.stdout.readline())
    return reply["result"]["structuredContent"]


def test_tool_applies_the_scope_and_can_be_reproduced(nsift, profile):
    scope = {"device": [0], "trim_start_ns": 3_500_000, "trim_end_ns": 26_000_000}
    result = call_run_stats(nsift, profile=str(profile), report="cuda_gpu_kern_sum", **scope)
    assert [(row["Total Time (ns)"], row["Name"]) for row in result["rows"]] == [
        (6_000_000, "void a<float>()"),
        (2_000_000, "void a<int>()"),
    ]
    assert json.loads(nsift(*shlex.split(result["verify"])[1:]).stdout) == result["rows"]


def test_tool_pages_rules_and_says_what_is_missing(nsift, profile):
    page = call_run_stats(nsift, profile=str(profile), report="cuda_gpu_trace", first_row=4, limit=1)
    assert (page["total_rows"], [row["Start (ns)"] for row in page["rows"]]) == (6, [20_000_000])
    assert call_run_stats(nsift, profile=str(profile), report="gpu_gaps:gap=2")["advice"]
    missing = call_run_stats(nsift, profile=str(profile), report="mpi_event_sum")
    assert (missing["status"], "--trace=mpi" in missing["reason"]) == ("unavailable", True)


def test_ranges_of_a_long_export_keep_their_rows_domains_and_open_ends(nsift, rows, tmp_path):
    """The table is read in several batches. The domain is named in the last, which also ends the open range."""
    steps = 2000
    path = tmp_path / "long.sqlite"
    description = f"""
        range 0.5 - open
        range 0.6 1.5 first domain=3
        repeat {steps} 10
          range 1 2 "launching {{i}}"
          kernel 3 5 k launch=1.1:1.2
          repeat 100 0.01
            range 6 6.005 "an operator that launches nothing, op_id = {{i}}{{j}}"
          end
        end
        domain 3 library
    """
    nsift("demo", "--from", "-", "-o", path, input=description)
    with contextlib.closing(sqlite3.connect(path)) as database:
        ids = dict(database.execute("SELECT text, rowid FROM NVTX_EVENTS WHERE text NOT LIKE 'an operator%'"))
    found = rows("nvtx_gpu_proj_trace", path, columns=["Name", "RangeId", "NumGPUOps", "Orig Duration (ns)"])
    open_ns = round(((steps - 1) * 10 + 6.005 + 99 * 0.01 - 0.5) * 1e6)
    assert sorted(found) == sorted(
        [(":open", str(ids["open"]), str(steps), str(open_ns)), ("library:first", str(ids["first"]), "1", "900000")]
        + [(f":launching {i}", str(ids[f"launching {i}"]), "1", "1000000") for i in range(steps)]
    )
    by_range = rows("nvtx_kern_sum", path, columns=["NVTX Range", "Total Time (ns)"])
    assert len(by_range) == steps + 2
    assert (":open", str(steps * 2_000_000)) in by_range
