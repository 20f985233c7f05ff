#include "coordinator/experiment/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "coordinator/common/text_format.hpp"
#include "coordinator/results/summary.hpp"

namespace aggsim::coordinator {
namespace {

// Calls `visit(figure, place)` for each that the outputs and the goal name.
template <class Visit>
void each_named_figure(const Model& model, const Visit& visit) {
  for (const OutputSpec& output : model.outputs) {
    for (const OutputSpec::Term& term : output.terms) {
      for (const std::string& figure : term.figures) visit(figure, output.place);
    }
  }
  if (!model.goal) return;
  visit(model.goal->figure, model.goal->place);
  for (const Constraint& constraint : model.goal->constraints) visit(constraint.figure, constraint.place);
}

class OutputScope final : public Scope {
 public:
  OutputScope(const OutputSpec& spec, const StatisticIndex& statistics) : output(spec), index(statistics) {}

  Value lookup(Symbol name) const override {
    for (const auto& [symbol, value] : output.constants) {
      if (symbol == name) return value;
    }
    const OutputSpec::Term& term = *std::ranges::find(output.terms, name, &OutputSpec::Term::symbol);
    std::vector<double> values;
    for (const std::string& figure : term.figures) {
      const std::optional<double> value = index.value_of(index.resolve(figure));
      if (!value) throw MissingValue(figure);
      values.push_back(*value);
    }
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    if (term.reduction.empty() || term.reduction == "sum") return sum;
    if (values.empty()) throw MissingValue(term.reduction);
    if (term.reduction == "mean") return sum / static_cast<double>(values.size());
    return term.reduction == "min" ? std::ranges::min(values) : std::ranges::max(values);
  }

 private:
  const OutputSpec& output;
  const StatisticIndex& index;
};

std::optional<double> evaluate_output(const OutputSpec& output, const StatisticIndex& index, RunResult& run) {
  std::string fault = "it is no finite number, as after a division by 0";
  try {
    const double value = output.expression.number(OutputScope(output, index));
    if (std::isfinite(value)) return value;
  } catch (const MissingValue& missing) {
    const auto has_member = [&](const OutputSpec::Term& term) {
      return !term.reduction.empty() && std::ranges::count(term.figures, missing.what()) > 0;
    };
    if (std::ranges::none_of(output.terms, has_member)) return std::nullopt;
    fault = printable(missing.what()) + " has no value";
  } catch (const Error& error) {
    fault = error.what();
  }
  // An interrupted run may lack whole aggregates, and says so itself.
  if (run.ending != Ending::interrupted)
    run.warnings.push_back(fmt::format("the output {} is null: {}", quote(output.name), fault));
  return std::nullopt;
}

}  // namespace

RunResult preview_statistics(const Model& model, const RunOptions& options, Simulation& simulation,
                             Mistakes& mistakes) {
  RunResult preview;
  preview.aggregates = simulation.preview(model, options, mistakes);
  for (const OutputSpec& output : model.outputs)
    preview.outputs.push_back({"run." + output.name, {.kind = Figures::Kind::output}});
  return preview;
}

bool names_figures(const Model& model) {
  return (model.goal || !model.outputs.empty()) &&
         std::ranges::none_of(model.aggregates, &AggregateSpec::attach);
}

void check_figures(const Model& model, const RunResult& preview, Mistakes& mistakes) {
  if (preview.aggregates.empty()) return;
  const StatisticIndex index(preview.aggregates, preview.outputs);
  each_named_figure(model, [&](const std::string& figure, const Place& place) {
    try {
      if (!mistakes.full()) index.resolve(figure);
    } catch (const Error& error) {
      mistakes.add(place, error.what());
    }
  });
}

void compute_outputs(const Model& model, RunResult& run) {
  if (model.outputs.empty() || run.ending == Ending::failed) return;
  StatisticIndex index(run.aggregates);
  run.outputs.reserve(model.outputs.size());
  for (const OutputSpec& output : model.outputs) {
    const Figures figures{.kind = Figures::Kind::output, .last = evaluate_output(output, index, run)};
    run.outputs.push_back({"run." + output.name, figures});
    index.add(run.outputs.back());
  }
}

std::vector<std::string> absent_class_warnings(const Model& model, const std::set<std::string>& statistics) {
  constexpr std::size_t most_warnings = 5;
  std::set<std::string> absent;
  each_named_figure(model, [&](const std::string& figure, const Place&) {
    const std::size_t close = figure.rfind(']');
    // The index of an array has a statistic after it, and the class of a tally at most a figure.
    const std::size_t open = figure.rfind('[', close);
    if (close == std::string::npos || open == std::string::npos ||
        !statistics.contains(figure.substr(0, open)))
      return;
    if (!statistics.contains(figure.substr(0, close + 1)) && absent.size() < most_warnings)
      absent.insert(figure.substr(0, close + 1));
  });
  std::vector<std::string> warnings;
  for (const std::string& name : absent) {
    const std::string start = name.substr(0, name.rfind('[') + 1);
    std::vector<std::string> classes;
    for (auto one = statistics.lower_bound(start); one != statistics.end() && one->starts_with(start); ++one)
      classes.push_back(printable(one->substr(start.size() - 1)));
    warnings.push_back(
        fmt::format("nothing came in the class {}, so its count is 0 and its other figures are null{}",
                    printable(name), classes.empty() ? "" : "; there are " + list_names(classes, 8)));
  }
  return warnings;
}

void add_outputs(const Model& model, RunResult& run) {
  if ((model.outputs.empty() && !model.goal) || run.ending == Ending::failed) return;
  compute_outputs(model, run);
  std::set<std::string> names;
  each_statistic(run, [&](const std::string& name, const Figures&) { names.insert(name); });
  for (std::string& warning : absent_class_warnings(model, names)) run.warnings.push_back(std::move(warning));
}

}  // namespace aggsim::coordinator
