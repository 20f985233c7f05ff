#include "coordinator/experiment/earlier_version.hpp"

#include <fmt/format.h>

#include <aggsim/value.hpp>
#include <map>

#include "coordinator/common/context.hpp"
#include "coordinator/common/progress.hpp"
#include "coordinator/common/text_format.hpp"

namespace aggsim::coordinator {
namespace {

// As text, so that a figure that is absent or no number compares like any other.
std::map<std::string, std::string> findings_of(const RunResult& run) {
  std::map<std::string, std::string> found{{"the end", run.clock.unit.show(run.end)}};
  for (const AggregateResult& aggregate : run.aggregates) {
    for (const NamedFigures& statistic : aggregate.statistics) {
      each_figure(statistic.figures, [&](const char* figure, std::optional<double> value) {
        found[fmt::format("{}.{} {}", aggregate.name, statistic.name, figure)] =
            value ? Value(*value).show() : "null";
      });
    }
  }
  return found;
}

// Empty if there is none. A later version may have more statistics.
std::string first_difference(const RunResult& saved, const RunResult& again) {
  if (again.ending == Ending::failed) return "it fails now: " + again.error;
  const std::map<std::string, std::string> now = findings_of(again);
  for (const auto& [name, value] : findings_of(saved)) {
    const auto found = now.find(name);
    if (found == now.end() || found->second != value)
      return fmt::format("{} was {}, and is now {}", printable(name), value,
                         found != now.end() ? found->second : "absent");
  }
  return "";
}

}  // namespace

void confirm_saved_runs(const ExperimentModels& models, RunOptions options, Simulation& simulation,
                        SavedRuns& saved) {
  options.trace_path.clear();
  options.realtime.reset();
  options.on_rows = {};
  std::vector<std::pair<std::size_t, std::uint64_t>> confirmed;
  Progress progress(simulation.context());
  for (std::size_t scenario = 0; scenario < models.scenarios.size(); ++scenario) {
    const std::optional<SavedRuns::Unconfirmed> run = saved.unconfirmed(scenario);
    if (!run) continue;
    if (progress.due())
      progress.working(
          fmt::format("repeating a saved run of scenario {} of {}", scenario + 1, models.scenarios.size()));
    const Model& model = *models.scenarios[scenario];
    options.replication = run->replication;
    Mistakes mistakes;
    const std::optional<RunResult> again = simulation.run(model, options, mistakes);
    simulation.context().throw_if_interrupted();
    models.inputs.review(scenario, 0);
    if (!again) throw Error(fmt::format("{}", fmt::join(mistakes.lines(), "\n")));
    const std::string other = first_difference(saved.read(scenario, run->replication, model), *again);
    if (!other.empty()) {
      throw FolderRefused(
          fmt::format("holds the results of another version of aggsim, {}, which this one does not repeat: "
                      "in replication {} of "
                      "scenario {}, {}; name another folder, or add --overwrite to discard them",
                      printable(run->version), run->replication + 1, scenario + 1, other));
    }
    confirmed.emplace_back(scenario, run->replication);
  }
  for (const auto& [scenario, replication] : confirmed)
    saved.add(scenario, saved.read(scenario, replication, *models.scenarios[scenario]));
}

}  // namespace aggsim::coordinator
