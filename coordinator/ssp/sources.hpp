#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "coordinator/ssp/xml.hpp"
#include "proto/archive/archive.hpp"

namespace aggsim::coordinator::ssp {

// What a `source` may not leave: an archive, or the folder of a bare .ssd file.
struct Container {
  std::string shown;                 // Its path in messages.
  std::unique_ptr<Archive> archive;  // Null for a folder.
  std::filesystem::path folder;      // Canonical.
};

// A file in a container.
struct Location {
  const Container* container = nullptr;
  std::string path;

  std::string shown() const { return std::filesystem::path(container->shown) / path; }
  auto operator<=>(const Location&) const = default;
};

// A `source` attribute, with its percent signs decoded.
struct Uri {
  // Throws Error unless it is relative.
  explicit Uri(const std::string& text);

  std::string path;
  std::string fragment;
};

// The files of a system. Each is read once. Methods throw Error.
class Sources {
 public:
  static constexpr const char* default_description = "SystemStructure.ssd";

  // Inner archives are unpacked in `scratch_folder`.
  Sources(std::filesystem::path scratch_folder, const std::stop_token& stop)
      : scratch(std::move(scratch_folder)),
        unpacked(Archive::most_unpacked, "bytes of files to unpack", stop),
        in_memory(Archive::most_in_memory, "bytes of descriptions, values and mappings", stop) {}

  // The description of an .ssp or .ssd file.
  Location open_top(const std::string& path);
  // The file at `path` from the folder of `base`, which must exist.
  Location resolve(const Location& base, const std::string& path);
  // The top folder of an archive that lies in a container, as a base for `resolve`.
  Location enter(const Location& archive);

  std::string read(const Location& file);
  const XmlFile& xml(const Location& file);
  // A copy in the scratch folder, of an archive that has been entered.
  const std::filesystem::path& copy_of(const Location& archive) const { return inner.at(archive).copy; }
  // The user's own files that were read.
  const std::vector<std::string>& originals() const { return original_paths; }

 private:
  struct Inner {
    std::filesystem::path copy;
    Container container;
  };

  std::uint64_t size_of(const Location& file) const;
  void copy(const Location& file, const std::filesystem::path& target);

  std::filesystem::path scratch;
  Container top;
  std::map<Location, Inner> inner;
  std::map<Location, XmlFile> documents;
  std::vector<std::string> original_paths;
  SizeLimit unpacked;
  SizeLimit in_memory;
};

}  // namespace aggsim::coordinator::ssp
