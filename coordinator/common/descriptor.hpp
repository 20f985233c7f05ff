#pragma once

#include <string>
#include <utility>

namespace aggsim::coordinator {

// Throws Error: "`what`: " and the system's words for `code`.
[[noreturn]] void system_failure(const std::string& what, int code);

// An open file, closed with its owner.
class Descriptor {
 public:
  explicit Descriptor(int open = -1) : number(open) {}
  Descriptor(Descriptor&& other) noexcept : number(std::exchange(other.number, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number, other.number);
    return *this;
  }
  ~Descriptor();

  int get() const { return number; }
  explicit operator bool() const { return number >= 0; }

 private:
  int number;
};

struct Pipe {
  Pipe();
  Descriptor reading;
  Descriptor writing;
};

// Raises this process's limit on open files as far as it may. Throws Error, with the remedy, if that is
// too low for so many hosts in each of so many jobs: ZeroMQ would abort at running out. Each job also needs
// `further` files.
void reserve_descriptors(std::size_t hosts, std::size_t jobs = 1, std::size_t further = 0);

}  // namespace aggsim::coordinator
