include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
_ascendlab_say(FATAL_ERROR
  "The AICPU language is not emulated. For AI CPU operators in a package, see `ascendlab new ops-repo`."
  "AICPU语言未被仿真。如需以算子包形式开发AI CPU算子，请参见`ascendlab new ops-repo`。")
