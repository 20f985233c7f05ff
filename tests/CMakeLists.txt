find_package(Catch2 2 REQUIRED)

add_library(aggsim_test_main STATIC support/catch_main.cpp)
target_link_libraries(aggsim_test_main PUBLIC Catch2::Catch2)
# Tests compile several times faster unoptimised; what they exercise is in optimised libraries.
target_compile_options(aggsim_test_main PUBLIC -O0)

# aggsim_test(NAME FOLDER LIBRARY...) makes build/tests/test_NAME of FOLDER/*_test.cpp.
function(aggsim_test name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE aggsim_test_main ${ARGN})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# Each folder of tests declares its own targets.
file(GLOB_RECURSE parts CONFIGURE_DEPENDS */tests.cmake)
foreach(part IN LISTS parts)
  include(${part})
endforeach()
