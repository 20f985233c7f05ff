#include "coordinator/model/graph.hpp"

#include "coordinator/binding/programs.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/model_arguments.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;

int graph(const Arguments& arguments) {
  Mistakes mistakes;
  const Model model = load_model(model_path(arguments), prepare_model(arguments, Purpose::inspect), mistakes);
  const std::vector<HostPlan> hosts = presumed_placement(model, grouping_of(arguments), mistakes);
  if (!mistakes.empty()) return report_mistakes(mistakes);
  print(to_dot(model, hosts));
  return done;
}

}  // namespace

Command graph_command() {
  return {"graph", "MODEL", "Print a model's graph in the DOT language of Graphviz.", model_options(),
          &graph};
}

}  // namespace aggsim::cli
