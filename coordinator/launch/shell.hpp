#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace aggsim::coordinator {

// What a POSIX shell reads as one word with just this text. It is in quotes only if it needs them.
std::string shell_word(std::string_view text);
// The texts of such words, which have spaces between them.
std::vector<std::string> split_shell_words(std::string_view line);

}  // namespace aggsim::coordinator
