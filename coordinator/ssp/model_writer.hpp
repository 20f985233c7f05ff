#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "coordinator/ssp/system.hpp"
#include "coordinator/ssp/yaml_text.hpp"

namespace aggsim::coordinator::ssp {

// The files of a model, by their names in its folder.
struct WrittenModel {
  std::map<std::string, YamlText> models;
  std::map<std::string, std::filesystem::path> fmus;  // Where each one's copy lies.
};

// For a system that has no mistakes, and whose data flow is resolved. Each subsystem is a submodel.
WrittenModel write_model(const SystemStructure& structure, const std::string& name);

}  // namespace aggsim::coordinator::ssp
