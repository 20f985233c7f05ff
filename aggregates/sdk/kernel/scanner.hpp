#pragma once

#include <aggsim/condition.hpp>
#include <vector>

namespace aggsim::kernel {

// The conditions linked to one event, and its index in the current scan's list.
struct ConditionLinks {
  static constexpr std::size_t not_listed = SIZE_MAX;

  std::vector<Condition*> conditions;
  std::size_t listed = not_listed;
};

// One aggregate's conditions, and the two-cycle scan of rule 5.
class Scanner {
 public:
  void link(Condition& condition, Occurrence& event);
  void unlink(Condition& condition, Occurrence& event);
  void unlink_all(Condition& condition);
  void unlink_all(Occurrence& event);

  bool has_conditions() const { return !tested.empty(); }
  std::uint64_t tests() const { return test_count; }
  // For a test that is made outside a scan.
  void count_test() { ++test_count; }

  // Repeats until no condition is true, and gives the number of events served. Throws Error, naming the
  // conditions, once it has repeated more than `most_repeats` times.
  std::uint64_t scan(std::uint32_t most_repeats);

 private:
  struct Listing {
    Occurrence* event;  // Null once it has lost all its links.
    int priority;
    std::uint64_t order;  // Of its earliest link to a true condition.
  };

  bool test(const Condition& condition);
  void list_events();
  std::uint64_t serve_listed();
  void note_true_conditions(std::vector<std::string>& names);

  std::vector<Condition*> tested;
  std::vector<Listing> list;
  std::uint64_t links_made = 0;
  std::uint64_t test_count = 0;
};

}  // namespace aggsim::kernel
