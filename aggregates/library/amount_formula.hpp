#pragma once

#include <aggsim/loans.hpp>
#include <vector>

namespace aggsim::library {

// How many units are wanted: one expression, or a map of kinds to expressions.
class AmountFormula {
 public:
  // From on_setup. Reports the setting's mistakes. `label` is its name in messages: "failures.needs".
  void read(Aggregate* owner, const Parameter& parameter, const Setting& setting, const std::string& label,
            Formula::Sees sees);

  // Whether it never asks for anything.
  bool is_nothing() const;
  // False if it has been reported as a mistake.
  bool is_valid() const { return sound; }
  bool uses_previous() const;
  // Every kind that it names, with the count that it asks for whatever happens.
  const Amount& least() const { return constants; }

  // Leaves out the kinds of which none is wanted. Throws Error for a negative count.
  void evaluate(const Entity* entity, Amount& result);

 private:
  struct Part {
    Formula count;
    std::string label;
  };

  void read_part(Aggregate* owner, const Setting& setting, Symbol kind, std::string label,
                 Formula::Sees sees);
  static std::int64_t count_of(Part& part, const Entity* entity);

  std::vector<Part> parts;
  Amount constants;  // One for each part.
  bool sound = false;
};

// Adds `more` to `sum`, kind by kind.
void add_amount(Amount& sum, const Amount& more);

}  // namespace aggsim::library
