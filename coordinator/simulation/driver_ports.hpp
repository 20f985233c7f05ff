#pragma once

#include <deque>
#include <map>

#include "coordinator/binding/connect.hpp"

namespace aggsim::coordinator {

// The signals between a model and the program that drives it, as serialised messages.
class DriverPorts {
 public:
  struct Received {
    Time time;
    std::string payload;
  };

  // `kept_bytes` bounds the signals that wait for `take`, and is shared equally among the outputs.
  DriverPorts(const Links& bound, const Connected& wired, std::size_t kept_bytes);

  const std::vector<Links::DriverInput>& inputs() const { return links.driver_inputs; }
  const std::vector<PortInfo>& outputs() const { return links.driver_outputs; }
  // These throw Error for a name that is none.
  std::uint32_t input_named(std::string_view name) const;
  std::uint32_t output_named(std::string_view name) const;

  // It waits here until the run next advances.
  void send(std::uint32_t input, std::string_view payload) { unsent.add(Tag(), input, 0, payload); }
  const std::optional<Received>& last(std::uint32_t output) const { return queues[output].last; }
  std::uint64_t count(std::uint32_t output) const { return queues[output].count; }
  // Throws Error, once, if some were dropped.
  std::deque<Received> take(std::uint32_t output);

  // For the run: what the driver has sent since the last call, all at `tag`.
  Signals take_unsent(Tag tag);
  // For the run: signals in the order of the trace.
  void receive(const Signals& signals);
  // For the run: those on links with a delay arrive, up to and including `time`.
  void deliver_until(Time time);

 private:
  struct Queue {
    std::optional<Received> last;
    std::deque<Received> kept;
    std::size_t bytes = 0;
    std::uint64_t count = 0;
    std::uint64_t dropped = 0;
  };

  void deliver(std::uint32_t output, Received signal);

  const Links& links;
  const Connected& connected;
  std::map<std::string_view, std::uint32_t> input_index;
  std::map<std::string_view, std::uint32_t> output_index;
  std::size_t bytes_an_output;
  Signals unsent;
  std::vector<Queue> queues;
  std::multimap<Time, std::pair<std::uint32_t, std::string>> delayed;
};

}  // namespace aggsim::coordinator
