#pragma once

#include <aggsim/process.hpp>
#include <limits>

namespace aggsim {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

namespace methods {

// What a container and a store share: an amount between 0 and a capacity, and a line on each side of it.
// Its statistics are the level NAME.level, and NAME.take_wait, NAME.take_length and NAME.take_abandoned as
// for a resource. Once it has a limit, it has the same three for `put`.
class Stock {
 public:
  // From on_setup or during the run. What is already inside stays.
  void set_capacity(double capacity);
  double capacity() const { return limit; }

 protected:
  Stock(Aggregate* aggregate, Symbol name, double capacity);
  ~Stock() = default;

  // Changes the amount, unless that would take it below 0 or raise it above the capacity.
  bool change_by(double change);

  Symbol stock_name;
  Level amount;
  Line takes;
  Line puts;

 private:
  Aggregate* keeper;
  double limit = unlimited;
};

}  // namespace methods

// An amount of something that has no identity, such as fuel or money: `co_await tank.take(40);`
// Amounts are added as doubles, so ten times 0.1 is a little less than 1. Whole numbers are exact.
class Container : public methods::Stock {
 public:
  class Transfer final : public methods::Request {
   public:
    Transfer(Container& of, methods::Line& side, double by, const WaitOptions& how)
        : Request(side, how), container(of), change(by) {}

   private:
    bool grant() override { return container.change_by(change); }

    Container& container;
    double change;
  };

  Container(Aggregate* aggregate, Symbol name, double capacity = unlimited, double level = 0);

  // Each waits until the whole quantity can be moved, and gives false on a time-out. Each throws Error for a
  // quantity that is negative or above the capacity.
  Transfer put(double quantity, const WaitOptions& options = {}) {
    return {*this, puts, checked(quantity), options};
  }
  Transfer take(double quantity, const WaitOptions& options = {}) {
    return {*this, takes, -checked(quantity), options};
  }
  // For handlers that are not processes: each does it if a process would not have had to wait.
  [[nodiscard]] bool try_put(double quantity) { return put(quantity).attempt(); }
  [[nodiscard]] bool try_take(double quantity) { return take(quantity).attempt(); }

  double level() const { return amount(); }
  // From on_setup or during the run. Takes that are then possible are granted before puts.
  void set_level(double level);

 private:
  double checked(double quantity) const;
};

}  // namespace aggsim
