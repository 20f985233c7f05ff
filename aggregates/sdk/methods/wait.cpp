#include <aggsim/wait.hpp>
#include <limits>

#include "aggregates/sdk/methods/runner.hpp"

namespace aggsim::methods {

Wait::Wait(const WaitOptions& how)
    : timeout(how.timeout.value_or(Duration())),
      priority(static_cast<std::int16_t>(how.priority)),
      has_timeout(how.timeout.has_value()) {
  if (priority != how.priority) {
    throw Error("a process waits with priority " + std::to_string(how.priority) +
                "; give one from -32768 to 32767");
  }
}

bool Wait::begin(Runner& process) {
  if (timeout < Duration()) {
    throw Error("a process waits for " + process.aggregate().unit().show(timeout) +
                ", but a hold or a time-out cannot be negative");
  }
  runner = &process;
  return process.begin(*this);
}

bool Wait::await_resume() const {
  if (outcome == Outcome::interrupted) runner->throw_interrupt(timeout);
  return outcome == Outcome::met;
}

bool Wait::conclude() {
  give_up();
  return false;
}

int Wait::timeout_priority() const { return std::numeric_limits<std::int16_t>::min(); }

struct Line::Statistics {
  Statistics(Aggregate* aggregate, const std::string& prefix)
      : wait(aggregate, prefix + "wait", "time from a request to its grant"),
        length(aggregate, prefix + "length", "requests that wait"),
        abandoned(aggregate, prefix + "abandoned", "requests that timed out or were interrupted") {}

  Tally wait;
  Level length;
  Count abandoned;
};

Line::Line() = default;
Line::~Line() = default;

void Line::keep_statistics(Aggregate* aggregate, const std::string& prefix) {
  if (!statistics) statistics = std::make_unique<Statistics>(aggregate, prefix);
}

void Line::oppose(Line& other) {
  opposite = &other;
  other.opposite = this;
}

void Line::serve() {
  Line* line = this;
  while (line != nullptr && line->grant_waiting()) line = line->opposite;
}

bool Line::grant_at_once(Request& request) {
  const bool first = requests.empty() || request.priority > requests.begin()->first;
  if (!first || !request.grant()) return false;
  if (statistics) statistics->wait.add(Duration());
  request.after_grant();
  if (opposite != nullptr) opposite->serve();
  return true;
}

bool Line::grant_waiting() {
  const std::size_t before = requests.size();
  while (!requests.empty() && requests.begin()->second->grant()) {
    Request& request = *requests.begin()->second;
    remove(request);
    if (statistics) statistics->wait.add(request.runner->aggregate().now() - request.since);
    request.runner->wake();
    request.after_grant();
  }
  return requests.size() < before;
}

void Line::add(Request& request) {
  request.since = request.runner->aggregate().now();
  request.place = requests.emplace_hint(requests.end(), request.priority, &request);
  if (statistics) statistics->length.add(1);
}

void Line::remove(Request& request) {
  requests.erase(request.place);
  if (statistics) statistics->length.add(-1);
}

void Line::abandon(Request& request) {
  remove(request);
  if (statistics) statistics->abandoned.add();
  serve();
}

}  // namespace aggsim::methods
