"""An answer about the steady state also shows the whole run."""

import pytest


def test_the_whole_run_is_shown_beside_the_steady_state(nsift, corpus):
    profile = corpus / "pytorch-mnist-opt0-baseline.nsys-rep"
    (budget,) = nsift.json("diagnose", profile)["steady_state"]["whole_run"]["budgets"]
    assert 100 * budget["idle_ms"] / budget["window_ms"] == pytest.approx(96.6, abs=0.05)
    assert "Whole run: 2.844 to 15.290 s (12.4 s), idle 96.6%" in nsift(profile).stdout
    assert "閒置 96.6%" in nsift("diagnose", profile, "--lang", "zh-Hant").stdout
