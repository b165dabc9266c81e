"""A narrow window reads only its own samples' call chains, where the export has an index to find them by."""

import sqlite3
from contextlib import closing

import pytest
from changed_export import changed

# A sample every 0.1 ms. Each 10 ms has a function of its own.
RUN = """
repeat 200 10
  kernel 1 2 gemm launch=0.5:0.6
  repeat 100 0.1 sample 0.05 work{i} train main
end
"""
INDEX = "CREATE UNIQUE INDEX by_id ON SAMPLING_CALLCHAINS (id, stackDepth)"
WINDOW = ["--trim", "1005ms", "1029ms"]
IN_WINDOW = [("work101", 100), ("work102", 90), ("work100", 50)]


def reordered(order):
    return [
        f"CREATE TEMP TABLE ordered AS SELECT * FROM SAMPLING_CALLCHAINS ORDER BY {order}",
        "DELETE FROM SAMPLING_CALLCHAINS",
        "INSERT INTO SAMPLING_CALLCHAINS SELECT * FROM ordered",
    ]


@pytest.fixture(scope="module")
def run(nsift, tmp_path_factory):
    path = tmp_path_factory.mktemp("sampled") / "run.sqlite"
    nsift("demo", "--from", "-", "-o", path, input=RUN)
    return path


def hotspots(nsift, path, *window, sort="self"):
    rows = nsift.skill("cpu_hotspots", path, *window, during="all", sort=sort)["rows"]
    return [(row["function"], row["samples"] if sort == "self" else row["inclusive_pct"]) for row in rows]


LAYOUTS = {
    "no index": [],
    "an index": [INDEX],
    "an index of some rows": [f"{INDEX} WHERE stackDepth = 0"],
    "rows in falling order": [*reordered("id DESC, stackDepth DESC"), INDEX],
    "scattered chains": [*reordered("stackDepth, id"), INDEX],
    "gaps among the rowids": ["UPDATE SAMPLING_CALLCHAINS SET rowid = -7 * rowid", INDEX],
    "ids out of time order": [
        *(f"UPDATE {table} SET id = -(id * 7919 % 100003)" for table in ("COMPOSITE_EVENTS", "SAMPLING_CALLCHAINS")),
        INDEX,
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_window_has_all_its_stacks_whole(nsift, run, tmp_path, layout):
    path = changed(run, tmp_path, *LAYOUTS[layout])
    assert hotspots(nsift, path, *WINDOW) == IN_WINDOW
    assert hotspots(nsift, path, *WINDOW, sort="inclusive")[:2] == [("train", 100), ("main", 100)]


def test_a_window_without_samples_is_not_a_capture_without_stacks(nsift, run, tmp_path):
    path = changed(run, tmp_path, "DELETE FROM COMPOSITE_EVENTS WHERE start BETWEEN 500e6 AND 1500e6", INDEX)
    result = nsift.skill("cpu_hotspots", path, *WINDOW)
    assert result["status"] != "unavailable" and result["summary"][0]["window_samples"] == 0


def test_the_rest_of_the_table_is_not_read(nsift, run, tmp_path):
    path = changed(run, tmp_path, INDEX)
    with closing(sqlite3.connect(path)) as db:
        leaves = "SELECT pgoffset FROM dbstat WHERE name = 'SAMPLING_CALLCHAINS' AND pagetype = 'leaf' ORDER BY path"
        offsets = [offset for (offset,) in db.execute(leaves)]
    with open(path, "r+b") as file:
        for offset in (offsets[len(offsets) // 4], offsets[-2]):
            file.seek(offset)
            file.write(b"\xff")
    assert hotspots(nsift, path, *WINDOW) == IN_WINDOW
    assert "damaged" in nsift("skill", "run", "cpu_hotspots", path, code=3).stderr
