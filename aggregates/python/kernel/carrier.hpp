#pragma once

#include <array>

#include "aggregates/python/kernel/errors.hpp"

namespace aggsim::python {

// How the values of one type of port cross the C interface.
struct Carrier : Object {
  enum class Form { real, entity, bytes };

  auto references() { return std::array{&name, &pack, &unpack, &descriptors}; }

  Ref read(aggsim_id input) const;
  void send(aggsim_id output, PyObject* value) const;
  // For a bench. The signal is valid as long as the value and the result are.
  Ref fill(aggsim_signal& signal, PyObject* value) const;
  Ref value_of(const aggsim_signal& signal) const;

  Form form = Form::bytes;
  Ref name;
  // Of bytes: the functions to and from a serialised message, and the FileDescriptorSet that defines it.
  Ref pack;
  Ref unpack;
  Ref descriptors;
};

}  // namespace aggsim::python
