#include "coordinator/hosts/describe.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <aggsim/text.hpp>
#include <filesystem>
#include <sstream>

#include "coordinator/common/text_format.hpp"
#include "coordinator/hosts/host_set.hpp"

namespace aggsim::coordinator {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string section(const std::string& title, const Rows& rows) {
  return rows.empty() ? "" : "\n" + title + "\n" + align(rows, SIZE_MAX);
}

Rows port_rows(const google::protobuf::RepeatedPtrField<v1::Port>& ports) {
  constexpr std::string_view own = "aggsim.v1.";
  Rows rows;
  for (const v1::Port& port : ports) {
    std::string kind = port.type().starts_with(own) ? port.type().substr(own.size()) : port.type();
    if (!port.unit().empty()) kind += " in " + port.unit();
    rows.push_back({"  " + port.name(), (port.held() ? "held " : "") + kind, port.about()});
  }
  return rows;
}

std::string describe_type(const v1::Hello::Type& type) {
  Rows parameters;
  for (const v1::Hello::Parameter& parameter : type.parameters()) {
    std::string about = parameter.about();
    if (parameter.required()) about += " (required)";
    if (!parameter.fallback().empty()) about += " (default " + parameter.fallback() + ")";
    parameters.push_back({"  " + parameter.name(), parameter.kind(), about});
  }
  Rows more_ports;
  for (const std::string& words : type.more_ports()) more_ports.push_back({"  " + words});
  Rows statistics;
  for (const v1::Hello::Statistic& statistic : type.statistics()) {
    statistics.push_back({"  " + statistic.name(), statistic.kind(), statistic.about()});
  }
  return printable(type.name() + (type.about().empty() ? "" : ": " + type.about())) + "\n" +
         section("Parameters", parameters) + section("Inputs", port_rows(type.ports().inputs())) +
         section("Outputs", port_rows(type.ports().outputs())) + section("Further ports", more_ports) +
         section("Statistics", statistics);
}

}  // namespace

std::string describe_types(const std::vector<std::string>& command, const std::string& type,
                           const LaunchOptions& launch) {
  reserve_descriptors(1);
  HostSet host_set(launch);
  try {
    host_set.launch({{std::filesystem::path(command.front()).filename(), command}});
  } catch (const HostFault& fault) {
    throw Error(quote(command.front()) + " " + fault.what());
  }
  const auto& types = host_set.hello(0).types();
  Rows rows;
  std::vector<std::string> names;
  for (const v1::Hello::Type& one : types) {
    if (one.name() == type || (type.empty() && types.size() == 1)) return describe_type(one);
    rows.push_back({one.name(), one.about()});
    names.push_back(one.name());
  }
  if (!type.empty()) throw UnknownType("there is no type " + quote(type) + suggest(type, names));
  return align(rows, SIZE_MAX) + "\nName one to see its parameters, ports and statistics.\n";
}

std::string describe_fmu(const std::string& host, const std::string& file) {
  std::string text;
  Rows table;
  // A line with tabs is a row of a table, which the next line without any ends.
  const auto take = [&](std::string_view line) {
    if (line.find('\t') == std::string_view::npos) {
      text += align(std::exchange(table, {}), SIZE_MAX) + printable(line) + '\n';
      return;
    }
    std::istringstream cells{std::string(line)};
    std::vector<std::string>& row = table.emplace_back();
    for (std::string cell; std::getline(cells, cell, '\t');) row.push_back(cell);
  };
  Process lister({{host, "--list-variables", file}}, 0, take);
  const int status = *lister.wait_until(MachineClock::time_point::max());
  if (!WIFEXITED(status)) throw Error(quote(host) + " " + describe_exit(status));
  if (WEXITSTATUS(status) != 0) throw UnknownType(std::string(trim(text)));
  return text + align(table, SIZE_MAX);
}

}  // namespace aggsim::coordinator
