#pragma once

#include <functional>
#include <memory>

#include "coordinator/model/model.hpp"
#include "coordinator/results/result.hpp"
#include "coordinator/results/trace.hpp"

namespace aggsim::coordinator {

// Takes whole rows of CSV, which have the part's columns as it then is.
using RowSink = std::function<void(const RecordPart& part, std::string_view rows)>;

// Makes the rows of one record from the signals of its sources, which must come in the order of the trace.
class Record {
 public:
  virtual ~Record() = default;

  // `source` is an index into RecordSpec::sources. Throws Error for a malformed payload, and what the sink
  // does.
  virtual void take(std::size_t source, Time time, std::string_view payload) = 0;
  // No further signal comes before `time`.
  virtual void reach(Time) {}
  // The run has been served up to and including `end`, or if it is not `whole`, only up to it.
  virtual void finish(Time end, bool whole, RunResult& result) = 0;
  void flush();

 protected:
  Record(const Clock& model_clock, RowSink row_sink);

  // With the cells of its time.
  void begin_row(Time time);
  void end_row();
  void append_text(std::string& out, std::string_view text);
  static void append_number(std::string& out, double number);

  const Clock& clock;
  RecordPart part;
  std::string rows;

 private:
  RowSink sink;
};

// `outputs` has an entry for each of the spec's sources. The spec and the clock must outlive the record.
std::unique_ptr<Record> record_entities(const RecordSpec& spec,
                                        const std::vector<const TracedOutput*>& outputs, const Clock& clock,
                                        RowSink sink);
// The first `charted` columns keep a series of at most `series_rows` each, if they hold numbers.
std::unique_ptr<Record> record_signals(const RecordSpec& spec,
                                       const std::vector<const TracedOutput*>& outputs, const Clock& clock,
                                       RowSink sink, std::size_t charted, std::size_t series_rows);

}  // namespace aggsim::coordinator
