#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace aggsim::library {

// Solves dx/dt = f(x, t) with steps of its own choosing (Dormand-Prince 5(4)).
class Integrator {
 public:
  using State = std::vector<double>;
  using Rates = std::function<void(const State& x, State& dxdt, double t)>;

  // The solution cannot be followed past `time`.
  struct Stuck {
    enum class Cause { not_finite, too_many_steps };
    Cause cause;
    std::size_t state;  // The one that is not finite.
    double time;
  };
  static constexpr int most_steps = 5'000'000;  // In one call of `advance`.

  explicit Integrator(Rates rates);
  ~Integrator();

  // Moves `x` from the time `start` on by `span`. The rates may have changed since the last call.
  [[nodiscard]] std::optional<Stuck> advance(State& x, double start, double span);

 private:
  struct Method;
  std::unique_ptr<Method> method;
};

}  // namespace aggsim::library
