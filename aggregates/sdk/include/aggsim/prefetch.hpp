#pragma once

#include <cstddef>
#include <cstdint>

namespace aggsim {

// Starts to load the object into the processor's cache, for Aggregate::on_prefetch. Any address is safe.
template <class T, std::size_t bytes = sizeof(T)>
[[gnu::always_inline]] inline void prefetch(const T* object) {
  constexpr std::size_t line = 64;
  const auto first = reinterpret_cast<std::uintptr_t>(object);
  const auto fetch = [&](std::size_t offset) __attribute__((always_inline)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may be null, which pointer arithmetic does not allow.
    __builtin_prefetch(reinterpret_cast<const void*>(first + offset));
  };
#pragma GCC unroll 8
  for (std::size_t offset = 0; offset < bytes; offset += line) fetch(offset);
  if (alignof(T) < line && bytes > alignof(T)) fetch(bytes - 1);
  // Otherwise g++ finds that a function which only prefetches has no effect, and drops its calls.
  asm volatile("");
}

}  // namespace aggsim
