#include "proto/wire/window_bytes.hpp"

#include <aggsim/v1/protocol.pb.h>

#include <array>

#include "proto/core/fields.hpp"

namespace aggsim::wire {
namespace {

using namespace fields;

// A tag is written with all its fields, even those that are 0.
constexpr std::size_t tag_bytes = 9 + 5 + 5;
constexpr std::size_t tag_field_bytes = 2 + tag_bytes;

// The fields of v1::Signals, by number.
enum Column : unsigned { seconds = 1, nanos, microsteps, ports, sizes, payloads, senders };

constexpr std::size_t sized_field_bytes(std::size_t content) { return 1 + varint_size(content) + content; }

template <class T>
void store(char* column, std::size_t row, T value) {
  std::memcpy(column + row * sizeof value, &value, sizeof value);
}

char* put_tag(char* at, unsigned number, Tag tag) {
  tag = std::min(tag, Tag::never());
  const SplitTime time(tag.time().ns());
  at = put_size(at, number, tag_bytes);
  return put_fixed(put_fixed(put_fixed(at, 1, time.seconds), 2, time.nanos), 3, tag.microstep());
}

Tag parse_tag(std::string_view bytes) {
  std::uint64_t whole = 0;
  std::uint32_t rest = 0;
  std::uint32_t microstep = 0;
  for (Reader reader(bytes); !reader.done();) {
    if (const auto field = reader.number(); field == key(1, fixed64)) {
      whole = reader.fixed<std::uint64_t>();
    } else if (field == key(2, fixed32)) {
      rest = reader.fixed<std::uint32_t>();
    } else if (field == key(3, fixed32)) {
      microstep = reader.fixed<std::uint32_t>();
    } else {
      malformed();
    }
  }
  return std::min(Tag(join_time(whole, rest), microstep), Tag::never());
}

std::size_t content_size(const Signals& signals, bool with_senders) {
  const std::size_t rows = signals.list.size();
  return sized_field_bytes(8 * rows) + (with_senders ? 5 : 4) * sized_field_bytes(4 * rows) +
         sized_field_bytes(signals.payloads.size());
}

std::size_t field_bytes(const Signals& signals, bool with_senders) {
  return signals.list.empty() ? 0 : sized_field_bytes(content_size(signals, with_senders));
}

template <bool with_senders>
char* put_signals(char* at, unsigned number, const Signals& signals) {
  if (signals.list.empty()) return at;
  at = put_size(at, number, content_size(signals, with_senders));
  std::array<char*, senders + 1> columns{};
  for (unsigned column = seconds; column <= (with_senders ? senders : payloads); ++column) {
    const std::size_t size =
        column == payloads ? signals.payloads.size() : signals.list.size() * (column == seconds ? 8 : 4);
    columns[column] = put_size(at, column, size);
    at = columns[column] + size;
  }
  for (std::size_t row = 0; const Signal& signal : signals.list) {
    const SplitTime time(signal.tag.time().ns());
    store(columns[seconds], row, time.seconds);
    store(columns[nanos], row, time.nanos);
    store(columns[microsteps], row, signal.tag.microstep());
    store(columns[ports], row, signal.port);
    store(columns[sizes], row, signal.size);
    if constexpr (with_senders) store(columns[senders], row, signal.sender);
    ++row;
  }
  signals.payloads.copy(columns[payloads], signals.payloads.size());
  return at;
}

// Calls `read(key, reader)` for each field. Protocol Buffers merges a field that comes twice, so the fields
// must be in rising order.
template <class Read>
void each_field(std::string_view bytes, const Read& read) {
  std::uint64_t last = 0;
  for (Reader reader(bytes); !reader.done();) {
    const std::uint64_t field = reader.number();
    if (field <= std::exchange(last, field)) malformed();
    read(field, reader);
  }
}

void parse_signals(std::string_view bytes, Signals& signals) {
  std::array<std::string_view, senders + 1> columns;
  each_field(bytes, [&](std::uint64_t field, Reader& reader) {
    if (field % 8 != sized || field / 8 < seconds || field / 8 > senders) malformed();
    columns[field / 8] = reader.bytes();
  });
  const std::size_t rows = columns[seconds].size() / 8;
  const bool with_senders = !columns[senders].empty();
  if (columns[seconds].size() != 8 * rows || (with_senders && columns[senders].size() != 4 * rows))
    malformed();
  for (const Column column : {nanos, microsteps, ports, sizes}) {
    if (columns[column].size() != 4 * rows) malformed();
  }
  signals.list.resize(rows);
  std::uint64_t total = 0;
  for (std::size_t row = 0; Signal & signal : signals.list) {
    const auto word = [&](Column column) { return load<std::uint32_t>(columns[column], 4 * row); };
    signal.tag =
        Tag(join_time(load<std::uint64_t>(columns[seconds], 8 * row), word(nanos)), word(microsteps));
    signal.port = word(ports);
    signal.sender = with_senders ? word(senders) : 0;
    total += signal.size = word(sizes);
    ++row;
  }
  if (total != columns[payloads].size()) malformed();
  signals.payloads.assign(columns[payloads]);
}

std::size_t body_size(const Advance& window) {
  return tag_field_bytes * (window.open_horizon > window.horizon ? 2 : 1) + field_bytes(window.inputs, true) +
         1 + varint_size(window.budget_bytes) + 9;
}

std::size_t body_size(const Report& report) {
  const std::array has_tag{report.last.has_value(), !report.next.is_never(), report.quiet_until > Tag(),
                           report.ahead > Tag()};
  return field_bytes(report.outputs, false) + tag_field_bytes * std::ranges::count(has_tag, true);
}

char* put_number(char* at, unsigned number, std::uint64_t value) {
  *at++ = key(number, varint);
  return put_varint(at, value);
}

// Calls `read_field` as each_field does, for the fields of the body.
template <class Read>
std::optional<std::uint64_t> read_body(std::string_view bytes, int body_field, const Read& read_field) {
  try {
    Reader reader(bytes);
    if (reader.number() != key(1, varint)) return std::nullopt;
    const std::uint64_t number = reader.number();
    if (reader.number() != static_cast<std::uint64_t>(key(body_field, sized))) return std::nullopt;
    const std::string_view body = reader.bytes();
    if (!reader.done()) return std::nullopt;
    each_field(body, read_field);
    return number;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::size_t envelope_size(std::uint64_t number, const Advance& window) {
  return 1 + varint_size(number) + sized_field_bytes(body_size(window));
}

std::size_t envelope_size(std::uint64_t number, const Report& report) {
  return 1 + varint_size(number) + sized_field_bytes(body_size(report));
}

void write_envelope(std::uint64_t number, const Advance& window, char* bytes) {
  char* at = put_size(put_number(bytes, 1, number), v1::Envelope::kAdvance, body_size(window));
  at = put_tag(at, v1::Advance::kHorizonFieldNumber, window.horizon);
  at = put_signals<true>(at, v1::Advance::kInputsFieldNumber, window.inputs);
  at = put_number(at, v1::Advance::kBudgetBytesFieldNumber, window.budget_bytes);
  at = put_fixed(at, v1::Advance::kBudgetSecondsFieldNumber, window.budget_seconds);
  if (window.open_horizon > window.horizon)
    put_tag(at, v1::Advance::kOpenHorizonFieldNumber, window.open_horizon);
}

void write_envelope(std::uint64_t number, const Report& report, char* bytes) {
  char* at = put_size(put_number(bytes, 1, number), v1::Envelope::kReport, body_size(report));
  at = put_signals<false>(at, v1::Report::kOutputsFieldNumber, report.outputs);
  if (report.last) at = put_tag(at, v1::Report::kLastFieldNumber, *report.last);
  if (!report.next.is_never()) at = put_tag(at, v1::Report::kNextFieldNumber, report.next);
  if (report.quiet_until > Tag()) at = put_tag(at, v1::Report::kQuietUntilFieldNumber, report.quiet_until);
  if (report.ahead > Tag()) put_tag(at, v1::Report::kAheadFieldNumber, report.ahead);
}

std::optional<std::uint64_t> read_envelope(std::string_view bytes, Advance& window) {
  window.horizon = window.open_horizon = Tag();
  window.inputs.clear();
  window.budget_bytes = 0;
  window.budget_seconds = 0;
  return read_body(bytes, v1::Envelope::kAdvance, [&](std::uint64_t field, Reader& reader) {
    if (field == key(v1::Advance::kHorizonFieldNumber, sized)) {
      window.horizon = parse_tag(reader.bytes());
    } else if (field == key(v1::Advance::kInputsFieldNumber, sized)) {
      parse_signals(reader.bytes(), window.inputs);
    } else if (field == key(v1::Advance::kBudgetBytesFieldNumber, varint)) {
      window.budget_bytes = reader.number();
    } else if (field == key(v1::Advance::kBudgetSecondsFieldNumber, fixed64)) {
      window.budget_seconds = reader.fixed<double>();
    } else if (field == key(v1::Advance::kOpenHorizonFieldNumber, sized)) {
      window.open_horizon = parse_tag(reader.bytes());
    } else {
      malformed();
    }
  });
}

std::optional<std::uint64_t> read_envelope(std::string_view bytes, Report& report) {
  report.outputs.clear();
  report.last.reset();
  report.next = Tag::never();
  report.quiet_until = report.ahead = Tag();
  return read_body(bytes, v1::Envelope::kReport, [&](std::uint64_t field, Reader& reader) {
    if (field == key(v1::Report::kOutputsFieldNumber, sized)) {
      parse_signals(reader.bytes(), report.outputs);
    } else if (field == key(v1::Report::kLastFieldNumber, sized)) {
      report.last = parse_tag(reader.bytes());
    } else if (field == key(v1::Report::kNextFieldNumber, sized)) {
      report.next = parse_tag(reader.bytes());
    } else if (field == key(v1::Report::kQuietUntilFieldNumber, sized)) {
      report.quiet_until = parse_tag(reader.bytes());
    } else if (field == key(v1::Report::kAheadFieldNumber, sized)) {
      report.ahead = parse_tag(reader.bytes());
    } else {
      malformed();
    }
  });
}

}  // namespace aggsim::wire
