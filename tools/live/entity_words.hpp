#pragma once

#include "tools/live/shown_run.hpp"

namespace aggsim::live {

// What is known of an entity's contents. It is empty for bytes that are.
struct EntityContents {
  EntityContents(const ShownRun& run, std::string_view serialised);

  // Each as "name=value". With `before`, only those that differ from it.
  Html attribute_list(const EntityContents* before = nullptr) const;

  bool is_known = false;
  Time created;
  std::map<std::string, Html> attributes;  // A value that is the id of an entity is a button.
  std::vector<std::uint64_t> members;
};

// "waits for press (channel), held by door #2, since 4 min".
Html describe_resident(const ShownRun& run, const AggregateView::Resident& resident, Time now);

}  // namespace aggsim::live
