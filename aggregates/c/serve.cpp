#include "aggregates/c/serve.hpp"

#include <aggsim/library.hpp>
#include <cstdio>

#include "aggregates/c/foreign.hpp"
#include "proto/wire/type_sets.hpp"

namespace aggsim::c {
namespace {

std::vector<AggregateType> served_types(const aggsim_type* types, std::size_t count) {
  if (count == 0) throw Misuse("there is no type to serve");
  std::vector<AggregateType> all;
  std::unordered_set<std::string> names;
  for (const aggsim_type& type : array_of(types, count)) {
    all.push_back(Foreign::type_of(type));
    if (!names.insert(type.name).second) throw Misuse("two types are named " + quote(type.name));
  }
  return all;
}

char** checked_arguments(int argc, char** argv) { return argc > 0 ? required(argv, "argv") : argv; }

int exit_status(int outcome) {
  if (outcome != failed) return outcome;
  std::fprintf(stderr, "%s\n", aggsim_take_error());
  return 1;
}

}  // namespace

int serve_scripts(int argc, char** argv, const std::vector<std::vector<aggsim_type>>& scripts) {
  return exit_status(guarded(failed, [&] {
    std::vector<TypeSet> sets{standard_type_set()};
    for (std::size_t place = 0; place < scripts.size(); ++place) {
      const std::vector<aggsim_type>& types = scripts[place];
      if (!types.empty())
        sets.push_back({wire::script_type_set_name(place), served_types(types.data(), types.size())});
    }
    return serve(argc, argv, {}, sets);
  }));
}

}  // namespace aggsim::c

using namespace aggsim;
using namespace aggsim::c;

int aggsim_serve(int argc, char** argv, const aggsim_type* types, size_t count) {
  return exit_status(guarded(
      failed, [&] { return serve(argc, checked_arguments(argc, argv), served_types(types, count)); }));
}

int aggsim_serve_with_standard_types(int argc, char** argv, const aggsim_type* types, size_t count) {
  return exit_status(guarded(failed, [&] {
    return serve_with_standard_types(argc, checked_arguments(argc, argv), served_types(types, count));
  }));
}
