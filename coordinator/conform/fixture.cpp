#include "coordinator/conform/fixture.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <array>
#include <filesystem>

#include "proto/wire/convert.hpp"

namespace aggsim::coordinator::conform {
namespace {

// It stands in for a required parameter of these kinds.
constexpr const char* stand_in = "2";
constexpr std::array<std::string_view, 5> numeric_kinds{"duration", "period", "number", "whole number",
                                                        "whole number or roster"};

bool is_numeric(const v1::Hello::Parameter& parameter) {
  return std::ranges::count(numeric_kinds, parameter.kind()) > 0;
}

std::string make_up(const v1::Hello::Parameter& parameter, v1::Setup::Aggregate& aggregate) {
  wire::write(Setting(parameter.name(), stand_in), *aggregate.add_params());
  return parameter.name() + "=" + stand_in;
}

// Adds the parameters, and gives "NAME=VALUE" for each that it made up.
std::vector<std::string> add_params(const v1::Hello::Type& type, const ConformOptions& options,
                                    v1::Setup::Aggregate& aggregate) {
  std::vector<std::string> made_up;
  for (const Setting& setting : options.params) wire::write(setting, *aggregate.add_params());
  for (const v1::Hello::Parameter& parameter : type.parameters()) {
    const bool given = std::ranges::count(options.params, parameter.name(), &Setting::key) > 0;
    if (!given && parameter.required() && is_numeric(parameter))
      made_up.push_back(make_up(parameter, aggregate));
  }
  return made_up;
}

void refuse_mistakes(const v1::Ready::Aggregate& answer) {
  std::vector<std::string> texts;
  for (const v1::Ready::Mistake& mistake : answer.mistakes()) texts.push_back(mistake.what());
  if (texts.empty()) return;
  throw NotTestable(fmt::format("{}. Give its parameters with --set NAME=VALUE", fmt::join(texts, "; ")));
}

}  // namespace

Fixture::Fixture(HostUnderTest& host, const v1::Hello::Type& type, const ConformOptions& conform_options,
                 CheckResults& checks)
    : options(conform_options) {
  v1::Setup& message = *setup.mutable_setup();
  wire::write(Clock{.until = options.until}, *message.mutable_clock());
  message.set_seed(1);
  v1::Setup::Aggregate& aggregate = *message.add_aggregates();
  aggregate.set_name("subject");
  aggregate.set_type(type.name());
  aggregate.set_folder(std::filesystem::current_path());
  std::vector<std::string> made_up = add_params(type, options, aggregate);
  v1::Ready ready = host.ask(setup, v1::Envelope::kReady).ready();
  // A type may need one of several parameters, none of which is required by itself.
  if (aggregate.params().empty() && ready.aggregates_size() == 1 && !ready.aggregates(0).mistakes().empty() &&
      host.can(v1::REUSE) && !type.parameters().empty() && is_numeric(type.parameters(0))) {
    made_up.push_back(make_up(type.parameters(0), aggregate));
    ready = host.ask(setup, v1::Envelope::kReady).ready();
  }
  if (!made_up.empty())
    checks.note("required parameters were made up: " + list_names(made_up) + "; give your own with --set");
  if (ready.aggregates_size() != 1)
    throw malformed(
        Error(fmt::format("its Ready has {} aggregates, and Setup had 1", ready.aggregates_size())));
  refuse_mistakes(ready.aggregates(0));
  try {
    const std::int64_t index = ready.aggregates(0).ports();
    if (index >= ready.ports_size()) throw Error("its Ready gives an aggregate no ports");
    ports = read_port_set(ready.ports(static_cast<int>(index)), ready, kinds);
  } catch (const Error& error) {
    throw malformed(error);
  }
  inputs = generate_inputs(ports.inputs, options);
}

}  // namespace aggsim::coordinator::conform
