pkg_check_modules(python REQUIRED IMPORTED_TARGET python3>=3.9)

# aggsim_link_shared_messages(TARGET), before its other libraries. Protocol Buffers aborts if a message is
# registered twice, so libraries that one process may load together take the messages from one shared library.
function(aggsim_link_shared_messages target)
  target_link_libraries(${target} PRIVATE -Wl,--push-state,--no-as-needed aggsim_messages_shared -Wl,--pop-state)
endfunction()

# aggsim_python_extension(NAME SOURCE...) makes the target aggsim_python_NAME, which is the module aggsim._NAME.
# It uses the limited API, so one build serves every Python from 3.9 on.
function(aggsim_python_extension name)
  set(target aggsim_python_${name})
  add_library(${target} MODULE ${ARGN})
  aggsim_unity_build(${target})
  target_compile_definitions(${target} PRIVATE Py_LIMITED_API=0x03090000 PY_SSIZE_T_CLEAN)
  aggsim_link_shared_messages(${target})
  target_link_libraries(${target} PRIVATE PkgConfig::python)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME _${name} SUFFIX .abi3.so
                        CXX_VISIBILITY_PRESET hidden BUILD_RPATH_USE_ORIGIN ON
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/aggsim/python/aggsim)
endfunction()
