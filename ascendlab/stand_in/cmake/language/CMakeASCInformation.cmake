# How CMake compiles and links the ASC language.
if(NOT CMAKE_ASC_RUN_MODE)
  set(CMAKE_ASC_RUN_MODE npu)
elseif(NOT CMAKE_ASC_RUN_MODE MATCHES "^(npu|cpu|sim)$")
  _ascendlab_say(FATAL_ERROR "CMAKE_ASC_RUN_MODE is npu, cpu or sim, and not '${CMAKE_ASC_RUN_MODE}'."
    "CMAKE_ASC_RUN_MODE应为npu、cpu或sim，不能是'${CMAKE_ASC_RUN_MODE}'。")
endif()
if(NOT CMAKE_ASC_RUN_MODE STREQUAL "npu" AND NOT CMAKE_ASC_ARCHITECTURES)
  _ascendlab_say(FATAL_ERROR
    "The run mode ${CMAKE_ASC_RUN_MODE} needs an architecture. For Atlas A2, add -DCMAKE_ASC_ARCHITECTURES=dav-2201."
    "运行模式${CMAKE_ASC_RUN_MODE}需要指定架构。对于Atlas A2，请加上-DCMAKE_ASC_ARCHITECTURES=dav-2201。")
endif()
# The projects of CANN 8 name a chip, and pass this variable to --npu-arch themselves.
if(NOT CCE_AICORE_ARCH)
  set(CCE_AICORE_ARCH "${ASCENDLAB_ARCHITECTURE_${SOC_VERSION}}")
endif()
if(NOT CMAKE_ASC_STANDARD)
  set(CMAKE_ASC_STANDARD 17)
endif()

set(CMAKE_ASC_FLAGS_INIT "$ENV{ASCFLAGS} ${CMAKE_ASC_FLAGS_INIT}")
set(CMAKE_ASC_FLAGS_DEBUG_INIT "-O0 -g")
set(CMAKE_ASC_FLAGS_RELEASE_INIT "-O3 -DNDEBUG")
set(CMAKE_ASC_FLAGS_RELWITHDEBINFO_INIT "-O2 -g -DNDEBUG")
cmake_initialize_per_config_variable(CMAKE_ASC_FLAGS "Options for the ASC compiler")

set(_asc_options "-std=c++${CMAKE_ASC_STANDARD} --run-mode=${CMAKE_ASC_RUN_MODE}")
if(CMAKE_ASC_ARCHITECTURES)
  string(APPEND _asc_options " --npu-arch=${CMAKE_ASC_ARCHITECTURES}")
endif()
if(CMAKE_ASC_RUN_MODE STREQUAL "cpu")
  string(APPEND _asc_options " -g")
endif()
if(CMAKE_ASC_ENABLE_SIMT)
  string(APPEND _asc_options " --enable-simt")
endif()
if(NOT CMAKE_ASC_RUN_MODE STREQUAL "npu")
  link_directories("${ASCENDLAB_ROOT}/lib64")
endif()

set(CMAKE_ASC_OUTPUT_EXTENSION .o)
set(CMAKE_INCLUDE_FLAG_ASC "-I")
set(CMAKE_INCLUDE_SYSTEM_FLAG_ASC "-isystem ")
set(CMAKE_ASC_LINKER_WRAPPER_FLAG "-Xlinker" " ")
set(CMAKE_SHARED_LIBRARY_CREATE_ASC_FLAGS "-shared")
set(CMAKE_SHARED_LIBRARY_SONAME_ASC_FLAG "-Wl,-soname,")
foreach(_asc_kind EXECUTABLE SHARED_LIBRARY)
  set(CMAKE_${_asc_kind}_RUNTIME_ASC_FLAG "-Wl,-rpath,")
  set(CMAKE_${_asc_kind}_RUNTIME_ASC_FLAG_SEP ":")
  set(CMAKE_${_asc_kind}_RPATH_LINK_ASC_FLAG "-Wl,-rpath-link,")
endforeach()

if(CMAKE_VERSION VERSION_LESS 3.20)
  set(CMAKE_DEPFILE_FLAGS_ASC "-MD -MT <OBJECT> -MF <DEPFILE>")
else()
  set(CMAKE_DEPFILE_FLAGS_ASC "-MD -MT <DEP_TARGET> -MF <DEP_FILE>")
  set(CMAKE_ASC_DEPFILE_FORMAT gcc)
  set(CMAKE_ASC_DEPENDS_USE_COMPILER TRUE)
endif()

# A compiler cache in front of bisheng would not see its rewrite, and bisheng has a cache of its own.
set(CMAKE_ASC_COMPILE_OBJECT
  "<CMAKE_ASC_COMPILER> ${_asc_options} <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> -c -x asc <SOURCE>")
set(CMAKE_ASC_LINK_EXECUTABLE
  "<CMAKE_ASC_COMPILER> <FLAGS> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
set(CMAKE_ASC_CREATE_SHARED_MODULE
  "<CMAKE_ASC_COMPILER> -shared <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
set(CMAKE_ASC_CREATE_SHARED_LIBRARY "${CMAKE_ASC_CREATE_SHARED_MODULE} <SONAME_FLAG><TARGET_SONAME>")
set(CMAKE_ASC_CREATE_STATIC_LIBRARY "<CMAKE_ASC_COMPILER> -lib <OBJECTS> -o <TARGET>")
set(CMAKE_ASC_INFORMATION_LOADED 1)
