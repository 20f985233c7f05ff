#pragma once

#include <aggsim/process.hpp>
#include <vector>

namespace aggsim {

// Units of a resource, which go back when it is destroyed. It must not outlive the resource.
class [[nodiscard]] Claim {
 public:
  Claim() = default;
  Claim(Claim&& other) noexcept : resource(std::exchange(other.resource, nullptr)), slot(other.slot) {}
  Claim& operator=(Claim other) noexcept {
    std::swap(resource, other.resource);
    std::swap(slot, other.slot);
    return *this;
  }
  ~Claim();

  // False after a time-out, a release, a move or a preemption.
  explicit operator bool() const;
  // Gives the units back early. Throws Error if it holds none, unless it lost them to a preemption.
  void release();

 private:
  friend class Resource;
  Claim(Resource& from, std::size_t its_slot) : resource(&from), slot(its_slot) {}

  Resource* resource = nullptr;
  std::size_t slot = 0;  // Among the resource's grants.
};

// What a wait throws when a claim of its process has been preempted. The cause is the one given to `preempt`.
class Preempted : public Interrupted {
 public:
  Preempted(const Resource& lost, Task taker, Time granted, Value why, Duration time_left);

  const Resource* resource;
  Task by;
  Time since;  // When the claim was granted.
};

// Like units that processes hold for a while: `const auto turn = co_await desk.seize();`
// Its statistics are the levels NAME.busy, NAME.utilization and NAME.length, the tally NAME.wait and the
// count NAME.abandoned. The mean of `utilization` is the integral of busy over that of max(capacity, busy).
// From the first call of `preempt` on, the count NAME.preempted has the claims that were lost.
class Resource {
 public:
  class Seize : public methods::Request {
   public:
    Seize(Resource& from, std::int64_t amount, const WaitOptions& how)
        : Request(from.line, how), resource(from), units(amount) {}
    Claim await_resume() const;

   protected:
    bool grant() override;

    Resource& resource;
    std::int64_t units;

   private:
    std::size_t slot = 0;
  };

  class Preempt final : public Seize {
   public:
    Preempt(Resource& from, std::int64_t amount, const WaitOptions& how, Value why)
        : Seize(from, amount, how), cause(std::move(why)) {}

   private:
    bool grant() override;
    void after_grant() override;

    Value cause;
    std::vector<std::size_t> victims;  // The slots of the grants that it has taken.
  };

  Resource(Aggregate* aggregate, Symbol name, std::int64_t capacity = 1);

  // Gives a Claim, which is false after a time-out. Asking for more than the capacity waits for that to rise.
  Seize seize() { return seize(1); }
  Seize seize(const WaitOptions& options) { return seize(1, options); }
  Seize seize(std::int64_t amount, const WaitOptions& options = {}) {
    return {*this, checked(amount), options};
  }

  // The same, but it may take the units of claims that have a lower priority (rule P10), whose processes then
  // get Preempted. Each attempt to do so looks at every claim that is held.
  Preempt preempt(const WaitOptions& options, Value cause = {}) {
    return preempt(1, options, std::move(cause));
  }
  Preempt preempt(std::int64_t amount, const WaitOptions& options, Value cause = {});

  // From on_setup or during the run. Those who hold units keep them.
  void set_capacity(std::int64_t capacity);
  std::int64_t capacity() const { return units; }
  std::int64_t busy() const { return held; }
  std::size_t waiting() const { return line.size(); }
  Symbol name() const { return resource_name; }

 private:
  friend class Claim;

  // What a Claim holds. Its slot is used again once the Claim has let go.
  struct Grant {
    std::int64_t units = 0;  // 0 once they are given back or lost.
    int priority = 0;
    std::uint64_t order = 0;
    Time since;
    std::shared_ptr<methods::Runner> process;
    std::uint64_t interrupt = 0;  // Of its preemption.
  };

  std::int64_t checked(std::int64_t amount) const;
  void set_held(std::int64_t amount);
  std::size_t add_grant(std::int64_t amount, int priority, methods::Runner* process);
  void take_back(std::size_t slot);
  // None if they would not free that many units.
  std::vector<std::size_t> victims_for(std::int64_t lacking, int priority,
                                       const methods::Runner* taker) const;

  Aggregate* owner;
  Symbol resource_name;
  std::int64_t units = 0;
  std::int64_t held = 0;
  std::uint64_t grants_made = 0;
  std::vector<Grant> grants;
  std::vector<std::size_t> vacant_slots;
  Level busy_level;
  Level utilization;
  std::unique_ptr<Count> preempted;
  methods::Line line;
};

}  // namespace aggsim
