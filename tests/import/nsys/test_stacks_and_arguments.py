"""The call stacks and arguments that the model gets from Nsight Systems."""

import contextlib
import sqlite3
import struct
import subprocess

import pytest


@pytest.fixture
def listed(build_dir):
    def run(path, kind):
        text = subprocess.run([build_dir / "print_events", path], capture_output=True, text=True, check=True).stdout
        lines = [line.split("\t") for line in text.splitlines()]
        return sorted((int(line[1]), line[2:]) for line in lines if line[0] == kind)

    return run


def stacks_by_sql(path, events, chain, frames):
    query = f"""
        SELECT e.rowid, e.start, iif(f.unresolved, '?', s.value) || '@' || m.value
        FROM {frames} f JOIN {events} e ON e.{chain} = f.id
        JOIN StringIds s ON s.id = f.symbol JOIN StringIds m ON m.id = f.module ORDER BY f.stackDepth"""
    stacks = {}
    with contextlib.closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as database:
        for row, start, frame in database.execute(query):
            stacks.setdefault(row, (start, []))[1].append(frame)
    return sorted(stacks.values())


@pytest.mark.parametrize(
    ("kind", "tables"),
    [
        ("os", ("OSRT_API", "callchainId", "OSRT_CALLCHAINS")),
        ("sample", ("COMPOSITE_EVENTS", "id", "SAMPLING_CALLCHAINS")),
    ],
)
def test_real_stacks_are_those_that_sql_finds(listed, corpus, kind, tables):
    path = corpus / "orig-2025.3-cupy-power-iteration.sqlite"
    expected = stacks_by_sql(path, *tables)
    assert expected
    assert listed(path, kind) == expected


def test_a_report_has_the_stacks_of_its_export(listed, corpus):
    expected = stacks_by_sql(corpus / "orig-2023.1-julia-trixi.sqlite", "OSRT_API", "callchainId", "OSRT_CALLCHAINS")
    assert expected
    assert listed(corpus / "julia-trixi.nsys-rep", "os") == expected


def test_a_cuda_call_keeps_its_backtrace_whatever_the_order_of_rows(listed, build_profile):
    call = "row CUPTI_ACTIVITY_KIND_RUNTIME globalTid=1677721700 nameId=cudaMalloc"
    profile = build_profile(f"""
        {call} start=50 end=60 callchainId=0
        {call} start=30 end=20 callchainId=0
        {call} start=10 end=20
        row CUDA_CALLCHAINS id=0 stackDepth=1 symbol=main module=app
        row CUDA_CALLCHAINS id=0 stackDepth=0 symbol=0x7f00 module=libcuda.so unresolved=1
    """)
    assert listed(profile, "cuda") == [(50, ["?@libcuda.so", "main@app"])]


@pytest.mark.parametrize("order", ["id, stackDepth", "stackDepth, id"], ids=["together", "scattered"])
def test_stacks_are_whole_across_batches_of_frames(listed, build_profile, order):
    profile = build_profile("repeat 20000 1\n sample 1 a b c d e f g h i j k l m n o p q r s t u v w x y z\nend")
    with contextlib.closing(sqlite3.connect(profile)) as database:
        database.executescript(f"""
            DELETE FROM SAMPLING_CALLCHAINS WHERE stackDepth = id % 26;
            CREATE TABLE ordered AS SELECT * FROM SAMPLING_CALLCHAINS ORDER BY {order};
            DROP TABLE SAMPLING_CALLCHAINS;
            ALTER TABLE ordered RENAME TO SAMPLING_CALLCHAINS""")
    expected = stacks_by_sql(profile, "COMPOSITE_EVENTS", "id", "SAMPLING_CALLCHAINS")
    assert len(expected) == 20000
    assert listed(profile, "sample") == expected


def test_operators_have_their_sequence_number_and_shapes(listed, build_profile):
    profile = build_profile("""
        range 3 4 "aten::mm, seq = 12, op_id = 7, sizes = [[2, 3], [3, 4]], input_op_ids = [(1,0), (2,0)]"
        range 1 2 "aten::relu, op_id = 6, sizes = [[2,"
    """)
    assert listed(profile, "operator") == [(3_000_000, ["sequence=12", "shapes=[[2, 3], [3, 4]]"])]


def test_a_payload_is_decoded_by_its_schema(listed, build_profile):
    entry = "row NVTX_PAYLOAD_SCHEMA_ENTRIES domainId=1 schemaId=9"
    profile = build_profile(f"""
        range 1 2 work domain=1
        {entry} idx=0 type=5 name=peer
        {entry} idx=1 type=19 name=loss offset=4
        {entry} idx=2 type=18 name=beyond offset=8
    """)
    with contextlib.closing(sqlite3.connect(profile)) as database, database:
        database.execute("UPDATE NVTX_EVENTS SET binaryData = ?", [struct.pack("<4Qif", 1, 9, 8, 32, -1, 0.25)])
    assert listed(profile, "payload") == [(1_000_000, ["peer=-1", "loss=0.25"])]
