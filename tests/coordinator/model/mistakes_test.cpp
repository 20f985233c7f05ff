#include <random>

#include "tests/coordinator/model/model_folder.hpp"

using namespace aggsim;
using namespace aggsim::coordinator;
using namespace aggsim::coordinator::testing;
using Catch::Contains;
using Catch::StartsWith;

namespace {

struct Case {
  std::string text;
  int line;
  std::string says;
};

// Each model, saved as m.yaml beside the other files, has that mistake and no other.
void check_alone(const std::vector<Case>& cases, Files files = {}) {
  for (const Case& one : cases) {
    files["m.yaml"] = one.text;
    const Loaded loaded(files);
    CAPTURE(one.text.substr(0, 500), loaded.said());
    CHECK(loaded.mistakes.lines().size() == 1);
    CHECK_THAT(loaded.said(), StartsWith(one.line == 0 ? "m.yaml: " : fmt::format("m.yaml:{}: ", one.line)) &&
                                  Contains(one.says));
  }
}

// Both put `text` on line 2.
std::string aggregate(const std::string& text) { return "aggregates:\n  " + text + "\n"; }
std::string heading(const std::string& text) { return "aggregates: {a: {type: t}}\n" + text + "\n"; }
// Puts `text` on line 3.
std::string link(const std::string& text) {
  return "aggregates: {desk: {type: t}, two: {type: t, count: 2}, three: {type: t, count: 3}, pipe: {model: "
         "pipe.yaml}}\nlinks:\n  - " +
         text + "\n";
}

// Lines a0, a1, …, each of which uses the one before it ten times.
std::string tenfold(const std::string& first, const std::string& mark, const std::string& use) {
  std::string text = fmt::format("aggregates: {{a: {{type: t}}}}\nparameters:\n  a0: {}\n", first);
  for (int at = 1; at < 12; ++at) {
    const std::string anchor = mark.empty() ? "" : fmt::format("{}a{} ", mark, at);
    text += fmt::format("  a{}: {}[{}]\n", at, anchor,
                        fmt::join(Texts(10, fmt::format("{}a{}", use, at - 1)), ", "));
  }
  return text;
}

}  // namespace

TEST_CASE("a file that is not readable YAML gets a message that names the cause", "[model]") {
  check_alone({
      {"", 0, "empty"},
      {"# nothing\n", 0, "empty"},
      {"name: x", 0, "no aggregates"},
      {"just words", 1, "must be a map"},
      {std::string("\xFF\xFE"
                   "a\0:\0",
                   6),
       0, "UTF-16"},
      {std::string("a\0:\0", 4), 0, "UTF-16"},
      {aggregate("a: {type: caf\xE9}"), 2, "UTF-8"},
      {aggregate("a: {type: t}\x04"), 2, "control character"},
      {"aggregates:\n\ta:\n\t\ttype: t\n", 2, "tab"},
      {aggregate("a:\n  \ttype: t"), 3, "tab"},
      {"aggregates:\n\xC2\xA0\xC2\xA0"
       "a: {type: t}\n",
       2, "no-break"},
      {heading("clock: {until: 8\xC2\xA0h}"), 2, "no-break"},
      {"clock:\n  unit:\xC2\xA0min\n  until: 1\n", 2, "no-break"},
      {"```yaml\nname: x\n```\n", 1, "Markdown"},
      {heading("name: “shop”"), 2, "curly"},
      {heading("name: \"shop\nlinks: [a.out -> a.in]"), 2, "never closed"},
      {heading("---\nname: x"), 2, "---"},
      {"{aggregates: {a: {type: t}}}\n,", 2, "comma"},
      {heading("links: [a[0].out -> a.in]"), 2, "needs quotes"},
      {heading("links:\n- a.out -> a.in\n  delay: 3"), 4, "`from` and `to`"},
      {heading("clock: {until: ${t}}"), 2, "without braces"},
      {heading("name: *x"), 2, "leading *"},
      {heading("name: \"C:\\data\""), 2, "backslash"},
      {heading("parameters: &p {x: *p}"), 2, "inside the value"},
  });
}

TEST_CASE("YAML's traps are explained where they bite", "[model]") {
  check_alone({
      {aggregate("a: {type: t, params: {service: uniform(1, 2)}}"), 2,
       "\"uniform(1, 2)\" at the comma; put it in quotes"},
      {aggregate("a: {type: t, params: {x: if(a, min(b, b), b), y: 1}}"), 2, "\"if(a, min(b, b), b)\""},
      {aggregate("a: {type: t, params: {times: [1, max(2, 3), 4]}}"), 2, "\"max(2, 3)\""},
      {aggregate("a: {type: t, params: {service: 1,5}}"), 2, "decimal point"},
      {aggregate("a: {type:sink}"), 2, "space after the colon"},
      {aggregate("a:\n    type:sink"), 3, "space after each colon"},
      {aggregate("a:\n    type: t\n    params:\n      when: !busy and y"), 5, "`not`"},
      {aggregate("a:\n    type: t\n    params:\n      when: ! busy"), 5, "`not`"},
      {aggregate("a: {type: t}\n  a: {type: u}"), 3, "\"a\" is given twice, first on line 2"},
      {aggregate("a: {type: t, <<: 3}"), 2, "merges a map"},
      {aggregate("- a: {type: t}"), 2, "remove the \"- \""},
      {aggregate("a:\n    type: t\n    params:\n      queue:\n\n\nlinks:"), 5, "\"queue\" has no value"},
  });
}

TEST_CASE("a wrong key or value is named, with the nearest valid one", "[model]") {
  check_alone({
      {"agregates: {a: {type: t}}\nlinks: [a.out -> a.in]", 1, "did you mean \"aggregates\"?"},
      {heading("clock: {untill: 10}"), 2, "did you mean \"until\"?"},
      {heading("clock: {until: -1}"), 2, "`until`"},
      {heading("clock: {until: [1]}"), 2, "one value"},
      {heading("clock: {unit: 0}"), 2, "at least 1 ns"},
      {heading("clock: {step: 0}"), 2, "`step`"},
      {heading("clock: {origin: noonish}"), 2, "`origin`"},
      {heading("clock: {warmup: 2, until: 1}"), 2, "ends after the run"},
      {heading("clock: {max_microsteps: 0}"), 2, "from 1 to"},
      {heading("seed: -1"), 2, "whole number"},
      {aggregate("a: {typ: t}"), 2, "did you mean \"type\"?"},
      {aggregate("a: {type: t, service: 1}"), 2, "under `params`"},
      {aggregate("a: {count: 1}"), 2, "needs a `type`"},
      {aggregate("a: {attach: false}"), 2, "needs a `type`"},
      {aggregate("a: {attach: maybe}"), 2, "true or false"},
      {aggregate("a: {type: t, model: x.yaml}"), 2, "remove one"},
      {aggregate("a-b: {type: t}"), 2, "letters, digits"},
      {aggregate("run: {type: t}"), 2, "reserved"},
      {aggregate("a: {type: t, count: 1.5}"), 2, "whole number"},
      {aggregate("a: {type: t, count: -1}"), 2, "0 or more"},
      {aggregate("a: {type: t, host: -oProxyCommand=x}"), 2, "not a machine's name"},
      {aggregate("a: {command: python3 pump.py}"), 2, "as a list"},
      {aggregate("a: {command: []}"), 2, "must be an executable"},
  });
}

TEST_CASE("a wrong use of a parameter is reported once", "[model]") {
  const auto using_as = [](const std::string& value) {
    return "parameters: {time: 'exponential(1)', all: [1], one: 1}\naggregates:\n  a: {type: t, count: 1000, "
           "params: {p: " +
           value + "}}";
  };
  check_alone({
      {using_as("$tiem"), 3, "did you mean \"time\"?"},
      {using_as("$(indx + 1)"), 3, "did you mean \"index\"?"},
      {using_as("$(time * 2)"), 3, "not known before the run"},
      {using_as("$(exponential(1))"), 3, "remove the \"$\""},
      {using_as("$(1 + index"), 3, "no closing bracket"},
      {using_as("5 $"), 3, "$$ for a dollar sign"},
      {using_as("x$all"), 3, "list or a map"},
      {using_as("{1: a, $one: b}"), 3, "given twice"},
      {aggregate("a: {type: t, params: {p: $index}}"), 2, "has a `count`"},
      {"parameters: {a: $b, b: 1}\naggregates: {x: {type: t, params: {p: $a}}}", 1, "above this one"},
      {"parameters: {a: }\naggregates: {x: {type: t, params: {p: $a}}}", 1, "--set"},
  });
}

TEST_CASE("a wrong link is named, with what to write instead", "[model]") {
  check_alone(
      {
          {link("dsek.out -> desk.in"), 3, "did you mean \"desk\"?"},
          {link("desk -> desk.in"), 3, "\"desk.out\""},
          {link("desk.out ->"), 3, "not one end"},
          {link("desk.out => desk.in"), 3, "\"->\""},
          {link("desk.out -> desk.in -> desk.in"), 3, "more than one arrow"},
          {link("desk.out -> desk.in after 5"), 3, "delay: 5"},
          {link("two.out -> desk.in"), 3, "two[*].out"},
          {link("desk[0].out -> desk.in"), 3, "takes no index"},
          {link("two[2].out -> desk.in"), 3, "two[0] to two[1]"},
          {link("two[i].out -> desk.in"), 3, "$(i + 1)"},
          {link("two[*].out -> three[*].in"), 3, "has 2 and"},
          {link("run.stop -> desk.in"), 3, "the input run.stop"},
          {link("desk.out -> pipe.inn"), 3, "did you mean \"in\"?"},
          {link("desk.out -> pipe.out"), 3, "that is an output"},
          {link("desk.out -> pipe.work.in"), 3, "self.NAME"},
          {link("{from: desk.out}"), 3, "needs `to`"},
          {link("{form: desk.out, to: desk.in}"), 3, "did you mean"},
          {link("{from: desk.out, to: desk.in, delay: exponential(1)}"), 3, "`delay`"},
          {link("{for: i from 0 to 1, from: desk.out, to: 'two[$i].in'}"), 3, "not a range"},
          {link("{for: i in 1..0, from: desk.out, to: 'two[$i].in'}"), 3, "counts upwards"},
          {link("{for: i in 0..9999, from: desk.out, to: 'two[$i].in'}"), 3, "no two[2]"},
          {heading("links: a.out -> a.in"), 2, "must be a list"},
      },
      {{"pipe.yaml", "links: [self.in -> self.out]"}});
}

TEST_CASE("all mistakes come in one pass, and what is sound is kept for the hosts to check", "[model]") {
  const Loaded loaded(R"(clock: {untill: 10}
aggregates:
  door: {type: source, params: {interval: $gap, limit: 3}}
  desk: {typ: station}
links:
  - dor.out -> desk.inn
  - door.ot -> exit.in
)");
  CHECK(loaded.mistakes.lines().size() == 5);
  CHECK(loaded["door"].params_incomplete);
  CHECK(loaded["door"].params.at(0).key == "limit");
  CHECK_FALSE(loaded["door"].broken);
  CHECK(loaded["desk"].broken);
  CHECK(port_name(loaded.model, loaded.model.loose_inputs.at(0)) == "desk.inn");
  CHECK(port_name(loaded.model, loaded.model.loose_outputs.at(0)) == "door.ot");
}

TEST_CASE("a mistake in a submodel names the inner line and each including one", "[model]") {
  const auto said = [](const std::string& inner) {
    return Loaded(Files{{"m.yaml", aggregate("x: {model: parts/mid.yaml, count: 50}")},
                        {"parts/mid.yaml", "\n" + aggregate("y: {model: in.yaml}")},
                        {"parts/in.yaml", inner}})
        .said();
  };
  const auto included =
      Catch::EndsWith("\n  parts/mid.yaml:3: included from here\n  m.yaml:2: included from here");
  CHECK_THAT(said(aggregate("a: {type: t, params: {p: $q}}")),
             StartsWith("parts/in.yaml:2: there is no parameter") && included);
  CHECK_THAT(said(aggregate("a: {type: t, cont: 2}")), StartsWith("parts/in.yaml:2: ") && included);
  CHECK_THAT(said(heading("clock: {unit: 1 min}")),
             StartsWith("parts/in.yaml:2: ") && Contains("unit of 1 s") && included);
  CHECK_THAT(said(aggregate("a: {model: ../m.yaml}")),
             Contains("m.yaml -> parts/mid.yaml -> parts/in.yaml -> m.yaml") && included);
}

TEST_CASE("a wrong use of a submodel is reported where it is used", "[model]") {
  check_alone(
      {
          {aggregate("a: {model: m.yaml}"), 2, "includes itself"},
          {aggregate("a: {model: cel.yaml}\nlinks: [a.out -> a.in]"), 2, "did you mean \"cell.yaml\"?"},
          {aggregate("a: {model: .}"), 2, "directory"},
          {aggregate("a: {model: /dev/zero}"), 2, "not an ordinary file"},
          {aggregate("a: {model: cell.yaml, count: 9, params: {tim: 2}}"), 2, "did you mean \"time\"?"},
          {aggregate("a: {model: cell.yaml, params: {time: $t}}"), 2, "no parameter \"t\""},
      },
      {{"cell.yaml", "parameters: {time: 1}\naggregates: {w: {type: t, params: {p: $time}}}"}});
  CHECK_THAT(Loaded(Files{}).said(), StartsWith("m.yaml: cannot read"));
  CHECK_THAT(
      Loaded(Files{{"pipe.yaml", "links: [self.in -> self.out]"}, {"m.yaml", link("pipe.out -> pipe.in")}})
          .said(),
      Contains("loop of outer ports"));
}

TEST_CASE("a file past a limit is refused", "[model]") {
  check_alone({
      {std::string((16 << 20) + 1, '#'), 0, "16 MiB"},
      {heading("name: " + std::string(40, '[') + std::string(40, ']')), 2, "nested more than 32"},
      {std::string(1 << 20, '['), 1, "nested more than 32"},
      {tenfold("&a0 x", "&", "*"), 10, "aliases"},
      {tenfold("x", "", "$"), 9, "64 MiB"},
      {aggregate(std::string(256, 'a') + ": {type: t}"), 2, "255 bytes"},
      {aggregate("a: {type: t, count: 1000001}"), 2, "1000000 aggregates"},
      {aggregate("a: {type: t, count: 1e30}"), 2, "past any limit"},
      {aggregate("a: {type: t, count: 900000, params: {p: " + std::string(1000, 'x') + "}}"), 2, "512 MiB"},
      {heading("links: [{for: i in 0..1e12, from: a.out, to: a.in}]"), 2, "2000000 links"},
      {aggregate("a: {type: t, count: 2000}\nlinks: [{for: i in 0..1999, from: 'a[$i].out', to: 'a[*].in'}]"),
       3, "2000000 links"},
  });
}

TEST_CASE("submodels that multiply past a limit are refused", "[model]") {
  const auto said = [](int files, const std::string& each, const std::string& last) {
    Files chain{{fmt::format("{}.yaml", files), last}};
    for (int at = 0; at < files; ++at)
      chain[fmt::format("{}.yaml", at)] = fmt::format(fmt::runtime(each), at + 1);
    return Loaded(chain, {}, "0.yaml").said();
  };
  const std::string leaf = "aggregates: {a: {type: t}}";
  CHECK_THAT(said(5, "aggregates: {{a: {{model: {}.yaml, count: 100}}}}", leaf),
             Contains("1000000 aggregates"));
  CHECK_THAT(said(30, "aggregates: {{a: {{model: {0}.yaml}}, b: {{model: {0}.yaml}}}}", leaf),
             Contains("1000000 aggregates"));
  CHECK(said(32, "aggregates: {{a: {{model: {}.yaml}}}}", leaf).empty());
  CHECK_THAT(said(33, "aggregates: {{a: {{model: {}.yaml}}}}", leaf), Contains("more than 32 deep"));

  const Loaded doubled(Files{
      {"pipe.yaml", "links: [self.in -> self.out, {from: self.in, to: self.out, delay: 1}]"}, {"m.yaml", R"(
aggregates: {a: {type: t}, p: {model: pipe.yaml, count: 100}}
links: ["a.out -> p[0].in", "p[99].out -> a.in", {for: i in 0..98, from: "p[$i].out", to: "p[$(i + 1)].in"}])"}});
  CHECK_THAT(doubled.said(), Contains("2000000 links"));
}

TEST_CASE("a damaged file gives a sound model or a mistake", "[model]") {
  const std::string sound = R"yaml(clock: {unit: 1 min, until: 8 h}
parameters: {n: 2, all: &all [1, "max(2, 3)"]}
aggregates:
  a: {type: t, count: $n, params: {p: $(index + 1), q: *all, r: $all}}
  b:
    model: pipe.yaml
links:
  - a[*].out -> b.in
  - {for: i in 0..$(n - 1), from: b.out, to: "a[$i].in", delay: 1}
)yaml";
  const std::string signs = "[]{}(),:-*&!$'\"#|>?%. \n\t0\xC3";
  std::mt19937 random(1);
  for (int round = 0; round < 1500; ++round) {
    std::string text = sound;
    for (int change = 0; change <= round % 3; ++change) {
      const std::size_t at = random() % text.size();
      const std::size_t removed = random() % 3;
      const std::size_t added = random() % 2;
      text.replace(at, removed, added, signs[random() % signs.size()]);
    }
    CAPTURE(text);
    const Loaded loaded(Files{{"m.yaml", text}, {"pipe.yaml", "links: [self.in -> self.out]"}});
    const auto is_whole = [](const AggregateSpec& one) { return !one.broken && !one.params_incomplete; };
    REQUIRE((!loaded.mistakes.empty() ||
             (!loaded.model.aggregates.empty() && std::ranges::all_of(loaded.model.aggregates, is_whole))));
  }
}
