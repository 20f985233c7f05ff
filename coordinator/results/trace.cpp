#include "coordinator/results/trace.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <array>

#include "coordinator/results/json_writer.hpp"

namespace aggsim::coordinator {

std::string_view Trace::lines_of(const Signals& signals) {
  lines.clear();
  const char* bytes = signals.payloads.data();
  std::array<char, 96> numbers;
  for (const Signal& signal : signals.list) {
    const TracedOutput& output = outputs[signal.port];
    lines += R"({"time": )";
    append_json_number(lines, unit.count(signal.tag.time()));
    lines.append(numbers.data(),
                 fmt::format_to(numbers.data(), FMT_COMPILE(R"(, "ns": {}, "microstep": {}, "from": )"),
                                signal.tag.time().ns(), signal.tag.microstep()));
    append_json_text(lines, output.name);
    lines += R"(, "value": )";
    try {
      output.kind->append_json({std::exchange(bytes, bytes + signal.size), signal.size}, unit, lines);
    } catch (const Error&) {
      throw Error(fmt::format("{} sent a malformed signal at {}: it is no {}", quote(output.name),
                              unit.show(signal.tag.time()), output.kind->name()));
    }
    lines += "}\n";
  }
  return lines;
}

}  // namespace aggsim::coordinator
