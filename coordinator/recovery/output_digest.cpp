#include "coordinator/recovery/output_digest.hpp"

#include <numeric>
#include <string_view>

namespace aggsim::coordinator {
namespace {

// For a given state, different words give different states.
std::uint64_t mix(std::uint64_t state, std::uint64_t word) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  state = (state ^ word) * golden_ratio;
  return state ^ (state >> 32);
}

}  // namespace

OutputDigest::OutputDigest(const v1::Connect& links) {
  for (const v1::Connect::Output& output : links.outputs()) {
    if (output.reported()) chains.resize(std::max<std::size_t>(chains.size(), output.port() + 1));
  }
  std::iota(chains.begin(), chains.end(), 1);
}

void OutputDigest::add(const v1::Signals& signals) {
  const int rows = std::min({signals.seconds_size(), signals.nanos_size(), signals.microsteps_size(),
                             signals.ports_size(), signals.sizes_size()});
  std::string_view payloads = signals.payloads();
  for (int row = 0; row < rows; ++row) {
    const std::uint32_t port = signals.ports().data()[row];
    const std::string_view payload = payloads.substr(0, signals.sizes().data()[row]);
    payloads.remove_prefix(payload.size());
    if (port >= chains.size()) return;
    const std::uint64_t rest_of_tag =
        std::uint64_t{signals.nanos().data()[row]} << 32 | signals.microsteps().data()[row];
    const std::uint64_t content = mix(std::hash<std::string_view>()(payload), signals.seconds().data()[row]);
    sum += chains[port] = mix(chains[port], mix(content, rest_of_tag));
  }
}

}  // namespace aggsim::coordinator
