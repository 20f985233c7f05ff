file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# The Python extension has this one inside it.
add_library(aggsim_c_static STATIC ${sources})
aggsim_unity_build(aggsim_c_static)
target_include_directories(aggsim_c_static PUBLIC include)
target_link_libraries(aggsim_c_static PUBLIC aggsim::library)

add_library(aggsim_c SHARED $<TARGET_OBJECTS:aggsim_c_static>)
add_library(aggsim::c ALIAS aggsim_c)
target_include_directories(aggsim_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(aggsim_c PRIVATE aggsim::library)
# The kernel inside stays hidden, so it cannot clash with anything else that a process has loaded.
target_link_options(aggsim_c PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:--no-undefined)
set_target_properties(aggsim_c PROPERTIES EXPORT_NAME c LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                      SOVERSION ${PROJECT_VERSION_MAJOR} LINKER_LANGUAGE CXX)
