aggsim_library(library . pool station)
target_link_libraries(aggsim_library PUBLIC aggsim_solver PRIVATE ${UTF8PROC_LIBRARY})

aggsim_add_aggregate(aggsim-host SOURCES main.cpp)
target_link_libraries(aggsim-host PRIVATE aggsim_library aggsim_fmu)
