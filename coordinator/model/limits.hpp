#pragma once

#include <cstddef>
#include <cstdint>

// What a model may not pass. docs/model-file.md states each.
namespace aggsim::coordinator::limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

// Of one file, with its aliases written out.
inline constexpr std::size_t file_bytes = 16 * mebibyte;
inline constexpr std::size_t file_values = 4'000'000;
inline constexpr std::size_t nesting = 32;

inline constexpr std::size_t name_bytes = 255;
inline constexpr std::size_t submodel_depth = 32;
inline constexpr std::int64_t aggregates = 1'000'000;  // Each use of a submodel counts as one more.
inline constexpr std::int64_t links = 2'000'000;
inline constexpr std::size_t records = 200;
inline constexpr std::int64_t record_rows = 1'000'000'000;  // That `every` may ask of one run.

// Memory for names and parameters: what `$name` adds to one section, and that of the whole model.
inline constexpr std::size_t substituted_bytes = 64 * mebibyte;
inline constexpr std::size_t model_bytes = 512 * mebibyte;

}  // namespace aggsim::coordinator::limits
