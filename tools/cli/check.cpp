#include <fmt/format.h>

#include "coordinator/results/columns.hpp"
#include "coordinator/run/session.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/model_arguments.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;

int check(const Arguments& arguments) {
  const RunOptions options{.grouping = grouping_of(arguments)};
  Session session(launching_of(arguments));
  Mistakes mistakes;
  const Model model = load_model(model_path(arguments), overrides_of(arguments), mistakes);
  session.check(model, options, mistakes);
  if (!mistakes.empty()) return report_mistakes(mistakes);
  report_warnings(model.warnings);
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
