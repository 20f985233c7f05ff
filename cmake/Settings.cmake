# How aggsim's own code is compiled, and where it goes.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# A fused multiply-add rounds differently, which would make results depend on the compiler's choices.
add_compile_options(-ffp-contract=off -fno-semantic-interposition -Wall -Wextra -Wno-missing-field-initializers)
# Inside a project that sets no build type, aggsim would otherwise be several times slower.
add_compile_options($<$<CONFIG:>:-O2>)
if(AGGSIM_WERROR)
  add_compile_options(-Werror)
endif()
add_link_options(LINKER:--as-needed)

# Compiles each folder's sources as one translation unit, since most of a small file's time goes to the same
# headers. Names in an unnamed namespace must therefore be unique in their folder.
function(aggsim_unity_build target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# For code that runs once a run, and not once an event or a window. It compiles in half the time.
function(aggsim_optimise_lightly)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release,>:-O1>)
  endforeach()
endfunction()

# aggsim_library(NAME FOLDER...) makes the static library aggsim_NAME of the sources in those folders.
# Private headers are included by their path from the top of the project.
function(aggsim_library name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(aggsim_${name} STATIC ${sources})
  aggsim_unity_build(aggsim_${name})
  target_include_directories(aggsim_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
endfunction()

# Makes TARGET depend on every target that has so far been declared in FOLDER, or below it.
function(aggsim_depend_on_folder target folder)
  get_directory_property(others DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM others ${target})
  if(others)
    add_dependencies(${target} ${others})
  endif()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    aggsim_depend_on_folder(${target} ${child})
  endforeach()
endfunction()

# Sets VARIABLE to the text of FILE as a C++ string literal. A change to the file configures the build again.
function(aggsim_literal_of variable file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  set(${variable} "R\"embedded(${text})embedded\"" PARENT_SCOPE)
endfunction()

# aggsim_embed_files(TARGET FILE...) lets its sources include each file as a string, by the name FILE.inc.
function(aggsim_embed_files target)
  foreach(file IN LISTS ARGN)
    aggsim_literal_of(literal ${file})
    cmake_path(GET file FILENAME name)
    file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "@literal@" @ONLY)
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
