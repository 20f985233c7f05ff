#pragma once

#include <aggsim/aggregate.hpp>
#include <functional>
#include <memory>
#include <string>
#include <typeinfo>
#include <vector>

namespace aggsim {

// One kind of aggregate that an executable serves.
struct AggregateType {
  std::string name;   // What a model's `type` says.
  std::string about;  // For `aggsim describe`.
  // A host also calls it once for each type to learn the parameters, so a constructor should do no work.
  std::function<std::unique_ptr<Aggregate>()> make;
};

// A class's name as a model writes it: "call_centre" for shop::CallCentre.
std::string type_name_of(const std::type_info& type);

template <std::derived_from<Aggregate> T>
AggregateType type_of(std::string name = type_name_of(typeid(T)), std::string about = "") {
  return {std::move(name), std::move(about), [] { return std::make_unique<T>(); }};
}

// Runs this process as a host of those types, until the run ends. Return its result from main.
int serve(int argc, char** argv, const std::vector<AggregateType>& types);

// Types that a host offers beside its own, as <aggsim/library.hpp> does with the standard ones.
struct TypeSet {
  std::string name;  // As docs/protocol.md gives it.
  std::vector<AggregateType> types;
};

int serve(int argc, char** argv, const std::vector<AggregateType>& types, const std::vector<TypeSet>& sets);

// `int main(int argc, char** argv) { return serve<Queue>(argc, argv); }`
template <std::derived_from<Aggregate>... Types>
int serve(int argc, char** argv) {
  return serve(argc, argv, {type_of<Types>()...});
}

// From on_setup: says that the aggregate reads the file at that absolute path. No output of aggsim's then
// replaces it, and no run counts that may have read it while it changed.
void reads_file(Aggregate& aggregate, std::string path);

// From on_setup, for an aggregate that leaves something behind in its process: the next replication
// gets a new one.
void retire_process_after_run(Aggregate& aggregate);

}  // namespace aggsim
