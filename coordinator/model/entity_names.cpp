#include "coordinator/model/entity_names.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <charconv>

#include "proto/core/entity_ids.hpp"
#include "proto/core/loans.hpp"

namespace aggsim::coordinator {

std::string entity_name(const Model& model, std::uint64_t id) {
  const std::uint64_t plain = id & ~loans::no_entity_bit;
  const std::uint64_t creator = entity_ids::rank_of(plain);
  if (creator >= model.aggregates.size()) return fmt::format("entity {}", id);
  const std::string& name = model.aggregates[creator].name;
  return plain != id ? "a repair of " + name : fmt::format("{} #{}", name, entity_ids::serial_of(id));
}

std::optional<std::uint64_t> entity_named(const Model& model, std::string_view name) {
  const std::size_t mark = name.find_last_of("# ");
  if (mark == std::string_view::npos) return std::nullopt;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(name.begin() + mark + 1, name.end(), number);
  if (error != std::errc() || end != name.end()) return std::nullopt;
  if (name.substr(0, mark + 1) == "entity ") return number;
  const std::optional<std::uint32_t> creator = aggregate_named(model, trim(name.substr(0, mark)));
  if (!creator || number >= entity_ids::ids_per_aggregate) return std::nullopt;
  return entity_ids::make(*creator, number);
}

std::optional<std::uint32_t> aggregate_named(const Model& model, std::string_view name) {
  const auto found = std::ranges::lower_bound(model.aggregates, name, {}, &AggregateSpec::name);
  if (found == model.aggregates.end() || found->name != name) return std::nullopt;
  return static_cast<std::uint32_t>(found - model.aggregates.begin());
}

}  // namespace aggsim::coordinator
