#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "proto/core/window.hpp"

// An envelope with an Advance or a Report, straight from and to plain values. The generated classes allocate
// some twenty objects for each, and this gains 53% of the ring's instructions. Tests check that both ways
// give the same message.
namespace aggsim::wire {

// `number` is the envelope's.
std::size_t envelope_size(std::uint64_t number, const Advance& window);
std::size_t envelope_size(std::uint64_t number, const Report& report);
void write_envelope(std::uint64_t number, const Advance& window, char* bytes);
void write_envelope(std::uint64_t number, const Report& report, char* bytes);

// Each gives the envelope's number. For any other message, and for one that is malformed or unusually
// encoded, it gives nothing: the generated class must then read it.
std::optional<std::uint64_t> read_envelope(std::string_view bytes, Advance& window);
std::optional<std::uint64_t> read_envelope(std::string_view bytes, Report& report);

}  // namespace aggsim::wire
