# ascendc_library and its companions, as projects include them without find_package(ASC).
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
if(NOT DEFINED SOC_VERSION)
  _ascendlab_say(FATAL_ERROR "Set SOC_VERSION before ascendc.cmake is included, such as with -DSOC_VERSION=Ascend910B1."
    "请在包含ascendc.cmake之前设置SOC_VERSION，例如-DSOC_VERSION=Ascend910B1。")
endif()
if(NOT EXISTS "${ASCEND_CANN_PACKAGE_PATH}")
  _ascendlab_say(FATAL_ERROR
    "ASCEND_CANN_PACKAGE_PATH is '${ASCEND_CANN_PACKAGE_PATH}', which is not there. Set it to $ASCEND_HOME_PATH."
    "ASCEND_CANN_PACKAGE_PATH是'${ASCEND_CANN_PACKAGE_PATH}'，该路径不存在。请把它设为$ASCEND_HOME_PATH。")
endif()
_ascendlab_find_chip(ASCENDLAB_CHIP SOC_VERSION "${SOC_VERSION}")
_ascendlab_watch_compiles()
if(NOT RUN_MODE)
  set(RUN_MODE npu)
endif()
include(GNUInstallDirs)

if(NOT TARGET host_intf_pub)
  add_library(host_intf_pub INTERFACE)
  _ascendlab_use_toolkit(host_intf_pub)
  target_compile_options(host_intf_pub INTERFACE -fPIC $<$<COMPILE_LANGUAGE:CXX>:-std=c++17>)
  target_compile_definitions(host_intf_pub INTERFACE _GLIBCXX_USE_CXX11_ABI=0 ASCENDLAB_BUILD_FOR=${ASCENDLAB_CHIP})
endif()

function(ascendc_library name type)
  string(TOUPPER "${type}" type)
  _ascendlab_check_library_type(${type})
  set(headers "${CMAKE_BINARY_DIR}/include/${name}")
  file(MAKE_DIRECTORY "${headers}")

  # As with CANN, the kernels get what the ascendc_* functions give them, and nothing from their directory.
  add_library(${name}_kernels OBJECT ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  set_target_properties(${name}_kernels PROPERTIES INCLUDE_DIRECTORIES "" COMPILE_OPTIONS "")
  target_compile_options(${name}_kernels PRIVATE -std=c++17 --run-mode=${RUN_MODE} -xasc)
  target_compile_definitions(${name}_kernels PRIVATE
    ASCENDLAB_COMPILE_WITH_BISHENG ASCENDLAB_BUILD_FOR=${ASCENDLAB_CHIP} "GEN_ACLRT=${headers}")
  target_include_directories(${name}_kernels PRIVATE "${headers}")
  # Compiling the kernels writes the headers. Ninja holds other sources back only for a custom target.
  add_custom_target(${name}_headers)
  add_dependencies(${name}_headers ${name}_kernels)

  add_library(${name} ${type} $<TARGET_OBJECTS:${name}_kernels>)
  add_dependencies(${name} ${name}_headers)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX
    ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
  _ascendlab_use_toolkit(${name})
  target_include_directories(${name} INTERFACE "${headers}")
  target_compile_definitions(${name} INTERFACE ASCENDLAB_BUILD_FOR=${ASCENDLAB_CHIP})
  target_link_libraries(${name} PRIVATE $<BUILD_INTERFACE:host_intf_pub>)
  if(RUN_MODE STREQUAL "cpu")
    find_package(tikicpulib REQUIRED PATHS "${ASCENDLAB_ROOT}/tools/tikicpulib/lib/cmake")
    target_link_libraries(${name} INTERFACE tikicpulib::${ASCENDLAB_CHIP})
  endif()
  install(TARGETS ${name} DESTINATION "${CMAKE_INSTALL_LIBDIR}")
  install(DIRECTORY "${CMAKE_BINARY_DIR}/include/" DESTINATION include)
endfunction()
