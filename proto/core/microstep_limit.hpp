#pragma once

#include <aggsim/error.hpp>
#include <aggsim/time.hpp>
#include <string>
#include <vector>

// Rule 10 for microsteps. A host finds the fault, and the coordinator adds the looping aggregates of other
// hosts.
namespace aggsim {

// Whether an aggregate that was last served at `last` is part of the loop that reached `too_late`.
inline bool keeps_firing(Tag last, Tag too_late) {
  return last.time() == too_late.time() && last.band() == too_late.band() &&
         last.microstep_in_band() > too_late.microstep_in_band() / 2;
}

inline std::string describe_microstep_limit(std::uint32_t max_microsteps, std::vector<std::string> names) {
  for (std::string& name : names) name = quote(name);
  return "model time stands still: one instant has passed max_microsteps (" + std::to_string(max_microsteps) +
         ") because " + list_names(names) + (names.size() == 1 ? " keeps" : " keep") +
         " firing; put a delay into the loop, or raise clock.max_microsteps";
}

}  // namespace aggsim
