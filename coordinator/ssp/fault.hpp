#pragma once

#include <aggsim/error.hpp>
#include <cstddef>
#include <stop_token>
#include <string>
#include <utility>

#include "coordinator/model/mistakes.hpp"

namespace aggsim::coordinator::ssp {

// A mistake that knows its file and line.
struct Fault : Error {
  Fault(Place where, const std::string& what) : Error(what), place(std::move(where)) {}
  Place place;
};

// One after which reading must stop, such as a passed limit.
struct FatalFault : Fault {
  using Fault::Fault;
};

// Keeps what `step` throws, so that one pass finds all mistakes. A plain Error is put at `place`.
template <class Step>
bool attempt(Mistakes& mistakes, const Place& place, const Step& step) {
  try {
    step();
    return true;
  } catch (const FatalFault&) {
    throw;
  } catch (const Fault& fault) {
    mistakes.add(fault.place, fault.what());
  } catch (const Error& error) {
    mistakes.add(place, error.what());
  }
  return false;
}

// Files that include each other can describe far more than they hold. docs/ssp.md states each limit.
class SizeLimit {
 public:
  SizeLimit(std::size_t most, std::string what, std::stop_token stop)
      : most(most), what(std::move(what)), stop(std::move(stop)) {}
  // Throws FatalFault, or Interrupted.
  void count(const Place& place, std::size_t amount = 1);

 private:
  std::size_t most;
  std::string what;
  std::stop_token stop;
  std::size_t used = 0;
};

}  // namespace aggsim::coordinator::ssp
