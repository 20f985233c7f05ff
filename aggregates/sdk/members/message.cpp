#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

#include <aggsim/message.hpp>
#include <map>
#include <mutex>
#include <set>

#include "proto/core/fields.hpp"

namespace aggsim {
namespace {

using google::protobuf::FileDescriptor;

void add_with_imports(const FileDescriptor& file, std::set<const FileDescriptor*>& added,
                      google::protobuf::FileDescriptorSet& files) {
  if (!added.insert(&file).second) return;
  for (int i = 0; i < file.dependency_count(); ++i) add_with_imports(*file.dependency(i), added, files);
  file.CopyTo(files.add_file());
}

}  // namespace

std::string descriptors_of(const google::protobuf::Descriptor& message) {
  std::set<const FileDescriptor*> added;
  google::protobuf::FileDescriptorSet files;
  add_with_imports(*message.file(), added, files);
  return files.SerializeAsString();
}

const MessageType& Carrier<Real>::type() {
  static const MessageType result{
      "aggsim.v1.Real",
      "",
      [](Payload payload, std::string& bytes) { fields::append_real(payload.real, bytes); },
      [](std::string_view bytes) { return wrap(fields::parse_real(bytes)); },
      [](Payload payload) { return payload; },
      [](Payload) {}};
  return result;
}

const MessageType& bytes_type(std::string_view name, std::string_view descriptors) {
  using Box = Carrier<Bytes>;
  static std::mutex guard;
  static std::map<std::pair<std::string, std::string>, MessageType> known;
  const MessageType wanted{
      std::string(name),
      std::string(descriptors),
      [](Payload payload, std::string& bytes) { bytes += Box::view(payload).serialised; },
      [](std::string_view bytes) { return Box::wrap({std::string(bytes)}); },
      &Box::copy,
      &Box::destroy};
  const std::lock_guard lock(guard);
  return known.try_emplace({wanted.name, wanted.descriptors}, wanted).first->second;
}

}  // namespace aggsim
