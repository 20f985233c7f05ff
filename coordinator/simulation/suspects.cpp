#include "coordinator/simulation/suspects.hpp"

#include <algorithm>

namespace aggsim::coordinator {

std::vector<std::string> suspects_of(const HostFault& fault, const Model& model,
                                     const Deployment& deployment) {
  constexpr std::size_t most_suspects = 16;
  if (deployment.aggregates.empty()) return {};
  std::vector<std::uint32_t> members = deployment.hosts[fault.host].plan.aggregates;
  const auto prefer = [&](const auto& test) {
    const auto fails = [&](std::uint32_t index) { return !test(model.aggregates[index]); };
    if (!std::ranges::all_of(members, fails)) std::erase_if(members, fails);
  };
  prefer([&](const AggregateSpec& one) { return one.name == fault.aggregate; });
  prefer([&](const AggregateSpec& one) { return std::ranges::count(fault.looping, one.name) > 0; });
  prefer([](const AggregateSpec& one) { return !one.command.empty() || one.attach || one.type == "fmu"; });
  std::vector<std::string> names;
  std::set<std::uint32_t> leaders;
  for (const std::uint32_t index : members) {
    const AggregateSpec& aggregate = model.aggregates[index];
    if (names.size() < most_suspects && leaders.insert(aggregate.solver.value_or(index)).second)
      names.push_back(aggregate.name);
  }
  return names;
}

}  // namespace aggsim::coordinator
