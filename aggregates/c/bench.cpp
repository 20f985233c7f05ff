#include <aggsim/bench.hpp>
#include <aggsim/expression.hpp>
#include <aggsim/ports.hpp>
#include <list>

#include "aggregates/c/foreign.hpp"
#include "aggregates/sdk/kernel/node.hpp"

using namespace aggsim;
using namespace aggsim::c;

namespace {

constexpr int deepest_setting = 64;

std::vector<Setting> settings_of(const aggsim_setting* first, std::size_t count, bool have_keys, int depth) {
  if (depth > deepest_setting) throw Misuse("settings lie more than 64 deep within one another");
  std::vector<Setting> all;
  for (const aggsim_setting& given : array_of(first, count)) {
    Setting& setting = all.emplace_back(have_keys ? required(given.key, "a setting's key") : "",
                                        given.text != nullptr ? given.text : "");
    if (given.text != nullptr) continue;
    setting.kind = given.is_map != 0 ? Setting::Kind::map : Setting::Kind::list;
    setting.items = settings_of(given.items, given.count, given.is_map != 0, depth + 1);
  }
  return all;
}

BenchOptions options_of(const aggsim_bench_options* given) {
  BenchOptions options;
  if (given == nullptr) return options;
  Clock& clock = options.clock;
  if (given->unit != nullptr) clock.unit = Unit(parse_duration(given->unit, clock.unit));
  if (clock.unit.one() == Duration()) throw Error("the clock's unit must be above 0");
  if (given->until != nullptr) clock.until = Time(parse_duration(given->until, clock.unit));
  if (given->warmup != nullptr) clock.warmup = Time(parse_duration(given->warmup, clock.unit));
  if (given->step != nullptr) options.step = parse_period(given->step, clock.unit);
  if (given->folder != nullptr) options.folder = given->folder;
  options.seed = given->seed;
  return options;
}

// For an unknown name it gives any type, and leaves the complaint to the bench.
template <class AnyPort>
const MessageType& type_of_port(const std::vector<AnyPort*>& ports, const char* name) {
  const auto found = std::ranges::find(ports, Symbol(required(name, "the port's name")), &Port::name);
  return found != ports.end() ? (*found)->type() : Carrier<Real>::type();
}

class BenchObject final : public Owned {
 public:
  static constexpr const char* noun = "a bench";
  BenchObject(const AggregateType& type, const std::vector<Setting>& params, const BenchOptions& options)
      : bench(type, params, options) {}

  void check_unused() const override {
    if (running) throw Misuse("a bench cannot be used by the handlers that it runs");
  }

  template <class Step>
  void run(const Step& step, bool is_last) {
    check_unused();
    if (over) throw Misuse("this bench has ended or failed");
    running = over = true;
    try {
      step(bench);
    } catch (...) {
      running = false;
      throw;
    }
    running = false;
    over = is_last;
  }

  void send(const char* input, const aggsim_signal& signal) {
    check_unused();
    const MessageType& type = type_of_port(bench.aggregate().node().inputs, input);
    const Time time(from_c(signal.time));
    if (&type == &Carrier<Real>::type()) return bench.send(input, time, signal.real);
    if (&type == &Carrier<Entity>::type())
      return bench.send(input, time, c::find<EntityObject>(signal.entity).entity);
    bench.send_bytes(input, time, bytes_of(signal.bytes, signal.size), type.name);
  }

  const std::vector<aggsim_signal>& sent(const char* output) {
    const MessageType& type = type_of_port(bench.aggregate().node().outputs, output);
    const std::vector<Time> times = bench.times_of(output);
    payloads = bench.bytes_of(output, type.name);
    signals.clear();
    entities.clear();
    for (std::size_t i = 0; i < times.size(); ++i) {
      const std::string& bytes = payloads[i];
      aggsim_signal signal{to_c(times[i]), 0, no_handle, bytes.data(), bytes.size()};
      if (&type == &Carrier<Real>::type()) signal.real = type.parse(bytes).real;
      if (&type == &Carrier<Entity>::type())
        signal.entity = entities.emplace_back(Carrier<Entity>::unwrap(type.parse(bytes))).id();
      signals.push_back(signal);
    }
    return signals;
  }

  AnyBench bench;

 private:
  bool running = false;
  bool over = false;
  std::vector<aggsim_signal> signals;
  std::vector<std::string> payloads;
  std::list<EntityObject> entities;
};

aggsim_figures figures_of(const Figures& all) {
  const auto or_none = [](std::optional<double> figure) { return figure.value_or(no_number); };
  return {all.kind == Figures::Kind::level ? no_number : static_cast<double>(all.count),
          or_none(all.mean),
          or_none(all.stddev),
          or_none(all.min),
          or_none(all.max),
          or_none(all.p50),
          or_none(all.p95),
          or_none(all.last)};
}

}  // namespace

aggsim_id aggsim_bench(const aggsim_type* type, const aggsim_setting* params, size_t count,
                       const aggsim_bench_options* options) {
  return guarded(no_handle, [&] {
    const AggregateType kind = Foreign::type_of(*required(type, "the type"));
    return (new BenchObject(kind, settings_of(params, count, true, 0), options_of(options)))->id();
  });
}

int aggsim_bench_send(aggsim_id bench, const char* input, const aggsim_signal* signal) {
  return guarded(failed, [&] { find<BenchObject>(bench).send(input, *required(signal, "the signal")); });
}

int aggsim_bench_run(aggsim_id bench, const aggsim_time* until) {
  return guarded(failed, [&] {
    const auto end = until != nullptr ? std::optional(Time(from_c(*until))) : std::nullopt;
    find<BenchObject>(bench).run([&](AnyBench& own) { end ? own.run_until(*end) : own.run(); }, false);
  });
}

int aggsim_bench_end(aggsim_id bench) {
  return guarded(failed, [&] { find<BenchObject>(bench).run([](AnyBench& own) { own.end(); }, true); });
}

int64_t aggsim_bench_sent(aggsim_id bench, const char* output, const aggsim_signal** signals) {
  return guarded(no_count, [&] {
    const std::vector<aggsim_signal>& all = find<BenchObject>(bench).sent(output);
    *required(signals, "the place for the signals") = all.data();
    return all.size();
  });
}

int aggsim_bench_statistic(aggsim_id bench, const char* name, aggsim_figures* figures) {
  return guarded(failed, [&] {
    const Figures found = find<BenchObject>(bench).bench.statistic(required(name, "the name"));
    *required(figures, "the place for the figures") = figures_of(found);
  });
}
