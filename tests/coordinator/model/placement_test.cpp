#include "coordinator/model/placement.hpp"

#include <random>
#include <sstream>

#include "coordinator/model/graph.hpp"
#include "proto/core/digraph.hpp"
#include "tests/coordinator/model/model_folder.hpp"

using namespace aggsim;
using namespace aggsim::coordinator;
using namespace aggsim::coordinator::testing;
using Catch::Contains;

namespace {

// A model of the aggregates a to e, of a standard type unless `keys` gives them others.
std::string five(const std::string& links, const std::map<char, std::string>& keys = {}) {
  std::string text = "links: [" + links + "]\naggregates:\n";
  for (const char name : std::string("abcde"))
    text += fmt::format("  {}: {{type: t, {}}}\n", name, keys.contains(name) ? keys.at(name) : "");
  return text;
}

// What hosts have said: a command that begins with "s" serves the standard types too, and "py…" is a script.
Program known_program(const AggregateSpec& aggregate) {
  Program program = written_program(aggregate);
  if (aggregate.command.empty()) return program;
  program.is_interpreter = aggregate.command[0].starts_with("py");
  program.serves_standard_types = program.is_interpreter || aggregate.command[0].starts_with("s");
  program.serves_groups = aggregate.command[0] != "alone";
  if (program.is_interpreter) program.words = {"python3"};
  return program;
}

// "a bc d" for three hosts.
std::string placed(const std::string& text, Grouping grouping) {
  Loaded loaded(text);
  Texts hosts;
  for (const HostPlan& host : place_aggregates(loaded.model, grouping, loaded.mistakes, known_program)) {
    hosts.emplace_back();
    for (const std::uint32_t index : host.aggregates) hosts.back() += loaded.model.aggregates[index].name;
  }
  REQUIRE(loaded.said().empty());
  return fmt::format("{}", fmt::join(hosts, " "));
}

std::string explained(const std::string& text, Grouping grouping = Grouping::as_written) {
  Loaded loaded(text);
  REQUIRE(loaded.said().empty());
  return explain_round_trips(loaded.model,
                             place_aggregates(loaded.model, grouping, loaded.mistakes, known_program));
}

std::string drawn(const Files& files, const GraphNotes& notes = {}) {
  Loaded loaded(files);
  REQUIRE(loaded.said().empty());
  return to_dot(loaded.model, place_aggregates(loaded.model, Grouping::as_written, loaded.mistakes), notes);
}

// The labels of clusters and nodes, nested as they are: "outer(a inner(b))".
std::string nesting_of(const std::string& dot) {
  std::istringstream lines(dot);
  std::string result;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t start = line.find("[label=\"");
    if (line.ends_with(" }")) result += ")";
    if (start == std::string::npos || line.find(" -> ") != std::string::npos) continue;
    if (!result.empty() && result.back() != '(') result += " ";
    result += line.substr(start + 8, line.find_first_of("\"\\", start + 8) - start - 8);
    if (line.find("graph [") != std::string::npos) result += "(";
  }
  return result;
}

const char* const chain = "a.o -> b.i, b.o -> c.i, c.o -> d.i, d.o -> e.i";
const char* const rework = "a.o -> b.i, b.o -> c.i, c.o -> d.i, d.o -> b.i, d.p -> e.i";

}  // namespace

TEST_CASE("each aggregate has a process unless the model groups it", "[placement]") {
  Loaded loaded(five(chain, {{'b', "group: g"}, {'d', "group: g"}, {'e', "group: alone"}}));
  const std::vector<HostPlan> hosts = place_aggregates(loaded.model, Grouping::as_written, loaded.mistakes);
  REQUIRE(hosts.size() == 4);
  CHECK(hosts[1].name == "group g");
  CHECK(hosts[1].aggregates == std::vector<std::uint32_t>{1, 3});
  CHECK_FALSE(hosts[1].optional);
  CHECK(hosts[3].name == "e");
  const std::vector<HostPlan> all = place_aggregates(loaded.model, Grouping::all, loaded.mistakes);
  CHECK(all.at(0).name == "a+4 more");
  CHECK(all.at(0).optional);
}

TEST_CASE("a group whose members cannot share a process is a mistake", "[placement]") {
  const std::string key = GENERATE("command: pump", "host: far", "attach: true");
  Loaded loaded(five("", {{'a', "group: g"}, {'b', "group: g, count: 3, " + key}}));
  place_aggregates(loaded.model, Grouping::as_written, loaded.mistakes, known_program);
  CHECK(loaded.mistakes.lines().size() == 1);
  CHECK_THAT(loaded.said(), Contains("m.yaml:4: group \"g\" is one process"));
}

TEST_CASE("--group all joins what one executable serves on one machine, and nothing attached",
          "[placement]") {
  CHECK(placed(five(chain), Grouping::all) == "abcde");
  CHECK(placed(five("", {{'b', "command: p"}, {'c', "command: [p, x]"}, {'d', "command: p"}}),
               Grouping::all) == "ae bd c");
  CHECK(placed(five(chain, {{'a', "attach: true"}, {'b', "attach: true"}, {'c', "host: far"}}),
               Grouping::all) == "a b c de");
}

TEST_CASE("standard types join a program that serves them too, and scripts their interpreter",
          "[placement]") {
  CHECK(placed(five(chain, {{'b', "command: py1"}, {'d', "command: py2"}}), Grouping::all) == "abcde");
  CHECK(placed(five(rework, {{'c', "command: s"}}), Grouping::automatic) == "a bcd e");
  CHECK(placed(five(chain, {{'b', "command: s, group: g"}, {'a', "group: g"}}), Grouping::as_written) ==
        "ab c d e");
  CHECK(placed(five(chain, {{'c', "command: s, env: {A: 1}"}}), Grouping::all) == "ab c de");
  const std::string two_loops = "a.o -> b.i, b.o -> a.i, c.o -> d.i, d.o -> c.i, d.p -> e.i";
  CHECK(placed(five(two_loops, {{'b', "command: s1"}, {'d', "command: s2"}}), Grouping::all) == "ab cde");
}

TEST_CASE("--group all makes no loop of a chain", "[placement]") {
  const auto all = [](const std::string& text) { return placed(text, Grouping::all); };
  CHECK(all(five(chain, {{'c', "command: p"}})) == "ab c de");
  CHECK(all(five(chain, {{'b', "command: p"}, {'d', "command: p"}})) == "a b c d e");
  CHECK(all(five(chain, {{'b', "command: alone"}, {'c', "command: alone"}})) == "a b c de");
  CHECK(all(five("a.o -> c.i, b.o -> c.i", {{'b', "command: p"}})) == "acde b");
  CHECK(all(five(rework, {{'c', "command: p"}})) == "abde c");
  CHECK(all(five(std::string(chain) + ", {from: e.o, to: a.i, delay: 9}", {{'c', "command: p"}})) ==
        "ab c de");
}

TEST_CASE("--group all joins all that it can without putting a link on a new loop", "[placement]") {
  std::mt19937 draw(GENERATE(range(0U, 300U)));
  const std::array<std::vector<std::string>, 8> commands{
      {{}, {}, {}, {"p"}, {"q"}, {"s"}, {"py"}, {"alone"}}};
  Model model;
  model.aggregates.resize(10);
  for (AggregateSpec& aggregate : model.aggregates) aggregate.command = commands.at(draw() % commands.size());
  model.links.resize(draw() % 16);
  for (LinkSpec& link : model.links) {
    link.from.aggregate = draw() % 10;
    link.to.emplace().aggregate = draw() % 10;
    link.delay = Duration::from_ns(draw() % 3 / 2);
  }
  using Places = std::vector<std::uint32_t>;
  const auto is_on_loop = [&](const LinkSpec& tested, const Places& place, bool without_delay) {
    Digraph graph(place.size());
    for (const LinkSpec& link : model.links) {
      if (link.delay == Duration() || !without_delay)
        graph[place[link.from.aggregate]].push_back(place[link.to->aggregate]);
    }
    const std::uint32_t from = place[tested.from.aggregate];
    const std::uint32_t to = place[tested.to->aggregate];
    return from != to && (tested.delay == Duration() || !without_delay) && reached_from(graph, {to})[from];
  };
  const auto has_new_loop = [&](const Places& place) {
    const Places apart{0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    return std::ranges::any_of(model.links, [&](const LinkSpec& link) {
      return (is_on_loop(link, place, false) && !is_on_loop(link, apart, false)) ||
             (is_on_loop(link, place, true) && !is_on_loop(link, apart, true));
    });
  };

  Mistakes mistakes;
  const std::vector<HostPlan> hosts = place_aggregates(model, Grouping::all, mistakes, known_program);
  Places place;
  for (const std::optional<std::uint32_t> host : hosts_of_aggregates(model, hosts))
    place.push_back(host.value());
  CHECK_FALSE(has_new_loop(place));
  for (std::uint32_t one = 0; one < hosts.size(); ++one) {
    for (const std::uint32_t index : hosts[one].aggregates)
      CHECK(may_share(hosts[one].program, known_program(model.aggregates[index])));
    for (std::uint32_t other = 0; other < one; ++other) {
      Places joined = place;
      std::ranges::replace(joined, other, one);
      CHECK((!can_share(hosts[one].program, hosts[other].program) || has_new_loop(joined)));
    }
  }
}

TEST_CASE("thousands of like cells take as few processes as one does", "[placement]") {
  Loaded loaded(
      R"(aggregates: {a: {type: t, count: 5000}, b: {command: p, count: 5000}, c: {type: t, count: 5000}}
links:
  - {for: i in 0..4999, from: 'a[$i].o', to: 'b[$i].i'}
  - {for: i in 0..4999, from: 'b[$i].o', to: 'c[$i].i'}
  - {for: i in 0..4999, from: 'c[$i].o', to: 'b[$i].i'})");
  CHECK(place_aggregates(loaded.model, Grouping::all, loaded.mistakes).size() == 3);
}

TEST_CASE("--group auto joins loops without delay, and what lies between", "[placement]") {
  const auto automatic = [](const std::string& text) { return placed(text, Grouping::automatic); };
  CHECK(automatic(five(chain)) == "a b c d e");
  CHECK(automatic(five(rework)) == "a bcd e");
  CHECK(automatic(five("a.o -> b.i, {from: b.o, to: a.i, delay: 1}")) == "a b c d e");
  CHECK(automatic(five("a.o -> b.i, b.o -> a.i, b.o -> c.i, c.o -> d.i, d.o -> c.i")) == "ab cd e");
  CHECK(automatic(five("a.o -> b.i, b.o -> a.i, {from: a.o, to: c.i, delay: 1}, c.o -> b.i")) == "abc d e");
  CHECK(automatic(five(rework, {{'c', "command: p"}})) == "a bd c e");
  CHECK(automatic(five(rework, {{'d', "group: g"}, {'e', "group: g"}})) == "a bcde");
  CHECK(automatic(five(chain, {{'b', "group: g"}, {'d', "group: g"}})) == "a bcd e");
}

TEST_CASE("--group auto joins a stop link without delay to all that feeds it", "[placement]") {
  CHECK(placed(five("a.o -> b.i, b.o -> c.i, c.o -> run.stop, c.o -> d.i"), Grouping::automatic) ==
        "abc d e");
  CHECK(placed(five("a.o -> run.stop, d.o -> e.i, e.o -> run.stop"), Grouping::automatic) == "ade b c");
  CHECK(placed(five("a.o -> b.i, {from: b.o, to: run.stop, delay: 1}"), Grouping::automatic) == "a b c d e");
}

TEST_CASE("a ring of 100,000 aggregates is placed and explained", "[placement]") {
  Loaded loaded(
      "aggregates: {a: {type: t, count: 100000}}\nlinks: [{for: i in 0..99999, from: 'a[$i].o', to: 'a[$((i "
      "+ 1) % 100000)].i'}]");
  CHECK(place_aggregates(loaded.model, Grouping::automatic, loaded.mistakes).size() == 1);
  CHECK_THAT(explain_round_trips(loaded.model,
                                 place_aggregates(loaded.model, Grouping::as_written, loaded.mistakes)),
             Contains("a[7] -> (99992 more) -> a[0]"));
}

TEST_CASE("round trips are put down to the loop or stop link with the least delay", "[placement]") {
  CHECK(explained(five(chain)).empty());
  CHECK(explained(five(rework), Grouping::automatic).empty());
  CHECK(explained(five("a.o -> run.stop"), Grouping::all).empty());
  CHECK_THAT(explained(five(rework)), Contains("b -> c -> d -> b (m.yaml:1)") && Contains("--group auto"));
  CHECK_THAT(explained(five(rework, {{'c', "command: p"}})), Contains("cannot share a process"));
  CHECK_THAT(explained(five(rework, {{'c', "command: py"}})), Contains("--group auto"));
  CHECK_THAT(explained(five(chain, {{'b', "group: g"}, {'d', "group: g"}})), Contains("two ends of a chain"));
  CHECK_THAT(explained(five("a.o -> a.i")), Contains("a -> a") && Contains("`group`"));
  const std::string slow = "a.o -> b.i, {from: b.o, to: a.i, delay: 9}, ";
  CHECK_THAT(explained(five(slow + "c.o -> d.i, {from: d.o, to: c.i, delay: 2}")),
             Contains("c -> d -> c") && Contains("each 2 s"));
  CHECK_THAT(explained(five(slow + "b.done -> run.stop")),
             Contains("b.done -> run.stop") && Contains("--group auto"));
}

TEST_CASE("submodels and groups are drawn as nested clusters", "[graph]") {
  const std::string dot = drawn({{"cell.yaml",
                                  "parameters: {g: }\naggregates: {a: {type: t}, b: {type: t, group: $g}}\n"
                                  "links: [self.in -> a.in, a.out -> b.in, b.out -> self.out]"},
                                 {"m.yaml", R"(aggregates:
  split: {model: cell.yaml, params: {g: line}}
  whole: {model: cell.yaml, group: line, params: {g: line}}
  x: {type: t, group: line}
  y: {type: t}
links: [split.out -> y.in, y.out -> whole.in, whole.out -> x.in]
)"}});
  CHECK(nesting_of(dot) == "split(a group line(b)) y group line(whole(a b) x)");
}

TEST_CASE("a loop is drawn from where signals enter it", "[graph]") {
  CHECK(nesting_of(drawn({{"m.yaml", five("e.o -> c.i, c.o -> a.i, a.o -> d.i, d.o -> c.i, d.p -> b.i")}})) ==
        "e c a d b");
}

TEST_CASE("links are drawn with their ports and delays, and with a caller's notes", "[graph]") {
  const std::string dot =
      drawn({{"m.yaml", five("a.out -> b.in, {from: b.length, to: c.load, delay: 2}, c.done -> run.stop")}},
            {.aggregates = {{1, {"80% busy", "#ff0000"}}}, .links = {{0, {"42", 2.5}}}});
  CHECK_THAT(dot, Contains(R"("b" [label="b\nt\n80% busy", fillcolor="#ff0000"];)"));
  CHECK_THAT(dot, Contains(R"("a" -> "b" [label="42", tooltip="a.out → b.in", penwidth=2.50];)"));
  CHECK_THAT(dot, Contains(R"("b" -> "c" [label="length → load\ndelay 2 s")"));
  CHECK_THAT(dot, Contains(R"("c" -> "run" [label="done")"));
}

TEST_CASE("a user's text stays text in a graph", "[graph]") {
  const std::string dot = drawn({{"m.yaml", R"(name: 'x"] \'
aggregates: {node: {type: '\N &lt; "'}})"}});
  CHECK_THAT(dot, Contains(R"(digraph "x\"] \\" {)"));
  CHECK_THAT(dot, Contains(R"("node" [label="node\n\\N &amp;lt; \""];)"));
}
