#pragma once

#include <Python.h>

#include <new>
#include <type_traits>
#include <utility>

// References and exceptions of CPython's limited API, as C++ objects.
namespace aggsim::python {

// Thrown once Python's error indicator has been set.
struct Raised {};

// An owned reference, or null.
class Ref {
 public:
  Ref() = default;
  // Takes over a reference.
  explicit Ref(PyObject* owned) : object(owned) {}
  Ref(Ref&& other) noexcept : object(other.release()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object, other.object);
    return *this;
  }
  ~Ref() { Py_XDECREF(object); }

  explicit operator bool() const { return object != nullptr; }
  PyObject* get() const { return object; }
  PyObject* release() { return std::exchange(object, nullptr); }
  // Unchecked.
  template <class T>
  T& as() const {
    return *reinterpret_cast<T*>(object);
  }

 private:
  PyObject* object = nullptr;
};

// Takes over the result of an API call, which is null if the call has raised.
inline Ref own(PyObject* result) {
  if (result == nullptr) throw Raised();
  return Ref(result);
}

// For an API call that gives -1 if it has raised.
template <class Status>
Status succeeded(Status status) {
  if (status < 0) throw Raised();
  return status;
}

inline Ref share(PyObject* object) {
  Py_XINCREF(object);
  return Ref(object);
}

inline Ref none() { return share(Py_None); }

// Whether an optional argument was passed, and is not None.
inline bool is_given(PyObject* argument) { return argument != nullptr && argument != Py_None; }

// The format is that of PyUnicode_FromFormat.
template <class... Args>
[[noreturn, gnu::cold]] void raise(PyObject* type, const char* format, Args... args) {
  PyErr_Format(type, format, args...);
  throw Raised();
}

[[noreturn]] inline void raise(const Ref& exception) {
  PyErr_SetObject(reinterpret_cast<PyObject*>(Py_TYPE(exception.get())), exception.get());
  throw Raised();
}

// Clears the error indicator, and gives its exception.
inline Ref take_exception() {
  PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  if (traceback != nullptr) PyException_SetTraceback(value, traceback);
  Py_XDECREF(type);
  Py_XDECREF(traceback);
  return Ref(value);
}

template <class... Args>
Ref call(PyObject* function, Args... args) {
  return own(PyObject_CallFunctionObjArgs(function, static_cast<PyObject*>(args)..., nullptr));
}

template <class... Args>
Ref call_method(PyObject* object, PyObject* name, Args... args) {
  return own(PyObject_CallMethodObjArgs(object, name, static_cast<PyObject*>(args)..., nullptr));
}

// A name that lasts as long as the process, for a static variable.
inline PyObject* interned(const char* name) { return own(PyUnicode_InternFromString(name)).release(); }

inline Ref import_from(const char* module, const char* name) {
  return own(PyObject_GetAttrString(own(PyImport_ImportModule(module)).get(), name));
}

// A list of `convert(item)` for each item.
template <class Items, class Convert>
Ref list_of(const Items& items, const Convert& convert) {
  Ref list = own(PyList_New(0));
  for (const auto& item : items) succeeded(PyList_Append(list.get(), convert(item).get()));
  return list;
}

// Calls `visit` with each item of an iterable.
template <class Visit>
void for_each(PyObject* iterable, const Visit& visit) {
  const Ref iterator = own(PyObject_GetIter(iterable));
  while (const Ref item{PyIter_Next(iterator.get())}) visit(item.get());
  if (PyErr_Occurred() != nullptr) throw Raised();
}

// The base of each struct that is a Python object. One that can be part of a cycle of references lists its
// own in `std::array<Ref*, N> references()`.
struct Object {
  PyObject head;

  PyObject* self() { return &head; }
};

template <class T>
concept Collected = requires(T object) { object.references(); };

// The Python class of a struct, from the import of the module on.
template <class T>
inline PyTypeObject* class_of = nullptr;

template <class T>
bool is(PyObject* object) {
  return PyObject_TypeCheck(object, class_of<T>) != 0;
}

// Unchecked.
template <class T>
T& cast(PyObject* object) {
  return *reinterpret_cast<T*>(object);
}

// A new object with default fields.
template <class T>
Ref make(PyTypeObject* type = class_of<T>) {
  Ref object = own(PyType_GenericAlloc(type, 0));
  const PyObject head = *object.get();
  (new (object.get()) T)->head = head;
  return object;
}

// The body of each function that Python calls. It gives a Ref where Python expects an object, and otherwise
// nothing or a number that is not negative.
template <class Body>
auto guarded(const Body& body) noexcept {
  using Result = decltype(body());
  try {
    if constexpr (std::is_same_v<Result, Ref>) {
      return body().release();
    } else if constexpr (std::is_void_v<Result>) {
      body();
      return 0;
    } else {
      return body();
    }
  } catch (const Raised&) {  // NOLINT(bugprone-empty-catch): the indicator is set.
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  }
  if constexpr (std::is_same_v<Result, Ref>) {
    return static_cast<PyObject*>(nullptr);
  } else {
    return std::conditional_t<std::is_void_v<Result>, int, Result>(-1);
  }
}

}  // namespace aggsim::python
