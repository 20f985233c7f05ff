#include "proto/archive/archive.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <zip.h>

#include <aggsim/error.hpp>
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace aggsim {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t most_entries = 200'000;
constexpr std::size_t longest_name = 1024;

[[noreturn]] void damaged(std::string_view cause) {
  throw Error(fmt::format("is no zip archive, or a damaged one ({}); copy or export it again", cause));
}

[[noreturn]] void unsafe(std::string_view cause) {
  throw Error(fmt::format("is not safe to unpack: {}; ask its maker for another", cause));
}

zip* open_zip(const fs::path& file) {
  std::error_code fault;
  const fs::file_status status = fs::status(file, fault);
  if (fault) throw Error("cannot be read: " + fault.message());
  if (fs::is_directory(status)) throw Error("is a folder; name the file itself, which is a zip archive");
  if (!fs::is_regular_file(status)) throw Error("is not an ordinary file");
  int code = 0;
  if (zip* opened = zip_open(file.c_str(), ZIP_RDONLY, &code)) return opened;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  if (code == ZIP_ER_OPEN) throw Error("cannot be read: " + cause);
  damaged(cause);
}

bool is_link(zip* archive, std::uint64_t index) {
  zip_uint8_t system = 0;
  zip_uint32_t attributes = 0;
  zip_file_get_external_attributes(archive, index, 0, &system, &attributes);
  return system == ZIP_OPSYS_UNIX && S_ISLNK(attributes >> 16);
}

}  // namespace

Archive::Archive(const fs::path& file) : handle(open_zip(file), &zip_discard) {
  const std::int64_t count = zip_get_num_entries(handle.get(), 0);
  if (count > most_entries)
    unsafe(fmt::format("it has {} entries, and the limit is {}", count, most_entries));
  for (std::int64_t index = 0; index < count; ++index) add_entry(index);
}

void Archive::add_entry(std::uint64_t index) {
  zip_stat_t facts;
  if (zip_stat_index(handle.get(), index, 0, &facts) != 0) damaged(zip_strerror(handle.get()));
  std::string name = facts.name;
  if (name.size() > longest_name) unsafe(fmt::format("a name in it passes {} bytes", longest_name));
  // Some tools on Windows write their own separator.
  std::ranges::replace(name, '\\', '/');
  const fs::path path(name);
  if (path.is_absolute() || std::ranges::count(path, fs::path("..")) > 0) {
    unsafe(quote(facts.name) + " would lie outside its folder");
  }
  if (is_link(handle.get(), index)) unsafe(quote(name) + " is a symbolic link");
  if (facts.size > most_unpacked - total_size) {
    unsafe(fmt::format("it would take more than {} GiB", most_unpacked >> 30));
  }
  total_size += facts.size;
  if (!path.has_filename()) return;
  if (!entries.emplace(path.lexically_normal(), Entry{index, facts.size}).second) {
    unsafe("it holds " + quote(name) + " twice");
  }
}

void Archive::copy(const std::string& name, const std::function<void(std::string_view)>& take) const {
  const Entry& entry = entries.at(name);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(handle.get(), entry.index, 0),
                                                                &zip_fclose);
  if (!file) damaged(quote(name) + ": " + zip_strerror(handle.get()));
  std::array<char, 1 << 16> block;
  std::uint64_t copied = 0;
  while (const std::int64_t count = zip_fread(file.get(), block.data(), block.size())) {
    if (count < 0) damaged(quote(name) + ": " + zip_file_strerror(file.get()));
    copied += count;
    if (copied > entry.size) unsafe(quote(name) + " is larger than it claims to be");
    take({block.data(), static_cast<std::size_t>(count)});
  }
}

std::string Archive::read(const std::string& name) const {
  if (entries.at(name).size > most_in_memory) {
    throw Error(fmt::format("has a {} that passes the limit of {} MiB", name, most_in_memory >> 20));
  }
  std::string text;
  copy(name, [&](std::string_view block) { text += block; });
  return text;
}

void Archive::extract(const std::string& name, const fs::path& target) const {
  std::ofstream out(target, std::ios::binary);
  if (out) copy(name, [&](std::string_view block) { out << block; });
  if (out.flush()) return;
  const std::string cause = std::strerror(errno);
  throw Error(
      fmt::format("cannot be unpacked in {}: {}: {}", target.parent_path().string(), quote(name), cause));
}

void Archive::unpack(const fs::path& folder) const {
  for (const auto& [name, entry] : entries) {
    const fs::path target = folder / name;
    std::error_code fault;
    fs::create_directories(target.parent_path(), fault);
    extract(name, target);
    // An FMU may start programs that it brings, and archives seldom keep their modes.
    fs::permissions(target, fs::perms::owner_all);
  }
}

}  // namespace aggsim
