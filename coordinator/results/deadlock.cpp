#include "coordinator/results/deadlock.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>

#include "coordinator/common/text_format.hpp"

namespace aggsim::coordinator {

std::string describe_deadlock(const Deadlock& deadlock, Unit unit) {
  const std::uint64_t behind = deadlock.stuck - deadlock.size;
  return fmt::format("deadlock since {:.6g} {}: {} at {}{}", deadlock.since, unit.name(),
                     deadlock.size == 1 ? "1 entity waits for what it holds itself"
                                        : show_count(deadlock.size) + " entities wait for one another",
                     list_names(deadlock.aggregates),
                     behind > 0 ? ", and " + count_of(behind, "more is", "more are") + " stuck behind" : "");
}

std::vector<std::vector<std::string>> deadlock_rows(const Deadlock& deadlock, Unit unit) {
  std::vector<std::vector<std::string>> rows{{"Entity", "holds", "and waits for", "since"}};
  for (const Deadlock::Member& member : deadlock.members) {
    rows.push_back({member.entity, member.holds.empty() ? "nothing" : member.holds, member.waits_for,
                    fmt::format("{:.6g} {}", member.since, unit.name())});
  }
  if (deadlock.size > deadlock.members.size())
    rows.push_back({"and " + show_count(deadlock.size - deadlock.members.size()) + " more", "", "", ""});
  return rows;
}

std::string deadlock_table(const Deadlock& deadlock, Unit unit) {
  std::vector<std::vector<std::string>> rows = deadlock_rows(deadlock, unit);
  for (std::vector<std::string>& row : rows) row.front().insert(0, "  ");
  return align(rows, SIZE_MAX);
}

}  // namespace aggsim::coordinator
