#include "tools/export/zip_writer.hpp"

#include <fmt/format.h>
#include <zip.h>

#include <aggsim/error.hpp>

namespace aggsim::fmu_export {

ZipWriter::ZipWriter(std::string file_path)
    : path(std::move(file_path)),
      handle(zip_open(path.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr), &zip_discard) {
  if (!handle) fail("it is no ordinary file, or cannot be opened");
}

void ZipWriter::add_file(const std::string& name, const std::filesystem::path& file) {
  zip_source* source = zip_source_file(handle.get(), file.c_str(), 0, 0);
  if (source == nullptr)
    throw Error(fmt::format("cannot read {}: {}", quote(file.string()), zip_strerror(handle.get())));
  add(name, source);
}

void ZipWriter::add_text(const std::string& name, std::string text) {
  const std::string& kept = texts.emplace_back(std::move(text));
  add(name, zip_source_buffer(handle.get(), kept.data(), kept.size(), 0));
}

void ZipWriter::add(const std::string& name, zip_source* source) {
  if (zip_file_add(handle.get(), name.c_str(), source, ZIP_FL_ENC_UTF_8) >= 0) return;
  zip_source_free(source);
  fail(zip_strerror(handle.get()));
}

void ZipWriter::close() {
  if (zip_close(handle.get()) != 0) fail(zip_strerror(handle.get()));
  std::ignore = handle.release();
}

void ZipWriter::fail(const char* why) const {
  throw Error(fmt::format("cannot write {}: {}", quote(path), why));
}

}  // namespace aggsim::fmu_export
