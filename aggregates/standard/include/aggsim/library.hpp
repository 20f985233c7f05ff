#pragma once

#include <aggsim/serve.hpp>

// The standard types, for a host of your own. Link the CMake target aggsim::library.
namespace aggsim {

// All of them, under the name by which a coordinator of this release knows them.
TypeSet standard_type_set();

// As `serve`, but a group may also put aggregates of the standard types into this process.
inline int serve_with_standard_types(int argc, char** argv, const std::vector<AggregateType>& types) {
  return serve(argc, argv, types, {standard_type_set()});
}

template <std::derived_from<Aggregate>... Types>
int serve_with_standard_types(int argc, char** argv) {
  return serve_with_standard_types(argc, argv, {type_of<Types>()...});
}

}  // namespace aggsim
