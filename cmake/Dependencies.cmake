# Finds the libraries, and names all that are missing at once, with the command that installs them.

set(missing_names "")
set(missing_packages "")
macro(conform_find name debian_package)
  find_package(${name} ${ARGN} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND missing_names ${name})
    list(APPEND missing_packages ${debian_package})
  endif()
endmacro()

# For those without a CMake package. An archive goes first, since a wheel then has nothing to carry.
macro(conform_find_files name debian_package header)
  find_path(${name}_INCLUDE ${header})
  if(${ARGC} GREATER 3)
    find_library(${name}_LIBRARY NAMES lib${ARGV3}.a ${ARGV3})
  endif()
  if(NOT ${name}_INCLUDE OR (${ARGC} GREATER 3 AND NOT ${name}_LIBRARY))
    list(APPEND missing_names ${name})
    list(APPEND missing_packages ${debian_package})
  endif()
endmacro()

conform_find_files(mustache libkainjow-mustache-dev kainjow/mustache.hpp)
conform_find_files(pugixml libpugixml-dev pugixml.hpp pugixml)
conform_find_files(utf8proc libutf8proc-dev utf8proc.h utf8proc)
conform_find(CLI11 libcli11-dev)
conform_find(Eigen3 libeigen3-dev 3.4 NO_MODULE)
conform_find(fmt libfmt-dev)
conform_find(nlohmann_json nlohmann-json3-dev)
conform_find(rapidcheck librapidcheck-dev)
if(CONFORM_TESTS)
  conform_find(GTest "libgtest-dev;libgmock-dev")
endif()

# libFuzzer is a plain archive, which g++ can link too.
set(archive libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${archive}
                OUTPUT_VARIABLE beside_compiler OUTPUT_STRIP_TRAILING_WHITESPACE)
if(IS_ABSOLUTE "${beside_compiler}")
  set(CONFORM_LIBFUZZER ${beside_compiler})
  set(CONFORM_CAN_INSTRUMENT ON)
else()
  file(GLOB archives /usr/lib/llvm-*/lib/clang/*/lib/linux/${archive})
  list(POP_BACK archives CONFORM_LIBFUZZER)
endif()
if(NOT CONFORM_LIBFUZZER)
  set(for_fuzzing "To fuzz, add clang-19 and libclang-rt-19-dev, which have libFuzzer.")
endif()

if(missing_names)
  list(JOIN missing_names ", " names)
  list(JOIN missing_packages " " packages)
  message(FATAL_ERROR "conform needs these libraries, which were not found: ${names}. "
                      "On Debian or Ubuntu, run:\n  sudo apt-get install ${packages}\n"
                      "${for_fuzzing}")
elseif(for_fuzzing)
  message(WARNING "This build cannot fuzz. ${for_fuzzing}")
endif()
find_package(Threads REQUIRED)
# A case is hundreds of small allocations, which take a third of its time with the C library's malloc.
find_package(mimalloc QUIET)
