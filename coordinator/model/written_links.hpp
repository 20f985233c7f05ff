#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "coordinator/model/model.hpp"

namespace aggsim::coordinator {

// One end of a link as it is written.
struct Terminal {
  enum class Kind : unsigned char { nowhere, port, junction, stop };

  Kind kind = Kind::nowhere;
  std::uint32_t index = 0;  // Of the aggregate or the junction.
  std::string port;
  int line = 0;
  Way way = Way::only;
};

// The links as written, in which each outer port of a submodel is a junction.
class WrittenLinks {
 public:
  std::uint32_t add_junction() { return junctions++; }
  // Throws TooLarge.
  void add(Terminal from, Terminal to, Duration delay, const std::shared_ptr<const SourceFile>& file);

  // Gives the model a link for each way from an output through junctions to an input, and its loose ports.
  // Throws TooLarge.
  void resolve(Model& model, Mistakes& mistakes) const;

  // The outputs of aggregates that lead to a junction. Throws Error if one does so with a delay.
  std::vector<PortRef> feeders_of(std::uint32_t junction);

 private:
  class Resolver;
  struct Wire {
    Terminal from;
    Terminal to;
    Duration delay;
    std::shared_ptr<const SourceFile> file;
  };

  std::vector<Wire> wires;
  std::uint32_t junctions = 0;
  std::vector<std::vector<const Wire*>> wires_into;  // For each junction, once `feeders_of` is called.
};

}  // namespace aggsim::coordinator
