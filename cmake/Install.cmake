# The component `conform` is the programs and the C++ package. `wheel` is what scikit-build-core
# puts beside the Python sources.

set(programs conform)
if(TARGET conform-fuzz)
  list(APPEND programs conform-fuzz)
endif()

add_custom_target(programs DEPENDS ${programs})

foreach(program IN LISTS programs)
  target_link_options(${program} PRIVATE -static-libstdc++ -static-libgcc)
endforeach()
set(in_wheel COMPONENT wheel EXCLUDE_FROM_ALL)
install(TARGETS ${programs} RUNTIME DESTINATION torch_conform/bin ${in_wheel})
if(CONFORM_NOTICES)
  install(DIRECTORY ${CONFORM_NOTICES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses/third-party
          ${in_wheel})
endif()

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
