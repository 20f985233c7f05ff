#pragma once

#include <aggsim/loans.hpp>
#include <array>
#include <memory>
#include <optional>

#include "aggregates/library/visit.hpp"

namespace aggsim::library {

// From `asking` on, a job has a channel.
enum class Stage : std::uint8_t { none, queued, asking, setting_up, serving, paused, broken, blocked };

// An entity at a station.
struct Job : Visit {
  // What only a station with set-ups, a crew or previous() needs.
  struct Extra {
    Duration setup;  // What is left, as of its latest start.
    Amount needs;
    Amount setup_needs;
    Loan loan = 0;
    Tag asked;
    std::optional<Entity> previous;  // What its channel started before it.
  };

  using Visit::Visit;

  Extra& extra() { return *(details ? details : details = std::make_unique<Extra>()); }
  bool at_work() const { return stage == Stage::setting_up || stage == Stage::serving; }
  // Whether its set-up or service ends within this instant.
  bool is_due() const { return at_work() && due() <= owner->now(); }

  Stage stage = Stage::none;
  bool started = false;
  bool has_work = false;      // Whether its service has been drawn.
  std::uint32_t channel = 0;  // Only where channels are told apart.
  Duration work;              // What is left of its service, as of its latest start.
  std::unique_ptr<Extra> details;

 protected:
  ~Job() = default;
};

// How many jobs are at each stage.
class StageCounts {
 public:
  void move(Job& job, Stage stage) {
    --counts[static_cast<std::size_t>(job.stage)];
    ++counts[static_cast<std::size_t>(stage)];
    job.stage = stage;
  }

  std::int64_t operator[](Stage stage) const { return counts[static_cast<std::size_t>(stage)]; }
  std::int64_t waiting() const { return (*this)[Stage::queued] + (*this)[Stage::asking]; }
  std::int64_t busy() const { return (*this)[Stage::setting_up] + (*this)[Stage::serving]; }
  // Every job that is inside has been moved away from `none`.
  std::int64_t inside() const { return -(*this)[Stage::none]; }
  // The channels that count against the capacity.
  std::int64_t in_use() const { return inside() - (*this)[Stage::queued] - (*this)[Stage::paused]; }

  StageCounts without(const Job& job) const {
    StageCounts others = *this;
    --others.counts[static_cast<std::size_t>(job.stage)];
    ++others.counts[static_cast<std::size_t>(Stage::none)];
    return others;
  }

 private:
  std::array<std::int64_t, 8> counts{};
};

}  // namespace aggsim::library
