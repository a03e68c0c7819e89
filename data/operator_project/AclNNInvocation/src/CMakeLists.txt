cmake_minimum_required(VERSION 3.13)
project(execute_add_op CXX)

# DDK_PATH is the toolkit's folder, and NPU_HOST_LIB the folder of its libraries.
if(NOT DEFINED ENV{DDK_PATH} OR NOT DEFINED ENV{NPU_HOST_LIB})
    message(FATAL_ERROR "Set DDK_PATH and NPU_HOST_LIB first, as run.sh does.")
endif()

# The installed package's op_api folder. After --install-path, name it with -DCUST_PKG_PATH=...
if(NOT DEFINED CUST_PKG_PATH)
    set(CUST_PKG_PATH "$ENV{DDK_PATH}/opp/vendors/customize/op_api")
endif()
if(NOT EXISTS "${CUST_PKG_PATH}/include/aclnn_add_custom.h")
    message(FATAL_ERROR "AddCustom is not installed in ${CUST_PKG_PATH}. Run its .run file, or set CUST_PKG_PATH.")
endif()

add_executable(execute_add_op main.cpp)
set_target_properties(execute_add_op PROPERTIES
    CXX_STANDARD 11
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_SOURCE_DIR}/../output")
target_compile_options(execute_add_op PRIVATE -g)
target_include_directories(execute_add_op PRIVATE ../inc "$ENV{DDK_PATH}/include" "${CUST_PKG_PATH}/include")
target_link_directories(execute_add_op PRIVATE "$ENV{NPU_HOST_LIB}" "${CUST_PKG_PATH}/lib")
target_link_libraries(execute_add_op ascendcl cust_opapi nnopbase)
