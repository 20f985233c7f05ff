#pragma once

#include "coordinator/experiment/estimates.hpp"
#include "coordinator/experiment/folder.hpp"

// The CSV tables of --out. docs/results.md lists their columns.
namespace aggsim::coordinator {

void write_tables(const RunResult& run, Folder& folder);
// Each replication's figures are read back from the folder's saved runs.
void write_tables(const ExperimentResult& result, Folder& folder);

}  // namespace aggsim::coordinator
