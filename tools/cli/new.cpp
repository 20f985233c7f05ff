#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <filesystem>
#include <fstream>

#include "coordinator/launch/shell.hpp"
#include "tools/cli/command.hpp"

namespace aggsim::cli {
namespace {

namespace fs = std::filesystem;
using coordinator::shell_word;

// A file of tools/templates.
struct Template {
  std::string_view language;  // Its folder; empty if it serves both.
  std::string_view file;
  std::string_view text;
};

constexpr std::array templates{
#include "templates.inc"
};

constexpr std::size_t longest_name = 64;
// These mean something else to a model, to the model that is written here, to Python or to CMake.
constexpr std::array reserved{"run",     "self",           "null",       "arrivals",      "departures",
                              "none",    "true",           "false",      "aggsim",        "all",
                              "clean",   "depend",         "edit_cache", "help",          "install",
                              "package", "package_source", "preinstall", "rebuild_cache", "test"};

// "coffee_bar" for "Coffee-bar". It names the aggregate, its executable and, in CamelCase, its class.
std::string name_from(const std::string& typed) {
  std::string name = lower(typed);
  std::ranges::replace(name, '-', '_');
  if (name.empty() || name.size() > longest_name || name.front() < 'a' || name.front() > 'z' ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos) {
    throw UsageError(
        fmt::format("{} cannot name a class and a program; begin with a letter, and use at most {} "
                    "of a to z, digits, \"_\" and \"-\"",
                    quote(typed), longest_name));
  }
  const std::string_view stem(name.data(), name.find_last_not_of('_') + 1);
  if (std::ranges::count(reserved, stem) > 0)
    throw UsageError(
        fmt::format("the name {} is reserved; choose another, such as my_{}", quote(typed), stem));
  return name;
}

std::string camel_case(std::string_view name) {
  std::string result;
  bool starts_word = true;
  for (const char letter : name) {
    if (letter != '_') result += starts_word ? static_cast<char>(std::toupper(letter)) : letter;
    starts_word = letter == '_';
  }
  return result;
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  if (fs::exists(folder, error) && !(fs::is_directory(folder, error) && fs::is_empty(folder, error)))
    throw UsageError(quote(folder.string()) + " already exists, and is left as it is; choose another name");
  fs::create_directories(folder, error);
  if (error) throw Error("cannot make the folder " + quote(folder.string()) + ": " + error.message());
}

void save_text(const fs::path& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  if (!file)
    throw Error("cannot write " + quote(path.string()) + ": " + std::generic_category().message(errno));
}

// Gives the names of the files.
std::vector<std::string> write_files(const fs::path& folder, const std::string& name, bool python) {
  std::vector<std::string> files;
  for (const Template& one : templates) {
    if (!one.language.empty() && one.language != (python ? "python" : "cpp")) continue;
    std::string text(one.text);
    boost::replace_all(text, "@name@", name);
    boost::replace_all(text, "@Name@", camel_case(name));
    boost::replace_all(text, "@version@", AGGSIM_VERSION);
    boost::replace_all(text, "@command@", python ? "./aggregate.py" : "build/" + name);
    save_text(folder / files.emplace_back(one.file), text);
  }
  return files;
}

// They name this very tree, be it built or installed, so that they need nothing on any path.
std::vector<std::string> next_commands(bool python) {
  const fs::path bin = engine_context().programs;
  const std::string run = shell_word((bin / "aggsim").string()) + " run model.yaml";
  if (python) return {shell_word((bin / "aggsim-python").string()) + " test_aggregate.py", run};
  return {"cmake -B build -DCMAKE_PREFIX_PATH=" + shell_word(bin.parent_path().string()),
          "cmake --build build", "ctest --test-dir build --output-on-failure", run};
}

int start_project(const Arguments& arguments) {
  if (!arguments.rest().empty()) throw UsageError("nothing may follow \"--\"; write aggsim new NAME");
  fs::path folder = arguments.words(1, 1, "the name of the new aggregate").front();
  if (!folder.has_filename()) folder = folder.parent_path();
  const std::string name = name_from(folder.filename());
  const bool python = arguments.has("python");
  make_folder(folder);
  const std::vector<std::string> files = write_files(folder, name, python);
  print(fmt::format("Wrote {} in {}. Next:\n\n  cd {}\n  {}\n", list_names(files), quote(folder.string()),
                    shell_word(folder.string()), fmt::join(next_commands(python), "\n  ")));
  return done;
}

}  // namespace

Command new_command() {
  return {"new",
          "NAME",
          "Write a working aggregate, model and test in a new folder.",
          {{"python", "", "Write it in Python, and not in C++"}},
          &start_project};
}

}  // namespace aggsim::cli
