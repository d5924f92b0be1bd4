# conform_sources(TARGET FILE...) adds sources. In a unity build, each folder is one unit: most of a
# file's time goes into the headers that they all share.
function(conform_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# conform_layer(NAME USES targets...) builds every source under the folder NAME as conform::NAME.
# A layer's include path holds a link to its own folder alone, so an include that runs against
# the arrows fails to compile.
function(conform_layer name)
  cmake_parse_arguments(LAYER "" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|[a-z_]+_fuzzer)\\.cpp$")
  set(headers ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)

  add_library(conform_${name} STATIC)
  add_library(conform::${name} ALIAS conform_${name})
  conform_sources(conform_${name} ${sources})
  set_target_properties(conform_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(conform_${name} PUBLIC cxx_std_20)
  target_include_directories(conform_${name} PUBLIC $<BUILD_INTERFACE:${headers}>)
  target_link_libraries(conform_${name} PUBLIC ${LAYER_USES})
endfunction()

# conform_lint_only(NAME LAYER FILE...) gives clang-tidy the flags for sources that are built elsewhere.
function(conform_lint_only name layer)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(${name} PRIVATE ${layer})
endfunction()
