cmake_minimum_required(VERSION 3.25)
project(tinyrt_conform LANGUAGES CXX)

find_package(conform REQUIRED)
add_executable(tinyrt-conform main.cpp)
target_link_libraries(tinyrt-conform PRIVATE conform::conform)
