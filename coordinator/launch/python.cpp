#include "coordinator/launch/python.hpp"

#include <aggsim/error.hpp>
#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

namespace aggsim::coordinator {
namespace {

namespace fs = std::filesystem;

// Takes a variable out of the command's own environment, or else gives this process's.
std::string take_variable(Command& command, const std::string& name, const char* otherwise = "") {
  const auto own = std::ranges::find_if(
      command.environment, [&](const std::string& entry) { return entry.starts_with(name + "="); });
  if (own == command.environment.end()) return environment_variable(name.c_str(), otherwise);
  std::string value = own->substr(name.size() + 1);
  command.environment.erase(own);
  return value;
}

// Read here and not by the system, which would take a byte order mark or a carriage return for a mistake.
std::vector<std::string> interpreter_of(Command& script) {
  const std::string usual = take_variable(script, "AGGSIM_PYTHON", "python3");
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::array<char, 4096> first{};
  std::ifstream(script.words.front()).getline(first.data(), first.size());
  std::string_view line = first.data();
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  std::istringstream text{std::string(line.starts_with("#!") ? line.substr(2) : "")};
  std::vector<std::string> words{std::istream_iterator<std::string>(text), {}};
  if (words.empty()) words = {usual};
  return words;
}

bool names_its_interpreter(const std::vector<std::string>& words) {
  const std::string name = fs::path(words.front()).filename();
  constexpr std::string_view python = "python";
  return words.size() > 1 && words[1].ends_with(".py") && !words[1].starts_with('-') &&
         name.starts_with(python) &&
         name.find_first_not_of("0123456789.", python.size()) == std::string::npos;
}

std::vector<std::string> written_interpreter(Command command) {
  if (names_its_interpreter(command.words)) return {command.words.front()};
  return is_python_script(command.words.front()) ? interpreter_of(command) : std::vector<std::string>();
}

// The last link is not followed, since its folder is what makes a virtual environment.
std::string usual_path_of(const std::string& interpreter) {
  try {
    const fs::path found = find_executable(interpreter, "");
    if (found.is_relative()) return interpreter;
    const fs::path folder = fs::canonical(found.parent_path());
    std::error_code missing;
    return folder / (fs::equivalent(found, folder / "python3", missing) ? "python3" : found.filename());
  } catch (const Error&) {
    // The attempt to start it will say so.
    return interpreter;
  }
}

fs::path packages_beside(const std::string& programs) {
  return fs::path(programs).parent_path() / "lib/aggsim/python";
}

}  // namespace

bool is_python_script(const std::string& path) {
  std::error_code missing;
  return path.ends_with(".py") && fs::is_regular_file(path, missing);
}

std::vector<std::string> identify_interpreter(const Command& command, bool is_local) {
  std::vector<std::string> words = written_interpreter(command);
  if (words.size() == 2 && words.front() == "/usr/bin/env") words.erase(words.begin());
  const bool has_own_path = std::ranges::any_of(
      command.environment, [](const std::string& entry) { return entry.starts_with("PATH="); });
  if (!words.empty() && is_local && !has_own_path) words.front() = usual_path_of(words.front());
  return words;
}

std::vector<std::string> command_for_scripts(const std::vector<Command>& scripts,
                                             const std::string& programs) {
  std::vector<std::string> words = written_interpreter(scripts.front());
  words.insert(words.end(), {packages_beside(programs) / "aggsim_script.py", "--several"});
  for (const Command& script : scripts) {
    const auto first = script.words.begin() + (names_its_interpreter(script.words) ? 1 : 0);
    words.push_back(std::to_string(script.words.end() - first));
    words.insert(words.end(), first, script.words.end());
  }
  return words;
}

Command with_python(Command command, const std::string& programs) {
  const fs::path packages = packages_beside(programs);
  const std::string inherited = take_variable(command, "PYTHONPATH");
  command.environment.push_back("PYTHONPATH=" + packages.string() +
                                (inherited.empty() ? "" : ":" + inherited));
  // No __pycache__ appears beside the model or in an installed tree.
  take_variable(command, "PYTHONDONTWRITEBYTECODE");
  command.environment.emplace_back("PYTHONDONTWRITEBYTECODE=1");
  // The order of a set of texts would otherwise differ from run to run.
  const std::string hash_seed = take_variable(command, "PYTHONHASHSEED", "0");
  command.environment.push_back("PYTHONHASHSEED=" + hash_seed);
  if (is_python_script(command.words.front())) {
    std::vector<std::string> runner = interpreter_of(command);
    runner.push_back(packages / "aggsim_script.py");
    command.words.insert(command.words.begin(), runner.begin(), runner.end());
  }
  return command;
}

}  // namespace aggsim::coordinator
