#pragma once

#include <cstdint>

// An entity's id is made of its creator's rank and its serial number there, from 1. See types.proto.
namespace aggsim::entity_ids {

inline constexpr std::uint64_t ids_per_aggregate = 1'000'000'000'000;

constexpr std::uint64_t make(std::uint32_t rank, std::uint64_t serial) {
  return (rank + 1) * ids_per_aggregate + serial;
}
// For an id that `make` did not produce, the result is no aggregate's rank.
constexpr std::uint64_t rank_of(std::uint64_t id) { return id / ids_per_aggregate - 1; }
constexpr std::uint64_t serial_of(std::uint64_t id) { return id % ids_per_aggregate; }

}  // namespace aggsim::entity_ids
