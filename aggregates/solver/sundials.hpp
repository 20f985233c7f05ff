#pragma once

#include <nvector/nvector_serial.h>
#include <sundials/sundials_context.h>
#include <sundials/sundials_linearsolver.h>

#include <exception>
#include <memory>
#include <span>

#include "aggregates/solver/member.hpp"

// Owners of the objects of SUNDIALS, and exceptions across its C code.
namespace aggsim::solver {

template <auto destroy>
struct Destroy {
  void operator()(auto* object) const { destroy(object); }
};
template <auto destroy>
struct DestroyByAddress {
  void operator()(auto* object) const { destroy(&object); }
};

using Vector = std::unique_ptr<std::remove_pointer_t<N_Vector>, Destroy<N_VDestroy>>;
using Matrix = std::unique_ptr<std::remove_pointer_t<SUNMatrix>, Destroy<SUNMatDestroy>>;
using LinearSolver = std::unique_ptr<std::remove_pointer_t<SUNLinearSolver>, Destroy<SUNLinSolFree>>;

// One for all threads, since a simulation may be handed from one to another. Without profiling it is only
// read.
inline SUNContext sundials_context() {
  static const sundials::Context context;
  return const_cast<sundials::Context&>(context);
}

inline Vector make_vector(std::size_t size) {
  return Vector(N_VNew_Serial(static_cast<sunindextype>(size), sundials_context()));
}

inline std::span<double> elements_of(N_Vector vector) {
  return {NV_DATA_S(vector), static_cast<std::size_t>(NV_LENGTH_S(vector))};
}

// Runs a callback, and gives the status that SUNDIALS expects of it.
class Callback {
 public:
  template <class Body>
  int run(const Body& body) noexcept {
    try {
      body();
      return 0;
    } catch (const Unsolved&) {
      unsolved = std::current_exception();
      return 1;
    } catch (...) {
      fatal = std::current_exception();
      return -1;
    }
  }
  void throw_if_fatal() {
    if (fatal) std::rethrow_exception(std::exchange(fatal, nullptr));
  }

  std::exception_ptr unsolved;  // The last.

 private:
  std::exception_ptr fatal;
};

}  // namespace aggsim::solver
