#pragma once

#include <aggsim/sdk.hpp>

// One shop with several barbers and one line, written in several ways. docs/methods.md compares them.
namespace shop {

// What each way has in common.
class Shop : public aggsim::Aggregate {
 protected:
  aggsim::Output<aggsim::Entity> out{this, "out", {.about = "customers who have had their haircut"}};
  aggsim::Param<std::uint32_t> barbers{this, "barbers", "how many barbers there are"};
  aggsim::EntityParam<aggsim::Duration> service{this, "service", "time for one haircut"};
};

aggsim::AggregateType activities_type();
aggsim::AggregateType events_type();
aggsim::AggregateType hall_type();
aggsim::AggregateType barber_type();
aggsim::AggregateType processes_type();
aggsim::AggregateType combined_type();

}  // namespace shop
