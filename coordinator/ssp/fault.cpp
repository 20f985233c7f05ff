#include "coordinator/ssp/fault.hpp"

#include <fmt/format.h>

#include "coordinator/common/context.hpp"

namespace aggsim::coordinator::ssp {

void SizeLimit::count(const Place& place, std::size_t amount) {
  if (stop.stop_requested()) throw Interrupted();
  if (amount > most - used) {
    throw FatalFault(place, fmt::format("the system has more than {} {}, which is the limit; split it",
                                        fmt::group_digits(most), what));
  }
  used += amount;
}

}  // namespace aggsim::coordinator::ssp
