aggsim_library(library . csv)
target_link_libraries(aggsim_library PUBLIC aggsim_sdk PRIVATE ${CSV_LIBRARY} ${UTF8PROC_LIBRARY})

aggsim_add_aggregate(aggsim-host SOURCES main.cpp)
target_link_libraries(aggsim-host PRIVATE aggsim_library aggsim_fmu)
