#include "coordinator/hosts/host_spec.hpp"

#include <aggsim/text.hpp>

namespace aggsim::coordinator {

std::optional<Transport> transport_named(std::string_view word) {
  if (lower(word) == "zeromq") return Transport::zeromq;
  if (lower(word) == "shared") return Transport::shared;
  return std::nullopt;
}

}  // namespace aggsim::coordinator
