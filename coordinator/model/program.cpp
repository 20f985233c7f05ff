#include "coordinator/model/program.hpp"

namespace aggsim::coordinator {
namespace {

bool one_serves_both(const Program& one, const Program& other, bool if_unknown) {
  if (one.attached != other.attached || one.machine != other.machine || one.environment != other.environment)
    return false;
  if (one.words == other.words) return one.is_interpreter == other.is_interpreter;
  if (one.is_standard()) return other.serves_standard_types.value_or(if_unknown);
  return other.is_standard() && one.serves_standard_types.value_or(if_unknown);
}

}  // namespace

Program written_program(const AggregateSpec& aggregate) {
  return {.words = aggregate.command,
          .attached = aggregate.attach,
          .machine = aggregate.machine,
          .environment = aggregate.environment};
}

bool can_share(const Program& one, const Program& other) {
  return one.is_joinable() && other.is_joinable() && one_serves_both(one, other, false);
}

bool may_share(const Program& one, const Program& other) { return one_serves_both(one, other, true); }

}  // namespace aggsim::coordinator
