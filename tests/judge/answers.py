"""What every answer must satisfy, whatever it says."""

import json
import re

TOPICS = [
    "idle",
    "kernels",
    "memory",
    "communication",
    "launch",
    "sync",
    "host",
    "imbalance",
    "steps",
    "layers",
    "efficiency",
    "overview",
]


def all_findings(answer):
    return [answer["primary"], *answer["findings"]]


def problems(answer):
    return [found["id"] for found in all_findings(answer) if found["verdict"] == "problem"]


def check_answer(answer):
    window_ms = (answer["scope"]["end_ns"] - answer["scope"]["start_ns"]) / 1e6
    assert answer["schema"] == 1
    assert sum(found["impact_ms"] for found in all_findings(answer)) <= window_ms * (1 + 1e-9)
    for found in all_findings(answer):
        assert found["topic"] in TOPICS
        assert found["verdict"] in ("problem", "fine", "info", "unknown")
        assert found["confidence"] in ("high", "medium", "low")
        assert found["confidence_basis"] and all(found["confidence_basis"])
        assert found["window"]["start_ns"] <= found["window"]["end_ns"]
        assert found["evidence"], found["id"]
        for text in (found["title"], found["advice"]):
            prose = re.sub("`[^`]*`", "", text)
            assert prose and not re.search(r"[{}?]|\(null\)", prose), text
    return answer


def check_verifies(nsift, profile, answer):
    checked = nsift.json("verify", profile, "-", input=json.dumps(answer))
    assert len(checked["claims"]) == sum(len(found["evidence"]) for found in all_findings(answer))
    assert all(claim["measured"] == claim["value"] for claim in checked["claims"])
