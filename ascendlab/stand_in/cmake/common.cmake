# What all of the emulated tree's CMake packages share.
include("${CMAKE_CURRENT_LIST_DIR}/tree.cmake")
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/say.cmake")

_ascendlab_say(STATUS "Building for ascendlab's emulator. What this builds does not run on an NPU."
  "正在为ascendlab的仿真器构建。构建产物不能在NPU上运行。")

# Sets `result` to the chip's name in its usual letter case.
function(_ascendlab_find_chip result variable name)
  string(TOLOWER "${name}" wanted)
  foreach(chip IN LISTS ASCENDLAB_CHIPS)
    string(TOLOWER "${chip}" known)
    if("${known}" STREQUAL "${wanted}")
      set(${result} ${chip} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  string(REPLACE ";" ", " chips "${ASCENDLAB_CHIPS}")
  _ascendlab_say(FATAL_ERROR "${variable} is '${name}', which ascendlab does not emulate. Choose one of ${chips}."
    "${variable}是'${name}'，ascendlab不仿真这款芯片。请从以下芯片中选择：${chips}。")
endfunction()

# From here on, bisheng compiles each C++ source that has the macro ASCENDLAB_COMPILE_WITH_BISHENG.
# Only this property also reaches the targets that exist already.
function(_ascendlab_watch_compiles)
  get_property(launcher GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  if(NOT launcher MATCHES "choose_compiler")
    set(script "${ASCENDLAB_ROOT}/compiler/tikcpp/ascendc_kernel_cmake/choose_compiler.sh")
    set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE
      "sh \"${script}\" \"${ASCENDLAB_ROOT}/bin/bisheng\" ${launcher}")
  endif()
endfunction()

# Gives `target`'s users the headers, and the libraries that a program with kernels needs.
function(_ascendlab_use_toolkit target)
  target_include_directories(${target} SYSTEM INTERFACE "${ASCENDLAB_ROOT}/include")
  target_link_directories(${target} INTERFACE "${ASCENDLAB_ROOT}/lib64")
  target_link_libraries(${target} INTERFACE ascendc_runtime ascendcl dl)
endfunction()

# The vendor's compilers for the host and for the device are one compiler here, so their options join.
function(ascendc_compile_options name scope)
  _ascendlab_compiled_as(target ${name})
  list(REMOVE_ITEM ARGN -forward-options-to-host-compiler)
  target_compile_options(${target} ${scope} ${ARGN})
endfunction()

function(ascendc_compile_definitions name scope)
  _ascendlab_compiled_as(target ${name})
  target_compile_definitions(${target} ${scope} ${ARGN})
endfunction()

function(ascendc_include_directories name scope)
  _ascendlab_compiled_as(target ${name})
  target_include_directories(${target} ${scope} ${ARGN})
endfunction()

function(_ascendlab_compiled_as result name)
  if(TARGET ${name}_kernels)
    set(name ${name}_kernels)
  endif()
  set(${result} ${name} PARENT_SCOPE)
endfunction()

function(_ascendlab_check_library_type type)
  if(NOT type MATCHES "^(SHARED|STATIC)$")
    _ascendlab_say(FATAL_ERROR "ascendc_library makes a SHARED or a STATIC library in ascendlab, and not '${type}'."
      "在ascendlab中，ascendc_library只能生成SHARED或STATIC库，不能是'${type}'。")
  endif()
endfunction()

function(ascendc_fatbin_library)
  _ascendlab_say(FATAL_ERROR
    "ascendc_fatbin_library is not emulated. Use ascendc_library, and launch with ACLRT_LAUNCH_KERNEL or <<<>>>."
    "ascendc_fatbin_library未被仿真。请改用ascendc_library，并用ACLRT_LAUNCH_KERNEL或<<<>>>启动核函数。")
endfunction()
