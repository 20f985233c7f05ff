#pragma once

#include <aggsim/aggsim.h>

#include <aggsim/entity.hpp>
#include <aggsim/error.hpp>
#include <limits>
#include <optional>
#include <span>
#include <typeinfo>

// What keeps exceptions and wild pointers from crossing between C and the kernel.
namespace aggsim::c {

// A wrong use of the interface. Its message gains the name of the function.
struct Misuse : Error {
  using Error::Error;
};

// What a handler left untaken.
struct HandlerFailure : Error {
  using Error::Error;
};

// Something that has a handle for as long as it lives. Each kind says what it is in a static `noun`.
class Object {
 public:
  Object();
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object();

  // Null if the handle names nothing.
  static Object* find(aggsim_id id);
  aggsim_id id() const { return handle; }

 private:
  aggsim_id handle;
};

// What the caller frees.
struct Owned : Object {
  static constexpr const char* noun = "an entity or a bench";
  virtual void check_unused() const {}
};

[[noreturn]] void wrong_handle(aggsim_id id, const char* wanted);

// Null if it is no T. Most kinds are final, and comparing types is much cheaper than a dynamic_cast.
template <class T>
T* as_kind(Object* object) {
  if constexpr (std::is_final_v<T>) {
    return object != nullptr && typeid(*object) == typeid(T) ? static_cast<T*>(object) : nullptr;
  } else {
    return dynamic_cast<T*>(object);
  }
}

template <class T>
T& find(aggsim_id id) {
  T* found = as_kind<T>(Object::find(id));
  if (found == nullptr) wrong_handle(id, T::noun);
  return *found;
}

struct EntityObject final : Owned {
  static constexpr const char* noun = "an entity";
  explicit EntityObject(Entity value) : entity(std::move(value)) {}
  // A new handle, which the caller frees.
  static aggsim_id hand_out(Entity value) { return (new EntityObject(std::move(value)))->id(); }

  Entity entity;
};

class Foreign;
class ForeignProcess;

// One call of the user's code. It collects that code's error.
class Callback {
 public:
  // The aggregate and the process are what the code may change; a condition's test has neither.
  explicit Callback(Foreign* aggregate = nullptr, ForeignProcess* running = nullptr);
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;
  ~Callback();

  // The innermost, or null.
  static Callback* current();
  // Throws HandlerFailure if the code left an error.
  void conclude() const;

  Foreign* const owner;
  ForeignProcess* const process;
  std::optional<std::string> error;

 private:
  Callback* outer;
};

bool holds(aggsim_test test, void* data);

// Makes the exception that is being handled the error of the caller of `function`.
void keep_exception(const char* function) noexcept;

// The body of every exported function.
template <class Result, class Body>
Result guarded(Result on_failure, const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return 0;
    } else {
      return static_cast<Result>(body());
    }
  } catch (...) {
    keep_exception(function);
    return on_failure;
  }
}

inline constexpr int failed = -1;
inline constexpr std::int64_t no_count = -1;
inline constexpr aggsim_id no_handle = 0;
inline constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr const char* no_text = nullptr;
inline constexpr aggsim_time no_time{0, -1};
inline constexpr aggsim_period no_period{no_time, 0};

template <class Pointer>
Pointer required(Pointer pointer, const char* what) {
  if (pointer == nullptr) throw Misuse(std::string(what) + " is NULL");
  return pointer;
}

template <class T>
std::span<const T> array_of(const T* first, std::size_t count) {
  return {count > 0 ? required(first, "the array") : first, count};
}

std::string bytes_of(const void* bytes, std::size_t size);
// A copy that lasts as long as the process. Null gives "".
const char* lasting(const char* text);
// Throws Error, naming `what`, unless the number is whole.
std::int64_t whole(double number, const char* what);

Duration from_c(aggsim_time time);
aggsim_time to_c(Duration duration);
inline aggsim_time to_c(Time time) { return to_c(time.since_start()); }
inline aggsim_period to_c(const Period& period) { return {to_c(period.whole()), period.fraction()}; }

}  // namespace aggsim::c
