#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Text for people to read in a terminal.
namespace aggsim::coordinator {

// In columns of a terminal, for any script.
std::size_t width_of(std::string_view text);
std::string_view cut_to_width(std::string_view text, std::size_t width);
// With control characters replaced, so that a name cannot command the terminal.
std::string printable(std::string_view text);

// Four significant digits, or all those before the point; "-" for no data.
std::string show_number(std::optional<double> number);
// "1,234,567".
std::string show_count(std::uint64_t count);
// "1 event", "1,200 events". The plural is the singular with "s" unless it is given.
std::string count_of(std::uint64_t count, std::string_view one, std::string_view many = {});

// Rows with their columns lined up. The first `left` columns are set to the left, the rest to the right.
std::string align(const std::vector<std::vector<std::string>>& rows, std::size_t left = 1);

// Orders "cell[2]" before "cell[10]".
bool natural_less(const std::string& a, const std::string& b);

}  // namespace aggsim::coordinator
