#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

#include "aggregates/python/kernel/object.hpp"

// Converts numbers, texts and objects between Python and C++.
namespace aggsim::python {

// A str as UTF-8, with no null character.
class Text {
 public:
  explicit Text(PyObject* text);
  operator const char*() const { return PyBytes_AsString(encoded.get()); }

 private:
  Ref encoded;
};

inline const char* or_null(const std::optional<Text>& text) {
  return text ? static_cast<const char*>(*text) : nullptr;
}

// The contents of a bytes object, for as long as that lives.
std::string_view bytes_in(PyObject* bytes);
bool is_number(PyObject* value);
double real_of(PyObject* value);
int small_of(PyObject* value);
[[noreturn]] void wrong_class(PyObject* value, PyTypeObject* wanted);

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

// An argument as the type of a parameter. Only PyObject* and std::optional take one that was left out, which
// is null here. An optional is empty for None too.
template <class T>
T from_python(PyObject* value) {
  if constexpr (std::same_as<T, PyObject*>) {
    return value;
  } else if constexpr (is_optional<T>) {
    return is_given(value) ? T(from_python<typename T::value_type>(value)) : T();
  } else if constexpr (std::is_reference_v<T>) {
    using Class = std::remove_cvref_t<T>;
    if (!is<Class>(value)) wrong_class(value, class_of<Class>);
    return cast<Class>(value);
  } else if constexpr (std::same_as<T, double>) {
    return real_of(value);
  } else if constexpr (std::same_as<T, bool>) {
    return succeeded(PyObject_IsTrue(value)) != 0;
  } else if constexpr (std::same_as<T, int>) {
    return small_of(value);
  } else if constexpr (std::integral<T>) {
    const auto whole =
        static_cast<T>(std::is_signed_v<T> ? PyLong_AsLongLong(value) : PyLong_AsUnsignedLongLongMask(value));
    if (whole == static_cast<T>(-1) && PyErr_Occurred() != nullptr) throw Raised();
    return whole;
  } else {
    return T(value);
  }
}

inline Ref to_python(Ref object) { return object; }
inline Ref to_python(bool truth) { return share(truth ? Py_True : Py_False); }
inline Ref to_python(double number) { return own(PyFloat_FromDouble(number)); }
inline Ref to_python(int whole) { return own(PyLong_FromLong(whole)); }
inline Ref to_python(std::int64_t whole) { return own(PyLong_FromLongLong(whole)); }
inline Ref to_python(std::uint64_t whole) { return own(PyLong_FromUnsignedLongLong(whole)); }
Ref to_python(const char* text);

template <class... Items>
Ref tuple_of(Items... items) {
  return own(PyTuple_Pack(sizeof...(items), to_python(std::move(items)).get()...));
}

}  // namespace aggsim::python
