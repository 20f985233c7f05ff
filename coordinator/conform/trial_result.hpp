#pragma once

#include <aggsim/time.hpp>
#include <string>
#include <vector>

namespace aggsim::coordinator::conform {

// All that a run may be judged by: what the host sent, and what it found.
struct TrialResult {
  struct Sent {
    Tag tag;
    std::string port;
    std::string value;  // As JSON, in which the order of a map does not show.

    friend bool operator==(const Sent&, const Sent&) = default;
  };

  std::vector<Sent> signals;
  std::vector<std::string> results;  // A text for each statistic, and one for the counts beside them.
  Time end;
  bool retire = false;
};

// The first thing in which the two differ, in words that follow "It". Empty if there is none.
std::string difference(const TrialResult& now, const TrialResult& before);

}  // namespace aggsim::coordinator::conform
