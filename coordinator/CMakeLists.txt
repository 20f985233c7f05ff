aggsim_library(model model)
target_link_libraries(aggsim_model PUBLIC aggsim_core PRIVATE yaml-cpp)
