#include "tools/report/trend.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <set>
#include "coordinator/common/text_format.hpp"
#include "tools/report/effects.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

// The scenario that is named in the headline is the first to bring this share of the whole change.
constexpr double most_of_the_change = 0.9;
constexpr double negligible_change = 0.02;

class Trend {
 public:
  Trend(const Comparison& comparison, const Curve& of)
      : experiment(comparison.experiment),
        curve(of),
        subject(phrase_for(curve.statistic->name, curve.statistic->kind, curve.figure)),
        without_effect(parameters_without_effect(comparison, curve)) {
    if (without_effect.size() == experiment.sweeps.size()) without_effect.clear();
    std::set<std::string> labels;
    for (std::size_t scenario = 0; scenario < curve.points.size(); ++scenario) {
      if (curve.points[scenario] == nullptr) continue;
      if (!is_sound(experiment.scenarios[scenario])) {
        ++unsound;
      } else if (labels.insert(label_without(experiment, scenario, without_effect)).second) {
        known.push_back(scenario);
      }
    }
  }

  Answer tell() const {
    if (known.empty())
      return {"No scenario can be recommended: each had a deadlock or a queue that grew without bound."};
    Answer answer = compare();
    add_sentence(answer.detail, describe_no_effect(experiment, without_effect));
    if (unsound > 0) {
      add_sentence(answer.detail,
                   fmt::format("That leaves out {} with a deadlock or a queue that grew without bound.",
                               count_of(unsound, "scenario")));
    }
    return answer;
  }

 private:
  Answer compare() const {
    if (known.size() == 1)
      return naming(known.front(),
                    fmt::format("With {}, {} is {}.", label(known.front()), subject, shown(known.front())),
                    "");
    if (unsound == 0 ? !curve.varies() : !any_differ()) {
      return naming(known.front(), fmt::format("No scenario makes a clear difference to {}.", subject),
                    fmt::format("It is {} with {}.", shown(known.front()), label(known.front())));
    }
    if (experiment.sweeps.size() - without_effect.size() == 1 && is_steady()) {
      const std::size_t knee =
          *std::ranges::find_if(known, [&](std::size_t at) { return share(at) >= most_of_the_change; });
      return naming(knee,
                    fmt::format("With {}, {} is {}, {} from {} with {}.", label(knee), subject, shown(knee),
                                change(knee) < 0 ? "down" : "up", shown(known.front()), label(known.front())),
                    knee == known.back() ? "" : beyond(knee));
    }
    const std::size_t lowest = std::ranges::min(known, {}, [&](std::size_t at) { return value(at); });
    const std::size_t highest = std::ranges::max(known, {}, [&](std::size_t at) { return value(at); });
    return naming(
        lowest, fmt::format("{} is lowest with {}: {}.", capitalised(subject), label(lowest), shown(lowest)),
        fmt::format("It is highest with {}: {}.{}", label(highest), shown(highest), rivals_of(lowest)));
  }

  static Answer naming(std::size_t scenario, std::string headline, std::string detail) {
    return {.headline = std::move(headline), .detail = std::move(detail), .scenario = scenario};
  }

  const Estimate& estimate(std::size_t scenario) const { return curve.points[scenario]->value; }
  double value(std::size_t scenario) const { return *estimate(scenario).estimate; }
  double change(std::size_t scenario) const { return value(scenario) - value(known.front()); }
  double share(std::size_t scenario) const { return change(scenario) / change(known.back()); }
  std::string shown(std::size_t scenario) const { return curve.scale.show(value(scenario)); }
  std::string label(std::size_t scenario) const {
    return brief(label_without(experiment, scenario, without_effect));
  }

  // By their own intervals, since the paired differences are against a scenario that may be left out.
  bool any_differ() const {
    const auto low = [&](std::size_t at) { return estimate(at).low.value_or(value(at)); };
    const auto high = [&](std::size_t at) { return estimate(at).high.value_or(value(at)); };
    if (known.front() == 0 && std::ranges::any_of(known, [&](std::size_t at) {
          return is_significant(curve.points[at]->difference);
        }))
      return true;
    return high(std::ranges::min(known, {}, high)) < low(std::ranges::max(known, {}, low));
  }

  // Whether it is monotonic, apart from a little noise.
  bool is_steady() const {
    if (change(known.back()) == 0) return false;
    double furthest = 0;
    return std::ranges::all_of(known, [&](std::size_t at) {
      furthest = std::max(furthest, share(at));
      return share(at) >= furthest - negligible_change;
    });
  }

  std::string beyond(std::size_t knee) const {
    return fmt::format("That is {} of the whole change: going on to {} brings it only to {}.",
                       percent(std::min(share(knee), 1.0)), label(known.back()), shown(known.back()));
  }

  std::string rivals_of(std::size_t lowest) const {
    const auto rivals = std::ranges::count_if(known, [&](std::size_t at) {
      return at != lowest &&
             estimate(at).low.value_or(value(at)) <= estimate(lowest).high.value_or(value(lowest));
    });
    if (rivals == 0) return "";
    return " The lowest is not clearly below " + count_of(rivals, "other scenario") + ".";
  }

  const ExperimentResult& experiment;
  const Curve& curve;
  std::string subject;
  std::vector<std::size_t> without_effect;  // Parameters.
  // The scenarios that have an estimate and neither a deadlock nor a growing queue. Of those that differ only
  // in `without_effect`, only the first is kept.
  std::vector<std::size_t> known;
  std::size_t unsound = 0;
};

}  // namespace

Answer describe_trend(const Comparison& comparison, const Curve& curve) {
  return Trend(comparison, curve).tell();
}

std::string describe_no_effect(const ExperimentResult& experiment,
                               const std::vector<std::size_t>& parameters) {
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const std::size_t parameter : parameters)
    names.push_back(brief(experiment.sweeps[parameter].parameter));
  return names.empty()
             ? ""
             : fmt::format("{} make{} no clear difference.", listed(names), names.size() == 1 ? "s" : "");
}

}  // namespace aggsim::report
