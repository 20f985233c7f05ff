"""configs/hybrid.yaml: an FMU, a controller in Python and a queue."""
import pytest
from harness import CONFIGS, run, traced

HYBRID = CONFIGS / "hybrid.yaml"


def test_grouping_changes_nothing(tmp_path):
    assert traced(HYBRID, tmp_path) == traced(HYBRID, tmp_path, "--group", "all")


def test_a_lower_idle_temperature_saves_energy_and_makes_parts_wait():
    cool, hot = (run(HYBRID, "--set", f"idle={idle}")["statistics"] for idle in (60, 180))
    assert cool["energy.value"]["last"] < hot["energy.value"]["last"]
    assert cool["curing.wait"]["mean"] > hot["curing.wait"]["mean"]


def test_an_oven_that_never_gets_hot_cures_nothing():
    statistics = run(HYBRID, "--set", "heater=2")["statistics"]
    assert statistics["cured.arrived"]["count"] == 0
    # 2 kW against walls that lose 25 W/K, in a room at 20 degC.
    assert statistics["temperature.value"]["last"] == pytest.approx(100, abs=0.1)
    assert statistics["energy.value"]["last"] == pytest.approx(2 * 8, rel=0.005)
