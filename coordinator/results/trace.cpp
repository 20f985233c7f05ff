#include "coordinator/results/trace.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <array>

#include "coordinator/results/json_writer.hpp"

namespace aggsim::coordinator {

void malformed_signal(const TracedOutput& output, Time time, Unit unit) {
  throw Error(fmt::format("{} sent a malformed signal at {}: it is no {}", quote(output.name),
                          unit.show(time), output.kind->name()));
}

std::string_view Trace::lines_of(const Signals& signals) {
  lines.clear();
  const char* bytes = signals.payloads.data();
  std::array<char, 96> numbers;
  for (const Signal& signal : signals.list) {
    const TracedOutput& output = outputs[signal.port];
    const std::string_view payload(std::exchange(bytes, bytes + signal.size), signal.size);
    if (!output.is_linked) continue;
    lines += R"({"time": )";
    append_json_number(lines, unit.count(signal.tag.time()));
    lines.append(numbers.data(),
                 fmt::format_to(numbers.data(), FMT_COMPILE(R"(, "ns": {}, "microstep": {}, "from": )"),
                                signal.tag.time().ns(), signal.tag.microstep()));
    append_json_text(lines, output.name);
    lines += R"(, "value": )";
    try {
      output.kind->append_json(payload, unit, lines);
    } catch (const Error&) {
      malformed_signal(output, signal.tag.time(), unit);
    }
    lines += "}\n";
  }
  return lines;
}

}  // namespace aggsim::coordinator
