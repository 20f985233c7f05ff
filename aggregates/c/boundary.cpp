#include "aggregates/c/boundary.hpp"

#include <atomic>
#include <cmath>

namespace aggsim::c {
namespace {

// A handle is a serial number above the index of a slot, so that a stale one, or one of another thread,
// does not match what is in that slot now.
constexpr int index_bits = 28;
constexpr aggsim_id index_mask = (aggsim_id{1} << index_bits) - 1;
constexpr aggsim_id serial_mask = (aggsim_id{1} << (62 - index_bits)) - 1;

struct ThreadState {
  std::vector<Object*> slots;
  std::vector<std::size_t> vacant;
  Callback* callback = nullptr;
  std::optional<std::string> error;  // Outside any callback.
  std::string taken;
};

constinit thread_local ThreadState* thread_state = nullptr;

// It ends with its thread unless handles remain, since those may yet be freed while the program exits.
[[gnu::noinline]] ThreadState& make_state() {
  struct Release {
    ~Release() {
      if (thread_state->vacant.size() == thread_state->slots.size())
        delete std::exchange(thread_state, nullptr);
    }
  };
  thread_state = new ThreadState;
  thread_local const Release at_end_of_thread;
  return *thread_state;
}

ThreadState& state() { return thread_state != nullptr ? *thread_state : make_state(); }

void keep_error(std::string text) {
  Callback* callback = state().callback;
  if (callback == nullptr) {
    state().error = std::move(text);
  } else if (!callback->error) {
    callback->error = std::move(text);
  }
}

}  // namespace

Object::Object() {
  static std::atomic<aggsim_id> made;
  ThreadState& own = state();
  if (own.vacant.empty()) {
    if (own.slots.size() > index_mask) throw Error("too many handles are in use; free the entities");
    own.vacant.push_back(own.slots.size());
    own.slots.push_back(nullptr);
  }
  const std::size_t index = own.vacant.back();
  own.vacant.pop_back();
  own.slots[index] = this;
  handle = ((made++ & serial_mask) + 1) << index_bits | static_cast<aggsim_id>(index);
}

Object::~Object() {
  ThreadState& own = state();
  own.slots[handle & index_mask] = nullptr;
  own.vacant.push_back(handle & index_mask);
}

Object* Object::find(aggsim_id id) {
  const std::vector<Object*>& slots = state().slots;
  const auto index = static_cast<std::size_t>(id & index_mask);
  return index < slots.size() && slots[index] != nullptr && slots[index]->handle == id ? slots[index]
                                                                                       : nullptr;
}

void wrong_handle(aggsim_id id, const char* wanted) {
  const char* given = Object::find(id) != nullptr ? "something else"
                      : id == no_handle           ? "one that was never made"
                                                  : "one that is gone, or belongs to another thread";
  throw Misuse(std::string("it needs ") + wanted + ", and was given " + given);
}

Callback::Callback(Foreign* aggregate, ForeignProcess* running)
    : owner(aggregate), process(running), outer(std::exchange(state().callback, this)) {}

Callback::~Callback() { state().callback = outer; }

Callback* Callback::current() { return state().callback; }

void Callback::conclude() const {
  if (error) throw HandlerFailure(*error);
}

bool holds(aggsim_test test, void* data) {
  Callback callback;
  const bool result = test(data) != 0;
  callback.conclude();
  return result;
}

void keep_exception(const char* function) noexcept {
  try {
    throw;
  } catch (const Misuse& error) {
    keep_error(std::string(function) + ": " + error.what());
  } catch (const std::exception& error) {
    keep_error(error.what());
  } catch (...) {
    keep_error(std::string(function) + ": a handler threw something that is no std::exception");
  }
}

std::string bytes_of(const void* bytes, std::size_t size) {
  const std::span<const char> all = array_of(static_cast<const char*>(bytes), size);
  return {all.begin(), all.end()};
}

const char* lasting(const char* text) { return text != nullptr ? Symbol(text).str().c_str() : ""; }

std::int64_t whole(double number, const char* what) {
  if (number == std::floor(number) && std::fabs(number) < 0x1p63) return static_cast<std::int64_t>(number);
  throw Error(std::string(what) + " must be a whole number, not " + Value(number).show());
}

Duration from_c(aggsim_time time) {
  if (time.nanos < 0 || time.nanos >= nanoseconds_per_second)
    throw Misuse("the nanos of a time must be from 0 to 999999999");
  const Nanoseconds ns = Nanoseconds{time.seconds} * nanoseconds_per_second + time.nanos;
  if (ns > max_nanoseconds || ns < -max_nanoseconds) throw Misuse("a time cannot pass 1e18 s");
  return Duration::from_ns(ns);
}

aggsim_time to_c(Duration duration) {
  const auto nanos = static_cast<std::int32_t>(duration.ns() % nanoseconds_per_second);
  const auto seconds = static_cast<std::int64_t>(duration.ns() / nanoseconds_per_second);
  if (nanos >= 0) return {seconds, nanos};
  return {seconds - 1, static_cast<std::int32_t>(nanos + nanoseconds_per_second)};
}

}  // namespace aggsim::c

using namespace aggsim::c;

const char* aggsim_take_error() {
  ThreadState& own = state();
  std::optional<std::string>& error = own.callback != nullptr ? own.callback->error : own.error;
  if (!error) return nullptr;
  own.taken = *std::exchange(error, std::nullopt);
  return own.taken.c_str();
}

void aggsim_fail(const char* why) {
  guarded(failed, [&] { keep_error(required(why, "the reason")); });
}

int aggsim_free(aggsim_id owned) {
  return guarded(failed, [&] {
    if (owned == no_handle) return;
    const Owned* entity = as_kind<EntityObject>(Object::find(owned));
    const Owned& object = entity != nullptr ? *entity : find<Owned>(owned);
    object.check_unused();
    delete &object;
  });
}
