aggsim_add_aggregate(aggsim-example-queue SOURCES queue/main.cpp)
aggsim_add_aggregate(aggsim-example-weather SOURCES weather/main.cpp PROTOS weather/reading.proto)
aggsim_add_aggregate(aggsim-example-workshop SOURCES workshop/main.cpp)
aggsim_add_aggregate(aggsim-example-clinic SOURCES clinic/main.cpp)
aggsim_add_aggregate(aggsim-example-inventory SOURCES inventory/main.cpp)
aggsim_add_aggregate(aggsim-example-shop
  SOURCES shop/main.cpp shop/activities.cpp shop/events.cpp shop/aggregates.cpp shop/processes.cpp shop/combined.cpp)
aggsim_unity_build(aggsim-example-shop)

# A model names it as `file: example:oven`, which is sought in lib/aggsim of the tree that holds aggsim-host.
aggsim_add_fmu(oven 3 oven/oven.c ${CMAKE_CURRENT_SOURCE_DIR}/oven ${PROJECT_BINARY_DIR}/lib/aggsim/oven.fmu)
foreach(part chassis wheel)
  aggsim_add_fmu(${part} 2 car/car.c ${CMAKE_CURRENT_SOURCE_DIR}/car/${part} ${PROJECT_BINARY_DIR}/lib/aggsim/${part}.fmu)
endforeach()

add_executable(aggsim-example-c-queue c/queue.c)
target_link_libraries(aggsim-example-c-queue PRIVATE aggsim::c)
set_target_properties(aggsim-example-c-queue PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
