#pragma once

#include <aggsim/clock.hpp>
#include <aggsim/error.hpp>

#include "coordinator/sync/router.hpp"

namespace aggsim::coordinator {

// A report that breaks the rules of the protocol. The text follows the host's name.
struct ProtocolViolation : Error {
  enum class Rule { form, links, past, promise, horizon, next };

  ProtocolViolation(Rule broken, const std::string& what, std::optional<std::uint32_t> by = std::nullopt)
      : Error(what), rule(broken), sender(by) {}

  Rule rule;
  std::optional<std::uint32_t> sender;  // The rank of the aggregate to blame, if it is known.
};

// What a host was allowed to do in a window.
struct Grant {
  Tag from;  // The earliest that it had to serve.
  Tag horizon;
  Tag open_horizon;
  Tag quiet_until;
  Tag next = Tag::never();  // As it had reported.
};

// "2.5 min (microstep 1)".
std::string show_tag(Tag tag, Unit unit);

// Gives the tag before which the host had to stop, which its own signals may have lowered. Throws
// ProtocolViolation.
Tag check_signals(HostId host, const Grant& grant, const Signals& signals, const Router& router, Unit unit);

// Throws ProtocolViolation. A report that passes cannot make the synchronisation misbehave or stand still.
void check_report(HostId host, const Grant& grant, const Report& report, const Router& router, Unit unit);

}  // namespace aggsim::coordinator
