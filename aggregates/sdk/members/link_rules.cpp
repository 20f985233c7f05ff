#include <fmt/format.h>

#include <aggsim/link_rules.hpp>

#include "aggregates/sdk/kernel/node.hpp"

namespace aggsim {
namespace {

using Case = kernel::Findings::Condition::When;

void add_condition(Aggregate& aggregate, Case when, Symbol port, const Parameter& parameter,
                   std::string_view why) {
  kernel::Findings* findings = aggregate.node().findings;
  if (findings == nullptr) return;
  findings->conditions.push_back(
      {when,
       port,
       {kernel::Node::line_of(parameter), fmt::format("{} {}", quote(parameter.name().str()), why)}});
}

}  // namespace

void refuse_if_linked(Aggregate& aggregate, const InputPort& input, const Parameter& parameter,
                      std::string_view why) {
  add_condition(aggregate, Case::linked, input.name(), parameter, why);
}

void refuse_if_unlinked(Aggregate& aggregate, const InputPort& input, const Parameter& parameter,
                        std::string_view why) {
  add_condition(aggregate, Case::unlinked, input.name(), parameter, why);
}

void refuse_if_endless(Aggregate& aggregate, const Parameter& parameter, std::string_view why) {
  add_condition(aggregate, Case::endless, {}, parameter,
                fmt::format("{}, so the run needs an end; give clock.until, or a link to run.stop", why));
}

}  // namespace aggsim
