aggsim_library(report .)
target_link_libraries(aggsim_report PUBLIC aggsim_simulation)

# page.cpp includes each of these files as a string.
file(GLOB page_files CONFIGURE_DEPENDS page/*)
foreach(file IN LISTS page_files CHART_JS)
  aggsim_literal_of(literal ${file})
  cmake_path(GET file FILENAME name)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT "@literal@" @ONLY)
endforeach()
target_include_directories(aggsim_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
target_compile_definitions(aggsim_report PRIVATE AGGSIM_VERSION="${PROJECT_VERSION}")
