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
    std::string value;         // As JSON, in which the order of a map does not show.
    std::uint32_t number = 0;  // Of the output, in its host.
    std::string payload;

    friend bool operator==(const Sent& one, const Sent& other) {
      return one.tag == other.tag && one.port == other.port && one.value == other.value;
    }
  };

  std::vector<Sent> signals;
  std::vector<std::string> statistics;  // A text for each.
  std::vector<std::string> counts;      // A text for the rest of each aggregate's results.
  Time end;
  bool retire = false;
};

// The first thing in which the two differ, in words that follow "It". Empty if there is none.
// `when` says which run `before` is of.
std::string difference(const TrialResult& now, const TrialResult& before,
                       const std::string& when = "in the first run");

}  // namespace aggsim::coordinator::conform
