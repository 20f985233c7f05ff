#include "coordinator/records/recorder.hpp"

#include <algorithm>

#include "proto/core/fields.hpp"

namespace aggsim::coordinator {

Recorder::Recorder(const Model& model, std::vector<TracedOutput> outputs,
                   const std::vector<std::vector<std::uint32_t>>& sources, const RecordSink& sink,
                   std::size_t series_rows)
    : unit(model.clock.unit), traced(std::move(outputs)), takers(traced.size()) {
  constexpr std::size_t most_charted = 400;
  for (std::size_t index = 0; index < model.records.size(); ++index) {
    const RecordSpec& spec = model.records[index];
    std::vector<const TracedOutput*> own;
    for (const std::uint32_t output : sources[index]) own.push_back(&traced[output]);
    const RowSink rows = [sink, index](const RecordPart& part, std::string_view text) {
      sink(index, part, text);
    };
    const bool of_entities = own.empty() ? spec.columns.has_value() : own.front()->kind->is_entity();
    records.push_back(of_entities ? record_entities(spec, own, model.clock, rows)
                                  : record_signals(spec, own, model.clock, rows,
                                                   most_charted / model.records.size(), series_rows));
    for (std::size_t source = 0; source < own.size(); ++source)
      takers[sources[index][source]].push_back({records.back().get(), source});
  }
}

void Recorder::take(const Signals& signals) {
  kept.list.insert(kept.list.end(), signals.list.begin(), signals.list.end());
  kept.payloads += signals.payloads;
}

void Recorder::make_rows() {
  at_hand.clear();
  std::swap(kept, at_hand);
  const char* bytes = at_hand.payloads.data();
  for (const Signal& signal : at_hand.list) {
    const std::string_view payload(std::exchange(bytes, bytes + signal.size), signal.size);
    try {
      for (const Taker& taker : takers[signal.port])
        taker.record->take(taker.source, signal.tag.time(), payload);
    } catch (const fields::Malformed&) {
      malformed_signal(traced[signal.port], signal.tag.time(), unit);
    }
  }
}

void Recorder::flush(Time time) {
  make_rows();
  for (const std::unique_ptr<Record>& record : records) {
    record->reach(time);
    record->flush();
  }
}

void Recorder::finish(Time end, bool whole, RunResult& result) {
  make_rows();
  for (const std::unique_ptr<Record>& record : records) record->finish(end, whole, result);
}

}  // namespace aggsim::coordinator
