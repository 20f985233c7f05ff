aggsim_library(standard .)
add_library(aggsim::library ALIAS aggsim_standard)
target_include_directories(aggsim_standard PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(aggsim_standard PUBLIC aggsim_sdk PRIVATE aggsim_library aggsim_fmu aggsim_solver aggsim_wire)

aggsim_add_aggregate(aggsim-host SOURCES main.cpp)
target_link_libraries(aggsim-host PRIVATE aggsim::library)

add_library(aggsim_embedded_host MODULE embedded/embedded_host.cpp)
aggsim_link_shared_messages(aggsim_embedded_host)
target_link_libraries(aggsim_embedded_host PRIVATE aggsim_library aggsim_solver aggsim_wire)
target_link_options(aggsim_embedded_host PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
set_target_properties(aggsim_embedded_host PROPERTIES PREFIX "" OUTPUT_NAME embedded_host
                      CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/aggsim
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/python/aggsim)
