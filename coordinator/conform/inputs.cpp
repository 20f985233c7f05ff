#include "coordinator/conform/inputs.hpp"

#include <aggsim/v1/types.pb.h>

#include <algorithm>
#include <random>
#include <set>

#include "proto/core/loans.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator::conform {
namespace {

namespace pb = google::protobuf;

constexpr std::size_t signals_in_all = 48;
constexpr std::size_t fewest_a_port = 4;
// A message may hold its own type, so filling one must end somewhere.
constexpr int most_inner_messages = 32;
constexpr std::uint64_t ids_a_sender = 1'000'000'000'000;

class Inventor {
 public:
  explicit Inventor(const ConformOptions& options)
      : until(options.until), attributes(options.attributes.begin(), options.attributes.end()) {
    attributes.insert("priority");
  }

  // Most lie on a coarse grid, where they meet each other and the aggregate's own events. The last fifth of
  // the run is left for it to work off what it holds.
  Tag tag_after(Tag previous) {
    if (below(4) == 0) return Tag(previous.time(), previous.microstep() + below(2));
    Nanoseconds time = until.ns() / 100 * below(80);
    if (below(4) == 0) time += until.ns() / 100'000 * below(1000) + below(1000);
    return std::max(Tag(Time::from_ns(time), below(3)), Tag().next_microstep());
  }

  std::string payload_of(const MessageKind& kind, const TestInput& input) {
    if (kind.is_entity()) return entity(input).SerializeAsString();
    const std::unique_ptr<pb::Message> message = kind.new_message();
    if (message->GetTypeName() == loans::request_type) return request(input).SerializeAsString();
    room = most_inner_messages;
    fill(*message);
    return message->SerializePartialAsString();
  }

 private:
  std::uint32_t below(std::uint32_t bound) { return static_cast<std::uint32_t>(engine() % bound); }
  // Small, whole and above 0, which suits counts, sizes and divisors alike.
  std::int32_t number() { return static_cast<std::int32_t>(1 + below(4)); }

  v1::Entity entity(const TestInput& input) {
    v1::Entity message;
    message.set_id((input.sender + 1) * ids_a_sender + ++entities);
    wire::write(input.tag.time(), *message.mutable_created());
    for (const std::string& name : attributes) {
      v1::Entity::Attribute& attribute = *message.add_attributes();
      attribute.set_name(name);
      attribute.set_number(number());
    }
    return message;
  }

  // For one unit. A made-up return would name a loan that was never asked for.
  v1::LoanRequest request(const TestInput& input) {
    v1::LoanRequest message;
    *message.mutable_entity() = entity(input);
    message.set_loan(message.entity().id());
    message.add_amount()->set_count(1);
    return message;
  }

  void fill(pb::Message& message) {
    const pb::Descriptor& type = *message.GetDescriptor();
    // Any, FieldMask and their like have rules that made-up values would break.
    if (type.file()->package() == "google.protobuf") return;
    for (int i = 0; i < type.field_count(); ++i) fill_field(message, *type.field(i));
  }

  // A repeated field gets one element.
  void fill_field(pb::Message& message, const pb::FieldDescriptor& field) {
    using Field = pb::FieldDescriptor;
    using Access = pb::Reflection;
    const Access& access = *message.GetReflection();
    const auto put = [&](auto set, auto add, auto value) {
      (access.*(field.is_repeated() ? add : set))(&message, &field, std::move(value));
    };
    switch (field.cpp_type()) {
      case Field::CPPTYPE_INT32:
        return put(&Access::SetInt32, &Access::AddInt32, number());
      case Field::CPPTYPE_INT64:
        return put(&Access::SetInt64, &Access::AddInt64, number());
      case Field::CPPTYPE_UINT32:
        return put(&Access::SetUInt32, &Access::AddUInt32, number());
      case Field::CPPTYPE_UINT64:
        return put(&Access::SetUInt64, &Access::AddUInt64, number());
      case Field::CPPTYPE_DOUBLE:
        return put(&Access::SetDouble, &Access::AddDouble, number());
      case Field::CPPTYPE_FLOAT:
        return put(&Access::SetFloat, &Access::AddFloat, static_cast<float>(number()));
      case Field::CPPTYPE_BOOL:
        return put(&Access::SetBool, &Access::AddBool, below(2) == 0);
      case Field::CPPTYPE_STRING:
        return put(&Access::SetString, &Access::AddString, "text " + std::to_string(number()));
      case Field::CPPTYPE_ENUM:
        return put(&Access::SetEnum, &Access::AddEnum,
                   field.enum_type()->value(static_cast<int>(below(field.enum_type()->value_count()))));
      case Field::CPPTYPE_MESSAGE:
        if (--room < 0) return;
        fill(field.is_repeated() ? *access.AddMessage(&message, &field)
                                 : *access.MutableMessage(&message, &field));
    }
  }

  Time until;
  std::set<std::string> attributes;
  std::mt19937_64 engine;  // The standard fixes what it gives.
  std::uint64_t entities = 0;
  int room = 0;
};

}  // namespace

std::vector<TestInput> generate_inputs(const PortList& inputs, const ConformOptions& options) {
  Inventor inventor(options);
  std::vector<TestInput> signals;
  const std::size_t ports = inputs.ports.size();
  for (std::size_t i = 0; ports > 0 && i < std::max(signals_in_all, fewest_a_port * ports); ++i) {
    const Tag tag = signals.empty() ? Tag().next_microstep() : inventor.tag_after(signals.back().tag);
    signals.push_back({tag, static_cast<std::uint32_t>(i % ports)});
  }
  std::ranges::sort(signals, {}, [](const TestInput& one) { return std::pair(one.tag, one.sender); });
  for (TestInput& signal : signals)
    signal.payload = inventor.payload_of(*inputs.ports[signal.port].kind, signal);
  return signals;
}

}  // namespace aggsim::coordinator::conform
