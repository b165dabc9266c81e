"""Reads both trace formats into one shape, and holds each to the rules that viewers rely on."""

import ast
import collections
import dataclasses
import decimal
import json
import pathlib
import shutil
import subprocess

import pytest

HERE = pathlib.Path(__file__).parent


@dataclasses.dataclass
class Slice:
    group: str
    track: str
    category: str
    name: str
    start: int
    end: int = None
    parent: str = None
    args: dict = dataclasses.field(default_factory=dict)


@dataclasses.dataclass
class Trace:
    slices: list = dataclasses.field(default_factory=list)
    readings: list = dataclasses.field(default_factory=list)
    flow_starts: dict = dataclasses.field(default_factory=dict)
    flow_ends: dict = dataclasses.field(default_factory=dict)

    def of(self, category):
        return sorted((s for s in self.slices if s.category == category), key=lambda s: (s.start, -s.end, s.name))

    def flows(self):
        assert self.flow_starts.keys() == self.flow_ends.keys()
        return sorted((s.name, s.start, self.flow_ends[flow].name) for flow, s in self.flow_starts.items())


def decode_with_protoc(path):
    if not shutil.which("protoc"):
        pytest.skip("protoc is not installed")
    command = ["protoc", "--decode=Trace", "-I", HERE, "perfetto_subset.proto"]
    run = subprocess.run(command, input=path.read_bytes(), capture_output=True, check=True)
    assert run.stderr == b""
    stack = [collections.defaultdict(list)]
    for line in run.stdout.decode().splitlines():
        key, _, text = line.strip().partition(" ")
        assert not key[0].isdigit(), "a field that the format does not have"
        if key == "}":
            stack.pop()
        elif text == "{":
            stack[-1][key].append(collections.defaultdict(list))
            stack.append(stack[-1][key][-1])
        elif text.startswith('"'):
            stack[-1][key[:-1]].append(ast.literal_eval("b" + text).decode())
        else:
            stack[-1][key[:-1]].append(text if text.startswith("TYPE") else json.loads(text))
    return stack[0]["packet"]


def read_perfetto(path):
    trace, tracks, names, last_time = Trace(), {}, {}, {}
    stacks = collections.defaultdict(list)
    packets = decode_with_protoc(path)
    assert packets[0]["sequence_flags"] == [1]
    for packet in packets:
        assert packet["trusted_packet_sequence_id"] == [1]
        for track in packet["track_descriptor"]:
            assert track["uuid"][0] not in tracks
            tracks[track["uuid"][0]] = track
        for interned in packet["interned_data"]:
            names.update({(kind, e["iid"][0]): e["name"][0] for kind, entries in interned.items() for e in entries})
        for event in packet["track_event"]:
            [time], [uuid], [kind] = packet["timestamp"], event["track_uuid"], event["type"]
            # Viewers sort by time, which would pair other begins and ends.
            assert last_time.get(uuid, 0) <= time < 2**63
            last_time[uuid] = time
            track, stack = tracks[uuid], stacks[uuid]
            assert bool(track["counter"]) == (kind == "TYPE_COUNTER")
            if kind == "TYPE_COUNTER":
                trace.readings.append((track["name"][0], time, event["double_counter_value"][0]))
            elif kind == "TYPE_SLICE_END":
                stack.pop().end = time
            else:
                group = tracks[track["parent_uuid"][0]]["name"][0]
                category = names["event_categories", event["category_iids"][0]]
                found = Slice(group, track["name"][0], category, names["event_names", event["name_iid"][0]], time, time)
                found.parent = stack[-1].name if stack else None
                for note in event["debug_annotations"]:
                    texts = [names["debug_annotation_string_values", iid] for iid in note["string_value_iid"]]
                    found.args[names["debug_annotation_names", note["name_iid"][0]]] = (texts + note["int_value"])[0]
                trace.slices.append(found)
                trace.flow_starts.update(dict.fromkeys(event["flow_ids"], found))
                trace.flow_ends.update(dict.fromkeys(event["terminating_flow_ids"], found))
                if kind == "TYPE_SLICE_BEGIN":
                    stack.append(found)
    assert not any(stacks.values())
    return trace


def read_chrome(path):
    trace, titles = Trace(), {}
    stacks = collections.defaultdict(list)
    for event in json.loads(path.read_text(encoding="utf-8"), parse_float=decimal.Decimal)["traceEvents"]:
        time, stack = int(event.get("ts", 0) * 1000), stacks[event["tid"]]
        assert time >= 0
        if event["ph"] == "M":
            titles.setdefault(event["tid"], event["args"].get("name"))
        elif event["ph"] == "C":
            trace.readings.append((event["name"], time, event["args"]["value"]))
        elif event["ph"] in "sf":
            assert stack[-1].start == time
            (trace.flow_starts if event["ph"] == "s" else trace.flow_ends)[event["id"]] = stack[-1]
        else:
            end = time + int(event.get("dur", 0) * 1000)
            while stack and stack[-1].end <= time:
                stack.pop()
            assert not stack or stack[-1].start <= time <= end <= stack[-1].end
            found = Slice(titles[event["pid"]], titles[event["tid"]], event["cat"], event["name"], time, end)
            found.parent = stack[-1].name if stack else None
            found.args = event.get("args", {})
            trace.slices.append(found)
            stack.append(found)
    return trace
