#pragma once

#include <aggsim/symbol.hpp>

namespace aggsim {

struct MessageType;

// What describes a port, a statistic or a parameter. It is stored once for all the equal aggregates of a
// host. Together with their shared expressions, that saves 14% of the memory of 100,000 stations.
struct MemberLabel {
  Symbol name;
  Symbol unit;
  const char* about = "";
  const MessageType* type = nullptr;

  friend bool operator==(const MemberLabel&, const MemberLabel&) = default;
};

}  // namespace aggsim
