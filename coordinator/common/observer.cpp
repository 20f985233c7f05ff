#include <aggsim/observer.hpp>
#include <cstdio>
#include <string>

namespace aggsim {

void Observer::on_message(std::string_view line) { std::fputs((std::string(line) + '\n').c_str(), stderr); }

}  // namespace aggsim
