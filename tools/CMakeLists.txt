add_subdirectory(report)

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(aggsim ${command_sources})
aggsim_unity_build(aggsim)
aggsim_optimise_lightly(aggsim aggsim_report)
add_executable(aggsim::aggsim ALIAS aggsim)
target_link_libraries(aggsim PRIVATE aggsim_conform aggsim_report aggsim_experiment aggsim_ssp Boost::program_options)
target_compile_definitions(aggsim PRIVATE AGGSIM_VERSION="${PROJECT_VERSION}")
include(templates/embed.cmake)
target_include_directories(aggsim PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
# The command is of no use without the standard types beside it, and starts Python hosts through the package.
add_dependencies(aggsim aggsim_python aggsim-host)

if(AGGSIM_BENCHMARKS)
  add_subdirectory(bench/peers)
endif()
