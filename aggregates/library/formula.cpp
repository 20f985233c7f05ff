#include <fmt/format.h>

#include <aggsim/port_units.hpp>
#include <aggsim/sdk.hpp>
#include <algorithm>

#include "aggregates/library/deferred_failure.hpp"
#include "aggregates/library/expression_member.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

class FormulaMember final : public ExpressionMember {
 public:
  FormulaMember(Aggregate& aggregate, const RealInputs& real_inputs, std::vector<std::uint32_t> used,
                Param<double>& its_value, Output<Real>& its_out)
      : ExpressionMember(aggregate, real_inputs),
        value(its_value),
        out(its_out),
        expression(bind(value.expression())) {
    varies = !used.empty() || expression.uses_now() || expression.uses_calendar();
    if (varies && expression.is_random())
      value.refuse(
          "cannot be random in a solver, which evaluates it again and again; draw in a formula of its own");
    outputs = {{&out}};
    groups = {{{0}, std::move(used)}};
  }

 private:
  void initialise(const Start&) override { fixed = varies ? 0 : value(); }

  void evaluate(std::size_t, const solver::Moment& moment) override {
    try {
      *y = varies ? expression.number(scope_at(moment.now)) : fixed;
    } catch (const Error& error) {
      fail(fmt::format(": {}", error.what()));
    }
    if (!std::isfinite(*y)) fail(fmt::format(" is {}, but must be a finite number", *y));
  }

  [[noreturn]] void fail(const std::string& what) const {
    throw solver::Unsolved(fmt::format("\"value\" ({}){}", expression.text(), what));
  }

  void send() override { out.send(*y); }

  Param<double>& value;
  Output<Real>& out;
  Expression expression;
  bool varies;
  double fixed = 0;
};

class RealFormula : public Aggregate, public solver::Solvable {
  RealInputs inputs{this};
  Output<Real> out{this, "out", {.about = "the value, at the start and whenever inputs have come"}};
  Param<double> value{this, "value", "expression of the inputs and now"};
  PortUnits units{this};
  DeferredFailure at_start{this};
  std::unique_ptr<FormulaMember> member;

  void on_setup() override {
    inputs.make();
    units.apply(inputs.ports_after({&out}));
    std::vector<std::uint32_t> used;
    std::vector<const InputPort*> ports;
    for (std::uint32_t at = 0; at < inputs.ports().size(); ++at) {
      if (std::ranges::count(value.expression().names(), inputs.ports()[at]->name()) == 0) continue;
      used.push_back(at);
      ports.push_back(inputs.ports()[at].get());
    }
    declare_feed_through(*this, std::move(ports), {&out});
    if (is_solver_member(*this))
      member = std::make_unique<FormulaMember>(*this, inputs, std::move(used), value, out);
  }
  solver::Member* as_member() override { return member.get(); }

  void on_start() override { inputs.ports().empty() ? out.send(value()) : on_inputs(); }
  void on_inputs() override {
    if (const std::optional<double> result = at_start.attempt([this] { return value(); })) out.send(*result);
  }
};

}  // namespace

AggregateType formula_type() {
  return type_of<RealFormula>("formula", "Computes a real value from its inputs.");
}

}  // namespace aggsim::library
