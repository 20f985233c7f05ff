#include "aggregates/python/kernel/binding.hpp"

#include <algorithm>
#include <cstring>

namespace aggsim::python {
namespace {

// METH_FASTCALL. Every Python from 3.7 on has it, but the limited headers name it only from 3.10 on.
constexpr int fast_call = 0x0080;

// The form from which `inspect` and `help` read a signature.
std::string documented(const std::string& signature, const std::string& about) {
  return signature + "\n--\n\n" + about;
}

PyMethodDef definition_of(const Signature& signature, const std::string& doc, FastFunction function) {
  return {signature.name.c_str(), reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function)),
          fast_call | METH_KEYWORDS, strdup(doc.c_str())};
}

// A copy that is never freed, with the empty entry that marks its end.
template <class Entry>
Entry* lasting_table(const std::vector<Entry>& entries) {
  auto* table = new Entry[entries.size() + 1]();
  std::copy(entries.begin(), entries.end(), table);
  return table;
}

PyObject* refuse_to_create(PyTypeObject* type, PyObject*, PyObject*) {
  return PyErr_Format(PyExc_TypeError, "only aggsim makes objects of %R", type);
}

}  // namespace

void Module::add(const char* name, Ref value) {
  succeeded(PyObject_SetAttrString(module, name, value.get()));
}

const Signature* Module::add_function(const char* signature, FastFunction function) {
  const auto* parsed = new Signature(signature);
  const std::vector<PyMethodDef> one{definition_of(*parsed, documented(signature, ""), function)};
  succeeded(PyModule_AddFunctions(module, lasting_table(one)));
  return parsed;
}

ClassBuilder::ClassBuilder(const char* name, const char* about, PyTypeObject* base)
    : spec{name, 0, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, nullptr}, base_class(base), doc(about) {}

const Signature* ClassBuilder::add_method(const char* signature, const char* about, FastFunction function) {
  const auto* parsed = new Signature(signature);
  std::string shown = signature;
  const std::size_t first = parsed->name.size() + 1;
  shown.insert(first, shown[first] == ')' ? "$self" : "$self, ");
  methods.push_back(definition_of(*parsed, documented(shown, about), function));
  return parsed;
}

const Signature* ClassBuilder::set_constructor(const char* signature) {
  doc = documented(signature, doc);
  return new Signature(signature);
}

ClassBuilder& ClassBuilder::add_property(const PyGetSetDef& property) {
  properties.push_back(property);
  return *this;
}

ClassBuilder& ClassBuilder::generic() {
  methods.push_back({"__class_getitem__", &Py_GenericAlias, METH_O | METH_CLASS, nullptr});
  return *this;
}

ClassBuilder& ClassBuilder::sealed() {
  spec.flags &= ~Py_TPFLAGS_BASETYPE;
  std::erase_if(slots, [](const PyType_Slot& one) { return one.slot == Py_tp_new; });
  return slot(Py_tp_new, &refuse_to_create);
}

void ClassBuilder::add_to(Module& module) {
  slot(Py_tp_doc, doc.data()).slot(Py_tp_methods, lasting_table(methods));
  slot(Py_tp_getset, lasting_table(properties));
  slots.push_back({});
  spec.slots = slots.data();
  const Ref bases = base_class != nullptr ? own(PyTuple_Pack(1, base_class)) : Ref();
  Ref made = own(PyType_FromSpecWithBases(&spec, bases.get()));
  if (result != nullptr) *result = reinterpret_cast<PyTypeObject*>(share(made.get()).release());
  module.add(std::strrchr(spec.name, '.') + 1, std::move(made));
}

}  // namespace aggsim::python
