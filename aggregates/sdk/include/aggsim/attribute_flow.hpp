#pragma once

#include <aggsim/param.hpp>
#include <functional>
#include <initializer_list>
#include <string>

// What an aggregate can tell aggsim about its entities' attributes, for better messages. None of it changes a
// result. Call each from on_setup.
namespace aggsim {

// Says that it sets no attributes but these, and those of further calls. `aggsim check` can then warn of an
// expression downstream that uses another. Without a call, it may set any.
void sets_attributes(Aggregate& aggregate, std::initializer_list<Symbol> names);

// Says that, because of that parameter, it reads the attribute in its own code. Expressions need no call.
void reads_attribute(Aggregate& aggregate, Symbol name, const Parameter& parameter);

// If a run fails over the nth entity that this aggregate made, counted from 1, `place_of(n)` goes into the
// message: "row 7 of arrivals.csv".
void locate_entities(Aggregate& aggregate, std::function<std::string(std::uint64_t)> place_of);

}  // namespace aggsim
