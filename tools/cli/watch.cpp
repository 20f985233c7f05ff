#include "tools/cli/watch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <system_error>
#include <thread>

#include "coordinator/common/descriptor.hpp"
#include "coordinator/common/text_format.hpp"
#include "coordinator/experiment/detail.hpp"
#include "tools/cli/console.hpp"
#include "tools/live/live_page.hpp"

namespace aggsim::cli {
namespace {

// Each frame has something of every aggregate.
constexpr std::size_t most_watched_aggregates = 200'000;

}  // namespace

struct Watch::State {
  State(bool paused, std::optional<double> speed)
      : monitor(paused, speed, [this, paused] { announce(paused); }) {}

  void announce(bool paused) {
    has_started = true;
    console::say(
        fmt::format("Watch it at {}{}", server->address(), paused ? " (it is paused at time 0)" : ""));
  }

  coordinator::RunMonitor monitor;
  std::optional<live::LivePage> page;
  // Its threads use the two above.
  std::unique_ptr<live::Server> server = live::load_server(engine_context().programs);
  bool has_started = false;
};

std::vector<Option> watch_options() {
  return {{.name = "watch",
           .value = "[PORT]",
           .help = "Serve a live page of the run on this machine, until Ctrl-C",
           .implied = "0"},
          {"paused", "", "With --watch, wait at time 0 until the page says to go on"}};
}

Watch::Watch(const Arguments& arguments, bool is_experiment) {
  const std::optional<std::uint64_t> port = arguments.whole("watch", 0, UINT16_MAX);
  if (!port && arguments.has("paused")) throw UsageError("--paused goes with --watch");
  if (!port) return;
  if (is_experiment) {
    throw UsageError(
        "--watch shows one run, not an experiment; choose one with --set NAME=VALUE and --replication K");
  }
  self = std::make_unique<State>(arguments.has("paused"), arguments.positive("realtime"));
  if (const int code = self->server->bind(*port); code != 0) {
    throw UsageError(
        fmt::format("--watch cannot listen on port {}: {}; give another, or none to take any that is free",
                    *port, std::generic_category().message(code)));
  }
}

Watch::~Watch() = default;

void Watch::attach(const coordinator::Model& model, const std::string& command,
                   coordinator::RunOptions& options) {
  if (!self || model.has_mistakes || model.aggregates.empty()) return;
  if (model.aggregates.size() > most_watched_aggregates) {
    throw UsageError(fmt::format("--watch takes a model of at most {} aggregates, and this one has {}",
                                 coordinator::show_count(most_watched_aggregates),
                                 coordinator::show_count(model.aggregates.size())));
  }
  if (options.series_rows == 0) {
    options.series_rows = options.detailed_rows = coordinator::with_series({}, model).series_rows;
    options.keeps_series = false;
  }
  options.monitor = &self->monitor;
  live::LivePage& page = self->page.emplace(model, self->monitor, command);
  self->server->start([&page](const live::Server::Request& request) { return page.answer(request); });
}

void Watch::show_result(const coordinator::RunResult& result) {
  if (self) self->monitor.end(result);
}

void Watch::stay() const {
  if (!self || !self->has_started || engine_context().interrupted()) return;
  // A reader of the results need not wait for the page.
  dup2(coordinator::Descriptor(open("/dev/null", O_WRONLY | O_CLOEXEC)).get(), STDOUT_FILENO);
  console::say("The run has ended. Its page stays until Ctrl-C.");
  // A signal handler requests the stop, so nothing can be notified of it.
  while (!engine_context().interrupted()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
}

}  // namespace aggsim::cli
