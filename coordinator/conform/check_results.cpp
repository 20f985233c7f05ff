#include "coordinator/conform/check_results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "coordinator/common/text_format.hpp"

namespace aggsim::coordinator::conform {
namespace {

struct Wording {
  Check check;
  const char* claim;
  const char* rule;
};

constexpr std::array wordings{
    Wording{Check::answers, "answers each message, in good form",
            "Setup takes one Ready, Advance one Report and Finish one Results; nothing else has an answer."},
    Wording{Check::past, "sends nothing in the past",
            "A signal bears the tag that is being served, and tags are served in order."},
    Wording{Check::horizon, "stays before its horizon",
            "An input may yet arrive at the horizon itself, so serve only the tags before it."},
    Wording{Check::promise, "keeps its promises of quiet",
            "quiet_until binds whatever arrives later. If in doubt, leave it out."},
    Wording{Check::next, "reports the right next and last tags",
            "last is the latest tag served, and next the earliest of its own events and its kept inputs."},
    Wording{Check::repeats, "gives the same results in two processes",
            "Draw random numbers from the seed in Setup; use no wall clock, process id or unordered set."},
    Wording{Check::windows, "gives the same results wherever windows end",
            "Where a window ends depends on the machine, so nothing may be done at its end."},
    Wording{Check::budgets, "keeps to budgets, and gives the same results under any",
            "Once a budget is spent, stop at the end of the tag, and keep the inputs that remain."},
    Wording{Check::links, "reports only linked outputs",
            "What is sent on an output that Connect does not list goes nowhere."},
    Wording{
        Check::stops, "obeys stop links",
        "After a signal on an output with a stop_delay, serve up to its time plus that delay, and no more."},
    Wording{Check::reuse, "starts afresh at a new Setup",
            "Forget the last run at each Setup, or do not offer REUSE."},
    Wording{
        Check::steps, "follows a fixed step",
        "Serve only whole steps. What is due between two is served at (next step, 0), in order of true tag."},
    Wording{Check::groups, "gives the same results in a group as apart",
            "Route inner links as the coordinator would, and take the inputs of a tag by the sender's rank."},
    Wording{Check::goodbye, "exits on Goodbye, and not before",
            "Goodbye may come at any point. Wait for it, also after Results, and then exit with status 0."},
};

}  // namespace

void CheckResults::pass(Check check) { findings.try_emplace(check, Finding{Outcome::passed}); }

void CheckResults::skip(Check check, std::string why) {
  findings.try_emplace(check, Finding{Outcome::skipped, std::move(why)});
}

void CheckResults::fail(const CheckFailed& fault) {
  if (!failed(fault.check)) findings.insert_or_assign(fault.check, Finding{Outcome::failed, fault.what()});
}

bool CheckResults::failed() const {
  return std::ranges::any_of(findings, [&](const auto& entry) { return failed(entry.first); });
}

bool CheckResults::failed(Check check) const {
  return findings.contains(check) && findings.at(check).outcome == Outcome::failed;
}

std::string CheckResults::text() const {
  std::string lines;
  for (const std::string& one : notes) lines += fmt::format("  note  {}\n", printable(one));
  for (const auto& [check, claim, rule] : wordings) {
    const Finding finding =
        findings.contains(check) ? findings.at(check) : Finding{Outcome::skipped, "not reached"};
    if (finding.outcome == Outcome::passed) {
      lines += fmt::format("  ok    {}\n", claim);
    } else if (finding.outcome == Outcome::skipped) {
      lines += fmt::format("  skip  {} ({})\n", claim, finding.detail);
    } else {
      lines +=
          fmt::format("  FAIL  {}\n        It {}.\n        {}\n", claim, printable(finding.detail), rule);
    }
  }
  return lines;
}

}  // namespace aggsim::coordinator::conform
