#include "coordinator/conform/subject.hpp"

#include <fmt/format.h>

#include "coordinator/run/interrupt.hpp"

namespace aggsim::coordinator::conform {
namespace {

// A host that leaves of its own accord after Results has done so by then.
constexpr std::chrono::milliseconds time_to_leave_early{200};

[[noreturn]] void judge(const HostFault& fault) {
  if (fault.reported) throw Refusal(fault.what());
  throw Fault(Check::answers, fault.what());
}

}  // namespace

Subject::Subject(const ConformOptions& conform_options) : options(conform_options), fleet(options.launch) {
  try {
    fleet.muster({{"subject", options.command}});
  } catch (const HostFault& fault) {
    judge(fault);
  }
}

MachineClock::time_point Subject::deadline() const {
  return MachineClock::now() +
         std::chrono::ceil<MachineClock::duration>(std::chrono::duration<double>(options.answer_seconds));
}

v1::Envelope Subject::ask(v1::Envelope question, v1::Envelope::BodyCase wanted) {
  const std::string asked = wire::name_of(question);
  tell(std::move(question));
  v1::Envelope answer;
  try {
    for (const auto last_moment = deadline(); !fleet.receive(answer);) {
      if (interrupted()) throw Interrupted();
      if (MachineClock::now() < last_moment) continue;
      throw Fault(Check::answers,
                  fmt::format("did not answer {} within {} s (--timeout)", asked, options.answer_seconds));
    }
  } catch (const HostFault& fault) {
    judge(fault);
  }
  if (answer.body_case() != wanted)
    throw Fault(Check::answers, fmt::format("answered {} with {}", asked, wire::name_of(answer)));
  return answer;
}

void Subject::say_goodbye() {
  // One that offers REUSE is seen to stay by its next run.
  if (!can(v1::REUSE)) {
    if (const std::optional<int> early = fleet.await_exit(0, MachineClock::now() + time_to_leave_early))
      throw Fault(Check::goodbye, describe_exit(*early) + " before Goodbye");
  }
  v1::Envelope goodbye;
  goodbye.mutable_goodbye();
  tell(goodbye);
  std::optional<int> status;
  for (const auto last_moment = deadline(); !status;) {
    if (interrupted()) throw Interrupted();
    if (MachineClock::now() >= last_moment) {
      throw Fault(Check::goodbye,
                  fmt::format("was still running {} s after Goodbye (--timeout)", options.answer_seconds));
    }
    status = fleet.await_exit(0, MachineClock::now() + Fleet::patience);
  }
  if (*status != 0) throw Fault(Check::goodbye, describe_exit(*status) + " on Goodbye");
}

Fault malformed(const Error& error) {
  return {Check::answers, fmt::format("sent a malformed message ({})", error.what())};
}

}  // namespace aggsim::coordinator::conform
