# Reads the settings in a project's CMake files, without configuring it:
#     cmake -DASCENDLAB_PROJECT=DIR -DASCENDLAB_REPLY=FILE -DASCENDLAB_SILENCED=COMMANDS -P npu_op_read.cmake
# The commands in ASCENDLAB_SILENCED do nothing, so nothing is run, built, fetched or written.
cmake_policy(VERSION 3.16)
foreach(name IN LISTS ASCENDLAB_SILENCED)
    function(${name})
    endfunction()
endforeach()
include("${CMAKE_CURRENT_LIST_DIR}/npu_op_settings.cmake")

macro(include name)
    get_filename_component(_ascendlab_file "${name}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
    get_filename_component(_ascendlab_file "${_ascendlab_file}" REALPATH)
    if(_ascendlab_file IN_LIST ASCENDLAB_READABLE)
        _include("${_ascendlab_file}")
    endif()
endmacro()

function(add_subdirectory folder)
    get_filename_component(CMAKE_CURRENT_SOURCE_DIR "${folder}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
    include(CMakeLists.txt)
endfunction()

function(project name)
    set(PROJECT_NAME "${name}" PARENT_SCOPE)
    set(PROJECT_SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}" PARENT_SCOPE)
endfunction()

function(npu_op_kernel_library library)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "SRC_BASE;TILING_LIBRARY" "")
    get_filename_component(base "${given_SRC_BASE}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
    _ascendlab_record("" kernel_base "${base}")
endfunction()

# Each record is written at once, so that an error further on loses none.
function(_ascendlab_record owner kind fields)
    _file(APPEND "${ASCENDLAB_REPLY}" "${kind}\t${fields}\n")
endfunction()

# Only the forms that read. In a script, CMake's own would start a relative path from the wrong folder.
function(file form)
    set(arguments ${ARGN})
    if(form MATCHES "^(READ|STRINGS)$")
        list(POP_FRONT arguments path result)
        get_filename_component(path "${path}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
        if(EXISTS "${path}")  # The build may write it first.
            _file(${form} "${path}" ${result} ${arguments})
            set(${result} "${${result}}" PARENT_SCOPE)
        endif()
    endif()
endfunction()

function(execute_process)
    cmake_parse_arguments(PARSE_ARGV 0 given "" "OUTPUT_VARIABLE" "")
    if(given_OUTPUT_VARIABLE)
        set(${given_OUTPUT_VARIABLE} "${ASCENDLAB_NOT_RUN}" PARENT_SCOPE)
    endif()
endfunction()

set(CMAKE_SOURCE_DIR "${ASCENDLAB_PROJECT}")
set(CMAKE_CURRENT_SOURCE_DIR "${ASCENDLAB_PROJECT}")
set(PROJECT_SOURCE_DIR "${ASCENDLAB_PROJECT}")
if(EXISTS "${ASCENDLAB_PROJECT}/CMakeLists.txt")
    include(CMakeLists.txt)
else()
    add_subdirectory(op_kernel)
endif()
_ascendlab_record("" variables "${vendor_name}\t${ASCEND_COMPUTE_UNIT}\t${ENABLE_BINARY_PACKAGE}")
