add_subdirectory(export)
add_subdirectory(report)
add_subdirectory(live)

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(aggsim ${command_sources})
aggsim_unity_build(aggsim)
aggsim_optimise_lightly(aggsim aggsim_report aggsim_live aggsim_http_server)
add_executable(aggsim::aggsim ALIAS aggsim)
target_link_libraries(aggsim PRIVATE aggsim_capture aggsim_conform aggsim_report aggsim_live aggsim_export
                      Boost::program_options)
target_compile_definitions(aggsim PRIVATE AGGSIM_VERSION="${PROJECT_VERSION}")
include(templates/embed.cmake)
target_include_directories(aggsim PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
# The command is of no use without the standard types beside it, and starts Python hosts through the package.
add_dependencies(aggsim aggsim_python aggsim-host aggsim_http_server)

file(GLOB python_sources CONFIGURE_DEPENDS python/*.cpp)
aggsim_python_extension(engine ${python_sources})
aggsim_optimise_lightly(aggsim_python_engine)
target_include_directories(aggsim_python_engine PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(aggsim_python_engine PRIVATE aggsim_engine)
add_dependencies(aggsim_python_engine aggsim_python)

if(AGGSIM_BENCHMARKS)
  add_subdirectory(bench/peers)
endif()
