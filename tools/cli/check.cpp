#include <fmt/format.h>

#include "coordinator/common/text_format.hpp"
#include "coordinator/experiment/outputs.hpp"
#include "coordinator/simulation/simulation.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/model_arguments.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;

int check(const Arguments& arguments) {
  const RunOptions options{.grouping = grouping_of(arguments), .describes_attributes = true};
  coordinator::Simulation simulation(launch_options_of(arguments));
  Mistakes mistakes;
  const Model model = load_model(model_path(arguments), prepare_model(arguments, Purpose::inspect), mistakes);
  const std::vector<std::string> warnings = simulation.dry_run(model, options, mistakes);
  if (mistakes.empty() && names_figures(model))
    check_figures(model, preview_statistics(model, options, simulation, mistakes), mistakes);
  if (!mistakes.empty()) return report_mistakes(mistakes);
  report_warnings(model.warnings);
  report_warnings(warnings);
  std::vector<std::string> attached;
  for (const AggregateSpec& aggregate : model.aggregates) {
    if (aggregate.attach) attached.push_back(quote(aggregate.name));
  }
  if (!attached.empty()) {
    report_warnings({"the parameters and ports of " + list_names(attached) +
                     " were left unchecked, since only a run waits for an attached aggregate"});
  }
  print(fmt::format("{} has no mistakes: {}, {}\n", printable(model_path(arguments)),
                    count_of(model.aggregates.size(), "aggregate"), count_of(model.links.size(), "link")));
  return done;
}

}  // namespace

Command check_command() {
  return {"check", "MODEL", "Find every mistake in a model, without running it.",
          join({model_options(), launch_options()}), &check};
}

}  // namespace aggsim::cli
