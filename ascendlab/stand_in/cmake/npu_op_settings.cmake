# The calls that describe a project's kernels. Each adds a record for projects/cmake_settings.py:
# a line of fields with tabs between them. A field may be a CMake list.
include("${CMAKE_CURRENT_LIST_DIR}/say.cmake")

function(_ascendlab_record owner kind fields)
    set_property(GLOBAL APPEND_STRING PROPERTY "ASCENDLAB_RECORDS_${owner}" "${kind}\t${fields}\n")
    _ascendlab_share_kernel_records()
endfunction()

# Options may be given before or after their library joins a package.
function(_ascendlab_share_kernel_records)
    get_property(packages GLOBAL PROPERTY ASCENDLAB_PACKAGES)
    foreach(package IN LISTS packages)
        get_property(records GLOBAL PROPERTY ASCENDLAB_RECORDS_)
        get_property(libraries TARGET ${package}_operators PROPERTY ASCENDLAB_KERNEL_LIBRARIES)
        foreach(library IN LISTS libraries)
            get_property(more GLOBAL PROPERTY ASCENDLAB_RECORDS_${library})
            string(APPEND records "${more}")
        endforeach()
        set_property(TARGET ${package}_operators PROPERTY ASCENDLAB_KERNEL_RECORDS "${records}")
    endforeach()
endfunction()

function(_ascendlab_record_options operator)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" "COMPUTE_UNIT;OPTIONS")
    if(given_UNPARSED_ARGUMENTS)
        _ascendlab_say(FATAL_ERROR "The compile options of ${operator} must come after the word OPTIONS."
            "${operator}的编译选项必须写在OPTIONS之后。")
    endif()
    _ascendlab_record("" options "${operator}\t${given_COMPUTE_UNIT}\t${CMAKE_CURRENT_SOURCE_DIR}\t${given_OPTIONS}")
endfunction()

function(add_ops_compile_options operator)
    _ascendlab_record_options("${operator}" ${ARGN})
endfunction()

function(npu_op_kernel_options library operator)
    if(NOT "OPTIONS" IN_LIST ARGN)
        _ascendlab_say(FATAL_ERROR "Write npu_op_kernel_options(<library> <operator or ALL> OPTIONS <option>...)."
            "请写成npu_op_kernel_options(<库> <算子或ALL> OPTIONS <选项>...)。")
    endif()
    _ascendlab_record_options("${operator}" ${ARGN})
endfunction()

function(npu_op_kernel_sources library)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "OP_TYPE;KERNEL_DIR;KERNEL_FILE" "COMPUTE_UNIT")
    if(DEFINED given_OP_TYPE AND NOT DEFINED given_KERNEL_FILE OR (DEFINED given_KERNEL_FILE AND NOT DEFINED given_OP_TYPE))
        _ascendlab_say(FATAL_ERROR "npu_op_kernel_sources takes OP_TYPE and KERNEL_FILE together, or neither."
            "npu_op_kernel_sources的OP_TYPE和KERNEL_FILE要么同时给出，要么都不给。")
    endif()
    _ascendlab_record("${library}" kernel_source
        "${given_OP_TYPE}\t${given_COMPUTE_UNIT}\t${given_KERNEL_DIR}\t${given_KERNEL_FILE}")
endfunction()
