#pragma once

#include <aggsim/error.hpp>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <type_traits>
#include <vector>

#include "coordinator/model/outline.hpp"

namespace aggsim::coordinator {

// Thrown where a value cannot be had because of a mistake that is already reported.
struct AlreadyReported {};

// A model file as one `model:` line, or the command line, brings it in. The members of a `count` share one.
class Inclusion {
 public:
  Inclusion(std::shared_ptr<const SourceFile> file, const Outline& outline, const Inclusion* parent,
            Mistakes& mistakes)
      : file(std::move(file)), outline(outline), parent(parent), mistakes(mistakes) {}

  Place place(int line) const { return {file, line}; }
  void report(int line, std::string what) const { mistakes.add(place(line), std::move(what)); }

  // What `read` makes of a node. An Error that it throws is a mistake at that node, which is then not
  // tried again: a line that is wrong for each of 100,000 members is reported once.
  template <class Read>
  std::optional<std::invoke_result_t<Read>> attempt(const YamlNode& node, Read read) {
    if (failed.contains(&node)) return std::nullopt;
    try {
      return read();
    } catch (const Error& error) {
      report(node.line, error.what());
    } catch (const AlreadyReported&) {
      if (mistakes.empty()) throw;
    }
    failed.insert(&node);
    return std::nullopt;
  }

  const std::shared_ptr<const SourceFile> file;
  const Outline& outline;
  const Inclusion* const parent;
  Mistakes& mistakes;

 private:
  std::set<const YamlNode*> failed;
};

// Throws Error, which names the file as `shown`.
std::string read_model_file(const std::filesystem::path& path, const std::string& shown);

// Reads each file of a model once, however often it is used.
class ModelFiles {
 public:
  // `sources` and `top_text` are as in Overrides.
  ModelFiles(Mistakes& mistakes, const std::map<std::string, std::string>* sources,
             const std::string* top_text)
      : mistakes(mistakes), sources(sources), top_text(top_text) {}

  static std::shared_ptr<const SourceFile> top_file(const std::string& path,
                                                    const std::shared_ptr<const Translation>& translation);
  // Null after a mistake.
  Inclusion* open_top(const std::shared_ptr<const SourceFile>& file);
  // The file at `path`, relative to `folder`, that `parent` names at `node`. Throws Error or AlreadyReported.
  Inclusion& include(const Inclusion& parent, const YamlNode& node, const std::string& path,
                     const std::string& folder);

  // Absolute, in the order read.
  const std::vector<std::string>& paths() const { return read_paths; }

 private:
  struct Located {
    std::string shown;
    std::string folder;
    const Outline* outline;
  };

  const Outline* outline_of(const std::filesystem::path& path, const std::shared_ptr<const SourceFile>& file);
  const Located& locate(const Inclusion& parent, int line, const std::string& path,
                        const std::string& folder);

  std::string text_of(const std::filesystem::path& path, const SourceFile& file) const;

  Mistakes& mistakes;
  const std::map<std::string, std::string>* sources;
  const std::string* top_text;
  std::vector<std::string> read_paths;
  std::map<std::string, std::unique_ptr<const Outline>> outlines;  // By canonical path.
  std::map<std::pair<std::string, std::string>, Located> located;  // By folder and path as written.
  std::map<std::tuple<const Inclusion*, const YamlNode*, const Located*>, Inclusion> inclusions;
};

}  // namespace aggsim::coordinator
