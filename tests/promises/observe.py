"""Runs a program through its whole interface, and records what it takes and what it gives."""

import json
import re
import signal
import subprocess
import urllib.error
import urllib.request

import inputs
from conftest import Nsift
from graphics_fixtures import environment, install
from mcp_wire import Server
from record import Record

OPTION = re.compile(r"^ +(--?[\w-]+(?:, --?[\w-]+)*)((?: \S+)*)(.*(?:\n {10,}[^ -].*)*)", re.MULTILINE)
CHOICES = re.compile(r"\[([\w-]+(?:\|[\w-]+)+)\]")
CAPTURE = {"capture_path": "frame.ngfx-capture"}
TRACE = {"path": "trace/frame.ngfx-gputrace"}
GRAPHICS_CALLS = [
    ("nsight_status", {}),
    ("inspect_capture", CAPTURE | {"include_environment_names": True}),
    *((tool, CAPTURE) for tool in ("analyze_capture", "list_capture_events", "list_capture_resources")),
    *((tool, CAPTURE) for tool in ("get_capture_logs", "get_capture_screenshot", "profile_capture")),
    *((tool, CAPTURE) for tool in ("collect_gpu_trace_report", "get_gpu_trace_summary")),
    *(("open_gpu_trace_export", {"export_path": path}) for path in ("tables", TRACE["path"])),
    *(
        (tool, source | more)
        for source in (TRACE, {"path": "tables"})
        for tool, more in [
            ("get_gpu_trace_report_overview", {}),
            ("get_gpu_trace_information", {}),
            ("get_gpu_trace_summary", {}),
            ("list_gpu_trace_metrics", {"limit": 2}),
            ("list_gpu_trace_metrics", {"range_id": "range-1"}),
            ("list_gpu_trace_ranges", {}),
            ("list_gpu_trace_passes", {}),
            ("summarize_gpu_trace_range", {"range_id": "range-1"}),
            ("list_gpu_trace_shader_occupancy", {}),
            ("list_gpu_trace_shader_occupancy", {"group_by": "stall"}),
        ]
    ),
    *((tool, CAPTURE | {"limit": 1}) for tool in ("list_capture_events", "list_capture_resources", "get_capture_logs")),
    *(
        (f"list_gpu_trace_{what}", TRACE | {"limit": 1})
        for what in ("ranges", "passes", "marker_ranges", "timeline_events", "shader_pipelines", "shader_objects")
    ),
    *((tool, {"path": "tables", "frame": 1}) for tool in ("get_gpu_trace_summary", "list_gpu_trace_passes")),
    ("list_gpu_trace_timeline_events", TRACE | {"include_arguments": True}),
    ("get_gpu_trace_timeline_event", TRACE | {"event_id": "device-0/queue-0/stream-2/call-2"}),
    ("list_gpu_trace_marker_ranges", TRACE),
    ("list_gpu_trace_shader_pipelines", TRACE),
    ("list_gpu_trace_shader_objects", TRACE),
    ("analyze_gpu_trace_pc_sampling", TRACE),
    ("analyze_gpu_trace_pc_sampling", TRACE | {"marker_id": "marker-1"}),
    ("get_gpu_trace_screenshot", TRACE),
    ("list_gpu_trace_reports", {}),
    ("release_gpu_trace_report", TRACE),
]
VARIED = {"profile": "varied.sqlite"}
SYSTEMS_CALLS = [
    ("diagnose_profile", VARIED),
    ("ask_profile", VARIED | {"question": "is the GPU idle?"}),
    ("profile_info", VARIED),
    ("list_skills", {}),
    ("list_skills", {"skill_name": "top_kernels"}),
    ("run_skill", VARIED | {"skill_name": "top_kernels", "trim_start_ns": 0, "trim_end_ns": 10**8}),
    ("verify_claims", {"profile": "loading.sqlite", "claims": inputs.CLAIMS}),
    ("diff_profiles", {"before": "loading.sqlite", "after": "slower.sqlite", "gate": 5}),
    ("compare_ranks", {"paths": ["varied.sqlite"]}),
    ("run_stats", VARIED | {"report": "cuda_gpu_kern_sum"}),
    ("query_sql", VARIED | {"query": "SELECT 1 AS one"}),
    ("query_sql", VARIED),
    ("whatif", {"profile": "loading.sqlite", "fix": ["no_syncs"], "scale": ["compute=0.5"]}),
    ("draw_timeline", {"profile": "loading.sqlite", "finding": "primary"}),
    ("list_decisions", {}),
]
EXITS = [
    "loading.sqlite",
    "--help",
    "--version",
    "skill run nccl_breakdown loading.sqlite",
    "ask loading.sqlite lunch?",
    "diff loading.sqlite slower.sqlite",
    "diff loading.sqlite loading.sqlite --gate 5",
    "diff loading.sqlite slower.sqlite --gate 5",
    "diff loading.sqlite slower.sqlite --exit-on-regression",
    "diff no-gpu.sqlite loading.sqlite --gate 5",
    "verify loading.sqlite supported.json",
    "verify loading.sqlite contradicted.json",
    "verify loading.sqlite unverifiable.json",
    "diagnose",
    "diagnose loading.sqlite --no-such-flag",
    "diagnose loading.sqlite --device 9",
    "skill run no_such_skill loading.sqlite",
    "stats -r no_such_report loading.sqlite",
    "sql loading.sqlite nonsense",
    "diagnose absent.sqlite",
    "diagnose damaged.sqlite",
    "diff baseline:absent loading.sqlite",
    "export loading.sqlite -o loading.sqlite/out.sqlite",
    "graphics inspect_capture absent.ngfx-capture",
]


class Observer:
    """A run that fails records nothing, which then shows as fields that are gone."""

    def __init__(self, program, folder):
        self.record = Record()
        self.nsift = Nsift()
        self.nsift.path = program
        self.folder = folder
        self.place = {"cwd": folder, "env": environment(folder, install(folder / "ngfx"))}
        self.place["env"]["XDG_CACHE_HOME"] = str(folder / "cache")
        self.failures = []
        inputs.write_inputs(self.nsift, folder)

    def run(self, *words):
        return self.nsift(*words, code=None, **self.place)

    def json(self, command, *words):
        run = self.run(*command.split(), *words, "--format", "json")
        if not run.stdout:
            self.failures.append(f"{command} {words}: {run.stderr.strip()}")
            return {}
        return self.record.add_json(command, json.loads(run.stdout))

    def commands(self):
        for command in re.findall(r"^## (.+)", self.run("reference", "commands").stdout, re.MULTILINE):
            self.record.add("commands", "nsift", "command", command)
            for flags, values, meaning in OPTION.findall(self.run(*command.split(), "--help").stdout):
                takes = ("switch", "one value", "two values")[len(values.split())]
                self.record.add(f"command {command}", "flags", takes, *flags.split(", "))
                for choices in CHOICES.findall(meaning):
                    self.record.add(f"command {command}", flags.split(", ")[0], "choice", *choices.split("|"))
        for verb, flag in [("stats", "--help-reports"), ("analyze", "--help-rules")]:
            names = re.findall(r"^  (\w+)\S* -- ", self.run(verb, flag).stdout, re.MULTILINE)
            self.record.add(f"command {verb}", "-r", "choice", *names)

    def exit_codes(self):
        for name, claim in [("supported", 0), ("contradicted", 1), ("unverifiable", -1)]:
            (self.folder / f"{name}.json").write_text(json.dumps([inputs.CLAIMS[claim]]))
        for words in EXITS:
            self.record.add("exit codes", "nsift", str(self.run(*words.split()).returncode), words)

    def skills(self):
        listing = json.loads(self.run("skill", "list", "--format", "json").stdout)
        for skill in listing["skills"]:
            command = f"skill run {skill['name']}"
            self.record.add_schema(f"command {command}", "parameters", skill["parameters"])
            for params in inputs.skill_params(skill, self.folder):
                pairs = [word for name, given in params.items() for word in ("-p", f"{name}={given}")]
                for profile in inputs.SKILL_PROFILES:
                    self.json(command, f"{profile}.sqlite", *pairs)
        self.json("skill list")
        self.json("skill info", "top_kernels")
        for scope in inputs.SCOPES:
            self.json("skill run time_budget", "varied.sqlite", *scope)

    def answers(self):
        profiles = [f"{name}.sqlite" for name in ["varied", *inputs.DESCRIBED, *inputs.FAULTS]]
        for profile in [*profiles, "job"]:
            self.json("diagnose", profile)
            self.json("info", profile)
        self.json("diagnose", "varied.sqlite", "--trim", 0, 99)
        for scope in inputs.SCOPES:
            self.json("diagnose", "varied.sqlite", *scope)
        for profile in ("varied.sqlite", "straggler.sqlite", "data-loader.sqlite"):
            for question in inputs.QUESTIONS:
                self.json("ask", profile, question)
        self.json("verify", "loading.sqlite", "--claims", json.dumps(inputs.CLAIMS))
        (self.folder / "answer.json").write_text(json.dumps(self.json("diagnose", "loading.sqlite")))
        self.json("verify", "slower.sqlite", "answer.json")

    def comparisons(self):
        for pair in ("loading slower", "none hotspot", "exposed-comm none", "bare bare", "no-gpu bare", "bare varied"):
            self.json("diff", *(f"{name}.sqlite" for name in pair.split()), "--gate", 5)
        self.json("diff", "none.sqlite", "sync.sqlite", "--nvtx", "forward")
        self.json("diff", "job", "job")
        self.json("baseline tag", "main", "none.sqlite", "--note", "healthy")
        self.json("baseline list")
        self.json("baseline show", "main")
        self.json("diff", "baseline:main", "hotspot.sqlite")
        for name in ("varied", "straggler", "straggler-work", "straggler-host", "exposed-comm", "bare"):
            self.json("ranks", f"{name}.sqlite")
        self.json("ranks", "job")
        self.json("ranks", "rank0.sqlite", "rank1.sqlite", "no-gpu.sqlite")
        self.json("ranks map", "job", "-o", "summaries", "--plan")
        self.json("ranks map", "job", "-o", "summaries")
        self.json("ranks reduce", "summaries")

    def other_commands(self):
        self.json("sql", "varied.sqlite")
        self.json("sql", "varied.sqlite", "SELECT 1 AS one")
        for kind in ("sqlite", "parquet", "perfetto", "chrome"):
            self.json("export", "varied.sqlite", "-t", kind, "-o", f"exported-{kind}")
        self.json("report", "varied.sqlite", "-o", "report.html")
        for changes in ([], ["--fix", "data_loading"], ["--fix", "no_syncs", "--scale", "compute=0.5"]):
            for profile in ("data-loader", "loading", "bare"):
                self.json("whatif", f"{profile}.sqlite", *changes)
        self.json("picture", "loading.sqlite", "-o", "picture.png")
        self.json("optimize", "--history")
        self.json("demo", "--list")
        self.json("demo", "-o", "demo.sqlite")
        self.json("doctor")

    def graphics(self):
        for tool, arguments in GRAPHICS_CALLS:
            flags = [[f"--{name.replace('_', '-')}", given] for name, given in arguments.items()]
            self.json(f"graphics {tool}", *(word for flag in flags for word in flag if word is not True))

        def observe(command, *words):
            self.record.add_json(f"{command} on a GPU Trace", json.loads(self.run(command, *words).stdout or "null"))

        for path in (TRACE["path"], "tables", "slower-tables"):
            observe("info", path, "--format", "json")
            observe("diagnose", path, "--format", "json")
            observe("ask", path, "which pass is the slowest?", "--format", "json")
            (self.folder / "frame.json").write_text(self.run("diagnose", path, "--format", "json").stdout)
            observe("verify", "tables", "frame.json", "--format", "json")
            observe("diff", "tables", path, "--gate", 5, "--format", "json")

    def mcp(self):
        with Server(self.nsift.path, "--reply-kb", 1000, "--wait", 0, **self.place) as server:
            for tool in server.request("tools/list")["result"]["tools"]:
                self.record.add("MCP", "tools", "name", tool["name"])
                self.record.add_schema(f"MCP tool {tool['name']}", "arguments", tool["inputSchema"])
            for prompt in server.request("prompts/list")["result"]["prompts"]:
                self.record.add("MCP", "prompts", "name", prompt["name"])
                self.record.add(
                    "MCP", f"prompt {prompt['name']}", "argument", *(a["name"] for a in prompt["arguments"])
                )
            resources = server.request("resources/list")["result"]["resources"]
            self.record.add("MCP", "resources", "uri", *(resource["uri"] for resource in resources))
            for tool, arguments in SYSTEMS_CALLS + GRAPHICS_CALLS:
                result = server.result(tool, **arguments)
                if result.get("isError"):
                    self.failures.append(f"MCP {tool}: {result['content']}")
                    continue
                self.record.add(f"MCP tool {tool}", "content", "type", *(part["type"] for part in result["content"]))
                self.record.add_json(f"MCP tool {tool}", result.get("structuredContent"))
        with Server(self.nsift.path, "--reply-kb", 8, **self.place) as server:
            paged = server.result("query_sql", **VARIED, query="SELECT * FROM kernels")
            self.record.add_json("an MCP result's page", paged.get("structuredContent", {}).get("page"))

    def web(self):
        self.site(["varied.sqlite", "loading.sqlite", "slower.sqlite"], SYSTEMS_CALLS)
        self.site(["job", "--ranks"], [])
        self.site([TRACE["path"]], [("get_gpu_trace_summary", TRACE), ("diagnose_profile", {"profile": TRACE["path"]})])

    def site(self, words, tool_calls):
        command = [self.nsift.path, "web", *words]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, **self.place) as server:
            try:
                self.routes(server.stdout.readline().decode().strip(), tool_calls)
            finally:
                server.send_signal(signal.SIGINT)

    def routes(self, address, tool_calls):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def post(route, **body):
            try:
                with opener.open(f"{address}api/{route}", json.dumps(body).encode(), timeout=120) as reply:
                    self.record.add("web routes", f"POST api/{route}", "argument", *body)
                    return self.record.add_json(f"route api/{route}", json.load(reply))
            except urllib.error.HTTPError as error:
                self.failures.append(f"api/{route} {body}: {error.read()}")
                return {}

        post("site", input=0)
        tracks = [track["id"] for group in post("layout", input=0).get("groups", []) for track in group["tracks"]]
        post("view", input=0, start_ns=0, end_ns=10**8, cell_ns=10**4, tracks=tracks, lanes=[4] * len(tracks))
        for track in tracks:
            for index in range(4):
                post("event", input=0, place=[track, 0, index])
        post("search", input=0, text="e", from_ns=0, backwards=False)
        post("search", text="e", from_ns=0, place=[tracks[0], 0, 0])
        post("command", input=0, scope={})
        for tool, arguments in tool_calls:
            post(f"tool/{tool}", **arguments)


def observe(program, folder):
    """The program's record, and the requests that it refused."""
    observer = Observer(program, folder)
    observer.commands()
    observer.exit_codes()
    observer.skills()
    observer.answers()
    observer.comparisons()
    observer.other_commands()
    observer.graphics()
    observer.mcp()
    observer.web()
    return observer.record, observer.failures
