# find_package(AICPU): the language of AI CPU kernels that `<<<>>>` launches.
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}/language")
