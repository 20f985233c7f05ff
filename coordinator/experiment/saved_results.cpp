#include "coordinator/experiment/saved_results.hpp"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "coordinator/model/out_files.hpp"
#include "coordinator/results/recorded.hpp"

namespace aggsim::coordinator {
namespace {

SavedResults saved_results_of(const nlohmann::json& json) {
  using Texts = std::vector<std::string>;
  SavedResults saved{json.at("command"), json.at("ended"), json.value("error", ""), json.at("sources")};
  for (const std::string& digest : json.value("digests", Texts()))
    saved.digests.push_back(std::strtoull(digest.c_str(), nullptr, 16));
  if (json.contains("design"))
    saved.design = {json["design"].at("parameters"), json["design"].at("rows"), json["design"].at("names")};
  const Design& design = saved.design;
  if (design.names.size() != design.rows.size() ||
      std::ranges::count(design.rows, design.parameters.size(), &Texts::size) != std::ssize(design.rows))
    throw Error("its design is not a table");
  if (!json.contains("scenarios")) return saved;
  for (const nlohmann::json& scenario : json["scenarios"]) {
    saved.replications.push_back(scenario.at("replications"));
    std::vector<FailedReplication>& failures = saved.failures.emplace_back();
    for (const nlohmann::json& failure : scenario.at("failures"))
      failures.push_back({failure.at("replication").get<std::uint64_t>() - 1, failure.at("error")});
  }
  return saved;
}

}  // namespace

SavedResults read_saved_results(const std::string& folder) {
  const std::filesystem::path path(folder);
  std::error_code missing;
  for (const char* name : {out_file::results, out_file::saved_runs}) {
    if (!std::filesystem::is_regular_file(path / name, missing))
      throw Error(quote(folder) + " is not a folder with a " + name +
                  "; name one that `aggsim run --out` wrote");
  }
  const nlohmann::json json = Recorded(path / out_file::results).results();
  try {
    return saved_results_of(json);
  } catch (const std::exception& fault) {
    throw Error(quote((path / out_file::results).string()) + " is not as aggsim wrote it: " + fault.what());
  }
}

}  // namespace aggsim::coordinator
