# The component `conform` is the programs and the C++ package. `wheel` is what scikit-build-core
# puts beside the Python sources.

set(programs conform)
if(TARGET conform-fuzz)
  list(APPEND programs conform-fuzz)
endif()

add_custom_target(programs DEPENDS ${programs})

# A wheel takes only the C and C++ runtimes from the system: other libraries lie beside the programs.
set_target_properties(${programs} PROPERTIES INSTALL_RPATH $ORIGIN)
foreach(program IN LISTS programs)
  target_link_options(${program} PRIVATE -static-libstdc++ -static-libgcc)
endforeach()
set(in_wheel DESTINATION torch_conform/bin COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS ${programs} RUNTIME ${in_wheel})
foreach(library fmt::fmt mimalloc)
  if(NOT TARGET ${library})
    continue()
  endif()
  get_target_property(type ${library} TYPE)
  if(type STREQUAL SHARED_LIBRARY)
    get_target_property(file ${library} LOCATION)
    install(FILES ${file} RENAME $<TARGET_SONAME_FILE_NAME:${library}> ${in_wheel})
  endif()
endforeach()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME conform)
set(layers core metaops oracle reports harness fuzz cli)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/conform)
list(TRANSFORM layers PREPEND conform_ OUTPUT_VARIABLE libraries)
install(TARGETS ${programs})
install(TARGETS ${libraries} EXPORT conform
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${CMAKE_INSTALL_INCLUDEDIR}/conform)
install(DIRECTORY ${layers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/conform
        FILES_MATCHING PATTERN *.h PATTERN assets EXCLUDE PATTERN parsers EXCLUDE)
install(FILES cli/conform.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/conform)
install(FILES cli/completion.bash RENAME conform
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(conformConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT conform NAMESPACE conform:: FILE conformTargets.cmake DESTINATION ${package})
install(FILES cmake/conformConfig.cmake ${PROJECT_BINARY_DIR}/conformConfigVersion.cmake
        DESTINATION ${package})
