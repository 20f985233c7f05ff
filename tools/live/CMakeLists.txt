aggsim_library(live .)
target_link_libraries(aggsim_live PUBLIC aggsim_report PRIVATE PkgConfig::httplib)

file(GLOB page_files CONFIGURE_DEPENDS page/*)
aggsim_embed_files(aggsim_live ${page_files})
