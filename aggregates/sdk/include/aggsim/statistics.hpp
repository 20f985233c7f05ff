#pragma once

#include <aggsim/aggregate.hpp>
#include <aggsim/figures.hpp>
#include <aggsim/member_label.hpp>
#include <aggsim/prefetch.hpp>
#include <aggsim/symbol.hpp>
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <memory>
#include <vector>

// Statistics appear in the results as "aggregate.name". Each is cleared at the warm-up (rule 8). One may
// also be made during the run; its name must be new in its aggregate.
namespace aggsim {

namespace kernel {
struct LevelHistory;
class QuantileSketch;
}  // namespace kernel

class Statistic {
 public:
  Statistic(const Statistic&) = delete;
  Statistic& operator=(const Statistic&) = delete;

  Symbol name() const { return member_label->name; }
  const char* about() const { return member_label->about; }
  // Of its values, such as "kW", for the tables and the report.
  Symbol unit() const { return member_label->unit; }
  void set_unit(Symbol unit);
  // What the results would show if the run ended now.
  virtual Figures figures() const = 0;
  // Forgets all before `time`.
  virtual void clear(Time time) = 0;

 protected:
  // `about` must outlive the statistic.
  Statistic(Aggregate* aggregate, Symbol name, const char* about);
  ~Statistic();
  [[noreturn]] void refuse(double not_finite) const;

  Aggregate* owner;

 private:
  const MemberLabel* member_label;
  std::uint32_t place;
};

// How many times something happened.
class Count final : public Statistic {
 public:
  Count(Aggregate* aggregate, Symbol name, const char* about = "") : Statistic(aggregate, name, about) {}

  void add(std::uint64_t amount = 1) { total += amount; }
  std::uint64_t operator()() const { return total; }

  Figures figures() const override;
  void clear(Time) override { total = 0; }

 private:
  std::uint64_t total = 0;
};

// Observations, each of which counts once, such as waiting times.
class Tally final : public Statistic {
 public:
  Tally(Aggregate* aggregate, Symbol name, const char* about = "");
  ~Tally();

  // Throws Error unless the value is finite.
  void add(double value) {
    if (!std::isfinite(value)) refuse(value);
    keep(value);
  }
  // In clock units.
  void add(Duration duration) { add_units(owner->unit().count(duration)); }
  // A duration that is in clock units already.
  void add_units(double units) {
    of_durations = true;
    keep(units);
  }
  void prefetch_room() const { prefetch(recent.data() + recent.size()); }

  Figures figures() const override;
  void clear(Time) override;

 private:
  void keep(double value) {
    if (recent.size() == recent.capacity()) [[unlikely]] {
      return keep_when_full(value);
    }
    recent.push_back(value);
  }
  void keep_when_full(double value);
  void make_room();

  bool of_durations = false;
  std::vector<double> recent;
  std::unique_ptr<kernel::QuantileSketch> earlier;
};

// A value that holds until it is changed, such as a queue's length. It starts at 0, and is weighted by time.
class Level final : public Statistic {
 public:
  Level(Aggregate* aggregate, Symbol name, const char* about = "");
  ~Level();

  // Throws Error unless the value is finite.
  void set(double value) {
    if (value != current) set(value, weight);
  }
  // For a ratio: the mean is the integral of value * weight over that of weight.
  void set(double value, double new_weight) {
    if (!std::isfinite(value)) refuse(value);
    account_until(owner->now());
    current = value;
    weight = new_weight;
  }
  // For a count that has changed. It gains 2.3% of a line of stations' instructions.
  void set_count(std::int64_t count) {
    account_until(owner->now());
    current = static_cast<double>(count);
  }
  void add(double change) { set(current + change); }
  double operator()() const { return current; }

  // Asks for its time series in as much detail as a probe's, when results are saved.
  void keep_detail();

  Figures figures() const override;
  void clear(Time time) override;

 private:
  struct Sums {
    double area = 0;
    double weights = 0;
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    void add(double value, double weighted_time) {
      if (std::bit_cast<std::uint64_t>(weighted_time) << 1 == 0) return;
      area += value * weighted_time;
      weights += weighted_time;
      low = std::min(low, value);
      high = std::max(high, value);
    }
  };

  void account_until(Time time) {
    const double length = to_double((time - since).ns());
    since = time;
    sums.add(current, weight * length);
    if (series) extend_series(length);
  }
  void extend_series(double length);

  Time since;
  double current = 0;
  double weight = 1;
  Sums sums;
  std::unique_ptr<kernel::LevelHistory> series;
};

}  // namespace aggsim
