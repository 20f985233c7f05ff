#pragma once

#include <aggsim/random_stream.hpp>
#include <array>
#include <cstdint>

namespace aggsim::fmu {

// One FMU's state of the C library's generators: rand, random and the drand48 family. The library has one
// state for the process, which the FMUs of a group and of successive runs would share. Seeding by srand
// changes only this state, and gives the sequence that it would in a process of its own.
class CRandom {
 public:
  explicit CRandom(RandomStream stream);
  CRandom(const CRandom&) = delete;
  CRandom& operator=(const CRandom&) = delete;
  ~CRandom();

  // Makes the library use this state, until another is selected.
  void select() {
    if (selected != this) switch_to(this);
  }

 private:
  using Seed48 = std::array<unsigned short, 3>;

  static void switch_to(CRandom* next);
  static inline CRandom* selected = nullptr;

  std::array<std::int32_t, 32> table{};  // Of the size of the library's own, and so for the same generator.
  char* state = reinterpret_cast<char*>(table.data());
  Seed48 state48{};
};

}  // namespace aggsim::fmu
