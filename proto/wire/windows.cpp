// Packs a window's signals into columns, and unpacks them.
#include <aggsim/error.hpp>

#include "proto/core/fields.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::wire {
namespace {

template <class T>
T* column(google::protobuf::RepeatedField<T>& field, std::size_t rows) {
  field.Clear();
  field.Reserve(static_cast<int>(rows));
  return field.AddNAlreadyReserved(static_cast<int>(rows));
}

void pack(Signals& signals, bool with_senders, v1::Signals& message) {
  const std::size_t rows = signals.list.size();
  std::uint64_t* seconds = column(*message.mutable_seconds(), rows);
  std::uint32_t* nanos = column(*message.mutable_nanos(), rows);
  std::uint32_t* microsteps = column(*message.mutable_microsteps(), rows);
  std::uint32_t* ports = column(*message.mutable_ports(), rows);
  std::uint32_t* sizes = column(*message.mutable_sizes(), rows);
  std::uint32_t* senders = with_senders ? column(*message.mutable_senders(), rows) : nullptr;
  for (std::size_t i = 0; i < rows; ++i) {
    const Signal& signal = signals.list[i];
    const SplitTime time(signal.tag.time().ns());
    seconds[i] = time.seconds;
    nanos[i] = time.nanos;
    microsteps[i] = signal.tag.microstep();
    ports[i] = signal.port;
    sizes[i] = signal.size;
    if (senders != nullptr) senders[i] = signal.sender;
  }
  message.mutable_payloads()->swap(signals.payloads);
}

void unpack(v1::Signals& message, Signals& signals) {
  const int rows = message.seconds_size();
  const bool with_senders = message.senders_size() > 0;
  if (message.nanos_size() != rows || message.microsteps_size() != rows || message.ports_size() != rows ||
      message.sizes_size() != rows || (with_senders && message.senders_size() != rows)) {
    throw Error("the columns of its signals differ in length");
  }
  const std::uint64_t* seconds = message.seconds().data();
  const std::uint32_t* nanos = message.nanos().data();
  const std::uint32_t* microsteps = message.microsteps().data();
  const std::uint32_t* ports = message.ports().data();
  const std::uint32_t* sizes = message.sizes().data();
  const std::uint32_t* senders = message.senders().data();
  signals.list.resize(rows);
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; Signal & signal : signals.list) {
    signal.tag = Tag(join_time(seconds[i], nanos[i]), microsteps[i]);
    signal.port = ports[i];
    signal.sender = with_senders ? senders[i] : 0;
    bytes += signal.size = sizes[i++];
  }
  if (bytes != message.payloads().size())
    throw Error("the sizes of its signals do not add up to its payloads");
  signals.payloads.swap(*message.mutable_payloads());
}

}  // namespace

void write(Advance& window, v1::Advance& message) {
  write(window.horizon, *message.mutable_horizon());
  if (window.open_horizon > window.horizon) write(window.open_horizon, *message.mutable_open_horizon());
  if (!window.inputs.list.empty()) pack(window.inputs, true, *message.mutable_inputs());
  message.set_budget_bytes(window.budget_bytes);
  message.set_budget_seconds(window.budget_seconds);
}

void read(v1::Advance& message, Advance& window) {
  window.horizon = read(message.horizon());
  window.open_horizon = read(message.open_horizon());
  window.inputs.clear();
  if (message.has_inputs()) unpack(*message.mutable_inputs(), window.inputs);
  window.budget_bytes = message.budget_bytes();
  window.budget_seconds = message.budget_seconds();
}

void write(Report& report, v1::Report& message) {
  if (!report.outputs.list.empty()) pack(report.outputs, false, *message.mutable_outputs());
  if (report.last) write(*report.last, *message.mutable_last());
  if (!report.next.is_never()) write(report.next, *message.mutable_next());
  if (report.quiet_until > Tag()) write(report.quiet_until, *message.mutable_quiet_until());
  if (report.ahead > Tag()) write(report.ahead, *message.mutable_ahead());
}

void read(v1::Report& message, Report& report) {
  report.outputs.clear();
  if (message.has_outputs()) unpack(*message.mutable_outputs(), report.outputs);
  report.last = message.has_last() ? std::optional(read(message.last())) : std::nullopt;
  report.next = message.has_next() ? read(message.next()) : Tag::never();
  report.quiet_until = read(message.quiet_until());
  report.ahead = message.has_ahead() ? read(message.ahead()) : Tag();
  if (!message.last_view().empty()) report.last_view.swap(*message.mutable_last_view());
}

}  // namespace aggsim::wire
