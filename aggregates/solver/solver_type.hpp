#pragma once

#include <aggsim/param.hpp>
#include <aggsim/serve.hpp>

namespace aggsim::solver {

// The type of what a model declares under `solvers`.
AggregateType solver_type();

// A relative tolerance, which may be left out or be `none`.
class Tolerance final : public Parameter {
 public:
  Tolerance(Aggregate* aggregate, const char* about) : Parameter(aggregate, "tolerance", about, optional) {}

  std::optional<double> operator()() const { return value; }
  std::string kind() const override { return "number"; }

 private:
  void assign(const Setting& setting) override;

  std::optional<double> value;
};

}  // namespace aggsim::solver
