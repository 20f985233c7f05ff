#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "coordinator/common/progress.hpp"

namespace aggsim::coordinator {

// "[#####---------------] 50 of 200 runs, about 12 s left". `made` of the runs that are done took
// `seconds`; the rest were read from a folder. If `may_grow`, nobody knows how many more will follow.
std::string progress_text(std::uint64_t done, std::uint64_t expected, std::uint64_t made, double seconds,
                          bool may_grow = false);

// Shows that text in the progress line on a terminal, and elsewhere in a plain line now and then.
class ProgressBar {
 public:
  ProgressBar(const EngineContext& context, bool is_open_ended)
      : may_grow(is_open_ended), progress(context) {}
  void show(std::uint64_t done, std::uint64_t expected, std::uint64_t made, std::uint64_t failed);
  double seconds() const;

 private:
  bool may_grow;
  Progress progress;
  Progress::Moment start = std::chrono::steady_clock::now();
};

}  // namespace aggsim::coordinator
