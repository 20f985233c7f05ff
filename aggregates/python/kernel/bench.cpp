// The calls behind the class Bench. Those that run the aggregate do not raise its failure, but leave it for
// `take_error`.
#include <list>
#include <span>

#include "aggregates/python/kernel/carrier.hpp"
#include "aggregates/python/kernel/home.hpp"
#include "aggregates/python/kernel/host.hpp"
#include "aggregates/python/kernel/module.hpp"
#include "aggregates/python/kernel/times.hpp"

namespace aggsim::python {
namespace {

// The C form of a dict whose values are texts, or lists and dicts of the same.
class Settings {
 public:
  explicit Settings(PyObject* dict) : root(setting_of(dict)) {}

 private:
  aggsim_setting setting_of(PyObject* value) {
    if (PyUnicode_Check(value)) return {nullptr, texts.emplace_back(value)};
    const bool is_map = PyDict_Check(value);
    std::vector<aggsim_setting>& items = branches.emplace_back();
    for_each(value, [&](PyObject* item) {
      items.push_back(setting_of(is_map ? PyDict_GetItem(value, item) : item));
      if (is_map) items.back().key = texts.emplace_back(item);
    });
    return {nullptr, nullptr, items.data(), items.size(), is_map ? 1 : 0};
  }

  std::vector<Text> texts;
  std::list<std::vector<aggsim_setting>> branches;

 public:
  const aggsim_setting root;
};

using ClockText = std::optional<Text>;

// Gives 0 if it fails.
aggsim_id make_bench(TypeSpec type, PyObject* params, ClockText unit, ClockText until, ClockText warmup,
                     ClockText step, Text folder, std::uint64_t seed) {
  const aggsim_type kind = type.to_c();
  const Settings settings(params);
  const aggsim_bench_options options{or_null(unit), or_null(until), or_null(warmup),
                                     or_null(step), folder,         seed};
  return aggsim_bench(&kind, settings.root.items, settings.root.count, &options);
}

void free_bench(aggsim_id bench) { free_handle(bench); }

// With no carrier there is no such input, which the kernel then says.
void send_to_bench(aggsim_id bench, const Home& home, Text input, PyObject* carrier, PyObject* time,
                   PyObject* value) {
  aggsim_signal signal{time_of(time, home.id)};
  const Ref packed = is_given(carrier) ? from_python<Carrier&>(carrier).fill(signal, value) : Ref();
  checked(aggsim_bench_send(bench, input, &signal));
}

bool run_bench(aggsim_id bench) { return aggsim_bench_run(bench, nullptr) == 0; }

bool run_bench_until(aggsim_id bench, const Home& home, PyObject* time) {
  const aggsim_time end = time_of(time, home.id);
  return aggsim_bench_run(bench, &end) == 0;
}

bool end_bench(aggsim_id bench) { return aggsim_bench_end(bench) == 0; }

Ref signals_sent(aggsim_id bench, Text output, PyObject* carrier) {
  const aggsim_signal* first = nullptr;
  const std::int64_t count = checked(aggsim_bench_sent(bench, output, &first));
  return list_of(std::span(first, count), [&](const aggsim_signal& signal) {
    return tuple_of(make_time(signal.time), from_python<Carrier&>(carrier).value_of(signal));
  });
}

Ref figures_of(aggsim_id bench, Text name) {
  aggsim_figures all;
  checked(aggsim_bench_statistic(bench, name, &all));
  return own(Py_BuildValue("{sdsdsdsdsdsdsdsd}", "count", all.count, "mean", all.mean, "stddev", all.stddev,
                           "min", all.min, "max", all.max, "p50", all.p50, "p95", all.p95, "last", all.last));
}

}  // namespace

void add_bench(Module& module) {
  module.add<&make_bench>("make_bench(type, params, unit, until, warmup, step, folder, seed)");
  module.add<&free_bench>("free_bench(bench)");
  module.add<&send_to_bench>("bench_send(bench, home, input, carrier, time, value)");
  module.add<&run_bench>("bench_run(bench)");
  module.add<&run_bench_until>("bench_run_until(bench, home, time)");
  module.add<&end_bench>("bench_end(bench)");
  module.add<&signals_sent>("bench_sent(bench, output, carrier)");
  module.add<&figures_of>("bench_statistic(bench, name)");
}

}  // namespace aggsim::python
