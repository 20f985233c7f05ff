#pragma once

#include <memory>

#include "coordinator/binding/run_options.hpp"
#include "coordinator/results/result.hpp"
#include "tools/cli/arguments.hpp"

namespace aggsim::cli {

std::vector<Option> watch_options();

// The live page of --watch. Without that option, it does nothing.
class Watch {
 public:
  // Takes the port. Throws UsageError.
  Watch(const Arguments& arguments, bool is_experiment);
  ~Watch();

  // Serves the page of the run that is then made with `options`. `command` repeats that run.
  void attach(const coordinator::Model& model, const std::string& command, coordinator::RunOptions& options);
  void show_result(const coordinator::RunResult& result);
  // Keeps the page until Ctrl-C, if there is one. Standard output ends here.
  void stay() const;

 private:
  struct State;
  std::unique_ptr<State> self;
};

}  // namespace aggsim::cli
