# Runs the CMakeLists.txt of an operator's kernel tests as a script, and writes each case that it adds to
# ${ASCENDLAB_CASES}: five lines, which kernel_cases.py reads.
cmake_minimum_required(VERSION 3.16)
set(OP_KERNEL_UT TRUE)

function(AddOpsTestCase)
    cmake_parse_arguments(CASE "" "OP_NAME;OTHER_COMPILE_OPTIONS" "SOC_VERSION;TILING_SRC_FILES;UT_SRC_FILES" ${ARGN})
    foreach(field OP_NAME SOC_VERSION OTHER_COMPILE_OPTIONS TILING_SRC_FILES UT_SRC_FILES)
        string(REPLACE "\n" " " value "${CASE_${field}}")
        file(APPEND "${ASCENDLAB_CASES}" "${value}\n")
    endforeach()
endfunction()

function(AddOpTestCase name chips options tiling_files)
    AddOpsTestCase(OP_NAME ${name} SOC_VERSION ${chips} OTHER_COMPILE_OPTIONS "${options}"
                   TILING_SRC_FILES ${tiling_files})
endfunction()

include("${CMAKE_CURRENT_SOURCE_DIR}/CMakeLists.txt")
