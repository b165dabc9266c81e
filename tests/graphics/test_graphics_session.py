"""What the Nsight Graphics tools keep between the calls of one MCP session: reports, lists and the GPU's queue."""

import json
import subprocess

import pytest
from graphics_fixtures import environment, install, logged, write_capture, write_export


class Session:
    def __init__(self, process):
        self.process, self.sent = process, 0
        client = {"name": "test", "version": "1"}
        self.send("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.receive()

    def send(self, method, **params):
        self.sent += 1
        message = {"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def receive(self):
        result = json.loads(self.process.stdout.readline())["result"]
        if result.get("isError"):
            return {"error": result["content"][0]["text"]}
        return result.get("structuredContent", result)

    def __call__(self, tool, **arguments):
        self.send("tools/call", name=tool, arguments=arguments)
        return self.receive()

    def open_ids(self):
        return {row["report_id"] for row in self("list_gpu_trace_reports")["rows"]}


@pytest.fixture
def programs(tmp_path):
    return install(tmp_path / "tools")


@pytest.fixture
def session(nsift, tmp_path, programs):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([nsift.path, "mcp"], env=environment(tmp_path, programs), **pipes) as process:
        yield Session(process)
    assert process.returncode == 0 and not list((tmp_path / "tmp").iterdir())


def test_four_reports_stay_open_and_the_least_used_goes(session, tmp_path):
    exports = [str(write_export(tmp_path / str(number), frame_ms=number)) for number in range(1, 7)]
    ids = [session("open_gpu_trace_export", export_path=path)["report_id"] for path in exports[:4]]
    assert session("get_gpu_trace_summary", report_id=ids[0])["range"]["duration"]["value"] == 1
    assert session("list_gpu_trace_metrics", path=exports[5])["total"] == 13
    assert session.open_ids() == set(ids)
    fifth = session("open_gpu_trace_export", export_path=exports[4])
    assert ids[1] in fifth["warnings"][0] and session.open_ids() == {ids[0], *ids[2:], fifth["report_id"]}
    assert "open_gpu_trace_export" in session("list_gpu_trace_metrics", report_id=ids[1])["error"]


def test_queries_never_start_nsight_and_release_removes_only_temporary_files(session, programs, tmp_path):
    capture = write_capture(tmp_path / "frame.ngfx-capture", flags={"has_unsupported_operation": True})
    before = capture.read_bytes()
    temporary = session("collect_gpu_trace_report", capture_path=str(capture))["report_id"]
    kept = session("collect_gpu_trace_report", capture_path=str(capture), output_directory=str(tmp_path / "kept"))
    runs = len(logged(programs))
    in_range = session("summarize_gpu_trace_range", report_id=temporary, range_id="range-4")
    assert in_range["topLevelThroughput"]["sm"]["value"] == 95 and "unsupported" in in_range["warnings"][0]
    assert len(logged(programs)) == runs and len(list((tmp_path / "tmp").iterdir())) == 1
    for report in (temporary, kept["report_id"]):
        assert session("release_gpu_trace_report", report_id=report)["released"]
    assert session.open_ids() == set() and not list((tmp_path / "tmp").iterdir())
    assert list((tmp_path / "kept").glob("*/*/FRAME.xls")) and capture.read_bytes() == before


def test_replays_take_turns_on_the_gpu(session, programs, tmp_path):
    capture = str(write_capture(tmp_path / "frame.ngfx-capture", gpu_seconds=0.3))
    tools = ["profile_capture", "get_gpu_trace_summary", "collect_gpu_trace_report"]
    for tool in tools:
        session.send("tools/call", name=tool, arguments={"capture_path": capture})
    assert [session.receive()["status"] for _ in tools] == ["ok"] * 3
    assert [entry["gpu"] for entry in logged(programs) if "gpu" in entry] == ["enter", "leave"] * 3


def test_a_captures_lists_are_read_once_until_it_changes(session, programs, tmp_path):
    capture = str(write_capture(tmp_path / "frame.ngfx-capture"))
    assert [session("list_capture_events", capture_path=capture, offset=at)["total"] for at in (0, 5)] == [13, 13]
    assert len(logged(programs)) == 1
    write_capture(tmp_path / "frame.ngfx-capture", functions=[])
    assert session("list_capture_events", capture_path=capture)["total"] == 0


def test_tables_that_change_under_an_open_report_are_noticed(session, tmp_path):
    export = write_export(tmp_path / "export")
    report = session("open_gpu_trace_export", export_path=str(export))["report_id"]
    regimes = export / "BASE" / "GPUTRACE_REGIMES.xls"
    regimes.write_text(regimes.read_text().replace("Shadows", "Sky"))
    assert "has changed" in session("summarize_gpu_trace_range", report_id=report, range_id="range-2")["error"]
