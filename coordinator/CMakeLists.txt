aggsim_library(common common)
target_include_directories(aggsim_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include)
target_link_libraries(aggsim_common PUBLIC aggsim_core)

aggsim_library(model model)
target_link_libraries(aggsim_model PUBLIC aggsim_core PRIVATE yaml-cpp)

aggsim_library(sync sync)
target_link_libraries(aggsim_sync PUBLIC aggsim_core)

aggsim_library(results results)
target_link_libraries(aggsim_results PUBLIC aggsim_common PRIVATE aggsim_wire nlohmann_json::nlohmann_json)

aggsim_library(records records)
target_link_libraries(aggsim_records PUBLIC aggsim_results)

aggsim_library(hosts launch transport recovery hosts)
target_link_libraries(aggsim_hosts PUBLIC aggsim_common aggsim_wire Threads::Threads PRIVATE ${ZSTD_LIBRARY})

aggsim_library(binding binding)
target_link_libraries(aggsim_binding PUBLIC aggsim_hosts aggsim_model aggsim_records PRIVATE ${UDUNITS_LIBRARY})

aggsim_library(simulation simulation watch)
target_link_libraries(aggsim_simulation PUBLIC aggsim_binding aggsim_sync)

aggsim_library(experiment experiment)
aggsim_compile_protos(aggsim_experiment ${CMAKE_CURRENT_SOURCE_DIR}/experiment experiment/saved.proto)
target_link_libraries(aggsim_experiment PUBLIC aggsim_simulation PRIVATE Boost::headers nlohmann_json::nlohmann_json)
target_compile_definitions(aggsim_experiment PRIVATE AGGSIM_VERSION="${PROJECT_VERSION}")

aggsim_library(conform conform)
target_link_libraries(aggsim_conform PUBLIC aggsim_simulation)

aggsim_library(ssp ssp)
target_link_libraries(aggsim_ssp PUBLIC aggsim_simulation PRIVATE aggsim_archive pugixml::pugixml yaml-cpp)

aggsim_library(capture capture)
aggsim_compile_protos(aggsim_capture ${CMAKE_CURRENT_SOURCE_DIR}/capture capture/capture.proto)
target_link_libraries(aggsim_capture PUBLIC aggsim_ssp PRIVATE ${ZSTD_LIBRARY} ZLIB::ZLIB)

aggsim_library(engine_objects engine)
target_link_libraries(aggsim_engine_objects PUBLIC aggsim_experiment aggsim_ssp
                      PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# The interface for programs. It is shared, so that they need none of the packages that it is built with.
add_library(aggsim_engine SHARED $<TARGET_OBJECTS:aggsim_engine_objects>)
add_library(aggsim::engine ALIAS aggsim_engine)
target_include_directories(aggsim_engine PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/proto/core/include>)
target_compile_features(aggsim_engine PUBLIC cxx_std_20)
aggsim_link_shared_messages(aggsim_engine)
target_link_libraries(aggsim_engine PRIVATE aggsim_engine_objects)
target_link_options(aggsim_engine PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic-functions)
set_target_properties(aggsim_engine PROPERTIES EXPORT_NAME engine SOVERSION ${PROJECT_VERSION_MAJOR}
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/aggsim/python/aggsim)
add_dependencies(aggsim_engine aggsim-host aggsim_embedded_host)

aggsim_optimise_lightly(aggsim_engine_objects aggsim_binding aggsim_ssp aggsim_model aggsim_experiment aggsim_conform)
# Unless -O2 removes it, Boost.Math's start-up code throws under valgrind, which lacks the range of long double.
set_source_files_properties(experiment/mean.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS $<$<CONFIG:Release,>:-O2>)
