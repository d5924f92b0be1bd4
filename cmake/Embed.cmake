# conform_embed(TARGET FUNCTION GLOB...) puts files into the program, so that it needs none at run
# time. It defines `std::vector<EmbeddedFile> conform::FUNCTION()`; see core/embedded.h.
function(conform_embed target function)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE patterns)
  file(GLOB files CONFIGURE_DEPENDS ${patterns})
  set(blobs "")
  set(entries "")
  foreach(path IN LISTS files)
    cmake_path(GET path FILENAME name)
    string(MAKE_C_IDENTIFIER "conform_${function}_${name}" symbol)
    # The digest makes the source change with the file, which compiler caches would not notice.
    file(SHA1 ${path} digest)
    string(APPEND blobs
      "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${path}\"\n${symbol}_end: .ascii \"${digest}\"\n"
      ".popsection)\");\n"
      "extern \"C\" __attribute__((visibility(\"hidden\"))) const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "{\"${name}\", {${symbol}, ${symbol}_end}},")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})

  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT "#include \"core/embedded.h\"
@blobs@namespace conform {
std::vector<EmbeddedFile> @function@() { return {@entries@}; }
}
")
  target_sources(${target} PRIVATE ${source})
endfunction()
