#pragma once

#include <aggsim/aggregate.hpp>
#include <concepts>
#include <functional>
#include <type_traits>

namespace aggsim {

// What an event or an input calls: a member function of its aggregate, or a lambda. One that returns
// something, as a process does, has it passed to `adopt(Aggregate&, Result)`.
template <class... Args>
class Handler {
 public:
  Handler() = default;

  template <class Method, class Owner>
  Handler(Method Owner::* method)
      : call([method](Aggregate& owner, Args... args) {
          run(owner, method, static_cast<Owner&>(owner), std::forward<Args>(args)...);
        }) {}

  template <class Function>
    requires(!std::is_member_pointer_v<Function> && std::invocable<Function&, Args...>)
  Handler(Function function)
      : call([function = std::move(function)](Aggregate& owner, Args... args) mutable {
          run(owner, function, std::forward<Args>(args)...);
        }) {}

  explicit operator bool() const { return static_cast<bool>(call); }
  void operator()(Aggregate& owner, Args... args) const { call(owner, std::forward<Args>(args)...); }

 private:
  template <class... Parts>
  static void run(Aggregate& owner, Parts&&... parts) {
    if constexpr (std::is_void_v<decltype(std::invoke(std::forward<Parts>(parts)...))>) {
      std::invoke(std::forward<Parts>(parts)...);
    } else {
      adopt(owner, std::invoke(std::forward<Parts>(parts)...));
    }
  }

  std::function<void(Aggregate&, Args...)> call;
};

}  // namespace aggsim
