#pragma once

#include <aggsim/figures.hpp>
#include <aggsim/message.hpp>
#include <aggsim/serve.hpp>
#include <aggsim/setting.hpp>
#include <initializer_list>
#include <optional>

namespace aggsim {

struct BenchOptions {
  Clock clock;
  std::optional<Period> step;
  std::uint64_t seed = 1;
  std::string name = "bench";
  std::string folder = ".";           // What paths in parameters are relative to.
  std::vector<std::string> unlinked;  // Ports that count as having no link. All others have one.
};

// Runs one aggregate by the rules of time, with no process or socket.
// Construction throws an Error that lists the mistakes in the parameters, and running throws one where a
// run would fail.
class AnyBench {
 public:
  AnyBench(const AggregateType& type, const std::vector<Setting>& params, const BenchOptions& options = {});
  ~AnyBench();

  // The signal arrives at microstep 1 of that time, as if a neighbour's event had sent it. Signals of one
  // time come in the order given.
  template <class T>
  void send(std::string_view input, Time time, T value) {
    const MessageType& type = Carrier<T>::type();
    const Payload payload = Carrier<T>::wrap(std::move(value));
    std::string bytes;
    type.append(payload, bytes);
    type.destroy(payload);
    send_bytes(input, time, bytes, type.name);
  }
  void send_bytes(std::string_view input, Time time, std::string_view bytes, std::string_view type_name);

  // Serves everything up to and including that time.
  void run_until(Time time);
  // Until nothing is left to serve, or to the clock's `until`.
  void run();
  // Calls on_end, as the end of a run does. Nothing can be run afterwards.
  void end();

  // What an output has sent so far.
  std::vector<Tag> tags_of(std::string_view output) const;
  std::vector<Time> times_of(std::string_view output) const;
  std::vector<std::string> bytes_of(std::string_view output, std::string_view type_name) const;
  template <class T>
  std::vector<T> values_of(std::string_view output) const {
    std::vector<T> values;
    for (const std::string& bytes : bytes_of(output, Carrier<T>::type().name)) {
      values.push_back(Carrier<T>::unwrap(Carrier<T>::type().parse(bytes)));
    }
    return values;
  }

  // As if the run ended at the time reached.
  Figures statistic(std::string_view name) const;
  std::uint64_t events() const;
  std::uint64_t condition_tests() const;
  const std::vector<std::string>& warnings() const;

  Aggregate& aggregate() const;

 private:
  struct State;
  std::unique_ptr<State> state;
};

// `Bench<Queue> bench{{"service", "5 min"}};`
template <std::derived_from<Aggregate> T>
class Bench : public AnyBench {
 public:
  Bench(std::initializer_list<Setting> params = {}) : AnyBench(type_of<T>(), params) {}
  Bench(const BenchOptions& options, const std::vector<Setting>& params)
      : AnyBench(type_of<T>(), params, options) {}

  T* operator->() const { return static_cast<T*>(&aggregate()); }
};

}  // namespace aggsim
