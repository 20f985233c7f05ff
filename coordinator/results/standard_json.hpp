#pragma once

#include <aggsim/clock.hpp>
#include <string>
#include <string_view>

// How a trace shows aggsim's own two messages. Both throw Error for a payload that is not one.
namespace aggsim::coordinator {

// {"id": 1000000000001, "created": 3, "attributes": {"need": 4}}, with "members" for a batch.
void append_entity_json(std::string_view payload, Unit unit, std::string& out);
// {"value": 1.5}
void append_real_json(std::string_view payload, std::string& out);

}  // namespace aggsim::coordinator
