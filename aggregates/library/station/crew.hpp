#pragma once

#include <functional>

#include "aggregates/library/amount_formula.hpp"
#include "aggregates/library/station/job.hpp"
#include "aggregates/library/station/parameters.hpp"

namespace aggsim::library {

// The port `crew`. Each request carries what is to be done when it is granted.
class CrewPort : public Borrower<std::function<void()>> {
 public:
  explicit CrewPort(Aggregate* station)
      : Borrower(
            station, "crew", [](Loan, const std::function<void()>& go_on) { go_on(); },
            "link it both ways to a pool's `lend`, for `needs`") {}
};

// Borrows the units that a station's jobs need.
class Crew {
 public:
  struct Handlers {
    std::function<void(Job&)> granted;
    std::function<void(Job&)> gave_up;
  };

  // From on_setup.
  Crew(Aggregate* station, CrewPort& crew_port, const StationParameters& parameters, Handlers on);

  bool uses_previous() const { return needs.uses_previous() || setup_needs.uses_previous(); }

  // Works out what a job needs, once its set-up is known.
  void plan(Job& job);
  // False if it needs nothing for what is left of its work.
  bool ask(Job& job);
  void end_setup(Job& job);
  // All that it holds or has asked for.
  void give_back(Job& job);
  // Its patience has run out. It gives up unless the answers of this instant let it start.
  void expire(Job& job);

 private:
  struct Expired {
    Job* job;
    std::uint64_t number;
  };

  void end_patience();

  Aggregate* owner;
  CrewPort& port;
  Handlers handlers;
  AmountFormula needs;
  AmountFormula setup_needs;
  Amount sum;  // Reused by `ask`.
  std::vector<Expired> expired;
  LateEvent settled;
};

}  // namespace aggsim::library
