message(FATAL_ERROR "find_package(AICPU) and the AICPU language are not emulated. "
                    "ascendlab runs AI CPU operators that are packaged: see `ascendlab new ops-repo`.")
