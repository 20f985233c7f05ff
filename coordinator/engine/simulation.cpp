// aggsim::Simulation: loads a model, and drives a coordinator::Simulation with plain values.
#include "coordinator/simulation/simulation.hpp"

#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <aggsim/simulation.hpp>
#include <clocale>
#include <cmath>
#include <filesystem>

#include "coordinator/binding/units.hpp"
#include "coordinator/engine/options.hpp"
#include "coordinator/engine/signal_values.hpp"
#include "coordinator/experiment/goal_text.hpp"
#include "coordinator/experiment/input_files.hpp"
#include "coordinator/experiment/outputs.hpp"
#include "coordinator/experiment/record_tables.hpp"
#include "coordinator/experiment/tables.hpp"
#include "coordinator/model/out_files.hpp"
#include "coordinator/results/json.hpp"
#include "coordinator/results/summary.hpp"

namespace aggsim {
namespace {

namespace fs = std::filesystem;
using coordinator::Mistakes;
using coordinator::Model;
using coordinator::PortInfo;
using coordinator::RunResult;

Simulation::Statistics statistics_of(const RunResult& run) {
  Simulation::Statistics all;
  each_statistic(run, [&](const std::string& name, const Figures& figures) {
    auto& named = all[name];
    coordinator::each_figure(figures,
                             [&](const char* figure, std::optional<double> value) { named[figure] = value; });
  });
  return all;
}

Simulation::Port describe_port(const PortInfo& port) {
  return {port.name, port.kind->name(), coordinator::unit_name(port.unit)};
}

// The caller's locale may write numbers with a comma, which the C library would then expect of ours.
class PlainLocale {
 public:
  PlainLocale() {
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    callers = uselocale(plain);
  }
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;
  ~PlainLocale() { uselocale(callers); }

 private:
  locale_t callers;
};

// Calls the coordinator, and turns its exceptions into those of the interface.
template <class Step>
auto translated(const Step& step) {
  const PlainLocale locale;
  try {
    return step();
  } catch (const coordinator::Interrupted&) {
    throw Simulation::Interrupted("the simulation was interrupted");
  } catch (const Simulation::ModelError&) {
    throw;
  } catch (const Error& error) {
    throw Simulation::RunError(error.what());
  }
}

}  // namespace

class Simulation::Implementation {
 public:
  Implementation(const std::string& model_path, std::shared_ptr<const std::string> model_text, Options given)
      : options(std::move(given)),
        text(std::move(model_text)),
        path(fs::absolute(model_path.empty() ? "." : model_path)),
        shown_path(model_path),
        engine(coordinator::launch_options_for(options)) {
    for (std::string* file : {&options.trace, &options.records}) {
      if (!file->empty()) *file = fs::absolute(*file);
    }
    Mistakes mistakes;
    model = load(options, mistakes);
    start(mistakes);
  }

  // Throws unless a run has started and not failed.
  coordinator::DriverPorts& ports() {
    if (!engine.has_run()) throw RunError("the run has failed or was interrupted; call reset to start over");
    return engine.ports();
  }

  void check_running(const char* action) {
    ports();
    if (!engine.running())
      throw Error(fmt::format("cannot {}: the run has ended, at {}; call reset to start over", action,
                              model->clock.unit.show(now)));
  }

  void send(std::string_view input, const Value& value) {
    const std::uint32_t port = ports().input_named(input);
    check_running("send");
    ports().send(port,
                 encode_value(value, ports().inputs()[port].port, {driver_rank(*model), entities_made, now}));
  }

  // Fractions of a nanosecond are carried over, so that 60 steps of 1/60 s make one second (rule 1).
  void advance(std::string_view by) {
    if (!last_step || by != last_step_text) {
      if (parse_duration(by, model->clock.unit) <= Duration::from_ns(1))
        return advance_to(now + parse_duration(by, model->clock.unit));
      last_step = parse_period(by, model->clock.unit);
      last_step_text = by;
    }
    const double fraction = carried_ns + last_step->fraction();
    const auto rounded = static_cast<int>(std::floor(fraction + 0.5));
    advance_to(now + last_step->whole() + Duration::from_ns(rounded));
    carried_ns = fraction - rounded;
  }

  void advance_to(Time time) {
    const Unit unit = model->clock.unit;
    if (time < now)
      throw Error(
          fmt::format("cannot advance to {}: the run is at {} already", unit.show(time), unit.show(now)));
    if (time.ns() > max_nanoseconds) throw Error("cannot advance past 1e18 s, the end of model time");
    if (time == now && engine.has_run() && !engine.running()) return;
    check_running("advance");
    if (time > now) carried_ns = 0;
    try {
      translated([&] { engine.advance_to(time); });
    } catch (const Interrupted&) {
      if (engine.has_run()) now = engine.now();
      throw;
    }
    now = engine.now();
  }

  Snapshot statistics() {
    if (results) return {results->statistics};
    ports();
    // After an interrupt the hosts stand at different times, so only the end of the run can be read.
    if (options.stop.stop_requested()) return {finish().statistics};
    Snapshot snapshot;
    RunResult run = translated([&] { return engine.snapshot(snapshot.unavailable); });
    if (snapshot.unavailable.empty()) compute_outputs(*model, run);
    warn(run.warnings);
    snapshot.statistics = statistics_of(run);
    return snapshot;
  }

  const Results& finish() {
    if (results) return *results;
    ports();
    RunResult run = translated([&] { return end_run(); });
    const PlainLocale locale;
    add_outputs(*model, run);
    warn(run.warnings);
    results = {name_of(run.ending),
               statistics_of(run),
               run.warnings,
               to_json(run),
               summarise(run, describe_goal(*model, run)),
               main_table(run)};
    for (const coordinator::RecordSpec& record : model->records) results->records.push_back(record.name);
    return *results;
  }

  void reset(const Changes& changes) {
    Options changed = options;
    if (changes.seed) changed.seed = changes.seed;
    changed.replication = changes.replication.value_or(changed.replication);
    for (const auto& [name, value] : changes.set) changed.set[name] = value;
    for (const auto& [name, value] : changes.inputs) changed.inputs[name] = value;
    coordinator::run_options_for(changed);
    Mistakes mistakes;
    std::unique_ptr<Model> reloaded = changes.set.empty() ? nullptr : load(changed, mistakes);
    if (!mistakes.empty()) coordinator::throw_mistakes(mistakes);
    if (engine.has_run() && !reloaded) check_inputs(changes.inputs);
    const bool keeps_hosts = engine.has_run() && release_hosts();
    // Changes that fail are taken back, so that a later reset can start without them.
    std::swap(options, changed);
    if (reloaded) std::swap(model, reloaded);
    const std::uint64_t seed = std::exchange(model->seed, options.seed.value_or(model->seed));
    try {
      keeps_hosts ? start_in_kept_hosts(mistakes) : start(mistakes);
    } catch (...) {
      engine.discard_run();
      model->seed = seed;
      options = std::move(changed);
      if (reloaded) model = std::move(reloaded);
      throw;
    }
  }

  Options options;
  std::shared_ptr<const std::string> text;
  std::string path;
  std::string shown_path;
  std::unique_ptr<Model> model;
  std::optional<coordinator::RecordTables> records;
  coordinator::Simulation engine;
  Time now;

 private:
  std::unique_ptr<Model> load(const Options& wanted, Mistakes& mistakes) const {
    // The caller may have changed its folder since the start.
    const bool is_same_file = shown_path.empty() || fs::absolute(shown_path) == path;
    return translated([&] {
      return std::make_unique<Model>(
          coordinator::load_driven_model(is_same_file ? shown_path : path, text, wanted, mistakes));
    });
  }

  void start(Mistakes& mistakes) {
    coordinator::RunOptions run_options = coordinator::run_options_for(options);
    engine.discard_run();
    results.reset();
    now = Time();
    entities_made = 0;
    carried_ns = 0;
    last_step.reset();
    if (!options.records.empty()) run_options.on_rows = records.emplace(*model, options.records).sink();
    if (!options.trace.empty() || !options.records.empty())
      run_options.on_files = [this](const std::set<std::string>& read, Mistakes& found) {
        prepare_output_files(read, found);
      };
    if (!translated([&] { return engine.start(*model, run_options, mistakes); }))
      coordinator::throw_mistakes(mistakes);
    warn(engine.warnings());
    check_inputs(options.inputs);
    for (const auto& [name, value] : options.inputs) send(name, value);
    advance_to(Time());
  }

  // One of them may have died while it was idle.
  void start_in_kept_hosts(Mistakes& mistakes) {
    try {
      start(mistakes);
    } catch (const RunError&) {
      start(mistakes);
    }
  }

  // A host takes a new Setup only after its Results. False if one fails instead, which ends them all.
  bool release_hosts() {
    if (results) return true;
    ports().take_unsent(Tag());
    try {
      translated([&] { end_run(); });
      return true;
    } catch (const RunError& error) {
      warn({std::string("the run before the reset ended badly: ") + error.what()});
      return false;
    }
  }

  void check_inputs(const Inputs& inputs) {
    std::uint64_t made = 0;
    try {
      for (const auto& [name, value] : inputs)
        encode_value(value, ports().inputs()[ports().input_named(name)].port,
                     {driver_rank(*model), made, Time()});
    } catch (const Error& error) {
      throw ModelError(std::string("inputs: ") + error.what());
    }
  }

  void prepare_output_files(const std::set<std::string>& read, Mistakes& mistakes) const {
    coordinator::InputFiles inputs(engine.context(), false);
    inputs.add_those_of(*model);
    inputs.add_declared(read, *model);
    const auto protect = [&](const fs::path& file) {
      if (inputs.includes(file))
        mistakes.add(
            {}, "the run would overwrite the model's input " + quote(file.string()) + "; write elsewhere");
    };
    protect(options.trace);
    if (options.records.empty()) return;
    const fs::path folder = options.records;
    for (const coordinator::RecordSpec& record : model->records) protect(folder / (record.name + ".csv"));
    std::error_code fault;
    if (fs::exists(folder / coordinator::out_file::saved_runs, fault))
      mistakes.add({}, "records: " + quote(options.records) +
                           " holds the results of another run; name another folder");
    if (mistakes.empty()) fs::create_directories(folder, fault);
    if (fault)
      mistakes.add({}, "records: cannot make the folder " + quote(options.records) + ": " + fault.message());
  }

  RunResult end_run() {
    RunResult run = engine.finish();
    try {
      if (records) records->finish(run);
    } catch (const Error& error) {
      run.warnings.emplace_back(error.what());
    }
    return run;
  }

  // Each once, however many runs there are.
  void warn(const std::vector<std::string>& warnings) {
    constexpr std::size_t most_shown = 100;
    for (const std::string& warning : warnings) {
      if (shown_warnings.size() < most_shown && shown_warnings.insert(warning).second)
        engine.context().say("warning: " + warning);
    }
  }

  std::optional<Results> results;
  std::uint64_t entities_made = 0;
  std::string last_step_text;
  std::optional<Period> last_step;
  double carried_ns = 0;
  std::set<std::string> shown_warnings;
};

Simulation::Simulation(const std::string& model_path) : Simulation(model_path, Options()) {}

Simulation::Simulation(const std::string& model_path, Options options)
    : self(std::make_unique<Implementation>(model_path, nullptr, std::move(options))) {}

Simulation::Simulation(const ModelText& model, Options options)
    : self(std::make_unique<Implementation>(model.name, std::make_shared<const std::string>(model.text),
                                            std::move(options))) {}

Simulation::Simulation(Simulation&&) noexcept = default;
Simulation& Simulation::operator=(Simulation&&) noexcept = default;
Simulation::~Simulation() = default;

const Clock& Simulation::clock() const { return self->model->clock; }

std::vector<Simulation::Port> Simulation::inputs() const {
  std::vector<Port> ports;
  for (const coordinator::Links::DriverInput& input : self->ports().inputs())
    ports.push_back(describe_port(input.port));
  return ports;
}

std::vector<Simulation::Port> Simulation::outputs() const {
  std::vector<Port> ports;
  for (const PortInfo& output : self->ports().outputs()) ports.push_back(describe_port(output));
  return ports;
}

Simulation::Assignments Simulation::parameters() const {
  Assignments values;
  for (const Setting& parameter : self->model->parameters) {
    if (parameter.kind == Setting::Kind::text) values[parameter.key] = parameter.text;
  }
  return values;
}

Time Simulation::now() const { return self->now; }

bool Simulation::running() const { return self->engine.has_run() && self->engine.running(); }

void Simulation::send(std::string_view input, const Value& value) { self->send(input, value); }

void Simulation::advance(Duration by) { advance_to(now() + by); }

void Simulation::advance(std::string_view by) { self->advance(by); }

void Simulation::advance_to(Time time) { self->advance_to(time); }

void Simulation::advance_to(std::string_view time) {
  advance_to(is_date(time, clock()) ? next_time_of_date(time, clock()) : parse_time(time, clock()));
}

std::optional<Simulation::Signal> Simulation::get(std::string_view output) const {
  const coordinator::DriverPorts& ports = self->ports();
  const std::uint32_t port = ports.output_named(output);
  const auto& last = ports.last(port);
  return last ? std::optional(decode_signal(*last, ports.outputs()[port])) : std::nullopt;
}

std::uint64_t Simulation::count(std::string_view output) const {
  return self->ports().count(self->ports().output_named(output));
}

std::vector<Simulation::Signal> Simulation::take(std::string_view output) {
  coordinator::DriverPorts& ports = self->ports();
  const std::uint32_t port = ports.output_named(output);
  std::vector<Signal> signals;
  for (auto& received : ports.take(port))
    signals.push_back(decode_signal(std::move(received), ports.outputs()[port]));
  return signals;
}

Simulation::Snapshot Simulation::statistics() { return self->statistics(); }

const Simulation::Results& Simulation::finish() { return self->finish(); }

void Simulation::reset() { reset(Changes()); }

void Simulation::reset(const Changes& changes) { self->reset(changes); }

}  // namespace aggsim
