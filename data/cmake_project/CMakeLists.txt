cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(square LANGUAGES ASC CXX)

add_executable(square square.asc main.cpp)
target_include_directories(square PRIVATE $ENV{ASCEND_HOME_PATH}/include)
