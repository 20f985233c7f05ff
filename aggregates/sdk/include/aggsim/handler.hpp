#pragma once

#include <aggsim/aggregate.hpp>
#include <concepts>
#include <functional>
#include <type_traits>

namespace aggsim {

// Whether a function, a member function or a lambda that is not generic has a reference parameter.
template <class Function>
inline constexpr bool takes_reference = false;
template <class Result, class... Params, bool safe>
inline constexpr bool takes_reference<Result(Params...) noexcept(safe)> =
    (std::is_reference_v<Params> || ...);
template <class Result, class... Params, bool safe>
inline constexpr bool takes_reference<Result(Params...) const noexcept(safe)> =
    takes_reference<Result(Params...)>;
template <class Function>
inline constexpr bool takes_reference<Function*> = takes_reference<Function>;
template <class Method, class Owner>
inline constexpr bool takes_reference<Method Owner::*> = takes_reference<Method>;
template <class Lambda>
  requires requires { &Lambda::operator(); }
inline constexpr bool takes_reference<Lambda> = takes_reference<decltype(&Lambda::operator())>;

// What an event or an input calls: a member function of its aggregate, or a lambda. One that returns
// something, as a process does, has it passed to `adopt(Aggregate&, Result)`.
template <class... Args>
class Handler {
 public:
  Handler() = default;

  template <class Method, class Owner>
  Handler(Method Owner::* method)
      : call([method](Aggregate& owner, Args&&... args) {
          run(owner, method, static_cast<Owner&>(owner), std::forward<Args>(args)...);
        }) {}

  template <class Function>
    requires(!std::is_member_pointer_v<Function> && std::invocable<Function&, Args...>)
  Handler(Function function)
      : call([function = std::move(function)](Aggregate& owner, Args&&... args) mutable {
          run(owner, function, std::forward<Args>(args)...);
        }) {}

  explicit operator bool() const { return static_cast<bool>(call); }
  void operator()(Aggregate& owner, Args... args) const { call(owner, std::forward<Args>(args)...); }
  // The same without a move.
  void pass(Aggregate& owner, Args&&... args) const { call(owner, std::forward<Args>(args)...); }

 private:
  template <class Function>
  static constexpr bool borrows_signal() {
    if constexpr (requires { &Function::template operator()<Args...>; }) {
      return takes_reference<decltype(&Function::template operator()<Args...>)>;
    } else {
      return takes_reference<Function>;
    }
  }

  template <class Function, class... Parts>
  static void run(Aggregate& owner, Function& function, Parts&&... parts) {
    if constexpr (std::is_void_v<std::invoke_result_t<Function&, Parts...>>) {
      std::invoke(function, std::forward<Parts>(parts)...);
    } else {
      static_assert(!borrows_signal<std::remove_const_t<Function>>(),
                    "a process outlives the call of its handler, so it must take its signal by value");
      adopt(owner, std::invoke(function, std::forward<Parts>(parts)...));
    }
  }

  std::function<void(Aggregate&, Args&&...)> call;
};

}  // namespace aggsim
