#pragma once

#include "coordinator/capture/capturer.hpp"
#include "tools/cli/out.hpp"

// --capture, and the command that a failure's message gives for it.
namespace aggsim::cli {

Option capture_option();
// Throws UsageError if it is given without --out, or for an experiment.
void check_capture_option(const Arguments& arguments);

// The line, after a line break, that says how to capture the suspects of a replication that `command` runs.
// Empty if there are none.
std::string advise_on_capturing(const Arguments& arguments, const std::string& command,
                                const std::vector<std::string>& suspects);

// The captures of a single run, which may be none.
class RunCaptures {
 public:
  // Sets `options.captured`. Throws UsageError for a name that the model lacks, unless it has `mistakes`.
  RunCaptures(const Arguments& typed, const coordinator::Model& running,
              const coordinator::Mistakes& mistakes, coordinator::RunOptions& options);

  // Makes a check that sets the hosts up before the run. If a captured one fails in it, the run is left to
  // fail in the same way, so that it is captured.
  void check(const std::function<void()>& step) const;
  // Makes a run with `options` write them. Throws UsageError if one would replace another file.
  void prepare(coordinator::Folder& folder, const coordinator::InputFiles& inputs,
               coordinator::RunOptions& options);
  void finish(const coordinator::RunResult& result, FinalSteps& final_steps);

  // What to add to a failure's message: how to replay the suspects, or else how to capture them.
  std::string advice(const std::vector<std::string>& suspects) const;
  void name_files() const;

 private:
  // The captured aggregate whose process that one is in.
  std::optional<std::uint32_t> capture_of(const std::string& name) const;

  const Arguments& arguments;
  const coordinator::Model& model;
  std::vector<std::uint32_t> captured;
  std::unique_ptr<coordinator::capture::Capturer> capturer;
  std::vector<std::string> written;
};

}  // namespace aggsim::cli
