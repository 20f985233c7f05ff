#pragma once

#include <string>
#include <string_view>

namespace aggsim::coordinator {

// What a POSIX shell reads as one word with just this text. It is in quotes only if it needs them.
std::string shell_word(std::string_view text);

}  // namespace aggsim::coordinator
