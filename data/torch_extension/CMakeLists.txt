cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES "dav-2201" CACHE STRING "The NPU's architecture")
find_package(ASC REQUIRED)
project(lab_ops LANGUAGES ASC CXX)

find_package(Python3 COMPONENTS Interpreter REQUIRED)
execute_process(
    COMMAND ${Python3_EXECUTABLE} -c "import os, torch, torch_npu
folders = [os.path.dirname(one.__file__) for one in (torch, torch_npu)]
print(*folders, int(torch.compiled_with_cxx11_abi()), sep=';', end='')"
    OUTPUT_VARIABLE FOUND)
list(POP_FRONT FOUND TORCH TORCH_NPU CXX11_ABI)

add_library(lab_kernels SHARED tanh.asc)
target_compile_options(lab_kernels PRIVATE --npu-arch=${CMAKE_ASC_ARCHITECTURES})

add_library(lab_ops SHARED adapter.cpp)
target_compile_features(lab_ops PRIVATE cxx_std_20)
target_compile_options(lab_ops PRIVATE -g1)  # Line numbers, for reports of a mistake.
target_compile_definitions(lab_ops PRIVATE _GLIBCXX_USE_CXX11_ABI=${CXX11_ABI})
target_include_directories(lab_ops SYSTEM PRIVATE ${TORCH}/include ${TORCH_NPU}/include)
target_link_directories(lab_ops PRIVATE ${TORCH}/lib ${TORCH_NPU}/lib)
target_link_libraries(lab_ops PRIVATE lab_kernels c10 torch_cpu torch_npu)
