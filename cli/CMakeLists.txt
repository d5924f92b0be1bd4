conform_layer(cli USES conform::fuzz $<BUILD_INTERFACE:CLI11::CLI11>)
conform_embed(conform_cli script_files cli/*.bash cli/*.in python/torch_conform/cluster.py
              python/torch_conform/cases.py python/torch_conform/recording/*.py)
set_target_properties(conform_cli PROPERTIES EXPORT_NAME conform)
# CLI11 takes a quarter of a minute to optimize, and runs once.
set_source_files_properties(options.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

add_executable(conform main.cpp)
target_link_libraries(conform PRIVATE conform::cli)
if(TARGET mimalloc AND NOT CONFORM_SANITIZE)
  target_link_libraries(conform PRIVATE mimalloc)
  target_compile_definitions(conform PRIVATE CONFORM_USES_MIMALLOC)
endif()

# The same program, with the built-in kernels under the sanitizers and counting their branches.
# `conform fuzz` turns into it, so that no other command pays for that.
if(CONFORM_CAN_INSTRUMENT AND NOT CONFORM_SANITIZE)
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/metaops/*.cpp
       ${PROJECT_SOURCE_DIR}/oracle/*.cpp)
  add_library(conform_instrumented OBJECT)
  conform_sources(conform_instrumented ${kernels})
  target_compile_options(conform_instrumented PRIVATE -O0 ${CONFORM_SANITIZERS} ${CONFORM_COVERAGE})
  target_link_options(conform_instrumented INTERFACE ${CONFORM_SANITIZERS})
  target_link_libraries(conform_instrumented PRIVATE conform::metaops conform::oracle)
  add_executable(conform-fuzz main.cpp)
  target_link_libraries(conform-fuzz PRIVATE conform_instrumented conform::cli)
endif()

# So that <conform/conform.h> is found here as it is once installed.
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/layers/cli/conform SYMBOLIC)
if(CONFORM_TESTS)
  conform_lint_only(example_backend conform::cli ${PROJECT_SOURCE_DIR}/examples/backend/main.cpp)
endif()
