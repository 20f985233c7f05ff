#include "coordinator/engine/options.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <cmath>
#include <filesystem>

#include "coordinator/experiment/plan.hpp"
#include "coordinator/ssp/import.hpp"
#include "proto/wire/embedded_host.hpp"

namespace aggsim::coordinator {
namespace {

namespace fs = std::filesystem;
using ModelError = aggsim::Simulation::ModelError;

// This library lies in the tree's folder `lib`.
fs::path own_tree() {
  static const char marker = 0;
  Dl_info library{};
  dladdr(&marker, &library);
  return fs::canonical(library.dli_fname).parent_path().parent_path();
}

// The module is never unloaded.
EmbeddedTypes load_embedded_types(const fs::path& tree) {
  void* module = dlopen((tree / wire::embedded_host_module).c_str(), RTLD_NOW | RTLD_LOCAL);
  auto* make = module != nullptr
                   ? reinterpret_cast<wire::NewEmbeddedHost*>(dlsym(module, wire::embedded_host_symbol))
                   : nullptr;
  if (make == nullptr)
    throw ModelError(fmt::format("in_process cannot load the standard types: {}", dlerror()));
  EmbeddedTypes types{.make_host = [make] { return std::unique_ptr<wire::EmbeddedHost>(make()); }};
  v1::Hello hello;
  types.make_host()->introduce(hello);
  for (const v1::Hello::Type& type : hello.types()) types.names.insert(type.name());
  return types;
}

void check_positive(const char* name, std::optional<double> value) {
  if (value && (!std::isfinite(*value) || *value <= 0))
    throw ModelError(fmt::format("{} takes a number above 0, not {}", name, *value));
}

void add_defaults(const aggsim::Simulation::Assignments& defaults, std::vector<std::string>& variables) {
  for (const auto& [name, value] : defaults) {
    const std::string start = name + "=";
    if (std::ranges::none_of(variables, [&](const std::string& own) { return own.starts_with(start); }))
      variables.push_back(start + value);
  }
  std::ranges::sort(variables);
}

}  // namespace

LaunchOptions launch_options_for(const aggsim::Simulation::Options& options) {
  LaunchOptions launch;
  EngineContext& context = launch.context;
  context.stop = options.stop;
  if (options.observer) context.observer = options.observer;
  context.reports_progress = context.observer->shows_progress();
  context.programs = (options.install.empty() ? own_tree() : fs::absolute(options.install)) / "bin";
  check_positive("connect_timeout", options.connect_timeout);
  launch.connect_seconds = options.connect_timeout.value_or(launch.connect_seconds);
  if (options.restarts > most_restarts)
    throw ModelError(fmt::format("restarts takes a whole number from 0 to {}", most_restarts));
  launch.restarts = options.restarts;
  check_positive("journal_limit", options.journal_limit);
  launch.journal_mib = options.journal_limit.value_or(launch.journal_mib);
  const auto transport = options.transport.empty() ? launch.transport : transport_named(options.transport);
  if (!transport) throw ModelError("transport takes zeromq or shared, not " + quote(options.transport));
  launch.transport = *transport;
  if (options.in_process) launch.embedded = load_embedded_types(fs::path(context.programs).parent_path());
  return launch;
}

RunOptions run_options_for(const aggsim::Simulation::Options& options) {
  const Grouping usual = options.in_process ? Grouping::all : Grouping::as_written;
  const std::optional<Grouping> grouping = options.group.empty() ? usual : grouping_named(options.group);
  if (!grouping) throw ModelError("group takes all or auto, not " + quote(options.group));
  if (options.replication < 1 || options.replication > limits::replications)
    throw ModelError(fmt::format("replication takes a whole number from 1 to {}", limits::replications));
  check_positive("realtime", options.realtime);
  // Pinning would move the caller's own threads.
  return {.grouping = *grouping,
          .replication = options.replication - 1,
          .trace_path = options.trace,
          .realtime = options.realtime,
          .may_pin = false,
          .driver_bytes = options.kept_bytes};
}

Model load_driven_model(const std::string& path, std::shared_ptr<const std::string> text,
                        const aggsim::Simulation::Options& options, Mistakes& mistakes) {
  Overrides overrides{.parameters = {options.set.begin(), options.set.end()},
                      .seed = options.seed,
                      .until = options.until,
                      .step = options.step,
                      .text = std::move(text),
                      .is_driven = true};
  if (!overrides.text && ssp::is_system_file(path)) {
    overrides.translation = ssp::import_system(path, options.stop, mistakes);
    if (!overrides.translation) throw_mistakes(mistakes);
  }
  Model model = load_model(path, overrides, mistakes);
  for (AggregateSpec& aggregate : model.aggregates) {
    if (!aggregate.attach) add_defaults(options.environment, aggregate.environment);
  }
  return model;
}

void throw_mistakes(const Mistakes& mistakes) {
  throw ModelError(fmt::format("{}", fmt::join(mistakes.lines(), "\n")));
}

}  // namespace aggsim::coordinator
