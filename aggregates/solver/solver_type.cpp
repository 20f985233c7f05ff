#include "aggregates/solver/solver_type.hpp"

#include <fmt/format.h>

#include <aggsim/statistics.hpp>
#include <aggsim/text.hpp>
#include <algorithm>

#include "aggregates/solver/driver.hpp"
#include "aggregates/solver/system.hpp"

namespace aggsim::solver {
namespace {

class StandardSolver : public Solver {
  Param<Period> period{this, "period", "time between samples, and the step if there is no tolerance"};
  Tolerance tolerance{this, "error allowed in a step, as a part of |value| + nominal"};
  Param<bool> starts_last{this, "starts_last", "set by aggsim if another solver feeds this one with no delay",
                          "false"};
  Count steps{this, "steps", "accepted steps"};
  Count rejected{this, "rejected", "steps that were repeated with a shorter length"};
  Count iterations{this, "iterations", "Newton iterations in algebraic loops"};
  Tally error{this, "error", "estimated error of a step, as a part of |value| + nominal"};
  Driver driver{this, Band::solver};

  std::vector<Member*> members;
  std::vector<Link> links;

  void on_members(std::span<Aggregate* const> aggregates) override {
    std::vector<std::string> unfit;
    for (Aggregate* aggregate : aggregates) {
      auto* solvable = dynamic_cast<Solvable*>(aggregate);
      if (solvable == nullptr) unfit.push_back(quote(aggregate->name()));
      if (Member* member = solvable != nullptr ? solvable->as_member() : nullptr) members.push_back(member);
    }
    if (!unfit.empty()) {
      throw Error(list_names(unfit) +
                  " cannot be in a solver, which takes the types fmu, ode, formula, table, reduce and "
                  "watch; remove the key \"solver\" there, and keep the links");
    }
    check_periods();
    check_abilities();
  }

  template <class Test>
  std::string names_of(const Test& test) const {
    std::vector<std::string> names;
    for (const Member* member : members) {
      if (test(*member)) names.push_back(quote(member->owner.name()));
    }
    return list_names(names, 6);
  }

  void check_periods() {
    const auto length = [](Period one) { return std::pair(one.whole(), one.fraction()); };
    const std::string faster =
        names_of([&](const Member& one) { return one.period && length(*one.period) < length(period()); });
    if (!faster.empty())
      period.refuse("is longer than that of " + faster +
                    "; shorten it, or remove the member's, which can only be longer");
    for (Member* member : members) {
      if (member->period == period()) member->period.reset();
    }
  }

  void check_abilities() {
    const auto is_stepper_that = [](bool Stepper::* ability, bool wanted) {
      return [=](const Member& one) {
        const auto* stepper = dynamic_cast<const Stepper*>(&one);
        return stepper != nullptr && stepper->*ability == wanted;
      };
    };
    if (can_locate(members)) return;
    const std::string forgetful = names_of([](const Member& one) { return !one.restores; });
    const std::string lack =
        forgetful.empty()
            ? names_of(is_stepper_that(&Stepper::variable_step, false)) + " can take steps of one length only"
            : forgetful + " cannot restore a saved state (canGetAndSetFMUstate)";
    if (tolerance())
      tolerance.refuse("needs steps to be repeated, but " + lack + "; remove it, and choose a short period");
    if (const std::string early = names_of(is_stepper_that(&Stepper::returns_early, true)); !early.empty()) {
      refuse_outside_inputs(fmt::format(
          "the early return of {} beside an input from outside needs steps to be repeated, but {}; "
          "put the input's source into the solver too",
          early, lack));
    }
    const std::string late = names_of(
        [](const Member& one) { return one.has_events && dynamic_cast<const Stepper*>(&one) == nullptr; });
    if (!late.empty())
      warn(fmt::format("what {} finds shows at the step's end, and not where the crossing is, since {}", late,
                       lack));
  }

  // An FMU's request to stop is a signal like any other.
  bool couple(const Link& link) override {
    if (!link.from->stops_run()) links.push_back(link);
    return !link.from->stops_run();
  }

  void on_start() override {
    driver.start(members, std::move(links),
                 {.period = period(),
                  .tolerance = tolerance(),
                  .starts_last = starts_last(),
                  .update_clock = [this](Aggregate& member) { update_clock_of(member); },
                  .report = [this](const WorkCounts& work) { count(work); }});
  }

  void count(const WorkCounts& work) {
    steps.add(work.steps);
    rejected.add(work.rejected);
    iterations.add(work.iterations);
    if (work.steps > 0) error.add(work.error);
  }

  void on_inputs() override { driver.take_inputs(); }

  void on_end() override {
    constexpr double too_coarse = 0.1;
    driver.end();
    if (const double mean = error.figures().mean.value_or(0); mean > too_coarse && !tolerance()) {
      warn(fmt::format(
          "its steps are too long for the values that its members pass, which are off by about {:.0f}% in "
          "each; shorten \"period\", or give a \"tolerance\"",
          100 * mean));
    }
  }
};

}  // namespace

void Tolerance::assign(const Setting& setting) {
  if (setting.kind != Setting::Kind::text) return refuse("takes one number, like 1e-6");
  if (lower(trim(setting.text)) == "none") return;
  try {
    value = parse_number(setting.formula());
  } catch (const Error& error) {
    return refuse(fmt::format("is wrong: {}", error.what()));
  }
  if (value < 1e-15 || value >= 1) refuse("must be at least 1e-15 and below 1, like 1e-6");
}

AggregateType solver_type() {
  return type_of<StandardSolver>("solver",
                                 "Advances its members as one system. Declare it under \"solvers\".");
}

}  // namespace aggsim::solver
