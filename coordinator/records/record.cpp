#include "coordinator/records/record.hpp"

#include <aggsim/dates.hpp>
#include <cmath>

#include "coordinator/results/csv.hpp"
#include "coordinator/results/json_writer.hpp"

namespace aggsim::coordinator {

Record::Record(const Clock& model_clock, RowSink row_sink) : clock(model_clock), sink(std::move(row_sink)) {
  part.columns = {"time"};
  if (clock.origin) part.columns.emplace_back("real_time");
}

void Record::flush() {
  if (rows.empty()) return;
  // Whatever the sink throws, it is not given these rows again.
  std::string full;
  full.swap(rows);
  sink(part, full);
  full.clear();
  rows.swap(full);
}

void Record::begin_row(Time time) {
  append_json_number(rows, clock.unit.count(time));
  if (clock.origin) (rows += ',') += real_time(*clock.origin, time);
}

void Record::end_row() {
  constexpr std::size_t batch_bytes = 256 << 10;
  rows += '\n';
  ++part.rows;
  if (rows.size() >= batch_bytes) flush();
}

void Record::append_text(std::string& out, std::string_view text) {
  part.is_ascii = part.is_ascii && is_ascii(text);
  append_csv_text(out, text);
}

void Record::append_number(std::string& out, double number) {
  if (std::isfinite(number)) return append_json_number(out, number);
  out += std::isnan(number) ? "NaN" : (number > 0 ? "Infinity" : "-Infinity");
}

}  // namespace aggsim::coordinator
