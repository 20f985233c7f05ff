// A column for each output, with the value that it last sent.
#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <cmath>
#include <map>

#include "coordinator/model/limits.hpp"
#include "coordinator/records/record.hpp"
#include "coordinator/results/csv.hpp"
#include "proto/core/bounded_series.hpp"
#include "proto/core/fields.hpp"

namespace aggsim::coordinator {
namespace {

// The report draws its leading charts in detail, and has few points left for each of the others.
constexpr std::size_t detailed_columns = 12;
constexpr std::size_t coarse_rows = 300;

class SignalRecord final : public Record {
 public:
  SignalRecord(const RecordSpec& record, const std::vector<const TracedOutput*>& outputs,
               const Clock& model_clock, RowSink row_sink, std::size_t charted, std::size_t series_rows)
      : Record(model_clock, std::move(row_sink)), spec(record) {
    std::map<std::string_view, std::size_t> places;
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      const std::string& name = spec.sources[index].name;
      const auto [place, is_new] = places.try_emplace(name, columns.size());
      sources.push_back({outputs[index]->kind, place->second});
      if (!is_new) continue;
      part.columns.push_back(name);
      part.is_ascii = part.is_ascii && is_ascii(name);
      columns.push_back({.name = name, .unit = outputs[index]->unit});
      if (outputs[index]->starts_at_zero) {
        columns.back().number = 0;
        columns.back().is_stale = true;
      }
      if (columns.size() > detailed_columns) series_rows = std::min(series_rows, coarse_rows);
      if (columns.size() <= charted && series_rows > 0)
        columns.back().series = std::make_unique<BoundedSeries>(series_rows);
    }
    part.given = part.columns.size();
    if (spec.every) due = Time();
  }

  void take(std::size_t source, Time time, std::string_view payload) override {
    reach(time);
    const auto [kind, place] = sources[source];
    Column& column = columns[place];
    column.is_stale = kind->is_real();
    if (kind->is_real()) {
      column.number = fields::parse_real(payload);
    } else {
      const MessageKind::Plain plain = kind->plain_value(payload);
      column.number = plain.number.value_or(NAN);
      column.cell = plain.number ? plain.text : "";
      if (!plain.number) append_text(column.cell, plain.text);
    }
    if (!spec.every) due = time;
  }

  void reach(Time time) override {
    if (!due || *due >= time) return;
    if (spec.every && spec.every->first_from(time) > limits::record_rows + 1) {
      throw Error(
          fmt::format("the record {} would have more than {} rows, which is the limit; make `every` longer",
                      quote(spec.name), fmt::group_digits(limits::record_rows)));
    }
    while (due && *due < time)
      add_row(*std::exchange(due, spec.every ? std::optional(spec.every->at(part.rows + 1)) : std::nullopt));
  }

  void finish(Time end, bool whole, RunResult& result) override {
    reach(whole ? Tag::end_of(end).time() : end);
    flush();
    result.records.push_back(part);
    for (Column& column : columns) {
      if (!column.first) continue;
      extend_series(column, end);
      Figures figures{.kind = Figures::Kind::level,
                      .last = column.shown,
                      .series = column.series->stretches(clock.unit),
                      .unit = column.unit};
      for (Figures::Stretch& stretch : figures.series) {
        stretch.start += clock.unit.count(*column.first);
        figures.min = std::min(figures.min.value_or(stretch.min), stretch.min);
        figures.max = std::max(figures.max.value_or(stretch.max), stretch.max);
      }
      result.recorded.push_back({spec.name + ": " + column.name, std::move(figures)});
    }
  }

 private:
  struct Source {
    const MessageKind* kind;
    std::size_t column;
  };
  struct Column {
    std::string name;
    std::string unit;
    std::string cell;
    double number = NAN;
    bool is_stale = false;  // `cell` does not show `number` yet.
    // The series follows the rows, so that a chart shows what the file holds.
    std::unique_ptr<BoundedSeries> series;
    std::optional<Time> first;
    Time since;
    double shown = 0;
  };

  static void extend_series(Column& column, Time time) {
    if (time > column.since) column.series->add(to_double((time - column.since).ns()), column.shown);
  }

  void add_row(Time time) {
    begin_row(time);
    for (Column& column : columns) {
      if (std::exchange(column.is_stale, false)) {
        column.cell.clear();
        append_number(column.cell, column.number);
      }
      (rows += ',') += column.cell;
      if (!column.series || !std::isfinite(column.number)) continue;
      column.first ? extend_series(column, time) : void(column.first = time);
      column.since = time;
      column.shown = column.number;
    }
    end_row();
  }

  const RecordSpec& spec;
  std::vector<Source> sources;
  std::vector<Column> columns;
  std::optional<Time> due;  // Of the next row.
};

}  // namespace

std::unique_ptr<Record> record_signals(const RecordSpec& spec,
                                       const std::vector<const TracedOutput*>& outputs, const Clock& clock,
                                       RowSink sink, std::size_t charted, std::size_t series_rows) {
  return std::make_unique<SignalRecord>(spec, outputs, clock, std::move(sink), charted, series_rows);
}

}  // namespace aggsim::coordinator
