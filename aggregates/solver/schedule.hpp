#pragma once

#include "aggregates/solver/algebraic_loop.hpp"
#include "proto/core/digraph.hpp"

namespace aggsim::solver {

// Tasks in dependency order, with each algebraic loop as one block (block lower triangular form).
class Schedule {
 public:
  struct Task {
    Member* member = nullptr;
    std::vector<std::uint32_t> parts;  // Those that it computes.
    std::vector<Wire> needs;
    std::vector<std::uint32_t> after;  // Tasks that must come first, apart from the sources of `needs`.
    std::vector<std::uint32_t> preferably_after;  // Tasks that come first unless that would make a loop.
    bool repeats = true;                          // If not, a loop through it is passed once and not solved.
  };
  // One task, or those of a loop.
  struct Block {
    std::vector<std::uint32_t> tasks;
    std::unique_ptr<AlgebraicLoop> loop;
  };

  Schedule(Network& network, const std::vector<Task>& tasks);

  std::vector<Block> blocks;
  bool has_unsolved_loop = false;
};

// Computes some of a network's parts from its states and its inputs.
class Evaluation {
 public:
  enum class Of { initial_values, outputs, rates_and_conditions };

  // The outputs of steppers are computed only for Of::initial_values.
  Evaluation(Network& its_network, Of wanted);

  void run(const Moment& moment);

 private:
  std::vector<Schedule::Task> choose(Of wanted);

  Network& network;
  std::vector<Network::Part> parts;
  Schedule schedule;
};

}  // namespace aggsim::solver
