#include <aggsim/library.hpp>

#include "aggregates/fmu/fmu.hpp"

int main(int argc, char** argv) {
  if (argc == 3 && std::string_view(argv[1]) == "--list-variables")
    return aggsim::fmu::list_variables(argv[2]);
  return aggsim::serve(argc, argv, aggsim::standard_type_set().types);
}
