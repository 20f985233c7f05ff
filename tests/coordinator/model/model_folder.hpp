#pragma once

#include <fmt/format.h>

#include <catch2/catch.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "coordinator/model/load.hpp"

namespace aggsim::coordinator::testing {

using Files = std::map<std::string, std::string>;
using Texts = std::vector<std::string>;

// Saves files in a new folder, which is the current one while this lives, and loads the model "m.yaml".
class Loaded {
 public:
  explicit Loaded(const Files& files, const Overrides& overrides = {}, const std::string& top = "m.yaml") {
    std::string pattern = std::filesystem::temp_directory_path() / "aggsim-model-XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    folder = std::filesystem::canonical(pattern);
    std::filesystem::current_path(folder);
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories((folder / name).parent_path());
      std::ofstream(name, std::ios::binary) << text;
    }
    model = load_model(top, overrides, mistakes);
  }
  explicit Loaded(const std::string& text, const Overrides& overrides = {})
      : Loaded(Files{{"m.yaml", text}}, overrides) {}
  Loaded(const Loaded&) = delete;
  Loaded& operator=(const Loaded&) = delete;
  ~Loaded() {
    std::filesystem::current_path(previous);
    std::filesystem::remove_all(folder);
  }

  // Every mistake, a line each.
  std::string said() const { return fmt::format("{}", fmt::join(mistakes.lines(), "\n")); }

  Texts names() const {
    Texts result;
    for (const AggregateSpec& one : model.aggregates) result.push_back(one.name);
    return result;
  }

  // "a.out -> b.in", followed by " +5 s" if it has a delay.
  Texts links() const {
    Texts result;
    for (const LinkSpec& link : model.links) {
      result.push_back(port_name(model, link.from) + " -> " +
                       (link.to ? port_name(model, *link.to) : "run.stop") +
                       (link.delay == Duration() ? "" : " +" + model.clock.unit.show(link.delay)));
    }
    return result;
  }

  const AggregateSpec& operator[](const std::string& name) const {
    const auto found = std::ranges::find(model.aggregates, name, &AggregateSpec::name);
    INFO(name << " is sought; " << said());
    REQUIRE(found != model.aggregates.end());
    return *found;
  }

  std::filesystem::path previous = std::filesystem::current_path();
  std::filesystem::path folder;
  Mistakes mistakes;
  Model model;
};

}  // namespace aggsim::coordinator::testing
