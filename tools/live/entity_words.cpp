#include "tools/live/entity_words.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <cmath>

#include "proto/core/entity_decoder.hpp"
#include "proto/core/entity_ids.hpp"

namespace aggsim::live {
namespace {

constexpr std::size_t most_attributes_listed = 16;

// Such as an attribute that was set to `id`. Other numbers as large rarely have so many zeros in the middle.
bool is_like_an_id(const ShownRun& run, double number) {
  if (number < 1e12 || number >= 0x1p53 || number != std::trunc(number)) return false;
  const auto id = static_cast<std::uint64_t>(number);
  const std::uint64_t serial = entity_ids::serial_of(id);
  return entity_ids::rank_of(id) < run.model.aggregates.size() && serial > 0 && serial < 1'000'000'000;
}

Html attribute_value(const ShownRun& run, const fields::AttributeView& attribute) {
  if (attribute.text) return Html("{}", report::brief(*attribute.text, 200));
  if (is_like_an_id(run, attribute.number))
    return run.entity_button(static_cast<std::uint64_t>(attribute.number));
  const bool is_whole = attribute.number == std::trunc(attribute.number);
  return Html("{}", is_whole ? fmt::format("{}", attribute.number) : fmt::format("{:.7g}", attribute.number));
}

}  // namespace

EntityContents::EntityContents(const ShownRun& run, std::string_view serialised) {
  if (serialised.empty()) return;
  const auto on_attribute = [&](std::string_view bytes) {
    const fields::AttributeView attribute = fields::parse_attribute(bytes);
    attributes[std::string(attribute.name)] = attribute_value(run, attribute);
  };
  const auto on_member = [&](std::string_view bytes) {
    members.push_back(fields::parse_entity(bytes, fields::ignore_field, fields::ignore_field).id);
  };
  try {
    created = fields::parse_entity(serialised, on_attribute, on_member).created;
    is_known = true;
  } catch (const Error&) {
    attributes.clear();
  }
}

Html EntityContents::attribute_list(const EntityContents* before) const {
  std::vector<Html> parts;
  std::size_t total = 0;
  for (const auto& [name, value] : attributes) {
    if (before != nullptr && before->attributes.contains(name) &&
        before->attributes.at(name).str() == value.str())
      continue;
    if (++total <= most_attributes_listed)
      parts.emplace_back(R"(<span class="attribute"><i>{}=</i>{}</span>)", report::brief(name, 60), value);
  }
  return joined(parts, total);
}

Html describe_resident(const ShownRun& run, const AggregateView::Resident& resident, Time now) {
  using State = AggregateView::Resident::State;
  if (resident.state == State::moving) return Html("is in progress");
  if (resident.state == State::borrowing) return Html("waits for the units that it has asked for");
  const Time since = resident.since.value_or(now);
  if (since > now) return Html("is on its way, and arrives at {}", run.show(since));
  if (resident.state == State::unlisted)
    return Html("came at {}, and has not been seen to leave", run.show(since));
  Html text(resident.state == State::requesting ? "asks from elsewhere" : "waits");
  if (!resident.waits_for.empty()) text.add(" for {}", resident.waits_for);
  text.add(" since {}", run.show(since));
  std::vector<Html> holders;
  holders.reserve(resident.holders.size());
  for (const std::uint64_t holder : resident.holders) holders.push_back(run.entity_button(holder));
  if (!holders.empty()) text.add("; held by {}", joined(holders, holders.size()));
  return text;
}

}  // namespace aggsim::live
