# find_package(tikicpulib): a target for each chip, which builds its users in CPU debug mode.
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
_ascendlab_watch_compiles()

foreach(_chip IN LISTS ASCENDLAB_CHIPS)
  # Scripts also write ascend910B1 and ascend910b1, and the oldest write ascend310p.
  string(REPLACE "Ascend" "ascend" _names ${_chip})
  string(TOLOWER ${_chip} _lower)
  list(APPEND _names ${_chip} ${_lower})
  if(_chip STREQUAL "Ascend310P1")
    list(APPEND _names ascend310p)
  endif()
  foreach(_name IN LISTS _names)
    if(NOT TARGET tikicpulib::${_name})
      add_library(tikicpulib::${_name} INTERFACE IMPORTED GLOBAL)
      _ascendlab_use_toolkit(tikicpulib::${_name})
      target_compile_options(tikicpulib::${_name} INTERFACE -g --run-mode=cpu)
      target_compile_definitions(tikicpulib::${_name} INTERFACE
        ASCENDLAB_COMPILE_WITH_BISHENG ASCENDLAB_BUILD_FOR=${_chip} __CCE_KT_TEST__=1 _GLIBCXX_USE_CXX11_ABI=0)
    endif()
  endforeach()
endforeach()

# Otherwise CMake would say only that a target is missing.
foreach(_variable SOC_VERSION soc_version ASCEND_PRODUCT_TYPE)
  if("${${_variable}}" MATCHES "^(Ascend|ascend910$)" AND NOT TARGET "tikicpulib::${${_variable}}")
    _ascendlab_find_chip(_chip ${_variable} "${${_variable}}")
  endif()
endforeach()
