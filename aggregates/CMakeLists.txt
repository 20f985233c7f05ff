aggsim_library(sdk sdk/kernel sdk/members sdk/methods sdk/host)
add_library(aggsim::sdk ALIAS aggsim_sdk)
target_include_directories(aggsim_sdk PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/sdk/include>)
target_link_libraries(aggsim_sdk PUBLIC aggsim_core PRIVATE aggsim_wire Threads::Threads)

add_subdirectory(library)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(examples)
endif()
