#pragma once

#include <aggsim/v1/protocol.pb.h>

#include <vector>

namespace aggsim::coordinator {

// A hash of all that a host has sent. It depends on each output's signals and their order, and neither on
// where windows ended nor on the order in which a group served its members within a tag.
class OutputDigest {
 public:
  OutputDigest() = default;
  explicit OutputDigest(const v1::Connect& links);

  // Malformed signals are left for the synchroniser to refuse.
  void add(const v1::Signals& signals);
  std::uint64_t value() const { return sum; }

 private:
  std::vector<std::uint64_t> chains;  // For each output.
  std::uint64_t sum = 0;
};

}  // namespace aggsim::coordinator
