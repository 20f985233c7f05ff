#include "coordinator/conform/host_under_test.hpp"

#include <fmt/format.h>

#include "coordinator/common/context.hpp"

namespace aggsim::coordinator::conform {
namespace {

// A host that leaves of its own accord after Results has done so by then.
constexpr std::chrono::milliseconds time_to_leave_early{200};

[[noreturn]] void throw_as_check(const HostFault& fault) {
  if (fault.reported) throw ReportedFailure(fault.what());
  throw CheckFailed(Check::answers, fault.what());
}

}  // namespace

HostUnderTest::HostUnderTest(const ConformOptions& conform_options)
    : options(conform_options), host_set(options.launch) {
  try {
    host_set.launch({{"subject", options.command}});
  } catch (const HostFault& fault) {
    throw_as_check(fault);
  }
  if (options.launch.transport == Transport::shared && !host_set.hello(0).has_segment())
    throw CheckFailed(Check::answers, "does not use shared memory: its Hello lacks has_segment");
}

MachineClock::time_point HostUnderTest::deadline() const {
  return MachineClock::now() +
         std::chrono::ceil<MachineClock::duration>(std::chrono::duration<double>(options.answer_seconds));
}

v1::Envelope HostUnderTest::ask(v1::Envelope question, v1::Envelope::BodyCase wanted) {
  const std::string asked = wire::name_of(question);
  tell(std::move(question));
  v1::Envelope answer;
  try {
    for (const auto last_moment = deadline(); !host_set.receive(answer);) {
      options.launch.context.throw_if_interrupted();
      if (MachineClock::now() < last_moment) continue;
      throw CheckFailed(Check::answers, fmt::format("did not answer {} within {} s (--timeout)", asked,
                                                    options.answer_seconds));
    }
  } catch (const HostFault& fault) {
    throw_as_check(fault);
  }
  if (answer.body_case() != wanted)
    throw CheckFailed(Check::answers, fmt::format("answered {} with {}", asked, wire::name_of(answer)));
  return answer;
}

void HostUnderTest::say_goodbye() {
  // One that offers REUSE is seen to stay by its next run.
  if (!can(v1::REUSE)) {
    if (const std::optional<int> early = host_set.await_exit(0, MachineClock::now() + time_to_leave_early))
      throw CheckFailed(Check::goodbye, describe_exit(*early) + " before Goodbye");
  }
  v1::Envelope goodbye;
  goodbye.mutable_goodbye();
  tell(goodbye);
  std::optional<int> status;
  for (const auto last_moment = deadline(); !status;) {
    options.launch.context.throw_if_interrupted();
    if (MachineClock::now() >= last_moment) {
      throw CheckFailed(Check::goodbye, fmt::format("was still running {} s after Goodbye (--timeout)",
                                                    options.answer_seconds));
    }
    status = host_set.await_exit(0, MachineClock::now() + HostSet::longest_wait);
  }
  if (*status != 0) throw CheckFailed(Check::goodbye, describe_exit(*status) + " on Goodbye");
}

CheckFailed malformed(const Error& error) {
  return {Check::answers, fmt::format("sent a malformed message ({})", error.what())};
}

}  // namespace aggsim::coordinator::conform
