#include "coordinator/results/trace.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <array>
#include <system_error>

#include "coordinator/results/json_writer.hpp"

namespace aggsim::coordinator {

Trace::Trace(std::string file_path, Unit clock_unit, std::vector<TracedOutput> traced)
    : path(std::move(file_path)),
      unit(clock_unit),
      outputs(std::move(traced)),
      file(std::fopen(path.c_str(), "we"), &std::fclose) {
  if (!file) fail();
}

void Trace::fail() const {
  const std::string cause = std::generic_category().message(errno);
  throw Error(fmt::format("cannot write the trace to {}: {}", quote(path), cause));
}

void Trace::write(const Signals& signals) {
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
  if (std::fwrite(lines.data(), 1, lines.size(), file.get()) != lines.size()) fail();
}

void Trace::close() {
  if (std::fclose(file.release()) != 0) fail();
}

}  // namespace aggsim::coordinator
