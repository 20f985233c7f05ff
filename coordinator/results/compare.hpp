#pragma once

#include <functional>
#include <string>

namespace aggsim::coordinator {

// Where two results or two traces differ, for people; empty if they do not. Machine time and placement
// do not count. `pause` is called now and then, and may throw. Throws Error if they cannot be compared.
std::string compare(const std::string& first_path, const std::string& second_path,
                    const std::function<void()>& pause);

}  // namespace aggsim::coordinator
