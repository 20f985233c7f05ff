#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/model/instance.hpp"
#include "coordinator/model/written_links.hpp"

namespace aggsim::coordinator {

// What an instance shows to the file that includes it: each `self.NAME`, with its junction.
struct OuterPorts {
  using Junctions = std::map<std::string, std::uint32_t>;

  Junctions inputs;
  Junctions outputs;
  bool doubtful = false;  // A port that seems absent may be in a link that was reported as a mistake.
};

// What one member of an aggregate became. After a mistake it is neither.
struct Member {
  std::optional<std::uint32_t> aggregate;  // Index into Model::aggregates.
  std::unique_ptr<OuterPorts> submodel;
};

// Absent if the count is a mistake.
using Members = std::optional<std::vector<Member>>;

// Adds an instance's links. `members` has an entry for each aggregate of its outline.
OuterPorts wire_links(const Instance& instance, const std::vector<Members>& members, WrittenLinks& links);

}  // namespace aggsim::coordinator
