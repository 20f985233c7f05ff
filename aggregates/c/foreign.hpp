#pragma once

#include <aggsim/serve.hpp>
#include <array>
#include <exception>
#include <unordered_set>

#include "aggregates/c/boundary.hpp"

namespace aggsim::c {

// A part of an aggregate.
struct Member : Object {
  explicit Member(Foreign& aggregate) : home(aggregate) {}
  Foreign& home;
};

// A member that aggsim_value can read.
struct Gauge : Member {
  static constexpr const char* noun = "a count, a level, a resource, a store or a container";
  using Member::Member;
  virtual double value() const = 0;
  virtual void set(double) { throw Misuse("only a level or a container can be set"); }
};

struct Action {
  aggsim_handler handler = nullptr;
  void* data = nullptr;
};

// An aggregate whose members and handlers are declared through the C interface.
class Foreign final : public Aggregate, public Object {
 public:
  static constexpr const char* noun = "an aggregate";
  static AggregateType type_of(const aggsim_type& type);

  explicit Foreign(const aggsim_type& type);
  ~Foreign() override { dismantle(); }

  // Throws Misuse unless one of its own handlers is the caller.
  Foreign& changing();
  // The same, and only while the run goes on.
  Foreign& acting();

  template <class T, class... Args>
  T& make(Args&&... args) {
    auto member = std::make_unique<T>(changing(), std::forward<Args>(args)...);
    return static_cast<T&>(*members.emplace_back(std::move(member)));
  }
  // Runs the user's code as one of this aggregate's handlers. Throws HandlerFailure if it leaves an error.
  template <class Code>
  void as_handler(const Code& code) {
    Callback callback(this);
    code();
    callback.conclude();
  }
  void call(Action action) {
    if (action.handler != nullptr) as_handler([&] { action.handler(action.data); });
  }
  void set_hook(int moment, Action action);

  std::unordered_set<std::string> statistic_names;
  // Set when a parameter is read that the model has already been blamed for.
  std::exception_ptr missing_value;

 private:
  void on_setup() override;
  void on_start() override;
  void on_inputs() override { call(hooks[AGGSIM_ON_INPUTS]); }
  void on_end() override;
  void dismantle();

  std::array<Action, AGGSIM_ON_DESTROY + 1> hooks;
  std::vector<std::unique_ptr<Member>> members;
  bool running = false;
};

template <class T>
T& to_change(aggsim_id id) {
  T& member = find<T>(id);
  member.home.changing();
  return member;
}

template <class T>
T& to_act_on(aggsim_id id) {
  T& member = find<T>(id);
  member.home.acting();
  return member;
}

}  // namespace aggsim::c
