#pragma once

#include <filesystem>
#include <map>

#include "coordinator/model/model.hpp"

namespace aggsim::coordinator {

// What decides a model's results, as far as that can be known. Placement is no part of it, and neither
// is where the model's folder lies.
struct Identity {
  std::string version;  // Of aggsim.
  std::string model;
  std::uint64_t seed = 1;
  std::string parameters;                       // "barbers=1, pace=fast".
  std::uint64_t digest = 0;                     // Of the model, with no sweep applied.
  std::map<std::string, std::uint64_t> inputs;  // Digests of files, by their path from the model's folder.

  friend bool operator==(const Identity&, const Identity&) = default;
};

// Of the model as expanded: so of its submodels too, but not of comments or layout.
std::uint64_t digest_of(const Model& model);

// Of the model's records, for a model with that digest.
std::uint64_t digest_of_records(const Model& model, std::uint64_t model_digest);

// Without inputs.
Identity identity_of(const Model& model);

// How the results of `saved` come from something else than `wanted`, such as "seed 1"; empty if they do not.
// The version does not count.
std::string difference(const Identity& saved, const Identity& wanted);

// A path as an identity has it.
std::string from_folder_of(const Model& model, const std::filesystem::path& path);

}  // namespace aggsim::coordinator
