# The package lies at the same place in a build tree as in an installed one, where aggsim finds it.
set(packages ${PROJECT_BINARY_DIR}/lib/aggsim/python)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py aggsim/*.py aggsim/*.pyi
     aggsim/py.typed)
foreach(source IN LISTS sources)
  add_custom_command(
    OUTPUT ${packages}/${source}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${packages}/${source}
    DEPENDS ${source}
    VERBATIM)
endforeach()
list(TRANSFORM sources PREPEND ${packages}/ OUTPUT_VARIABLE copies)

# What protoc writes for the .proto files in aggsim/v1 belongs to this package, and users' messages import it.
set(protos ${PROJECT_SOURCE_DIR}/proto/aggsim/v1/types.proto ${PROJECT_SOURCE_DIR}/proto/aggsim/v1/protocol.proto)
set(messages ${packages}/aggsim/v1/types_pb2.py ${packages}/aggsim/v1/protocol_pb2.py)
file(MAKE_DIRECTORY ${packages})
add_custom_command(
  OUTPUT ${messages}
  COMMAND protobuf::protoc --python_out=${packages} -I${PROJECT_SOURCE_DIR}/proto ${protos}
  DEPENDS ${protos}
  VERBATIM)

file(GLOB kernel_sources CONFIGURE_DEPENDS kernel/*.cpp)
aggsim_python_extension(kernel ${kernel_sources})
target_link_libraries(aggsim_python_kernel PRIVATE aggsim_c_static)
# The package's folder then has all of aggsim that its extensions load.
set_target_properties(aggsim_messages_shared PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${packages}/aggsim)

configure_file(aggsim-python ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/aggsim-python COPYONLY)
add_custom_target(aggsim_python ALL DEPENDS ${copies} ${messages})
add_dependencies(aggsim_python aggsim_python_kernel)
