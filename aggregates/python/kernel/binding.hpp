#pragma once

#include <array>

#include "aggregates/python/kernel/signature.hpp"
#include "aggregates/python/kernel/values.hpp"

// Makes Python's functions and classes of plain C++ functions, whose arguments and results values.hpp
// converts.
namespace aggsim::python {

template <auto function>
struct Binding;

// The entry points of one C++ function. The first parameter of a method or a slot is its object.
template <class Result, class... Params, Result (*function)(Params...)>
struct Binding<function> {
  using Slots = std::array<PyObject*, sizeof...(Params)>;
  static inline const Signature* signature = nullptr;

  template <bool is_method>
  static PyObject* call(PyObject* self, PyObject* const* values, Py_ssize_t count, PyObject* keywords) {
    return guarded([&] {
      Slots slots{};
      if constexpr (is_method) slots[0] = self;
      signature->match(values, count, keywords, slots.data() + is_method);
      return result_of<is_method>(slots);
    });
  }
  static PyObject* call_with_tuple(PyObject* self, PyObject* tuple, PyObject* dict) {
    return guarded([&] {
      Slots slots{self};
      signature->match(tuple, dict, slots.data() + 1);
      return result_of<true>(slots);
    });
  }
  static int initialise(PyObject* self, PyObject* tuple, PyObject* dict) {
    return Ref(call_with_tuple(self, tuple, dict)) ? 0 : -1;
  }
  template <class... Objects>
  static PyObject* slot(Objects... objects) {
    return guarded([&] { return result_of<true>({objects...}); });
  }
  static PyObject* get(PyObject* self, void*) { return slot(self); }
  static int set(PyObject* self, PyObject* value, void*) {
    return guarded([&] {
      if (value == nullptr) raise(PyExc_AttributeError, "this attribute cannot be deleted");
      result_of<true>({self, value});
    });
  }

 private:
  // Python has checked the class of a method's object.
  template <class Param, bool is_self>
  static Param argument(PyObject* value) {
    if constexpr (is_self) {
      return cast<std::remove_reference_t<Param>>(value);
    } else {
      return from_python<Param>(value);
    }
  }
  template <bool is_method>
  static Ref result_of(const Slots& slots) {
    return apply<is_method>(slots, std::index_sequence_for<Params...>());
  }
  template <bool is_method, std::size_t... index>
  static Ref apply([[maybe_unused]] const Slots& slots, std::index_sequence<index...>) {
    if constexpr (std::is_void_v<Result>) {
      function(argument<Params, (is_method && index == 0)>(slots[index])...);
      return none();
    } else {
      return to_python(function(argument<Params, (is_method && index == 0)>(slots[index])...));
    }
  }
};

using FastFunction = PyObject* (*)(PyObject*, PyObject* const*, Py_ssize_t, PyObject*);

// The module that is being imported.
class Module {
 public:
  explicit Module(PyObject* made) : module(made) {}

  // Each C++ function can be bound once.
  template <auto function>
  void add(const char* signature) {
    Binding<function>::signature = add_function(signature, &Binding<function>::template call<false>);
  }
  void add(const char* name, Ref value);

 private:
  const Signature* add_function(const char* signature, FastFunction function);

  PyObject* module;
};

// Collects the parts of a class. What it gives to Python lasts as long as the process.
class ClassBuilder {
 public:
  // A class with the fields of its base. `name` is in full, such as "aggsim.times.Time".
  ClassBuilder(const char* name, const char* about, PyTypeObject* base = nullptr);

  template <auto function>
  ClassBuilder& method(const char* signature, const char* about = "") {
    Binding<function>::signature = add_method(signature, about, &Binding<function>::template call<true>);
    return *this;
  }
  template <auto function>
  ClassBuilder& constructor(const char* signature) {
    Binding<function>::signature = set_constructor(signature);
    return slot(Py_tp_init, &Binding<function>::initialise);
  }
  // What calling an object does.
  template <auto function>
  ClassBuilder& callable(const char* signature) {
    Binding<function>::signature = new Signature(signature);
    return slot(Py_tp_call, &Binding<function>::call_with_tuple);
  }
  template <auto get>
  ClassBuilder& property(const char* name, const char* about = nullptr) {
    return add_property({name, &Binding<get>::get, nullptr, about});
  }
  template <auto get, auto set>
  ClassBuilder& property(const char* name, const char* about = nullptr) {
    return add_property({name, &Binding<get>::get, &Binding<set>::set, about});
  }
  // A slot that takes only the object, and gives another.
  template <auto function>
  ClassBuilder& slot(int number) {
    return slot(number, &Binding<function>::template slot<PyObject*>);
  }
  template <class Function>
  ClassBuilder& slot(int number, Function* function) {
    slots.push_back({number, reinterpret_cast<void*>(function)});
    return *this;
  }
  // Allows `Class[T]` in annotations.
  ClassBuilder& generic();
  // Python can then neither make its objects nor derive from it.
  ClassBuilder& sealed();

  void add_to(Module& module);

 protected:
  PyType_Spec spec;
  PyTypeObject** result = nullptr;

 private:
  const Signature* add_method(const char* signature, const char* about, FastFunction function);
  const Signature* set_constructor(const char* signature);
  ClassBuilder& add_property(const PyGetSetDef& property);

  PyTypeObject* base_class;
  std::string doc;
  std::vector<PyType_Slot> slots;
  std::vector<PyMethodDef> methods;
  std::vector<PyGetSetDef> properties;
};

// The class whose objects are the struct T.
template <class T>
class Class : public ClassBuilder {
 public:
  Class(const char* name, const char* about, PyTypeObject* base = nullptr) : ClassBuilder(name, about, base) {
    spec.basicsize = sizeof(T);
    result = &class_of<T>;
    slot(Py_tp_new, &create).slot(Py_tp_dealloc, &destroy);
    if constexpr (Collected<T>) {
      spec.flags |= Py_TPFLAGS_HAVE_GC;
      slot(Py_tp_traverse, &traverse).slot(Py_tp_clear, &clear);
    }
  }

 private:
  static PyObject* create(PyTypeObject* type, PyObject*, PyObject*) {
    return guarded([&] { return make<T>(type); });
  }
  static void destroy(PyObject* object) {
    PyTypeObject* type = Py_TYPE(object);
    if constexpr (Collected<T>) PyObject_GC_UnTrack(object);
    cast<T>(object).~T();
    reinterpret_cast<freefunc>(PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF(type);
  }
  static int traverse(PyObject* object, visitproc visit, void* arg) {
    Py_VISIT(Py_TYPE(object));
    for (const Ref* reference : cast<T>(object).references()) Py_VISIT(reference->get());
    return 0;
  }
  static int clear(PyObject* object) {
    for (Ref* reference : cast<T>(object).references()) *reference = Ref();
    return 0;
  }
};

}  // namespace aggsim::python
