#pragma once

#include <aggsim/handler.hpp>
#include <aggsim/member_label.hpp>
#include <aggsim/message.hpp>
#include <aggsim/prefetch.hpp>
#include <aggsim/symbol.hpp>
#include <type_traits>
#include <vector>

// Ports are members, or are made in on_setup. From then on they must live as long as their aggregate.
namespace aggsim {

namespace kernel {
struct Fanout;
class Kernel;
}  // namespace kernel

struct PortOptions {
  const char* about = "";  // For `aggsim describe`. It must outlive the port.
  std::string_view unit;   // Of a real port, such as "m/s". A link converts between compatible ones.
  // Of an output: the summary warns of signals that left by it while it had no link.
  bool expects_link = false;
  // Of an output: it is linked to `run.stop` without the model saying so.
  bool stops_run = false;
  const MessageType* type = nullptr;  // Of a port of Bytes.
  // Of a real output that sends only changes: a record has 0 for it until its first signal.
  bool starts_at_zero = false;
};

class Port {
 public:
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;

  Symbol name() const { return member_label->name; }
  const MessageType& type() const { return *member_label->type; }
  Symbol unit() const { return member_label->unit; }
  const char* about() const { return member_label->about; }
  // From on_setup, for a unit that is a parameter.
  void set_unit(std::string_view unit);

 protected:
  Port(Aggregate* aggregate, Symbol name, const MessageType& type, const PortOptions& options);
  ~Port() = default;

  template <class T>
  static const MessageType& type_for(const PortOptions& options) {
    return std::is_same_v<T, Bytes> && options.type != nullptr ? *options.type : Carrier<T>::type();
  }

  Aggregate* owner;

 private:
  const MemberLabel* member_label;
};

class InputPort : public Port {
 public:
  // Takes over the payload.
  virtual void receive(Payload payload) = 0;
  virtual bool is_held() const { return false; }
  // The value of a held real input, which expressions can use by its name; null for any other.
  virtual const Real* held_real() const { return nullptr; }
  // Known from on_start on, and the same however the model is placed.
  bool has_source() const { return is_linked; }
  // Whether it tells its links apart. If so, `add_link` makes the port that takes the signals of one.
  virtual bool splits() const { return false; }
  virtual InputPort& add_link() { return *this; }

 protected:
  InputPort(Aggregate* aggregate, Symbol name, const MessageType& type, const PortOptions& options);
  ~InputPort();

  // Calls `handle` with the signal's value.
  template <class T, class Handle>
  void pass_on(Payload payload, const Handle& handle) {
    T value = Carrier<T>::unwrap(payload);
    std::uint64_t entity = 0;
    if constexpr (std::is_same_v<T, Entity>) entity = value.id();
    try {
      handle(std::move(value));
    } catch (...) {
      blame_entity(*owner, entity);
      throw;
    }
  }

 private:
  friend class kernel::Kernel;

  bool is_linked = false;
};

class OutputPort : public Port {
 public:
  // Known from on_start on, and the same however the model is placed.
  bool linked() const { return observed() && !only_recorded; }
  // Whether it is linked or recorded. Use it only to skip work that changes no result.
  bool observed() const { return fanout != nullptr; }
  bool expects_link() const { return link_expected; }
  bool stops_run() const { return stopping; }
  bool starts_at_zero() const { return zero_at_start; }
  std::uint64_t sent() const { return count; }
  void prefetch_links() const { prefetch(reinterpret_cast<const char*>(fanout)); }

 protected:
  OutputPort(Aggregate* aggregate, Symbol name, const MessageType& type, const PortOptions& options);
  ~OutputPort();
  // Takes over the payload.
  void emit(Payload payload);

  std::uint64_t count = 0;

 private:
  friend class kernel::Kernel;

  kernel::Fanout* fanout = nullptr;
  bool link_expected;
  bool stopping;
  bool zero_at_start;
  bool only_recorded = false;
};

// An event input: its handler is called for each signal. It may have many sources.
template <class T>
class Input final : public InputPort {
 public:
  Input(Aggregate* aggregate, Symbol name, Handler<T> on_signal, const PortOptions& options = {})
      : InputPort(aggregate, name, type_for<T>(options), options), handler(std::move(on_signal)) {}

 private:
  void receive(Payload payload) override {
    pass_on<T>(payload, [this](T&& value) { handler.pass(*owner, std::move(value)); });
  }

  Handler<T> handler;
};

// A held input: it keeps its last value, which `input()` gives. It has one source at most.
template <class T>
class Held final : public InputPort {
 public:
  Held(Aggregate* aggregate, Symbol name, T start = {}, const PortOptions& options = {})
      : Held(aggregate, name, std::move(start), Handler<>(), options) {}
  // `on_signal` is called after each new value.
  Held(Aggregate* aggregate, Symbol name, T start, Handler<> on_signal, const PortOptions& options = {})
      : InputPort(aggregate, name, type_for<T>(options), options),
        value(std::move(start)),
        handler(std::move(on_signal)) {}

  const T& operator()() const { return value; }
  // For a starting value that depends on a parameter.
  void start_from(T start) { value = std::move(start); }

  bool is_held() const override { return true; }
  const Real* held_real() const override {
    if constexpr (std::is_same_v<T, Real>) return &value;
    return nullptr;
  }

 private:
  void receive(Payload payload) override {
    value = Carrier<T>::unwrap(payload);
    if (handler) handler(*owner);
  }

  T value;
  Handler<> handler;
};

// An input with many sources that tells them apart. Its handler is given the number of the link, which counts
// from 0 in order of the sender's full name, and then of its output's.
template <class T>
class InputByLink final : public InputPort {
 public:
  InputByLink(Aggregate* aggregate, Symbol name, Handler<std::size_t, T> on_signal,
              const PortOptions& options = {})
      : InputPort(aggregate, name, Carrier<T>::type(), options), handler(std::move(on_signal)) {}

  // A port for each link. Known from on_start on.
  const std::vector<std::unique_ptr<Input<T>>>& links() const { return ports; }

  bool splits() const override { return true; }
  InputPort& add_link() override {
    const auto take = [this, link = ports.size()](T value) { handler(*owner, link, std::move(value)); };
    return *ports.emplace_back(std::make_unique<Input<T>>(owner, name(), take));
  }

 private:
  // What a Bench sends.
  void receive(Payload payload) override {
    pass_on<T>(payload, [this](T&& value) { handler(*owner, 0, std::move(value)); });
  }

  Handler<std::size_t, T> handler;
  std::vector<std::unique_ptr<Input<T>>> ports;
};

template <class T>
class Output final : public OutputPort {
 public:
  Output(Aggregate* aggregate, Symbol name, const PortOptions& options = {})
      : OutputPort(aggregate, name, type_for<T>(options), options) {}

  // It arrives in the next microstep, or after the link's delay (rule 2).
  void send(T value) {
    ++count;
    if (observed()) emit(Carrier<T>::wrap(std::move(value)));
  }
};

// Says that on_setup makes further ports: `MorePorts routes{this, "an output for each route"};`
// `aggsim describe` shows the text, and links to such ports are not blamed for a mistake in a parameter.
class MorePorts {
 public:
  MorePorts(Aggregate* aggregate, const char* about);
};

}  // namespace aggsim
