#include "aggregates/fmu/fmu.hpp"
#include "aggregates/library/types.hpp"
#include "aggregates/solver/solver_type.hpp"

int main(int argc, char** argv) {
  if (argc == 3 && std::string_view(argv[1]) == "--list-variables")
    return aggsim::fmu::list_variables(argv[2]);
  std::vector<aggsim::AggregateType> types = aggsim::library::standard_types();
  types.push_back(aggsim::fmu::fmu_type());
  types.push_back(aggsim::solver::solver_type());
  return aggsim::serve(argc, argv, types);
}
