#include "aggregates/library/station/parameters.hpp"

#include <algorithm>

#include "aggregates/library/alternatives.hpp"

namespace aggsim::library {
namespace {

template <class T>
void refuse_previous(const EntityParam<T>& parameter) {
  if (parameter.expression().uses_previous())
    parameter.refuse(
        "cannot use previous(), as it is evaluated on arrival, when the entity has no channel yet");
}

}  // namespace

StationParameters::StationParameters(Aggregate* station)
    : service(station, "service",
              "time to serve one entity, drawn on arrival unless it depends on the state"),
      channels(station, "channels", "whole number, roster or unlimited", "entities served at once", "1"),
      queue(station, "queue", "waiting places; unlimited unless given", optional),
      ranking(station, "who is served next"),
      patience(station, "patience", "how long an entity will wait, drawn on arrival", optional),
      preempt(station, "preempt", "whether a higher priority interrupts a service", "false"),
      places(station, "places", "entities that may be downstream at once; see `freed`", optional),
      off_shift(station, "off_shift", "what work in progress does when channels close", {"finish", "pause"},
                "finish"),
      failures(station, "failures", "map", "breakdowns: up, repair, and optionally while and needs",
               optional),
      setup(station, "setup", "time on the channel before the service", optional),
      admit(station, "admit", "an arrival for which it is false leaves by `rejected`", optional),
      needs(station, "needs", "whole number or map of kinds", "units that the work needs from `crew`",
            optional),
      setup_needs(station, "setup_needs", "whole number or map of kinds",
                  "further units, for the set-up only", optional),
      inputs(station) {}

void StationParameters::check(Aggregate& station) {
  inputs.make();
  ranking.read(station);
  refuse_without(setup_needs, setup);
  refuse_previous(patience);
  refuse_previous(admit);
  refuse_previous(ranking.order_by());
  if (preempt() && ranking.discipline() != Discipline::priority) {
    preempt.refuse(ranking.order_by().given()
                       ? "works only by priority; replace \"order_by\" with \"discipline: priority\""
                       : "works only by priority; add \"discipline: priority\"");
  }
  if (ranking.discipline() == Discipline::shortest && service_follows_state()) {
    ranking.discipline_parameter().refuse(
        "cannot be shortest, as this \"service\" is not known until it starts; give \"order_by\" instead");
  }
}

bool StationParameters::service_follows_state() const {
  const Expression& expression = service.expression();
  return expression.uses_previous() || !expression.self_names().empty() ||
         std::ranges::any_of(inputs.ports(), [&](const auto& input) {
           return std::ranges::count(expression.names(), input->name()) > 0;
         });
}

}  // namespace aggsim::library
