#pragma once

#include "coordinator/model/instance.hpp"

namespace aggsim::coordinator {

// A model that passes a limit on its size. Nothing more is read of it.
struct TooLarge {
  enum class Of { aggregates, links, memory };

  Of what;
  Place place;

  std::string message() const;
};

// Counts what the model would expand to, without keeping any of it. Throws TooLarge.
void check_size(const Instance& top, ModelFiles& files);

}  // namespace aggsim::coordinator
