#include "aggregates/fmu/c_random.hpp"

#include <algorithm>
#include <cstdlib>

namespace aggsim::fmu {

CRandom::CRandom(RandomStream stream) {
  setstate(initstate(static_cast<unsigned>(stream()), state, sizeof table));
  for (unsigned short& part : state48) part = static_cast<unsigned short>(stream());
}

CRandom::~CRandom() {
  if (selected == this) switch_to(nullptr);
}

// Null stands for the process's own state.
void CRandom::switch_to(CRandom* next) {
  static char* own_state = nullptr;
  static Seed48 own_state48{};
  (selected != nullptr ? selected->state : own_state) = setstate(next != nullptr ? next->state : own_state);
  const unsigned short* before = seed48((next != nullptr ? next->state48 : own_state48).data());
  std::copy_n(before, own_state48.size(), (selected != nullptr ? selected->state48 : own_state48).begin());
  selected = next;
}

}  // namespace aggsim::fmu
