cmake_minimum_required(VERSION 3.25)
project(aggsim VERSION 0.2.0 DESCRIPTION "Modular co-simulation toolkit" LANGUAGES C CXX)

option(AGGSIM_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(AGGSIM_BENCHMARKS "Build the peers that the benchmarks compare with" OFF)
option(AGGSIM_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/AggsimAggregate.cmake)
include(cmake/Fmu.cmake)
include(cmake/PythonExtension.cmake)

add_subdirectory(proto)
add_subdirectory(aggregates)
add_subdirectory(coordinator)
add_subdirectory(tools)

# Everything but the tests.
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/ExampleSystem.cmake)
  add_custom_target(programs)
  aggsim_depend_on_folder(programs ${PROJECT_SOURCE_DIR})
endif()

# A project that fetches aggsim decides for itself what it installs and packages.
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
  include(cmake/Package.cmake)
endif()

if(AGGSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
