#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <string>

struct zip;
struct zip_source;

namespace aggsim::fmu_export {

// A new zip file, which replaces any other only when `close` succeeds. Methods throw Error.
class ZipWriter {
 public:
  explicit ZipWriter(std::string file_path);

  void add_file(const std::string& name, const std::filesystem::path& file);
  void add_text(const std::string& name, std::string text);
  void close();

 private:
  void add(const std::string& name, zip_source* source);
  [[noreturn]] void fail(const char* why) const;

  std::string path;
  std::unique_ptr<zip, void (*)(zip*)> handle;
  std::deque<std::string> texts;  // libzip reads them in `close`.
};

}  // namespace aggsim::fmu_export
