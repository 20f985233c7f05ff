#pragma once

#include <aggsim/clock.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace google::protobuf {
class Message;
}

namespace aggsim::coordinator {

// A message type as a host has defined it: enough to compare it with another, and to show its values.
class MessageKind {
 public:
  // `descriptors` is a serialised FileDescriptorSet, or empty for one of aggsim's own. Throws Error if it
  // does not define `name`.
  MessageKind(const std::string& name, const std::string& descriptors);
  ~MessageKind();

  const std::string& name() const { return full_name; }
  bool is_real() const { return form == Form::real; }
  bool is_entity() const { return form == Form::entity; }
  // One with no field set. It must not outlive this object.
  std::unique_ptr<google::protobuf::Message> new_message() const;
  // Empty if the two have the same fields, all the way down. Else a field that only one of them has.
  std::string difference(const MessageKind& other) const;

  // Throws Error for bytes that are no such message.
  void append_json(std::string_view payload, Unit unit, std::string& out) const;

  // Between a message and Protocol Buffers' own JSON of it. Both throw Error.
  std::string to_json(std::string_view payload) const;
  std::string from_json(const std::string& json) const;

  // The value of a message that is one whole number, truth or text, as a cell would hold it; else its JSON.
  // Throws as above.
  struct Plain {
    std::string text;
    std::optional<double> number;
  };
  Plain plain_value(std::string_view payload) const;

 private:
  enum class Form { entity, real, other };
  struct Definition;

  std::string full_name;
  Form form = Form::other;
  std::unique_ptr<Definition> definition;
};

}  // namespace aggsim::coordinator
