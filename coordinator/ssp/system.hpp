#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "coordinator/ssp/fmu_file.hpp"

// A system with all its files read and its includes expanded. Parts point to each other, and never move.
namespace aggsim::coordinator::ssp {

struct Connection;
struct Element;

struct Connector {
  std::string name;  // For an element of an array, with its indices: "x[2,1]".
  Element* owner = nullptr;
  Place place;
  std::string kind;  // An FMU's has its variable's causality.
  UnitSpec unit;
  const FmuVariable* variable = nullptr;  // Null for a system's.
  bool is_array_element = false;
  Connection* incoming = nullptr;
  std::vector<Connection*> outgoing;
  std::optional<ParameterValue> value;  // Bound to it, or brought by its connection.
  const Connector* origin = nullptr;    // The FMU's connector whose signal it carries, if any.

  // As seen from outside its owner.
  bool receives() const { return kind == "input" || kind == "parameter" || kind == "structuralParameter"; }
};

struct Connection {
  Connector* from = nullptr;
  Connector* to = nullptr;
  Place place;
  Transformation transformation;
  bool is_link = false;  // It carries a signal that is used or recorded.
  // Present if a plain link would give another value. It is applied before the transformation.
  std::optional<Conversion> conversion;
};

// An FMU, or a system.
struct Element {
  std::string name;
  Place place;
  Element* parent = nullptr;
  std::map<std::string, Connector, std::less<>> connectors;

  const FmuFile* fmu = nullptr;
  bool uses_model_exchange = false;
  std::map<std::string, ParameterValue> start_values;  // By variable.

  std::list<Element> elements;
  std::map<std::string, Element*, std::less<>> by_name;
  std::list<Connection> connections;
};

struct SystemStructure {
  Element root;
  std::string name;
  Place experiment;
  double start_time = 0;
  std::optional<double> stop_time;
  std::map<Location, FmuFile> fmus;
};

// "wheel.force", as the system's files spell it.
inline std::string label_of(const Connector& connector) {
  const Element& owner = *connector.owner;
  return quote(owner.parent != nullptr ? owner.name + "." + connector.name : connector.name);
}

// Calls `visit` for an element, and then for all within it.
template <class AnyElement, class Visit>
void each_element(AnyElement& element, const Visit& visit) {
  visit(element);
  for (AnyElement& inner : element.elements) each_element(inner, visit);
}

}  // namespace aggsim::coordinator::ssp
