#pragma once

#include "coordinator/experiment/estimates.hpp"
#include "coordinator/experiment/folder.hpp"

// The CSV tables of --out. docs/results.md lists their columns.
namespace aggsim::coordinator {

// The text of statistics.csv, or of estimates.csv.
std::string main_table(const RunResult& run);
std::string main_table(const ExperimentResult& result);

void write_tables(const RunResult& run, Folder& folder);
// Each replication's figures are read back from the folder's saved runs.
void write_tables(const ExperimentResult& result, Folder& folder);

}  // namespace aggsim::coordinator
