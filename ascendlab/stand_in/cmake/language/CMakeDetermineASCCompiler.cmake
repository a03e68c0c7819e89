if(NOT CMAKE_ASC_COMPILER)
  set(CMAKE_ASC_COMPILER "${ASCENDLAB_ROOT}/bin/bisheng")
endif()
get_filename_component(CMAKE_ASC_COMPILER "${CMAKE_ASC_COMPILER}" PROGRAM)
if(NOT EXISTS "${CMAKE_ASC_COMPILER}")
  _ascendlab_say(FATAL_ERROR "CMAKE_ASC_COMPILER names no program. Leave it unset, for the emulated bisheng."
    "CMAKE_ASC_COMPILER指定的程序不存在。不设置它，即可使用仿真的bisheng。")
endif()
if(NOT CMAKE_ASC_SOURCE_FILE_EXTENSIONS)
  set(CMAKE_ASC_SOURCE_FILE_EXTENSIONS asc)
endif()
set(CMAKE_ASC_COMPILER_ENV_VAR ASC)
configure_file("${CMAKE_CURRENT_LIST_DIR}/CMakeASCCompiler.cmake.in"
               "${CMAKE_PLATFORM_INFO_DIR}/CMakeASCCompiler.cmake" @ONLY)
