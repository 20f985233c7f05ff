#include "types.hpp"

int main(int argc, char** argv) {
  using namespace shop;
  return aggsim::serve(
      argc, argv,
      {activities_type(), events_type(), hall_type(), barber_type(), processes_type(), combined_type()});
}
