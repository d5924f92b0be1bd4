cmake_minimum_required(VERSION 3.25)

# Only clang can instrument the kernels for `conform fuzz`, so it goes first unless one is named.
# For a wheel, CXX is merely the compiler that Python was built with.
if(NOT CMAKE_CXX_COMPILER AND (SKBUILD OR NOT DEFINED ENV{CXX}) AND NOT CMAKE_TOOLCHAIN_FILE)
  find_program(CONFORM_CLANG clang++-19)
  if(CONFORM_CLANG)
    set(CMAKE_CXX_COMPILER ${CONFORM_CLANG} CACHE FILEPATH "")
  endif()
endif()
project(conform VERSION 0.1.0 LANGUAGES CXX)

option(CONFORM_TESTS "Build the C++ tests" OFF)
option(CONFORM_SANITIZE "Build with ASan, UBSan and coverage, and the parsers' fuzz targets" OFF)
option(CONFORM_WERROR "Treat compiler warnings as errors" OFF)
option(CMAKE_UNITY_BUILD "Compile each folder as one file, in a third of the time" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)
include(cmake/Embed.cmake)

# The oracle's error bounds count every rounding, so the compiler may not fuse any away.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-sign-compare
                    -ffp-contract=off $<$<BOOL:${CONFORM_WERROR}>:-Werror>)
set(CONFORM_SANITIZERS -fsanitize=address,undefined -fno-sanitize-recover=all)
set(CONFORM_COVERAGE -fsanitize-coverage=inline-8bit-counters)
if(CONFORM_SANITIZE)
  add_compile_options(${CONFORM_SANITIZERS} -D_GLIBCXX_ASSERTIONS
                      $<$<CXX_COMPILER_ID:Clang>:${CONFORM_COVERAGE},pc-table>)
  add_link_options(${CONFORM_SANITIZERS})
endif()

enable_testing()
add_custom_target(test_programs)
foreach(layer core metaops oracle reports harness fuzz cli)
  add_subdirectory(${layer})
endforeach()
include(cmake/Install.cmake)

if(CONFORM_TESTS)
  add_subdirectory(tests)
endif()
