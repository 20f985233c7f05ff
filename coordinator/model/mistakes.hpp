#pragma once

#include <memory>
#include <string>
#include <vector>

namespace aggsim::coordinator {

struct Translation;

// A model file, as one `model:` line (or the command line) brought it in.
struct SourceFile {
  std::string path;    // As shown in messages.
  std::string folder;  // Absolute. Paths in the file are relative to it.
  std::shared_ptr<const SourceFile> included_by;
  int included_at = 0;                             // The line in `included_by`.
  std::shared_ptr<const Translation> translation;  // That wrote it, if any.
};

struct Place {
  std::shared_ptr<const SourceFile> file;  // Null for the command line.
  int line = 0;                            // From 1; 0 for the file as a whole.
};

// Everything found wrong with a model, to be shown in one pass.
class Mistakes {
 public:
  // `what` says what is wrong and what to do. The same text at the same place is kept once.
  void add(const Place& written, std::string what);
  bool empty() const { return found.empty(); }
  // Once true, further mistakes are only counted, so a caller can skip costly suggestions.
  bool full() const;

  // "file:line: what" for each, in order of file and line; inside a submodel, with each including line.
  std::vector<std::string> lines() const;

 private:
  struct Mistake {
    Place place;
    std::string what;
  };
  std::vector<Mistake> found;
  std::size_t left_out = 0;
};

}  // namespace aggsim::coordinator
