"""Tables with several columns and interpolation, and `reduce`."""
import pytest
from harness import write
from pytest import approx
from solvers import Run, alone, failure, member

WEATHER = "Time,Temperature,Note,wind\n1,10,mild,0\n3,14,,4\n3,20,front,4\n4,22,,0\n"


def weather(folder, kind, text=WEATHER, **params):
    write(folder, "weather.csv", text)
    return kind("table", file="weather.csv", outputs=["temperature", "wind"], **params)


@pytest.mark.parametrize("kind", [alone, member])
def test_each_column_has_an_output(tmp_path, kind):
    done = Run(tmp_path, {"sky": weather(tmp_path, kind)}, seen=["sky.temperature", "sky.wind"], until=4,
               **({"period": 9} if kind is member else {}))
    assert done.values("sky.temperature") == {1: 10, 3: 20, 4: 22}
    assert done.values("sky.wind") == {1: 0, 3: 4, 4: 0}


def test_a_linear_table_is_sampled_until_its_last_row(tmp_path):
    sky = weather(tmp_path, alone, interpolate="linear", period=0.75)
    assert Run(tmp_path, {"sky": sky}, seen=["sky.temperature"], until=9).values("sky.temperature") \
        == {0: 10, 0.75: 10, 1.5: 11, 2.25: 12.5, 3: 20, 3.75: 21.5, 4.5: 22}


def test_in_a_solver_a_linear_table_is_followed_between_samples(tmp_path):
    done = Run(tmp_path, {"sky": weather(tmp_path, member, interpolate="linear"),
                          "sum": member("ode", inputs=["u"], states={"x": 0}, rates={"x": "u"})},
               ["sky.temperature -> sum.u"], ["sum.x"], until=5, period=2.5)
    assert done.last("sum.x") == approx(10 + 24 + 21 + 22)
    assert done.times("sum.x") == [0, 2.5, 3, 5]


def test_a_line_runs_from_the_end_of_one_cycle_to_the_start_of_the_next(tmp_path):
    sky = weather(tmp_path, alone, "time,temperature,wind\n06:00,0,1\n18:00,12,1\n", interpolate="linear",
                  period="6 h", repeat="1 d")
    done = Run(tmp_path, {"sky": sky}, seen=["sky.temperature"], until=30,
               clock={"unit": "1 h", "origin": "09:00"})
    assert done.values("sky.temperature") == approx({0: 3, 6: 9, 12: 9, 18: 3, 24: 3, 30: 9})


@pytest.mark.parametrize("params, words", [
    ({"outputs": ["tempreature"]}, 'did you mean "Temperature"'),
    ({"interpolate": "linear"}, 'needs a "period"'),
    ({"period": 1}, 'is for "interpolate: linear"'), ({"interpolate": "cubic"}, "linear"),
    ({"outputs": ["wind", "wind"]}, 'two outputs are named "wind"')])
def test_a_wrong_table_is_a_mistake(tmp_path, params, words):
    sky = weather(tmp_path, alone)
    sky["params"] |= params
    assert words in failure(tmp_path, {"sky": sky}, status=2)


@pytest.mark.parametrize("kind", [alone, member])
def test_reduce_holds_the_last_value_of_each_link_that_has_sent(tmp_path, kind):
    done = Run(tmp_path, {"sky": weather(tmp_path, alone),
                          "meter": alone("table", points={2: 3000}, units={"out": "W"}),
                          "all_of": kind("reduce", units={"sum": "kW"})},
               ["sky.temperature -> all_of.in", "sky.wind -> all_of.in", "meter.out -> all_of.in"],
               [f"all_of.{name}" for name in ("sum", "mean", "min", "max")], until=4.5,
               **({"period": 1.25} if kind is member else {}))
    assert done.times("all_of.sum") == ([1, 2, 3, 4] if kind is alone else [1.25, 2.5, 3.75, 4.5])
    assert [list(done.values(f"all_of.{name}").values()) for name in ("sum", "mean", "min", "max")] \
        == [[10, 13, 27, 25], approx([5, 13 / 3, 9, 25 / 3]), [0, 0, 3, 0], [10, 10, 20, 22]]
