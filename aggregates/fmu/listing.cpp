// What `aggsim describe FILE.fmu` shows. None of the FMU's own code is run.
#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>

#include "aggregates/fmu/binary.hpp"
#include "aggregates/fmu/bindings.hpp"
#include "aggregates/fmu/fmu.hpp"

namespace aggsim::fmu {
namespace {

std::string cell(std::string_view text, std::size_t longest = 300) {
  std::string plain(text.substr(0, longest));
  std::ranges::replace_if(plain, [](char c) { return c == '\t' || c == '\n' || c == '\r'; }, ' ');
  return text.size() > longest ? plain + "..." : plain;
}

std::string_view section_of(const Variable& variable) {
  if (variable.unsupported != nullptr) return "Not usable";
  if (variable.causality == Causality::input) return "Inputs";
  if (variable.causality == Causality::output) return "Outputs";
  return variable.causality == Causality::other ? "Other variables" : "Parameters";
}

void print_variable(const Variable& variable) {
  std::string type = variable.unsupported != nullptr ? variable.unsupported : variable.show_type();
  if (!variable.unit.empty()) type += " in " + variable.unit_name();
  std::string about = cell(variable.about);
  if (variable.items) {
    std::vector<std::string> names;
    for (const auto& [name, value] : *variable.items) names.push_back(fmt::format("{} = {}", name, value));
    about += " (" + cell(list_names(names)) + ")";
  }
  const std::string_view section = section_of(variable);
  if ((section == "Inputs" || section == "Outputs") && !has_own_port(variable))
    about += " (name it in ports)";
  if (variable.causality == Causality::parameter && variable.takes_signals) about += " (tunable)";
  fmt::print("  {}\t{}\t{}\t{}\n", cell(variable.name), cell(type),
             variable.takes_start ? "start " + cell(variable.start, 24) : "", trim(about));
}

void print_heading(const Archive& archive, const Description& description) {
  fmt::print("{}{}{}\nFMI {} {}{}", cell(description.model_name), description.about.empty() ? "" : ": ",
             cell(description.about), description.version,
             description.interface == Interface::exchange ? "model exchange" : "co-simulation",
             description.has_both_interfaces ? " and model exchange" : "");
  if (description.restores) fmt::print("; restores its state");
  if (description.takes_slopes) fmt::print("; interpolates its inputs");
  const std::string unit = cell(description.time_unit.name);
  if (description.suggested_step) fmt::print("; suggested period {} {}", *description.suggested_step, unit);
  if (description.internal_step) fmt::print("; internal step {} {}", *description.internal_step, unit);
  if (description.start_time != 0) fmt::print("; starts at its time {} {}", description.start_time, unit);
  if (description.stop_time)
    fmt::print("; suggested until {} {}", *description.stop_time - description.start_time, unit);
  fmt::print("\n");
  try {
    find_binary(archive, description);
  } catch (const Error& error) {
    fmt::print("It {}.\n", error.what());
  }
}

}  // namespace

int list_variables(const std::filesystem::path& file) {
  try {
    const Archive archive(locate(file));
    const Description description = read_description(archive);
    print_heading(archive, description);
    for (const std::string_view section :
         {"Parameters", "Inputs", "Outputs", "Other variables", "Not usable"}) {
      bool first = true;
      for (const Variable& variable : description.variables) {
        if (section_of(variable) != section) continue;
        if (std::exchange(first, false)) fmt::print("\n{}\n", section);
        print_variable(variable);
      }
    }
    return 0;
  } catch (const Error& error) {
    fmt::print(stderr, "{} {}\n", file.string(), error.what());
    return 2;
  }
}

}  // namespace aggsim::fmu
