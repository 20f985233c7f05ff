#pragma once

#include "coordinator/results/result.hpp"

// A deadlock in words.
namespace aggsim::coordinator {

// "deadlock since 1 s: 2 entities wait for one another at crane and dock, ...".
std::string describe_deadlock(const Deadlock& deadlock, Unit unit);

// Who holds what, and what each waits for. The first row is the headings.
std::vector<std::vector<std::string>> deadlock_rows(const Deadlock& deadlock, Unit unit);

// Those rows, lined up for a terminal.
std::string deadlock_table(const Deadlock& deadlock, Unit unit);

}  // namespace aggsim::coordinator
