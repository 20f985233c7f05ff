#pragma once

#include <string>
#include <string_view>

namespace aggsim {

bool is_utf8(std::string_view bytes);
// The bytes with every sequence that is not UTF-8 replaced by U+FFFD.
std::string as_utf8(std::string_view bytes);

// Without white space at either end.
std::string_view trim(std::string_view text);
// With an ordinary space for each no-break or thin one, which pasted text and spreadsheets bring.
std::string with_plain_spaces(std::string_view text);
// With ASCII letters in lower case.
std::string lower(std::string_view text);

// Whether the text can name an aggregate or a port: letters of any script, digits and "_".
bool is_name(std::string_view text);

}  // namespace aggsim
