aggsim_library(export .)
target_link_libraries(aggsim_export PUBLIC aggsim_engine_objects
                      PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml PkgConfig::zip)
target_compile_definitions(aggsim_export PRIVATE AGGSIM_VERSION="${PROJECT_VERSION}")
aggsim_optimise_lightly(aggsim_export)

# What `aggsim export` puts into each FMU, for both versions of FMI.
add_library(aggsim_fmu_binary MODULE binary/instance.c binary/fmi2.c binary/fmi3.c)
target_compile_definitions(aggsim_fmu_binary PRIVATE _GNU_SOURCE)
target_compile_options(aggsim_fmu_binary PRIVATE -Wno-unused-parameter)
set_target_properties(aggsim_fmu_binary PROPERTIES PREFIX "" OUTPUT_NAME fmu_binary C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/aggsim)
add_dependencies(aggsim_export aggsim_fmu_binary)
