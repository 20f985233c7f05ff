#pragma once

#include "coordinator/records/record.hpp"

namespace aggsim::coordinator {

// Takes rows of the model's record of that index.
using RecordSink = std::function<void(std::size_t record, const RecordPart& part, std::string_view rows)>;

// Makes all the records of a run from its signals. Methods throw Error for a malformed signal, and what the
// sink throws.
class Recorder {
 public:
  // `sources` gives, for each source of each record, its index among `outputs`. Each recorded number keeps a
  // series, which has at most `series_rows`.
  Recorder(const Model& model, std::vector<TracedOutput> outputs,
           const std::vector<std::vector<std::uint32_t>>& sources, const RecordSink& sink,
           std::size_t series_rows);

  // As a TraceSink. It only keeps them, so that the hosts need not wait while rows are made.
  void take(const Signals& signals);
  void make_rows();
  // Gives the sink all rows before `time`.
  void flush(Time time);
  // As Record::finish.
  void finish(Time end, bool whole, RunResult& result);

 private:
  struct Taker {
    Record* record;
    std::size_t source;
  };

  Unit unit;
  std::vector<TracedOutput> traced;
  std::vector<std::unique_ptr<Record>> records;
  std::vector<std::vector<Taker>> takers;  // For each output.
  Signals kept;
  Signals at_hand;
};

}  // namespace aggsim::coordinator
