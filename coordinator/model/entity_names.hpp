#pragma once

#include "coordinator/model/model.hpp"

namespace aggsim::coordinator {

// "door #3", for the third that `door` made. Also "a repair of press", or "entity 7" for an id of another
// form.
std::string entity_name(const Model& model, std::uint64_t id);
// The id of an entity by that name, if it is one.
std::optional<std::uint64_t> entity_named(const Model& model, std::string_view name);
// Its index among the model's aggregates.
std::optional<std::uint32_t> aggregate_named(const Model& model, std::string_view name);

}  // namespace aggsim::coordinator
