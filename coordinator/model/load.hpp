#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "coordinator/model/model.hpp"
#include "coordinator/model/translation.hpp"

namespace aggsim::coordinator {

// What the command line changes in a model, as typed.
struct Overrides {
  std::vector<std::pair<std::string, std::string>> parameters;  // --set
  std::optional<std::uint64_t> seed;
  std::optional<std::string> until;
  std::optional<std::string> step;
  // If set, model files are taken from here, by their paths from the top one's folder, and not from the disk.
  std::shared_ptr<const std::map<std::string, std::string>> sources;
  // If set, this is loaded in place of the file that is named.
  std::shared_ptr<const Translation> translation;
  // If set, this is the text of the file that is named, which need not exist.
  std::shared_ptr<const std::string> text;
  bool is_driven = false;  // A program sends to and reads from the model's outer ports.
};

// The name of a model that is read from standard input.
inline constexpr const char* standard_input = "-";
// Throws Error.
std::string read_standard_input();

// The value of `--set name=text`: a list or a map if it begins as one. It is absent after a mistake.
std::optional<Setting> parse_assigned(const std::string& name, const std::string& text, Mistakes& mistakes);

// Reads, expands and checks a model file. It does not throw for a wrong model: it adds to `mistakes`
// and returns what it could make sense of, so that the hosts' findings can join the same pass.
Model load_model(const std::string& path, const Overrides& overrides, Mistakes& mistakes);

}  // namespace aggsim::coordinator
