#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/model/program.hpp"

namespace aggsim::coordinator {

enum class Grouping { as_written, all, automatic };

// Of "all" or "auto", in any letter case.
std::optional<Grouping> grouping_named(std::string_view word);

inline constexpr std::size_t most_hosts = 4096;

// One process, and the aggregates that it runs.
struct HostPlan {
  // Unique in the plan. For one aggregate, its name; else the group's, such as "group cell", or
  // "desk+4 more" for one that --group made.
  std::string name;
  std::vector<std::uint32_t> aggregates;  // Ascending indices into Model::aggregates.
  bool optional = false;                  // Made by --group and not by the model.
  Program program;                        // It serves them all.
};

// Places every aggregate that is not broken. A written group that no one program can serve is a mistake.
std::vector<HostPlan> place_aggregates(const Model& model, Grouping grouping, Mistakes& mistakes,
                                       const ProgramOf& program_of = written_program);

// `program_of`, with those aggregates marked as captured. A solver and its members are captured together.
// The model must outlive the result.
ProgramOf with_captured(const Model& model, const std::vector<std::uint32_t>& captured, ProgramOf program_of);

// For each aggregate, the index of its host; absent for a broken one.
std::vector<std::optional<std::uint32_t>> hosts_of_aggregates(const Model& model,
                                                              const std::vector<HostPlan>& hosts);

// Names the loop or stop link that makes this placement take many round trips, and says what would help.
// Empty if it has neither.
std::string explain_round_trips(const Model& model, const std::vector<HostPlan>& hosts);

// Names a link both ways that lies between two of the hosts, and says how to group it. Empty if there is none
// that could be.
std::string advise_on_grouping(const Model& model, const std::vector<HostPlan>& hosts);

}  // namespace aggsim::coordinator
