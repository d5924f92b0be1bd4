# conform_layer(NAME USES targets...) builds every source under the folder NAME as conform::NAME.
# A layer's include path holds a link to its own folder alone, so an include that runs against
# the arrows fails to compile.
function(conform_layer name)
  cmake_parse_arguments(LAYER "" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  set(headers ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)

  add_library(conform_${name} STATIC ${sources})
  add_library(conform::${name} ALIAS conform_${name})
  target_include_directories(conform_${name} PUBLIC ${headers})
  target_link_libraries(conform_${name} PUBLIC ${LAYER_USES})
endfunction()
