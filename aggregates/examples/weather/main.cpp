// Two types that exchange a message of their own, weather.Reading.
#include <aggsim/sdk.hpp>
#include <map>

#include "weather/reading.pb.h"

using namespace aggsim;
using weather::Reading;

class Thermometer : public Aggregate {
  Held<Real> air{this, "air", 0, {.about = "the true temperature", .unit = "degC"}};
  Output<Reading> out{this, "out"};
  Param<std::string> place{this, "place", "where it hangs"};
  Param<Period> period{this, "period", "time between samples"};
  Param<double> error{this, "error", "standard deviation of a reading", "0.5"};
  Random noise{this, "noise"};
  Timer tick{this, "tick", &Thermometer::sample};

  void on_setup() override {
    if (error() < 0) error.refuse("cannot be negative");
  }
  void on_start() override {
    tick.every(period());
    quiet_until(tick.due());
  }
  void sample() {
    Reading reading;
    reading.set_place(place());
    reading.set_celsius(air() + error() * noise.normal(0, 1));
    out.send(std::move(reading));
    quiet_until(tick.due());
  }
};

class Logbook : public Aggregate {
  Input<Reading> in{this, "in", &Logbook::note};
  Count frosts{this, "frosts", "readings below 0"};
  std::map<std::string, Tally> places;

  void note(const Reading& reading) {
    const std::string& place = reading.place();
    places.try_emplace(place, this, "celsius[" + place + "]").first->second.add(reading.celsius());
    if (reading.celsius() < 0) frosts.add();
  }
};

int main(int argc, char** argv) { return serve<Thermometer, Logbook>(argc, argv); }
