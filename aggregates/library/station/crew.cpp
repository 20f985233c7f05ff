#include "aggregates/library/station/crew.hpp"

namespace aggsim::library {

// The coordinator takes every borrower for a sender of late signals, so the event need not say that it is
// one.
Crew::Crew(Aggregate* station, CrewPort& crew_port, const StationParameters& parameters, Handlers on)
    : owner(station),
      port(crew_port),
      handlers(std::move(on)),
      settled(station, "patience", [this] { end_patience(); }, Band::settled, LateEvent::Sends::no) {
  if (parameters.needs.has_value())
    needs.read(owner, parameters.needs, parameters.needs(), "needs", Formula::Sees::entity);
  if (parameters.setup_needs.has_value())
    setup_needs.read(owner, parameters.setup_needs, parameters.setup_needs(), "setup_needs",
                     Formula::Sees::entity);
  if (!needs.is_nothing()) port.will_ask_for(parameters.needs, needs.least());
  if (setup_needs.is_nothing()) return;
  Amount both = setup_needs.least();
  for (Units& units : both) {
    for (const Units& too : needs.least()) units.count += too.kind == units.kind ? too.count : 0;
  }
  port.will_ask_for(parameters.setup_needs, std::move(both));
}

void Crew::plan(Job& job) {
  Job::Extra& extra = job.extra();
  needs.evaluate(&job.entity, extra.needs);
  extra.setup_needs.clear();
  if (extra.setup > Duration()) setup_needs.evaluate(&job.entity, extra.setup_needs);
}

bool Crew::ask(Job& job) {
  Job::Extra& extra = job.extra();
  const bool has_both = extra.setup > Duration() && !extra.setup_needs.empty();
  if (has_both) add_amount(sum = extra.needs, extra.setup_needs);
  const Amount& amount = has_both ? sum : extra.needs;
  if (amount.empty()) return false;
  extra.asked = owner->tag();
  extra.loan =
      port.ask(job.entity, amount, [this, &job] { handlers.granted(job); }, {.firm = !job.impatient});
  return true;
}

void Crew::end_setup(Job& job) {
  const Job::Extra& extra = job.extra();
  extra.needs.empty() ? give_back(job) : port.give_back(extra.loan, extra.setup_needs);
}

void Crew::give_back(Job& job) {
  if (const Loan loan = std::exchange(job.extra().loan, 0); loan != 0) port.give_back(loan);
}

void Crew::expire(Job& job) {
  if (!port.linked()) return handlers.gave_up(job);
  expired.push_back({&job, job.number});
  if (!settled.pending()) settled.at_end_of_instant();
}

void Crew::end_patience() {
  for (const auto& [job, number] : std::exchange(expired, {})) {
    if (job->number != number || !job->impatient) continue;
    // One that got a channel as another gave up still hears its answer, which takes two microsteps.
    if (job->stage == Stage::asking && job->extra().asked.next_microstep().next_microstep() >= owner->tag()) {
      expire(*job);
    } else {
      handlers.gave_up(*job);
    }
  }
}

}  // namespace aggsim::library
