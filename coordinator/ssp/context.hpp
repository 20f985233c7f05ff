#pragma once

#include "coordinator/ssp/sources.hpp"

namespace aggsim::coordinator::ssp {

// What all steps of one translation share.
struct Context {
  Sources sources;
  Mistakes& mistakes;
  std::stop_token stop;
  Mistakes warnings;
  SizeLimit elements{10'000, "components and subsystems", stop};
  SizeLimit parts{1'000'000, "connectors, connections and values", stop};

  // A long name or text counts as several parts.
  void count_part(const Place& place, std::size_t bytes = 0) { parts.count(place, 1 + bytes / 256); }
};

}  // namespace aggsim::coordinator::ssp
