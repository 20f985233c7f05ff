aggsim_library(core core core/csv core/expression)
target_include_directories(aggsim_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/core/include>)
target_compile_features(aggsim_core PUBLIC cxx_std_20)
target_compile_options(aggsim_core PUBLIC -ffp-contract=off)
target_link_libraries(aggsim_core PUBLIC fmt::fmt PRIVATE ${CSV_LIBRARY})

set_property(GLOBAL PROPERTY AGGSIM_PROTO_DIR ${CMAKE_CURRENT_SOURCE_DIR})
aggsim_library(wire wire)
add_library(aggsim::wire ALIAS aggsim_wire)
aggsim_compile_protos(aggsim_wire ${CMAKE_CURRENT_SOURCE_DIR} aggsim/v1/types.proto aggsim/v1/protocol.proto)
target_link_libraries(aggsim_wire PUBLIC aggsim_core PkgConfig::zmq)
target_compile_definitions(aggsim_wire PRIVATE AGGSIM_VERSION="${PROJECT_VERSION}")

# See aggsim_link_shared_messages.
add_library(aggsim_messages_shared SHARED $<FILTER:$<TARGET_OBJECTS:aggsim_wire>,INCLUDE,\\.pb\\.cc>)
target_link_libraries(aggsim_messages_shared PRIVATE protobuf::libprotobuf)
set_target_properties(aggsim_messages_shared PROPERTIES OUTPUT_NAME aggsim_messages LINKER_LANGUAGE CXX)

aggsim_library(archive archive)
target_link_libraries(aggsim_archive PUBLIC aggsim_core PRIVATE PkgConfig::zip)
