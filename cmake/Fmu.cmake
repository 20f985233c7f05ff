# aggsim_add_fmu(NAME VERSION SOURCE CONTENTS OUTPUT) compiles the C file SOURCE for FMI 2 or 3, and zips it into
# OUTPUT with what is in the folder CONTENTS: a model description whose modelIdentifier is NAME, and any resources.
function(aggsim_add_fmu name version source contents output)
  set(stage ${CMAKE_CURRENT_BINARY_DIR}/${name}_fmu)
  set(platform ${CMAKE_SYSTEM_PROCESSOR}-linux)
  if(version EQUAL 2)
    set(platform linux64)
  endif()
  add_library(${name}_binary MODULE ${source})
  target_link_libraries(${name}_binary PRIVATE m)
  set_target_properties(${name}_binary PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${stage}/binaries/${platform})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${contents} ${contents}/*)
  list(FILTER files EXCLUDE REGEX "\\.c$")
  list(TRANSFORM files PREPEND ${contents}/ OUTPUT_VARIABLE originals)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${contents} ${stage}
    COMMAND ${CMAKE_COMMAND} -E chdir ${stage} ${CMAKE_COMMAND} -E tar cf ${output} --format=zip binaries ${files}
    DEPENDS ${name}_binary ${originals}
    VERBATIM)
  add_custom_target(${name}_fmu ALL DEPENDS ${output})
endfunction()
