#pragma once

#include <aggsim/process.hpp>

namespace aggsim {

class Resource;

// Units of a resource, which go back when it is destroyed. It must not outlive the resource.
class [[nodiscard]] Claim {
 public:
  Claim() = default;
  Claim(Claim&& other) noexcept : resource(std::exchange(other.resource, nullptr)), units(other.units) {}
  Claim& operator=(Claim other) noexcept {
    std::swap(resource, other.resource);
    std::swap(units, other.units);
    return *this;
  }
  ~Claim();

  // False after a time-out, a release or a move.
  explicit operator bool() const { return resource != nullptr; }
  // Gives the units back early. Throws Error if it holds none.
  void release();

 private:
  friend class Resource;
  Claim(Resource& from, std::int64_t amount) : resource(&from), units(amount) {}

  Resource* resource = nullptr;
  std::int64_t units = 0;
};

// Like units that processes hold for a while: `const auto turn = co_await desk.seize();`
// Its statistics are the levels NAME.busy, NAME.utilization and NAME.length, the tally NAME.wait and the
// count NAME.abandoned. The mean of `utilization` is the integral of busy over that of max(capacity, busy).
class Resource {
 public:
  class Seize final : public methods::Request {
   public:
    Seize(Resource& from, std::int64_t amount, const WaitOptions& how)
        : Request(from.line, how), resource(from), units(amount) {}
    Claim await_resume() const { return Wait::await_resume() ? Claim(resource, units) : Claim(); }

   private:
    bool grant() override;

    Resource& resource;
    std::int64_t units;
  };

  Resource(Aggregate* aggregate, Symbol name, std::int64_t capacity = 1);

  // Gives a Claim, which is false after a time-out. Asking for more than the capacity waits for that to rise.
  Seize seize() { return seize(1); }
  Seize seize(const WaitOptions& options) { return seize(1, options); }
  Seize seize(std::int64_t amount, const WaitOptions& options = {});

  // From on_setup or during the run. Those who hold units keep them.
  void set_capacity(std::int64_t capacity);
  std::int64_t capacity() const { return units; }
  std::int64_t busy() const { return held; }
  std::size_t waiting() const { return line.size(); }

 private:
  friend class Claim;
  void set_held(std::int64_t amount);
  void take_back(std::int64_t amount);

  Symbol resource_name;
  std::int64_t units = 0;
  std::int64_t held = 0;
  Level busy_level;
  Level utilization;
  methods::Line line;
};

}  // namespace aggsim
