#pragma once

#include <functional>

namespace aggsim::host {

// Runs each wait of a host for its coordinator. The binding of a language replaces it, to release the lock of
// its interpreter meanwhile.
inline void (*run_blocking)(const std::function<void()>& wait) = [](const std::function<void()>& wait) {
  wait();
};

}  // namespace aggsim::host
