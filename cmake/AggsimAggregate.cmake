# aggsim_compile_protos(TARGET ROOT PROTO...) adds the C++ of those .proto files to TARGET. They may import
# "aggsim/v1/types.proto". Include each as "PATH_FROM_ROOT.pb.h", or as "NAME.pb.h" if it lies outside ROOT.
function(aggsim_compile_protos target root)
  set(out ${CMAKE_CURRENT_BINARY_DIR}/${target}_messages)
  file(MAKE_DIRECTORY ${out})
  get_property(standard_protos GLOBAL PROPERTY AGGSIM_PROTO_DIR)
  foreach(proto IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH proto NORMALIZE)
    set(base ${root})
    cmake_path(IS_PREFIX base ${proto} NORMALIZE is_under_root)
    if(NOT is_under_root)
      cmake_path(GET proto PARENT_PATH base)
    endif()
    cmake_path(RELATIVE_PATH proto BASE_DIRECTORY ${base} OUTPUT_VARIABLE stem)
    cmake_path(REMOVE_EXTENSION stem LAST_ONLY)
    add_custom_command(
      OUTPUT ${out}/${stem}.pb.cc ${out}/${stem}.pb.h
      COMMAND protobuf::protoc --cpp_out=${out} -I${base} -I${standard_protos} ${proto}
      DEPENDS ${proto}
      VERBATIM)
    target_sources(${target} PRIVATE ${out}/${stem}.pb.cc ${out}/${stem}.pb.h)
  endforeach()
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
  target_link_libraries(${target} PUBLIC protobuf::libprotobuf)
endfunction()

# aggsim_add_aggregate(NAME SOURCES FILE... [PROTOS FILE...]) builds an executable that a model can name
# in `command`, with the messages of its own .proto files.
function(aggsim_add_aggregate name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;PROTOS")
  add_executable(${name} ${given_SOURCES} ${given_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE aggsim::sdk)
  if(given_PROTOS)
    aggsim_compile_protos(${name} ${CMAKE_CURRENT_SOURCE_DIR} ${given_PROTOS})
    # It has the C++ of aggsim/v1/types.proto.
    target_link_libraries(${name} PRIVATE aggsim::wire)
  endif()
endfunction()
