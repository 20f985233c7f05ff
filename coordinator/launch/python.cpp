#include "coordinator/launch/python.hpp"

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

namespace aggsim::coordinator {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

// Read here and not by the system, which would take a byte order mark or a carriage return for a mistake.
std::vector<std::string> interpreter_of(const std::string& script) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::array<char, 4096> first{};
  std::ifstream(script).getline(first.data(), first.size());
  std::string_view line = first.data();
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  std::istringstream text{std::string(line.starts_with("#!") ? line.substr(2) : "")};
  std::vector<std::string> words{std::istream_iterator<std::string>(text), {}};
  if (words.empty()) words = {variable("AGGSIM_PYTHON", "python3")};
  return words;
}

}  // namespace

bool is_python_script(const std::string& path) {
  std::error_code missing;
  return path.ends_with(".py") && fs::is_regular_file(path, missing);
}

Command with_python(Command command) {
  const fs::path packages = fs::path(own_folder()).parent_path() / "lib/aggsim/python";
  const std::string inherited = variable("PYTHONPATH");
  command.environment.push_back("PYTHONPATH=" + packages.string() +
                                (inherited.empty() ? "" : ":" + inherited));
  // No __pycache__ appears beside the model or in an installed tree.
  command.environment.emplace_back("PYTHONDONTWRITEBYTECODE=1");
  // The order of a set of texts would otherwise differ from run to run.
  command.environment.push_back("PYTHONHASHSEED=" + variable("PYTHONHASHSEED", "0"));
  if (is_python_script(command.words.front())) {
    std::vector<std::string> runner = interpreter_of(command.words.front());
    runner.push_back(packages / "aggsim_script.py");
    command.words.insert(command.words.begin(), runner.begin(), runner.end());
  }
  return command;
}

}  // namespace aggsim::coordinator
