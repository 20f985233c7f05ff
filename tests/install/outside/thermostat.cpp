// Drives a model, in a program that also has the SDK's messages.
#include <aggsim/v1/types.pb.h>

#include <aggsim/simulation.hpp>
#include <iostream>

int main() try {
  aggsim::Simulation plant("plant.yaml", {.set = {{"gain", "0.8"}}, .seed = 3});
  while (plant.running()) {
    const auto temperature = plant.get("temperature");
    plant.send("power", temperature && temperature->number < 21 ? 2.0 : 0.0);
    plant.advance(std::chrono::minutes(1));
  }
  std::cout << plant.finish().summary;
  aggsim::v1::Real last;
  last.ParseFromString(plant.take("temperature").back().bytes);
  std::cout << last.value() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
