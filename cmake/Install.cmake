# The installed tree. It has the layout of a build tree, and nothing in it names its own place, so it can
# be moved. Its folders are therefore fixed, and not those of GNUInstallDirs.
include(CMakePackageConfigHelpers)
set(package_folder lib/cmake/aggsim)

# The command, and beside it the programs that a model may name without a path.
install(TARGETS aggsim EXPORT aggsim RUNTIME DESTINATION bin)
install(TARGETS aggsim-host RUNTIME DESTINATION bin)
get_directory_property(examples DIRECTORY aggregates/examples BUILDSYSTEM_TARGETS)
foreach(example IN LISTS examples)
  get_target_property(kind ${example} TYPE)
  if(kind STREQUAL EXECUTABLE)
    install(TARGETS ${example} RUNTIME DESTINATION bin)
  endif()
endforeach()
foreach(example oven chassis wheel)
  install(FILES ${PROJECT_BINARY_DIR}/lib/aggsim/${example}.fmu DESTINATION lib/aggsim)
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/lib/aggsim/ovens.ssp DESTINATION lib/aggsim)

# The SDK and the standard types. Only aggsim::sdk and aggsim::library are for users to name; they need the rest.
set(parts sdk core wire standard library fmu solver archive)
set(names sdk core wire library library_types fmu solver archive)
foreach(part name IN ZIP_LISTS parts names)
  set_target_properties(aggsim_${part} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS aggsim_${part} EXPORT aggsim ARCHIVE DESTINATION lib INCLUDES DESTINATION include)
endforeach()
# So that users need not install SUNDIALS, whose package brings MPI and PETSc.
install(FILES ${CVODE_LIBRARY} ${KINSOL_LIBRARY} DESTINATION lib/aggsim)
install(DIRECTORY aggregates/sdk/include/ aggregates/standard/include/ proto/core/include/ DESTINATION include)
install(DIRECTORY proto/aggsim DESTINATION include)
install(FILES ${PROJECT_BINARY_DIR}/proto/aggsim_wire_messages/aggsim/v1/types.pb.h DESTINATION include/aggsim/v1)

# The C interface, and the Python package over it.
install(TARGETS aggsim_c EXPORT aggsim LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(DIRECTORY aggregates/c/include/ DESTINATION include)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/aggsim/python DESTINATION lib/aggsim PATTERN __pycache__ EXCLUDE)
install(PROGRAMS aggregates/python/aggsim-python DESTINATION bin)

# The engine, for programs that drive models.
install(TARGETS aggsim_engine EXPORT aggsim LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(TARGETS aggsim_messages_shared EXPORT aggsim LIBRARY DESTINATION lib/aggsim/python/aggsim)
install(DIRECTORY coordinator/include/ DESTINATION include)
install(TARGETS aggsim_embedded_host aggsim_fmu_binary aggsim_http_server LIBRARY DESTINATION lib/aggsim)

# The manual, and what there is to copy from.
install(DIRECTORY docs/ DESTINATION share/doc/aggsim)
install(DIRECTORY configs aggregates/examples DESTINATION share/aggsim USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE PATTERN CMakeLists.txt EXCLUDE)

# find_package(aggsim), first in the build tree and then in the installed one.
set(build_package ${PROJECT_BINARY_DIR}/${package_folder})
set(proto_folder ${PROJECT_SOURCE_DIR}/proto)
configure_file(cmake/aggsimConfig.cmake.in ${build_package}/aggsimConfig.cmake @ONLY)
configure_file(cmake/AggsimAggregate.cmake ${build_package}/AggsimAggregate.cmake COPYONLY)
write_basic_package_version_file(${build_package}/aggsimConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
export(EXPORT aggsim NAMESPACE aggsim:: FILE ${build_package}/aggsimTargets.cmake)

set(proto_folder "\${CMAKE_CURRENT_LIST_DIR}/../../../include")
configure_file(cmake/aggsimConfig.cmake.in ${PROJECT_BINARY_DIR}/to_install/aggsimConfig.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/to_install/aggsimConfig.cmake ${build_package}/aggsimConfigVersion.cmake
              cmake/AggsimAggregate.cmake
        DESTINATION ${package_folder})
install(EXPORT aggsim NAMESPACE aggsim:: FILE aggsimTargets.cmake DESTINATION ${package_folder})
