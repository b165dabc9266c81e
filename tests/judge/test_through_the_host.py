"""What the host was doing is inferred from calls, stacks and what ends the gap; look-alikes are left alone."""

import json

import pytest
from answers import all_findings, check_answer, check_verifies, problems
from pytest import approx

TORCH = '"void at::native::vectorized_elementwise_kernel<4>(int)"'


@pytest.fixture
def diagnose(nsift, build_profile):
    def run(description):
        profile = build_profile(description)
        answer = check_answer(nsift.json("diagnose", profile, "--whole-run"))
        check_verifies(nsift, profile, answer)
        for language in ("zh-Hans", "zh-Hant"):
            check_answer(nsift.json("diagnose", profile, "--whole-run", "--lang", language))
        primary = answer["primary"]
        assert not primary["culprit"] or f"`{primary['culprit']['name']}`" in primary["title"]
        return answer

    return run


def named(answer):
    primary = answer["primary"]
    return primary["id"], primary["culprit"] and primary["culprit"]["name"]


def training(between="", kernel="k", step='range 1 10 "step {i}"'):
    """Ten steps of 9 ms, 50 ms apart: nine gaps of 41 ms."""
    return f"""repeat 10 50
        {step}
        copy 1 2 h2d 20MB launch=1:1.01
        kernel 2 10 {kernel} launch=1.1:1.2
        {between}
        end"""


def test_gaps_between_steps_that_end_in_an_upload_are_the_loaders(diagnose):
    answer = diagnose(training())
    primary = answer["primary"]
    assert (primary["id"], primary["impact_ms"], primary["confidence"]) == ("data_loading", approx(9 * 41), "medium")
    assert "inferred" in primary["title"] and "uploaded" in primary["title"]
    assert problems(answer) == ["data_loading"]


@pytest.mark.parametrize("call", ["poll", "sem_timedwait", "pthread_cond_timedwait", "futex", "read"])
def test_any_wait_before_a_batch_is_the_loaders(diagnose, call):
    assert named(diagnose(training(f"os 11 50 {call}", step=""))) == ("data_loading", call)


def test_a_framework_needs_no_ranges_and_gets_its_own_advice(diagnose):
    primary = diagnose(training(kernel=TORCH, step=""))["primary"]
    assert primary["id"] == "data_loading" and "num_workers" in primary["advice"]


@pytest.mark.parametrize(
    "between",
    [
        "copy 10 11 d2h 20MB launch=9:9.1",  # A checkpoint, or work on the GPU's results.
        "os 11 50 write",
        "os 11 50 nanosleep",
        "range 10 50 metrics",
        "range 10 50 save_checkpoint\nos 11 50 futex",
    ],
)
def test_other_work_before_a_batch_is_no_loader(diagnose, between):
    assert "data_loading" not in [found["id"] for found in all_findings(diagnose(training(between, TORCH)))]


def test_a_solver_that_computes_on_the_host_has_no_loader(diagnose):
    assert named(diagnose(training(step="")))[0] == "host_work"


@pytest.mark.parametrize(("os_call", "is_loader"), [("", False), ("os 201 400 poll", True)])
def test_rare_stalls_are_the_loaders_only_if_the_thread_waits(diagnose, os_call, is_loader):
    answer = diagnose(f"""repeat 3 400
        repeat 20 10
        copy 1 2 h2d 20MB launch=1:1
        kernel 2 11 {TORCH} launch=1.1:1.2
        end
        {os_call}
        end""")
    assert ("data_loading" in problems(answer)) == is_loader


def pauses(during, kernel="k"):
    """Nine gaps of 90 ms."""
    return f"repeat 10 100\nkernel 1 11 {kernel} launch=1:1\n{during}\nend\n"


def test_a_child_process_is_named_but_is_no_compiler_by_itself(diagnose):
    answer = diagnose(pauses("os 50 90 system"))
    assert named(answer) == ("host_work", "system")
    assert "another program" in answer["primary"]["advice"]


@pytest.mark.parametrize("call", ["system", "waitpid"])
def test_a_child_process_and_then_a_load_is_a_compiler(diagnose, call):
    answer = diagnose(pauses(f"os 50 90 {call}\napi 91 92 cuModuleLoadData"))
    assert named(answer) == ("compilation", call)
    assert answer["primary"]["impact_ms"] == approx(9 * 81, rel=0.02)  # Not the 9 ms after each load.


@pytest.mark.parametrize(
    ("kernel", "load", "cause"),
    [
        ("triton_poi_fused_add_0", "cuModuleLoadData", "compilation"),
        ("triton_poi_fused_add_0", "cuLibraryLoadData", "host_work"),
        ("k", "cuModuleLoadData", "host_work"),
    ],
)
def test_a_load_alone_tells_only_where_kernels_are_made_at_run_time(diagnose, kernel, load, cause):
    assert named(diagnose(pauses(f"os 12 98 futex\napi 99 100 {load}", kernel)))[0] == cause


@pytest.mark.parametrize(
    ("stack", "cause", "culprit", "advice"),
    [
        ("visit_reachable gc_collect_main main", "host_work", "gc_collect_main", "gc.freeze"),
        ("parse nvrtcCompileProgram main", "compilation", "nvrtcCompileProgram", "compile"),
        (
            "run cudnnFindConvolutionForwardAlgorithmEx main",
            "compilation",
            "cudnnFindConvolutionForwardAlgorithmEx",
            "tuned",
        ),
        ("decode_mcu jpeg_read_scanlines main", "data_loading", "jpeg_read_scanlines", "ready"),
        ("assemble_matrix main", "host_work", "assemble_matrix", "samples point to"),
    ],
)
def test_samples_name_the_work(diagnose, stack, cause, culprit, advice):
    answer = diagnose(pauses(f"repeat 88 1 sample 12 {stack} module=/opt/app"))
    assert named(answer) == (cause, culprit)
    assert advice in answer["primary"]["advice"]


def test_another_threads_samples_say_nothing(diagnose):
    assert named(diagnose(pauses("repeat 88 1 sample 12 nvrtcCompileProgram tid=7"))) == ("host_work", "k")


@pytest.mark.parametrize(
    ("statement", "cause"), [("opengl {} {}", "graphics_work"), ("video {} {} cuvidMapVideoFrame64", "video_engine")]
)
def test_other_engines_are_the_cause_only_while_cuda_idles(diagnose, statement, cause):
    primary = diagnose(pauses(statement.format(20, 100)))["primary"]
    assert (primary["id"], primary["impact_ms"], primary["confidence"]) == (cause, approx(9 * 80), "high")


@pytest.mark.parametrize("statement", ["opengl 2 9", "video 2 9 cuvidMapVideoFrame64"])
def test_other_engines_beside_kernels_are_healthy(diagnose, statement):
    assert problems(diagnose(f"repeat 20 10\nkernel 1 10.99 k launch=0.5:0.6\n{statement}\nend")) == []


def test_a_decoder_that_is_created_again_and_again_is_to_be_reused(diagnose):
    primary = diagnose(pauses("video 20 100 cuvidCreateDecoder"))["primary"]
    assert primary["id"] == "video_engine" and "reuse" in primary["advice"] and "in flight" not in primary["advice"]


def test_a_traced_decoder_is_not_asked_to_be_traced(diagnose):
    primary = diagnose(pauses("", "ConvertNV12BLtoNV12") + "\nvideo 5000 5001 cuvidMapVideoFrame64")["primary"]
    assert primary["id"] == "video_engine" and "nvvideo" not in primary["advice"]


def test_an_untraced_decoder_is_known_by_its_kernel(diagnose):
    answer = diagnose(pauses("", "ConvertNV12BLtoNV12"))
    assert named(answer) == ("video_engine", "ConvertNV12BLtoNV12")
    assert "nvvideo" in answer["primary"]["advice"]


@pytest.mark.parametrize(
    ("call", "cause"), [("cudaGraphicsMapResources", "graphics_work"), ("cudaStreamWaitEvent", "launched_work_waits")]
)
def test_untraced_rendering_is_known_by_the_handover(diagnose, call, cause):
    assert named(diagnose(f"repeat 10 20\napi 1 1.1 {call}\nkernel 11 21 k launch=1.2:1.3\nend"))[0] == cause


@pytest.mark.parametrize(
    ("result", "kernel", "cause"),
    [
        ("2", "k", "allocation_retries"),
        ("0", TORCH, "allocation"),
        ("null", TORCH, "allocation_retries"),
        ("null", "k", "allocation"),
    ],
)
def test_allocations_that_fail_and_are_tried_again(diagnose, result, kernel, cause):
    rest = "null" if result == "null" else "0"
    answer = diagnose(f"""repeat 10 20
        api 1 2 cudaMalloc returnValue={result}
        repeat 4 1 api 2 3 cudaFree returnValue={rest}
        api 6 11 cudaMalloc returnValue={rest}
        api 11 11 cudaLaunchKernel returnValue={rest}
        kernel 11 21 {kernel} id=last
        end""")
    assert named(answer) == (cause, "cudaMalloc")
    assert answer["primary"]["impact_ms"] == approx(9 * 10, rel=0.02)


@pytest.mark.parametrize(
    ("calls", "advice"),
    [
        (
            "api 12 100 cudaFree\nkernel 1 11 k launch=1:1\nrepeat 6 9 kernel 101 110 k{i} launch=100.5:100.6",
            "paid once",
        ),
        (pauses("api 12 100 cudaHostAlloc"), "Pinning"),
    ],
)
def test_advice_on_allocation_fits_the_call(diagnose, calls, advice):
    (found,) = [found for found in all_findings(diagnose(calls)) if found["id"] == "allocation"]
    assert advice in found["advice"]


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        ("torch/_dynamo/convert_frame.py(9): _compile", "compilation"),
        ("torch/utils/data/dataloader.py(9): _next_data", "data_loading"),
        ("torch/_dynamo/eval_frame.py(9): _fn", "host_work"),
    ],
)
def test_a_traces_python_stacks_name_the_work(nsift, tmp_path, frame, cause):
    def event(category, name, start_us, length_us, pid=1, **args):
        return {
            "ph": "X",
            "cat": category,
            "name": name,
            "pid": pid,
            "tid": 1,
            "ts": start_us,
            "dur": length_us,
            "args": args,
        }

    events = []
    for step in range(10):
        start = 100_000 * (step + 1)
        events.append(event("cuda_runtime", "cudaLaunchKernel", start, 5, correlation=step + 1))
        events.append(event("kernel", "k", start + 10, 10_000, pid=0, correlation=step + 1, device=0, stream=7))
        events.append(event("python_function", frame, start + 11_000, 88_000))
        events += [event("cpu_op", "aten::empty", start + 12_000 + 8_000 * i, 10) for i in range(11)]
    path = tmp_path / "trace.json"
    path.write_text(json.dumps({"schemaVersion": 1, "traceEvents": events}))
    assert check_answer(nsift.json("diagnose", path, "--whole-run"))["primary"]["id"] == cause


def test_a_thread_that_is_sampled_unevenly_is_not_taken_for_blocked(diagnose):
    samples = "repeat 36 0.25 sample 1 spin\nrepeat 27 1.5 sample 10.5 pack_buffer"
    assert named(diagnose(training(samples, step=""))) == ("host_work", "pack_buffer")


def test_a_stall_in_the_middle_of_a_run_is_no_cost_of_setting_up(nsift, build_profile):
    profile = build_profile('repeat 20 500\nrange 1 400 "step {i}"\nkernel 1 10 k launch=1:1.01\nend')
    assert "setting up" not in json.dumps(nsift.json("diagnose", profile, "--step", "10"))
    alone = build_profile("kernel 1 10 k launch=1:1.01\nkernel 501 510 other launch=501:501.01")
    assert "setting up" in json.dumps(nsift.json("diagnose", alone, "--whole-run"))
