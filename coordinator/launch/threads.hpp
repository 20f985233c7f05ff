#pragma once

#include <cstddef>

namespace aggsim::coordinator {

// Throws Error, with the remedy, unless the threads and the working memory of so many more jobs can be had:
// ZeroMQ would abort at running out.
void reserve_threads(std::size_t jobs);

// Whether `ulimit -v` or `ulimit -d` is in force.
bool memory_is_limited();

}  // namespace aggsim::coordinator
