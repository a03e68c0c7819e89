# The environment names this as CMAKE_TOOLCHAIN_FILE, which is the one way into a project that calls no find_package.
# It does nothing unless the project is one of CANN 8's msopgen, and no real toolkit has been set up since.
if(EXISTS "${CMAKE_SOURCE_DIR}/op_host/CMakeLists.txt" AND IS_DIRECTORY "${CMAKE_SOURCE_DIR}/op_kernel"
        AND (EXISTS "$ENV{ASCEND_HOME_PATH}/ascendlab.info" OR NOT EXISTS "$ENV{ASCEND_HOME_PATH}/include/acl"))
    file(READ "${CMAKE_SOURCE_DIR}/op_host/CMakeLists.txt" _ascendlab_text)
    if(_ascendlab_text MATCHES "(^|\n)[^#\n]*opbuild *\\(")
        set(CMAKE_PROJECT_INCLUDE "${CMAKE_CURRENT_LIST_DIR}/npu_op_cann8.cmake")
    endif()
endif()
