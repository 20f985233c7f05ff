aggsim_library(report .)
target_link_libraries(aggsim_report PUBLIC aggsim_simulation)

file(GLOB page_files CONFIGURE_DEPENDS page/*)
aggsim_embed_files(aggsim_report ${page_files} ${CHART_JS})
target_compile_definitions(aggsim_report PRIVATE AGGSIM_VERSION="${PROJECT_VERSION}")
