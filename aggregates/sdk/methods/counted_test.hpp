#pragma once

#include <functional>

#include "aggregates/sdk/kernel/node.hpp"

namespace aggsim::methods {

// Tests a condition outside a scan. It still counts among the aggregate's condition tests.
inline bool counted_test(Aggregate& owner, const std::function<bool()>& test) {
  std::unique_ptr<kernel::Scanner>& scanner = owner.node().scanner;
  if (!scanner) scanner = std::make_unique<kernel::Scanner>();
  scanner->count_test();
  return test();
}

}  // namespace aggsim::methods
