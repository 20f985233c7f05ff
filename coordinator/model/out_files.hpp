#pragma once

#include <array>

// The files that --out may write, beside a model's records.
namespace aggsim::coordinator::out_file {

inline constexpr const char* results = "results.json";
inline constexpr const char* report = "report.html";
inline constexpr const char* statistics = "statistics.csv";
inline constexpr const char* estimates = "estimates.csv";
inline constexpr const char* replications = "replications.csv";
inline constexpr const char* series = "series.csv";
inline constexpr const char* mean_series = "mean-series.csv";
inline constexpr const char* histograms = "histograms.csv";
inline constexpr std::array all{results,      report, statistics,  estimates,
                                replications, series, mean_series, histograms};
inline constexpr const char* saved_runs = "runs.saved";
inline constexpr const char* saved_records = "records.saved";

}  // namespace aggsim::coordinator::out_file
