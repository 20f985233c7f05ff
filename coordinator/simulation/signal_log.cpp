#include "coordinator/simulation/signal_log.hpp"

#include "coordinator/common/context.hpp"

namespace aggsim::coordinator {

SignalLog::SignalLog(const Model& model, const Connected& connected, const RunOptions& options,
                     const std::stop_token& stop) {
  if (!options.trace_path.empty()) {
    trace.emplace(model.clock.unit, connected.traced);
    trace_file.emplace(options.trace_path, "the trace", stop);
  }
  if (connected.recorded.empty()) return;
  // A short `every` over a long silence makes rows for minutes, which must not keep Ctrl-C waiting.
  const auto late_bytes = std::make_shared<std::size_t>();
  const auto write = [&options, stop, late_bytes](std::size_t record, const RecordPart& part,
                                                  std::string_view rows) {
    constexpr std::size_t most_late_bytes = 64 << 20;
    options.on_rows(record, part, rows);
    if (stop.stop_requested()) *late_bytes += rows.size();
    if (*late_bytes > most_late_bytes) throw Interrupted();
  };
  recorder.emplace(model, connected.traced, connected.recorded, write, options.recorded_rows);
}

TraceSink SignalLog::sink() {
  if (!trace && !recorder) return {};
  return [this](const Signals& signals) {
    if (trace) trace_file->write(trace->lines_of(signals));
    if (recorder) recorder->take(signals);
  };
}

void SignalLog::flush(const Synchroniser& sync) {
  if (trace_file) trace_file->flush();
  // A run with no `until` may end at the last time that has been served.
  if (recorder) recorder->flush(std::min(sync.traced_until().time(), sync.latest_time()));
}

void SignalLog::finish(bool whole, RunResult& result) {
  if (trace_file) trace_file->flush();
  if (recorder) recorder->finish(result.end, whole, result);
}

}  // namespace aggsim::coordinator
