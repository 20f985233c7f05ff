#include "tests/coordinator/model/model_folder.hpp"

using namespace aggsim;
using namespace aggsim::coordinator;
using namespace aggsim::coordinator::testing;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

const char* const shop = R"(clock:
  unit: 1 min
  origin: 2026-01-05 08:00
  until: 8 h
  warmup: 30
  max_microsteps: 500
seed: 010
parameters:
  barbers: 1
aggregates:
  door:
    type: source
    params:
      interval: uniform(12, 24)
  barber:
    type: station
    params:
      channels: $barbers
  exit:
    type: sink
links:
  - door.out -> barber.in
  - from: barber.out
    to: exit.in
    delay: 30 s
)";

const char* const cell = R"(parameters: {time: 1}
aggregates:
  work: {type: station, params: {service: $time}}
  move: {type: delay, params: {time: 4}}
links: [self.in -> work.in, work.out -> move.in, move.out -> self.out]
)";

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

// What an aggregate is given for `value`, beside those parameters.
Setting given(const std::string& parameters, const std::string& value) {
  const Loaded loaded("clock: {unit: 1 min}\nparameters: " + parameters +
                      "\naggregates:\n  a:\n    type: t\n    params:\n      p: " + value + "\n");
  REQUIRE(loaded.said().empty());
  return loaded["a"].params.at(0);
}

}  // namespace

TEST_CASE("a model has its clock, and its aggregates in order of name with their lines", "[model]") {
  const Loaded loaded(shop);
  const Model& model = loaded.model;
  REQUIRE(loaded.said().empty());
  CHECK(model.name == "m");
  CHECK(model.seed == 10);
  CHECK(model.clock.unit == Unit(1min));
  CHECK(model.clock.until == Time(8h));
  CHECK(model.clock.warmup == Time(30min));
  CHECK(model.clock.origin->has_date);
  CHECK(model.clock.max_microsteps == 500);
  CHECK(loaded.names() == Texts{"barber", "door", "exit"});
  CHECK(loaded.links() == Texts{"barber.out -> exit.in +0.5 min", "door.out -> barber.in"});
  CHECK(loaded["barber"].place.line == 15);
  CHECK(loaded["barber"].type_line == 16);
  CHECK(loaded["barber"].params.at(0).line == 18);
  CHECK(model.links[0].to->place.line == 24);
  CHECK(model.files == Texts{loaded.folder / "m.yaml"});
  CHECK(model.warnings.empty());
}

TEST_CASE("a file as editors save it gives the same model", "[model]") {
  const std::string text = GENERATE(
      replaced(shop, "\n", "\r\n"), replaced(shop, "\n", "\r"), "\xEF\xBB\xBF" + std::string(shop),
      replaced(shop, " -> ", "->"), replaced(shop, "\n", " \t\n"), replaced(shop, "\n", "  # caf\xE9\n\n"),
      replaced(shop, "1 min", "min"), "---\n" + std::string(shop) + "...\n", shop + std::string("  -\n\t\n"),
      replaced(shop, "type: sink", "type:\tsink\n    params:"));
  CAPTURE(text);
  const Loaded loaded(text);
  REQUIRE(loaded.said().empty());
  CHECK(loaded.links() == Texts{"barber.out -> exit.in +0.5 min", "door.out -> barber.in"});
  CHECK(loaded["door"].params.at(0).text == "uniform(12, 24)");
}

TEST_CASE("empty sections, and JSON indented with tabs, are accepted", "[model]") {
  CHECK(Loaded("clock:\nparameters:\naggregates: {a: {type: sink}}\nlinks:\n").said().empty());
  CHECK(Loaded("{\n\t\"aggregates\": {\n\t\t\"a\": {\"type\": \"sink\"}\n\t}\n}\n").said().empty());
}

TEST_CASE("a map's own keys win over those that it merges", "[model]") {
  const Loaded loaded(R"(aggregates:
  a: &desk {type: station, group: g, params: &usual {service: 1, queue: 2}}
  b: {params: {<<: [*usual], queue: 5}, <<: *desk}
  c: *desk
)");
  REQUIRE(loaded.said().empty());
  CHECK(loaded["b"].group == "g");
  CHECK(loaded["b"].params.size() == 2);
  CHECK(loaded["b"].params.at(0).text == "5");
  CHECK(loaded["c"].params.at(1).text == "2");
}

TEST_CASE("the command line changes parameters, seed, until and step", "[model]") {
  const Loaded loaded(
      shop, {.parameters = {{"barbers", "2"}, {"barbers", "3"}}, .seed = 7, .until = "90", .step = "30 s"});
  REQUIRE(loaded.said().empty());
  CHECK(loaded["barber"].params.at(0).text == "3");
  CHECK(loaded.model.parameters.at(0).key == "barbers");
  CHECK(loaded.model.parameters.at(0).text == "3");
  CHECK(loaded.model.seed == 7);
  CHECK(loaded.model.clock.until == Time(90min));
  CHECK(loaded["door"].step == Period(30s));
  CHECK(Loaded(shop, {.parameters = {{"barbers", "[1, 2]"}}})["barber"].params.at(0).items.size() == 2);
  CHECK_THAT(Loaded(shop, {.parameters = {{"barber", "2"}}}).said(), Contains("did you mean \"barbers\"?"));
  CHECK_THAT(Loaded(shop, {.until = "soon"}).said(), Catch::StartsWith("--until: "));
}

TEST_CASE("a path from --set is sought beside the model, and then in the current folder", "[model]") {
  const Files files{{"sub/m.yaml", "parameters: {f: }\naggregates: {a: {type: t, params: {file: $f}}}"},
                    {"sub/both.csv", ""},
                    {"both.csv", ""},
                    {"here.csv", ""}};
  CHECK(Loaded(files, {.parameters = {{"f", "both.csv"}}}, "sub/m.yaml")["a"].params.at(0).folder.empty());
  const Loaded loaded(files, {.parameters = {{"f", "here.csv"}}}, "sub/m.yaml");
  CHECK(loaded["a"].params.at(0).folder == loaded.folder);
}

TEST_CASE("a parameter stands as if in brackets in an expression, and as its text elsewhere", "[model]") {
  CHECK(given("{x: 1 + 2}", "$x * 3").text == "1 + 2 * 3");
  CHECK(given("{x: 1 + 2}", "$x * 3").formula() == "(1 + 2) * 3");
  CHECK(given("{x: -2}", "$x^2").formula() == "(-2)^2");
  CHECK(given("{x: 1 + 2, y: $x * 2}", "1 / $y").formula() == "1 / ((1 + 2) * 2)");
  CHECK(given("{x: 8}", "$x h").formula() == "8 h");
  CHECK(given("{x: a b}", "kind == '$x'").formula() == "kind == 'a b'");
  CHECK(given("{день: 3}", "day-$день.csv").text == "day-3.csv");
  CHECK(given("{x: 1}", "$$x costs $$$x").text == "$x costs $1");
  CHECK(given("{x: $$y, y: 2}", "$x").text == "$y");
}

TEST_CASE("$(...) is computed from parameters, in the clock's unit", "[model]") {
  CHECK(given("{n: 1 + 2}", "$(n * 2)").text == "6");
  CHECK(given("{n: 3}", "$($n - $(n - 1))").text == "1");
  CHECK(given("{n: 1000}", "$(n * n)").text == "1000000");
  CHECK(given("{n: 0}", "$(-n)").text == "0");
  CHECK(given("{t: 1 h}", "$(t + 30 s)").text == "60.5");
  CHECK(given("{f: log}", "$(f)_2.csv").text == "log_2.csv");
  CHECK(given("{mode: fast, on: true}", "$(if(on and mode == 'fast', 1, 2))").text == "1");
  CHECK(given("{n: 1}", "$(if(n, ')', 'b'))").formula() == "')'");
}

TEST_CASE("a parameter may be a list or a map, and may give a key", "[model]") {
  const Setting times = given("{t: 5, all: [0, $t]}", "$all");
  REQUIRE(times.kind == Setting::Kind::list);
  CHECK(times.key == "p");
  CHECK(times.items.at(1).text == "5");
  CHECK(times.items.at(1).key.empty());
  CHECK(times.items.at(1).line == 7);
  CHECK(given("{opens: 8 h}", "{$opens: 1}").items.at(0).key == "8 h");
}

TEST_CASE("the clock may use parameters, its unit too", "[model]") {
  const Loaded loaded(
      "parameters: {u: 1 h, t: $(1 d)}\nclock: {unit: $u, until: $t}\naggregates: {a: {type: t}}");
  REQUIRE(loaded.said().empty());
  CHECK(loaded.model.parameters.at(1).text == "24");
  CHECK(loaded.model.clock.until == Time(24h));
}

TEST_CASE("a step with no until is marked for the judgement of stop links", "[model]") {
  CHECK(Loaded("clock:\n  step: 1\naggregates: {a: {type: t}}").model.step_without_until->line == 2);
  CHECK(Loaded("aggregates: {a: {type: t, step: 1}}").model.step_without_until.has_value());
  CHECK_FALSE(
      Loaded("clock: {step: 1}\naggregates: {a: {type: t}}", {.until = "5"}).model.step_without_until);
  CHECK_FALSE(Loaded("aggregates: {a: {type: t}}").model.step_without_until);
}

TEST_CASE("[*] joins, copies and pairs, and `for` counts both its ends", "[model]") {
  const Loaded loaded(R"(parameters: {n: 2}
aggregates:
  a: {type: t, count: $n, params: {p: $index}}
  b: {type: t, count: 2}
  c: {type: t}
  none: {type: t, count: 0}
links:
  - a[*].join -> c.in
  - c.copy -> b[*].in
  - a[*].pair -> b[*].in
  - c.out -> none[*].in
  - for: i in 0..$(n-1)
    from: b[$i].ring
    to: b[$((i+1) % n)].in
    delay: $i
  - {for: i in 2..$n - 1, from: c.never, to: run.stop}
  - c.done -> run.stop
)");
  REQUIRE(loaded.said().empty());
  CHECK(loaded["a[1]"].params.at(0).text == "1");
  CHECK(loaded.links() == Texts{"a[0].join -> c.in", "a[0].pair -> b[0].in", "a[1].join -> c.in",
                                "a[1].pair -> b[1].in", "b[0].ring -> b[1].in", "b[1].ring -> b[0].in +1 s",
                                "c.copy -> b[0].in", "c.copy -> b[1].in", "c.done -> run.stop"});
}

TEST_CASE("a repeated link is kept, with a warning", "[model]") {
  const Loaded loaded(
      "aggregates: {a: {type: t}}\nlinks:\n- a.out -> a.in\n- {from: a.out, to: a.in, delay: 1}\n- "
      "a.out->a.in");
  CHECK(loaded.said().empty());
  CHECK(loaded.links().size() == 3);
  REQUIRE(loaded.model.warnings.size() == 1);
  CHECK_THAT(loaded.model.warnings[0], Contains("m.yaml:5: a.out is linked to a.in more than once"));
}

TEST_CASE("a submodel's aggregates are named after it, and links pass its outer ports", "[model]") {
  const Loaded loaded(Files{{"cell.yaml", cell}, {"m.yaml", R"(aggregates:
  door: {type: source}
  cell: {model: cell.yaml, count: 2, params: {time: $(index + 1)}}
links:
  - door.out -> cell[0].in
  - cell[0].out -> cell[1].in
)"}});
  REQUIRE(loaded.said().empty());
  CHECK(loaded.names() == Texts{"cell[0].move", "cell[0].work", "cell[1].move", "cell[1].work", "door"});
  CHECK(loaded["cell[1].work"].params.at(0).text == "2");
  CHECK(loaded["cell[1].work"].params.at(0).line == 3);
  CHECK(loaded.links() == Texts{"cell[0].move.out -> cell[1].work.in", "cell[0].work.out -> cell[0].move.in",
                                "cell[1].work.out -> cell[1].move.in", "door.out -> cell[0].work.in"});
  REQUIRE(loaded.model.loose_outputs.size() == 1);
  CHECK(port_name(loaded.model, loaded.model.loose_outputs[0]) == "cell[1].move.out");
  CHECK(loaded.model.files.size() == 2);
}

TEST_CASE("delays add up along outer ports, which may branch or pass straight through", "[model]") {
  const Loaded loaded(Files{
      {"pipe.yaml",
       "links: [{from: self.in, to: self.out, delay: 2}, self.in -> self.tap, self.in -> self.unused]"},
      {"m.yaml", R"(aggregates: {a: {type: t}, b: {type: t}, p: {model: pipe.yaml}, q: {model: pipe.yaml}}
links: [{from: a.out, to: p.in, delay: 1}, p.out -> q.in, q.out -> b.in, p.tap -> run.stop])"}});
  REQUIRE(loaded.said().empty());
  CHECK(loaded.links() == Texts{"a.out -> b.in +5 s", "a.out -> run.stop +1 s"});
}

TEST_CASE("a submodel can be checked alone, with a warning", "[model]") {
  const Loaded loaded(cell);
  CHECK(loaded.said().empty());
  CHECK(loaded.model.loose_inputs.size() == 1);
  CHECK_THAT(loaded.model.warnings.at(0), Contains("lead nowhere"));
}

TEST_CASE("step, group and host are inherited unless an inner aggregate has its own", "[model]") {
  const Loaded loaded(Files{{"in.yaml",
                             "clock: {unit: 60 s, until: 1, step: 9}\nseed: 9\naggregates: {a: {type: t}, b: "
                             "{type: t, step: 3, group: own, host: far}}"},
                            {"mid.yaml", "aggregates: {y: {model: in.yaml}}"},
                            {"m.yaml",
                             "clock: {unit: 1 min, until: 5, step: 1}\naggregates: {x: {model: mid.yaml, "
                             "count: 1, step: 2, group: g$index, host: near}, z: {type: t}}"}});
  REQUIRE(loaded.said().empty());
  CHECK(loaded["x[0].y.a"].step == Period(2min));
  CHECK(loaded["x[0].y.a"].group == "g0");
  CHECK(loaded["x[0].y.a"].machine == "near");
  CHECK(loaded["x[0].y.b"].step == Period(3min));
  CHECK(loaded["x[0].y.b"].group == "own");
  CHECK(loaded["x[0].y.b"].machine == "far");
  CHECK(loaded["z"].step == Period(1min));
  CHECK(loaded.model.clock.until == Time(5min));
  CHECK(loaded.model.seed == 1);
}

TEST_CASE("a path stays relative to the file that wrote it", "[model]") {
  const Loaded loaded(Files{{"parts/in.yaml", R"(parameters: {file: own.csv, dir: ., tool: ./own, part: }
aggregates:
  a: {command: [$tool, ./arg], params: {whole: $file, below: $dir/x.csv, named: $file.bak}}
  b: {model: $part}
  c: {command: [python3, pump.py]}
)"},
                            {"parts/pump.py", ""},
                            {"cell.yaml", cell},
                            {"m.yaml", R"(aggregates:
  given: {model: parts/in.yaml, params: {file: top.csv, dir: data, tool: bin/top, part: cell.yaml}}
  plain: {model: parts/in.yaml, params: {part: cell.yaml}}
)"}});
  REQUIRE(loaded.said().empty());
  CHECK(loaded["given.a"].params.at(0).folder == loaded.folder);
  CHECK(loaded["given.a"].params.at(1).folder == loaded.folder);
  CHECK(loaded["given.a"].params.at(2).folder.empty());
  CHECK(loaded["given.a"].command == Texts{loaded.folder / "bin/top", "./arg"});
  CHECK(loaded["given.b.work"].place.file->path == "cell.yaml");
  CHECK(loaded["plain.a"].params.at(0).folder.empty());
  CHECK(loaded["plain.a"].place.file->folder == loaded.folder / "parts");
  CHECK(loaded["plain.a"].command.at(0) == loaded.folder / "parts/own");
  CHECK(loaded["plain.c"].command == Texts{"python3", loaded.folder / "parts/pump.py"});
}

TEST_CASE("a long chain of outer ports with many senders gives one link for each", "[model]") {
  const Loaded loaded(Files{{"pipe.yaml", "links: [self.in -> self.out, self.in -> self.unused]"},
                            {"m.yaml", R"(parameters: {n: 100000}
aggregates: {a: {type: t, count: $n}, p: {model: pipe.yaml, count: $n}, z: {type: t}}
links:
  - a[*].out -> p[0].in
  - {for: i in 1..$n - 1, from: "p[$(i - 1)].out", to: "p[$i].in", delay: 1}
  - p[$(n - 1)].out -> z.in
)"}});
  REQUIRE(loaded.said().empty());
  REQUIRE(loaded.model.links.size() == 100'000);
  CHECK(loaded.model.links.back().delay == Duration(99'999s));
}
