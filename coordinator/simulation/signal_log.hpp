#pragma once

#include "coordinator/binding/connect.hpp"
#include "coordinator/binding/run_options.hpp"
#include "coordinator/common/output_file.hpp"
#include "coordinator/sync/synchroniser.hpp"

namespace aggsim::coordinator {

// What is written of a run's signals: its trace and its records. Methods throw Error, or Interrupted.
class SignalLog {
 public:
  SignalLog(const Model& model, const Connected& connected, const RunOptions& options,
            const std::stop_token& stop);

  // Empty if nothing is written. It must not outlive this object.
  TraceSink sink();
  // For when the hosts have their next windows.
  void work() {
    if (recorder) recorder->make_rows();
  }
  void flush(const Synchroniser& sync);
  // At `result.end`. If the run is not `whole`, that time may not have been served to its last microstep.
  void finish(bool whole, RunResult& result);

 private:
  std::optional<Trace> trace;
  std::optional<OutputFile> trace_file;
  std::optional<Recorder> recorder;
};

}  // namespace aggsim::coordinator
