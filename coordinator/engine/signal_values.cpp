#include "coordinator/engine/signal_values.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "proto/core/entity_ids.hpp"
#include "proto/core/fields.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator {
namespace {

using Api = aggsim::Simulation;

bool is_standard(const MessageKind& kind, std::string_view name) {
  return kind.name().starts_with("aggsim.v1.") && kind.name().ends_with(name);
}

// From a map of its attributes, unless `attributes` is a list as in the message.
std::string encode_entity(const std::string& json, const MessageKind& kind) {
  const nlohmann::json fields = nlohmann::json::parse(json, nullptr, false);
  if (!fields.is_object()) throw Error("give its attributes by name");
  if (fields.contains("attributes") && fields["attributes"].is_array()) return kind.from_json(json);
  v1::Entity entity;
  for (const auto& [name, value] : fields.items()) {
    v1::Entity::Attribute& attribute = *entity.add_attributes();
    attribute.set_name(name);
    if (value.is_string()) {
      attribute.set_text(value.get<std::string>());
    } else if (value.is_number() || value.is_boolean()) {
      attribute.set_number(value.is_boolean() ? value.get<int>() : value.get<double>());
    } else {
      throw Error("the attribute " + quote(name) + " must be a number or a text");
    }
  }
  return entity.SerializeAsString();
}

std::string encode_json(const std::string& json, const MessageKind& kind) {
  if (kind.is_entity()) return encode_entity(json, kind);
  if (trim(json).starts_with('{')) return kind.from_json(json);
  if (!is_standard(kind, "")) throw Error("give the whole message, with its fields by name");
  const bool is_array = is_standard(kind, "s");
  if (is_array != trim(json).starts_with('['))
    throw Error(is_array ? "give a list" : "give one value, not a list");
  return kind.from_json(fmt::format(R"({{"{}": {}}})", is_array ? "values" : "value", json));
}

void check_finite(double number) {
  if (!std::isfinite(number)) throw Error(fmt::format("{} is not a finite number", number));
}

std::string encode_number(double number, const MessageKind& kind) {
  check_finite(number);
  if (is_standard(kind, ".Boolean") && (number == 0 || number == 1))
    return encode_json(number == 1 ? "true" : "false", kind);
  if (!kind.is_real()) return encode_json(fmt::to_string(number), kind);
  std::string bytes;
  fields::append_real(number, bytes);
  return bytes;
}

void complete_entity(v1::Entity& entity, EntityOrigin origin) {
  if (entity.id() == 0) {
    entity.set_id(entity_ids::make(origin.rank, ++origin.made));
    if (!entity.has_created()) wire::write(origin.now, *entity.mutable_created());
  }
  if (wire::read(entity.created()) > origin.now) throw Error("the entity was created after the present time");
  auto& attributes = *entity.mutable_attributes();
  std::sort(attributes.begin(), attributes.end(),
            [](const auto& a, const auto& b) { return a.name() < b.name(); });
  for (v1::Entity& member : *entity.mutable_members()) complete_entity(member, origin);
}

std::string encode_message(const Api::Value& value, const MessageKind& kind) {
  if (const double* number = std::get_if<double>(&value)) return encode_number(*number, kind);
  if (const Api::Json* json = std::get_if<Api::Json>(&value)) return encode_json(json->text, kind);
  const auto& [type, bytes] = std::get<Api::Serialised>(value);
  if (type != kind.name()) throw Error("it was given " + quote(type));
  if (!kind.new_message()->ParseFromString(bytes)) throw Error("its bytes are malformed");
  return bytes;
}

}  // namespace

std::string encode_value(const Api::Value& value, const PortInfo& port, EntityOrigin origin) {
  try {
    std::string bytes = encode_message(value, *port.kind);
    if (port.kind->is_real()) check_finite(fields::parse_real(bytes));
    if (!port.kind->is_entity()) return bytes;
    v1::Entity entity;
    entity.ParseFromString(bytes);
    complete_entity(entity, origin);
    return entity.SerializeAsString();
  } catch (const Error& error) {
    throw Error(fmt::format("the input {} takes {}: {}", quote(port.name), port.kind->name(), error.what()));
  }
}

Api::Signal decode_signal(DriverPorts::Received received, const PortInfo& port) {
  Api::Signal signal{.time = received.time, .bytes = std::move(received.payload)};
  if (port.kind->is_real()) {
    signal.number = fields::parse_real(signal.bytes);
    return signal;
  }
  const bool is_number = is_standard(*port.kind, ".Integer") || is_standard(*port.kind, ".Boolean");
  signal.number = is_number ? *port.kind->plain_value(signal.bytes).number : NAN;
  signal.json = port.kind->to_json(signal.bytes);
  return signal;
}

}  // namespace aggsim::coordinator
