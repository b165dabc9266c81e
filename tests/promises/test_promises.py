"""Everything that a release took, gave and stored still works."""

import copy
import json
import pathlib

import pytest
from inputs import DESCRIBED
from observe import observe
from pytest import approx
from record import Record, broken_promises

RELEASES = sorted(pathlib.Path(__file__).with_name("releases").iterdir())
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def test_no_release_s_interface_is_lost(nsift, tmp_path):
    today, refused = observe(nsift.path, tmp_path)
    assert RELEASES
    for release in RELEASES:
        promised = Record((release / "interface.txt").read_text(encoding="utf-8"))
        assert len(promised.kinds) > 10000
        broken = broken_promises(promised, today)
        assert not broken, "\n".join([f"Since {release.name}:", *broken, "Refused today:", *refused])


RESULT = {"rows": [{"name": "k", "count": 2, "total_ms": 0.5, "note": None}], "scope": {"devices": [0]}}
SCHEMA = {"properties": {"limit": {"type": "integer"}, "sort": {"type": "string", "enum": ["delta", "total"]}}}


def record_of(result=RESULT, schema=SCHEMA, exit_code="2"):
    record = Record()
    record.add_json("top", result)
    record.add_schema("MCP tool top", "arguments", schema)
    record.add("exit codes", "nsift", exit_code, "top --no-such-flag")
    return Record(str(record))


def with_row(**fields):
    result = copy.deepcopy(RESULT)
    result["rows"][0] |= fields
    return record_of(result)


def with_arguments(**arguments):
    return record_of(schema={"properties": SCHEMA["properties"] | arguments})


@pytest.mark.parametrize(
    ("later", "complaint"),
    [
        (record_of(RESULT | {"rows": [{"name": "k", "count": 2, "note": None}]}), "total_ms is gone"),
        (record_of(RESULT | {"scope": {"devices": ["0"]}}), "devices[] was ['integer']"),
        (with_row(total_ms="0.5"), "total_ms was ['number']"),
        (with_row(total_ms=None), "total_ms was ['number']"),
        (with_row(count=2.0), "count was ['integer']"),
        (with_arguments(limit={"type": "string"}), "limit was"),
        (with_arguments(sort={"type": "string", "enum": ["delta"]}), "total is gone"),
        (record_of(schema=SCHEMA | {"required": ["limit"]}), "limit was"),
        (record_of(exit_code="3"), "--no-such-flag was ['2']"),
    ],
)
def test_a_loss_or_a_change_of_type_is_noticed(later, complaint):
    (broken,) = broken_promises(record_of(), later)
    assert complaint in broken


def test_adding_breaks_nothing():
    assert not broken_promises(record_of(), with_row(more=1, note="known now", total_ms=1))
    assert not broken_promises(record_of(), with_arguments(limit={"type": ["integer", "string"]}, more={}))


@every_release
def test_a_baseline_opens_whole(nsift, build_profile, release):
    """Its steps took 40 ms, 10 of them in the kernel; the slower run's take 50 and 20."""
    folder = ("--baseline-dir", release / "stored")
    (listed,) = (row for row in nsift.json("baseline", "list", *folder)["rows"] if row["name"] == "main")
    assert (listed["median_ms"], listed["note"]) == (40, "kept")
    (kernel,) = nsift.json("baseline", "show", "main", *folder)["rows"]
    assert (kernel["kernel_name"], kernel["avg_ms"]) == ("work", 10)
    slower = nsift.json("diff", "baseline:main", build_profile(DESCRIBED["slower"]), *folder, "--gate", 5, code=1)
    assert slower["change_pct"] == approx(100 * (50 - 40) / 40)
    same = nsift.json("diff", "baseline:main", build_profile(DESCRIBED["loading"]), *folder, "--gate", 5)
    assert same["change_pct"] == 0


@every_release
@pytest.mark.parametrize("name", ["diagnosis.json", "reply.json"])
def test_a_saved_answer_is_checked_whole(nsift, build_profile, release, name):
    saved = release / "stored" / name
    answer = json.loads(saved.read_text(encoding="utf-8"))
    parts = [answer["primary"], *answer["findings"], *answer.get("figures", [])]
    quoted = {item["field"] for part in parts for item in part["evidence"]}
    claims = nsift.json("verify", build_profile(DESCRIBED["loading"]), saved)["claims"]
    assert quoted and {(claim["field"], claim["verdict"]) for claim in claims} == {(key, "supported") for key in quoted}
    nsift("verify", build_profile(DESCRIBED["slower"]), saved, code=1)


@every_release
def test_rank_summaries_open_whole(nsift, release):
    """In each step, the second rank's kernel takes 16 ms and the first's 10."""
    result = nsift.json("ranks", "reduce", release / "stored" / "ranks")
    (summary,) = result["summary"]
    assert (len(result["rows"]), result["skipped"]) == (2, [])
    assert (summary["straggler_device"], summary["cause"]) == (1, "slower_kernels")
    assert summary["kernel_slowdown_pct"] == approx(100 * (16 - 10) / 10)
