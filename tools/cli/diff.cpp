#include "coordinator/common/context.hpp"
#include "coordinator/results/compare.hpp"
#include "tools/cli/command.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;

constexpr int runs_differ = 1;

void stop_if_interrupted() { engine_context().throw_if_interrupted(); }

int diff(const Arguments& arguments) {
  std::vector<std::string> paths = arguments.words(0, 2, "");
  paths.insert(paths.end(), arguments.rest().begin(), arguments.rest().end());
  if (paths.size() != 2) throw UsageError("diff takes two files of results, folders of --out, or traces");
  try {
    const std::string differences = compare(paths[0], paths[1], &stop_if_interrupted);
    print(differences);
    return differences.empty() ? done : runs_differ;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& trouble) {
    // Status 1 would say that they differ.
    throw UsageError(trouble.what());
  }
}

}  // namespace

Command diff_command() {
  return {
      "diff", "RUN RUN", "Compare two results or traces; exit with 0 if they agree and 1 if not.", {}, &diff};
}

}  // namespace aggsim::cli
