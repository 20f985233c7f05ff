#pragma once

#include <aggsim/error.hpp>
#include <map>

namespace aggsim::coordinator::conform {

// In the order in which they are shown.
enum class Check {
  answers,
  past,
  horizon,
  promise,
  next,
  repeats,
  windows,
  budgets,
  links,
  stops,
  reuse,
  steps,
  groups,
  goodbye
};

// A host has failed a check. The text follows "It".
struct CheckFailed : Error {
  CheckFailed(Check failed, const std::string& what) : Error(what), check(failed) {}

  Check check;
};

// A type cannot be checked as it was given. The text says why, and what to do.
struct NotTestable : Error {
  using Error::Error;
};

// What has been found about one type. A check that nothing is said of was not reached.
class CheckResults {
 public:
  // None of these takes back a failure, and of two failures of one check the first stands.
  void pass(Check check);
  void skip(Check check, std::string why);
  void fail(const CheckFailed& fault);
  void note(std::string text) { notes.push_back(std::move(text)); }

  bool failed() const;
  bool failed(Check check) const;
  // A line for each note and each check, and under a failed one what happened and what the rule is.
  std::string text() const;

 private:
  enum class Outcome { passed, skipped, failed };
  struct Finding {
    Outcome outcome;
    std::string detail;
  };

  std::map<Check, Finding> findings;
  std::vector<std::string> notes;
};

}  // namespace aggsim::coordinator::conform
