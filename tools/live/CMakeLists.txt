aggsim_library(live .)
target_link_libraries(aggsim_live PUBLIC aggsim_report PRIVATE ${CMAKE_DL_LIBS})

file(GLOB page_files CONFIGURE_DEPENDS page/*)
aggsim_embed_files(aggsim_live ${page_files})

add_library(aggsim_http_server MODULE http/http_server.cpp)
target_include_directories(aggsim_http_server PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(aggsim_http_server PRIVATE PkgConfig::httplib fmt::fmt Threads::Threads)
target_link_options(aggsim_http_server PRIVATE LINKER:--no-undefined)
set_target_properties(aggsim_http_server PROPERTIES PREFIX "" OUTPUT_NAME http_server CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/aggsim)
