# Packs the SSP system of docs/ssp.md, beside the example FMU.
block()
  set(examples ${PROJECT_BINARY_DIR}/lib/aggsim)
  set(stage ${PROJECT_BINARY_DIR}/ovens_ssp)
  file(MAKE_DIRECTORY ${stage}/resources)
  add_custom_command(
    OUTPUT ${examples}/ovens.ssp
    COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/configs/ovens.ssd SystemStructure.ssd
    COMMAND ${CMAKE_COMMAND} -E copy ${examples}/oven.fmu resources/oven.fmu
    COMMAND ${CMAKE_COMMAND} -E tar cf ${examples}/ovens.ssp --format=zip SystemStructure.ssd resources/oven.fmu
    WORKING_DIRECTORY ${stage}
    DEPENDS oven_fmu ${examples}/oven.fmu ${PROJECT_SOURCE_DIR}/configs/ovens.ssd
    VERBATIM)
  add_custom_target(ovens_ssp ALL DEPENDS ${examples}/ovens.ssp)
endblock()
