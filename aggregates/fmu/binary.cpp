#include "aggregates/fmu/binary.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>

#include <aggsim/error.hpp>
#include <algorithm>
#include <cfenv>
#include <set>

namespace aggsim::fmu {
namespace {

// An FMU's own symbols come before those of this process, which has its own Protocol Buffers, zlib and more.
// AddressSanitizer cannot work with that.
#ifdef __SANITIZE_ADDRESS__
constexpr int own_symbols_first = 0;
#else
constexpr int own_symbols_first = RTLD_DEEPBIND;
#endif

// The aggregate that uses each FMU that allows one instance in a process, by the FMU's token.
std::map<std::string, std::string> sole_users;

std::string own_platform(int version) {
  if (version == 2) return "linux64";
  utsname system{};
  uname(&system);
  return fmt::format("{}-linux", system.machine);
}

std::vector<std::string> platforms_in(const Archive& archive) {
  constexpr std::string_view top = "binaries/";
  std::set<std::string> found;
  for (const auto& [name, entry] : archive.files()) {
    const std::size_t end = name.find('/', top.size());
    if (name.starts_with(top) && end != std::string::npos) {
      found.insert(quote(name.substr(top.size(), end - top.size())));
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace

std::string find_binary(const Archive& archive, const Description& description) {
  const std::string platform = own_platform(description.version);
  std::string path = fmt::format("binaries/{}/{}.so", platform, description.identifier);
  if (archive.files().contains(path)) return path;
  const std::vector<std::string> others = platforms_in(archive);
  if (std::ranges::count(others, quote(platform)) > 0) {
    throw Error("lacks " + quote(path) + ", which its model description names; export it again");
  }
  throw Error(fmt::format("has no binary for this platform{}; export or compile it for {}",
                          others.empty() ? ", nor for any other" : ", only for " + list_names(others),
                          platform));
}

Binary::Binary(const Archive& archive, const Description& description, std::string aggregate,
               RandomStream stream)
    : owner(std::move(aggregate)),
      token(description.token),
      // A tool that an FMU brings in, such as Python, seldom survives being unloaded.
      permanent(description.once_per_process || description.needs_tool),
      time_unit(description.time_unit.name),
      random(stream) {
  const std::string path = find_binary(archive, description);
  if (description.once_per_process && sole_users.contains(token)) {
    throw Error(
        fmt::format("allows one instance in a process, and {} has it; put the two in different groups",
                    quote(sole_users[token])));
  }
  archive.unpack(folder.path());
  load(path);
  if (description.once_per_process) sole_users[token] = owner;
}

Binary::~Binary() {
  if (const auto found = sole_users.find(token); found != sole_users.end() && found->second == owner) {
    sole_users.erase(found);
  }
  const ForeignCall running = enter("its unloading");
  if (!permanent) dlclose(library);
}

void Binary::load(const std::string& path) {
  // Loading a library built with -ffast-math changes how the whole process treats tiny numbers.
  std::fenv_t arithmetic;
  std::fegetenv(&arithmetic);
  {
    const ForeignCall running = enter("its loading");
    library = dlopen((folder.path() / path).c_str(), RTLD_NOW | RTLD_LOCAL | own_symbols_first);
  }
  std::fesetenv(&arithmetic);
  if (library != nullptr) return;
  std::string cause = dlerror();
  if (struct statvfs mount{};
      statvfs(folder.path().c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0) {
    throw Error(
        fmt::format("cannot be loaded, since it was unpacked under {}, which is mounted noexec; set TMPDIR "
                    "to a folder where "
                    "programs may run, by an absolute path of at most 80 bytes",
                    folder.path().parent_path().parent_path().string()));
  }
  if (cause.starts_with(folder.path().string())) cause.erase(0, folder.path().string().size() + 1);
  const bool wants_python =
      cause.find("symbol: Py") != std::string::npos || cause.find("symbol: _Py") != std::string::npos;
  throw Error(fmt::format(
      "cannot be loaded ({}); {}", cause,
      wants_python
          ? "it needs Python, so give the aggregate env: {LD_PRELOAD: libpython3.11.so.1.0}, or the like"
          : "install what it needs, or compile it for this machine"));
}

void* Binary::address_of(const char* symbol) {
  void*& address = addresses[symbol];
  if (address == nullptr) address = dlsym(library, symbol);
  if (address == nullptr) throw Error(fmt::format("the FMU's binary lacks {}; export it again", symbol));
  return address;
}

}  // namespace aggsim::fmu
