#include <fmt/format.h>

#include <aggsim/port_units.hpp>
#include <aggsim/sdk.hpp>
#include <algorithm>

#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

class Delay : public Aggregate {
  // The ports and the signals held, for one type of signal.
  template <class T>
  struct Passage {
    Passage(Delay* delay, const PortOptions& input, const PortOptions& output)
        : in(delay, "in", &Delay::arrive<T>, input),
          out(delay, "out", output),
          departures(delay, "leave", &Delay::leave<T>) {}

    Input<T> in;
    Output<T> out;
    Events<T> departures;
  };

  // Entities and `lost` are there until on_setup decides, so that `aggsim describe` lists them.
  std::optional<Passage<Entity>> entities{
      std::in_place, this, PortOptions{.about = "entities to hold, or reals if it carries those"},
      PortOptions{.about = "each signal, when its time is over", .expects_link = true}};
  std::unique_ptr<Passage<Real>> reals;
  EntityParam<Duration> time{this, "time", "how long to hold a signal, drawn on arrival"};
  Choice carries{this, "carries", "what `in` and `out` carry", {"entity", "real"}, "entity"};
  EntityParam<double> loss{this, "loss", "the chance of dropping a signal as it comes", optional};
  EntityInputs inputs{this};
  PortUnits units{this};
  Level inside{this, "inside", "signals being held"};
  std::optional<Count> lost{std::in_place, this, "lost", "signals dropped, if `loss` is given"};
  Random loss_draws{this, "lost"};
  const Entity no_attributes{};  // What expressions see of a real.

  void on_setup() override {
    inputs.make();
    sets_attributes(*this, {});
    if (!loss.given()) lost.reset();
    if (carries.word() == Symbol("real")) {
      carry_reals();
    } else {
      units.apply(inputs.ports_after({}));
    }
    if (loss.has_value() && loss.is_constant() && !is_chance(loss(no_attributes)))
      loss.refuse("must be a chance from 0 to 1; write 25% as 0.25");
  }

  void carry_reals() {
    entities.reset();
    reals = std::make_unique<Passage<Real>>(this, PortOptions{.about = "reals to hold"},
                                            PortOptions{.about = "each real, when its time is over"});
    Port& in = reals->in;
    Port& out = reals->out;
    units.apply(inputs.ports_after({&in, &out}));
    if (out.unit() == Symbol()) out.set_unit(in.unit().str());
    if (in.unit() == Symbol()) in.set_unit(out.unit().str());
    if (in.unit() != out.unit())
      carries.refuse(
          "is real, so \"in\" and \"out\" share one unit; give \"units\" for one, and links convert");
    refuse_attributes(time, time.expression());
    refuse_attributes(loss, loss.expression());
  }

  void refuse_attributes(const Parameter& parameter, const Expression& expression) const {
    for (const Symbol used : expression.names()) {
      if (std::ranges::any_of(inputs.ports(), [&](const auto& input) { return input->name() == used; }))
        continue;
      parameter.refuse(
          fmt::format("uses {0}, but a real has no attributes; list it in \"inputs\", or write "
                      "${1} for a parameter of the model",
                      quote(used.str()), used.str()));
    }
  }

  void list_entities(Whereabouts& whereabouts) const override {
    if (entities) entities->departures.each([&](const Entity& entity) { whereabouts.moving(entity); });
  }

  template <class T>
  Passage<T>& passage() {
    if constexpr (std::same_as<T, Entity>) {
      return *entities;
    } else {
      return *reals;
    }
  }

  static bool is_chance(double value) { return value >= 0 && value <= 1; }

  bool drops(const Entity& entity) {
    const double chance = loss(entity);
    if (!is_chance(chance))
      throw Error(fmt::format("\"loss\" is {}, but must be a chance from 0 to 1", chance));
    return loss_draws.uniform() < chance;
  }

  template <class T>
  void arrive(T signal) {
    const Entity* attributes = &no_attributes;
    if constexpr (std::same_as<T, Entity>) attributes = &signal;
    // Drawn for a lost signal too, so that the others take the same times whatever the loss.
    const Duration stay = time(*attributes);
    if (lost && drops(*attributes)) return lost->add();
    passage<T>().departures.after(stay, std::move(signal));
    inside.add(1);
  }

  template <class T>
  void leave(T signal) {
    inside.add(-1);
    passage<T>().out.send(std::move(signal));
  }
};

}  // namespace

AggregateType delay_type() {
  return type_of<Delay>("delay", "Holds each entity or real for a time, with room for any number.");
}

}  // namespace aggsim::library
