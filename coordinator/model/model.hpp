#pragma once

#include <aggsim/clock.hpp>
#include <aggsim/expression.hpp>
#include <aggsim/setting.hpp>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "coordinator/model/mistakes.hpp"

namespace aggsim::coordinator {

// One aggregate, after submodels and counts are expanded and inherited keys applied.
struct AggregateSpec {
  std::string name;  // In full: "cell[2].work".
  std::string type;  // Empty for a command that serves one type.
  // Empty for a standard type, and for an attached aggregate. A first word with a slash has been made
  // absolute; whether it exists is for the launcher to find out.
  std::vector<std::string> command;
  bool attach = false;
  std::vector<Setting> params;
  std::optional<Period> step;  // Its own, an inherited one, or the model's.
  std::string group;
  std::optional<std::uint32_t> solver;   // If it is a member of one, its index.
  std::string machine;                   // The `host` key; empty for this machine.
  std::vector<std::string> environment;  // "NAME=value", sorted.
  Place place;                           // Of its name.
  int type_line = 0;                     // Of `type`, or else of its name.
  int command_line = 0;                  // Of `command`, or else of its name.
  // A mistake has been reported that leaves its type or command unknown. It is not started, and nothing
  // more is said about its links.
  bool broken = false;
  // A mistake has been reported in its `params`, and that parameter left out. What its host says about
  // missing parameters is then not shown.
  bool params_incomplete = false;
};

// A link both ways is two links, one for its requests and one for their answers.
enum class Way : unsigned char { only, request, answer };

struct PortRef {
  std::uint32_t aggregate = 0;  // Index into Model::aggregates.
  std::string port;
  Place place;  // Of the link that names it. Through a submodel's outer port, the two ends differ.
  Way way = Way::only;
};

// One link between two aggregates, after `[*]`, `for` and outer ports are resolved.
struct LinkSpec {
  PortRef from;
  std::optional<PortRef> to;  // Absent for `run.stop`.
  Duration delay;
};

// A table of what some outputs send.
struct RecordSpec {
  struct Source {
    std::string name;  // "house[2].temperature". Several outputs may feed one port of a submodel.
    PortRef port;
  };

  std::string name;
  std::vector<Source> sources;                      // As written, and the members of an array by their index.
  std::optional<std::vector<std::string>> columns;  // Attributes of entities.
  std::optional<Period> every;
  Place place;
};

// An entry of `outputs`: a number that is computed from the figures of a run.
struct OutputSpec {
  // A name in the expression: a figure, or the sum, mean, min or max of one over the members of an array.
  struct Term {
    Symbol symbol;
    std::vector<std::string> figures;  // "desk.wait.mean".
    std::string reduction;
  };

  std::string name;
  Expression expression;
  std::vector<Term> terms;
  std::vector<std::pair<Symbol, Value>> constants;  // Parameters that it names without a "$".
  Place place;
};

struct Constraint {
  std::string figure;    // As written: "desk.wait.p95".
  std::string relation;  // "<", "<=", ">" or ">=".
  double bound = 0;
  Place place;

  bool holds_for(double value) const {
    return value == bound ? relation.ends_with('=') : (value < bound) == relation.starts_with('<');
  }
};

struct Goal {
  std::string figure;
  bool maximise = false;
  std::vector<Constraint> constraints;
  double indifference = 0.01;
  bool is_relative = true;  // `indifference` is then a fraction of the best estimate.
  Place place;
};

// A model ready to run. Port names, types and parameters are checked later, by asking its hosts.
struct Model {
  std::string name;
  std::shared_ptr<const SourceFile> file;  // Hosts start in its folder.
  Clock clock;
  std::optional<Period> step;  // The clock's.
  std::uint64_t seed = 1;
  std::vector<Setting> parameters;        // The top file's, with the values in force, in the order written.
  std::vector<AggregateSpec> aggregates;  // In bytewise order of name, so an index is a rank (rule 4).
  std::vector<LinkSpec> links;            // In order of sender, output, receiver, input and delay.
  // Ports named by links whose other end is a mistake, or an outer port that leads nowhere. They carry
  // nothing, but their names are still checked.
  std::vector<PortRef> loose_outputs;
  std::vector<PortRef> loose_inputs;
  // If a program drives the model, the links from and to its outer ports. Their outer end has the aggregate
  // `driver_rank`, and the outer port's name.
  bool is_driven = false;
  std::vector<LinkSpec> driver_inputs;
  std::vector<LinkSpec> driver_outputs;
  std::shared_ptr<const std::string> text;  // Of the top file, if it came from memory.
  bool has_mistakes = false;                // So a link or a key of the clock may be missing.
  bool has_outer_ports = false;             // It is a submodel, taken by itself.
  std::vector<std::string> files;           // Absolute path of every model file read.
  std::vector<std::string> warnings;        // "file:line: what".
  // Set if the model has a step but no `until`. That is a mistake unless it has a stop link, which
  // a port can also bring with it, so it is judged once the ports are known.
  std::optional<Place> step_without_until;
  // These come from the top file alone, and change no run.
  std::vector<RecordSpec> records;
  std::vector<OutputSpec> outputs;
  std::optional<Goal> goal;
  std::set<std::string> computed_parameters;  // Those whose value in force was written with a "$".
  std::vector<std::string> parameter_names;   // Also of those that have no value.
};

// Whether a solver passes the link's values from one of its members to another, so that they are no signals.
inline bool is_coupled(const Model& model, const LinkSpec& link) {
  const std::optional<std::uint32_t>& solver = model.aggregates[link.from.aggregate].solver;
  return solver && link.to && link.delay == Duration() &&
         model.aggregates[link.to->aggregate].solver == solver;
}

// The driver comes after every aggregate.
inline std::uint32_t driver_rank(const Model& model) {
  return static_cast<std::uint32_t>(model.aggregates.size());
}

// "cell[2].work.out", or "self.power".
inline std::string port_name(const Model& model, const PortRef& port) {
  return (port.aggregate == driver_rank(model) ? "self" : model.aggregates[port.aggregate].name) + "." +
         port.port;
}

}  // namespace aggsim::coordinator
