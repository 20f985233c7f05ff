#pragma once

#include <string>
#include <string_view>

namespace aggsim {

// A name that is stored once for the process, so that copying and comparing it cost a pointer's.
// Making one is a hash look-up: on a busy path, keep it in a member or a static.
class Symbol {
 public:
  Symbol() : Symbol(std::string_view()) {}
  Symbol(std::string_view name);
  Symbol(const char* name) : Symbol(std::string_view(name)) {}
  Symbol(const std::string& name) : Symbol(std::string_view(name)) {}

  const std::string& str() const { return *text; }
  friend bool operator==(Symbol a, Symbol b) { return a.text == b.text; }

 private:
  const std::string* text;
};

}  // namespace aggsim
