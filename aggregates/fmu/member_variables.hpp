#pragma once

#include "aggregates/fmu/exchange.hpp"
#include "aggregates/solver/member.hpp"

namespace aggsim::fmu {

// An FMU's ports as the numbers of a solver's member. A text is the number of its place in a list.
class MemberVariables {
 public:
  // A variable that has ports, and where its elements begin in the member's `u` or `y`.
  struct Entry {
    Exchange::Slot* slot;
    std::uint32_t first;
    std::uint32_t count;
    bool feeds_through = false;

    const Variable& variable() const { return *slot->variable; }
  };

  // Gives the member its inputs, outputs and groups.
  MemberVariables(solver::Member& its_member, Exchange& its_exchange, const Description& description,
                  bool has_feed_through);

  // Gives `u` the starting values. The instance is in initialisation.
  void start(Instance& started, const std::vector<Assignment>& assignments);
  void read_input(std::size_t input, double* values);

  // Those that have a link.
  const std::vector<Entry>& linked_inputs() const { return linked; }
  // These take values laid out as `u`. `set` does nothing if the FMU has them already, unless it is forced.
  bool differs(const Entry& input, const double* values) const;
  bool discrete_inputs_differ(const double* values) const;
  void set(const Entry& input, const double* values, bool forced = false);
  void set_all(const double* values);

  // Into `y`. Throws Unsolved for a linked output that is not finite.
  void get(std::size_t group);
  void get_all();
  void send();

  std::vector<double> given;  // To the FMU.

 private:
  void make_groups(const Description& description, bool has_feed_through);

  solver::Member& member;
  Exchange& exchange;
  Instance* instance = nullptr;
  std::vector<Entry> inputs;
  std::vector<Entry> linked;
  std::vector<Entry> outputs;
  std::vector<std::pair<std::size_t, Exchange::Inlet*>>
      inlets;  // For each of the member's inputs, with its entry.
  std::vector<std::vector<std::size_t>> outputs_of_group;
};

}  // namespace aggsim::fmu
