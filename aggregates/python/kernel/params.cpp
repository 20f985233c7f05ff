// Reads parameters.
#include <span>

#include "aggregates/python/kernel/entity.hpp"
#include "aggregates/python/kernel/member.hpp"
#include "aggregates/python/kernel/module.hpp"
#include "aggregates/python/kernel/times.hpp"

namespace aggsim::python {
namespace {

struct Parameter : Member {
  int kind = AGGSIM_TEXT;
  bool is_optional = false;
};

aggsim_id declare_parameter(Parameter& parameter, Text name, int kind, Text about,
                            std::optional<Text> fallback, bool is_optional, bool of_entity) {
  parameter.kind = kind;
  parameter.is_optional = is_optional;
  const int flags = (is_optional ? AGGSIM_OPTIONAL : 0) | (of_entity ? AGGSIM_OF_ENTITY : 0);
  return present(aggsim_param(parameter.home().id, name, kind | flags, about, or_null(fallback)));
}

bool was_given(Parameter& parameter) { return checked(aggsim_given(parameter.id())) != 0; }
void refuse_parameter(Parameter& parameter, Text why) { checked(aggsim_refuse(parameter.id(), why)); }

Ref plain_value_of(const aggsim_setting& setting) {
  if (setting.text != nullptr) return to_python(setting.text);
  const std::span items(setting.items, setting.count);
  if (setting.is_map == 0) return list_of(items, plain_value_of);
  Ref map = own(PyDict_New());
  for (const aggsim_setting& item : items)
    succeeded(PyDict_SetItem(map.get(), to_python(item.key).get(), plain_value_of(item).get()));
  return map;
}

// A text, a period's two parts, or a tree of texts.
Ref constant_of(aggsim_id id, int kind) {
  if (kind == AGGSIM_SETTING) return plain_value_of(*present(aggsim_param_setting(id)));
  if (kind != AGGSIM_PERIOD) return to_python(present(aggsim_param_text(id)));
  const aggsim_period period = aggsim_param_period(id);
  return tuple_of(make_duration(period.whole), period.fraction_of_ns);
}

// The Python class gives the default of an optional one, and turns a constant into its own type.
Ref evaluate_for(Parameter& parameter, aggsim_id entity) {
  static PyObject* const copy_default = interned("_copy_default");
  static PyObject* const convert = interned("_convert");
  const aggsim_id id = parameter.id();
  if (parameter.is_optional && !was_given(parameter)) return call_method(parameter.self(), copy_default);
  switch (parameter.kind) {
    case AGGSIM_DURATION:
      return make_duration(aggsim_param_duration(id, entity));
    case AGGSIM_NUMBER:
      return to_python(checked(aggsim_param_number(id, entity)));
    case AGGSIM_WHOLE:
      return own(PyLong_FromDouble(checked(aggsim_param_number(id, entity))));
    case AGGSIM_TRUTH:
      return to_python(checked(aggsim_param_number(id, entity)) != 0);
    default:
      return call_method(parameter.self(), convert, constant_of(id, parameter.kind).get());
  }
}

Ref evaluate(Parameter& parameter) { return evaluate_for(parameter, 0); }
Ref evaluate_with(Parameter& parameter, const EntityValue& entity) {
  return evaluate_for(parameter, entity.id);
}

PyObject* get_parameter_value(PyObject* pattern, PyObject* aggregate, PyObject*) {
  return guarded([&] {
    return is_given(aggregate) ? evaluate(from_python<Parameter&>(copy_in(aggregate, pattern).get()))
                               : share(pattern);
  });
}

}  // namespace

void add_params(Module& module) {
  Class<Parameter>("aggsim._kernel.Parameter", "", class_of<Member>)
      .method<&declare_parameter>("_declare_parameter(name, kind, about, fallback, optional, of_entity)")
      .method<&refuse_parameter>("_refuse(why)")
      .method<&evaluate>("_evaluate()")
      .property<&was_given>("_given")
      .add_to(module);
  ClassBuilder("aggsim._kernel.Param", "", class_of<Parameter>)
      .slot(Py_tp_descr_get, &get_parameter_value)
      .generic()
      .add_to(module);
  ClassBuilder("aggsim._kernel.EntityParam", "", class_of<Parameter>)
      .callable<&evaluate_with>("EntityParam(entity)")
      .generic()
      .add_to(module);
  for (const auto& [name, kind] : {std::pair{"DURATION", AGGSIM_DURATION}, std::pair{"NUMBER", AGGSIM_NUMBER},
                                   std::pair{"WHOLE", AGGSIM_WHOLE}, std::pair{"TRUTH", AGGSIM_TRUTH},
                                   std::pair{"TEXT", AGGSIM_TEXT}, std::pair{"PATH", AGGSIM_PATH},
                                   std::pair{"PERIOD", AGGSIM_PERIOD}, std::pair{"SETTING", AGGSIM_SETTING}})
    module.add(name, to_python(std::int64_t{kind}));
}

}  // namespace aggsim::python
