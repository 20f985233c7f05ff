#include "coordinator/results/message_kind.hpp"

#include <aggsim/v1/types.pb.h>
#include <fmt/format.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/descriptor_database.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/util/json_util.h>

#include <aggsim/error.hpp>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "coordinator/results/standard_json.hpp"
#include "proto/core/fields.hpp"

namespace aggsim::coordinator {
namespace {

namespace pb = google::protobuf;

// A line for each field and enum value that a message can hold, however deep.
std::set<std::string> structure_of(const pb::Descriptor& top) {
  std::set<std::string> lines;
  std::set<const pb::Descriptor*> seen{&top};
  for (std::vector<const pb::Descriptor*> open{&top}; !open.empty();) {
    const pb::Descriptor& message = *open.back();
    open.pop_back();
    for (int i = 0; i < message.field_count(); ++i) {
      const pb::FieldDescriptor& field = *message.field(i);
      std::string type = field.type_name();
      if (const pb::Descriptor* inner = field.message_type()) {
        type = inner->full_name();
        if (seen.insert(inner).second) open.push_back(inner);
      } else if (const pb::EnumDescriptor* choices = field.enum_type()) {
        type = choices->full_name();
        for (int j = 0; j < choices->value_count(); ++j) {
          lines.insert(
              fmt::format("{} = {} in {}", choices->value(j)->name(), choices->value(j)->number(), type));
        }
      }
      lines.insert(fmt::format("{}{} {} = {} in {}", field.is_repeated() ? "repeated " : "", type,
                               field.name(), field.number(), message.full_name()));
    }
  }
  return lines;
}

}  // namespace

struct MessageKind::Definition {
  pb::SimpleDescriptorDatabase files;
  pb::DescriptorPool pool{&files};
  pb::DynamicMessageFactory factory;
  const pb::Descriptor* descriptor = nullptr;
  std::set<std::string> structure;
};

MessageKind::MessageKind(const std::string& name, const std::string& descriptors)
    : full_name(name), definition(std::make_unique<Definition>()) {
  pb::FileDescriptorSet set;
  if (!set.ParseFromString(descriptors))
    throw Error("the definition of " + quote(name) + " is no FileDescriptorSet");
  for (const pb::FileDescriptorProto& file : set.file()) definition->files.Add(file);
  const pb::DescriptorPool& pool =
      descriptors.empty() ? *v1::Entity::descriptor()->file()->pool() : definition->pool;
  definition->descriptor = pool.FindMessageTypeByName(name);
  if (definition->descriptor == nullptr)
    throw Error("a port carries " + quote(name) + ", which has no definition");
  definition->structure = structure_of(*definition->descriptor);
  const auto is = [&](const pb::Descriptor& own) {
    return name == own.full_name() && definition->structure == structure_of(own);
  };
  if (is(*v1::Entity::descriptor())) form = Form::entity;
  if (is(*v1::Real::descriptor())) form = Form::real;
}

MessageKind::~MessageKind() = default;

std::unique_ptr<pb::Message> MessageKind::new_message() const {
  return std::unique_ptr<pb::Message>(definition->factory.GetPrototype(definition->descriptor)->New());
}

std::string MessageKind::difference(const MessageKind& other) const {
  if (this == &other) return "";
  std::vector<std::string> unshared;
  std::ranges::set_symmetric_difference(definition->structure, other.definition->structure,
                                        std::back_inserter(unshared));
  return unshared.empty() ? "" : unshared.front();
}

MessageKind::Plain MessageKind::plain_value(std::string_view payload) const {
  const auto parsed = [&]<class Message>(Message message) {
    if (!message.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) fields::malformed();
    return message.value();
  };
  const auto whole = [](std::int64_t number) {
    return Plain{std::to_string(number), static_cast<double>(number)};
  };
  if (full_name == v1::Integer::descriptor()->full_name()) return whole(parsed(v1::Integer()));
  if (full_name == v1::Boolean::descriptor()->full_name()) return whole(parsed(v1::Boolean()) ? 1 : 0);
  if (full_name == v1::Text::descriptor()->full_name()) return {parsed(v1::Text())};
  Plain plain;
  append_json(payload, Unit(), plain.text);
  return plain;
}

void MessageKind::append_json(std::string_view payload, Unit unit, std::string& out) const {
  if (form == Form::entity) return append_entity_json(payload, unit, out);
  if (form == Form::real) return append_real_json(payload, out);
  out += to_json(payload);
}

std::string MessageKind::from_json(const std::string& json) const {
  const std::unique_ptr<pb::Message> message = new_message();
  const auto status = pb::util::JsonStringToMessage(json, message.get());
  if (!status.ok()) throw Error(status.message().ToString());
  return message->SerializeAsString();
}

std::string MessageKind::to_json(std::string_view payload) const {
  const std::unique_ptr<pb::Message> message = new_message();
  pb::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string text;
  if (!message->ParseFromArray(payload.data(), static_cast<int>(payload.size())) ||
      !pb::util::MessageToJsonString(*message, &text, options).ok()) {
    fields::malformed();
  }
  // This sorts the keys, since those of a map come in an order that changes from run to run.
  return nlohmann::json::parse(text).dump();
}

}  // namespace aggsim::coordinator
