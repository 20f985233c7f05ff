#include "aggregates/library/types.hpp"

int main(int argc, char** argv) { return aggsim::serve(argc, argv, aggsim::library::standard_types()); }
