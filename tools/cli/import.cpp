#include "coordinator/ssp/import.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>

#include "coordinator/common/context.hpp"
#include "coordinator/common/text_format.hpp"
#include "coordinator/launch/shell.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/model_arguments.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;
namespace fs = std::filesystem;

void check_room(const fs::path& folder, const std::vector<std::string>& names) {
  std::error_code missing;
  if (fs::exists(fs::symlink_status(folder, missing)) && !fs::is_directory(folder, missing))
    throw UsageError(quote(folder.string()) + " is not a folder, and is left as it is; choose another name");
  std::vector<std::string> taken;
  for (const std::string& name : names) {
    if (fs::exists(fs::symlink_status(folder / name, missing))) taken.push_back(quote(name));
  }
  if (taken.empty()) return;
  throw UsageError(fmt::format("{} already has {}, so nothing was written; choose another folder",
                               quote(folder.string()), list_names(taken)));
}

// Writes all the files or none.
void copy_files(const ssp::ImportedSystem& system, const fs::path& folder) {
  std::error_code fault;
  fs::create_directories(folder, fault);
  if (fault) throw Error("cannot make the folder " + quote(folder.string()) + ": " + fault.message());
  std::vector<fs::path> made;
  try {
    for (const std::string& name : system.files) {
      engine_context().throw_if_interrupted();
      const fs::path target = folder / name;
      const std::string failure = "cannot write " + quote(target.string());
      // Only a file that this call has made may be replaced or removed.
      if (!Descriptor(open(target.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666)))
        system_failure(failure, errno);
      made.push_back(target);
      fs::copy_file(fs::path(system.folder) / name, target, fs::copy_options::overwrite_existing, fault);
      if (fault) system_failure(failure, fault.value());
    }
  } catch (...) {
    for (const fs::path& file : made) fs::remove(file, fault);
    throw;
  }
}

int import_files(const Arguments& arguments) {
  if (!arguments.rest().empty()) throw UsageError("nothing may follow \"--\"; write aggsim import FILE DIR");
  const bool has_file = !arguments.words(0, 2, "").empty();
  const std::vector<std::string>& words =
      arguments.words(2, 2, has_file ? "the folder to write" : "the .ssp or .ssd file");
  if (!ssp::is_system_file(words[0]))
    throw UsageError(quote(words[0]) + " is no .ssp or .ssd file; name one");
  Mistakes mistakes;
  const std::shared_ptr<const ssp::ImportedSystem> system =
      ssp::import_system(words[0], engine_context().stop, mistakes);
  if (!system) return report_mistakes(mistakes);
  const fs::path folder = words[1];
  check_room(folder, system->files);
  copy_files(*system, folder);
  report_warnings(system->warnings);
  print(fmt::format("Wrote {} in {}. Next:\n\n  aggsim run {}{}\n", list_names(system->files),
                    quote(folder.string()), printable(shell_word((folder / Translation::top_file).string())),
                    system->has_stop_time ? "" : " --until TIME"));
  return done;
}

}  // namespace

Command import_command() {
  return {"import", "FILE DIR", "Write an SSP system as model files beside its FMUs.", {}, &import_files};
}

}  // namespace aggsim::cli
