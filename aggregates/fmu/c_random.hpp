#pragma once

#include <aggsim/random_stream.hpp>
#include <array>
#include <cstdint>
#include <tuple>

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

  using Seed48 = std::array<unsigned short, 3>;
  using Saved = std::pair<std::array<std::int32_t, 32>, Seed48>;

  // The library writes its position into the table when it changes to another.
  Saved save() {
    if (selected == this) switch_to(nullptr);
    return {table, state48};
  }
  void restore(const Saved& saved) {
    if (selected == this) switch_to(nullptr);
    std::tie(table, state48) = saved;
  }

 private:
  static void switch_to(CRandom* next);
  static inline CRandom* selected = nullptr;

  std::array<std::int32_t, 32> table{};  // Of the size of the library's own, and so for the same generator.
  char* state = reinterpret_cast<char*>(table.data());
  Seed48 state48{};
};

}  // namespace aggsim::fmu
