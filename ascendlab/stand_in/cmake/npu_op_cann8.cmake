# Builds a project that CANN 8's msopgen made. CMake reads this file at the end of that project's `project()`.
# The project's cmake/ folder drives the inner tools of CANN's compiler, which have no stand-ins. So this file makes
# the targets that build.sh asks for, and `op_build` takes the settings from the project's CMake files.
include("${CMAKE_CURRENT_LIST_DIR}/say.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/npu_op_target.cmake")
_ascendlab_say(STATUS "This is a project of CANN 8's msopgen. It is built for ascendlab's emulator, and not for an NPU."
    "这是CANN 8的msopgen生成的工程。构建产物用于ascendlab的仿真器，不能在NPU上运行。")

if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
    set(CMAKE_INSTALL_PREFIX "${CMAKE_BINARY_DIR}" CACHE PATH "" FORCE)
endif()
get_system_info(_ascendlab_system)
set(_ascendlab_package "${CMAKE_INSTALL_PREFIX}/custom_opp_${_ascendlab_system}.run")
if(ASCEND_PACK_SHARED_LIBRARY)
    set(_ascendlab_package "${CMAKE_BINARY_DIR}/ascendlab/opp/opapi.cpp")
endif()
file(GLOB _ascendlab_sources CONFIGURE_DEPENDS op_host/*.cpp op_host/*.cc)
_ascendlab_build_step(opp "${_ascendlab_package}"
    ARGUMENTS --project "${CMAKE_SOURCE_DIR}" --build-dir "${CMAKE_BINARY_DIR}"
    DEPENDS "${CMAKE_BINARY_DIR}/CMakeCache.txt" ${_ascendlab_sources})
if(ASCEND_PACK_SHARED_LIBRARY)
    _ascendlab_library_package(opp SHARED "${_ascendlab_package}" "${CMAKE_INSTALL_PREFIX}/op_api")
else()
    _ascendlab_run_targets(opp "${_ascendlab_package}" "${CMAKE_INSTALL_PREFIX}")
endif()
if(ENABLE_BINARY_PACKAGE AND NOT ENABLE_CROSS_COMPILE)
    file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/op_kernel/binary")  # build.sh installs the package if it sees this.
endif()

# A macro's return() ends its caller, so the project's CMakeLists.txt stops at its first include().
macro(include)
    return()
endmacro()
