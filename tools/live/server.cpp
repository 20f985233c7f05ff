#include "tools/live/server.hpp"

#include <dlfcn.h>

#include <aggsim/error.hpp>

namespace aggsim::live {

// The module is never unloaded.
std::unique_ptr<Server> load_server(const std::string& programs) {
  void* module = dlopen((programs + "/../lib/aggsim/http_server.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void* make = module != nullptr ? dlsym(module, "aggsim_new_server") : nullptr;
  if (make == nullptr) throw Error(std::string("cannot load the server of the live page: ") + dlerror());
  return std::unique_ptr<Server>(reinterpret_cast<decltype(&aggsim_new_server)>(make)());
}

}  // namespace aggsim::live
