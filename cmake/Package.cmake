# `cpack` makes a Debian package of the installed tree.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The aggsim project")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs models whose components are separate processes, with repeatable results.
Holds the aggsim command, the standard types, the SDK, the manual and examples.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)

# dpkg-shlibdeps adds the libraries that the programs load. These are what it cannot see: what it takes to
# build against the SDK (see aggsimConfig.cmake.in), and to run an aggregate written in Python.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS
       "cmake (>= 3.25)" "g++ (>= 4:12)" make pkg-config libcsv-dev libfmt-dev libprotobuf-dev libzmq3-dev
       libpugixml-dev libutf8proc-dev libzip-dev protobuf-compiler python3 python3-protobuf)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS graphviz)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openssh-client, python3-zmq")
include(CPack)
