#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

struct zip;

namespace aggsim {

// The zip file of an FMU or an SSP system. Every function throws an Error whose text follows the file's name.
class Archive {
 public:
  static constexpr std::uint64_t most_unpacked = std::uint64_t{4} << 30;
  static constexpr std::uint64_t most_in_memory = std::uint64_t{256} << 20;

  struct Entry {
    std::uint64_t index;
    std::uint64_t size;
  };

  // Refuses one that is unsafe to unpack.
  explicit Archive(const std::filesystem::path& file);

  // By path, without the folders.
  const std::map<std::string, Entry>& files() const { return entries; }
  std::string read(const std::string& name) const;
  void extract(const std::string& name, const std::filesystem::path& target) const;
  void unpack(const std::filesystem::path& folder) const;

 private:
  void add_entry(std::uint64_t index);
  void copy(const std::string& name, const std::function<void(std::string_view)>& take) const;

  std::unique_ptr<zip, void (*)(zip*)> handle;
  std::map<std::string, Entry> entries;
  std::uint64_t total_size = 0;
};

}  // namespace aggsim
