#include <aggsim/library.hpp>

#include "aggregates/fmu/fmu.hpp"
#include "aggregates/library/types.hpp"
#include "aggregates/solver/solver_type.hpp"
#include "proto/wire/type_sets.hpp"

namespace aggsim {

TypeSet standard_type_set() {
  TypeSet set{wire::standard_type_set_name(), library::standard_types()};
  set.types.push_back(fmu::fmu_type());
  set.types.push_back(solver::solver_type());
  return set;
}

}  // namespace aggsim
