#pragma once

#include <aggsim/v1/protocol.pb.h>

#include "proto/core/window.hpp"

namespace aggsim::coordinator {

// Finds out where a host dies. A dead process cannot say how far into its window it came, so the next one is
// given that stretch one tag at a time.
class CrashLocator {
 public:
  // A request, and for an Advance the one tag that it allowed.
  struct Place {
    v1::Envelope::BodyCase request;
    std::optional<Tag> tag;

    friend bool operator==(const Place&, const Place&) = default;
  };

  // Before a window is sent to a host whose next tag is `next`. It may narrow the window to one tag.
  void prepare(v1::Advance& window, Tag next);
  void note_report(Tag next);

  // The host died over `request`, by its own doing or `from_outside`. If the next process is the `last_try`,
  // it is followed as far as that may take.
  void note_death(v1::Envelope::BodyCase request, bool from_outside, bool last_try);
  // Of the last death, if it is known.
  const std::optional<Place>& place() const { return last_place; }
  // Whether it has died there too often for chance.
  bool is_repeated() const { return repeated; }

 private:
  // The last window.
  Tag from;
  Tag limit;
  // The model time that the last window covered which ended by its budget.
  std::optional<Duration> span_of_budget;

  Tag suspect_end;
  std::uint32_t steps_left = 0;
  std::uint32_t wide_windows_survived = 0;
  std::uint32_t unlocated_deaths = 0;  // In close succession.
  std::optional<Place> last_place;
  std::uint32_t deaths_there = 0;
  bool repeated = false;
};

}  // namespace aggsim::coordinator
