#include "tools/report/layout.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "tools/report/html.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

bool has_only_numbers(const Sweep& sweep) {
  return std::ranges::all_of(sweep.values,
                             [](const std::string& value) { return number_in(value).has_value(); });
}

}  // namespace

std::optional<double> number_in(const std::string& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

Layout::Layout(const ExperimentResult& experiment) {
  const std::vector<Sweep>& sweeps = experiment.sweeps;
  if (sweeps.empty()) return;
  const auto longest = std::ranges::max_element(sweeps, {}, [](const Sweep& sweep) {
    return std::tuple(sweep.values.size(), has_only_numbers(sweep));
  });
  const auto along = static_cast<std::size_t>(longest - sweeps.begin());
  std::map<std::string_view, std::size_t> ranks;
  for (const std::string& value : longest->values) ranks.emplace(value, ranks.size());
  const auto rank_of = [&](std::size_t scenario) {
    return ranks[experiment.scenarios[scenario].swept[along]];
  };
  is_grid = true;
  for (std::vector<std::size_t>& set : differing_only_in(experiment, along)) {
    std::ranges::sort(set, {}, rank_of);
    is_grid = is_grid && set.size() == longest->values.size() &&
              std::ranges::adjacent_find(set, {}, rank_of) == set.end();
    lines.push_back({brief(label_without(experiment, set.front(), {along}), 60), std::move(set)});
  }
  if (is_grid) {
    axis = longest->parameter;
    steps = longest->values;
    is_numeric = has_only_numbers(*longest);
    return;
  }
  lines.assign(1, {"", std::vector<std::size_t>(experiment.scenarios.size())});
  std::iota(lines[0].scenarios.begin(), lines[0].scenarios.end(), 0);
  for (const std::size_t scenario : lines[0].scenarios) steps.push_back(std::to_string(scenario + 1));
}

std::vector<std::vector<std::size_t>> differing_only_in(const ExperimentResult& experiment,
                                                        std::size_t parameter) {
  std::map<std::vector<std::string>, std::size_t> places;
  std::vector<std::vector<std::size_t>> sets;
  for (std::size_t scenario = 0; scenario < experiment.scenarios.size(); ++scenario) {
    std::vector<std::string> others = experiment.scenarios[scenario].swept;
    others[parameter].clear();
    const auto [place, is_new] = places.emplace(std::move(others), sets.size());
    if (is_new) sets.emplace_back();
    sets[place->second].push_back(scenario);
  }
  return sets;
}

std::string label_without(const ExperimentResult& experiment, std::size_t scenario,
                          const std::vector<std::size_t>& left_out) {
  if (left_out.empty()) return experiment.scenarios[scenario].label;
  std::string label;
  for (std::size_t at = 0; at < experiment.sweeps.size(); ++at) {
    if (std::ranges::count(left_out, at) > 0) continue;
    label.append(label.empty() ? "" : ", ")
        .append(experiment.sweeps[at].parameter)
        .append("=")
        .append(experiment.scenarios[scenario].swept[at]);
  }
  return label;
}

}  // namespace aggsim::report
