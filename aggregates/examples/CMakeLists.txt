aggsim_add_aggregate(aggsim-example-queue SOURCES queue/main.cpp)
aggsim_add_aggregate(aggsim-example-weather SOURCES weather/main.cpp PROTOS weather/reading.proto)
aggsim_add_aggregate(aggsim-example-workshop SOURCES workshop/main.cpp)
aggsim_add_aggregate(aggsim-example-inventory SOURCES inventory/main.cpp)
aggsim_add_aggregate(aggsim-example-shop
  SOURCES shop/main.cpp shop/activities.cpp shop/events.cpp shop/aggregates.cpp shop/processes.cpp shop/combined.cpp)
