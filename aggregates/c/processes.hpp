#pragma once

#include <aggsim/resource.hpp>
#include <list>

#include "aggregates/c/foreign.hpp"

namespace aggsim::c {

struct ClaimObject final : Member {
  static constexpr const char* noun = "a claim";
  using Claims = std::list<std::unique_ptr<ClaimObject>>;
  using Member::Member;

  Claim claim;
  // Once it is granted.
  Claims* holder = nullptr;
  Claims::iterator place;
};

// A process written as a step function. A coroutine of the SDK calls that and makes the waits that it asks
// for, so the order rules are the SDK's own.
class ForeignProcess final : public Member {
 public:
  static constexpr const char* noun = "a process";
  static aggsim_id start(Foreign& aggregate, aggsim_step step, void* data);
  // The one whose step is the caller. Throws Misuse if there is none.
  static ForeignProcess& running();

  ForeignProcess(Foreign& aggregate, aggsim_step function, void* its_data)
      : Member(aggregate), step(function), data(its_data) {}
  ~ForeignProcess() override;

  // `wait` is awaited when the step returns, and calls `conclude`.
  void ask(Process wait);
  // The commonest wait, which needs no coroutine of its own.
  void ask_to_hold(Duration duration, int priority);
  void conclude(bool met) { outcome = met ? AGGSIM_MET : AGGSIM_TIMED_OUT; }

  Task task;
  ClaimObject::Claims claims;
  std::optional<std::int64_t> item;
  Duration time_left;
  std::unique_ptr<Preempted> preemption;  // The last.

 private:
  static Process drive(std::unique_ptr<ForeignProcess> self);
  // Says whether the step asked for a wait.
  bool take_step();
  void check_nothing_asked() const;

  aggsim_step step;
  void* data;
  std::optional<Process> asked;
  std::optional<WaitOptions> asked_hold;
  int outcome = AGGSIM_MET;
  std::optional<std::string> refusal;
};

WaitOptions from_c(const aggsim_wait* how);

}  // namespace aggsim::c
