# Every package named here is listed in tools/packages/build.txt.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Protobuf REQUIRED GLOBAL)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options)
find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_package(pugixml REQUIRED GLOBAL)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET GLOBAL libzip)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(zmq REQUIRED IMPORTED_TARGET GLOBAL libzmq)
# Its other flags are for libraries that only it uses. CMake 3.25 reads them differently on a second run,
# which would compile everything again.
set_target_properties(PkgConfig::zmq PROPERTIES INTERFACE_COMPILE_OPTIONS ""
                                                INTERFACE_INCLUDE_DIRECTORIES ${zmq_INCLUDEDIR})
find_path(CPPZMQ_INCLUDE_DIR zmq.hpp REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(DATE_INCLUDE_DIR date/date.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_library(UDUNITS_LIBRARY udunits2 REQUIRED)
# Static, since the shared libraries come in a package with MPI and PETSc, which no run needs.
find_library(CVODE_LIBRARY libsundials_cvode.a REQUIRED)
find_library(KINSOL_LIBRARY libsundials_kinsol.a REQUIRED)
find_file(CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)
