aggsim_library(standard .)
add_library(aggsim::library ALIAS aggsim_standard)
target_include_directories(aggsim_standard PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(aggsim_standard PUBLIC aggsim_sdk PRIVATE aggsim_library aggsim_fmu aggsim_solver aggsim_wire)

aggsim_add_aggregate(aggsim-host SOURCES main.cpp)
target_link_libraries(aggsim-host PRIVATE aggsim::library)
