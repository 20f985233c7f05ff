#pragma once

#include <aggsim/entity.hpp>
#include <aggsim/error.hpp>
#include <concepts>
#include <memory>
#include <string>
#include <string_view>

namespace google::protobuf {
class Descriptor;
}

// What a port can carry: Entity, Real, Bytes, or any class that protoc generated.
namespace aggsim {

// The message aggsim.v1.Real.
using Real = double;

// A serialised message, for a port whose type is known only at run time (PortOptions::type).
struct Bytes {
  std::string serialised;
};

// A signal's value inside a host, where it passes from port to port without being serialised.
union Payload {
  void* object;
  double real;
  std::uint64_t whole;
};

// How to handle the payloads of one type. Each lives as long as the process.
struct MessageType {
  std::string name;         // In full: "aggsim.v1.Entity".
  std::string descriptors;  // A serialised FileDescriptorSet that defines it; empty for aggsim's own.
  void (*append)(Payload payload, std::string& bytes);
  Payload (*parse)(std::string_view bytes);  // Throws Error.
  Payload (*copy)(Payload payload);
  void (*destroy)(Payload payload);
};

// The type of a port of Bytes. `descriptors` is a serialised FileDescriptorSet that defines `name`.
const MessageType& bytes_type(std::string_view name, std::string_view descriptors);
// The serialised FileDescriptorSet of a generated message, with all that it imports.
std::string descriptors_of(const google::protobuf::Descriptor& message);

// Carrier<T> puts a T into a Payload and takes it out again.
template <class T>
struct Carrier;

template <>
struct Carrier<Real> {
  static const MessageType& type();
  static Payload wrap(Real value) { return {.real = value}; }
  static Real unwrap(Payload payload) { return payload.real; }
};

template <>
struct Carrier<Entity> {
  static const MessageType& type();
  static Payload wrap(Entity entity) { return {.object = std::exchange(entity.body, nullptr)}; }
  static Entity unwrap(Payload payload) {
    Entity entity;
    entity.body = static_cast<Entity::Body*>(payload.object);
    return entity;
  }

 private:
  static Entity parse(std::string_view bytes, int depth);
};

template <class T>
struct HeapCarrier {
  static Payload wrap(T value) { return {.object = new T(std::move(value))}; }
  static T unwrap(Payload payload) { return std::move(*std::unique_ptr<T>(&view(payload))); }
  static T& view(Payload payload) { return *static_cast<T*>(payload.object); }
  static Payload copy(Payload payload) { return wrap(view(payload)); }
  static void destroy(Payload payload) { delete &view(payload); }
};

template <>
struct Carrier<Bytes> : HeapCarrier<Bytes> {
  [[noreturn]] static const MessageType& type() { throw Error("a port of Bytes needs PortOptions::type"); }
};

template <class T>
concept GeneratedMessage = requires {
  { T::descriptor() } -> std::same_as<const google::protobuf::Descriptor*>;
};

template <GeneratedMessage T>
struct Carrier<T> : HeapCarrier<T> {
  static const MessageType& type() {
    static const MessageType result{T::descriptor()->full_name(),
                                    descriptors_of(*T::descriptor()),
                                    &append,
                                    &parse,
                                    &Carrier::copy,
                                    &Carrier::destroy};
    return result;
  }

 private:
  static void append(Payload payload, std::string& bytes) {
    if (!Carrier::view(payload).AppendToString(&bytes)) throw Error(type().name + " cannot be serialised");
  }
  static Payload parse(std::string_view bytes) {
    T message;
    if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      throw Error("a signal is not a valid " + type().name + "; every string in it must be UTF-8");
    }
    return Carrier::wrap(std::move(message));
  }
};

}  // namespace aggsim
