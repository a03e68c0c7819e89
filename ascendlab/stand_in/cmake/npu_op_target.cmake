# The build step and the targets that every operator project has.

include("${CMAKE_CURRENT_LIST_DIR}/tree.cmake")
set_property(GLOBAL PROPERTY ASCENDLAB_OP_TREE "${ASCENDLAB_ROOT}")

# As in a package's file name: ubuntu_aarch64.
function(get_system_info result)
    set(system linux)
    if(EXISTS /etc/os-release)
        file(STRINGS /etc/os-release line REGEX "^ID=" LIMIT_COUNT 1)
        string(REGEX REPLACE "^ID=|[^A-Za-z0-9_.=-]" "" system "${line}")
    endif()
    set(${result} "${system}_${CMAKE_HOST_SYSTEM_PROCESSOR}" PARENT_SCOPE)
endfunction()

# `op_build` makes `output`, and lists the files that it read, so that only an edit runs it again.
function(_ascendlab_build_step name output)
    cmake_parse_arguments(PARSE_ARGV 2 given "" "" "ARGUMENTS;DEPENDS")
    if(ENABLE_CROSS_COMPILE)
        _ascendlab_say(WARNING "ENABLE_CROSS_COMPILE is not emulated. The package is for the emulator on this machine."
            "ENABLE_CROSS_COMPILE未被仿真。算子包只用于本机上的仿真器。")
    endif()
    get_property(tree GLOBAL PROPERTY ASCENDLAB_OP_TREE)
    set(command "${tree}/bin/op_build" ${given_ARGUMENTS} --output "${output}")
    set(listing "${CMAKE_CURRENT_BINARY_DIR}/ascendlab/${name}.d")
    if(CMAKE_VERSION VERSION_LESS 3.20)
        # Its makefiles cannot read that list.
        set_source_files_properties("${listing}" PROPERTIES SYMBOLIC TRUE)
        add_custom_command(OUTPUT "${listing}" COMMAND "${CMAKE_COMMAND}" -E true COMMENT "")
        set(following "${listing}")
    else()
        list(APPEND command --depfile "${listing}")
        set(following DEPFILE "${listing}")
    endif()
    cmake_policy(PUSH)
    if(POLICY CMP0116)
        cmake_policy(SET CMP0116 NEW)
    endif()
    add_custom_command(OUTPUT "${output}" COMMAND ${command} DEPENDS ${given_DEPENDS} ${following}
        COMMENT "Building the operators of ${name} for ascendlab's emulator" VERBATIM)
    cmake_policy(POP)
    add_custom_target(${name}_operators ALL DEPENDS "${output}")
    if(NOT TARGET binary)
        add_custom_target(binary)
    endif()
    add_dependencies(binary ${name}_operators)
endfunction()

# `package` gives the .run file, and `install` unpacks it below `folder`.
function(_ascendlab_run_targets name package folder)
    if(NOT TARGET package)
        add_custom_target(package)
    endif()
    add_dependencies(package ${name}_operators)
    install(CODE "
        execute_process(COMMAND [==[${package}]==] --quiet [==[--install-path=${folder}/packages]==] RESULT_VARIABLE failed)
        if(failed)
            message(FATAL_ERROR \"The package was not installed.\")
        endif()")
endfunction()

function(_ascendlab_library_package package type source folder)
    get_property(tree GLOBAL PROPERTY ASCENDLAB_OP_TREE)
    add_library(${package} ${type} "${source}")
    add_dependencies(${package} ${package}_operators)
    set_target_properties(${package} PROPERTIES POSITION_INDEPENDENT_CODE TRUE CXX_VISIBILITY_PRESET default)
    if(type STREQUAL "SHARED")
        set_target_properties(${package} PROPERTIES OUTPUT_NAME cust_opapi INSTALL_RPATH "${tree}/lib64")
    endif()
    get_filename_component(generated "${source}" DIRECTORY)
    target_include_directories(${package} PUBLIC
        "$<BUILD_INTERFACE:${generated}/include>" "$<BUILD_INTERFACE:${tree}/include>")
    target_link_directories(${package} PUBLIC "${tree}/lib64")
    target_link_libraries(${package} PUBLIC ascendcl nnopbase)
    install(TARGETS ${package} EXPORT ${package}-targets DESTINATION "${folder}/lib"
        INCLUDES DESTINATION "${folder}/include" "${tree}/include")
    install(DIRECTORY "${generated}/include" DESTINATION "${folder}")
    install(EXPORT ${package}-targets FILE ${package}-config.cmake NAMESPACE ${package}::
        DESTINATION "${folder}/lib/cmake/${package}")
endfunction()

# The vendor's presets set these. Reading them stops CMake's warning that they were not used.
set(_ascendlab_read "${ENABLE_TEST}${ENABLE_SOURCE_PACKAGE}${ENABLE_BINARY_PACKAGE}${ENABLE_CROSS_COMPILE}"
    "${CMAKE_CROSS_PLATFORM_COMPILER}${ASCEND_PACK_SHARED_LIBRARY}${ASCEND_PYTHON_EXECUTABLE}"
    "${ASCEND_CANN_PACKAGE_PATH}${ASCEND_COMPUTE_UNIT}${vendor_name}")
