# A project of someone else's, which finds aggsim or, given FETCH_FROM, fetches it.
cmake_minimum_required(VERSION 3.25)
project(outside LANGUAGES CXX)

if(FETCH_FROM)
  include(FetchContent)
  FetchContent_Declare(aggsim GIT_REPOSITORY ${FETCH_FROM} GIT_TAG main)
  FetchContent_MakeAvailable(aggsim)
else()
  find_package(aggsim 0.1 REQUIRED)
endif()

aggsim_add_aggregate(packer SOURCES packer.cpp PROTOS messages/label.proto messages/parcel.proto)
target_link_libraries(packer PRIVATE aggsim::library)

add_executable(thermostat thermostat.cpp)
target_link_libraries(thermostat PRIVATE aggsim::engine aggsim::wire)

add_custom_target(simulate
  COMMAND aggsim::aggsim run ${PROJECT_SOURCE_DIR}/model.yaml --set packer=$<TARGET_FILE:packer>
          --trace trace.jsonl
  VERBATIM)
